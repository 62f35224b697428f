//! Finds one route to a goal, and rehearses it in a copy of the simulation in which nobody else moves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_formats::with_cell_in_use;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::tick::BodySpec;
use doorstep_physics::world::Object;
use doorstep_physics::world::{CellId, LANDBLOCK_SIZE, LandblockId, Objects, Position};

use super::describe;
use super::goal::{Footprint, Goal, GoalKind};
use crate::navigate::{COARSE_SPACING, Chart, Direction, LandmarkKind, Network, Paths, Quest, Surveyor};
use crate::script::follow::{Follower, Route};
use crate::script::player_runner::PlayerRunner;

/// A destination is at most this many landblocks away along each axis.
const MAX_LANDBLOCKS_AWAY: i32 = 32;
/// A route keeps within this many landblocks of the straight line.
const MAX_DETOUR: u8 = 2;
/// A search is made again this often without the ways that the body failed to follow.
const MAX_RETRIES: usize = 24;
/// A search round other bodies is made again only this often, since it usually fails for good until they move.
const MAX_RETRIES_IN_A_CROWD: usize = 8;
/// This many waypoints are tried for getting onto a chart, and for getting off it to a location.
const NEAR_WAYPOINTS: usize = 32;
/// Charts are forgotten when there are more than this.
const MAX_CHARTS: usize = 512;
/// A chain of portals is sought through at most this many landblocks.
const MAX_BY_PORTALS: usize = 64;
/// A route round other bodies is planned with this gap to each, in metres.
const GAP_TO_OTHERS: Fx = Fx::lit("0.02");
/// The gap of a route that brushes past other bodies. Half the spacing of waypoints is enough to have one in any opening.
const BRUSHING_GAP: Fx = Fx::lit("-0.25");

/// A player who wants a route.
pub(super) struct Request<'a> {
    pub simulation: &'a Simulation,
    pub player: usize,
    running: bool,
    run_rate: Option<Fx>,
    /// The route goes to the middle of a room even if the body is in that room already.
    pub seeks_middle: bool,
}

impl<'a> Request<'a> {
    pub fn new(runner: &PlayerRunner<'_>, simulation: &'a Simulation) -> Self {
        let PlayerRunner { player, running, run_rate, .. } = *runner;
        Self { simulation, player, running, run_rate, seeks_middle: false }
    }

    pub fn own(&self) -> &Object {
        &self.simulation.state().players[self.player]
    }

    /// A copy of the simulation, in which only the other players for whom `stays` is true are in the world.
    pub fn rehearsal(&self, stays: impl Fn(usize) -> bool) -> Simulation {
        let mut rehearsal = self.simulation.clone();
        for (number, player) in rehearsal.state_mut().players.iter_mut().enumerate() {
            if number == self.player {
                player.run_rate = self.run_rate.unwrap_or(player.run_rate);
            } else {
                player.present &= stays(number);
            }
        }
        rehearsal
    }
}

/// The charts that a route was found in.
#[derive(Clone)]
pub(super) struct Scope {
    landblocks: BTreeSet<LandblockId>,
    has_jumps: bool,
    /// The leftover cell that the player is in, if it is in one.
    entered: Option<CellId>,
}

/// Finds routes. It keeps the charts that it has made, and no result depends on that.
#[derive(Clone, Default)]
pub(super) struct Router {
    /// By player and landblock, and the rest of their [`Scope`].
    charts: BTreeMap<(usize, LandblockId, bool, Option<CellId>), Arc<Chart>>,
    /// The changes to the world that those charts were made with.
    objects: Objects,
}

