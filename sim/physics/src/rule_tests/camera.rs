//! The camera stops where it first touches. It is a sphere of radius 0.3, swept from 1.5 m above the feet.

use super::scene::*;
use crate::math::Vec3;
use crate::transition::camera_position;
use crate::world::{CellId, Contents, Objects, Position};

fn camera(contents: Contents, cell: CellId, wanted: Point) -> Vec3 {
    let player = Position::new(cell, v([10.0, 10.0, 0.0]));
    world(contents).ask(|view| camera_position(view, &Objects::default(), &player, v(wanted))).unwrap().origin
}

#[test]
fn it_gets_where_it_wants_in_the_open() {
    assert_near(camera(yard(HOME, vec![]), YARD, [14.0, 7.0, 3.0]), [14.0, 7.0, 3.0]);
}

#[test]
fn it_stops_at_a_wall() {
    assert_near(
        camera(indoors(vec![room(ROOM, [5.0, 5.0, 0.0], [12.0, 15.0, 3.0], &[])]), ROOM, [15.0, 10.0, 1.5]),
        [11.7, 10.0, 1.5],
    );
}

#[test]
fn it_stops_at_a_sphere() {
    assert_near(camera(yard(HOME, vec![ball([13.05, 10.0, 1.5], 1.0)]), YARD, [15.0, 10.0, 1.5]), [11.75, 10.0, 1.5]);
}

#[test]
fn it_stops_at_the_side_and_at_the_end_of_a_cylinder() {
    assert_near(
        camera(yard(HOME, vec![post([13.05, 10.0, 0.0], 1.0, 3.0)]), YARD, [15.0, 10.0, 1.5]),
        [11.75, 10.0, 1.5],
    );
    assert_near(
        camera(yard(HOME, vec![post([10.0, 10.0, 3.05], 1.0, 1.0)]), YARD, [10.0, 10.0, 6.0]),
        [10.0, 10.0, 2.75],
    );
}

#[test]
fn it_stays_above_the_terrain() {
    assert_near(camera(yard(HOME, vec![]), YARD, [14.0, 10.0, -1.5]), [11.6, 10.0, 0.3]);
}
