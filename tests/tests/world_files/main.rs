//! World files, their builder, their export and the village.

mod derived;
mod export;
mod generated;
mod mistakes;
mod slopes;
mod village;
mod warnings;

use std::sync::{Arc, LazyLock};

use doorstep_replay::{Flow, Tick};
use doorstep_script::{Runner, Script};
use doorstep_sim::{State, VILLAGE, WorldFile, WorldSource};

type World = Arc<dyn WorldSource>;

static THE_VILLAGE: LazyLock<World> = LazyLock::new(|| world(VILLAGE));

fn world(text: &str) -> World {
    Arc::new(WorldFile::parse("test.toml", text).unwrap_or_else(|error| panic!("{error}")))
}

/// Runs a script whose expectations must hold, and gives every state from tick 0 on.
fn walk(world: &World, script: &str) -> Vec<State> {
    let parsed = Script::parse("test.walk", script).unwrap();
    let (mut driver, mut runner) = (parsed.start(world.clone()).unwrap(), Runner::new(&parsed));
    let mut states = vec![driver.state().clone()];
    let mut keep = |tick: &mut Tick<'_>| {
        states.push(tick.state().clone());
        Ok(Flow::Continue)
    };
    driver.run(&mut runner, &mut [&mut keep]).unwrap();
    assert!(runner.failures().is_empty(), "{:?} in\n{script}", runner.failures());
    states
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(doorstep_tests::repository(name)).unwrap()
}
