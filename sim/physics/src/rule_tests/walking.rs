//! Contact planes, water, and round objects.

use super::scene::*;
use crate::geometry::Plane;
use crate::math::{Angle, Frame, Fx, Rotation, Vec3};
use crate::probe::{CollisionPath, Event, Rule, Verdict};
use crate::stream::resolve;
use crate::transition::Mover;
use crate::world::{Contents, EnvCell, LandblockId, Model, Part, Terrain};

fn cell_with_floor(frame: Frame, east_height: f64) -> EnvCell {
    let floor = [[-2.0, -2.0, 0.0], [2.0, -2.0, east_height], [2.0, 2.0, east_height], [-2.0, 2.0, 0.0]].map(v).into();
    EnvCell { frame, ..with_faces(room(ROOM, [-2.0, -2.0, -1.0], [2.0, 2.0, 5.0], &[]), Some(tree(vec![floor]))) }
}

#[test]
fn contact_plane_is_in_the_landblocks_frame() {
    let world = world(indoors(vec![cell_with_floor(Frame::at(v([10.0, 20.0, 94.0])), 0.0)]));
    let mut body = standing(ROOM, [10.0, 20.0, 94.0]);
    let (_, events) = shove(&world, &mut body, [0.1, 0.0, 0.0]);
    assert!(events.iter().any(|event| matches!(
        event,
        Event::TreeQuery { path: CollisionPath::StepDown, verdict: Verdict::Adjusted, .. }
    )));
    assert_eq!(body.contact.unwrap().plane, Plane { normal: Vec3::UP, d: Fx::int(-94) });
}

#[test]
fn contact_plane_of_a_sloped_floor_turns_with_its_cell() {
    // Turned a quarter clockwise, the floor rises toward the south, and is 1.5 m up at the cell's origin.
    let frame =
        Frame { origin: v([10.0, 20.0, 94.0]), rotation: Rotation::from_heading(Angle::from_degrees(Fx::int(90))) };
    let body = spawned(indoors(vec![cell_with_floor(frame, 3.0)]), ROOM, [10.0, 20.0, 95.8]).state().players[0].body;
    let plane = body.contact.unwrap().plane;
    assert_near(plane.normal, [0.0, 0.6, 0.8]);
    assert!(plane.distance(v([10.0, 20.0, 95.5])).abs() < fx(0.000_001));
}

#[test]
fn contact_plane_of_a_scaled_part_does_not_scale_its_place() {
    let part = Part { scale: Fx::int(2), ..Part::solid(tree(box_faces([-1.0, -1.0, -3.0], [1.0, 1.0, 0.5]))) };
    let plinth = object(Model { parts: vec![part], ..Model::default() }, [10.0, 10.0, 5.0]);
    let body = spawned(yard(HOME, vec![plinth]), YARD, [11.5, 10.0, 6.3]).state().players[0].body;
    assert_near(body.position.origin, [11.5, 10.0, 6.005]);
    assert_eq!(body.contact.unwrap().plane, Plane { normal: Vec3::UP, d: Fx::int(-6) });
}

#[test]
fn the_top_of_a_cylinder_is_a_contact_in_the_bodys_cell() {
    let mut body = standing(YARD, [9.0, 10.0, 0.0]);
    shove(&world(yard(HOME, vec![post([10.0, 10.0, 0.0], 0.5, 0.4)])), &mut body, [0.1, 0.0, 0.0]);
    assert_near(body.position.origin, [9.1, 10.0, 0.405]);
    assert_eq!(body.contact.map(|contact| (contact.cell, contact.water)), Some((YARD, true)));
}

#[test]
fn the_head_slides_round_a_hanging_cylinder() {
    let mut body = standing(YARD, [9.0, 10.0, 0.0]);
    let (outcome, _) = shove(&world(yard(HOME, vec![post([10.0, 10.0, 1.5], 0.5, 1.0)])), &mut body, [0.1, 0.1, 0.0]);
    assert_near(body.position.origin, [9.0, 10.1, 0.005]);
    assert_near(outcome.collision_normal.unwrap(), [-1.0, 0.0, 0.0]);
}

#[test]
fn a_falling_body_lands_on_a_sphere_that_it_overlaps_and_no_other() {
    let world = world(yard(HOME, vec![ball([10.0, 10.0, 1.0], 1.0)]));
    let headless = Mover { head: None, ..Mover::HUMAN };
    let mut body = flying(YARD, [10.0, 10.0, 2.1]);
    resolve(&world, &headless, &mut body, v([10.0, 10.0, 1.8])).unwrap();
    assert_near(body.position.origin, [10.0, 10.0, 2.005]);
    assert!(body.is_grounded());

    // It lands on the step, and the sphere beside the step has no say.
    let world = self::world(yard(
        HOME,
        vec![block([10.0, 10.0, 0.0], [-1.0, -1.0, 0.0], [1.0, 1.0, 1.0]), ball([10.8, 10.8, 2.2], 0.6)],
    ));
    let mut body = flying(YARD, [10.0, 10.0, 1.1]);
    resolve(&world, &headless, &mut body, v([10.0, 10.0, 0.9])).unwrap();
    assert_near(body.position.origin, [10.0, 10.0, 1.005]);
}

#[test]
fn a_body_wades_below_the_terrain_but_cannot_enter_open_sea() {
    let sea = LandblockId(0xAAB4);
    let water = |id, wet: fn(usize) -> bool| Contents {
        terrain: Some(Box::new(Terrain::new(id, [Fx::ZERO; 81], std::array::from_fn(wet)))),
        ..Contents::default()
    };
    let world = world_of(vec![(HOME, water(HOME, |vertex| vertex > 8)), (sea, water(sea, |_| true))]);
    let mut body = standing(HOME.cell(57), [191.7, 10.0, 0.0]);
    shove(&world, &mut body, [0.2, 0.0, 0.0]);
    assert_near(body.position.origin, [191.9, 10.0, -0.895]);
    assert!(body.contact.unwrap().water);
    assert!(shove(&world, &mut body, [0.2, 0.0, 0.0]).0.rules.contains(Rule::OpenSea));
    assert_near(body.position.origin, [191.9, 10.0, -0.895]);
}
