//! Whole ticks: gaits, jumps, falls and crowds.

use super::scene::*;
use crate::math::{Angle, Fx, Vec3};
use crate::stream::Simulation;
use crate::tick::{BodySpec, InputEvent, InputFrame, Start, State, StepError, Stepper};
use crate::transition::{Body, Mover};
use crate::world::{Contents, Position, World};

const AHEAD: InputFrame =
    InputFrame { forward: InputFrame::FULL, sidestep: 0, turn: 0, look: 0, run: false, events: Vec::new() };

fn hold(simulation: &mut Simulation, input: &InputFrame, ticks: u32) -> Body {
    (0..ticks).for_each(|_| simulation.step(std::slice::from_ref(input)).unwrap());
    simulation.state().players[0].body
}

fn on_open_ground() -> Simulation {
    spawned(yard(HOME, vec![]), YARD, [10.0, 10.0, 0.0])
}

fn with(event: InputEvent, input: InputFrame) -> InputFrame {
    InputFrame { events: vec![event], ..input }
}

#[test]
fn each_gait_covers_its_distance_in_thirty_ticks() {
    let (full, sprint) =
        (InputFrame::FULL, with(InputEvent::RunRate(Fx::int(3)), InputFrame { run: true, ..InputFrame::IDLE }));
    for (input, expected) in [
        (AHEAD, [10.0, 12.6, 0.005]),
        (InputFrame { run: true, ..AHEAD }, [10.0, 14.0, 0.005]),
        (InputFrame { forward: -full, ..AHEAD }, [10.0, 8.31, 0.005]),
        (InputFrame { sidestep: full, ..AHEAD }, [11.56, 12.6, 0.005]),
        (InputFrame { forward: full, sidestep: -full, ..sprint }, [6.25, 22.0, 0.005]),
    ] {
        assert_near(hold(&mut on_open_ground(), &input, 30).position.origin, expected);
    }
    let turned =
        hold(&mut on_open_ground(), &InputFrame { turn: full, run: true, ..InputFrame::IDLE }, 30).position.heading;
    assert!((turned.to_degrees() - fx(128.916)).abs() < fx(0.001));
}

#[test]
fn a_fall_from_rest_does_not_move_in_its_first_tick() {
    let mut simulation = spawned(yard(HOME, vec![]), YARD, [10.0, 10.0, 20.0]);
    let body = hold(&mut simulation, &InputFrame::IDLE, 1);
    assert_near(body.position.origin, [10.0, 10.0, 20.0]);
    assert_near(body.velocity, [0.0, 0.0, -0.3267]);
    assert_near(hold(&mut simulation, &InputFrame::IDLE, 29).position.origin, [10.0, 10.0, 15.1054]);
}

#[test]
fn a_jump_reaches_its_height_and_carries_the_walk_with_it() {
    let mut simulation = on_open_ground();
    assert_near(hold(&mut simulation, &with(InputEvent::Jump(Fx::ONE), AHEAD), 1).velocity, [0.0, 3.12, 8.7599]);
    let heights: Vec<Fx> = (0..80).map(|_| hold(&mut simulation, &InputFrame::IDLE, 1).position.origin.z).collect();
    assert!((*heights.iter().max().unwrap() - fx(4.2175)).abs() < fx(0.001));
    let rested = hold(&mut simulation, &InputFrame::IDLE, 60);
    assert_eq!((rested.is_grounded(), rested.velocity), (true, Vec3::ZERO));
}

#[test]
fn a_target_within_the_tolerance_only_turns_the_body() {
    let mut simulation = on_open_ground();
    let before = simulation.state().players[0].body.position;
    let after = hold(&mut simulation, &InputFrame { forward: 60, turn: 60, ..InputFrame::IDLE }, 1).position;
    assert_eq!((after.origin, simulation.reports()[0].attempt), (before.origin, None));
    assert_ne!(after.heading, before.heading);
}

