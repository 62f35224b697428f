//! Cases for another implementation, picked from the explorer's walks so that rare rules and small rooms get their share.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_formats::{Query, WholeTick};
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::probe::{Rule, RulesFired};
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::tick::{BodySpec, InputEvent, InputFrame, Player, State, TICKS_PER_SECOND, ground_speed};
use doorstep_physics::transition::Body;
use doorstep_physics::world::{CellId, Entities, EntityId, Landblock, LandblockId, Owner, Position, WALKABLE_NORMAL_Z};

use super::archive::{Archive, Novelty};
use super::pilot::Pilot;
use super::worker::LANDBLOCKS_KEPT;
use super::{ExploreError, Worker};
use doorstep_audit::geometry::Geometry;
use doorstep_replay::Rng;

/// The ticks of one walk, and how many of them become cases.
const WALK_TICKS: usize = 64;
const CASES_IN_A_WALK: usize = 8;
/// Of a larger world, this many landblocks are drawn.
const MAX_SURVEYED: usize = 128;
/// In a landblock, walks start on top of at most this many objects, and beside as many edges of steep terrain.
const MAX_EXTRA_STARTS: usize = 32;
/// The cases end after this many walks in a row in which nothing moved.
const MAX_BARREN_WALKS: u32 = 1000;
/// A case of the same kind counts for this many times as much against another if it is in the same cell.
const SAME_CELL_WEIGHT: u64 = 4;

/// What tells moves apart: the rules that acted, and whether the body changed cell.
type Kind = (RulesFired, bool);

/// A seeded stream of cases, numbered from 1. It ends only in a world where nothing can move.
pub struct CaseMaker {
    bench: Worker,
    simulation: Simulation,
    geometry: Geometry,
    archive: Archive,
    rng: Rng,
    /// Where walks start.
    landblocks: Vec<LandblockId>,
    spec: BodySpec,
    whole_ticks: bool,
    /// How many cases have been made of each kind, and of each kind in each cell.
    by_kind: BTreeMap<Kind, u64>,
    by_cell: BTreeMap<(Kind, CellId), u64>,
    ready: Vec<Query>,
    made: usize,
}

impl CaseMaker {
    /// Moves of a body of this `spec`, or its whole ticks, that start from `landblocks`. If that is empty, they start
    /// anywhere.
    ///
    /// # Errors
    /// If there is nowhere to start.
    pub fn new(
        world: &Arc<dyn WorldSource>,
        landblocks: &[LandblockId],
        spec: BodySpec,
        whole_ticks: bool,
        seed: u64,
    ) -> Result<Self, ExploreError> {
        if let Some(&absent) = landblocks.iter().find(|&&id| world.landblock(id).is_none()) {
            return Err(ExploreError::NoLandblock(absent));
        }
        let (mut rng, mut landblocks) = (Rng::new(seed), landblocks.to_vec());
        if landblocks.is_empty() {
            landblocks = world.landblock_ids()?;
            while landblocks.len() > MAX_SURVEYED {
                landblocks.swap_remove(rng.below(landblocks.len() as u32) as usize);
            }
        }
        let (mut bench, mut archive) = (Worker::new(world), Archive::default());
        for landblock in landblocks.iter().filter_map(|&id| world.landblock(id)) {
            bench.survey(landblock.id(), spec, true).starts.into_iter().for_each(|start| archive.add(start));
            // A walker seldom comes to these places by chance, so they get the share of a rule of their own.
            let tops = tops(&landblock).take(MAX_EXTRA_STARTS).map(|at| (at, Rule::CheckSupport));
            let brinks = brinks(&landblock).take(MAX_EXTRA_STARTS).map(|at| (at, Rule::CliffSlide));
            for (at, rule) in tops.chain(brinks) {
                if let Some(mut start) = bench.spawn(spec, at).ok().filter(|start| start.body.is_grounded()) {
                    start.rules.insert(rule);
                    archive.add(start);
                }
            }
        }
        if archive.draw(&mut rng).is_none() {
            return Err(ExploreError::NoRoom);
        }
        let mut simulation = Simulation::new(world.clone());
        simulation.streamer_mut().make_room_for(LANDBLOCKS_KEPT);
        Ok(Self {
            bench,
            simulation,
            geometry: Geometry::new(world.clone()),
            archive,
            rng,
            landblocks,
            spec,
            whole_ticks,
            by_kind: BTreeMap::new(),
            by_cell: BTreeMap::new(),
            ready: Vec::new(),
            made: 0,
        })
    }

