//! Divides a landblock into storeys by its floors, where there is no run to go by.

use std::collections::BTreeMap;

use doorstep_physics::world::LANDBLOCK_SIZE;
use doorstep_sim::geometry::Aabb;
use doorstep_sim::{CellId, Landblock, LandblockId, Position, Vec3};
use doorstep_tools::diagnose::walkable_polygons;
use doorstep_tools::reach::Answer;

use super::storeys::{Ground, STOREY_REACH, Storey, storey_title};
use super::svg::Area;
use super::track::in_world;

/// A height with less level floor than this is a sill or a stair, and no storey, in square metres.
const SMALLEST_STOREY: f64 = 3.0;
/// A landblock has at most this many storeys.
const MAX_LEVELS: usize = 24;
/// How much of the map is shown around the floors, in metres.
const SURROUNDINGS: f64 = 3.0;

/// A floor, or something else that a plan should show.
struct Sight {
    dungeon: bool,
    /// Over the datum.
    height: f64,
    z: f64,
    area: Area,
    /// How much it speaks for a storey at its height.
    weight: f64,
}

/// The storeys of a landblock, from the top down.
pub fn find(ground: &Ground<'_>, id: LandblockId, search: Option<(&Answer, Position)>) -> Vec<Storey> {
    let Some(landblock) = ground.landblock(id) else { return Vec::new() };
    let sights = sights(ground, &landblock, search);
    let mut storeys = Vec::new();
    for dungeon in [false, true] {
        let sights: Vec<_> = sights.iter().filter(|sight| sight.dungeon == dungeon).collect();
        let levels = levels(&sights);
        let whole = around(sights.iter().copied());
        for &level in &levels {
            let own: Vec<_> =
                sights.iter().copied().filter(|sight| (sight.height - level).abs() < STOREY_REACH).collect();
            let typical = own.iter().min_by(|a, b| (a.height - level).abs().total_cmp(&(b.height - level).abs()));
            // Plans of the same ground can be laid over each other by eye, which is worth some loss of scale.
            let (near, side) = (around(own.iter().copied()), |area: Area| area.size()[0].max(area.size()[1]));
            let area = if side(whole) < 2.0 * side(near) + SURROUNDINGS { whole } else { near };
            let title = storey_title(ground, id, dungeon, level, typical.map_or(level, |sight| sight.z));
            storeys.push(Storey {
                title,
                landblock: id,
                dungeon,
                cell: id.cell(1),
                level,
                area: area.grown(SURROUNDINGS),
                holds: Vec::new(),
            });
        }
    }
    storeys
}

/// Whether, of all the storeys, a point is on the one with this number. Roofs are on none.
pub fn is_on(ground: &Ground<'_>, storeys: &[Storey], number: usize, at: &Position) -> bool {
    let storey = &storeys[number];
    if at.cell.landblock() != storey.landblock || ground.is_dungeon(at.cell) != storey.dungeon {
        return false;
    }
    let height = at.origin.z.to_f64() - ground.datum(at.cell, at.origin);
    let distance = |storey: &Storey| (storey.level - height).abs();
    let mut others =
        storeys.iter().filter(|other| (other.landblock, other.dungeon) == (storey.landblock, storey.dungeon));
    let is_nearest = others.all(|other| distance(other) >= distance(storey));
    let is_roof = || {
        let shells = ground.landblock(storey.landblock).map_or(0, |landblock| landblock.contents().buildings.len());
        !at.cell.is_indoor() && height >= STOREY_REACH && shells > 0
    };
    is_nearest && (at.cell.is_indoor() || distance(storey) < STOREY_REACH) && !is_roof()
}

fn sights(ground: &Ground<'_>, landblock: &Landblock, search: Option<(&Answer, Position)>) -> Vec<Sight> {
    let id = landblock.id();
    let sight = |cell: CellId, bounds: Aabb, weight| {
        let (z, corners) =
            (bounds.min.z.to_f64(), [bounds.min, bounds.max].map(|corner| in_world(id, corner.to_f64())));
        Sight {
            dungeon: ground.is_dungeon(cell),
            height: z - ground.datum(cell, bounds.centre()),
            z,
            area: Area::around(corners),
            weight,
        }
    };
    let mut sights = Vec::new();
    for (cell, _) in landblock.cells_with_bounds() {
        for floor in walkable_polygons(cell) {
            let (bounds, [east, north, _]) =
                (floor.bounds.mapped(|it| cell.frame.to_parent(it)), (floor.bounds.max - floor.bounds.min).to_f64());
            let is_level = (bounds.max.z - bounds.min.z).to_f64() < 0.1;
            sights.push(sight(cell.id, bounds, if is_level { east * north } else { 0.0 }));
        }
    }
    let found = search.iter().flat_map(|(answer, start)| {
        let wrong = answer
            .one_way
            .iter()
            .chain(&answer.unreached)
            .filter(|entry| entry.entity.is_some() || !entry.position.cell.is_indoor());
        wrong.map(|entry| entry.position).chain([*start])
    });
    let found = found.filter(|at| at.cell.landblock() == id);
    sights.extend(found.map(|at| sight(at.cell, Aabb::around([at.origin]), SMALLEST_STOREY)));
    sights.extend(
        landblock.entities().map(|(_, entity)| sight(entity.cell, Aabb::around([entity.object.frame.origin]), 0.0)),
    );
    if sights.len() <= 1 + landblock.contents().entities.len() && landblock.has_land() {
        // With no rooms, what there is to see is the objects, or else the land.
        let solids = landblock.solids().iter().map(|solid| solid.bounds).reduce(Aabb::union);
        let whole = solids.unwrap_or(Aabb::around([Vec3::ZERO, Vec3::int(LANDBLOCK_SIZE, LANDBLOCK_SIZE, 0)]));
        let z = ground.datum(id.cell(1), whole.centre());
        sights.push(Sight { height: 0.0, z, ..sight(id.cell(1), whole, SMALLEST_STOREY) });
    }
    sights
}

/// The heights with the most floor, no two within [`STOREY_REACH`], from the top down.
fn levels(sights: &[&Sight]) -> Vec<f64> {
    let mut weights = BTreeMap::<i64, f64>::new();
    for sight in sights {
        *weights.entry((sight.height * 10.0).round() as i64).or_default() += sight.weight;
    }
    let mut heights: Vec<_> = weights.into_iter().collect();
    heights.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut levels: Vec<f64> = Vec::new();
    for (height, weight) in heights.into_iter().map(|(tenths, weight)| (tenths as f64 / 10.0, weight)) {
        let is_apart = levels.iter().all(|level| (level - height).abs() >= STOREY_REACH);
        if levels.is_empty() || (is_apart && weight >= SMALLEST_STOREY && levels.len() < MAX_LEVELS) {
            levels.push(height);
        }
    }
    levels.sort_by(|a, b| b.total_cmp(a));
    levels
}

fn around<'a>(sights: impl Iterator<Item = &'a Sight>) -> Area {
    Area::around(sights.flat_map(|sight| [sight.area.min, sight.area.max]).map(|[x, y]| [x, y, 0.0]))
}
