//! Properties that hold for any input, each with a generator that builds its input from arbitrary bytes.
//!
//! The fuzz targets and the quick seeded suites run the same functions. Each panics if its property fails.

mod captures;
mod cell_sets;
pub mod exact;
mod parsers;
mod paths;
mod shapes;
mod trees;
mod walks;

pub use captures::captures;
pub use cell_sets::cell_sets;
pub use parsers::parsers;
pub use paths::{collision_paths, paths_reached};
pub use trees::tree_queries;
pub use walks::{traps, walks};
