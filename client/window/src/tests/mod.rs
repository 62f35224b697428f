//! The client's parts together, with no desktop. `.ci/window` drives the real window.

mod looks;
mod runs;
mod sight;

use doorstep_io::worlds::{self, OpenWorld};
use doorstep_sim::replay::{Driver, Opening};
use doorstep_sim::{BodySpec, Start};

/// On the street, 2 m from the inn's open door and facing it. The innkeeper stands straight ahead.
const BEFORE_THE_INN: &str = "0xA9B40026 [101 122 94]";

fn village() -> OpenWorld {
    worlds::open(None, None).unwrap()
}

fn spawn(world: &OpenWorld, at: &str) -> Driver {
    Driver::new(world.source.clone(), &Opening::solo(BodySpec::default(), Start::Spawn(at.parse().unwrap()))).unwrap()
}
