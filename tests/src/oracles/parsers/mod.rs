//! Every parser, on sound samples that have been edited. What is read must be usable and mean the same when written
//! and read again. What is refused must be refused by name.

mod binary;
mod text;

use std::sync::Arc;

use arbitrary::{Result, Unstructured};
use doorstep::timing::wandering;
use doorstep_sim::{BodySpec, LoadError, Position, Simulation, Start, StateHash, WorldSource};

pub(super) use self::text::edited;

/// What every sample is called.
const NAME: &str = "sample";

/// Recordings, scripts, locations, world files, dumps, queries and DAT files. The first byte says which.
pub fn parsers(u: &mut Unstructured) -> Result<()> {
    let formats =
        [text::location, text::script, text::world_file, text::dumps, text::queries, binary::recording, binary::dat];
    u.choose(&formats)?(u)
}

/// Checks that an error names its file and is safe to print.
fn refused(error: &LoadError) {
    let message = error.to_string();
    assert!(message.contains(NAME) && !message.contains(char::is_control), "{message:?}");
}

/// The hash after two seconds of wandering from `start`, unless there is no room or that part of the world is broken.
fn wander(world: Arc<dyn WorldSource>, start: Position) -> Option<StateHash> {
    let mut simulation = Simulation::new(world);
    simulation.add_player(BodySpec::default(), Start::Spawn(start)).ok()?;
    (0..60).try_for_each(|tick| simulation.step(&[wandering(0, tick)])).ok()?;
    Some(simulation.state().hash())
}
