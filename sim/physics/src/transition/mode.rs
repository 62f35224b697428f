//! The question that surfaces are asked, with the numbers that belong to each question.

use super::moving_body::Located;
use crate::geometry::Plane;
use crate::math::{EPSILON, Fx, Vec3};

/// The least share of a descent that may remain once terrain, a cylinder or a sphere has pushed the foot back. It is
/// negative because they may lift the foot a little above where it started.
pub(super) const MIN_REMAINING: Fx = Fx::lit("-0.1");

/// What the collision tests are looking for. It takes the place of the game's insert type and its mode flags.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Mode<'w> {
    /// What does the body run into?
    Move,
    /// Where does the foot come to rest, if the ground may push it up by as much as `depth`?
    StepDown { descent: Descent, depth: Fx },
    /// Where does a falling foot come to rest? It first touched a surface with `normal`, at `touched_at`.
    Land { descent: Descent, touched_at: Located<'w>, normal: Vec3 },
    /// Is there ground under the middle of the foot?
    CheckSupport { min_ground_normal_z: Fx },
    /// Does the body overlap anything?
    CheckRoom,
    /// How can a body that is being placed be pushed clear of the walls?
    PushOut,
    /// How far can a slipping body go? The first surface that it overlaps answers, with a limit on its offset.
    FindLimit(Option<Plane>),
}

impl<'w> Mode<'w> {
    /// The search for a place to land, for a foot that has touched a surface with `normal`.
    pub fn land(touched_at: Located<'w>, normal: Vec3, min_ground_normal_z: Fx) -> Self {
        Self::Land { descent: Descent::new(touched_at.position.origin, min_ground_normal_z), touched_at, normal }
    }

    pub fn is_step_down(&self) -> bool {
        matches!(self, Self::StepDown { .. })
    }

    pub fn descent_mut(&mut self) -> Option<&mut Descent> {
        match self {
            Self::StepDown { descent, .. } | Self::Land { descent, .. } => Some(descent),
            _ => None,
        }
    }
}

/// A foot's way down into the ground, along which each surface that it overlaps pushes it back.
#[derive(Clone, Copy)]
pub(super) struct Descent {
    /// Where the feet were when the search for ground began.
    pub start: Vec3,
    /// The share of the way down that has not been pushed back.
    #[doc(alias = "walk_interp")]
    pub remaining: Fx,
    /// A surface counts as ground only if the z of its normal exceeds this.
    #[doc(alias = "walkable_allowance")]
    pub min_ground_normal_z: Fx,
}

impl Descent {
    pub fn new(start: Vec3, min_ground_normal_z: Fx) -> Self {
        Self { start, remaining: Fx::ONE, min_ground_normal_z }
    }

    /// The share of the descent that would remain after a push that undoes the share `undone` of what remains now. `None`
    /// if the push is not backward, or goes too far past the start.
    pub fn remaining_after(&self, undone: Fx) -> Option<Fx> {
        let left = (Fx::ONE - undone).times(self.remaining);
        (MIN_REMAINING.widen()..self.remaining.widen()).contains(&left).then(|| left.narrow())
    }

    /// [`remaining_after`](Self::remaining_after), for a foot that is raised by `rise` in a step down by `depth`.
    pub fn remaining_after_rise(&self, depth: Fx, rise: Fx) -> Option<Fx> {
        let lowered = depth * self.remaining;
        if lowered.abs() < EPSILON {
            return None;
        }
        self.remaining_after(rise / lowered)
    }
}
