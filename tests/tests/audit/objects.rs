//! The invariants see the objects that commands add, move and remove.

use doorstep_audit::{Auditor, Finding, Invariant};
use doorstep_physics::tick::{Command, Placement};
use doorstep_physics::world::{Object, ObjectId, Shape};
use doorstep_sim::{Body, BodySpec, InputFrame, Simulation, Start, Vec3};

use crate::{YARD, world};

const GUARD: ObjectId = ObjectId(0x7000_0001);

fn add_guard(at: &str) -> Command {
    Command::Add(
        Object::new(GUARD, Shape::Spheres, BodySpec::default(), Body::at(at.parse().unwrap())),
        Placement::Forced,
    )
}

/// Walks north in the yard for 30 ticks, with each command before the tick of its number, and gives the first finding and
/// where the walker ends. With `is_blind` the physics is not given the commands, though the states that are audited have
/// their objects.
fn walk(commands: &[(u32, Command)], is_blind: bool) -> (Option<Finding>, Vec3) {
    let (mut simulation, mut auditor) = (Simulation::new(world(YARD)), Auditor::new(world(YARD)));
    simulation.add_player(BodySpec::default(), Start::Spawn("0xA9B40013 [60 50 10]".parse().unwrap())).unwrap();
    let mut found = auditor.start(simulation.state());
    let inputs = [InputFrame { forward: InputFrame::FULL, ..InputFrame::IDLE }];
    for tick in 1..=30 {
        for (_, command) in commands.iter().filter(|(when, _)| *when == tick) {
            simulation.apply(command).unwrap();
            auditor.observe_commands(simulation.state());
        }
        let objects = is_blind.then(|| std::mem::take(&mut simulation.state_mut().objects));
        simulation.step(&inputs).unwrap();
        if let Some(objects) = objects {
            simulation.state_mut().objects = objects;
        }
        let finding = auditor.observe(&inputs, simulation.state(), simulation.reports()).unwrap();
        // A blind physics also differs from its second run, which is not what these tests are about.
        found = found.or(finding.filter(|finding| !is_blind || finding.invariant != Invariant::Restore));
    }
    (found, simulation.state().players[0].body.position.origin)
}

#[test]
fn an_added_object_may_block_until_it_is_removed() {
    let added = (1, add_guard("0xA9B40013 [60 51.5 10.005]"));
    let (found, held) = walk(std::slice::from_ref(&added), false);
    assert!(found.is_none() && held.y.to_f64() < 50.6, "{found:?} at {held}");
    let (found, freed) = walk(&[added, (12, Command::Remove(GUARD))], false);
    assert!(found.is_none() && freed.y.to_f64() > 52.0, "{found:?} at {freed}");
}

#[test]
fn walking_into_an_added_object_is_an_overlap() {
    let finding = walk(&[(1, add_guard("0xA9B40013 [60 51.5 10.005]"))], true).0.unwrap();
    assert!(finding.invariant == Invariant::Overlap && finding.message.contains("0x70000001"), "{finding}");
}

#[test]
fn an_object_that_is_put_on_a_body_is_no_overlap() {
    assert_eq!(walk(&[(3, add_guard("0xA9B40013 [60 50 10.005]"))], true).0, None);
}
