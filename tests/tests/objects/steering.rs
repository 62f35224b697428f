//! What the reference orders do not cover: how orders end, the animated gait, players, and sizes.

use doorstep_sim::{Angle, EventKind, Gait, Goal, InputEvent, Order, OrderResult};

use super::*;

const WOLF: ObjectId = ObjectId(0x8000_0200);
const PLAYER: ObjectId = ObjectId::of_player(0);

fn endings(events: impl IntoIterator<Item = Event>) -> Vec<(ObjectId, OrderResult)> {
    let ending =
        |event: Event| if let EventKind::OrderEnded(it) = event.kind { Some((event.object, it)) } else { None };
    events.into_iter().filter_map(ending).collect()
}

fn endings_over(simulation: &mut Simulation, frame: &InputFrame, ticks: u32) -> Vec<(ObjectId, OrderResult)> {
    endings(events_over(simulation, frame, ticks).into_iter().map(|(_, event)| event))
}

fn steer(simulation: &mut Simulation, id: ObjectId, goal: Goal) {
    simulation.apply(&Command::Steer(id, Some(Order::new(goal)))).unwrap();
}

/// A wolf that is on its way to a player 12 m off.
fn chase(gait: Gait) -> Simulation {
    let mut simulation = level_ground();
    simulation.add_player(BodySpec::default(), Start::Spawn(field(112.0, 100.0, 0.0))).unwrap();
    let at = field(100.0, 100.0, 0.0);
    let mut wolf = simulation.streamer_mut().new_object(WOLF, Shape::Spheres, Fx::ONE, at, None).unwrap();
    wolf.spec.gait = gait;
    simulation.apply(&Command::Add(wolf, Placement::Sliding)).unwrap();
    steer(&mut simulation, WOLF, Goal::MoveToObject(PLAYER));
    simulation
}

#[test]
fn a_creature_of_either_gait_arrives_and_then_costs_nothing() {
    let gaps = [Gait::Steady, Gait::HUMAN].map(|gait| {
        let mut simulation = chase(gait);
        assert_eq!(endings_over(&mut simulation, &InputFrame::IDLE, 240), [(WOLF, OrderResult::Done)]);
        assert!(simulation.state().objects.moving().is_empty());
        (object(&simulation, WOLF).origin() - simulation.state().players[0].origin()).length().to_f64()
    });
    // The two radii and the stop distance make 1.958 m. An animated body takes a few steps to stop.
    assert!((1.87..1.96).contains(&gaps[0]) && (0.95..1.87).contains(&gaps[1]), "{gaps:?}");
}

#[test]
fn an_order_ends_when_its_goal_or_its_creature_teleports_or_leaves() {
    let at = field(113.0, 100.0, 0.0);
    let place = |id, placement| Command::Place { id, at, rotation: None, placement };
    for (command, expected) in [
        (place(PLAYER, Placement::Sliding), Some(OrderResult::LostGoal)),
        (Command::Remove(PLAYER), Some(OrderResult::LostGoal)),
        (place(WOLF, Placement::Sliding), Some(OrderResult::Cancelled)),
        (place(PLAYER, Placement::Forced), None),
    ] {
        let mut simulation = chase(Gait::Steady);
        simulation.apply(&command).unwrap();
        assert_eq!(endings(simulation.events().to_vec()), Vec::from_iter(expected.map(|result| (WOLF, result))));
        assert_eq!(object(&simulation, WOLF).steering.is_active(), expected.is_none());
    }
    let teleport = InputFrame { events: vec![InputEvent::Teleport(at)], ..InputFrame::IDLE };
    assert_eq!(endings_over(&mut chase(Gait::Steady), &teleport, 1), [(WOLF, OrderResult::LostGoal)]);
}

