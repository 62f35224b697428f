//! Replaying and verifying an hour of one player who sprints the town's routes without a pause.

use std::fmt::Write;
use std::fs;

use doorstep::timing::nanoseconds_each;
use doorstep_formats::WorldOrigin;
use doorstep_replay::{Flow, Recorder, Recording, Tick};
use doorstep_script::{Runner, Script};
use doorstep_sim::TICKS_PER_SECOND;
use doorstep_tests::{town, town_folder};
use serde_json::Value;

const HOUR: u32 = 3600 * TICKS_PER_SECOND;

fn sprint() -> String {
    let routes: Value = serde_json::from_slice(&fs::read(town_folder().join("routes.json")).unwrap()).unwrap();
    let (mut spawn, mut steps) = (String::new(), String::new());
    for route in routes["routes"].as_array().unwrap() {
        let (cell, at) = (route["start"]["cell"].as_str().unwrap(), &route["start"]["pos"]);
        spawn = format!("{cell} [{} {} {}]", at[0], at[1], at[2]);
        writeln!(steps, "teleport {spawn}").unwrap();
        for point in route["waypoints"].as_array().unwrap() {
            writeln!(steps, "goto {} {} in {}", point[0], point[1], &cell[..6]).unwrap();
        }
    }
    format!("spawn {spawn}\nrun 3\nrepeat 1000\n{steps}end\n")
}

pub fn replay() {
    let (script, world) = (Script::parse("sprint", &sprint()).unwrap(), town());
    let mut driver = script.start(world.clone()).unwrap();
    let mut recorder = Recorder::new(Vec::new(), &WorldOrigin::Dat { path: "town".into() }, &driver).unwrap();
    let mut for_an_hour = |tick: &mut Tick<'_>| Ok(if tick.state().tick < HOUR { Flow::Continue } else { Flow::Stop });
    driver.run(&mut Runner::new(&script), &mut [&mut recorder, &mut for_an_hour]).unwrap();
    let bytes = recorder.finish().unwrap();
    assert_eq!(driver.state().tick, HOUR);

    let tick = nanoseconds_each(HOUR as usize, || {
        let (_, divergence) = Recording::read("sprint", &bytes).unwrap().replay(world.clone(), &mut []).unwrap();
        assert!(divergence.is_none());
    });
    let speed = 1e9 / tick / f64::from(TICKS_PER_SECOND);
    println!("  {} bytes read, replayed and verified at {tick:.0} ns a tick, {speed:.0} times real time", bytes.len());
}
