//! Sorts the samples of tracks by the storey that they are on.

use doorstep_replay::{Footing, Sample, Track};

use super::ground::{Ground, feet};
use super::storeys::{self, Site, Spot, Storey};
use super::svg::Area;

/// A teleport to further than this from all that has been walked starts another site, in metres.
const SITE_REACH: f64 = 150.0;
/// A plan grows to show where another client was, up to this many metres from the path.
const REPORT_REACH: f64 = 30.0;
/// Sites beyond this many, in order of first visit, are not drawn.
const MAX_SITES: usize = 64;

/// A storey that the tracks visit.
pub struct VisitedStorey {
    pub storey: Storey,
    /// For each track, whether each of its samples is on this storey.
    pub holds: Vec<Vec<bool>>,
}

/// The samples that are at one site.
struct Visits {
    site: Site,
    area: Area,
    spots: Vec<Spot>,
    /// For each spot, the index of its track and of its sample.
    samples: Vec<(usize, usize)>,
}

/// The `most` storeys with the most samples, site by site and from the top down, and how many others there are.
pub fn busiest_storeys(ground: &Ground<'_>, tracks: &[&Track], most: usize) -> (Vec<VisitedStorey>, usize) {
    let sites = sites(ground, tracks);
    let found = sites.iter().take(MAX_SITES).flat_map(|visits| {
        storeys::find(ground, visits.site, &visits.spots).into_iter().map(move |storey| (storey, visits))
    });
    let mut found: Vec<_> = found.enumerate().collect();
    let left_out = found.len().saturating_sub(most);
    found.sort_by_key(|(_, (storey, _))| std::cmp::Reverse(storey.spots.len()));
    found.truncate(most);
    found.sort_by_key(|&(order, _)| order);
    (found.into_iter().map(|(_, (storey, visits))| visited(storey, visits, tracks)).collect(), left_out)
}

fn visited(mut storey: Storey, visits: &Visits, tracks: &[&Track]) -> VisitedStorey {
    let mut holds: Vec<_> = tracks.iter().map(|track| vec![false; track.samples.len()]).collect();
    for &spot in &storey.spots {
        let (track, sample) = visits.samples[spot];
        holds[track][sample] = true;
    }
    let reach = storey.area.grown(REPORT_REACH);
    for (track, holds) in tracks.iter().zip(&holds) {
        let here = track.reported.iter().filter(|report| track.index_at(report.tick).is_some_and(|index| holds[index]));
        let near = here.map(|report| Area::around([feet(&report.theirs)]).grown(1.0)).filter(|area| area.meets(reach));
        storey.area = Area::union(near.chain([storey.area]));
    }
    VisitedStorey { storey, holds }
}

fn sites(ground: &Ground<'_>, tracks: &[&Track]) -> Vec<Visits> {
    let mut sites: Vec<Visits> = Vec::new();
    for (number, track) in tracks.iter().enumerate() {
        let (mut current, mut stood) = (0, f64::INFINITY);
        for (index, sample) in track.samples.iter().enumerate() {
            let (cell, point) = (sample.position.cell, feet(&sample.position));
            let site = Site { landblock: cell.landblock(), dungeon: ground.is_dungeon(cell) };
            if sample.arrived || sites.get(current).is_none_or(|visits| visits.site.dungeon != site.dungeon) {
                current = site_at(&mut sites, site, Area::around([point]));
                // What is shot or thrown outdoors has stood nowhere, and is drawn over the ground.
                let is_shot = track.id.player().is_none() && sample.footing == Footing::Air && !cell.is_indoor();
                stood = if is_shot { 0.0 } else { f64::INFINITY };
            }
            // A jump stays on the storey that it began on.
            let height = ground.height_of(&sample.position);
            stood = if sample.footing == Footing::Air { stood.min(height) } else { height };
            let (visits, area) = (&mut sites[current], Area::around([point]));
            visits.area = visits.area.with(point);
            visits.spots.push(Spot { cell, height: stood, z: point[2], area, weight: weight(sample, stood) });
            visits.samples.push((number, index));
        }
    }
    sites
}

/// The index of the site that a body arrives at, which is added if it is new.
fn site_at(sites: &mut Vec<Visits>, site: Site, area: Area) -> usize {
    let fits = |visits: &Visits| {
        if site.dungeon {
            visits.site == site
        } else {
            !visits.site.dungeon && visits.area.meets(area.grown(SITE_REACH))
        }
    };
    sites.iter().position(fits).unwrap_or_else(|| {
        sites.push(Visits { site, area, spots: Vec::new(), samples: Vec::new() });
        sites.len() - 1
    })
}

/// How much a sample at `height` over the datum speaks for a storey there.
fn weight(sample: &Sample, height: f64) -> f64 {
    match sample.footing {
        // A stair's treads are level too, so the terrain comes first, however briefly it was walked.
        Footing::Level | Footing::Sloping if height.abs() < 0.05 => 1e9,
        Footing::Level => 2.0,
        // Whatever stops a body far down a slope must be on some plan.
        Footing::Sloping | Footing::Steep if sample.blocked || sample.marked => 1.0,
        // Slopes and falls lead from one storey to another, unless a body is caught in one place for seconds.
        _ => 0.01,
    }
}
