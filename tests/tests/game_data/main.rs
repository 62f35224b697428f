//! DAT files, cell dumps, and the commands that look into them.

mod cases;
mod commands;
mod damage;
mod dumps;
mod images;
mod looks;
mod oddities;
mod other_files;
mod records;
mod retail;
mod scenery;
mod streaming;

use std::sync::Arc;

use doorstep_sim::{
    Angle, BodySpec, Fx, InputFrame, LandblockId, Position, SimError, Simulation, Start, Vec3, WorldSource,
};

/// The landblock of the sample DAT files.
const HOME_ID: LandblockId = LandblockId((doorstep_tests::dat::HOME >> 16) as u16);
const RUNNING: InputFrame =
    InputFrame { forward: InputFrame::FULL, sidestep: 0, turn: 0, look: 0, run: true, events: Vec::new() };

/// Where a body ends that runs east from `start`, at 4 m/s.
fn run_east(world: impl WorldSource + 'static, start: &str, seconds: u32) -> Result<Position, SimError> {
    let start = Position { heading: Angle::from_degrees(Fx::int(90)), ..start.parse().unwrap() };
    let mut simulation = Simulation::new(Arc::new(world));
    simulation.add_player(BodySpec::default(), Start::Spawn(start))?;
    (0..30 * seconds).try_for_each(|_| simulation.step(&[RUNNING]))?;
    Ok(simulation.state().players[0].body.position)
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f64; 3], within: f64) {
    let off = (found - Vec3::from_f64(expected).unwrap()).length().to_f64();
    assert!(off <= within, "{found} is not within {within} of {expected:?}");
}

#[track_caller]
fn assert_says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
