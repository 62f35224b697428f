//! World files, cell dumps and DAT files, each turned into the world types of the physics, and how those worlds look.
//!
//! Bytes come in as text or through a [`ByteSource`]: nothing here opens a file. Programs that embed it use
//! `doorstep-sim`, which lists the items that are promised to stay; anything else here may change in any release.

#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

mod appearance;
mod bounds;
mod bytes;
mod dat;
mod dumps;
mod json;
mod origin;
mod queries;
mod start;
mod text;
mod world_file;

pub use appearance::{Appearance, Colour, Drawing, DrawnPart, DrawnWorld, Face, Piece, Surface, Texture};
pub use bytes::{ByteSource, OpenFile};
pub use dat::{Census, Comparison, DatFile, DatWorld, RecordKind, Severity, Totals};
pub use dumps::Dumps;
pub use origin::WorldOrigin;
pub use queries::{Answer, NoAnswer, Query, QueryError, Reply, WholeTick};
pub use start::start_in;
pub use text::decode_text;
pub use world_file::{VILLAGE, VILLAGE_TOUR, WorldFile, export_world, plan};
