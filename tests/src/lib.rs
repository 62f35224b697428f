//! What the tests, benchmarks and fuzz targets share.

pub mod buildings;
pub mod captures;
pub mod dat;
pub mod families;
pub mod oracles;
pub mod peers;
pub mod ports;
pub mod sandbox;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use doorstep_sim::WorldSource;

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The folder of the test town: its DAT files, routes, solids and reference cases.
pub fn town_folder() -> PathBuf {
    repository("tests/data/town")
}

/// The test town.
pub fn town() -> Arc<dyn WorldSource> {
    doorstep_io::worlds::open(town_folder().to_str(), None).expect("the town opens").source
}
