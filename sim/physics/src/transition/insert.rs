//! Seeking a legal position: run the tests, then deal with whatever they left pending.

use super::mode::Mode;
use super::moving_body::Located;
use super::state::Transition;
use crate::math::Vec3;
use crate::probe::{Rule, Sink, Step};
use crate::query::FOOT;
use crate::rules::Switch;
use crate::tuning::Constant;
use crate::verdict::Verdict;

/// How the search for a legal position goes on after a rule has acted.
#[derive(Clone, Copy)]
pub(super) enum FollowUp {
    /// The search ends, with this verdict.
    Finish(Verdict),
    /// The tests are run again. If no attempt is left, the search ends with this verdict.
    Retry(Verdict),
}

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// Makes up to `attempts` tries at a legal position near the trial. A try fails if a surface shifts the body, since
    /// the new position has yet to be tested.
    #[doc(alias = "transitional_insert")]
    #[inline(always)]
    pub fn insert(&mut self, attempts: u32) -> Verdict {
        self.insert_then(attempts, |this| this.follow_up(attempts))
    }

    /// Interrupts the move for an insert that asks the tests another question. No follow-up comes after it, and only a
    /// move steps up, so the recursion is one level deep.
    #[inline(always)]
    pub fn insert_as(&mut self, mode: Mode<'w>, attempts: u32) -> Verdict {
        debug_assert!(matches!(self.mode, Mode::Move));
        self.mode = mode;
        let verdict = self.insert_then(attempts, |_| FollowUp::Finish(Verdict::Ok));
        self.mode = Mode::Move;
        verdict
    }

    /// The loop of an insert. When no cell objects, `follow_up` says what comes next.
    #[inline(always)]
    fn insert_then(&mut self, attempts: u32, follow_up: impl Fn(&mut Self) -> FollowUp) -> Verdict {
        let mut verdict = Verdict::Ok;
        if self.body.trial.cell.is_none() {
            return verdict;
        }
        for _ in 0..attempts {
            verdict = self.test_cells(attempts);
            if verdict == Verdict::Ok {
                match follow_up(self) {
                    FollowUp::Finish(last) => return last,
                    FollowUp::Retry(so_far) => verdict = so_far,
                }
            } else {
                self.graze = None;
                if verdict == Verdict::Collided {
                    break;
                }
            }
        }
        verdict
    }

    /// The value of a constant that counts attempts.
    pub fn attempts(&self, constant: Constant) -> u32 {
        self.trace.constant(constant).floor().unsigned_abs()
    }

    /// Whether the body overlaps nothing at the trial position.
    pub fn has_room(&mut self, attempts: u32) -> bool {
        self.run_check(Rule::CheckRoom, |this| this.insert_as(Mode::CheckRoom, attempts) == Verdict::Ok)
    }

    /// What follows when no cell objects: a pending landing is judged, and a move goes on to its graze and its ground.
    fn follow_up(&mut self, attempts: u32) -> FollowUp {
        match self.mode {
            Mode::Move => self.follow_up_move(),
            Mode::Land { touched_at, normal, .. } => {
                self.mode = Mode::Move;
                FollowUp::Finish(self.run_rule(Rule::Land, |this| this.land(touched_at, normal, attempts)))
            }
            _ => FollowUp::Finish(Verdict::Ok),
        }
    }

    /// Deals with a graze. Failing that, steps a body down that was on the ground and has found none in this sub-step.
    fn follow_up_move(&mut self) -> FollowUp {
        if let Some(graze) = self.graze.take().filter(|_| self.trace.does(Step::HandleGraze)) {
            let verdict =
                if graze.sphere == FOOT { self.step_up(graze.normal) } else { self.slide(FOOT, graze.normal) };
            return FollowUp::Retry(verdict);
        }
        if self.support.contact.is_some()
            || self.support.is_airborne()
            || self.body.trial.cell.is_none()
            || self.is_missile()
        {
            return FollowUp::Finish(Verdict::Ok);
        }
        let (start, limits) = (self.body.trial, self.step_limits(self.mover.step_down));
        if self.find_ground(limits) {
            self.support.foothold = None;
            return FollowUp::Finish(Verdict::Ok);
        }
        self.edge_slide(start, limits)
    }

    /// Accepts the resting place that a fall has found, or goes back to where it touched the surface with `normal`.
    fn land(&mut self, touched_at: Located<'w>, normal: Vec3, attempts: u32) -> Verdict {
        let back = self.body.trial.position.origin_in(touched_at.position.cell) - touched_at.position.origin;
        let is_too_far = back.length_squared() > (self.body.foot_radius() * 2).squared()
            && self.around.view.rules().has(Switch::LandingStaysNear);
        let holds = self.support.contact.is_some()
            && !is_too_far
            && self.is_supported(self.trace.constant(Constant::LandingNormalZ))
            && self.has_room(attempts);
        self.support.foothold = None;
        if holds {
            return Verdict::Ok;
        }
        self.go_back(Rule::Land, touched_at);
        if self.support.previous.take().is_some() {
            self.response.velocity = Vec3::ZERO;
        } else {
            self.set_collision_normal(normal);
        }
        Verdict::Collided
    }
}