#[test]
fn a_player_follows_an_order_until_it_presses_a_key() {
    let mut simulation = on_the_street();
    steer(&mut simulation, PLAYER, Goal::MoveToPosition(street(101.0, 103.0)));
    assert_eq!(endings_over(&mut simulation, &InputFrame::IDLE, 60), [(PLAYER, OrderResult::Done)]);
    assert!((101.7..101.85).contains(&simulation.state().players[0].origin().y.to_f64()));
    steer(&mut simulation, PLAYER, Goal::TurnToHeading(Angle::from_degrees(Fx::int(90))));
    assert_eq!(endings_over(&mut simulation, &FORWARD, 9), [(PLAYER, OrderResult::Cancelled)]);
    assert_eq!(simulation.state().players[0].body.position.heading, Angle::ZERO);
}

#[test]
fn a_blocked_creature_counts_its_failures_and_goes_on_when_the_door_opens() {
    let mut simulation = chase(Gait::Steady);
    let shape = Shape::Box(Vec3::int(1, 40, 3));
    let mut door = simulation.streamer_mut().new_object(CRATE, shape, Fx::ONE, field(103.0, 100.0, 0.0), None).unwrap();
    door.make_door(false);
    simulation.apply(&Command::Add(door, Placement::Forced)).unwrap();
    assert_eq!(endings_over(&mut simulation, &InputFrame::IDLE, 150), []);
    assert!(object(&simulation, WOLF).steering.order.unwrap().failures > 30);
    simulation.apply(&Command::SetDoor(CRATE, true)).unwrap();
    assert_eq!(endings_over(&mut simulation, &InputFrame::IDLE, 150), [(WOLF, OrderResult::Done)]);
}

#[test]
fn a_door_stays_passable_for_a_creature_that_rests_in_it() {
    let mut simulation = level_ground();
    add_human(&mut simulation, WOLF, field(100.0, 100.0, 0.0), Flags::NONE);
    let mut door = tall_box(&mut simulation, CRATE, field(100.0, 100.0, 0.0));
    door.make_door(true);
    simulation.apply(&Command::Add(door, Placement::Forced)).unwrap();
    simulation.apply(&Command::SetDoor(CRATE, false)).unwrap();
    events_over(&mut simulation, &InputFrame::IDLE, 5);
    assert_eq!(simulation.state().objects.closing, [CRATE]);
    steer(&mut simulation, WOLF, Goal::MoveToPosition(field(100.0, 105.0, 0.0)));
    assert_eq!(endings_over(&mut simulation, &InputFrame::IDLE, 60), [(WOLF, OrderResult::Done)]);
    assert!(simulation.state().objects.closing.is_empty());
}

#[test]
fn a_body_of_the_humans_spheres_has_the_size_of_the_humans_setup() {
    let mut simulation = Simulation::new(doorstep_tests::town());
    for shape in [Shape::Spheres, Shape::Setup(0x0200_0001)] {
        let streamer = simulation.streamer_mut();
        let human = streamer.new_object(WOLF, shape, Fx::int(2), street(100.0, 100.0), None).unwrap();
        let size = streamer.with(|world| world.size_of(&human)).unwrap();
        assert_eq!(format!("{:.3} {:.3}", size.radius, size.height), "1.358 3.670");
    }
}

#[test]
fn a_bad_order_is_refused_and_leaves_the_last_one() {
    let mut simulation = chase(Gait::Steady);
    let (follow, before) = (|id| Order::new(Goal::MoveToObject(id)), simulation.state().clone());
    for (order, cause) in [
        (follow(WOLF), "its own goal"),
        (follow(CRATE), "there is no object 0x80000001"),
        (Order { speed: Fx::int(11), ..follow(PLAYER) }, "at most 10"),
        (Order { stop_distance: -Fx::ONE, ..follow(PLAYER) }, "from 0 to 100000 m"),
    ] {
        let error = simulation.apply(&Command::Steer(WOLF, Some(order))).unwrap_err().to_string();
        assert!(error.contains(cause) && *simulation.state() == before, "{error}");
    }
}
