//! One thread's tools, and the jobs that are done with them. No job's result depends on the jobs done before it.

use std::sync::Arc;

use doorstep_physics::math::{Fx, MAX_COORDINATE, Vec3};
use doorstep_physics::probe::RulesFired;
use doorstep_physics::stream::{SimError, WorldSource};
use doorstep_physics::tick::{BodySpec, Start};
use doorstep_physics::transition::Body;
use doorstep_physics::world::{CELL_SIZE, CellId, Landblock, LandblockId, ObjectId, Owner, Position};

use super::archive::{Archive, Cube, Novelty};
use super::company;
use super::pilot::Pilot;
use crate::shrink::{Case, Problem, Shrunk, shrink};
use doorstep_audit::geometry::{Geometry, box_around};
use doorstep_audit::{
    Auditor, Finding, GaveUp, NearTrap, Shortcuts, WorldFault, extent, highest_climb, listed_faults, pit,
};
use doorstep_replay::{Driver, Opening, Rng, RunError, TickInputs};

/// One tick in this many is repeated from a restored state.
const RESTORE_PERIOD: u32 = 32;
/// How many landblocks stay in memory, since walks start all over a region.
pub(super) const LANDBLOCKS_KEPT: usize = 2048;
/// A cell is searched for room at this many points along each axis.
const SPAWN_GRID: i32 = 5;

/// The working memory of one thread of an exploration.
pub struct Worker {
    driver: Driver,
    auditor: Auditor,
    geometry: Geometry,
}

/// What there is to explore in a landblock.
#[derive(Default)]
pub(super) struct Survey {
    pub cells: Vec<CellId>,
    pub starts: Vec<Novelty>,
    pub faults: Vec<WorldFault>,
}

/// Everything that decides one walk.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub spec: BodySpec,
    pub company: bool,
    pub body: Body,
    pub seed: u64,
    pub ticks: u32,
}

impl Walk {
    pub fn opening(&self) -> Opening {
        Opening::solo(self.spec, Start::Body(self.body))
    }
}

/// What came of a walk.
#[derive(Default)]
pub(super) struct WalkResult {
    pub ticks: u32,
    pub novelties: Vec<Novelty>,
    /// The cells that the body moved into from another.
    pub entered: Vec<CellId>,
    pub rules: RulesFired,
    /// Where the body came down from higher than it can climb, and from how high.
    pub drops: Vec<(Position, Fx)>,
    pub finding: Option<Finding>,
    pub near_trap: Option<NearTrap>,
}

impl Worker {
    /// Tools for `world`.
    pub fn new(world: &Arc<dyn WorldSource>) -> Self {
        let mut driver = Driver::empty(world.clone());
        driver.simulation_mut().streamer_mut().make_room_for(LANDBLOCKS_KEPT);
        let geometry = Geometry::new(world.clone());
        let shortcuts =
            Shortcuts { restore_period: RESTORE_PERIOD, landblocks_kept: LANDBLOCKS_KEPT, ..Shortcuts::NONE };
        Self { driver, auditor: shortcuts.auditor(&geometry), geometry }
    }

    /// Lists a landblock's cells and faults and, if `spawning`, puts a body in each cell that has room.
    pub(super) fn survey(&mut self, id: LandblockId, spec: BodySpec, spawning: bool) -> Survey {
        let Some(landblock) = self.driver.simulation().streamer().source().landblock(id) else {
            return Survey::default();
        };
        let outdoors = (1..=64).filter(|_| landblock.has_land()).map(|index| id.cell(index));
        let cells: Vec<_> = outdoors.chain(landblock.cells_with_bounds().map(|(cell, _)| cell.id)).collect();
        let rooms = cells.iter().filter(|_| spawning);
        let starts = rooms.filter_map(|&cell| self.spawn_in(&landblock, cell, spec)).collect();
        Survey { cells, starts, faults: listed_faults(&landblock) }
    }

