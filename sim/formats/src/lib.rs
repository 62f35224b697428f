//! World files, cell dumps, DAT files and server content, each turned into the world types of the physics, and how those worlds look.
//!
//! Bytes come in as text or through a [`ByteSource`], and only the [`Opener`] opens files. Programs that embed Doorstep
//! use `doorstep-sim`, which lists the items that are promised to stay; anything else here may change in any release.

#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

mod appearance;
mod bounds;
mod bytes;
pub mod content;
mod dat;
mod dumps;
mod json;
mod leftovers;
mod open;
mod origin;
mod plural;
mod queries;
mod start;
mod text;
mod world_file;

pub use appearance::{Appearance, Colour, Drawing, DrawnPart, DrawnWorld, Face, Piece, Surface, Texture};
pub use bytes::{ByteSource, OpenFile};
pub use dat::{Census, Comparison, DatFile, DatWorld, RecordKind, Severity, Totals};
pub use dumps::Dumps;
pub use leftovers::with_cell_in_use;
pub use open::{GAME_VARIABLE, OpenError, Opener, game_folder};
pub use origin::WorldOrigin;
pub use plural::counted;
pub use queries::{Answer, NoAnswer, Query, QueryError, Reply, Trace, TraceQuery, WholeTick};
pub use start::start_in;
pub use text::decode_text;
pub use world_file::{VILLAGE, VILLAGE_TOUR, WorldFile, export_world, plan};
