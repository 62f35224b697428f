//! Stepping down to the ground, and up onto what is in the way.

use super::mode::{Descent, Mode};
use super::state::Transition;
use super::support::{Foothold, StepLimits};
use super::track::FOOT;
use crate::math::{Fx, Vec3};
use crate::probe::{Rule, Sink};
use crate::verdict::Verdict;

/// How many times surfaces may push a lowered body back up.
const STEP_ATTEMPTS: u32 = 5;

/// How a body is lowered in search of ground: `count` times, by `depth` each time.
pub(super) struct Lowering {
    pub depth: Fx,
    pub count: u32,
}

impl<S: Sink> Transition<'_, '_, S> {
    /// How the body is lowered by `height`. A drop of more than the foot's diameter is split, or it could pass a floor.
    #[inline]
    pub fn plan_lowering(&self, height: Fx) -> Lowering {
        let radius = self.track.foot_radius();
        if height <= radius * 2 {
            Lowering { depth: height, count: 1 }
        } else if self.mover.head.is_none() {
            Lowering { depth: radius / 2, count: 1 }
        } else {
            Lowering { depth: height / 2, count: 2 }
        }
    }

    /// Looks below the trial position for ground within `limits`, and stands the body on it. A failure leaves it lowered.
    #[inline]
    pub fn find_ground(&mut self, limits: StepLimits) -> bool {
        let Lowering { depth, count } = self.plan_lowering(limits.height);
        let descent = Descent::new(self.track.trial.position.origin, limits.min_ground_normal_z);
        (0..count).any(|_| self.step_down(descent, depth))
    }

    /// Lowers the body by `depth` and lets the ground push it back up. A failure restores nothing.
    pub fn step_down(&mut self, descent: Descent, depth: Fx) -> bool {
        self.run_check(Rule::StepDown, |this| {
            this.track.shift(Vec3::vertical(-depth));
            this.settle(descent, depth)
                && (!this.mover.edge_slide || this.is_supported(descent.min_ground_normal_z))
                && this.has_room(1)
        })
    }

    /// Climbs onto the surface with `normal`, or failing that slides along it.
    pub fn step_up(&mut self, normal: Vec3) -> Verdict {
        self.drop_contact(Rule::StepUp);
        let (start, limits) = (self.track.trial, self.support.step_limits(self.mover.step_up));
        let descent = Descent::new(start.position.origin, limits.min_ground_normal_z);
        let climbed = self.run_check(Rule::StepUp, |this| this.settle(descent, limits.height) && this.has_room(1));
        self.support.foothold = None;
        if climbed {
            return Verdict::Ok;
        }
        self.go_back(Rule::StepUp, start);
        self.slide(FOOT, normal)
    }

    /// Whether there is ground under the middle of the foot, which keeps a walker from hanging on a ledge by its rim.
    #[inline]
    pub fn is_supported(&mut self, min_ground_normal_z: Fx) -> bool {
        if !self.support.is_walking() || self.support.foothold.as_mut().is_none_or(Foothold::tighten_and_test) {
            return true;
        }
        self.run_check(Rule::CheckSupport, |this| {
            let (standing, depth) = (this.track.trial, this.plan_lowering(this.mover.step_down).depth);
            this.track.shift(Vec3::vertical(-depth));
            let found_ground = this.insert_as(Mode::CheckSupport { min_ground_normal_z }, 1) != Verdict::Ok;
            this.track.try_at(standing);
            found_ground
        })
    }

    /// Lets the ground push the body up by about `depth` at most, and says whether it then stands on any.
    #[inline]
    fn settle(&mut self, descent: Descent, depth: Fx) -> bool {
        self.graze = None;
        // As in the game, a second lowering that finds nothing succeeds with the ground that the first one found.
        self.support.contact_is_stale = self.support.contact.is_some();
        self.insert_as(Mode::StepDown { descent, depth }, STEP_ATTEMPTS) == Verdict::Ok
            && self.support.contact.is_some_and(|ground| ground.plane.normal.z >= descent.min_ground_normal_z)
    }
}
