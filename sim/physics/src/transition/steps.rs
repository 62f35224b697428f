//! Stepping down to the ground, and up onto what is in the way.

use super::mode::{Descent, Mode};
use super::moving_body::Located;
use super::state::Transition;
use super::support::StepLimits;
use crate::math::{EPSILON, Fx, Vec3};
use crate::probe::{Rule, Sink};
use crate::query::{FOOT, HEAD};
use crate::rules::Switch;
use crate::tuning::Constant;
use crate::verdict::Verdict;

/// The most stages in which a body is lowered, so that none steps down further than 48 times its foot's radius.
const MAX_STAGES: i32 = 32;

/// How a body is lowered in search of ground: `count` times, by `depth` each time.
pub(super) struct Lowering {
    pub depth: Fx,
    pub count: u32,
    /// The lowering stops at the first thing that the body meets, even if that is no ground.
    pub stops_at_first: bool,
}

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// How the body is lowered by `height`. A drop of more than the foot's diameter is split, or it could pass a floor.
    #[inline(always)]
    pub fn plan_lowering(&self, height: Fx) -> Lowering {
        let radius = self.body.foot_radius();
        let (depth, count) = if height <= radius * 2 {
            (height, 1)
        } else if self.mover.head.is_none() {
            (radius / 2, 1)
        } else {
            (height / 2, 2)
        };
        // Half of the drop can still take the whole foot past the floor that it stands on.
        if depth > (radius - EPSILON) * 2 && self.around.view.rules().has(Switch::LowerInStages) {
            let longest = radius * 3 / 2;
            let stages = (height / longest).ceil().min(MAX_STAGES);
            return Lowering { depth: longest.min(height / stages), count: stages as u32, stops_at_first: true };
        }
        Lowering { depth, count, stops_at_first: false }
    }

    /// Whether a body that is lifted by `rise` will find its ground again, with as much to spare for a slope.
    pub fn can_step_down_after(&self, rise: Fx) -> bool {
        let Lowering { depth, count, .. } = self.plan_lowering(self.step_limits(self.mover.step_down).height);
        // A body that loses steep ground falls back to it, and slides on unless that stops it dead.
        let needs_ground = self.support.is_walking() || self.mover.inelastic;
        rise * 2 <= depth * count as i32 || !needs_ground || !self.around.view.rules().has(Switch::LiftWithinStepDown)
    }

    /// Looks below the trial position for ground within `limits`, and stands the body on it. A failure leaves it lowered.
    #[inline(always)]
    pub fn find_ground(&mut self, limits: StepLimits) -> bool {
        let Lowering { depth, count, stops_at_first } = self.plan_lowering(limits.height);
        let descent = Descent::new(self.body.trial.position.origin, limits.min_ground_normal_z);
        for _ in 0..count {
            if self.step_down(descent, depth) {
                return true;
            }
            if stops_at_first && (self.support.contact.is_some() || !self.has_room(1)) {
                break;
            }
        }
        false
    }

    /// Lowers the body by `depth` and lets the ground push it back up. A failure restores nothing.
    pub fn step_down(&mut self, descent: Descent, depth: Fx) -> bool {
        self.run_check(Rule::StepDown, |this| {
            this.body.shift(Vec3::vertical(-depth));
            this.push_up_onto_ground(descent, depth)
                && (!this.mover.edge_slide || this.is_supported(descent.min_ground_normal_z))
                && this.has_room(1)
        })
    }

    /// Climbs onto what the foot has walked into, or failing that slides along that surface, which has `normal`.
    ///
    /// The body is not raised first. Its foot already overlaps the obstacle, and is treated as if it had been lowered there
    /// from a step's height above: any walkable surface that it overlaps pushes it up, by about that height at most. The
    /// step holds if the body then stands on such a surface and has room. A wall pushes nothing up, so the step fails.
    #[doc(alias = "step_sphere_up", alias = "step_up_slide")]
    pub fn step_up(&mut self, normal: Vec3) -> Verdict {
        self.drop_contact(Rule::StepUp);
        let (start, limits) = (self.body.trial, self.step_limits(self.mover.step_up));
        let descent = Descent::new(start.position.origin, limits.min_ground_normal_z);
        let climbed = self.run_check(Rule::StepUp, |this| {
            this.push_up_onto_ground(descent, limits.height) && this.rests_from_above() && this.has_room(1)
        });
        self.support.foothold = None;
        if climbed {
            return Verdict::Ok;
        }
        self.go_back(Rule::StepUp, start);
        self.slide(FOOT, normal)
    }

    /// Whether there is ground under the middle of the foot, which keeps a walker from hanging on a ledge by its rim.
    /// If the foothold is not there, the body is lowered to look for other ground, and put back.
    #[doc(alias = "check_walkable")]
    #[inline(always)]
    pub fn is_supported(&mut self, min_ground_normal_z: Fx) -> bool {
        if !self.support.is_walking()
            || self.support.foothold.as_mut().is_none_or(|foothold| foothold.still_supports(&self.trace))
        {
            return true;
        }
        self.run_check(Rule::CheckSupport, |this| {
            let (standing, depth) = (this.body.trial, this.plan_lowering(this.mover.step_down).depth);
            this.body.shift(Vec3::vertical(-depth));
            let found_ground = this.insert_as(Mode::CheckSupport { min_ground_normal_z }, 1) != Verdict::Ok;
            this.body.try_at(standing);
            found_ground
        })
    }

    /// Whether the foot has come onto its foothold from above, and not through it.
    fn rests_from_above(&self) -> bool {
        let (cell, before) = (self.body.cell_id(), self.body.centre_before(FOOT));
        !self.around.view.rules().has(Switch::StepUpFromAbove)
            || !self.support.foothold.is_some_and(|foothold| foothold.is_crossed_from(cell, before))
    }

    /// Whether the body has room at each height between the accepted position and the trial, for a sub-step that set out by
    /// `offset`. That is tested only if the body has risen or dropped so far that a whole sphere could have passed a floor.
    pub fn has_room_on_the_way(&mut self, offset: Vec3) -> bool {
        let rise = self.body.trial.position.origin.z - self.body.accepted.position.origin.z;
        let radius = self.body.foot_radius().min(self.body.sphere(HEAD).radius);
        let far = radius * 2 - radius / 8;
        if rise.abs() < far || !self.around.view.rules().has(Switch::LongStepNeedsRoom) {
            return true;
        }
        if rise > Fx::ZERO {
            return self.has_room_over(self.body.accepted, rise, radius);
        }
        // A foot that is lowered in search of ground meets any floor that is not between it and the head already.
        (-offset.z < far && self.body.waist().is_none()) || self.has_room_over(self.body.trial, -rise, radius)
    }

    /// Whether there is room every `radius` above `low`, up to `height`.
    #[cold]
    fn has_room_over(&mut self, low: Located<'w>, height: Fx, radius: Fx) -> bool {
        let (trial, contact) = (self.body.trial, self.support.contact);
        let stages = (height / radius).ceil().min(MAX_STAGES);
        let is_clear = (1..stages).all(|stage| {
            self.body.try_at(low);
            self.body.shift(Vec3::vertical(height * stage / stages));
            self.has_room(1)
        });
        self.body.try_at(trial);
        self.support.contact = contact;
        is_clear
    }

    /// Lets the ground push the body up by about `depth` at most, and returns whether it then stands on ground.
    fn push_up_onto_ground(&mut self, descent: Descent, depth: Fx) -> bool {
        self.graze = None;
        // As in the game, a second lowering that finds nothing succeeds with the ground that the first one found.
        self.support.contact_is_stale = self.support.contact.is_some();
        self.insert_as(Mode::StepDown { descent, depth }, self.attempts(Constant::StepDownAttempts)) == Verdict::Ok
            && self.support.contact.is_some_and(|ground| ground.plane.normal.z >= descent.min_ground_normal_z)
    }
}
