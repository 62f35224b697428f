//! Divides the tracks into the storeys of the places that they visit.
//!
//! Outside dungeons a storey is a height over the terrain, so a hillside is one storey, and so are the ground floors
//! of all its houses.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_sim::{CellId, Landblock, LandblockId, Vec3, WorldSource};

use super::svg::Area;
use super::track::{Footing, Sample, Track, in_world};

/// Floors whose heights differ by less than this are of one storey, in metres.
pub const STOREY_REACH: f64 = 1.7;
/// A teleport to further than this from all that has been walked starts another site, in metres.
const SITE_REACH: f64 = 150.0;
/// How much of the map is shown around a path, at least, in metres.
const SURROUNDINGS: f64 = 2.0;
/// A plan grows to show where another client was, up to this many metres from the path.
const REPORT_REACH: f64 = 30.0;
/// Sites beyond this many, in order of first visit, are not divided into storeys or drawn.
const MAX_SITES: usize = 64;
/// The most storeys that get a plan. Those on which least happened are left out.
pub const MAX_STOREYS: usize = 8;
/// A site has at most this many storeys.
const MAX_LEVELS: usize = 16;

/// The landblocks of a world, each read once.
pub struct Ground<'w> {
    source: &'w dyn WorldSource,
    read: RefCell<BTreeMap<LandblockId, Option<Arc<Landblock>>>>,
}

impl<'w> Ground<'w> {
    pub fn new(source: &'w dyn WorldSource) -> Self {
        Self { source, read: RefCell::default() }
    }

    pub fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        self.read.borrow_mut().entry(id).or_insert_with(|| self.source.landblock(id)).clone()
    }

    /// Whether `cell` is cut off from the outdoors.
    pub fn is_dungeon(&self, cell: CellId) -> bool {
        cell.is_indoor() && self.landblock(cell.landblock()).is_some_and(|landblock| !landblock.has_way_out())
    }

    /// The height from which storeys are counted at `point` of `cell`. A room has one for the whole of it.
    pub fn datum(&self, cell: CellId, point: Vec3) -> f64 {
        let terrain = || {
            let home = self.landblock(cell.landblock())?;
            let room = cell.is_indoor().then(|| home.cell(cell.index())).flatten();
            let (land, point) = cell.rehome(room.map_or(point, |room| room.frame.origin))?;
            Some(self.landblock(land.landblock())?.terrain()?.ground(land, point)?.plane.height_at(point).to_f64())
        };
        if self.is_dungeon(cell) { 0.0 } else { terrain().unwrap_or(0.0) }
    }

    fn height_of(&self, sample: &Sample) -> f64 {
        let corner = in_world(sample.cell.landblock(), [0.0; 3]);
        let local = Vec3::from_f64([0, 1, 2].map(|axis| sample.feet[axis] - corner[axis]));
        sample.feet[2] - self.datum(sample.cell, local.unwrap_or_default())
    }
}

/// One storey of one place.
pub struct Storey {
    pub title: String,
    /// The landblock in whose coordinates its axes are labelled.
    pub landblock: LandblockId,
    pub dungeon: bool,
    /// A cell from which it is seen, since leftover cells show only from within.
    pub cell: CellId,
    /// The height of its floor over the datum.
    pub level: f64,
    pub area: Area,
    /// For each track, which samples are on it.
    pub holds: Vec<Vec<bool>>,
}

/// A dungeon, or a stretch of the outdoors with its buildings.
struct Site {
    landblock: LandblockId,
    dungeon: bool,
    area: Area,
    visits: Vec<Visit>,
}

struct Visit {
    track: usize,
    index: usize,
    /// Over the datum. A jump stays on the storey that it began on.
    height: f64,
    footing: Footing,
    /// It was blocked or marked here, on the ground.
    notable: bool,
}

/// The storeys, site by site and from the top down.
pub fn find(ground: &Ground<'_>, tracks: &[Track]) -> Vec<Storey> {
    let storeys_of = |site: Site| {
        let levels = levels(&site.visits);
        let nearest = |visit: &Visit| {
            levels.iter().copied().min_by(|a, b| (a - visit.height).abs().total_cmp(&(b - visit.height).abs()))
        };
        let storeys = levels.iter().map(|&level| {
            let visits: Vec<_> = site.visits.iter().filter(|visit| nearest(visit) == Some(level)).collect();
            storey(ground, &site, level, &visits, tracks)
        });
        storeys.collect::<Vec<_>>()
    };
    sites(ground, tracks).into_iter().take(MAX_SITES).flat_map(storeys_of).collect()
}

/// Keeps the `count` storeys on which most ticks were spent, and says how many others there were.
pub fn keep_busiest(storeys: &mut Vec<Storey>, count: usize) -> usize {
    let ticks = |storey: &Storey| storey.holds.iter().flatten().filter(|&&held| held).count();
    let left_out = storeys.len().saturating_sub(count);
    let mut order: Vec<_> = (0..storeys.len()).collect();
    order.sort_by_cached_key(|&index| ticks(&storeys[index]));
    let mut kept = (0..storeys.len()).map(|index| !order[..left_out].contains(&index));
    storeys.retain(|_| kept.next() == Some(true));
    left_out
}

