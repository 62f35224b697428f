//! Wall distance and picking.

use std::sync::Arc;

use doorstep_geometry_oracles::exact::{Point, cross, dot, minus};
use doorstep_physics::geometry::Ray;
use doorstep_physics::tick::{PICK_RANGE, pick};
use doorstep_physics::world::{Behaviour, MAX_SIGHT};
use doorstep_replay::Rng;
use doorstep_sim::{CellId, Fx, Landblock, Objects, Owner, Streamer, WorldSource};
use doorstep_tests::town;

use crate::fixture::*;

fn wall_distance(world: Arc<dyn WorldSource>, direction: [f64; 3]) -> Option<Fx> {
    let ray = Ray { origin: point([0.0, 0.0, 1.0]), direction: point(direction) };
    let wall = Streamer::new(world).ask(|view| view.wall_distance(&Objects::default(), ROOM, &ray, MAX_SIGHT));
    wall.unwrap().map(|wall| wall.distance)
}

fn with_faces(faces: Vec<Face>) -> Arc<dyn WorldSource> {
    world_of(vec![room(faces)], Vec::new())
}

#[test]
fn wall_distance_meets_a_triangle_ahead_from_either_side_and_none_behind() {
    let mut triangle = vec![[-5.0, 10.0, 0.0], [5.0, 10.0, 0.0], [0.0, 10.0, 5.0]];
    for _ in 0..2 {
        assert_near(wall_distance(with_faces(vec![triangle.clone()]), [0.0, 1.0, 0.0]).unwrap(), 10.0);
        assert_eq!(wall_distance(with_faces(vec![triangle.clone()]), [0.0, -1.0, 0.0]), None);
        triangle.reverse();
    }
}

#[test]
fn wall_distance_is_none_with_no_cells() {
    assert_eq!(wall_distance(world_of(Vec::new(), Vec::new()), [0.0, 1.0, 0.0]), None);
}

#[test]
fn wall_distance_is_to_the_nearer_wall_in_units_of_the_direction() {
    let world = with_faces(vec![wall(20.0, -5.0, 5.0), wall(10.0, -5.0, 5.0)]);
    assert_near(wall_distance(world.clone(), [0.0, 1.0, 0.0]).unwrap(), 10.0);
    assert_near(wall_distance(world.clone(), [0.0, 4.0, 0.0]).unwrap(), 2.5);
    assert_eq!(wall_distance(world, [0.0; 3]), None);
}

/// The place in the list of the character picked by looking north, with characters at these distances.
fn picked(distances: &[f64], mut faces: Vec<Face>) -> Option<usize> {
    faces.push(floor(100.0, 0.0));
    let objects =
        distances.iter().zip(0..).map(|(&y, index)| first_object(index, Behaviour::None, [0.0, y, 1.0], None));
    let ray = Ray { origin: point([0.0, 0.0, 1.0]), direction: point([0.0, 1.0, 0.0]) };
    let mut streamer = Streamer::new(world_of(vec![room(faces)], objects.collect()));
    streamer.ask(|view| pick(view, &Objects::default(), ROOM, &ray, PICK_RANGE)).unwrap().object.map(|id| id.index())
}

#[test]
fn a_wall_hides_an_object_from_picking() {
    assert_eq!(picked(&[20.0], vec![wall(10.0, -5.0, 5.0)]), None);
    assert_eq!(picked(&[20.0], Vec::new()), Some(0));
    assert_eq!(picked(&[20.0], vec![wall(30.0, -5.0, 5.0)]), Some(0));
}

#[test]
fn picking_takes_the_nearest_object_ahead_within_fifty_metres() {
    assert_eq!(picked(&[20.0, -3.0, 8.0, 30.0], Vec::new()), Some(2));
    assert_eq!(picked(&[50.4], Vec::new()), Some(0));
    assert_eq!(picked(&[50.6], Vec::new()), None);
}

/// Möller and Trumbore's test.
fn meets(origin: Point, direction: Point, [a, b, c]: [Point; 3]) -> Option<f64> {
    let (ab, ac, from) = (minus(b, a), minus(c, a), minus(origin, a));
    let (p, q) = (cross(direction, ac), cross(from, ab));
    let [u, v, t] = [dot(from, p), dot(direction, q), dot(ac, q)].map(|part| part / dot(ab, p));
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t > 0.0).then_some(t)
}

/// Every triangle of a landblock, each with whether rooms cut it away.
fn triangles(landblock: &Landblock, with_terrain: bool) -> Vec<([Point; 3], bool)> {
    let mut all = Vec::new();
    for solid in landblock.solids() {
        for outline in
            solid.trees().iter().flat_map(|posed| posed.tree.polygons().iter().map(|polygon| posed.outline(polygon)))
        {
            let fan = outline[1..].windows(2).map(|pair| [outline[0], pair[0], pair[1]].map(|corner| corner.to_f64()));
            all.extend(fan.map(|corners| (corners, matches!(solid.owner, Owner::Building(..)))));
        }
    }
    for terrain in landblock.terrain().filter(|_| with_terrain).into_iter() {
        let corners = (1..=64).flat_map(|index| terrain.triangles(landblock.id().cell(index)));
        all.extend(corners.map(|corners| (corners.map(|corner| terrain.vertex(corner).to_f64()), true)));
    }
    all
}

#[test]
fn wall_distance_agrees_with_a_scan_of_every_polygon_in_the_town() {
    const RANGE: f64 = 150.0;
    let (world, mut rng, mut met) = (town(), Rng::new(7), [0; 2]);
    for start in town_starts() {
        let home = start.cell.landblock();
        let outdoors = world.landblock(home).unwrap().has_way_out();
        let landblocks = home.around(u8::from(outdoors)).filter_map(|id| world.landblock(id));
        let scenery: Vec<_> = landblocks.map(|landblock| (triangles(&landblock, outdoors), landblock)).collect();
        let mut simulation = spawned(world.clone(), start);
        for _ in 0..120 {
            (0..5).for_each(|_| simulation.step(&[roaming(&mut rng)]).unwrap());
            let at = simulation.state().players[0].body.position;
            let cell: CellId = if at.cell.landblock() == home { at.cell } else { home.cell(1) };
            let origin = at.origin_in(cell) + point([0.0, 0.0, 1.5]);
            let direction =
                point([rng.share().to_f64() - 0.5, rng.share().to_f64() - 0.5, 0.4 * (rng.share().to_f64() - 0.5)])
                    .normalized()
                    .unwrap();
            let hits = scenery.iter().flat_map(|(triangles, landblock)| {
                let origin = origin + landblock.id().offset_of(home);
                let (from, along) = (origin.to_f64(), direction.to_f64());
                triangles.iter().filter_map(move |&(corners, is_cut)| {
                    let cut_away = |t: &f64| is_cut && landblock.cell_around(origin + direction * number(*t)).is_some();
                    meets(from, along, corners).filter(|t| *t < RANGE && !cut_away(t))
                })
            });
            let expected = hits.min_by(f64::total_cmp);
            let (streamer, state) = simulation.streamer_and_state();
            let ray = Ray { origin, direction };
            let found = streamer.ask(|view| view.wall_distance(&state.objects, cell, &ray, number(RANGE))).unwrap();
            let apart = found.map_or(RANGE, |wall| wall.distance.to_f64()) - expected.unwrap_or(RANGE);
            assert!(apart.abs() < 1e-3, "from {cell}, {ray:?} gives {found:?}, and the scan {expected:?}");
            met[usize::from(found.is_some())] += 1;
        }
    }
    assert!(met[0] > 20 && met[1] > 200, "{met:?} rays met nothing and something");
}