impl Router {
    /// A route to the goal, from wider and wider searches. The error says how near the body can get.
    pub fn find(
        &mut self,
        request: &Request<'_>,
        goal: &Goal,
        rehearsal: Simulation,
    ) -> Result<(Route, Scope), String> {
        let (world, target) = (rehearsal.streamer().source().clone(), &goal.target);
        let mut follower = Follower::new(rehearsal, request.player, request.running);
        if !follower.rest() {
            return Err("the body does not come to rest on any ground".into());
        }
        let from = follower.position();
        let (way, home) = (from.cell.offset_of(target.cell), from.cell.landblock());
        let by_portals = landblocks_by_portals(&*world, home, target.cell.landblock());
        if by_portals.is_empty() && way.max_abs() > Fx::int(MAX_LANDBLOCKS_AWAY * LANDBLOCK_SIZE) {
            return Err(format!(
                "that is more than {MAX_LANDBLOCKS_AWAY} landblocks from {}",
                describe(&*world, &from)
            ));
        }
        let landblock = from.cell.is_indoor().then(|| world.landblock(home)).flatten();
        let entered = Some(from.cell).filter(|&cell| landblock.as_ref().is_some_and(|it| it.is_leftover(cell)));
        let is_shut_in = landblock.is_some_and(|it| !with_cell_in_use(it, from.cell).has_way_out());
        let scope = |detour, has_jumps| {
            let is_walked = !is_shut_in && (by_portals.is_empty() || way.max_abs() <= Fx::int(LANDBLOCK_SIZE));
            let mut landblocks = landblocks_along(home, if is_walked { way } else { Vec3::ZERO }, detour);
            landblocks.extend(&by_portals);
            Scope { landblocks, has_jumps, entered }
        };
        let finishes_at_once = !(request.seeks_middle && matches!(goal.kind, GoalKind::Rooms(_)));
        if finishes_at_once && follower.attempt(|follower| goal.finish(follower)) {
            return Ok((follower.into_route(), scope(0, false)));
        }
        let mut nearest = from;
        for detour in 0..=if is_shut_in { 0 } else { MAX_DETOUR } {
            let mut can_leave = false;
            for scope in [scope(detour, false), scope(detour, true)] {
                let charts = self.charts(request, &scope);
                let Err(reached) = Search::new(&charts, goal, request).lead(&mut follower, &request.own().spec) else {
                    return Ok((follower.into_route(), scope));
                };
                can_leave = reached.iter().any(|at| !scope.landblocks.contains(&at.cell.landblock()));
                nearest = reached.into_iter().chain([nearest]).min_by_key(|at| distance(at, target)).unwrap_or(from);
            }
            if !can_leave {
                break;
            }
        }
        let (place, distance) = (describe(&*world, &nearest), distance(&nearest, target));
        Err(format!("none was found; the nearest that it gets is {place}, {distance:.2} m away"))
    }

    /// A route within `scope` that keeps clear of the other players for whom `is_obstacle` is true.
    pub fn find_round(
        &mut self,
        request: &Request<'_>,
        goal: &Goal,
        scope: &Scope,
        is_obstacle: impl Fn(usize) -> bool,
    ) -> Option<Route> {
        self.find_with_gap(request, goal, scope, is_obstacle, GAP_TO_OTHERS)
    }

    /// A route within `scope` that may slide along other players, for an opening too narrow to hold a waypoint.
    pub fn find_brushing_past(&mut self, request: &Request<'_>, goal: &Goal, scope: &Scope) -> Option<Route> {
        self.find_with_gap(request, goal, scope, |_| true, BRUSHING_GAP)
    }

    fn find_with_gap(
        &mut self,
        request: &Request<'_>,
        goal: &Goal,
        scope: &Scope,
        is_obstacle: impl Fn(usize) -> bool,
        gap: Fx,
    ) -> Option<Route> {
        let mut follower = Follower::new(request.rehearsal(is_obstacle), request.player, request.running);
        follower.rest().then_some(())?;
        let others = follower.state().players.iter().enumerate();
        let others = others.filter(|&(number, other)| number != request.player && is_solid(other));
        let footprints: Vec<_> =
            others.map(|(_, other)| Footprint::new(request.own(), other, other.body.position, gap)).collect();
        let charts = self.charts(request, scope);
        let mut search = Search::new(&charts, goal, request);
        search.avoid(&footprints);
        let arrives = search.lead(&mut follower, &request.own().spec).is_ok()
            || follower.attempt(|follower| goal.finish(follower));
        arrives.then(|| follower.into_route())
    }

    fn charts(&mut self, request: &Request<'_>, scope: &Scope) -> Vec<Arc<Chart>> {
        let objects = &request.simulation.state().objects;
        if self.charts.len() > MAX_CHARTS || !self.objects.rest_alike(objects) {
            self.objects.copy_resting_from(objects);
            self.charts.clear();
        }
        let (spec, &Scope { has_jumps, entered, .. }) = (request.own().spec, scope);
        let surveyor = Surveyor { spec, jump_skill: has_jumps.then_some(spec.jump_skill), start: None, entered };
        let chart = |&id| {
            let make = || Arc::new(surveyor.chart(request.simulation.streamer().source(), id, objects));
            self.charts.entry((request.player, id, has_jumps, entered)).or_insert_with(make).clone()
        };
        scope.landblocks.iter().map(chart).collect()
    }
}

