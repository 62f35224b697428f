//! World files, cell dumps and DAT files, each turned into the same `world` types, and the streaming of those into
//! a simulation. Bytes come in through [`ByteSource`]: nothing here opens a file.

mod appearance;
mod bounds;
mod dat;
mod dumps;
mod error;
mod json;
mod origin;
mod queries;
mod simulation;
mod source;
mod start;
mod streamer;
mod text;
mod world_file;

pub use appearance::{Appearance, Colour, Drawing, Face, Piece, Surface, Texture};
pub use dat::{Census, DatFile, DatWorld, RecordKind};
pub use dumps::Dumps;
pub use error::LoadError;
pub use origin::WorldOrigin;
pub use queries::{Captured, Difference, Query};
pub use simulation::Simulation;
pub use source::{ByteSource, MemoryWorld, WorldSource};
pub use streamer::{SimError, Streamer};
pub use text::{decode_text, printable};
pub use world_file::{VILLAGE, VILLAGE_TOUR, WorldFile, export_world, plan};
