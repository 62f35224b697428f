//! The game's DAT files as a world. Nothing reads them whole: records are looked up one landblock at a time.
//!
//! A record is first parsed into what it stores, with floats as they are, because unused fields hold rubbish. A number
//! is checked and rounded only when something comes to use it.

mod cache;
mod cell_records;
mod check;
mod container;
mod images;
mod landblocks;
mod looks;
mod mesh;
mod motions;
mod numbers;
mod pixels;
mod portal_records;
mod reader;
mod retail;
mod scene_records;
mod scenery;
mod shapes;
mod trees;
mod world;

pub use check::{Census, RecordKind};
pub use container::DatFile;
pub use landblocks::Severity;
pub use retail::{Comparison, Totals};
pub use world::DatWorld;

/// The error is the cause alone. Whoever asked for the record adds the file and the id.
type Parsed<T> = Result<T, String>;
