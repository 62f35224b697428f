//! Spawns and teleports.

use std::sync::Arc;

use super::scene::*;
use crate::bsp::{Node, PushOut, Tree};
use crate::geometry::{Polygon, Sphere};
use crate::math::{Fx, Vec3};
use crate::stream::{MemoryWorld, SimError, Simulation};
use crate::tick::{BodySpec, InputEvent, InputFrame, Start, StepError};
use crate::world::{Contents, EnvCell, Landblock, LandblockId, Position};

fn one_room() -> Contents {
    indoors(vec![room(ROOM, [0.0, 0.0, 0.0], [5.0, 5.0, 3.0], &[])])
}

#[test]
fn a_body_is_pushed_out_of_a_corner_and_the_floor_one_polygon_at_a_time() {
    let body = spawned(one_room(), ROOM, [0.1, 4.8, -0.2]).state().players[0].body;
    assert_near(body.position.origin, [0.48, 4.52, 0.005]);
    assert!(body.is_grounded());
}

#[test]
fn a_sphere_sunk_in_a_solid_is_pushed_out_of_its_face() {
    let face = Polygon::new(0, box_faces([-9.0, -9.0, -9.0], [9.0, 9.0, 0.0]).swap_remove(5)).unwrap();
    let bound = Sphere { centre: Vec3::ZERO, radius: Fx::int(20) };
    let leaf = |solid, polygons: &[u16]| Node::Leaf { bound, solid, polygons: polygons.into() };
    let nodes = vec![
        Node::Split { plane: *face.plane(), bound, front: Some(1), back: Some(2) },
        leaf(false, &[]),
        leaf(true, &[0]),
    ];
    let tree = Tree::new(vec![face], nodes).unwrap();
    let sphere = |z| [Sphere { centre: v([0.0, 0.0, z]), radius: fx(0.5) }];
    assert_eq!(tree.push_out(&sphere(-0.25), true, true), PushOut::Moved(v([0.0, 0.0, 0.75])));
    assert!(tree.buries(&sphere(-3.0)[0]) && !tree.buries(&sphere(0.25)[0]));
    assert_eq!(tree.push_out(&sphere(-3.0), false, true), PushOut::Clear);
}

#[test]
fn a_spawn_in_an_object_takes_the_first_ring_with_room_and_keeps_no_normal() {
    let body =
        spawned(yard(HOME, vec![post([10.0, 10.0, 0.0], 0.5, 3.0)]), YARD, [10.0, 10.0, 0.0]).state().players[0].body;
    assert_near(body.position.origin, [10.0, 11.3333, 0.005]);
    assert_eq!((body.is_grounded(), body.sliding_normal), (true, None));
}

#[test]
fn a_spawn_at_the_height_of_an_objects_top_stands_there() {
    let dais = block([10.0, 10.0, 0.0], [-6.0, -6.0, 0.0], [6.0, 6.0, 1.0]);
    assert_near(
        spawned(yard(HOME, vec![dais]), YARD, [10.0, 10.0, 1.0]).state().players[0].body.position.origin,
        [10.0, 10.0, 1.005],
    );
}

#[test]
fn a_spawn_may_end_in_another_landblock() {
    let north = LandblockId(0xA9B5);
    let landblocks = [
        Landblock::new(HOME, yard(HOME, vec![post([10.0, 191.5, 0.0], 0.5, 3.0)])),
        Landblock::new(north, yard(north, vec![])),
    ];
    let mut simulation = Simulation::new(Arc::new(MemoryWorld::from_iter(landblocks)));
    simulation.add_player(BodySpec::default(), Start::Spawn(Position::new(YARD, v([10.0, 191.5, 0.0])))).unwrap();
    let position = simulation.state().players[0].body.position;
    assert_eq!(position.cell, north.cell(1));
    assert_near(position.origin, [10.0, 0.8333, 0.005]);
}

#[test]
fn a_stale_cell_is_corrected_through_the_visible_list() {
    let first = EnvCell { visible: vec![NEXT_ROOM.index()], ..room(ROOM, [0.0, 0.0, 0.0], [5.0, 5.0, 3.0], &[]) };
    let cells = vec![first, room(NEXT_ROOM, [5.0, 0.0, 0.0], [10.0, 5.0, 3.0], &[])];
    assert_eq!(spawned(indoors(cells), ROOM, [7.0, 2.0, 0.0]).state().players[0].body.position.cell, NEXT_ROOM);
}

#[test]
fn a_place_in_no_cell_refuses_a_spawn_and_ignores_a_teleport() {
    let nowhere = Position::new(ROOM, v([9.0, 2.0, 0.0]));
    let mut simulation = spawned(one_room(), ROOM, [2.0, 2.0, 0.0]);
    assert_eq!(
        simulation.add_player(BodySpec::default(), Start::Spawn(nowhere)),
        Err(SimError::Refused(StepError::NoRoom(nowhere)))
    );
    assert_eq!(
        simulation.add_player(BodySpec::default(), Start::Spawn(Position { cell: NEXT_ROOM, ..nowhere })),
        Err(SimError::Refused(StepError::NoCell(NEXT_ROOM)))
    );
    let before = simulation.state().players.clone();
    simulation.step(&[InputFrame { events: vec![InputEvent::Teleport(nowhere)], ..InputFrame::IDLE }]).unwrap();
    assert_eq!((&simulation.state().players, simulation.reports()[0].placed), (&before, Some(false)));
}
