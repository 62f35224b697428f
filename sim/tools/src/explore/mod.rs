//! Sends seeded walkers through a world, and checks the invariants on every tick.
//!
//! The work goes in rounds. A round's walks are all drawn before any is made, and their results are merged in the order
//! drawn, so how the walks are shared among threads changes nothing.

mod archive;
mod bodies;
mod cases;
mod company;
mod pilot;
mod wanderer;
mod worker;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use bodies::varied_body;
pub use cases::{CaseMaker, CasePlan, Question};
use doorstep_physics::probe::RulesFired;
use doorstep_physics::stream::{LoadError, SimError, WorldSource};
use doorstep_physics::tick::BodySpec;
use doorstep_physics::world::{CellId, Landblock, LandblockId, Position};
pub use wanderer::Wanderer;
pub use worker::Worker;

use self::archive::Archive;
use self::worker::{Walk, WalkResult};
use crate::shrink::{Case, Shrunk};
use doorstep_audit::GaveUp;
use doorstep_audit::{Finding, NearTrap, WorldFault, WorldFaultKind};
use doorstep_replay::ESCAPE_DISTANCE;
use doorstep_replay::Rng;

/// The ticks of one walk.
const WALK_TICKS: u64 = 256;
/// The fewest and the most walks in a round. Between these, an exploration takes [`ROUNDS`] rounds.
const WALKS_IN_A_ROUND: (u64, u64) = (8, 4096);
const ROUNDS: u64 = 64;
/// A part has at most this many landblocks.
const REGION_LANDBLOCKS: usize = 1024;
/// From a given start, walkers go at most this many landblocks each way.
const START_REACH: u8 = 15;
/// A world of at most this many landblocks is explored whole, however few the ticks.
const SMALL_WORLD: usize = 256;
/// Of a larger world, one landblock is explored for each this many ticks: a walk for each of its outdoor cells.
const TICKS_IN_A_LANDBLOCK: u64 = 64 * WALK_TICKS;
/// The fewest landblocks in a sample of a large world, and around a given start.
const LEAST_SAMPLE: usize = 8;
const LEAST_AROUND_START: usize = 121;
/// The most parts of an exploration.
const MAX_PARTS: u64 = 1_000_000;
/// No more distinct findings than this are kept.
pub const MAX_DISCOVERIES: usize = 200;

/// Runs an exploration's jobs. Threads belong to the caller.
pub trait Executor {
    /// Does `job` for each number below `count`, in any order and with any [`Worker`] for the world, and gives the
    /// results in order of number.
    fn map<T: Send>(&mut self, count: usize, job: impl Fn(&mut Worker, usize) -> T + Sync) -> Vec<T>;

    /// Is told how many ticks have been walked, and how many distinct findings they gave.
    fn progress(&mut self, _ticks: u64, _findings: usize) {}

    /// Is told of a discovery as soon as it is shrunk. A later one at the same [site](Finding::site) only adds to its count.
    fn discovered(&mut self, _discovery: &Discovery) {}

    /// Whether to end early, with what has been found so far. It is asked before every round.
    fn should_stop(&self) -> bool {
        false
    }
}

/// The executor that is just the calling thread.
pub struct SingleThread(pub Worker);

impl Executor for SingleThread {
    fn map<T: Send>(&mut self, count: usize, job: impl Fn(&mut Worker, usize) -> T + Sync) -> Vec<T> {
        (0..count).map(|number| job(&mut self.0, number)).collect()
    }
}

/// What to explore, and for how long. With the world, this decides the whole result.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExploreOptions {
    /// Decides every choice.
    pub seed: u64,
    /// How many ticks to walk in all.
    pub ticks: u64,
    /// The walkers' kind of body.
    pub spec: BodySpec,
    /// How many [other kinds](varied_body) share the ticks with that one.
    pub varied_bodies: u32,
    /// Each walker has a creature running after it, and shoots arrows.
    pub company: bool,
    /// The one start. Without it there is one in every cell that has room.
    pub start: Option<Position>,
    /// The one landblock to stay in.
    pub landblock: Option<LandblockId>,
}

/// Why a world cannot be explored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExploreError {
    /// The world's landblocks cannot be listed.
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
    /// The ticks of a part are too few for those of the whole.
    #[error("that makes more than {MAX_PARTS} parts; give each more ticks")]
    TooManyParts,
    /// There is nowhere to start.
    #[error("no cell has room for a body to stand")]
    NoRoom,
}

