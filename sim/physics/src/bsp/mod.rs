//! Flat BSP trees of polygons, their compiler and their queries. Nothing here knows of bodies or cells.
//!
//! `query` has the game's questions, each written once over the polygons that a sphere overlaps in *visit order*: the
//! order in which the game's search of the tree comes to them. `search` defines that order. `index` and `visit_order`
//! let it skip most of the work, and change no answer.

mod compile;
mod index;
mod push_out;
mod query;
mod ray;
mod search;
mod solid_leaves;
mod tree;
mod visit_order;
mod volume;

pub use push_out::PushOut;
pub use query::{Rest, RestSearch, Touch};
pub use tree::{Node, Tree, TreeError};
pub use volume::Volume;