#[test]
fn positions_that_differ_only_by_a_turn_are_not_the_same() {
    let here = Position::new(YARD, v([1.0, 2.0, 3.0]));
    let turned = |degrees| Position { heading: Angle::from_degrees(fx(degrees)), ..here };
    assert!(here.is_same(&turned(0.02)) && !here.is_same(&turned(0.03)));
}

#[test]
fn a_body_without_free_rotation_does_not_turn_while_it_is_blocked() {
    for free_rotation in [true, false] {
        let mut simulation = simulation(indoors(vec![room(ROOM, [0.0, 0.0, 0.0], [5.0, 5.0, 3.0], &[])]));
        let spec = BodySpec { mover: Mover { free_rotation, ..Mover::HUMAN }, ..BodySpec::default() };
        simulation.add_player(spec, Start::Spawn(Position::new(ROOM, v([2.0, 4.5, 0.0])))).unwrap();
        let heading = hold(&mut simulation, &InputFrame { turn: InputFrame::FULL, ..AHEAD }, 1).position.heading;
        assert_eq!(heading != Angle::ZERO, free_rotation);
    }
}

#[test]
fn a_body_that_jumps_squarely_at_a_steep_slope_slides_back_down() {
    let bank = Contents {
        terrain: terrain(HOME, |column| if column == 0 { 0 } else { 48 * (column as i32 - 1) }),
        ..Contents::default()
    };
    let mut simulation = spawned(bank, YARD, [21.0, 10.0, 0.0]);
    hold(&mut simulation, &with(InputEvent::Jump(Fx::ONE), InputFrame { look: 1 << 14, run: true, ..AHEAD }), 1);
    let body = hold(&mut simulation, &InputFrame::IDLE, 300);
    assert!(body.is_grounded() && body.position.origin.z < fx(0.01), "{body:?}");
}

#[test]
fn a_body_that_jumps_at_the_end_of_the_world_comes_down() {
    let mut simulation = spawned(yard(HOME, vec![]), YARD, [10.0, 191.0, 0.0]);
    hold(&mut simulation, &with(InputEvent::Jump(Fx::ONE), AHEAD), 1);
    assert!(hold(&mut simulation, &InputFrame::IDLE, 90).is_grounded());
}

#[test]
fn a_jump_with_no_power_leaves_the_body_able_to_walk() {
    let mut simulation = on_open_ground();
    hold(&mut simulation, &with(InputEvent::Jump(Fx::ZERO), InputFrame::IDLE), 1);
    assert!(hold(&mut simulation, &InputFrame::IDLE, 2).is_grounded());
    assert_near(hold(&mut simulation, &AHEAD, 30).position.origin, [10.0, 12.6, 0.005]);
}

#[test]
fn players_pass_through_each_other_unless_they_are_solid() {
    for (solid, ethereal, expected) in [(false, false, 15.2), (true, true, 15.2), (true, false, 10.9533)] {
        let mut simulation = on_open_ground();
        simulation.state_mut().solid_players = solid;
        simulation.state_mut().players[0].spec.mover.ethereal = ethereal;
        simulation.add_player(BodySpec::default(), Start::Spawn(Position::new(YARD, v([10.0, 11.95, 0.0])))).unwrap();
        assert_near(hold(&mut simulation, &AHEAD, 60).position.origin, [10.0, expected, 0.005]);
    }
}

#[test]
fn a_step_names_the_landblocks_that_it_lacks_and_changes_nothing() {
    let (mut stepper, mut state, world) = (Stepper::default(), State::default(), World::default());
    stepper
        .add_player(&world, &mut state, BodySpec::default(), Start::Body(standing(YARD, [10.0, 10.0, 0.0])))
        .unwrap();
    let before = state.clone();
    let input = with(InputEvent::RunRate(Fx::int(2)), InputFrame { look: 100, ..AHEAD });
    assert_eq!(stepper.step(&world, &mut state, &[input]), Err(StepError::Missing(HOME.around(1).collect())));
    assert_eq!(state, before);
}
