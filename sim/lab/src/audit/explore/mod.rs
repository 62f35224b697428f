//! Sends seeded walkers through a world, and checks the invariants on every tick.
//!
//! The work goes in rounds. A round's walks are all drawn before any is made, and their logs are taken in in the order
//! drawn, so how the walks are shared among threads changes nothing.

mod archive;
mod pilot;
mod wanderer;
mod workbench;

use std::collections::BTreeSet;
use std::sync::Arc;

use doorstep_physics::probe::RulesFired;
use doorstep_physics::stream::{LoadError, SimError, WorldSource};
use doorstep_physics::tick::BodySpec;
use doorstep_physics::world::{CellId, LandblockId, Owner, Position};
pub use wanderer::Wanderer;
pub use workbench::Workbench;

use self::archive::Archive;
use self::workbench::{Log, Outing};
use super::{Case, Finding, Invariant, SurfaceName, WorldFault, WorldFaultKind};
use crate::rng::Rng;

/// The ticks of one walk.
const WALK_TICKS: u64 = 256;
/// The fewest and the most walks in a round. Between these, an exploration takes [`ROUNDS`] rounds.
const WALKS_IN_A_ROUND: (u64, u64) = (8, 4096);
const ROUNDS: u64 = 64;
/// A larger world is explored this many landblocks at a time, each lot with its share of the ticks.
const REGION_LANDBLOCKS: usize = 1024;
/// From a given start, walkers go at most this many landblocks each way.
const START_REACH: u8 = 15;
/// No more distinct findings than this are kept.
const MAX_DISCOVERIES: usize = 200;

/// Whoever does an exploration's jobs. Threads belong to the caller.
pub trait Executor {
    /// Does `job` for each number below `count`, in any order and with any [`Workbench`] for the world, and gives the
    /// results in order of number.
    fn map<T: Send>(&mut self, count: usize, job: impl Fn(&mut Workbench, usize) -> T + Sync) -> Vec<T>;

    /// Hears how many ticks have been walked, and how many distinct findings they gave.
    fn progress(&mut self, _ticks: u64, _findings: usize) {}
}

/// The executor that is just the calling thread.
pub struct Solo(pub Workbench);

impl Executor for Solo {
    fn map<T: Send>(&mut self, count: usize, job: impl Fn(&mut Workbench, usize) -> T + Sync) -> Vec<T> {
        (0..count).map(|number| job(&mut self.0, number)).collect()
    }
}

/// What to explore, and for how long. With the world, this decides the whole result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Expedition {
    /// Decides every choice.
    pub seed: u64,
    /// How many ticks to walk in all.
    pub ticks: u64,
    /// The walkers' kind of body.
    pub spec: BodySpec,
    /// The one start. Without it there is one in every cell that has room.
    pub start: Option<Position>,
    /// The one landblock to stay in.
    pub landblock: Option<LandblockId>,
}

/// Why a world cannot be explored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExploreError {
    /// Its landblocks cannot be listed.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// No body can be put at the start.
    #[error(transparent)]
    Start(#[from] SimError),
    /// The landblock asked for does not exist.
    #[error("the world has no landblock {0}")]
    NoLandblock(LandblockId),
    /// The start is not in the landblock asked for.
    #[error("the start is not in landblock {0}")]
    StartElsewhere(LandblockId),
    /// There is nowhere to start.
    #[error("no cell has room for a body to stand")]
    NoRoom,
}

/// A finding, and the walk that led to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Discovery {
    /// The first finding of its kind at its surface or cell.
    pub finding: Finding,
    /// How many walks ended in one like it.
    pub count: u64,
    /// Its walk.
    pub case: Case,
}

/// What an exploration found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exploration {
    /// How many ticks were walked.
    pub ticks: u64,
    /// Every cell that there was to explore.
    pub cells: BTreeSet<CellId>,
    /// Those that a body was in.
    pub visited: BTreeSet<CellId>,
    /// Those that a body moved into from another.
    pub entered: BTreeSet<CellId>,
    /// The rules that acted.
    pub rules: RulesFired,
    /// The distinct faults of the physics, in order of discovery.
    pub discoveries: Vec<Discovery>,
    /// How many walks ended in a finding for which that list had no room.
    pub unlisted: u64,
    /// The faults of the world itself.
    pub world_faults: Vec<WorldFault>,
}

impl Expedition {
    /// Explores `world`.
    ///
    /// # Errors
    /// If there is nowhere to start.
    pub fn run(&self, world: &Arc<dyn WorldSource>, executor: &mut impl Executor) -> Result<Exploration, ExploreError> {
        let landblocks = match (self.landblock, self.start.map(|start| start.cell.landblock())) {
            (Some(id), _) if world.landblock(id).is_none() => return Err(ExploreError::NoLandblock(id)),
            (Some(id), Some(home)) if home != id => return Err(ExploreError::StartElsewhere(id)),
            (Some(id), _) => vec![id],
            (None, Some(home)) => home.around(START_REACH).collect(),
            (None, None) => world.landblock_ids()?,
        };
        let mut explorer =
            Explorer { plan: self, rng: Rng::new(self.seed), found: Exploration::default(), sounded: BTreeSet::new() };
        let mut done = 0;
        for region in landblocks.chunks(REGION_LANDBLOCKS) {
            done += region.len() as u128;
            let until = (u128::from(self.ticks) * done / landblocks.len() as u128) as u64;
            let mut archive = explorer.survey(region, executor)?;
            explorer.explore(region, &mut archive, until, executor);
        }
        let mut found = explorer.found;
        found.visited.extend(&found.entered);
        found.visited.retain(|cell| found.cells.contains(cell));
        if found.visited.is_empty() && self.start.is_none() { Err(ExploreError::NoRoom) } else { Ok(found) }
    }
}

