//! The floor query, and the evidence of a miss.

use doorstep_physics::math::{Frame, Rotation};
use doorstep_physics::world::FLOOR_REACH;
use doorstep_sim::{Angle, Fx, World};
use doorstep_tools::diagnose::FloorMiss;

use crate::fixture::*;

#[test]
fn floor_query_takes_the_nearest_floor_within_reach() {
    for heights in [[0.0, 3.0], [3.0, 0.0]] {
        let cell = room(heights.map(|z| floor(2.0, z)).into());
        let rest = |z| cell.floor_below(&foot([0.0, 0.0, z]), FLOOR_REACH).map(|floor| floor.centre.z);
        assert_near(rest(0.9).unwrap(), 0.48);
        assert_near(rest(3.6).unwrap(), 3.48);
        assert_eq!(rest(5.0), None);
    }
}

#[test]
fn floor_query_takes_the_higher_of_two_floors_in_reach() {
    for heights in [[0.0, 0.2], [0.2, 0.0]] {
        let cell = room(heights.map(|z| floor(2.0, z)).into());
        assert_near(cell.floor_below(&foot([0.0, 0.0, 0.9]), FLOOR_REACH).unwrap().centre.z, 0.68);
    }
}

#[test]
fn floor_query_reaches_exactly_its_reach() {
    let cell = room(vec![floor(2.0, 0.0)]);
    let finds = |z| cell.floor_below(&foot([0.0, 0.0, z]), FLOOR_REACH).is_some();
    assert_eq!([0.48, 0.9799, 0.9801].map(finds), [true, true, false]);
}

#[test]
fn floor_query_ignores_a_slope_too_steep_to_walk() {
    let finds = |normal_z: f64| {
        let rise = 2.0 * (1.0 - normal_z * normal_z).sqrt() / normal_z;
        let cell = room(vec![vec![[-2.0, -2.0, -rise], [2.0, -2.0, -rise], [2.0, 2.0, rise], [-2.0, 2.0, rise]]]);
        cell.floor_below(&foot([0.0, 0.0, 0.48 / normal_z + 0.1]), FLOOR_REACH).is_some()
    };
    assert_eq!([0.5, 0.6641, 0.6642].map(finds), [false, false, true]);
}

#[test]
fn floor_query_answers_in_the_landblocks_frame() {
    let mut cell = room(vec![vec![[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 4.0, 3.0], [0.0, 4.0, 3.0]]]);
    cell.frame =
        Frame { origin: point([10.0, 20.0, 94.0]), rotation: Rotation::from_heading(Angle::from_degrees(Fx::int(90))) };
    let found = cell.floor_below(&foot([12.0, 18.0, 96.4]), FLOOR_REACH).unwrap();
    assert_near(found.centre.z, 94.0 + 1.5 + 0.48 / 0.8);
    assert_near(found.plane.normal.x, -0.6);
    assert_near(found.plane.distance(found.centre), 0.48);
    assert_near((found.vertices[2] - point([14.0, 16.0, 97.0])).length(), 0.0);
}

#[test]
fn floor_query_misses_a_floor_that_the_sphere_passes_by() {
    let cell = room(vec![floor(2.0, 0.0)]);
    let finds = |x| cell.floor_below(&foot([x, 0.0, 0.48]), FLOOR_REACH).is_some();
    assert_eq!([2.4, 2.5].map(finds), [true, false]);
}

#[test]
fn floor_miss_names_the_nearer_polygon_and_whether_its_box_holds_the_foot() {
    let cell = room(vec![floor(2.0, 0.0), floor(2.0, 3.0)]);
    for (x, holds_foot) in [(0.0, true), (9.0, false)] {
        let miss = FloorMiss::examine(&World::default(), &cell, &foot([x, 0.0, 4.48]));
        let nearest = miss.nearest.unwrap();
        assert_eq!((miss.floor_count, nearest.polygon, nearest.holds_foot), (2, 1, holds_foot));
        assert_near(nearest.dz, 1.0);
    }
}

#[test]
fn floor_miss_prefers_a_box_that_holds_the_foot_to_a_nearer_one() {
    let cell = room(vec![floor(1.0, 3.0), floor(5.0, 0.0), wall(1.0, -1.0, 1.0)]);
    let miss = FloorMiss::examine(&World::default(), &cell, &foot([4.0, 0.0, 3.48]));
    assert_eq!(miss.nearest.map(|floor| floor.polygon), Some(1));
    let walls_only = room(vec![wall(1.0, -1.0, 1.0)]);
    assert_eq!(FloorMiss::examine(&World::default(), &walls_only, &foot([0.0; 3])).nearest, None);
}
