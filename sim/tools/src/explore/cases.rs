//! Cases for another implementation, picked from the explorer's walks so that rare rules and small rooms get their share.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_formats::{Query, WholeTick};
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::probe::{Rule, RulesFired};
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::tick::{BodySpec, InputEvent, InputFrame, State, TICKS_PER_SECOND, ground_speed};
use doorstep_physics::transition::{Body, Outcome};
use doorstep_physics::world::Object;
use doorstep_physics::world::{
    CellId, CellLookup, LANDBLOCK_SIZE, Landblock, LandblockId, ObjectId, Objects, Owner, Position, Shapes, Terrain,
    WALKABLE_NORMAL_Z,
};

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
/// In a landblock, walks start at no more than this many places of each rare sort, such as the tops of cylinders.
const MAX_EXTRA_STARTS: usize = 12;
/// How far a body that is being placed looks for room, in metres.
const PLACEMENT_REACH: Fx = Fx::int(4);
/// The cases end after this many walks in a row in which nothing moved.
const MAX_BARREN_WALKS: u32 = 1000;
/// A case of the same kind counts for this many times as much against another if it is in the same cell.
const SAME_CELL_WEIGHT: u64 = 4;

/// In one of this many ticks, a walk is varied by a move that no keys would make.
const VARIED_TICKS: u32 = 6;

/// What the cases ask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Question {
    /// A single move to a target.
    #[default]
    Move,
    /// A whole tick, with gravity, friction and jumps.
    Tick,
    /// Where a body that is teleported finds room.
    Placement,
}

/// A description of the cases to make.
#[derive(Clone, Debug, Default)]
pub struct CasePlan {
    /// The landblocks to start from. If there are none, cases start anywhere.
    pub landblocks: Vec<LandblockId>,
    /// The body.
    pub spec: BodySpec,
    /// What is asked.
    pub question: Question,
    /// Cases may lead into a landblock that does not exist. Implementations differ there by design.
    pub at_world_edge: bool,
    /// The seed of the random choices. Equal seeds give the same cases.
    pub seed: u64,
}

/// What tells moves apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    rules: RulesFired,
    changes_cell: bool,
    /// The body ends in another landblock, or reaches over the border of its own.
    is_at_border: bool,
    is_in_water: bool,
    has_sub_steps: bool,
    /// What was hit has polygons, and whether it is an object's.
    hit: Option<(bool, bool)>,
}

impl Kind {
    fn of(case: &Query, after: &Body, outcome: &Outcome) -> Self {
        let (from, to) = (case.body.position, after.position);
        Self {
            rules: outcome.rules,
            changes_cell: to.cell != from.cell,
            is_at_border: landblocks_reached(case).any(|id| id != Some(from.cell.landblock())),
            is_in_water: after.contact.is_some_and(|contact| contact.water),
            has_sub_steps: case.motion().length() > case.mover.foot.radius,
            hit: outcome.hit.map(|hit| (hit.polygon.is_some(), matches!(hit.owner, Owner::Static(..)))),
        }
    }
}

/// The landblocks that the body of an outdoor case may reach into, with `None` for any beyond the map.
fn landblocks_reached(case: &Query) -> impl Iterator<Item = Option<LandblockId>> {
    let Position { cell, origin, .. } = case.body.position;
    let falls =
        if case.tick.is_some() { case.body.velocity.horizontal().length() / TICKS_PER_SECOND as i32 } else { Fx::ZERO };
    let searches = if case.is_placement { PLACEMENT_REACH } else { Fx::ZERO };
    let reach = case.motion().horizontal().length() + falls + searches + case.mover.foot.radius;
    let corners = [(-1, -1), (-1, 1), (1, -1), (1, 1)].into_iter().filter(move |_| !cell.is_indoor());
    corners.map(move |(x, y)| Some(cell.rehome(origin + Vec3::int(x, y, 0) * reach)?.0.landblock()))
}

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
    question: Question,
    at_world_edge: bool,
    /// Where the cases that are no part of a walk are tried.
    trial: Simulation,
    /// How many cases have been made of each kind, and of each kind in each cell.
    by_kind: BTreeMap<Kind, u64>,
    by_cell: BTreeMap<(Kind, CellId), u64>,
    ready: Vec<Query>,
    made: usize,
}