/// A finding, and the walk that led to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Discovery {
    /// The finding of the shrunk walk or, if there is none, of the whole walk.
    pub finding: Finding,
    /// How many walks ended in one like it.
    pub count: u64,
    /// The walk that first met the finding.
    pub case: Case,
    /// The walk after shrinking, unless the finding did not come again.
    pub shrunk: Option<Shrunk>,
}

impl Discovery {
    fn with_shrunk_finding(self) -> Self {
        let finding = self.shrunk.as_ref().and_then(|shrunk| shrunk.after.finding.clone()).unwrap_or(self.finding);
        Self { finding, ..self }
    }
}

/// What an exploration found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exploration {
    /// How many ticks were walked.
    pub ticks: u64,
    /// Every cell that there was to explore.
    pub cells: BTreeSet<CellId>,
    /// The cells that a body was in.
    pub visited: BTreeSet<CellId>,
    /// The cells that a body moved into from another.
    pub entered: BTreeSet<CellId>,
    /// The rules that acted.
    pub rules: RulesFired,
    /// The distinct faults of the physics, in order of discovery.
    pub discoveries: Vec<Discovery>,
    /// How many walks ended in a finding for which that list had no room.
    pub unlisted: u64,
    /// The faults of the world itself.
    pub world_faults: Vec<WorldFault>,
    /// The cells in which a body dropped further than it can climb, and the search for a way back up gave up.
    pub possible_pits: BTreeSet<CellId>,
    /// The first near-trap of each cell, with the kind of body that met it.
    pub near_traps: Vec<(NearTrap, BodySpec)>,
    /// The kinds of body that had room to walk.
    pub bodies: Vec<BodySpec>,
}

/// A share of an exploration that needs nothing of the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// Where the part's walkers go, in ascending order.
    pub region: Arc<[LandblockId]>,
    /// How many ticks the part's walkers walk.
    pub ticks: u64,
    /// The part's place among the parts.
    number: u64,
}

impl ExploreOptions {
    /// Explores `world` in one go.
    ///
    /// # Errors
    /// If there is nowhere to start.
    pub fn run(&self, world: &Arc<dyn WorldSource>, executor: &mut impl Executor) -> Result<Exploration, ExploreError> {
        let whole = Part { region: self.landblocks(&**world)?.into(), ticks: self.ticks, number: 0 };
        let found = self.run_part(world, &whole, executor)?;
        if found.visited.is_empty() && self.start.is_none() { Err(ExploreError::NoRoom) } else { Ok(found) }
    }

    /// Divides the landblocks into regions, and each region's share of the ticks into parts of at most `part_ticks`.
    ///
    /// # Errors
    /// If the world does not have the landblock to stay in, or there would be too many parts.
    pub fn parts(&self, world: &dyn WorldSource, part_ticks: u64) -> Result<Vec<Part>, ExploreError> {
        if self.ticks / part_ticks.max(1) > MAX_PARTS {
            return Err(ExploreError::TooManyParts);
        }
        let (landblocks, mut parts, mut done) = (self.landblocks(world)?, Vec::new(), 0);
        let share =
            |ticks: u64, done: u64, whole: u64| (u128::from(ticks) * u128::from(done) / u128::from(whole)) as u64;
        for region in landblocks.chunks(REGION_LANDBLOCKS).map(Arc::<[_]>::from) {
            let [first, last] =
                [done, done + region.len()].map(|done| share(self.ticks, done as u64, landblocks.len() as u64));
            let count = (last - first).div_ceil(part_ticks.max(1)).max(1);
            for index in 0..count {
                let ticks = share(last - first, index + 1, count) - share(last - first, index, count);
                parts.push(Part { region: region.clone(), ticks, number: parts.len() as u64 });
            }
            done += region.len();
        }
        Ok(parts)
    }

    /// Explores one part.
    ///
    /// # Errors
    /// If no body can be put at the start that was given.
    pub fn run_part(
        &self,
        world: &Arc<dyn WorldSource>,
        part: &Part,
        executor: &mut impl Executor,
    ) -> Result<Exploration, ExploreError> {
        let mut rng = Rng::new(self.seed);
        // The given body goes last, and so takes over the ticks of any that find no room.
        let varied = (0..self.varied_bodies).map(|_| varied_body(self.spec, &mut rng));
        let specs: Vec<_> = varied.chain([self.spec]).collect();
        if part.number > 0 {
            rng = Rng::new(rng.next_u64() ^ Rng::new(part.number).next_u64());
        }
        let mut explorer = Explorer {
            options: *self,
            rng,
            found: Exploration::default(),
            shrunk_count: 0,
            searched_for_pits: BTreeSet::new(),
        };
        for (&spec, done) in specs.iter().zip(1..) {
            if executor.should_stop() {
                break;
            }
            explorer.options.spec = spec;
            explorer.searched_for_pits.clear();
            let (ticks_before, until) =
                (explorer.found.ticks, (u128::from(part.ticks) * done / specs.len() as u128) as u64);
            match explorer.survey(&part.region, executor) {
                Ok(mut archive) => explorer.explore(&part.region, &mut archive, until, executor),
                Err(error) if spec == self.spec => return Err(error.into()),
                Err(_) => {}
            }
            if explorer.found.ticks > ticks_before {
                explorer.found.bodies.push(spec);
            }
        }
        explorer.merge_discoveries();
        let mut found = explorer.found;
        found.visited.extend(&found.entered);
        found.visited.retain(|cell| found.cells.contains(cell));
        found.world_faults.iter_mut().for_each(|fault| fault.room = world.room_name(fault.position.cell));
        Ok(found)
    }