    fn spawn_in(&mut self, landblock: &Landblock, cell: CellId, spec: BodySpec) -> Option<Novelty> {
        let foot = spec.scaled_mover().foot;
        // From the middle outward, and from the bottom up.
        let share = |step: i32| Fx::int(1 + 2 * ((step + SPAWN_GRID / 2) % SPAWN_GRID)) / (2 * SPAWN_GRID);
        let room = landblock.cells_with_bounds().find(|(room, _)| room.id == cell);
        let layers = if room.is_some() { SPAWN_GRID } else { 1 };
        (0..SPAWN_GRID * SPAWN_GRID * layers).find_map(|step| {
            let (east, north) = (share(step % SPAWN_GRID), share(step / SPAWN_GRID % SPAWN_GRID));
            let feet = match room {
                Some((_, bounds)) => {
                    let up = Fx::int(step / (SPAWN_GRID * SPAWN_GRID)) / SPAWN_GRID;
                    let within = (bounds.max - bounds.min).zip(Vec3::new(east, north, up), |size, share| size * share);
                    bounds.min + within + Vec3::vertical(foot.radius / 8)
                }
                None => {
                    let square = i32::from(cell.index()) - 1;
                    let corner = Vec3::int(square / 8, square % 8, 0);
                    self.over_ground(cell, (corner + Vec3::new(east, north, Fx::ZERO)) * Fx::int(CELL_SIZE))?
                }
            };
            let start = self.spawn(spec, Position::new(cell, feet)).ok()?;
            let stands = start.body.is_grounded() || (room.is_none() && start.body.contact.is_some());
            // Under a building there is open ground that no player can get to.
            let is_buried = room.is_none() && self.is_under_shell(&start.body.position);
            (start.body.position.cell == cell && stands && !is_buried).then_some(start)
        })
    }

    /// The point on the terrain, or else on top of the solids, that is over or under `point`.
    fn over_ground(&mut self, cell: CellId, point: Vec3) -> Option<Vec3> {
        let (geometry, mut column) = (&mut self.geometry, box_around(point, Fx::ZERO));
        (column.min.z, column.max.z) = (-MAX_COORDINATE, MAX_COORDINATE);
        geometry.focus(cell.landblock(), column);
        let height = geometry.terrain_at(point).map(|terrain| -terrain.height / terrain.normal.z);
        let height = height.or_else(|| geometry.surfaces(column).iter().map(|near| near.surface.bounds.max.z).max())?;
        Some(Vec3 { z: height, ..point })
    }

    fn is_under_shell(&self, position: &Position) -> bool {
        let solids = self.geometry.landblock().map_or(&[][..], Landblock::solids);
        solids.iter().any(|solid| {
            solid.bounds.grown(Fx::ONE / 4).contains(position.origin + Vec3::UP)
                && !solid.trees().is_empty()
                && !matches!(solid.owner, Owner::Object(_))
        })
    }

    pub(super) fn spawn(&mut self, spec: BodySpec, at: Position) -> Result<Novelty, SimError> {
        self.driver.restart(&Opening::solo(spec, Start::Spawn(at)))?;
        let body = self.driver.state().players[0].body;
        Ok(Novelty { place: self.place_of(&body.position), rules: RulesFired::default(), body })
    }

    #[inline]
    pub(super) fn place_of(&mut self, position: &Position) -> Cube {
        let among_solids = position.cell.is_indoor() || {
            let area = box_around(position.origin, Fx::int(2));
            self.geometry.focus(position.cell.landblock(), area);
            self.geometry.find_map(area, |_| Some(())).is_some()
        };
        Cube::new(position.cell, position.origin, among_solids)
    }

    /// Walks until the ticks are spent, an invariant breaks, or the body leaves the sorted `region`.
    pub(super) fn walk(&mut self, walk: &Walk, archive: &Archive, region: &[LandblockId]) -> WalkResult {
        let mut result = WalkResult::default();
        // The survey has listed what cannot be read, and a walk that comes to it just ends.
        result.finding = self.walk_into(walk, archive, region, &mut result).ok().flatten();
        result.near_trap = self.auditor.near_trap();
        result
    }

