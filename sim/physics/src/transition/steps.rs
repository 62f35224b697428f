//! Stepping down to the ground, and up onto what is in the way.

use super::state::{FOOT, Footing, Mode, Transition};
use crate::math::{Fx, Vec3};
use crate::probe::{Rule, Sink, Verdict};

/// How many times surfaces may push a lowered body back up.
const STEP_ATTEMPTS: u32 = 5;

impl<S: Sink> Transition<'_, '_, S> {
    /// How deep to probe, and how many times, to cover `height` without passing through a floor.
    #[inline]
    pub fn probe_plan(&self, height: Fx) -> (Fx, u32) {
        if height <= self.radius() * 2 {
            (height, 1)
        } else if self.mover.head.is_none() {
            (self.radius() / 2, 1)
        } else {
            (height / 2, 2)
        }
    }

    /// Looks up to `height` down for ground whose normal has a z of at least `limit`.
    #[inline]
    pub fn probe_for_ground(&mut self, height: Fx, limit: Fx) -> bool {
        let (depth, tries) = self.probe_plan(height);
        (0..tries).any(|_| self.step_down(depth, limit))
    }

    /// Lowers the body by `depth` and lets the ground push it back up. A failure restores nothing.
    pub fn step_down(&mut self, depth: Fx, limit: Fx) -> bool {
        self.passes(Rule::StepDown, |this| {
            this.shift(Vec3::vertical(-depth));
            this.settle(depth, limit) && (!this.mover.edge_slide || this.is_supported(limit)) && this.has_room(1)
        })
    }

    /// Lets the ground push the body up by about `depth` at most, and says whether it then stands on any.
    #[inline]
    fn settle(&mut self, depth: Fx, limit: Fx) -> bool {
        self.graze = None;
        // A second probe that finds nothing passes on the strength of what the first found, as in the game.
        self.contact_is_elsewhere = self.contact.valid;
        self.probe_depth = depth;
        self.remaining = Fx::ONE;
        self.insert_as(Mode::StepDown, STEP_ATTEMPTS) == Verdict::Ok
            && self.contact.valid
            && self.contact.plane.normal.z >= limit
    }

    /// Whether there is ground under the middle of the foot, which keeps a body from hanging on a ledge by its rim.
    #[inline]
    pub fn is_supported(&mut self, limit: Fx) -> bool {
        if self.footing != Footing::Walkable {
            return true;
        }
        let still_held = self.foothold.as_mut().is_none_or(|hold| {
            // Each asking halves the reach for good, as in the game.
            hold.foot.radius = hold.foot.radius / 2;
            hold.polygon.supports(hold.foot.centre, hold.foot.radius, hold.space.up())
        });
        still_held
            || self.passes(Rule::CheckSupport, |this| {
                let standing = this.check;
                this.allowance = limit;
                this.shift(Vec3::vertical(-this.probe_plan(this.mover.step_down).0));
                let verdict = this.insert_as(Mode::CheckWalkable, 1);
                this.try_at(standing);
                verdict != Verdict::Ok
            })
    }

    /// Climbs onto the surface with `normal`, or failing that slides along it.
    pub fn step_up(&mut self, normal: Vec3) -> Verdict {
        self.drop_contact(Rule::StepUp);
        self.step_normal = normal;
        let (limit, height) = self.step_limits(self.mover.step_up);
        self.allowance = limit;
        self.backup = self.check;
        let climbed = self.passes(Rule::StepUp, |this| this.settle(height, limit) && this.has_room(1));
        self.foothold = None;
        if climbed {
            return Verdict::Ok;
        }
        self.go_back(Rule::StepUp);
        self.slide(FOOT, normal)
    }
}
