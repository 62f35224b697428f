//! Properties of trees, moves and cell sets that hold for any input, each with a generator that builds its input from
//! arbitrary bytes. Each panics if its property fails.
//!
//! They need only the physics. A fuzzer scans a counter for every branch that is linked after each input, so these are
//! a crate of their own.

mod cell_sets;
pub mod exact;
mod paths;
pub mod shapes;
mod trees;

pub use cell_sets::cell_sets;
pub use paths::{collision_paths, paths_reached};
pub use trees::tree_queries;
