//! Objects at run time: commands and events, and what recordings, scripts and tools make of them.

mod commands;
mod missiles;
mod recordings;
mod references;
mod reports;
mod steering;
mod tools;

use std::sync::Arc;

use doorstep_sim::{
    BodySpec, Command, Event, Flags, Fx, InputFrame, Object, ObjectId, Placement, Position, Shape, Simulation, Start,
    VILLAGE, Vec3, WorldFile, WorldSource,
};

const CRATE: ObjectId = ObjectId(0x8000_0001);
const FORWARD: InputFrame =
    InputFrame { forward: InputFrame::FULL, sidestep: 0, turn: 0, look: 0, run: false, events: Vec::new() };

fn village() -> Arc<dyn WorldSource> {
    Arc::new(WorldFile::parse("village", VILLAGE).unwrap())
}

/// A position on the village's street.
fn street(x: f64, y: f64) -> Position {
    format!("0xA9B40025 [{x} {y} 94]").parse().unwrap()
}

/// One player on the street, who faces north.
fn on_the_street() -> Simulation {
    let mut simulation = Simulation::new(village());
    simulation.add_player(BodySpec::default(), Start::Spawn(street(101.0, 99.0))).unwrap();
    simulation
}

/// A box that is too high to step onto.
fn tall_box(simulation: &mut Simulation, id: ObjectId, at: Position) -> Object {
    simulation.streamer_mut().new_object(id, Shape::Box(Vec3::int(2, 1, 2)), Fx::ONE, at, None).unwrap()
}

fn add_box(simulation: &mut Simulation, id: ObjectId, at: Position) {
    let object = tall_box(simulation, id, at);
    simulation.apply(&Command::Add(object, Placement::Forced)).unwrap();
}

/// Walks north for two seconds, and gives the y that the player comes to.
fn walk_north(simulation: &mut Simulation) -> f64 {
    (0..60).for_each(|_| simulation.step(&[FORWARD]).unwrap());
    simulation.state().players[0].origin().y.to_f64()
}

/// No players yet, on ground at height 0.
fn level_ground() -> Simulation {
    Simulation::new(Arc::new(WorldFile::parse("level", "[terrain]\nrings = 1").unwrap()))
}

/// A position over that ground.
fn field(x: f64, y: f64, z: f64) -> Position {
    format!("0xA9B40000 [{x} {y} {z}]").parse().unwrap()
}

fn add_human(simulation: &mut Simulation, id: ObjectId, at: Position, flags: Flags) {
    let mut human = simulation.streamer_mut().new_object(id, Shape::Spheres, Fx::ONE, at, None).unwrap();
    human.set_flags(human.flags() | flags);
    simulation.apply(&Command::Add(human, Placement::Sliding)).unwrap();
}

fn object(simulation: &Simulation, id: ObjectId) -> &Object {
    simulation.state().objects.get(id).unwrap()
}

/// The events of so many ticks in which player 0 has this `frame`, each with its tick among those.
fn events_over(simulation: &mut Simulation, frame: &InputFrame, ticks: u32) -> Vec<(u32, Event)> {
    let mut events = Vec::new();
    for tick in 1..=ticks {
        simulation.step(std::slice::from_ref(frame)).unwrap();
        events.extend(simulation.events().iter().map(|&event| (tick, event)));
    }
    events
}
