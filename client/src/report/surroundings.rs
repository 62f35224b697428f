//! The collision geometry near the path.

use std::collections::BTreeMap;

use doorstep_sim::audit::SurfaceName;
use doorstep_sim::geometry::Aabb;
use doorstep_sim::{CellId, Fx, LandblockId, Vec3};

use super::course::Course;
use super::moments::{Moment, ticks_away};
use super::shapes::{self, Shape};
use crate::plot::Ground;

/// Shapes that come this near to the path are shown, in metres.
const REACH: i32 = 10;
/// The path is thinned to one point in each cube of this side, in metres.
const GRAIN: f64 = 3.0;

/// Dungeons overlap each other and the outdoors in space, so each is a site of its own. The outdoors is `None`.
pub type Site = Option<LandblockId>;

pub fn site_of(ground: &Ground<'_>, cell: CellId) -> Site {
    ground.is_dungeon(cell).then(|| cell.landblock())
}

/// A shape, and where it stands.
pub struct Surface {
    pub name: SurfaceName,
    pub shape: Shape,
    pub landblock: LandblockId,
    pub site: Site,
    /// If it is part of a door, the ticks from which that is open and closed by turns.
    pub door_ticks: Vec<u32>,
}

/// A place on the path, as seen from one landblock.
#[derive(Clone, Copy)]
struct Visit {
    cell: CellId,
    reach: Aabb,
    ticks_from_moment: u32,
}

/// The shapes near the path. Those that were passed at the time of a moment come first.
pub fn near(ground: &Ground<'_>, course: &Course, moments: &[Moment]) -> Vec<Surface> {
    let mut ranked = Vec::new();
    for ((site, id), visits) in visits(ground, course, moments) {
        let Some(landblock) = ground.landblock(id) else { continue };
        let mut add = |(name, shape): (SurfaceName, Shape), visits: &[Visit], door_ticks: &[u32]| {
            let bounds = shape.bounds();
            if let Some(visit) = visits.iter().find(|visit| visit.reach.meets(&bounds)) {
                let surface = Surface { name, shape, landblock: id, site, door_ticks: door_ticks.to_vec() };
                ranked.push((visit.ticks_from_moment, surface));
            }
        };
        for solid in
            landblock.solids_seen_from(visits[0].cell).iter().filter(|solid| site_of(ground, solid.home) == site)
        {
            let visits: Vec<_> = visits.iter().copied().filter(|visit| visit.reach.meets(&solid.bounds)).collect();
            if visits.is_empty() {
                continue;
            }
            let mut door_ticks = Vec::new();
            for (tick, entities) in &course.entities {
                if solid.is_present(entities) == (door_ticks.len() % 2 == 1) {
                    door_ticks.push(*tick);
                }
            }
            shapes::of_solid(solid).into_iter().for_each(|shape| add(shape, &visits, &door_ticks));
        }
        if site.is_none() {
            shapes::of_terrain(&landblock).for_each(|shape| add(shape, &visits, &[]));
        }
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, surface)| surface).collect()
}

/// For each landblock that may have something near the path, the places on it, those of the moments first.
fn visits(ground: &Ground<'_>, course: &Course, moments: &[Moment]) -> BTreeMap<(Site, LandblockId), Vec<Visit>> {
    let mut cubes = BTreeMap::<_, (u32, CellId, Vec3)>::new();
    for pose in course.ways.iter().flat_map(|way| &way.poses) {
        let (cell, feet, away) = (pose.position.cell, pose.position.origin, ticks_away(moments, pose.tick));
        let cube = feet.to_f64().map(|part| (part / GRAIN).floor() as i32);
        let best = cubes.entry((site_of(ground, cell), cell.landblock(), cube)).or_insert((away, cell, feet));
        if away < best.0 {
            *best = (away, cell, feet);
        }
    }
    let mut visits = BTreeMap::<_, Vec<Visit>>::new();
    for ((site, home, _), (ticks_from_moment, cell, feet)) in cubes {
        for id in home.around(if site.is_some() { 0 } else { 1 }) {
            let reach = Aabb::around([feet + id.offset_of(home)]).grown(Fx::int(REACH));
            visits.entry((site, id)).or_default().push(Visit { cell, reach, ticks_from_moment });
        }
    }
    visits.values_mut().for_each(|visits| visits.sort_by_key(|visit| visit.ticks_from_moment));
    visits
}
