//! What holds at the ends of the ranges, where no walk goes.

use std::sync::Arc;

use super::scene::*;
use crate::bsp::{Node, Tree};
use crate::geometry::{Plane, Polygon, Sphere};
use crate::math::{Fx, MAX_COORDINATE, Vec3};
use crate::transition::{Mover, Surroundings, camera_position, fits};
use crate::world::{CellSet, Model, Objects, Position};

#[test]
fn a_model_allows_only_scales_that_keep_its_parts_and_shapes_in_bounds() {
    let mut model = Model::of_tree(0, tree(box_faces([0.0; 3], [1.0; 3])));
    assert_eq!([0.0005, 0.5, 1000.0, 1001.0].map(|scale| model.allows_scale(fx(scale))), [false, true, true, false]);
    model.parts[0].scale = Fx::int(100);
    assert_eq!([10.0, 11.0].map(|scale| model.allows_scale(fx(scale))), [true, false]);

    let half = MAX_COORDINATE.to_f64() / 2.0;
    for object in [post([0.0; 3], 1.0, half), ball([0.0; 3], half)] {
        assert_eq!([2.0, 2.5].map(|scale| object.model.allows_scale(fx(scale))), [true, false]);
    }
}

#[test]
fn the_camera_is_swept_for_a_thousand_steps_and_no_more() {
    let world = world(indoors(vec![room(ROOM, [0.0, 0.0, 0.0], [12.0, 12.0, 3.0], &[])]));
    let player = Position::new(ROOM, v([6.0, 6.0, 0.0]));
    let camera = |distance: f64| {
        let wanted = v([6.0 + distance, 6.0, 1.5]);
        world.ask(|view| camera_position(view, &Objects::default(), &player, wanted)).unwrap().origin
    };
    assert_near(camera(299.9), [11.7, 6.0, 1.5]);
    assert_eq!(camera(300.1), player.origin);
}

#[test]
fn a_point_far_outside_a_huge_room_is_not_taken_for_one_inside() {
    let world = world(indoors(vec![room(ROOM, [-30.0; 3], [30.0; 3], &[])]));
    let is_inside = |part: f64| {
        let sphere = Sphere { centre: v([part; 3]), radius: fx(0.5) };
        world.ask(|view| CellSet::default().search(view, ROOM, &[sphere]).home.is_some()).unwrap()
    };
    assert_eq!([-64.0, -31.0, -29.0, 29.0, 31.0, 64.0].map(is_inside), [false, false, true, true, false, false]);
}

#[test]
fn a_solid_leaf_buries_a_centre_beyond_its_bound_if_the_sphere_reaches_that() {
    let floor = Polygon::new(0, box_faces([-0.5, -0.5, -1.0], [0.5, 0.5, 0.0]).remove(5)).unwrap();
    let bound = Sphere { centre: Vec3::ZERO, radius: Fx::ONE };
    let nodes = vec![
        Node::Split { plane: Plane { normal: Vec3::UP, d: Fx::ZERO }, bound, front: None, back: Some(1) },
        Node::Leaf { bound, solid: true, polygons: [0].into() },
    ];
    let tree = Arc::new(Tree::new(vec![floor], nodes).unwrap());
    let cell = with_faces(room(ROOM, [-5.0; 3], [5.0; 3], &[]), Some(tree));
    let world = world(indoors(vec![cell]));
    let mover = Mover { head: None, ..Mover::HUMAN };
    let has_room = |depth: f64| {
        let (at, objects) = (Position::new(ROOM, v([0.0, 0.0, -depth]) - mover.foot.centre), &Objects::default());
        world.ask(|view| fits(Surroundings::alone(view, objects), &mover, at, Vec3::ZERO)).unwrap()
    };
    assert_eq!([0.9, 1.2, 1.45, 1.55].map(has_room), [false, false, false, true]);
}