/// A search over one set of charts.
struct Search<'a> {
    network: Network<'a>,
    quest: Quest<'a>,
    goal: &'a Goal,
    /// Other bodies may stand on the best waypoints of the goal, so any near it will do.
    is_crowded: bool,
}

impl<'a> Search<'a> {
    fn new(charts: &'a [Arc<Chart>], goal: &'a Goal, request: &Request<'_>) -> Self {
        let (mut network, simulation) = (Network::new(charts.iter().map(Arc::as_ref).collect()), request.simulation);
        let (world, objects) = (&**simulation.streamer().source(), &simulation.state().objects);
        let quest = Quest::new(&mut network, world, objects, request.player as u32, None);
        Self { network, quest, goal, is_crowded: false }
    }

    /// Bans the edges that go through any of the footprints.
    fn avoid(&mut self, footprints: &[Footprint]) {
        self.is_crowded = true;
        let positions: Vec<_> = self.nodes().map(|node| self.network.position(node)).collect();
        for footprint in footprints {
            for node in self.nodes().filter(|&node| is_near(&positions[node as usize], &footprint.at)) {
                for (edge, next) in self.network.graph.leaving(node, Direction::Forward) {
                    if footprint.is_between(&positions[node as usize], &positions[next as usize]) {
                        self.network.banned.insert(edge);
                    }
                }
            }
        }
    }

    /// Takes the follower to the goal, or leaves it where it is and gives all the waypoints that it could get to.
    fn lead(&mut self, follower: &mut Follower, spec: &BodySpec) -> Result<(), Vec<Position>> {
        let ability = Some(spec.jump_skill);
        let mut entries = self.nearest(self.nodes(), &follower.position());
        entries.retain(|&node| follower.rehearse(|follower| walk_to(follower, &self.network.position(node))));
        let (mut refused, mut paths) =
            (BTreeSet::new(), self.quest.solve(&mut self.network, &entries, spec, ability).certain);
        for _ in 0..if self.is_crowded { MAX_RETRIES_IN_A_CROWD } else { MAX_RETRIES } {
            let Some(end) = self.ends(&paths).into_iter().find(|end| !refused.contains(end)) else { break };
            let Some((entry, legs)) = self.quest.route(&self.network, (&entries, &paths), ability, end) else { break };
            let (entry, mut rest) = (self.network.position(entry), &legs[..]);
            let arrives = follower.attempt(|follower| {
                walk_to(follower, &entry);
                while !rest.is_empty() {
                    match follower.advance(rest) {
                        0 => return false,
                        count => rest = &rest[count..],
                    }
                }
                self.goal.finish(follower)
            });
            match rest.first() {
                _ if arrives => return Ok(()),
                Some(leg) => {
                    self.network.banned.insert(leg.edge);
                    paths = self.quest.solve(&mut self.network, &entries, spec, ability).certain;
                }
                None => drop(refused.insert(end)),
            }
        }
        Err(reached(&paths).map(|node| self.network.position(node)).collect())
    }

    /// The nodes from which the goal may be finished, the best first.
    fn ends(&self, paths: &Paths) -> Vec<u32> {
        let (position, target) = (|node: u32| self.network.position(node), &self.goal.target);
        match &self.goal.kind {
            GoalKind::Location => self.nearest(reached(paths), target),
            GoalKind::Rooms(rooms) => {
                let mut ends =
                    self.footholds(paths, |kind, id| kind == LandmarkKind::Room && rooms.contains(&CellId(id)));
                if self.is_crowded {
                    ends.extend(
                        self.nearest(reached(paths).filter(|&node| rooms.contains(&position(node).cell)), target),
                    );
                }
                ends
            }
            GoalKind::Object { id: object, is_moved } => {
                let mut ends = self.footholds(paths, |kind, id| kind.is_object() && object.0 == id);
                // An object that a command has added or moved has no footholds where it is.
                if self.is_crowded || *is_moved {
                    ends.extend(self.nearest(reached(paths), target));
                }
                ends
            }
            GoalKind::ClearOf(footprints) => {
                let mut nodes: Vec<_> = reached(paths).collect();
                nodes.sort_by_key(|&node| paths.costs[node as usize]);
                let is_clear = |&node: &u32| !footprints.iter().any(|footprint| footprint.holds(&position(node)));
                nodes.into_iter().filter(is_clear).take(NEAR_WAYPOINTS).collect()
            }
        }
    }

