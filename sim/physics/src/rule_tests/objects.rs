//! Placing objects, enlarging their models, and naming their polygons.

use super::scene::*;
use crate::math::{Fx, Vec3};
use crate::tick::{Command, Placement};
use crate::world::{Hit, ObjectId, Objects, Owner, Position, Shape};

#[test]
fn an_object_that_may_not_slide_is_refused_where_a_wall_pushes_it_east() {
    let mut simulation = simulation(indoors(vec![room(ROOM, [0.0; 3], [6.0, 6.0, 3.0], &[])]));
    let mut add = |x: f64| {
        let (id, at) = (ObjectId(0x8000_0001), Position::new(ROOM, v([x, 3.0, 0.01])));
        let guard = simulation.streamer_mut().new_object(id, Shape::Spheres, Fx::ONE, at, None).unwrap();
        simulation.apply(&Command::Add(guard, Placement::WithoutSliding)).is_ok()
    };
    assert_eq!([add(0.2), add(0.46)], [false, true]);
}

#[test]
fn an_enlarged_model_has_larger_spheres_and_bounds() {
    let model = ball([0.0; 3], 1.5).model;
    let larger = model.scaled(Fx::int(2));
    assert_eq!([larger.spheres[0].radius, larger.parts[0].bound.radius], [Fx::int(3), model.parts[0].bound.radius * 2]);
}

#[test]
fn the_outline_of_a_polygon_is_in_its_landblocks_coordinates() {
    let world = world(yard(HOME, vec![block([10.0, 12.0, 0.0], [0.0; 3], [1.0, 2.0, 3.0])]));
    let top = Hit::new(Owner::Static(HOME, 0), 0, Some(5), Vec3::UP);
    let (_, corners) = world.ask(|view| view.outline(&Objects::default(), &top)).unwrap().unwrap();
    assert_eq!(corners, box_faces([10.0, 12.0, 0.0], [11.0, 14.0, 3.0])[5]);
}
