//! The search for a way out, which decides whether a body is stuck.

use crate::load::{SimError, Simulation};
use crate::math::Fx;
use crate::tick::{InputEvent, InputFrame, State};

/// A body is stuck if no input takes it this far, in metres.
pub const ESCAPE_DISTANCE: Fx = Fx::lit("0.5");

/// How many headings are tried, evenly spaced.
const HEADINGS: i32 = 16;
/// How long each attempt lasts.
const TICKS: u32 = 45;

/// Whether no walk, run or jump, in any of 16 directions, takes the player's body [`ESCAPE_DISTANCE`] from where it is
/// in `state`. Other players are not in its way. One who is not in the world is not stuck.
///
/// It works in `scratch`, whose state and reports it overwrites: pass a clone of a simulation that is still needed.
///
/// # Errors
/// If a part of the world within reach cannot be read.
pub fn is_stuck(scratch: &mut Simulation, state: &State, player: usize) -> Result<bool, SimError> {
    let Some(&start) = state.players.get(player).filter(|player| player.present) else { return Ok(false) };
    let from = start.body.position;
    let mut alone = State { players: vec![start], entities: state.entities.clone(), ..State::default() };
    alone.players[0].run_rate = start.run_rate.max(Fx::ONE);
    for (run, jump) in [(false, None), (true, None), (true, Some(Fx::ONE)), (false, Some(Fx::lit("0.1")))] {
        for turn in 0..HEADINGS {
            super::driver::copy_state(&alone, scratch.state_mut());
            // Straight back comes second, since that is the way that a blocked body came in.
            let look = ((turn as u8).reverse_bits() as i8 as i16) << 8;
            let mut frame = InputFrame { forward: InputFrame::FULL, look, run, ..InputFrame::IDLE };
            frame.events.extend(jump.map(InputEvent::Jump));
            for _ in 0..TICKS {
                scratch.step(std::slice::from_ref(&frame))?;
                frame.look = 0;
                let body = &scratch.state().players[0].body;
                let moved = body.position.origin_in(from.cell) - from.origin;
                // Jumping on the spot is no way out, but falling is.
                let away = if moved.z > Fx::ZERO && !body.is_grounded() { moved.horizontal() } else { moved };
                if away.length_squared() >= ESCAPE_DISTANCE.squared() {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}