    /// The reached footholds of some landmarks: the easiest first, then the largest, then the nearest.
    fn footholds(&self, paths: &Paths, is_wanted: impl Fn(LandmarkKind, u32) -> bool) -> Vec<u32> {
        let mut ends = Vec::new();
        for (number, chart) in self.network.charts.iter().enumerate() {
            let footholds = chart.landmarks.iter().filter(|it| is_wanted(it.kind, it.id)).flat_map(|it| &it.footholds);
            let nodes = footholds.map(|foothold| (self.network.node(number, foothold.waypoint), foothold.area));
            ends.extend(nodes.filter_map(|(node, area)| {
                let (skill, length) = paths.costs[node as usize]?;
                Some((skill, u32::MAX - area, length, node))
            }));
        }
        ends.sort_unstable();
        ends.into_iter().map(|(.., node)| node).collect()
    }

    fn nodes(&self) -> std::ops::Range<u32> {
        0..self.network.graph.nodes() as u32
    }

    fn nearest(&self, nodes: impl Iterator<Item = u32>, at: &Position) -> Vec<u32> {
        let positions = nodes.map(|node| (self.network.position(node), node)).filter(|(other, _)| is_near(other, at));
        let mut near: Vec<_> = positions.map(|(other, node)| (distance(&other, at), node)).collect();
        near.sort_unstable();
        near.into_iter().take(NEAR_WAYPOINTS).map(|(_, node)| node).collect()
    }
}

/// Whether other bodies run into this player.
pub(super) fn is_solid(player: &Object) -> bool {
    player.present && !player.spec.mover.ethereal
}

pub(super) fn distance(one: &Position, other: &Position) -> Fx {
    (one.origin_in(other.cell) - other.origin).length()
}

/// Whether two positions are within two squares of the coarsest lattice.
fn is_near(one: &Position, other: &Position) -> bool {
    (one.origin_in(other.cell) - other.origin).max_abs() <= Fx::int(2 * COARSE_SPACING)
}

fn reached(paths: &Paths) -> impl Iterator<Item = u32> {
    paths.costs.iter().zip(0..).filter(|(cost, _)| cost.is_some()).map(|(_, node)| node)
}

fn walk_to(follower: &mut Follower, at: &Position) -> bool {
    follower.walk_to(at.cell.landblock(), at.origin)
}

/// The landblocks within `detour` of a line from the middle of `from`. Where the line turns a corner, one side is taken.
fn landblocks_along(from: LandblockId, way: Vec3, detour: u8) -> BTreeSet<LandblockId> {
    let ([east, north], (column, row)) = ([way.x, way.y].map(|part| part.floor() / LANDBLOCK_SIZE), from.grid());
    let steps = east.abs().max(north.abs()).max(1);
    let corners = (0..=steps).flat_map(|step| [(step, (step - 1).max(0)), (step, step)]);
    let line = corners.filter_map(|(x, y)| LandblockId::at(column + east * x / steps, row + north * y / steps));
    line.flat_map(|id| id.around(detour)).collect()
}

/// The landblocks along the shortest chain of portals from one landblock to another, if there is such a chain. It is
/// sought only where a dungeon is at either end, since a walk is the way between any other two.
fn landblocks_by_portals(world: &dyn WorldSource, from: LandblockId, to: LandblockId) -> Vec<LandblockId> {
    let is_dungeon = |id| world.landblock(id).is_some_and(|landblock| !landblock.has_land());
    let (mut found, mut next) = (vec![(from, None)], 0);
    while next < found.len().min(MAX_BY_PORTALS) && from != to && (next > 0 || is_dungeon(from) || is_dungeon(to)) {
        if found[next].0 == to {
            return std::iter::successors(Some(found[next]), |&(_, earlier)| Some(found[earlier?]))
                .map(|it| it.0)
                .collect();
        }
        let landblock = world.landblock(found[next].0);
        for at in landblock.iter().flat_map(|it| it.mechanisms()).filter_map(|(_, mechanism)| mechanism.destination) {
            if found.iter().all(|&(id, _)| id != at.cell.landblock()) {
                found.push((at.cell.landblock(), Some(next)));
            }
        }
        next += 1;
    }
    Vec::new()
}