    /// The landblocks to explore, in ascending order. Of a world that is too large for the ticks they are a seeded
    /// sample, or those nearest to the start, so that a small job costs little in any world.
    fn landblocks(&self, world: &dyn WorldSource) -> Result<Vec<LandblockId>, ExploreError> {
        let most = usize::try_from(self.ticks / TICKS_IN_A_LANDBLOCK).unwrap_or(usize::MAX);
        let mut ids = match (self.landblock, self.start.map(|start| start.cell.landblock())) {
            (Some(id), _) if world.landblock(id).is_none() => return Err(ExploreError::NoLandblock(id)),
            (Some(id), Some(home)) if home != id => return Err(ExploreError::StartElsewhere(id)),
            (Some(id), _) => return Ok(vec![id]),
            (None, Some(home)) => {
                let mut near: Vec<_> = home.around(START_REACH).collect();
                near.sort_by_key(|id| id.offset_of(home).max_abs());
                near
            }
            (None, None) => {
                let (mut all, mut rng) = (world.landblock_ids()?, Rng::new(self.seed));
                if all.len() <= SMALL_WORLD {
                    return Ok(all);
                }
                (1..all.len()).rev().for_each(|last| all.swap(last, rng.below(last as u32 + 1) as usize));
                all
            }
        };
        // A region of nothing but sea would have ticks and nowhere to spend them.
        let is_empty =
            |it: &Landblock| !it.has_land() && it.contents().cells.is_empty() && it.contents().faults.is_empty();
        let is_worth_it = |&id: &LandblockId| world.landblock(id).is_some_and(|landblock| !is_empty(&landblock));
        let least = if self.start.is_some() { LEAST_AROUND_START } else { LEAST_SAMPLE };
        ids = ids.into_iter().filter(is_worth_it).take(most.max(least)).collect();
        ids.sort_unstable();
        Ok(ids)
    }
}

struct Explorer {
    /// The options, with the body that is walking now.
    options: ExploreOptions,
    rng: Rng,
    found: Exploration,
    /// How many of the discoveries have been shrunk.
    shrunk_count: usize,
    /// The cells and heights that have been tested for being pits.
    searched_for_pits: BTreeSet<(CellId, [i32; 3])>,
}

