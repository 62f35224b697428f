//! A simulation that loads landblocks as its bodies come to need them, and drops those left far behind.

mod builder;
mod error;
mod new_object;
mod queries;
mod resolve;
mod shared;
mod simulation;
mod source;
mod streamer;

pub use builder::LandblockBuilder;
pub use error::{LoadError, named_cell, printable};
pub use queries::{FloorHit, TerrainPoint};
pub use resolve::{Manner, bare_placement, bare_transition, resolve, resolve_among};
pub use shared::SharedWorld;
pub use simulation::Simulation;
pub use source::{MemoryWorld, WorldSource};
pub use streamer::{SimError, Streamer};
