//! The invariant `restore`: a tick comes out the same from a state that was stored and read back.

use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{InputFrame, State, StatePart};
use doorstep_replay::saved_and_restored;

use crate::finding::{Invariant, Violation};

/// Repeats in `scratch` the tick that `inputs` took from `before` to `after`. With a violation comes the number of the
/// first player who differs.
pub(crate) fn check_restore(
    scratch: &mut Simulation,
    [before, after]: [&State; 2],
    inputs: &[InputFrame],
) -> Result<Option<(u32, Violation)>, SimError> {
    *scratch.state_mut() = saved_and_restored(before).unwrap_or_default();
    scratch.step(inputs)?;
    let again = scratch.state();
    if again == after || after.players.is_empty() {
        return Ok(None);
    }
    let (first, second) = (after.hash(), again.hash());
    let parts = StatePart::ALL.iter().zip(first.parts().iter().zip(second.parts()));
    let differing: Vec<_> = parts.filter(|(_, (one, other))| one != other).map(|(part, _)| part.name()).collect();
    let number = after.players.iter().zip(&again.players).position(|(one, other)| one != other).unwrap_or(0);
    let message = format!("differs when the tick is run from a restored state, in: {}", differing.join(", "));
    Ok(Some((number as u32, Violation::new(Invariant::Restore, None, message))))
}
