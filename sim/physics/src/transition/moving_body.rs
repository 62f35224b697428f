//! Where a moving body is, and where it is trying to be.

use super::Mover;
use crate::geometry::Sphere;
use crate::math::{Angle, Fx, Vec3};
use crate::query::{FOOT, HEAD, PlacedShape, Shape};
use crate::world::{CellId, CellLookup, CellRef, Position, View};

/// The most by which rounding, here and in the game's stored rotations, moves a body that is lowered and raised again.
const ROUNDING: Fx = Fx::lit("0.000002");

/// A position, with its cell looked up.
#[derive(Clone, Copy)]
pub(super) struct Located<'w> {
    pub position: Position,
    /// The cell that `position` names, or `None` if the body has left every cell.
    pub cell: Option<CellRef<'w>>,
}

impl<'w> Located<'w> {
    #[inline(always)]
    pub fn new(view: &View<'w>, position: Position) -> Self {
        Self { position, cell: view.cell(position.cell) }
    }
}

/// A body during a move: its spheres, its last accepted position, and the position that is being tried.
#[doc(alias = "SpherePath")]
pub(super) struct MovingBody<'a, 'w> {
    #[doc(alias = "curr_pos")]
    pub accepted: Located<'w>,
    #[doc(alias = "check_pos")]
    pub trial: Located<'w>,
    /// The spheres, turned to the heading of the last position that was accepted or [tried](Self::try_at).
    shape: Shape<'a>,
}

impl<'a, 'w> MovingBody<'a, 'w> {
    #[inline(always)]
    pub fn new(mover: &'a Mover, start: Located<'w>) -> Self {
        let mut body = Self { accepted: start, trial: start, shape: Shape::new(&mover.foot, mover.head.as_ref()) };
        body.shape.turn_to(start.position.heading);
        body
    }

    /// The id of the trial's cell. Points at the trial are in the coordinates of that cell's landblock.
    pub fn cell_id(&self) -> CellId {
        self.trial.position.cell
    }

    /// The spheres at the trial position, as queries take them.
    pub fn at_trial(&self) -> PlacedShape<'_> {
        PlacedShape { shape: &self.shape, position: &self.trial.position }
    }

    pub fn sphere_count(&self) -> usize {
        1 + usize::from(self.shape.has_head())
    }

    pub fn foot_radius(&self) -> Fx {
        self.shape.sphere(FOOT).radius
    }

    /// Sphere `index` at the trial position. A body with no head has its foot twice.
    pub fn sphere(&self, index: usize) -> Sphere {
        self.at_trial().sphere(index)
    }

    /// The sphere that fills the gap between the foot and the head at the trial position, if there is a gap.
    pub fn waist(&self) -> Option<Sphere> {
        let (foot, head) = (self.shape.sphere(FOOT), self.shape.sphere(HEAD));
        let gap = head.centre.z - foot.centre.z - foot.radius - head.radius;
        (gap > Fx::ZERO).then(|| Sphere {
            centre: self.sphere(FOOT).centre + Vec3::vertical(foot.radius + gap / 2),
            radius: gap / 2,
        })
    }

    /// Sphere `index` at the accepted position, in the coordinates of that position's landblock.
    pub fn accepted_sphere(&self, index: usize) -> Sphere {
        let position = &self.accepted.position;
        self.shape.sphere_facing(index, position.heading).moved(position.origin)
    }

    /// The centre of [`accepted_sphere`](Self::accepted_sphere).
    pub fn accepted_centre(&self, index: usize) -> Vec3 {
        self.accepted_sphere(index).centre
    }

    /// The centre of sphere `index` at the accepted position, in the coordinates of the trial's landblock.
    pub fn centre_before(&self, index: usize) -> Vec3 {
        self.sphere(index).centre - self.motion(index)
    }

    /// How far sphere `index` moves from the accepted position to the trial.
    pub fn motion(&self, index: usize) -> Vec3 {
        self.accepted.position.cell.point_from(self.cell_id(), self.sphere(index).centre - self.accepted_centre(index))
    }

    /// Moves the trial position, without changing its cell.
    #[doc(alias = "add_offset_to_check_pos")]
    pub fn shift(&mut self, offset: Vec3) {
        self.trial.position.origin += offset;
    }

    /// Puts the trial exactly at `origin` if only rounding separates the two, so that rounding cannot build up.
    pub fn snap_to(&mut self, origin: Vec3) {
        if (self.trial.position.origin - origin).is_within(ROUNDING - Fx::from_bits(1)) {
            self.trial.position.origin = origin;
        }
    }

    /// Makes `trial` the position that is tried. As in the game, the spheres take a new heading only here and on acceptance.
    #[doc(alias = "restore_check_pos")]
    pub fn try_at(&mut self, trial: Located<'w>) {
        self.trial = trial;
        self.shape.turn_to(trial.position.heading);
    }

    /// Turns the body where it stands, before any other position is tried.
    pub fn turn_to(&mut self, heading: Angle) {
        self.trial.position.heading = heading;
        self.accepted.position.heading = heading;
        self.shape.turn_to(heading);
    }

    /// Gives up the trial for the accepted position.
    pub fn revert(&mut self) {
        self.try_at(self.accepted);
    }

    /// Makes the trial the accepted position.
    pub fn accept(&mut self) {
        self.accepted = self.trial;
        self.shape.turn_to(self.trial.position.heading);
    }
}
