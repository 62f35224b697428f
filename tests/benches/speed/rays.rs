//! Wall-distance rays in the town, against a scan of all its polygons.

use std::fs;
use std::hint::black_box;

use doorstep::timing::nanoseconds_each;
use doorstep_formats::Query;
use doorstep_physics::geometry::{Polygon, Ray};
use doorstep_physics::tick::eye_ray;
use doorstep_physics::world::MAX_SIGHT;
use doorstep_sim::{Angle, Fx, Landblock, Objects, Streamer, Vec3};
use doorstep_tests::{town, town_folder};

/// Every polygon of a landblock's cells, shells and objects, in its coordinates. The scan is spared the terrain.
fn polygons(landblock: &Landblock) -> Vec<Polygon> {
    let trees = landblock.solids().iter().flat_map(|solid| solid.trees());
    trees
        .flat_map(|posed| {
            posed.tree.polygons().iter().filter_map(|polygon| Polygon::new(0, posed.outline(polygon)).ok())
        })
        .collect()
}

pub fn against_a_scan() {
    let (world, objects) = (town(), Objects::default());
    let cases =
        Query::parse_all("cases.jsonl", &fs::read_to_string(town_folder().join("cases.jsonl")).unwrap()).unwrap();
    // From the eyes of each reference case's body, all round and up to 27° up or down.
    let rays: Vec<_> = (cases.iter().zip(0_u32..))
        .map(|(case, number)| {
            let (from, pitch) = (case.body.position, Fx::int((number % 11) as i32 - 5) / 10);
            let direction = Angle(number.wrapping_mul(0x9E37_79B9)).forward() + Vec3::vertical(pitch);
            (from.cell, Ray { direction, ..eye_ray(&from, from.origin) })
        })
        .collect();

    let mut streamer = Streamer::new(world.clone());
    let through_trees = nanoseconds_each(rays.len(), || {
        for (cell, ray) in &rays {
            black_box(streamer.ask(|view| view.wall_distance(&objects, *cell, ray, MAX_SIGHT)).unwrap());
        }
    });
    let landblocks = world.landblock_ids().unwrap().into_iter().filter_map(|id| world.landblock(id));
    let all: Vec<_> = landblocks
        .map(|landblock| (landblock.id(), polygons(&landblock)))
        .filter(|(_, found)| !found.is_empty())
        .collect();
    let by_scan = nanoseconds_each(rays.len(), || {
        for (cell, ray) in &rays {
            black_box(all.iter().fold(MAX_SIGHT, |nearest, (id, polygons)| {
                let ray = Ray { origin: ray.origin + id.offset_of(cell.landblock()), ..*ray };
                polygons.iter().fold(nearest, |nearest, polygon| polygon.ray_hit(&ray, nearest).unwrap_or(nearest))
            }));
        }
    });
    let count: usize = all.iter().map(|(_, polygons)| polygons.len()).sum();
    println!(
        "  {through_trees:.0} ns a ray; a scan of {count} polygons takes {by_scan:.0} ns, {:.1} times as long",
        by_scan / through_trees
    );
}
