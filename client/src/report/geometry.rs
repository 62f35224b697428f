//! The part of the world that a page holds.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::world::Solid;
use doorstep_replay::Track;
use doorstep_sim::audit::SurfaceName;
use doorstep_sim::geometry::Aabb;
use doorstep_sim::{CellId, Fx, LandblockId, Owner, Vec3};
use serde::Serialize;

use super::explanations::Explanations;
use super::moments::{Moment, ticks_away};
use super::shapes::{self, Shape};
use crate::plot::{Ground, in_world};

/// The surroundings are the shapes that come this near to a path, in metres.
const REACH: i32 = 10;
/// To find the surroundings, a path is thinned to one point in each cube of this side, in metres.
const GRAIN: f64 = 3.0;
/// A page outlines at most this many rooms.
const MAX_ROOMS: usize = 4096;

/// How much of the world a page holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Only the bodies and their paths.
    Nothing,
    /// The surfaces that a body touched or an explanation names, and a box around each room that was entered.
    Touched,
    /// Also every other surface near a path.
    Surroundings,
}

/// Dungeons overlap each other and the outdoors in space, so each is a site of its own. A dungeon's site is the number
/// of its landblock.
pub type Site = i64;
const OUTDOORS: Site = -1;

pub fn site_of(ground: &Ground<'_>, cell: CellId) -> Site {
    if ground.is_dungeon(cell) { cell.landblock().0.into() } else { OUTDOORS }
}

/// A shape, and where it stands.
pub struct Surface {
    pub name: SurfaceName,
    pub shape: Shape,
    pub landblock: LandblockId,
    pub site: Site,
    /// The ticks from which it is out of the way and in the way by turns, as a door is.
    pub toggles: Vec<u32>,
}

/// The outline of a room that a body entered: a box, which tells nothing of the room's real shape.
#[derive(Serialize)]
pub struct Room {
    name: String,
    site: Site,
    /// The corners of the bottom of the box, in the world's coordinates.
    corners: [[f64; 3]; 4],
    height: f64,
}

/// The surfaces that a page of this `extent` holds, the most important first.
pub fn surfaces(
    ground: &Ground<'_>,
    extent: Extent,
    tracks: &[Track],
    explanations: &Explanations,
    moments: &[Moment],
) -> Vec<Surface> {
    if extent == Extent::Nothing {
        return Vec::new();
    }
    let named: BTreeSet<_> = explanations.names.values().flatten().copied().collect();
    let mut surfaces = look_up(ground, &named, explanations);
    surfaces.extend(look_up(ground, &(&explanations.touched - &named), explanations));
    if extent == Extent::Surroundings {
        let is_new =
            |surface: &Surface| !named.contains(&surface.name) && !explanations.touched.contains(&surface.name);
        surfaces.extend(near_paths(ground, tracks, explanations, moments).into_iter().filter(is_new));
    }
    surfaces
}

/// The rooms that the tracks enter.
pub fn rooms(ground: &Ground<'_>, tracks: &[Track]) -> Vec<Room> {
    let cells = tracks.iter().flat_map(|track| &track.samples).map(|sample| sample.position.cell);
    let entered: BTreeSet<_> = cells.filter(|cell| cell.is_indoor()).collect();
    let room = |id: CellId| {
        let landblock = ground.landblock(id.landblock())?;
        let cell = landblock.cell(id.index())?;
        let Aabb { min, max } = *cell.shape.tree.as_ref()?.bounds();
        let corners = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)].map(|(x, y)| {
            let corner = in_world(id.landblock(), cell.frame.to_parent(Vec3::new(x, y, min.z)).to_f64());
            corner.map(|part| (part * 100.0).round() / 100.0)
        });
        let name = landblock.contents().room_names.get(&id).cloned().unwrap_or_else(|| format!("{:04X}", id.index()));
        Some(Room {
            name,
            site: site_of(ground, id),
            corners,
            height: ((max.z - min.z).to_f64() * 100.0).round() / 100.0,
        })
    };
    entered.into_iter().filter_map(room).take(MAX_ROOMS).collect()
}