impl Explorer {
    fn survey(&mut self, region: &[LandblockId], executor: &mut impl Executor) -> Result<Archive, SimError> {
        let ExploreOptions { spec, start, .. } = self.options;
        let mut starts = Vec::new();
        for survey in executor.map(region.len(), |worker, number| worker.survey(region[number], spec, start.is_none()))
        {
            self.found.cells.extend(survey.cells);
            // These faults are the same for every body.
            let is_new = |fault: &WorldFault| !self.found.world_faults.contains(fault);
            let new: Vec<_> = survey.faults.into_iter().filter(is_new).collect();
            self.found.world_faults.extend(new);
            starts.extend(survey.starts);
        }
        if let Some(start) = start {
            starts = executor.map(1, |worker, _| worker.spawn(spec, start)).into_iter().collect::<Result<_, _>>()?;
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
        let ExploreOptions { spec, company, .. } = self.options;
        let walks = (until.saturating_sub(self.found.ticks) / WALK_TICKS / ROUNDS)
            .clamp(WALKS_IN_A_ROUND.0, WALKS_IN_A_ROUND.1);
        let mut idle_rounds = 0;
        while self.found.ticks < until && idle_rounds < ROUNDS && !executor.should_stop() {
            let firsts = (self.found.ticks..until).step_by(WALK_TICKS as usize).take(walks as usize);
            let round: Vec<_> = firsts
                .filter_map(|first| {
                    let ticks = (until - first).min(WALK_TICKS) as u32;
                    Some(Walk { spec, company, body: archive.draw(&mut self.rng)?, seed: self.rng.next_u64(), ticks })
                })
                .collect();
            let results = executor.map(round.len(), |worker, number| worker.walk(&round[number], archive, region));
            idle_rounds = if results.iter().all(|result| result.ticks == 0) { idle_rounds + 1 } else { 0 };

            let mut drops: Vec<_> = results.iter().flat_map(|result| &result.drops).copied().collect();
            drops.retain(|(at, _)| {
                self.searched_for_pits.insert((at.cell, at.origin.to_array().map(|part| part.floor() >> 2)))
            });
            let pits = executor.map(drops.len(), |worker, number| worker.pit(&spec, drops[number]));
            for ((landing, _), pit) in drops.into_iter().zip(pits) {
                match pit {
                    Ok(Some(fault)) => self.note_world_fault(fault),
                    Ok(None) => {}
                    Err(GaveUp) => self.found.possible_pits.extend([landing.cell]),
                }
            }
            for (walk, result) in round.iter().zip(results) {
                self.merge_result(walk, result, archive, executor);
            }
            self.shrink_new_discoveries(executor);
            executor.progress(self.found.ticks, self.found.discoveries.len());
        }
    }

    fn merge_result(&mut self, walk: &Walk, result: WalkResult, archive: &mut Archive, executor: &mut impl Executor) {
        let found = &mut self.found;
        found.ticks += u64::from(result.ticks);
        found.rules = found.rules.union(result.rules);
        found.entered.extend(result.entered);
        if let Some(near_trap) = result.near_trap
            && found.near_traps.len() < MAX_DISCOVERIES
            && found.near_traps.iter().all(|(known, _)| known.position.cell != near_trap.position.cell)
        {
            found.near_traps.push((near_trap, walk.spec));
        }
        let Some(finding) = result.finding else {
            return result.novelties.into_iter().for_each(|new| archive.add(new));
        };
        // Nothing is saved from a walk that went wrong, or later walks would start in the same trouble.
        if let Some(fault) = finding.world_fault {
            self.note_world_fault(fault);
        } else if let Some(known) = found.discoveries.iter_mut().find(|known| known.finding.site() == finding.site()) {
            known.count += 1;
        } else if found.discoveries.len() < MAX_DISCOVERIES {
            let walked = Walk { ticks: result.ticks, ..*walk };
            let inputs = executor.map(1, |worker, _| worker.inputs_of(&walked)).concat();
            found.discoveries.push(Discovery {
                finding,
                count: 1,
                case: Case::new(walk.opening(), inputs),
                shrunk: None,
            });
        } else {
            found.unlisted += 1;
        }
    }

    fn shrink_new_discoveries(&mut self, executor: &mut impl Executor) {
        let new = &mut self.found.discoveries[self.shrunk_count..];
        let shrunk = executor.map(new.len(), |worker, number| worker.shrink(&new[number].case));
        for (discovery, shrunk) in new.iter_mut().zip(shrunk) {
            discovery.shrunk = shrunk;
            let discovery = discovery.clone().with_shrunk_finding();
            if discovery.finding.world_fault.is_none() {
                executor.discovered(&discovery);
            }
        }
        self.shrunk_count = self.found.discoveries.len();
    }

    /// Shrinking can move a finding, to the place of another or to one that is a fault of the world. So the list is
    /// sorted out again at the end.
    fn merge_discoveries(&mut self) {
        for discovery in std::mem::take(&mut self.found.discoveries).into_iter().map(Discovery::with_shrunk_finding) {
            let listed = &mut self.found.discoveries;
            if let Some(fault) = discovery.finding.world_fault {
                self.note_world_fault(fault);
            } else if let Some(known) = listed.iter_mut().find(|known| known.finding.site() == discovery.finding.site())
            {
                known.count += discovery.count;
            } else {
                listed.push(discovery);
            }
        }
    }

    fn note_world_fault(&mut self, fault: WorldFault) {
        let is_same = |known: &WorldFault| {
            let (here, there) = (fault.position.cell, known.position.cell);
            known.kind == fault.kind
                && match fault.kind {
                    WorldFaultKind::NoTerrain => here.landblock() == there.landblock(),
                    // A pocket in a doorway lies in two cells.
                    WorldFaultKind::Pocket => {
                        (fault.position.origin_in(there) - known.position.origin).max_abs() < ESCAPE_DISTANCE * 2
                    }
                    _ => here == there,
                }
        };
        if !self.found.world_faults.iter().any(is_same) {
            self.found.world_faults.push(fault);
        }
    }
}
