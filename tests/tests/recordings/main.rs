//! Scripts, recordings, and the commands that make and read them.

mod captions;
mod commands;
mod damage;
mod goldens;
mod locations;
mod mishaps;
mod replays;
mod round_trip;
mod routes;
mod rules;
mod scripts;

use std::sync::LazyLock;

use doorstep_io::runs;
use doorstep_io::worlds::{self, OpenWorld};
use doorstep_replay::Recording;
use doorstep_script::Script;
use doorstep_tests::{repository, town_folder};

/// A hut at (50, 50, 10), with a door, a character and an item, on level ground.
static HUT: LazyLock<OpenWorld> =
    LazyLock::new(|| worlds::open(Some("hut.toml"), Some(&repository("tests/data/formats"))).unwrap());
static TOWN: LazyLock<OpenWorld> = LazyLock::new(|| worlds::open(town_folder().to_str(), None).unwrap());

/// A script with every kind of event, for [`HUT`].
const SAMPLE: &str = include_str!("../../data/formats/sample.walk");

/// The bytes of the recording of a script whose expectations hold.
fn record(world: &OpenWorld, text: &str) -> Vec<u8> {
    let (bytes, failures) = runs::record_script(&Script::parse("test", text).unwrap(), world, &world.origin).unwrap();
    assert_eq!(failures, []);
    bytes
}

fn read(bytes: &[u8]) -> Recording {
    Recording::read("test.rec", bytes).unwrap()
}
