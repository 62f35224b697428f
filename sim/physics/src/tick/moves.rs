//! The one way to move a body: the game's transition, and then the cures that the rules have.

use super::mend::mend;
use super::traps::{Intent, escape};
use crate::math::{Angle, Vec3};
use crate::probe::Sink;
use crate::rules::Switch;
use crate::transition::{Outcome, Surroundings, move_body};
use crate::world::{Body, BodySpec, Flags, Mover, Position, WALKABLE_NORMAL_Z};

/// A move that a body is about to try.
pub(crate) struct Move<'a> {
    /// The body's friction and burden.
    pub spec: &'a BodySpec,
    /// The body's spheres and habits, at its scale.
    pub mover: &'a Mover,
    /// Where the body wants to be, in the coordinates of its landblock.
    pub target: Position,
    /// The body's legs make part of the move.
    pub is_walking: bool,
}

impl<'a> Move<'a> {
    /// A move that takes no time, as a server asks for. A body on the ground that moves sideways counts as walking.
    #[inline]
    pub fn at_once(spec: &'a BodySpec, mover: &'a Mover, body: &Body, target: Vec3) -> Self {
        let is_walking = body.is_grounded() && target.horizontal() != body.position.origin.horizontal();
        Self { spec, mover, target: Position { origin: target, ..body.position }, is_walking }
    }

    /// Moves `body`. If it leaves the ground, `take_off` gives its new velocity for its heading.
    ///
    /// If the world lacks something that the move needs, the view notes that, and the body is of no use.
    #[inline(always)]
    pub fn make(
        &self,
        around: Surroundings<'_, '_>,
        body: &mut Body,
        take_off: impl FnOnce(Angle) -> Option<Vec3>,
        sink: &mut impl Sink,
    ) -> Outcome {
        let (from, rules) = (body.position, around.view.rules());
        let offset = self.target.origin - from.origin;
        let intent = Intent { from, offset, velocity: body.velocity, is_walking: self.is_walking, stall: body.stall };
        // The count that paces a walker's search for a way out must not bring the game's wedged floor on sooner.
        if body.stall > 0
            && rules.has(Switch::SeekEscapeWhenHeldAgain)
            && body.contact.is_some_and(|contact| contact.plane.normal.z >= WALKABLE_NORMAL_Z)
        {
            body.stall = 0;
        }
        let mut outcome = move_body(around, self.mover, body, &self.target, take_off, sink);
        // What the cures try out touches nothing.
        let around = Surroundings { log: None, ..around };
        if rules.has(Switch::MendAfterMove) {
            mend(around, self.mover, &from, body, &outcome);
        }
        if rules.has(Switch::EscapeTraps) && !around.traveller_is(Flags::MISSILE) {
            outcome.rules = outcome.rules.union(escape(around, (self.spec, self.mover), intent, body, outcome, sink));
        }
        outcome
    }
}
