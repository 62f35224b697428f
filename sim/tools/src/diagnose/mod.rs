//! Why a walk went as it did: probe lines, the causes of floor misses, and a tick described in plain words.
//!
//! Everything here is derived from a tick's events and from the world after it. Nothing here can change a result,
//! and nothing here judges the physics: the invariants do that.

mod account;
mod explain;
mod fields;
mod floors;
mod kind;
mod last_blocks;
mod line;
mod narrator;
mod nesting;
mod obstacle;
mod prober;
mod sentences;
mod subject;
mod suspects;
mod triage;
mod words;

pub use account::Account;
pub use doorstep_formats::counted;
use doorstep_physics::probe::{Event, Probe};
use doorstep_physics::stream::Simulation;
use doorstep_physics::world::CellLookup;
pub use explain::Explainer;
pub use floors::{FloorMiss, NearestFloor, WalkablePolygon, walkable_polygons};
pub use kind::{ProbeKind, ProbeSet, UnknownProbe};
pub use line::{ProbeLine, Reading};
pub use narrator::Narrator;
pub use prober::Prober;
pub use subject::Subject;
pub use suspects::{Suspect, suspects_of_move};
pub use triage::{Cause, Footing, MissGroup, SuspectCount, Triage};
pub use words::{kind_name, owner_name, surface_label, surface_name};
pub(crate) use words::{metres, way};

/// Loads the landblocks around every body. One that starts from a whole state, and stands still, needs none itself.
pub fn load_surroundings(simulation: &mut Simulation) {
    let (streamer, state) = simulation.streamer_and_state();
    for object in state.active().filter(|object| object.present) {
        // What cannot be read must stop a run only when the run itself needs it.
        let _ = streamer.ask(|view| view.cell(object.body.position.cell).map(|cell| view.obstacles(&cell).len()));
    }
}

/// The events of turn `number`, out of a tick's.
fn events_of(probes: &[Probe], number: u32) -> Vec<Event> {
    let own = probes[probes.partition_point(|probe| probe.body < number)..].iter();
    own.take_while(|probe| probe.body == number).map(|probe| probe.event.clone()).collect()
}
