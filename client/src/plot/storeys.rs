//! Finds the storeys of a site from the heights of its floors, whether those are known from a run or from the world.
//!
//! Outside dungeons a storey is a height over the terrain, so a hillside is one storey, and so are the ground floors
//! of all its houses.

use std::collections::BTreeMap;

use doorstep_sim::{CellId, LandblockId};

use super::ground::Ground;
use super::svg::Area;

/// Floors whose heights differ by less than this are of one storey, in metres.
pub const STOREY_REACH: f64 = 1.7;
/// How much of the map is shown around a storey's floors, at least, in metres.
const MARGIN: f64 = 2.5;
/// A site has at most this many storeys.
const MAX_STOREYS: usize = 24;

/// A dungeon, or a stretch of the outdoors with its buildings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Site {
    /// The landblock in whose coordinates the axes of its plans are labelled.
    pub landblock: LandblockId,
    pub dungeon: bool,
}

/// A place that a plan should show: a floor, a point on a path, or an object.
pub struct Spot {
    pub cell: CellId,
    /// The spot's height over the [datum](Ground::datum).
    pub height: f64,
    pub z: f64,
    pub area: Area,
    /// How much the spot speaks for a storey at its height. Spots of one height make a storey if they weigh 1 together.
    pub weight: f64,
}

/// One storey of a site.
pub struct Storey {
    pub title: String,
    pub site: Site,
    /// The cell from which the storey is seen, since leftover cells show only from within.
    pub cell: CellId,
    /// The height of the storey's floor over the datum.
    pub level: f64,
    /// The part of the map that its plan shows.
    pub area: Area,
    /// The indices of the spots that are nearer to it than to any other storey.
    pub spots: Vec<usize>,
}

/// The storeys of `site`, from the top down.
pub fn find(ground: &Ground<'_>, site: Site, spots: &[Spot]) -> Vec<Storey> {
    let levels = levels(spots);
    let mut members = vec![Vec::new(); levels.len()];
    for (index, spot) in spots.iter().enumerate() {
        let distance = |&number: &usize| (levels[number] - spot.height).abs();
        if let Some(nearest) = (0..levels.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            members[nearest].push(index);
        }
    }
    let whole = Area::union(spots.iter().map(|spot| spot.area));
    let storey = |(level, members): (f64, Vec<usize>)| {
        let own = || members.iter().map(|&index| &spots[index]);
        let typical = own().min_by(|a, b| (a.height - level).abs().total_cmp(&(b.height - level).abs()))?;
        // Plans of the same ground can be laid over each other by eye, which is worth some loss of scale.
        let near = Area::union(own().map(|spot| spot.area));
        let area = if whole.longer_side() < 1.5 * near.longer_side() + MARGIN { whole } else { near };
        Some(Storey {
            title: title(ground, site, level, typical.z),
            site,
            cell: typical.cell,
            level,
            area: area.grown(MARGIN.max(0.04 * area.longer_side())),
            spots: members,
        })
    };
    levels.into_iter().zip(members).filter_map(storey).collect()
}

/// The heights with the most weight, no two within [`STOREY_REACH`], from the top down.
fn levels(spots: &[Spot]) -> Vec<f64> {
    let mut weights = BTreeMap::<i64, f64>::new();
    for spot in spots {
        *weights.entry((spot.height * 10.0).round() as i64).or_default() += spot.weight;
    }
    let mut heights: Vec<_> = weights.into_iter().map(|(tenths, weight)| (tenths as f64 / 10.0, weight)).collect();
    heights.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut levels: Vec<f64> = Vec::new();
    for (height, weight) in heights {
        let is_apart = levels.iter().all(|level| (level - height).abs() >= STOREY_REACH);
        if levels.is_empty() || (is_apart && weight >= 1.0 && levels.len() < MAX_STOREYS) {
            levels.push(height);
        }
    }
    levels.sort_by(|a, b| b.total_cmp(a));
    levels
}

/// The heading of a storey that is `level` over the datum, and at height `z`.
fn title(ground: &Ground<'_>, site: Site, level: f64, z: f64) -> String {
    let name = match level {
        _ if site.dungeon => "Dungeon",
        _ if ground.landblock(site.landblock).is_none_or(|landblock| landblock.terrain().is_none()) => "Storey",
        level if level.abs() < 1.0 => "Ground level",
        level if level < 0.0 => "Below ground",
        _ => "Above ground",
    };
    // Adding zero turns -0.0 into 0.0.
    format!("{name}, z = {:.1} m, in {}", (z * 10.0).round() / 10.0 + 0.0, site.landblock)
}
