//! How `goto` brings an animated body to rest on its point.
//!
//! Such a body coasts, and even a tap of the forward key carries it more than a metre. So it lets go as soon as one more
//! tick would take it too far, and makes up what is left by sidestepping, which starts and stops at once.

use doorstep_physics::math::{Angle, Fx};
use doorstep_physics::motion::Command;
use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{InputFrame, stopping_offset};
use doorstep_physics::world::Object;

/// A key is held if the body would then overshoot by no more than this, in metres.
const OVERSHOOT: Fx = Fx::lit("0.025");

/// The keys for the coming tick of a body that is `distance` from its point, and the direction in which it will then
/// move, as a turn from the way that it faces.
pub(super) fn choose_keys(
    simulation: &mut Simulation,
    player: &Object,
    run: bool,
    distance: Fx,
) -> Result<(InputFrame, Angle), SimError> {
    let forward = InputFrame { forward: InputFrame::FULL, run, ..InputFrame::IDLE };
    let sidestep = InputFrame { sidestep: InputFrame::FULL, ..InputFrame::IDLE };
    let is_sidestepping = player.legs.animation.is_some_and(|it| it.current.command == Command::Sidestep);
    let is_at_rest = !player.legs.is_moving();
    let mut choices = Vec::new();
    if !is_sidestepping {
        choices.push(forward);
    }
    if is_at_rest || is_sidestepping {
        choices.push(sidestep);
    }
    if !is_at_rest {
        choices.push(InputFrame::IDLE);
    }
    let mut outcomes = Vec::new();
    for keys in choices {
        let offset = simulation.streamer_mut().ask(|view| stopping_offset(view, player, &keys))?.horizontal();
        outcomes.push((keys, offset));
    }
    // If all go too far, the shortest is taken. The body turns back as it passes the point, and so ends near it.
    let fitting = outcomes.iter().find(|(_, offset)| offset.length() <= distance + OVERSHOOT);
    let shortest = outcomes.iter().min_by_key(|(_, offset)| offset.length());
    let (keys, offset) = fitting.or(shortest).cloned().unwrap_or_default();
    Ok((keys, Angle::heading_of(offset)))
}