struct Explorer<'a> {
    plan: &'a Expedition,
    rng: Rng,
    found: Exploration,
    /// The cells and heights that have been tested for being pits.
    sounded: BTreeSet<(CellId, [i32; 3])>,
}

impl Explorer<'_> {
    fn survey(&mut self, region: &[LandblockId], executor: &mut impl Executor) -> Result<Archive, SimError> {
        let Expedition { spec, start, .. } = *self.plan;
        let mut starts = Vec::new();
        for survey in executor.map(region.len(), |bench, number| bench.survey(region[number], spec, start.is_none())) {
            self.found.cells.extend(survey.cells);
            self.found.world_faults.extend(survey.faults);
            starts.extend(survey.starts);
        }
        if let Some(start) = start {
            starts = executor.map(1, |bench, _| bench.spawn(spec, start)).into_iter().collect::<Result<_, _>>()?;
        }
        let mut archive = Archive::default();
        for start in starts {
            self.found.visited.insert(start.place.cell);
            archive.add(start);
        }
        Ok(archive)
    }

    /// Walks in `region` until `until` ticks have been walked in all.
    fn explore(&mut self, region: &[LandblockId], archive: &mut Archive, until: u64, executor: &mut impl Executor) {
        let spec = self.plan.spec;
        let walks = (until.saturating_sub(self.found.ticks) / WALK_TICKS / ROUNDS)
            .clamp(WALKS_IN_A_ROUND.0, WALKS_IN_A_ROUND.1);
        let mut barren_rounds = 0;
        while self.found.ticks < until && barren_rounds < ROUNDS {
            let firsts = (self.found.ticks..until).step_by(WALK_TICKS as usize).take(walks as usize);
            let outings: Vec<_> = firsts
                .filter_map(|first| {
                    let ticks = (until - first).min(WALK_TICKS) as u32;
                    Some(Outing { spec, body: archive.draw(&mut self.rng)?, seed: self.rng.next_u64(), ticks })
                })
                .collect();
            let logs = executor.map(outings.len(), |bench, number| bench.walk(&outings[number], archive, region));
            barren_rounds = if logs.iter().all(|log| log.ticks == 0) { barren_rounds + 1 } else { 0 };

            let mut drops: Vec<_> = logs.iter().flat_map(|log| &log.drops).copied().collect();
            drops.retain(|(at, _)| self.sounded.insert((at.cell, at.origin.to_array().map(|part| part.floor() >> 2))));
            for pit in executor.map(drops.len(), |bench, number| bench.pit(&spec, drops[number])).into_iter().flatten()
            {
                self.note_world_fault(pit);
            }
            for (outing, log) in outings.iter().zip(logs) {
                self.take_in(outing, log, archive, executor);
            }
            executor.progress(self.found.ticks, self.found.discoveries.len());
        }
    }

    fn take_in(&mut self, outing: &Outing, log: Log, archive: &mut Archive, executor: &mut impl Executor) {
        let found = &mut self.found;
        found.ticks += u64::from(log.ticks);
        found.rules = found.rules.union(log.rules);
        found.entered.extend(log.entered);
        let Some(finding) = log.finding else { return log.novelties.into_iter().for_each(|new| archive.add(new)) };
        // Nothing is saved from a walk that went wrong, or later walks would start in the same trouble.
        if let Some(fault) = finding.world_fault {
            self.note_world_fault(fault);
        } else if let Some(known) = found.discoveries.iter_mut().find(|known| site(&known.finding) == site(&finding)) {
            known.count += 1;
        } else if found.discoveries.len() < MAX_DISCOVERIES {
            let walked = Outing { ticks: log.ticks, ..*outing };
            let inputs = executor.map(1, |bench, _| bench.inputs_of(&walked)).concat();
            found.discoveries.push(Discovery {
                finding,
                count: 1,
                case: Case::new(outing.opening(), inputs.into_iter().map(|input| vec![input])),
            });
        } else {
            found.unlisted += 1;
        }
    }

    fn note_world_fault(&mut self, fault: WorldFault) {
        let is_same = |known: &WorldFault| {
            let (here, there) = (fault.position.cell, known.position.cell);
            known.kind == fault.kind
                && match fault.kind {
                    WorldFaultKind::NoTerrain => here.landblock() == there.landblock(),
                    _ => here == there,
                }
        };
        if !self.found.world_faults.iter().any(is_same) {
            self.found.world_faults.push(fault);
        }
    }
}

/// What makes findings distinct: the invariant, and the surface or else the cell. A landblock's terrain is one surface.
fn site(finding: &Finding) -> (Invariant, Result<SurfaceName, CellId>) {
    let cell = finding.position.cell;
    let surface = finding.surface.filter(|surface| !matches!(surface.owner, Owner::Terrain(_)));
    (finding.invariant, surface.ok_or(if cell.is_indoor() { cell } else { cell.landblock().cell(0) }))
}
