//! The question that surfaces are asked, with the numbers that belong to each question.

use super::track::Spot;
use super::tuning::{LANDING_NORMAL_Z, MIN_REMAINING};
use crate::geometry::Plane;
use crate::math::{EPSILON, Fx, Vec3};

/// What the collision tests are looking for.
#[derive(Clone, Copy)]
pub(super) enum Mode<'w> {
    /// What does the body run into?
    Move,
    /// Where does a foot that was lowered by `depth` come to rest?
    StepDown { descent: Descent, depth: Fx },
    /// Where does a falling foot come to rest? It first touched a surface with `normal`, at `touched_at`.
    Land { descent: Descent, touched_at: Spot<'w>, normal: Vec3 },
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
    pub fn land(touched_at: Spot<'w>, normal: Vec3) -> Self {
        Self::Land { descent: Descent::new(touched_at.position.origin, LANDING_NORMAL_Z), touched_at, normal }
    }

    #[inline]
    pub fn is_step_down(&self) -> bool {
        matches!(self, Self::StepDown { .. })
    }

    #[inline]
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
    pub remaining: Fx,
    /// A surface counts as ground only if the z of its normal exceeds this.
    pub min_ground_normal_z: Fx,
}

impl Descent {
    #[inline]
    pub fn new(start: Vec3, min_ground_normal_z: Fx) -> Self {
        Self { start, remaining: Fx::ONE, min_ground_normal_z }
    }

    /// What would remain if the share `undone` of what remains were pushed back, unless that is too much or nothing.
    pub fn remaining_after(&self, undone: Fx) -> Option<Fx> {
        let left = (Fx::ONE - undone).times(self.remaining);
        (MIN_REMAINING.widen()..self.remaining.widen()).contains(&left).then(|| left.narrow())
    }

    /// What would remain of a step down by `depth` if the foot were raised by `rise`, unless that is too much or nothing.
    pub fn remaining_after_rise(&self, depth: Fx, rise: Fx) -> Option<Fx> {
        let lowered = depth * self.remaining;
        if lowered.abs() < EPSILON {
            return None;
        }
        self.remaining_after(rise / lowered)
    }
}
