//! A simulation that loads landblocks as its bodies come to need them, and drops those left far behind.

mod error;
mod simulation;
mod source;
mod streamer;

pub use error::{LoadError, printable};
pub use simulation::Simulation;
pub use source::{MemoryWorld, WorldSource};
pub use streamer::{SimError, Streamer};
