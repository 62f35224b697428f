//! The invariant `rest`: a body that is at rest and is given no input or order does not change by one bit.

use doorstep_physics::math::Vec3;
use doorstep_physics::tick::{InputEvent, InputFrame};
use doorstep_physics::world::{Body, Object};

use crate::finding::{Invariant, Violation};

/// Checks a player who was `before`, was given `input`, and has the body `now`.
#[inline]
pub(crate) fn check_rest(before: &Object, input: &InputFrame, now: &Body) -> Option<Violation> {
    let was = &before.body;
    let is_idle = (input.forward, input.sidestep, input.turn, input.look) == (0, 0, 0, 0)
        && !before.steering.is_active()
        && !input.events.iter().any(|event| matches!(event, InputEvent::Jump(_)));
    if !(is_idle && was.is_grounded() && was.velocity == Vec3::ZERO) || was == now || before.legs.is_moving() {
        return None;
    }
    let moved = now.position.origin_in(was.position.cell) - was.position.origin;
    Some(Violation::new(Invariant::Rest, None, format!("was at rest with no input, and changed, moving by {moved}")))
}
