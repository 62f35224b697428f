//! Where a moving body is, and where it is trying to be.

use super::body::Mover;
use super::shape::Shape;
use crate::geometry::{Aabb, Sphere};
use crate::math::{Angle, Fx, Vec3, mark_unlikely};
use crate::world::{CellId, CellLookup, CellRef, Column, Position, View};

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

/// All of a position that bears on what a symmetric body touches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place(Vec3, CellId);

/// The last accepted position of a body, the position being tried, and the body's spheres at both.
pub(super) struct Track<'a, 'w> {
    pub accepted: Spot<'w>,
    pub trial: Spot<'w>,
    mover: &'a Mover,
    /// Turned to the heading of the last position that was accepted or [tried](Self::try_at).
    shape: Shape,
}

impl<'a, 'w> Track<'a, 'w> {
    /// Call [`turn_spheres`](Self::turn_spheres) once it is where it will stay, which spares a copy.
    #[inline(always)]
    pub fn new(mover: &'a Mover, start: Spot<'w>) -> Self {
        Self { accepted: start, trial: start, mover, shape: Shape::on_axis(mover) }
    }

    /// The id of the trial's cell. Points at the trial are in the coordinates of its landblock.
    #[inline]
    pub fn cell_id(&self) -> CellId {
        self.trial.position.cell
    }

    /// Where the trial is.
    #[inline]
    pub fn place(&self) -> Place {
        Place(self.trial.position.origin, self.cell_id())
    }

    /// Whether turning leaves the body's spheres where they are.
    #[inline]
    pub fn is_symmetric(&self) -> bool {
        self.shape.is_symmetric
    }

    #[inline]
    pub fn sphere_count(&self) -> usize {
        1 + usize::from(self.mover.head.is_some())
    }

    #[inline]
    pub fn foot_radius(&self) -> Fx {
        self.shape.spheres[FOOT].radius
    }

    /// How far the head's centre is above the foot's.
    #[inline]
    pub fn head_height(&self) -> Fx {
        self.shape.spheres[HEAD].centre.z - self.shape.spheres[FOOT].centre.z
    }

    /// The sphere that fills the gap between the foot and the head at the trial position, if there is a gap.
    #[inline]
    pub fn waist(&self) -> Option<Sphere> {
        let gap = self.shape.gap;
        (gap > Fx::ZERO).then(|| {
            let foot = self.sphere(FOOT);
            Sphere { centre: foot.centre + Vec3::vertical(foot.radius + gap / 2), radius: gap / 2 }
        })
    }

    /// Sphere `index` at the trial position.
    #[inline]
    pub fn sphere(&self, index: usize) -> Sphere {
        self.shape.spheres[index].moved(self.trial.position.origin)
    }

    /// The foot and the head at the trial position. A body with no head has its foot twice, which finds the same cells.
    #[inline(always)]
    pub fn column(&self) -> Column<'_> {
        Column::new(&self.shape.spheres, &self.trial.position.origin, self.shape.girth)
    }

    /// A box around the body at the trial position, in the coordinates of `cell`'s landblock.
    #[inline]
    pub fn bounds_in(&self, cell: CellId) -> Aabb {
        self.shape.bounds.moved(cell.point_from(self.cell_id(), self.trial.position.origin))
    }

    /// The centre of sphere `index` at the accepted position, in the coordinates of that position's landblock.
    #[inline]
    pub fn accepted_centre(&self, index: usize) -> Vec3 {
        self.accepted_sphere(index).centre
    }

    /// Sphere `index` at the accepted position, in the coordinates of that position's landblock.
    #[inline]
    pub fn accepted_sphere(&self, index: usize) -> Sphere {
        let position = &self.accepted.position;
        if self.shape.is_symmetric {
            self.shape.spheres[index].moved(position.origin)
        } else {
            mark_unlikely();
            self.mover.turned(position.heading)[index].moved(position.origin)
        }
    }

    /// The centre of sphere `index` at the accepted position, in the coordinates of the trial's landblock.
    pub fn centre_before(&self, index: usize) -> Vec3 {
        self.sphere(index).centre - self.motion(index)
    }

    /// How far sphere `index` moves from the accepted position to the trial.
    #[inline]
    pub fn motion(&self, index: usize) -> Vec3 {
        let motion = if self.shape.is_symmetric {
            self.trial.position.origin - self.accepted.position.origin
        } else {
            mark_unlikely();
            self.sphere(index).centre - self.accepted_centre(index)
        };
        self.accepted.position.cell.point_from(self.cell_id(), motion)
    }

    /// Moves the trial position, without changing its cell.
    #[inline]
    pub fn shift(&mut self, offset: Vec3) {
        self.trial.position.origin += offset;
    }

    /// Puts the trial exactly at `origin` if only rounding separates the two, so that rounding cannot build up.
    #[inline]
    pub fn snap_to(&mut self, origin: Vec3) {
        if (self.trial.position.origin - origin).is_within(ROUNDING - Fx::from_bits(1)) {
            self.trial.position.origin = origin;
        }
    }

    /// Makes `spot` the trial. As in the game, only this turns the spheres to a new heading.
    #[inline]
    pub fn try_at(&mut self, spot: Spot<'w>) {
        self.trial = spot;
        self.turn_spheres();
    }

    /// Turns the body where it stands, before any other position is tried.
    #[inline(always)]
    pub fn turn_to(&mut self, heading: Angle) {
        self.trial.position.heading = heading;
        self.accepted.position.heading = heading;
        if !self.shape.is_symmetric {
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
        self.turn_spheres();
    }

    /// Turns the spheres to the trial's heading.
    #[inline(always)]
    pub fn turn_spheres(&mut self) {
        if !self.shape.is_symmetric {
            self.shape = Shape::turned(self.mover, self.trial.position.heading);
        }
    }
}
