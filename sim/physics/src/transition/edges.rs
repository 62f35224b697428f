//! What a body does when its next step finds no ground: it keeps to the edge, or walks off.

use super::mode::Descent;
use super::state::Transition;
use super::support::StepLimits;
use super::track::{FOOT, Spot};
use crate::math::{Fx, MOTION_MARGIN, Vec3};
use crate::probe::{Event, Rule, Sink};
use crate::verdict::Verdict;

/// How the search for a legal position goes on after a rule has acted.
#[derive(Clone, Copy)]
pub(super) enum FollowUp {
    /// It ends, with this verdict.
    Finish(Verdict),
    /// The tests are run again. If no attempt is left, it ends with this verdict.
    Retry(Verdict),
}

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// Decides what happens when no ground within `limits` was found under `start`.
    #[cold]
    pub fn edge_slide(&mut self, start: Spot<'w>, limits: StepLimits) -> FollowUp {
        self.trace.emit(|| Event::Trying(Rule::EdgeSlide));
        let next = self.keep_from_edge(start, limits);
        self.support.foothold = None;
        let (FollowUp::Finish(verdict) | FollowUp::Retry(verdict)) = next;
        self.acted(Rule::EdgeSlide, verdict);
        next
    }

    fn keep_from_edge(&mut self, start: Spot<'w>, limits: StepLimits) -> FollowUp {
        if !(self.support.is_walking() && self.mover.edge_slide) {
            return self.walk_off(start);
        }
        match self.support.contact {
            Some(ground) if ground.plane.normal.z < limits.min_ground_normal_z => {
                self.go_back(Rule::CliffSlide, start);
                return FollowUp::Retry(self.cliff_slide(ground.plane.normal));
            }
            _ if self.support.foothold.is_some() => self.go_back(Rule::PrecipiceSlide, start),
            Some(_) => return self.walk_off(start),
            None => self.find_floor_left_behind(start, limits),
        }
        match self.precipice_slide() {
            Verdict::Collided => FollowUp::Finish(Verdict::Collided),
            verdict => FollowUp::Retry(verdict),
        }
    }

    fn walk_off(&mut self, start: Spot<'w>) -> FollowUp {
        self.go_back(Rule::WalkOff, start);
        FollowUp::Finish(self.acted(Rule::WalkOff, Verdict::Ok))
    }

    /// Steps down where the body came from, only to make the polygon there the foothold, and returns to `start`.
    fn find_floor_left_behind(&mut self, start: Spot<'w>, limits: StepLimits) {
        self.track.shift(self.track.accepted_centre(FOOT) - self.track.sphere(FOOT).centre);
        let descent = Descent::new(start.position.origin, limits.min_ground_normal_z);
        self.step_down(descent, self.plan_lowering(limits.height).depth);
        self.go_back(Rule::PrecipiceSlide, start);
        if let Some(foothold) = &mut self.support.foothold {
            foothold.foot = foothold.space.sphere_to_local(self.track.cell_id(), self.track.sphere(FOOT));
        }
    }

    /// Treats the edge of the floor that the foot has crossed as a wall.
    fn precipice_slide(&mut self) -> Verdict {
        let crossed = self.support.foothold.take().and_then(|foothold| foothold.crossed_edge());
        self.run_rule(Rule::PrecipiceSlide, |this| match crossed {
            Some(inward) if inward.dot(this.track.motion(FOOT)) > MOTION_MARGIN => this.slide(FOOT, -inward),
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
        let over = across.dot(self.track.motion(FOOT));
        self.track.shift(-across * over.abs());
        self.response.collision_normal = Some(if over <= Fx::ZERO { across } else { -across });
        self.acted(Rule::CliffSlide, Verdict::Adjusted)
    }
}
