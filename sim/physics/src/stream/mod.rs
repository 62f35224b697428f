//! A simulation that loads landblocks as its bodies come to need them, and drops those left far behind.

mod builder;
mod error;
mod limits;
mod queries;
mod resolve;
mod simulation;
mod source;
mod streamer;

pub use builder::LandblockBuilder;
pub use error::{LoadError, named_cell, printable};
pub use queries::FloorHit;
pub use resolve::{resolve, resolve_altered, resolve_among, resolve_among_probed, resolve_probed};
pub use simulation::Simulation;
pub use source::{MemoryWorld, WorldSource};
pub use streamer::{SimError, Streamer};