fn sites(ground: &Ground<'_>, tracks: &[Track]) -> Vec<Site> {
    let mut sites: Vec<Site> = Vec::new();
    for (track, samples) in tracks.iter().map(|track| &track.samples).enumerate() {
        let (mut current, mut stood) = (0, f64::INFINITY);
        for (index, sample) in samples.iter().enumerate() {
            if sample.arrived {
                let (landblock, dungeon) = (sample.cell.landblock(), ground.is_dungeon(sample.cell));
                let near = Area::around([sample.feet]).grown(SITE_REACH);
                let fits = |site: &Site| {
                    site.dungeon == dungeon && if dungeon { site.landblock == landblock } else { site.area.meets(near) }
                };
                current = sites.iter().position(fits).unwrap_or(sites.len());
                sites.extend((current == sites.len()).then_some(Site {
                    landblock,
                    dungeon,
                    area: Area::EMPTY,
                    visits: Vec::new(),
                }));
                stood = f64::INFINITY;
            }
            let height = ground.height_of(sample);
            stood = if sample.footing == Footing::Air { stood.min(height) } else { height };
            sites[current].area = sites[current].area.with(sample.feet);
            let notable = (sample.blocked || sample.marked) && sample.footing != Footing::Air;
            sites[current].visits.push(Visit { track, index, height: stood, footing: sample.footing, notable });
        }
    }
    sites
}

/// The heights most stood at, no two within [`STOREY_REACH`], from the top down.
fn levels(visits: &[Visit]) -> Vec<f64> {
    let mut counts = BTreeMap::<i64, u32>::new();
    // Slopes lead from one storey to another, except those of the terrain itself.
    let rests =
        |visit: &&Visit| visit.footing == Footing::Level || (visit.footing != Footing::Air && visit.height.abs() < 0.2);
    for visit in visits.iter().filter(rests) {
        *counts.entry((visit.height * 10.0).round() as i64).or_default() += 1;
    }
    let mut heights: Vec<_> = counts.into_iter().collect();
    // A stair's treads are level too, so the ground comes first, however briefly it was walked.
    heights.sort_by_key(|&(tenths, count)| (tenths != 0, std::cmp::Reverse(count)));
    let mut levels: Vec<f64> = Vec::new();
    // Whatever stops a body far down a slope must be on some plan.
    let halts = visits.iter().filter(|visit| visit.notable).map(|visit| visit.height);
    for height in heights.into_iter().map(|(tenths, _)| tenths as f64 / 10.0).chain(halts) {
        if levels.len() < MAX_LEVELS && levels.iter().all(|level| (level - height).abs() >= STOREY_REACH) {
            levels.push(height);
        }
    }
    levels.extend(visits.first().filter(|_| levels.is_empty()).map(|visit| visit.height));
    levels.sort_by(|a, b| b.total_cmp(a));
    levels
}

fn storey(ground: &Ground<'_>, site: &Site, level: f64, visits: &[&Visit], tracks: &[Track]) -> Storey {
    let mut holds: Vec<_> = tracks.iter().map(|track| vec![false; track.samples.len()]).collect();
    visits.iter().for_each(|visit| holds[visit.track][visit.index] = true);
    let sample = |visit: &Visit| &tracks[visit.track].samples[visit.index];
    let (own, side) =
        (Area::around(visits.iter().map(|visit| sample(visit).feet)), |area: Area| area.size()[0].max(area.size()[1]));
    // Plans of the same ground can be laid over each other by eye, which is worth some loss of scale.
    let mut area = if side(site.area) < 1.25 * side(own) + SURROUNDINGS { site.area } else { own };
    for (track, holds) in tracks.iter().zip(&holds) {
        let reported = track.reports().filter(|&(_, index)| holds[index]).map(|(report, _)| report.feet());
        area = reported.filter(|&feet| Area::around([feet]).grown(REPORT_REACH).meets(own)).fold(area, Area::with);
    }
    let typical = visits.iter().min_by(|a, b| (a.height - level).abs().total_cmp(&(b.height - level).abs()));
    let z = typical.map_or(level, |visit| sample(visit).feet[2]);
    Storey {
        title: storey_title(ground, site.landblock, site.dungeon, level, z),
        landblock: site.landblock,
        dungeon: site.dungeon,
        cell: typical.map_or(site.landblock.cell(1), |visit| sample(visit).cell),
        level,
        area: area.grown(SURROUNDINGS.max(0.04 * side(area))),
        holds,
    }
}

/// The heading of a storey that is `level` over the datum, and at height `z`.
pub fn storey_title(ground: &Ground<'_>, id: LandblockId, dungeon: bool, level: f64, z: f64) -> String {
    let name = match level {
        _ if dungeon => "Dungeon",
        _ if ground.landblock(id).is_none_or(|landblock| landblock.terrain().is_none()) => "Storey",
        level if level.abs() < 1.0 => "Ground level",
        level if level < 0.0 => "Below ground",
        _ => "Above ground",
    };
    format!("{name}, z = {:.1} m, in {id}", (z * 10.0).round() / 10.0 + 0.0)
}
