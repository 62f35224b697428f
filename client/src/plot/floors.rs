//! The storeys of a landblock by its floors, where there is no run to go by.

use doorstep_sim::geometry::Aabb;
use doorstep_sim::{CellId, LANDBLOCK_SIZE, Landblock, LandblockId, Position, Vec3};
use doorstep_tools::diagnose::walkable_polygons;

use super::ground::{Ground, in_world};
use super::storeys::{self, STOREY_REACH, Site, Spot, Storey};
use super::svg::Area;

/// A height with less level floor than this is a sill or a stair, and no storey, in square metres.
const SMALLEST_STOREY: f64 = 3.0;

/// The storeys of a landblock, from the top down. Each of the `notable` positions in it is on one of them.
pub fn storeys_of(ground: &Ground<'_>, id: LandblockId, notable: &[Position]) -> Vec<Storey> {
    let Some(landblock) = ground.landblock(id) else { return Vec::new() };
    let (in_dungeon, outside): (Vec<_>, Vec<_>) =
        spots(ground, &landblock, notable).into_iter().partition(|spot| ground.is_dungeon(spot.cell));
    let find = |dungeon, spots: &[Spot]| storeys::find(ground, Site { landblock: id, dungeon }, spots);
    find(false, &outside).into_iter().chain(find(true, &in_dungeon)).collect()
}

/// Whether, of all `storeys`, the one with this number is the nearest to `at` in height.
pub fn is_nearest(ground: &Ground<'_>, storeys: &[Storey], number: usize, at: &Position) -> bool {
    let site = Site { landblock: at.cell.landblock(), dungeon: ground.is_dungeon(at.cell) };
    if storeys[number].site != site {
        return false;
    }
    let height = ground.height_of(at);
    let distance = |storey: &Storey| (storey.level - height).abs();
    storeys.iter().filter(|other| other.site == site).all(|other| distance(other) >= distance(&storeys[number]))
}

/// Whether `at` is outdoors and off the plan of `storey`: far above or below it, or on a roof.
pub fn is_out_of_sight(ground: &Ground<'_>, storey: &Storey, at: &Position) -> bool {
    if at.cell.is_indoor() {
        return false;
    }
    let height = ground.height_of(at);
    let has_buildings = ground.landblock(storey.site.landblock).is_some_and(|it| !it.contents().buildings.is_empty());
    (storey.level - height).abs() >= STOREY_REACH || (height >= STOREY_REACH && has_buildings)
}

fn spots(ground: &Ground<'_>, landblock: &Landblock, notable: &[Position]) -> Vec<Spot> {
    let id = landblock.id();
    let spot = |cell: CellId, bounds: Aabb, weight| {
        let z = bounds.min.z.to_f64();
        let area = Area::around([bounds.min, bounds.max].map(|corner| in_world(id, corner.to_f64())));
        Spot { cell, height: z - ground.datum(cell, bounds.centre()), z, area, weight }
    };
    let mut spots = Vec::new();
    for (cell, _) in landblock.cells_with_bounds() {
        for floor in walkable_polygons(cell) {
            let bounds = floor.bounds.mapped(|corner| cell.frame.to_parent(corner));
            let [east, north, _] = (floor.bounds.max - floor.bounds.min).to_f64();
            let is_level = (bounds.max.z - bounds.min.z).to_f64() < 0.1;
            spots.push(spot(cell.id, bounds, if is_level { east * north / SMALLEST_STOREY } else { 0.0 }));
        }
    }
    if spots.is_empty() && landblock.has_land() {
        // With no rooms, what there is to see is the objects, or else the land.
        let solids = landblock.solids().iter().map(|solid| solid.bounds).reduce(Aabb::union);
        let whole = solids.unwrap_or(Aabb::around([Vec3::ZERO, Vec3::int(LANDBLOCK_SIZE, LANDBLOCK_SIZE, 0)]));
        spots.push(Spot { height: 0.0, z: ground.datum(id.cell(1), whole.centre()), ..spot(id.cell(1), whole, 1.0) });
    }
    let notable = notable.iter().filter(|at| at.cell.landblock() == id);
    spots.extend(notable.map(|at| spot(at.cell, Aabb::around([at.origin]), 1.0)));
    let objects = landblock.objects();
    spots.extend(objects.map(|object| spot(object.cell(), Aabb::around([object.origin()]), 0.0)));
    spots
}