    /// The distinct moves of one walk. It ends early at a part of the world that cannot be read.
    fn walk(&mut self, start: Body) -> Vec<(Kind, Query)> {
        *self.simulation.state_mut() = State::new(vec![Player::player(self.spec, start)], Entities::default());
        let (mut pilot, mut moves) = (Pilot::new(self.rng.next_u64()), Vec::<(Kind, Query)>::new());
        for _ in 0..WALK_TICKS {
            let before = self.simulation.state().players[0].body;
            let input = pilot.steer(&mut self.geometry, self.simulation.state());
            if self.simulation.step(std::slice::from_ref(input)).is_err() {
                break;
            }
            let Some(attempt) = self.simulation.reports()[0].attempt else { continue };
            let (body, rules) = (self.simulation.state().players[0].body, attempt.outcome.rules);
            let mut case = if self.whole_ticks {
                self.whole_tick(before, input)
            } else {
                self.single_move(before, attempt.target)
            };
            case.mover = self.spec.scaled_mover();
            case.doors = self.used_doors();
            // Few ports will read a heading, and it means nothing to a body whose spheres are upright.
            case.body.position.heading = Angle::ZERO;
            // Walks start with every door as it is at first.
            if body.contact.is_some()
                && case.doors.is_empty()
                && self.landblocks.contains(&body.position.cell.landblock())
            {
                self.archive.add(Novelty { place: self.bench.place_of(&body.position), rules, body });
            }
            if moves.last().is_none_or(|(_, last)| *last != case) {
                moves.push(((rules, body.position.cell != before.position.cell), case));
            }
        }
        moves
    }

    /// The move of the tick just taken. Off the ground, its velocity is the one that covers the move.
    fn single_move(&self, mut body: Body, target: Vec3) -> Query {
        if let Some(ground) = body.contact.as_mut().filter(|_| self.simulation.reports()[0].jumped) {
            ground.walkable = false;
        }
        if !body.is_grounded() {
            body.velocity = (target - body.position.origin) * Fx::int(TICKS_PER_SECOND as i32);
        }
        Query::new(0, body, target)
    }

    /// The tick just taken, as far as its input was to go forward and to jump.
    fn whole_tick(&self, body: Body, input: &InputFrame) -> Query {
        let player = &self.simulation.state().players[0];
        let speed = ground_speed(input.run, player.run_rate) * i32::from(input.forward) / i32::from(InputFrame::FULL);
        let motion = player.body.position.heading.forward() * (speed / TICKS_PER_SECOND as i32);
        let jump = input.events.iter().find_map(|event| match *event {
            InputEvent::Jump(power) if body.is_grounded() => Some(self.spec.jump_speed(power).min(WholeTick::MAX_JUMP)),
            _ => None,
        });
        let tick = Some(WholeTick { jump, friction: self.spec.friction });
        Query { tick, ..Query::new(0, body, body.position.origin + motion) }
    }

    fn used_doors(&self) -> Vec<(EntityId, bool)> {
        let (world, entities) = (self.simulation.streamer().world(), &self.simulation.state().entities);
        let state_of = |&id: &EntityId| Some((id, entities.is_open(id, world.object(entities, id).ok()??.behaviour)));
        entities.toggled.iter().filter_map(state_of).collect()
    }

    /// Keeps those of `moves` that are least like the cases made so far.
    fn keep_rarest(&mut self, mut moves: Vec<(Kind, Query)>) {
        for _ in 0..CASES_IN_A_WALK {
            let likeness = |&index: &usize| {
                let (kind, case) = &moves[index];
                let in_cell = self.by_cell.get(&(*kind, case.body.position.cell)).unwrap_or(&0);
                self.by_kind.get(kind).unwrap_or(&0) + SAME_CELL_WEIGHT * in_cell
            };
            let Some(rarest) = (0..moves.len()).min_by_key(likeness) else { return };
            let (kind, case) = moves.swap_remove(rarest);
            *self.by_kind.entry(kind).or_default() += 1;
            *self.by_cell.entry((kind, case.body.position.cell)).or_default() += 1;
            self.ready.push(case.with_short_numbers());
        }
    }
}

/// The points just above a landblock's objects.
fn tops(landblock: &Landblock) -> impl Iterator<Item = Position> {
    let objects = landblock.solids().iter().filter(|solid| matches!(solid.owner, Owner::Object(..)));
    objects
        .map(|solid| Position::new(solid.home, Vec3 { z: solid.bounds.max.z + Fx::ONE / 8, ..solid.bounds.centre() }))
}

/// The points just beyond the edges of the triangles of terrain that are too steep to walk.
fn brinks(landblock: &Landblock) -> impl Iterator<Item = Position> {
    let cells = landblock
        .terrain()
        .into_iter()
        .flat_map(move |terrain| (1..=64).map(move |index| (terrain, landblock.id().cell(index))));
    cells.flat_map(|(terrain, cell)| {
        let steep = terrain
            .triangles(cell)
            .into_iter()
            .zip(terrain.planes(cell))
            .filter(|(_, plane)| plane.normal.z < WALKABLE_NORMAL_Z);
        steep.flat_map(move |(corners, _)| {
            let [a, b, c] = corners.map(|corner| terrain.vertex(corner));
            [(a, b, c), (b, c, a), (c, a, b)].into_iter().filter_map(move |(start, end, opposite)| {
                let middle = (start + end) / 2;
                Position::new(cell, middle + (middle - opposite).horizontal().normalized()?).rehomed()
            })
        })
    })
}

impl Iterator for CaseMaker {
    type Item = Query;

    fn next(&mut self) -> Option<Query> {
        for _ in 0..MAX_BARREN_WALKS {
            if let Some(case) = self.ready.pop() {
                self.made += 1;
                return Some(Query { id: self.made.into(), line: self.made, ..case });
            }
            let start = self.archive.draw(&mut self.rng)?;
            let moves = self.walk(start);
            self.keep_rarest(moves);
        }
        None
    }
}
