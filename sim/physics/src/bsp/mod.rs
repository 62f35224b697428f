//! Flat BSP trees of polygons, their compiler and their queries. Nothing here knows of bodies or cells.

mod compile;
mod push_out;
mod query;
mod ray;
mod shortcut;
mod sieve;
mod solid_leaves;
mod tree;
mod volume;

pub use push_out::PushOut;
pub use query::{Rest, Touch};
pub use sieve::Sifted;
pub use tree::{Node, Tree, TreeError};
pub use volume::Volume;