    fn walk_into(
        &mut self,
        walk: &Walk,
        archive: &Archive,
        region: &[LandblockId],
        result: &mut WalkResult,
    ) -> Result<Option<Finding>, RunError> {
        self.driver.restart(&walk.opening())?;
        if let Some(finding) = self.auditor.start(self.driver.state()) {
            return Ok(Some(finding));
        }
        let (mut pilot, climb) = (Pilot::new(walk.seed), highest_climb(&walk.spec));
        let (mut cell, mut last_floor) = (walk.body.position.cell, None);
        let mut here: Option<(Cube, Option<RulesFired>)> = None;
        let mut rng = Rng::new(walk.seed);
        while result.ticks < walk.ticks {
            if walk.company {
                company::command(self.driver.simulation_mut(), &mut rng);
                self.auditor.observe_commands(self.driver.state());
            }
            let inputs = std::slice::from_ref(pilot.steer(&mut self.geometry, self.driver.state()));
            self.driver.step(inputs, &mut [])?;
            result.ticks += 1;
            if let Some(finding) =
                self.auditor.observe(inputs, self.driver.state(), self.driver.simulation().reports())?
            {
                return Ok(Some(finding));
            }
            let Some(rules) = self.driver.simulation().reports()[0].attempt.as_ref().map(|tried| tried.outcome.rules)
            else {
                continue;
            };
            let body = self.driver.state().players[0].body;
            result.rules = result.rules.union(rules);
            if body.position.cell != cell {
                cell = body.position.cell;
                if region.binary_search(&cell.landblock()).is_err() {
                    break;
                }
                result.entered.push(cell);
            }
            if body.is_grounded() {
                let height = body.position.origin.z;
                let drop = last_floor.replace(height).map(|last| last - height);
                result.drops.extend(drop.filter(|&drop| drop > climb).map(|drop| (body.position, drop)));
            }

            let place = self.place_of(&body.position);
            let known = here.filter(|here| here.0 == place).map_or_else(|| archive.rules_at(&place), |here| here.1);
            let all = known.unwrap_or_default().union(rules);
            here = Some((place, Some(all)));
            if known != Some(all) && self.can_start_from(&body, &walk.spec) {
                result.novelties.push(Novelty { place, rules, body });
            }
        }
        Ok(self.auditor.finish()?)
    }

    /// Walks start with every door as it is at first, so a body is not saved near one that has been used. Nor is one
    /// that is on its way out of the world.
    fn can_start_from(&self, body: &Body, spec: &BodySpec) -> bool {
        let (position, world) = (&body.position, self.driver.simulation().streamer().world());
        let is_near = |door: ObjectId| {
            let leaf = world.get(world.home_of(door))?.solid(Owner::Object(door))?;
            Some(leaf.bounds.meets(&box_around(position.origin_in(leaf.home), extent(&spec.scaled_mover()))))
        };
        let has_ground =
            position.cell.is_indoor() || body.is_grounded() || self.geometry.terrain_at(position.origin).is_some();
        let doors = &self.driver.state().objects;
        has_ground && doors.toggled.iter().chain(&doors.closing).all(|&door| is_near(door) != Some(true))
    }

    /// The shrunk form of a walk that broke an invariant, unless that does not happen again.
    pub(super) fn shrink(&self, case: &Case) -> Option<Shrunk> {
        shrink(self.driver.simulation().streamer().source(), case.clone(), Problem::Invariant).ok().flatten()
    }

    /// The inputs of a walk, made again.
    pub(super) fn inputs_of(&mut self, walk: &Walk) -> Vec<TickInputs> {
        let ticks = self.driver.restart(&walk.opening()).map_or(0, |()| walk.ticks);
        let (mut pilot, mut rng) = (Pilot::new(walk.seed), Rng::new(walk.seed));
        let step = |_| {
            let mut commands = Vec::new();
            if walk.company {
                company::command(self.driver.simulation_mut(), &mut rng);
                self.driver.simulation_mut().take_commands(&mut commands);
            }
            let frames = vec![pilot.steer(&mut self.geometry, self.driver.state()).clone()];
            self.driver.step(&frames, &mut []).ok().map(|_| TickInputs { commands, frames })
        };
        (0..ticks).map_while(step).collect()
    }

    pub(super) fn pit(
        &mut self,
        spec: &BodySpec,
        (position, drop): (Position, Fx),
    ) -> Result<Option<WorldFault>, GaveUp> {
        pit(&mut self.geometry, spec, position, drop)
    }
}
