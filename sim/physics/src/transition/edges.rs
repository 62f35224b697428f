//! What a body does when its next step finds no ground: it keeps to the edge, or walks off.

use super::insert::FollowUp;
use super::mode::Descent;
use super::moving_body::Located;
use super::state::Transition;
use super::support::StepLimits;
use crate::math::{Fx, Vec3};
use crate::probe::{Event, Rule, Sink, Step};
use crate::query::FOOT;
use crate::verdict::Verdict;

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// Decides what happens when no ground within `limits` was found under `start`.
    #[cold]
    pub fn edge_slide(&mut self, start: Located<'w>, limits: StepLimits) -> FollowUp {
        self.trace.emit(|| Event::Trying(Rule::EdgeSlide));
        let next = self.keep_from_edge(start, limits);
        self.support.foothold = None;
        let (FollowUp::Finish(verdict) | FollowUp::Retry(verdict)) = next;
        self.acted(Rule::EdgeSlide, verdict);
        next
    }

    /// The first of the game's five cases that applies.
    fn keep_from_edge(&mut self, start: Located<'w>, limits: StepLimits) -> FollowUp {
        if !(self.support.is_walking() && self.mover.edge_slide) {
            return self.walk_off(start);
        }
        let verdict = match self.support.contact {
            // The probe found ground that is too steep.
            Some(ground) if ground.plane.normal.z < limits.min_ground_normal_z => {
                let slide = |this: &mut Self| this.cliff_slide(ground.plane.normal);
                return FollowUp::Retry(self.go_back_and_slide(Rule::CliffSlide, start, slide));
            }
            // The probe left the foot hanging on a floor by its rim.
            _ if self.support.foothold.is_some() => {
                self.go_back_and_slide(Rule::PrecipiceSlide, start, Self::precipice_slide)
            }
            Some(_) => return self.walk_off(start),
            // The probe found nothing.
            None => {
                self.find_floor_left_behind(start, limits);
                self.precipice_slide()
            }
        };
        match verdict {
            Verdict::Collided => FollowUp::Finish(Verdict::Collided),
            verdict => FollowUp::Retry(verdict),
        }
    }

    /// Undoes the probe for ground by going back to `start`, and slides from there.
    fn go_back_and_slide(
        &mut self,
        rule: Rule,
        start: Located<'w>,
        slide: impl FnOnce(&mut Self) -> Verdict,
    ) -> Verdict {
        if !self.trace.does(Step::GoBackFirst) {
            let verdict = slide(self);
            self.go_back(rule, start);
            return verdict;
        }
        self.go_back(rule, start);
        slide(self)
    }

    /// Accepts `start` with no ground under it, so that the body falls.
    fn walk_off(&mut self, start: Located<'w>) -> FollowUp {
        self.go_back(Rule::WalkOff, start);
        FollowUp::Finish(self.acted(Rule::WalkOff, Verdict::Ok))
    }

    /// Steps down where the body came from, only to make the polygon there the foothold, and returns to `start`.
    fn find_floor_left_behind(&mut self, start: Located<'w>, limits: StepLimits) {
        self.body.shift(self.body.accepted_centre(FOOT) - self.body.sphere(FOOT).centre);
        let descent = Descent::new(start.position.origin, limits.min_ground_normal_z);
        self.step_down(descent, self.plan_lowering(limits.height).depth);
        self.go_back(Rule::PrecipiceSlide, start);
        if let Some(foothold) = &mut self.support.foothold {
            foothold.foot = foothold.space.sphere_to_local(self.body.cell_id(), self.body.sphere(FOOT));
        }
    }

    /// Treats the edge of the floor that the foot has crossed as a wall.
    fn precipice_slide(&mut self) -> Verdict {
        let crossed = self.support.foothold.take().and_then(|foothold| foothold.crossed_edge());
        self.run_rule(Rule::PrecipiceSlide, |this| match crossed {
            Some(inward) if this.trace.exceeds_margin(inward.dot(this.body.motion(FOOT)), inward) => {
                this.slide(FOOT, -inward)
            }
            Some(inward) => this.slide(FOOT, inward),
            None => Verdict::Collided,
        })
    }

    /// Cancels the motion over the brink of a face with the normal `steep`. At the bottom of such a face it drives the
    /// body further in, so that the attempts run out and the next sub-step is steered along it.
    fn cliff_slide(&mut self, steep: Vec3) -> Verdict {
        let brink = steep.cross(self.support.last_normal);
        let Some(across) = Vec3::new(-brink.y, brink.x, Fx::ZERO).normalized() else {
            return self.acted(Rule::CliffSlide, Verdict::Ok);
        };
        let over = across.dot(self.body.motion(FOOT));
        self.shift(Rule::CliffSlide, -across * over.abs());
        self.response.collision_normal = Some(if over <= Fx::ZERO { across } else { -across });
        self.acted(Rule::CliffSlide, Verdict::Adjusted)
    }
}
