//! The part of the world that a page holds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_replay::{ObjectTrack, Track};
use doorstep_sim::audit::SurfaceName;
use doorstep_sim::geometry::Aabb;
use doorstep_sim::{CellId, Form, Fx, LandblockId, Objects, Owner, Solid, Vec3};
use serde::Serialize;

use super::explanations::Explanations;
use super::moments::{Moment, ticks_away};
use super::shapes;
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

/// A surface that a page holds.
pub struct PageSurface {
    pub name: SurfaceName,
    pub form: Form,
    pub anchor: Anchor,
}

/// What the coordinates of a surface are measured from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Anchor {
    Landblock(Site, LandblockId),
    /// The object whose track has this index.
    Object(usize),
}

/// All that decides which surfaces a page holds.
pub struct Selection<'a> {
    pub ground: &'a Ground<'a>,
    pub tracks: &'a [Track],
    pub objects: &'a [ObjectTrack],
    pub explanations: &'a Explanations,
    pub moments: &'a [Moment],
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

impl Selection<'_> {
    /// The surfaces that a page of this `extent` holds, the most important first.
    pub fn surfaces(&self, extent: Extent) -> Vec<PageSurface> {
        if extent == Extent::Nothing {
            return Vec::new();
        }
        let named: BTreeSet<_> = self.explanations.names.values().flatten().copied().collect();
        let needed = &named | &self.explanations.touched;
        let mut fixed = self.look_up(&named);
        fixed.extend(self.look_up(&(&needed - &named)));
        let surroundings = if extent == Extent::Surroundings { self.near_paths() } else { Vec::new() };
        let mut others: Vec<_> = surroundings.into_iter().filter(|surface| !needed.contains(&surface.name)).collect();
        // An object that has a track is shown by that, and not as its landblock has it.
        let tracked: BTreeSet<_> = self.objects.iter().map(|object| Owner::Object(object.id)).collect();
        [&mut fixed, &mut others].into_iter().for_each(|list| list.retain(|it| !tracked.contains(&it.name.owner)));
        let is_shown = |name: &SurfaceName| extent == Extent::Surroundings || needed.contains(name);
        let live = self.objects.iter().enumerate().flat_map(|(index, object)| of_object(index, object, is_shown));
        fixed.into_iter().chain(live).chain(others).collect()
    }

    /// The fixed surfaces with these names. A polygon that a tree has cut in pieces has several.
    fn look_up(&self, names: &BTreeSet<SurfaceName>) -> Vec<PageSurface> {
        let mut surfaces = Vec::new();
        for owner in names.iter().map(|name| name.owner).collect::<BTreeSet<_>>() {
            let Some(landblock) = self.ground.landblock_of(owner) else { continue };
            let (all, site): (Vec<_>, _) = match (owner, landblock.solid(owner)) {
                (Owner::Terrain(cell), _) => (shapes::of_land_cell(&landblock, cell).collect(), OUTDOORS),
                (_, Some(solid)) => (shapes::of_solid(solid).collect(), site_of(self.ground, solid.home)),
                (_, None) => continue,
            };
            let (wanted, anchor) =
                (all.into_iter().filter(|it| names.contains(&it.0)), Anchor::Landblock(site, landblock.id()));
            surfaces.extend(wanted.map(|(name, form)| PageSurface { name, form, anchor }));
        }
        surfaces
    }

    /// The fixed surfaces near the paths. The ones that were passed at the time of a moment come first.
    fn near_paths(&self) -> Vec<PageSurface> {
        let mut ranked = Vec::new();
        for ((site, id), visits) in visits(self.ground, self.tracks, self.moments) {
            let Some(landblock) = self.ground.landblock(id) else { continue };
            let Some(whole) = visits.iter().map(|visit| visit.reach).reduce(Aabb::union) else { continue };
            let mut add = |(name, form): (SurfaceName, Form), visits: &[Visit]| {
                let bounds = shapes::bounds(&form);
                if let Some(visit) = visits.iter().find(|visit| visit.reach.meets(&bounds)) {
                    ranked.push((
                        visit.ticks_from_moment,
                        PageSurface { name, form, anchor: Anchor::Landblock(site, id) },
                    ));
                }
            };
            let is_there = |solid: &&Arc<Solid>| {
                solid.bounds.meets(&whole)
                    && solid.kind.is_present(&Objects::UNTOUCHED)
                    && site_of(self.ground, solid.home) == site
            };
            for solid in landblock.solids_seen_from(visits[0].cell).iter().filter(is_there) {
                let visits: Vec<_> = visits.iter().copied().filter(|visit| visit.reach.meets(&solid.bounds)).collect();
                if !visits.is_empty() {
                    shapes::of_solid(solid).for_each(|surface| add(surface, &visits));
                }
            }
            if site == OUTDOORS {
                shapes::of_terrain(&landblock, &whole).for_each(|surface| add(surface, &visits));
            }
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, surface)| surface).collect()
    }
}

/// The surfaces of the object whose track has this index. A box takes the place of any polygons that are not shown.
fn of_object(index: usize, object: &ObjectTrack, is_shown: impl Fn(&SurfaceName) -> bool) -> Vec<PageSurface> {
    let owner = Owner::Object(object.id);
    let all = object.surfaces.iter().map(|surface| shapes::named(owner, surface.clone()));
    let (mut shown, hidden): (Vec<_>, Vec<_>) = all.partition(|(name, _)| name.polygon.is_none() || is_shown(name));
    if let Some(bounds) = hidden.iter().map(|(_, form)| shapes::bounds(form)).reduce(Aabb::union) {
        shown.extend(shapes::of_box(&bounds).map(|form| (SurfaceName { owner, part: u16::MAX, polygon: None }, form)));
    }
    shown.into_iter().map(|(name, form)| PageSurface { name, form, anchor: Anchor::Object(index) }).collect()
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

/// A place on a path, as seen from one landblock.
#[derive(Clone, Copy)]
struct Visit {
    cell: CellId,
    reach: Aabb,
    ticks_from_moment: u32,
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
