//! The invariant `restore`: a tick comes out the same from a state that was stored and read back.

use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{InputFrame, State, StatePart};
use doorstep_physics::world::Object;
use doorstep_replay::save_and_restore;

use crate::finding::{Invariant, Violation};

/// Repeats in `scratch` the tick that `inputs` took from `before` to `after`. With a violation comes the first active
/// object that differs. `bytes` is working memory.
pub(crate) fn check_restore<'s>(
    (scratch, bytes): (&mut Simulation, &mut Vec<u8>),
    [before, after]: [&'s State; 2],
    inputs: &[InputFrame],
) -> Result<Option<(&'s Object, Violation)>, SimError> {
    if save_and_restore(before, bytes, scratch.state_mut()).is_err() {
        *scratch.state_mut() = State::default();
    }
    scratch.step(inputs)?;
    let again = scratch.state();
    if again == after {
        return Ok(None);
    }
    let (first, second) = (after.hash(), again.hash());
    let parts = StatePart::ALL.iter().zip(first.parts().iter().zip(second.parts()));
    let differing: Vec<_> = parts.filter(|(_, (one, other))| one != other).map(|(part, _)| part.name()).collect();
    let object = after.active().find(|object| again.active_object(object.id) != Some(object));
    let message = format!("differs when the tick is run from a restored state, in: {}", differing.join(", "));
    Ok(object.or(after.active().next()).map(|object| (object, Violation::new(Invariant::Restore, None, message))))
}
