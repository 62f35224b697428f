//! The animated gait: the built-in human, tables from DAT files, and the tools on runs that have it.

mod human;
mod tables;
mod tools;

use std::sync::Arc;

use doorstep_replay::{Flow, Tick};
use doorstep_script::{Runner, Script};
use doorstep_sim::{Object, WorldSource};

/// The player after each tick of a script, from tick 0. Its expectations must hold.
#[track_caller]
fn play(world: Arc<dyn WorldSource>, text: &str) -> Vec<Object> {
    let script = Script::parse("test", text).unwrap();
    let (mut driver, mut runner) = (script.start(world).unwrap(), Runner::new(&script));
    let mut players = vec![driver.state().players[0].clone()];
    let mut keep = |tick: &mut Tick<'_>| {
        players.push(tick.state().players[0].clone());
        Ok(Flow::Continue)
    };
    driver.run(&mut runner, &mut [&mut keep]).unwrap();
    assert_eq!(runner.failures(), []);
    players
}

/// How far east, north and up the player got between two ticks.
fn moved(from: &Object, to: &Object) -> [f64; 3] {
    (to.body.position.origin_in(from.body.position.cell) - from.body.position.origin).to_f64()
}

/// How far north each tick took the player.
fn strides(players: &[Object]) -> Vec<f64> {
    players.windows(2).map(|pair| moved(&pair[0], &pair[1])[1]).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}