impl CaseMaker {
    /// The cases of `plan` in `world`.
    ///
    /// # Errors
    /// If there is nowhere to start.
    pub fn new(world: &Arc<dyn WorldSource>, plan: CasePlan) -> Result<Self, ExploreError> {
        let CasePlan { mut landblocks, spec, question, at_world_edge, seed } = plan;
        if let Some(&absent) = landblocks.iter().find(|&&id| world.landblock(id).is_none()) {
            return Err(ExploreError::NoLandblock(absent));
        }
        let mut rng = Rng::new(seed);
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
            let mut starts = Vec::new();
            for (mut places, rule) in rare_places(&landblock) {
                for _ in 0..places.len().min(MAX_EXTRA_STARTS) {
                    starts.push((places.swap_remove(rng.below(places.len() as u32) as usize), rule));
                }
            }
            for (at, rule) in starts {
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
            trial: simulation.clone(),
            simulation,
            geometry: Geometry::new(world.clone()),
            archive,
            rng,
            landblocks,
            spec,
            question,
            at_world_edge,
            by_kind: BTreeMap::new(),
            by_cell: BTreeMap::new(),
            ready: Vec::new(),
            made: 0,
        })
    }

    /// The distinct moves of one walk. It ends early at a part of the world that cannot be read.
    fn walk(&mut self, start: Body) -> Vec<(Kind, Query)> {
        *self.simulation.state_mut() = State::new(vec![Object::player(self.spec, start)], Objects::default());
        let (mut pilot, mut moves) = (Pilot::new(self.rng.next_u64()), Vec::<(Kind, Query)>::new());
        for _ in 0..WALK_TICKS {
            let before = self.simulation.state().players[0].body;
            let input = pilot.steer(&mut self.geometry, self.simulation.state());
            if self.simulation.step(std::slice::from_ref(input)).is_err() {
                break;
            }
            let Some(attempt) = self.simulation.reports()[0].attempt else { continue };
            let (body, rules) = (self.simulation.state().players[0].body, attempt.outcome.rules);
            let mut case = match self.question {
                Question::Tick => self.whole_tick(before, input),
                Question::Move | Question::Placement => self.single_move(before, attempt.target),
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
            if self.question != Question::Tick && self.rng.one_in(VARIED_TICKS) {
                moves.extend(self.vary(&case));
            }
            if self.question != Question::Placement && moves.last().is_none_or(|(_, last)| *last != case) {
                moves.push((Kind::of(&case, &body, &attempt.outcome), case));
            }
        }
        if !self.at_world_edge {
            let streamer = self.simulation.streamer_mut();
            let mut exists = |id: LandblockId| streamer.ask(|view| view.landblock(id).is_some()) == Ok(true);
            moves.retain(|(kind, case)| {
                !kind.rules.contains(Rule::NoCell) && landblocks_reached(case).all(|id| id.is_some_and(&mut exists))
            });
        }
        moves
    }

    /// A case near `walked` that the walk would not come to: a placement, a long stride, or a throw at what is there.
    fn vary(&mut self, walked: &Query) -> Option<(Kind, Query)> {
        let (mut case, feet, radius) = (walked.clone(), walked.body.position.origin, walked.mover.foot.radius);
        let (aside, rise) = (self.rng.angle().forward() * (radius * self.rng.share()), radius * self.rng.share());
        if self.question == Question::Placement {
            let origin = feet + aside * Fx::int(2) + Vec3::vertical(rise - radius / 4);
            (case.body, case.target) = (Body::at(Position { origin, ..walked.body.position }), origin);
            case.is_placement = true;
        } else if walked.body.is_grounded() && self.rng.one_in(3) {
            case.target = feet + aside * Fx::int(3);
        } else {
            // The body is first moved up and aside, so that it starts with room, and then thrown back past where it was.
            (case.body, case.target) = (Body::at(walked.body.position), feet + aside + Vec3::vertical(rise));
            let (raised, _) = case.resolve(&mut self.trial).ok()?;
            let way = (feet - raised.position.origin_in(walked.body.position.cell) + walked.motion())
                * self.rng.between(Fx::ONE, Fx::int(2));
            case.body = Body { velocity: way * Fx::int(TICKS_PER_SECOND as i32), ..Body::at(raised.position) };
            case.target = raised.position.origin + way;
        }
        let (after, outcome) = case.resolve(&mut self.trial).ok()?;
        Some((Kind::of(&case, &after, &outcome), case))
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

    fn used_doors(&self) -> Vec<(ObjectId, bool)> {
        let (world, objects) = (self.simulation.streamer().world(), &self.simulation.state().objects);
        let state_of = |&id: &ObjectId| Some((id, objects.is_open(id, world.object(objects, id).ok()??.behaviour)));
        objects.toggled.iter().filter_map(state_of).collect()
    }

    /// Keeps the `moves` that are least like the cases made so far.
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

/// The places of each sort that a walker seldom comes to, each with a rule that few other places call for.
fn rare_places(landblock: &Landblock) -> [(Vec<Position>, Rule); 6] {
    let tops = |is_wanted: fn(&Shapes) -> bool| {
        let objects =
            landblock.solids().iter().filter(|it| matches!(it.owner, Owner::Static(..)) && is_wanted(&it.shapes));
        objects
            .map(|it| Position::new(it.home, Vec3 { z: it.bounds.max.z + Fx::ONE / 8, ..it.bounds.centre() }))
            .collect()
    };
    // Points just inside the landblock, beside those of the terrain's vertices that are wanted.
    let beside_vertices = |is_wanted: &dyn Fn(&Terrain, usize) -> bool| {
        let terrain = landblock.terrain().filter(|_| landblock.has_land());
        let vertices = terrain
            .into_iter()
            .flat_map(|it| (0..81).filter(|&index| is_wanted(it, index)).map(|index| it.vertex(index)));
        let middle = Vec3::int(LANDBLOCK_SIZE / 2, LANDBLOCK_SIZE / 2, 0);
        let inward =
            |vertex: Vec3| vertex + (middle - vertex).map(|part| part.clamp(-Fx::ONE, Fx::ONE)).horizontal() + Vec3::UP;
        vertices.filter_map(|vertex| Position::new(landblock.id().cell(1), inward(vertex)).rehomed()).collect()
    };
    [
        (tops(|shapes| matches!(shapes, Shapes::Trees(_))), Rule::CheckSupport),
        (tops(|shapes| matches!(shapes, Shapes::Cylinders(_))), Rule::RestOnCylinder),
        (tops(|shapes| matches!(shapes, Shapes::Spheres(_))), Rule::RestOnSphere),
        (brinks(landblock).collect(), Rule::CliffSlide),
        (beside_vertices(&|terrain, index| terrain.wet()[index]), Rule::OpenSea),
        (beside_vertices(&|_, index| (index / 9) % 8 == 0 || (index % 9) % 8 == 0), Rule::NoCell),
    ]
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