/// The shapes with these names. A polygon that a tree has cut in pieces has several.
fn look_up(ground: &Ground<'_>, names: &BTreeSet<SurfaceName>, explanations: &Explanations) -> Vec<Surface> {
    let mut surfaces = Vec::new();
    for owner in names.iter().map(|name| name.owner).collect::<BTreeSet<_>>() {
        let Some(landblock) = owner.landblock().and_then(|id| ground.landblock(id)) else { continue };
        let (all, site, toggles) = match (owner, landblock.solid(owner)) {
            (Owner::Terrain(cell), _) => (shapes::of_land_cell(&landblock, cell).collect(), OUTDOORS, Vec::new()),
            (_, Some(solid)) => (shapes::of_solid(solid), site_of(ground, solid.home), toggles(solid, explanations)),
            (_, None) => continue,
        };
        for (name, shape) in all.into_iter().filter(|(name, _)| names.contains(name)) {
            surfaces.push(Surface { name, shape, landblock: landblock.id(), site, toggles: toggles.clone() });
        }
    }
    surfaces
}

fn toggles(solid: &Solid, explanations: &Explanations) -> Vec<u32> {
    let mut ticks = Vec::new();
    for (tick, entities) in &explanations.entities {
        if solid.is_present(entities) == (ticks.len() % 2 == 1) {
            ticks.push(*tick);
        }
    }
    ticks
}

/// A place on a path, as seen from one landblock.
#[derive(Clone, Copy)]
struct Visit {
    cell: CellId,
    reach: Aabb,
    ticks_from_moment: u32,
}

/// The shapes near the paths. The ones that were passed at the time of a moment come first.
fn near_paths(ground: &Ground<'_>, tracks: &[Track], explanations: &Explanations, moments: &[Moment]) -> Vec<Surface> {
    let mut ranked = Vec::new();
    for ((site, id), visits) in visits(ground, tracks, moments) {
        let Some(landblock) = ground.landblock(id) else { continue };
        let mut add = |(name, shape): (SurfaceName, Shape), visits: &[Visit], toggles: &[u32]| {
            let bounds = shape.bounds();
            if let Some(visit) = visits.iter().find(|visit| visit.reach.meets(&bounds)) {
                let surface = Surface { name, shape, landblock: id, site, toggles: toggles.to_vec() };
                ranked.push((visit.ticks_from_moment, surface));
            }
        };
        let Some(whole) = visits.iter().map(|visit| visit.reach).reduce(Aabb::union) else { continue };
        let solids = landblock.solids_seen_from(visits[0].cell).iter();
        for solid in solids.filter(|solid| solid.bounds.meets(&whole) && site_of(ground, solid.home) == site) {
            let visits: Vec<_> = visits.iter().copied().filter(|visit| visit.reach.meets(&solid.bounds)).collect();
            if !visits.is_empty() {
                let toggles = toggles(solid, explanations);
                shapes::of_solid(solid).into_iter().for_each(|shape| add(shape, &visits, &toggles));
            }
        }
        if site == OUTDOORS {
            shapes::of_terrain(&landblock, &whole).for_each(|shape| add(shape, &visits, &[]));
        }
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, surface)| surface).collect()
}

/// For each landblock that may have something near a path, the places on the paths, nearest in time to a moment first.
fn visits(ground: &Ground<'_>, tracks: &[Track], moments: &[Moment]) -> BTreeMap<(Site, LandblockId), Vec<Visit>> {
    let mut cubes = BTreeMap::<_, (u32, CellId, Vec3)>::new();
    for sample in tracks.iter().flat_map(|track| &track.samples) {
        let (cell, feet, away) = (sample.position.cell, sample.position.origin, ticks_away(moments, sample.tick));
        let cube = feet.to_f64().map(|part| (part / GRAIN).floor() as i32);
        let best = cubes.entry((site_of(ground, cell), cell.landblock(), cube)).or_insert((away, cell, feet));
        if away < best.0 {
            *best = (away, cell, feet);
        }
    }
    let mut visits = BTreeMap::<_, Vec<Visit>>::new();
    for ((site, home, _), (ticks_from_moment, cell, feet)) in cubes {
        for id in home.around(if site == OUTDOORS { 1 } else { 0 }) {
            let reach = Aabb::around([feet + id.offset_of(home)]).grown(Fx::int(REACH));
            visits.entry((site, id)).or_default().push(Visit { cell, reach, ticks_from_moment });
        }
    }
    visits.values_mut().for_each(|visits| visits.sort_by_key(|visit| visit.ticks_from_moment));
    visits
}
