//! The invariant `restore`: a tick comes out the same from a state that was stored and read back.

use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{InputFrame, State, StatePart};
use doorstep_physics::world::Object;
use doorstep_replay::saved_and_restored;

use crate::finding::{Invariant, Violation};

/// Repeats in `scratch` the tick that `inputs` took from `before` to `after`. With a violation comes the first active
/// object that differs.
pub(crate) fn check_restore<'s>(
    scratch: &mut Simulation,
    [before, after]: [&'s State; 2],
    inputs: &[InputFrame],
) -> Result<Option<(&'s Object, Violation)>, SimError> {
    *scratch.state_mut() = saved_and_restored(before).unwrap_or_default();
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
