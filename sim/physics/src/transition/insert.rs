//! Seeking a legal position: run the tests, then deal with whatever they left pending.

use std::ops::ControlFlow::{
    Break, Continue, {self},
};

use super::LANDING_NORMAL_Z;
use super::state::{FOOT, Footing, Mode, Transition};
use crate::math::Vec3;
use crate::probe::{Rule, Sink, Verdict};

impl<S: Sink> Transition<'_, '_, S> {
    /// Makes up to `attempts` tries at a legal position near the one being tried.
    ///
    /// The rules that it sets off insert again, but only in modes that set off no further rule, or in a step down,
    /// which sets off only those. So it nests at most three deep.
    pub fn insert(&mut self, attempts: u32) -> Verdict {
        let mut verdict = Verdict::Ok;
        if self.check.cell.is_none() {
            return verdict;
        }
        for _ in 0..attempts {
            verdict = self.test_cells(attempts);
            if verdict == Verdict::Ok {
                match self.follow_up(attempts) {
                    Break(last) => return last,
                    Continue(so_far) => verdict = so_far,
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

    /// An insert that asks the tests another question.
    #[inline]
    pub fn insert_as(&mut self, mode: Mode, attempts: u32) -> Verdict {
        let outer = std::mem::replace(&mut self.mode, mode);
        let verdict = self.insert(attempts);
        (self.mode, self.known_clear) = (outer, false);
        verdict
    }

    /// Whether the body overlaps nothing where it is.
    #[inline]
    pub fn has_room(&mut self, attempts: u32) -> bool {
        self.passes(Rule::CheckRoom, |this| this.insert_as(Mode::Placement, attempts) == Verdict::Ok)
    }

    /// What follows when no cell objects. `Break` ends the insert; `Continue` lets any remaining attempt run.
    #[inline]
    fn follow_up(&mut self, attempts: u32) -> ControlFlow<Verdict, Verdict> {
        if self.mode != Mode::Move {
            return Break(Verdict::Ok);
        }
        if std::mem::take(&mut self.landing) {
            return Break(self.trying(Rule::Land, |this| this.land(attempts)));
        }
        if let Some(graze) = self.graze.take() {
            return Continue(if graze.sphere == FOOT {
                self.step_up(graze.normal)
            } else {
                self.slide(FOOT, graze.normal)
            });
        }
        if self.contact.valid || self.footing == Footing::Airborne || self.check.cell.is_none() {
            return Break(Verdict::Ok);
        }
        let (limit, height) = self.step_limits(self.mover.step_down);
        self.allowance = limit;
        self.backup = self.check;
        if self.probe_for_ground(height, limit) {
            self.foothold = None;
            return Break(Verdict::Ok);
        }
        self.edge_slide(height, limit)
    }

    fn land(&mut self, attempts: u32) -> Verdict {
        let holds = self.contact.valid && self.is_supported(LANDING_NORMAL_Z) && self.has_room(attempts);
        self.foothold = None;
        if holds {
            return Verdict::Ok;
        }
        self.go_back(Rule::Land);
        if std::mem::take(&mut self.last_contact.valid) {
            self.velocity = Vec3::ZERO;
        } else {
            self.report(self.step_normal);
        }
        Verdict::Collided
    }
}
