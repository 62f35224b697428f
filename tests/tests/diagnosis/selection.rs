//! Selecting and using objects, by input frames.

use doorstep_physics::world::Behaviour;
use doorstep_sim::{BodySpec, InputEvent, ObjectId, Rules, Simulation, Start};

use crate::fixture::*;

const DOOR: ObjectId = ObjectId(0xA9B4_0000);
const ITEM: ObjectId = ObjectId(0xA9B4_0001);
const ITEM_CENTRE: [f64; 3] = [0.0, 3.0, 1.0];

/// A wall along y = 0 with a closed door in its gap from x = -1 to 1, an item behind it, and a player at `feet`.
fn hall(feet: [f64; 3]) -> Simulation {
    hall_under(Rules::MENDED, feet)
}

fn hall_under(rules: Rules, feet: [f64; 3]) -> Simulation {
    let both_sides = |face: Face| [face.iter().rev().copied().collect(), face];
    let walls = [wall(0.0, -20.0, -1.0), wall(0.0, 1.0, 20.0)].into_iter().flat_map(both_sides);
    let kind = Behaviour::Door { starts_open: false, open_shift: point([-1.5, -1.0, 0.0]) };
    let door = first_object(0, kind, [0.0, 0.0, 1.5], Some(object(both_sides(wall(0.0, -1.0, 1.0)).into())));
    let cell = room(walls.chain([floor(20.0, 0.0)]).collect());
    spawned(
        world_under(rules, vec![cell], vec![door, first_object(1, Behaviour::Item, ITEM_CENTRE, None)]),
        in_room(feet),
    )
}

fn click(simulation: &mut Simulation, toward: [f64; 3]) -> Option<ObjectId> {
    simulation.step(&[doing(&[InputEvent::Pick(point(toward))])]).unwrap();
    simulation.state().players[0].selection
}

fn uses(simulation: &mut Simulation, object: ObjectId) -> bool {
    simulation.step(&[doing(&[InputEvent::Select(Some(object)), InputEvent::Use])]).unwrap();
    simulation.reports()[0].used == Some(object)
}

fn walks_to(simulation: &mut Simulation) -> f64 {
    (0..60).for_each(|_| simulation.step(&[forward()]).unwrap());
    simulation.state().players[0].body.position.origin.y.to_f64()
}

#[test]
fn a_closed_door_hides_what_an_open_one_shows() {
    let mut simulation = hall([0.0, -3.0, 0.0]);
    assert_eq!(click(&mut simulation, ITEM_CENTRE), Some(DOOR));
    assert!(uses(&mut simulation, DOOR));
    assert_eq!(click(&mut simulation, ITEM_CENTRE), Some(ITEM));
    assert_eq!(click(&mut simulation, [-1.5, -1.0, 1.5]), Some(DOOR));
    assert!(uses(&mut simulation, DOOR));
    assert_eq!(click(&mut simulation, ITEM_CENTRE), Some(DOOR));
    assert_eq!(click(&mut simulation, [9.0, 0.0, 1.0]), None);
}

#[test]
fn a_door_blocks_until_it_is_opened() {
    let mut simulation = hall([0.0, -2.0, 0.0]);
    assert!((-0.6..-0.47).contains(&walks_to(&mut simulation)));
    assert!(uses(&mut simulation, DOOR));
    assert!(walks_to(&mut simulation) > 4.0);
}

#[test]
fn a_solid_player_blocks_until_it_leaves() {
    let mut simulation = hall([0.0, 5.0, 0.0]);
    simulation.state_mut().solid_players = true;
    simulation.add_player(BodySpec::default(), Start::Spawn(in_room([0.0, 7.0, 0.0]))).unwrap();
    assert!(walks_to(&mut simulation) < 6.05);
    simulation.step(&[doing(&[]), doing(&[InputEvent::Leave])]).unwrap();
    assert!(walks_to(&mut simulation) > 10.0);
}

#[test]
fn use_reaches_four_metres_to_the_selection_sphere() {
    assert_eq!([-4.45, -4.55].map(|y| uses(&mut hall([0.0, y, 0.0]), DOOR)), [true, false]);
}

#[test]
fn nothing_is_used_through_a_wall_or_a_closed_door() {
    assert!(!uses(&mut hall([2.0, -0.6, 0.0]), ITEM));
    let mut simulation = hall([0.0, -0.6, 0.0]);
    assert!(!uses(&mut simulation, ITEM));
    assert!(uses(&mut simulation, DOOR) && uses(&mut simulation, ITEM));
}

#[test]
fn a_door_that_is_closed_on_a_body_turns_solid_once_it_is_clear() {
    let mut simulation = hall([0.0, -2.0, 0.0]);
    assert!(uses(&mut simulation, DOOR));
    simulation.add_player(BodySpec::default(), Start::Spawn(in_room([0.5, 0.3, 0.0]))).unwrap();
    assert!(uses(&mut simulation, DOOR));
    assert!(walks_to(&mut simulation) > 3.0);
    simulation.step(&[doing(&[InputEvent::Teleport(in_room([0.0, -2.0, 0.0]))]), doing(&[InputEvent::Leave])]).unwrap();
    assert!(walks_to(&mut simulation) < -0.47);
}

#[test]
fn under_the_first_rules_a_door_never_closes_on_a_body() {
    let mut simulation = hall_under("1".parse().unwrap(), [0.0, -2.0, 0.0]);
    assert!(uses(&mut simulation, DOOR));
    simulation.add_player(BodySpec::default(), Start::Spawn(in_room([0.0, 0.3, 0.0]))).unwrap();
    assert!(!uses(&mut simulation, DOOR));
    simulation.step(&[doing(&[]), doing(&[InputEvent::Leave])]).unwrap();
    simulation.step(&[doing(&[InputEvent::Teleport(in_room([0.0, -0.3, 0.0]))])]).unwrap();
    assert!(!uses(&mut simulation, DOOR));
    simulation.step(&[doing(&[InputEvent::Teleport(in_room([0.0, 0.6, 0.0]))])]).unwrap();
    assert!(uses(&mut simulation, DOOR));
}

#[test]
fn an_item_that_is_picked_up_is_gone_for_everyone() {
    let mut simulation = hall([0.0, 1.0, 0.0]);
    simulation.add_player(BodySpec::default(), Start::Spawn(in_room([2.0, 2.0, 0.0]))).unwrap();
    let grab = doing(&[InputEvent::Select(Some(ITEM)), InputEvent::Use]);
    simulation.step(&[grab.clone(), grab]).unwrap();
    assert_eq!(simulation.state().objects.taken, [(ITEM, 0)]);
    assert!(simulation.state().players.iter().all(|player| player.selection.is_none()));
    assert_eq!(click(&mut simulation, ITEM_CENTRE), None);
}
