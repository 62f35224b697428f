//! Properties that hold for any input, each with a generator that builds its input from arbitrary bytes.
//!
//! The fuzz targets and the quick seeded suites run the same functions. Each panics if its property fails.

mod captures;
mod content;
mod parsers;
mod walks;

pub use captures::captures;
pub use content::content;
pub use parsers::parsers;
pub use walks::{traps, walks};
