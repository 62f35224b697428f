//! Where a moving body is, and where it is trying to be.

use super::body::Mover;
use crate::geometry::{Aabb, Sphere};
use crate::math::{Angle, Fx, Vec3};
use crate::world::{CellId, CellLookup, CellRef, Position, View};

/// The index of the sphere that a body stands on.
pub(super) const FOOT: usize = 0;
/// The index of a body's upper sphere.
pub(super) const HEAD: usize = 1;

/// The most by which rounding, here and in the game's stored rotations, moves a body that is lowered and raised again.
const ROUNDING: Fx = Fx::lit("0.000002");

/// A position and its cell.
#[derive(Clone, Copy)]
pub(super) struct Spot<'w> {
    pub position: Position,
    /// The cell that `position` names, or `None` if the body has left every cell.
    pub cell: Option<CellRef<'w>>,
}

impl<'w> Spot<'w> {
    #[inline(always)]
    pub fn new(view: &View<'w>, position: Position) -> Self {
        Self { position, cell: view.cell(position.cell) }
    }
}

/// The last accepted position of a body, the position being tried, and the body's spheres at both.
pub(super) struct Track<'a, 'w> {
    pub accepted: Spot<'w>,
    pub trial: Spot<'w>,
    mover: &'a Mover,
    /// The foot and the head as offsets from the feet, turned to the trial's heading.
    spheres: [Sphere; 2],
    /// The same, turned to the accepted heading.
    accepted_spheres: [Sphere; 2],
    symmetric: bool,
}

impl<'a, 'w> Track<'a, 'w> {
    #[inline(always)]
    pub fn new(mover: &'a Mover, start: Spot<'w>) -> Self {
        let spheres = mover.turned(start.position.heading);
        Self {
            accepted: start,
            trial: start,
            mover,
            spheres,
            accepted_spheres: spheres,
            symmetric: mover.is_symmetric(),
        }
    }

    /// The id of the trial's cell. Points at the trial are in the coordinates of its landblock.
    #[inline]
    pub fn cell_id(&self) -> CellId {
        self.trial.position.cell
    }

    /// Whether turning leaves the body's spheres where they are.
    #[inline]
    pub fn is_symmetric(&self) -> bool {
        self.symmetric
    }

    #[inline]
    pub fn sphere_count(&self) -> usize {
        1 + usize::from(self.mover.head.is_some())
    }

    #[inline]
    pub fn foot_radius(&self) -> Fx {
        self.spheres[FOOT].radius
    }

    /// How far the head's centre is above the foot's.
    #[inline]
    pub fn head_height(&self) -> Fx {
        self.spheres[HEAD].centre.z - self.spheres[FOOT].centre.z
    }

    /// The sphere that fills the gap between the foot and the head at the trial position, if there is a gap.
    #[inline]
    pub fn waist(&self) -> Option<Sphere> {
        let gap = self.head_height() - self.spheres[FOOT].radius - self.spheres[HEAD].radius;
        (gap > Fx::ZERO).then(|| {
            let foot = self.sphere(FOOT);
            Sphere { centre: foot.centre + Vec3::vertical(foot.radius + gap / 2), radius: gap / 2 }
        })
    }

    /// Sphere `index` at the trial position.
    #[inline]
    pub fn sphere(&self, index: usize) -> Sphere {
        self.spheres[index].moved(self.trial.position.origin)
    }

    /// A box around the body at the trial position. Cylinders and spheres test the head with the foot's radius, so it
    /// allows for the larger of the two.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let (foot, head) = (self.sphere(FOOT), self.sphere(HEAD));
        let centres = Aabb { min: foot.centre.zip(head.centre, Fx::min), max: foot.centre.zip(head.centre, Fx::max) };
        centres.grown(foot.radius.max(head.radius))
    }

    /// The centre of sphere `index` at the accepted position, in the coordinates of that position's landblock.
    #[inline]
    pub fn accepted_centre(&self, index: usize) -> Vec3 {
        self.accepted.position.origin + self.accepted_spheres[index].centre
    }

    /// Sphere `index` at the accepted position, in the coordinates of that position's landblock.
    pub fn accepted_sphere(&self, index: usize) -> Sphere {
        self.accepted_spheres[index].moved(self.accepted.position.origin)
    }

    /// The centre of sphere `index` at the accepted position, in the coordinates of the trial's landblock.
    pub fn centre_before(&self, index: usize) -> Vec3 {
        self.sphere(index).centre - self.motion(index)
    }

    /// How far sphere `index` moves from the accepted position to the trial.
    #[inline]
    pub fn motion(&self, index: usize) -> Vec3 {
        self.sphere(index).centre - self.accepted_centre(index) + self.accepted.position.cell.offset_of(self.cell_id())
    }

    /// Moves the trial position, without changing its cell.
    #[inline]
    pub fn shift(&mut self, offset: Vec3) {
        self.trial.position.origin += offset;
    }

    /// Puts the trial exactly at `origin` if only rounding separates the two, so that rounding cannot build up.
    #[inline]
    pub fn snap_to(&mut self, origin: Vec3) {
        if (self.trial.position.origin - origin).max_abs() < ROUNDING {
            self.trial.position.origin = origin;
        }
    }

    /// Makes `spot` the trial. As in the game, only this turns the spheres to a new heading.
    #[inline]
    pub fn try_at(&mut self, spot: Spot<'w>) {
        self.trial = spot;
        if !self.symmetric {
            self.spheres = self.mover.turned(spot.position.heading);
        }
    }

    /// Turns the body where it stands, before any other position is tried.
    #[inline(always)]
    pub fn turn_to(&mut self, heading: Angle) {
        self.trial.position.heading = heading;
        self.accepted.position.heading = heading;
        if !self.symmetric {
            self.accept();
        }
    }

    /// Gives up the trial for the accepted position.
    #[inline]
    pub fn revert(&mut self) {
        self.try_at(self.accepted);
    }

    /// Makes the trial the accepted position.
    #[inline(always)]
    pub fn accept(&mut self) {
        self.accepted = self.trial;
        if !self.symmetric {
            self.spheres = self.mover.turned(self.trial.position.heading);
            self.accepted_spheres = self.spheres;
        }
    }
}
