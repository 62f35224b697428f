//! `travel`: finds a route by charting the landblocks on the way, and turns it into input frames.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_formats::with_cell_in_use;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::tick::BodySpec;
use doorstep_physics::world::{CellId, EntityId, LANDBLOCK_SIZE, LandblockId, Position};

use super::Failure;
use super::actor::{Actor, Route};
use super::follow::Follower;
use super::spot::Spot;
use super::step::Step;
use crate::entity_name::EntityName;
use crate::navigate::{
    COARSE_SPACING, Chart, Direction, LandmarkKind, Network, Surveyor, Tree, Walker, cell_label, rooms_called,
};
use doorstep_replay::RunError;

/// A destination is at most this many landblocks away along each axis.
const MAX_LANDBLOCKS_AWAY: i32 = 32;
/// A route keeps within this many landblocks of the straight line.
const MAX_DETOUR: u8 = 2;
/// A body that others have put off its route this often gives up.
const MAX_ROUTES: u32 = 32;
/// A search is made again this often without the ways that the body failed to follow.
const MAX_RETRIES: usize = 24;
/// This many places are tried for getting onto a chart, and for getting off it to a location.
const NEAR_PLACES: usize = 32;
/// Charts are forgotten when there are more than this.
const MAX_CHARTS: usize = 512;

enum Goal {
    Location(Position),
    Rooms(Vec<CellId>),
    Entity(EntityId),
}

/// Finds routes for a script's players. It keeps the charts that it has made, and no result depends on that.
#[derive(Clone, Default)]
pub(super) struct Guide {
    /// By player, landblock, whether they have jumps, and the leftover cell that the player is in.
    charts: BTreeMap<(usize, LandblockId, bool, Option<CellId>), Arc<Chart>>,
}

impl Guide {
    /// Gives an actor who is on a `travel` its route. With no way there, that is a failure, and the body stays put.
    pub fn lead(
        &mut self,
        actor: &mut Actor<'_>,
        simulation: &mut Simulation,
        failures: &mut Vec<Failure>,
    ) -> Result<(), RunError> {
        let Some(Step::Travel(spot)) = actor.step() else { return Ok(()) };
        let (line, player, tick) = (actor.line, actor.player, simulation.state().tick);
        let feet = simulation.state().players[player].body.position.origin;
        actor.routes += 1;
        let found = if !simulation.state().players[player].present {
            Err("the player is not in the world".into())
        } else if actor.routes > MAX_ROUTES {
            Err(format!("it was put off its route {MAX_ROUTES} times"))
        } else {
            let mut rehearsal = simulation.clone();
            let goal = Goal::of(spot, &mut rehearsal, actor)?;
            let own = &mut rehearsal.state_mut().players[player];
            own.run_rate = actor.run_rate.unwrap_or(own.run_rate);
            goal.and_then(|(goal, target)| self.find(rehearsal, actor, &goal, &target))
        };
        actor.route = found.unwrap_or_else(|actual| {
            if let Err(index) = failures.binary_search_by_key(&(line, player), |failure| (failure.line, failure.player))
            {
                failures.insert(index, Failure { line, tick, player, expected: format!("a way to {spot}"), actual });
            }
            Route::from([(feet, None)])
        });
        Ok(())
    }

    /// The error says how near the body can get.
    fn find(
        &mut self,
        simulation: Simulation,
        actor: &Actor<'_>,
        goal: &Goal,
        target: &Position,
    ) -> Result<Route, String> {
        let (world, spec) = (simulation.streamer().source().clone(), simulation.state().players[actor.player].spec);
        let mut follower = Follower::new(simulation, actor.player, actor.running);
        if !follower.rest() {
            return Err("the body does not come to rest on any ground".into());
        }
        let from = follower.position();
        let mut nearest = from;
        let way = from.cell.offset_of(target.cell);
        if way.max_abs() > Fx::int(MAX_LANDBLOCKS_AWAY * LANDBLOCK_SIZE) {
            return Err(format!("that is more than {MAX_LANDBLOCKS_AWAY} landblocks from {}", place(&*world, &from)));
        } else if follower.attempt(|follower| goal.finish(follower)) {
            return Ok(follower.into_route());
        }
        let home = world.landblock(from.cell.landblock());
        let entered = Some(from.cell).filter(|&cell| home.as_ref().is_some_and(|home| home.is_leftover(cell)));
        let is_shut_in =
            from.cell.is_indoor() && home.is_some_and(|home| !with_cell_in_use(home, from.cell).has_way_out());
        for detour in 0..=if is_shut_in { 0 } else { MAX_DETOUR } {
            let ids = landblocks_along(from.cell.landblock(), if is_shut_in { Vec3::ZERO } else { way }, detour);
            let mut can_leave = false;
            for jumps in [false, true] {
                let charts: Vec<_> =
                    ids.iter().map(|&id| self.chart(&world, spec, (actor.player, id, jumps, entered))).collect();
                let mut search =
                    Search { network: Network::new(charts.iter().map(Arc::as_ref).collect()), goal, target };
                let Err(reached) = search.lead(&mut follower, spec.jump_skill) else {
                    return Ok(follower.into_route());
                };
                can_leave = reached.iter().any(|at| !ids.contains(&at.cell.landblock()));
                nearest = reached.into_iter().chain([nearest]).min_by_key(|at| gap(at, target)).unwrap_or(from);
            }
            if !can_leave {
                break;
            }
        }
        Err(format!(
            "none was found; the nearest that it gets is {}, {:.2} m away",
            place(&*world, &nearest),
            gap(&nearest, target)
        ))
    }

    fn chart(
        &mut self,
        world: &Arc<dyn WorldSource>,
        spec: BodySpec,
        key @ (_, id, jumps, entered): (usize, LandblockId, bool, Option<CellId>),
    ) -> Arc<Chart> {
        if self.charts.len() > MAX_CHARTS {
            self.charts.clear();
        }
        let surveyor = Surveyor { spec, jump_skill: jumps.then_some(spec.jump_skill), start: None, entered };
        self.charts.entry(key).or_insert_with(|| Arc::new(surveyor.chart(world, id))).clone()
    }
}

impl Goal {
    /// The goal and where it is, or why no body can be there. A name that the world lacks is a mistake in the script.
    fn of(
        spot: &Spot,
        simulation: &mut Simulation,
        actor: &Actor<'_>,
    ) -> Result<Result<(Self, Position), String>, RunError> {
        let (world, player) = (simulation.streamer().source().clone(), simulation.state().players[actor.player]);
        let from = player.body.position;
        let Spot::Named(name, _) = spot else {
            return Ok(spot.position(&world, player.spec, actor.home(), from.origin.z).map(|asked| {
                let mut walker = Walker::new(&world, player.spec, asked.cell.landblock());
                let reach = player.spec.scaled_mover().foot.radius * 2;
                let stands = walker.spawn(asked) && (walker.feet() - asked.origin).horizontal().length() <= reach;
                let at = if stands { walker.body().position } else { asked };
                (Self::Location(at), at)
            }));
        };
        let rooms = match name {
            EntityName::Name(name) => rooms_called(&*world, name, from.cell.landblock()),
            EntityName::Id(id) => {
                // An id that is no entity's may be that of a room with no name.
                let (cell, home) = (CellId(id.0), world.landblock(id.landblock()));
                let is_room = home
                    .is_some_and(|it| it.cell(cell.index()).is_some() && id.index() >= it.contents().entities.len());
                if is_room { Ok(vec![cell]) } else { Err(String::new()) }
            }
        };
        let entities = simulation.state().entities.clone();
        match (rooms, name.find(simulation, &from, |id| entities.holder(id).is_none())) {
            (Ok(rooms), _) => {
                let landblock = world.landblock(rooms[0].landblock());
                let bounds =
                    landblock.iter().flat_map(|it| it.cells_seen_from(rooms[0])).find(|(cell, _)| cell.id == rooms[0]);
                let middle = bounds.map_or(Vec3::ZERO, |(_, bounds)| Vec3 { z: bounds.min.z, ..bounds.centre() });
                let target = Position::new(rooms[0], middle);
                Ok(Ok((Self::Rooms(rooms), target)))
            }
            (_, Ok((id, _))) if entities.holder(id).is_some() => Ok(Err("it has been picked up".into())),
            (_, Ok((id, _))) => {
                let at = simulation
                    .streamer_mut()
                    .ask(|view| view.entity(id).map(|it| Position::new(it.cell, it.object.frame.origin)))?;
                Ok(Ok((Self::Entity(id), at.unwrap_or(from))))
            }
            (Err(no_room), Err(RunError::Entity(no_entity))) if !no_room.is_empty() => {
                Err(RunError::Entity(format!("{no_room}. And {no_entity}")))
            }
            (_, Err(error)) => Err(error),
        }
    }

    /// Does what is left of the way, if that is a straight walk at most.
    fn finish(&self, follower: &mut Follower) -> bool {
        match self {
            Self::Location(at) => follower.walk_to(at.cell.landblock(), at.origin),
            Self::Rooms(rooms) => rooms.contains(&follower.position().cell),
            Self::Entity(id) => follower.get_in_sight_of(*id),
        }
    }
}

/// A search over one set of charts.
struct Search<'a> {
    network: Network<'a>,
    goal: &'a Goal,
    target: &'a Position,
}

impl Search<'_> {
    /// Takes the follower to the goal, or leaves it where it is and gives all the places that it could get to.
    fn lead(&mut self, follower: &mut Follower, skill: u16) -> Result<(), Vec<Position>> {
        let nodes = || 0..self.network.graph.nodes() as u32;
        let mut entries = self.near(nodes(), &follower.position());
        entries.retain(|&node| follower.rehearse(|follower| walk_to(follower, &self.network.position(node))));
        let (mut refused, mut tree) = (BTreeSet::new(), self.network.search(&entries, Direction::Forward, Some(skill)));
        for _ in 0..MAX_RETRIES {
            let Some(end) = self.ends(&tree).into_iter().find(|end| !refused.contains(end)) else { break };
            let (entry, legs) = self.network.route(&tree, end, |_| false);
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
                    tree = self.network.search(&entries, Direction::Forward, Some(skill));
                }
                None => drop(refused.insert(end)),
            }
        }
        Err(reached(&tree).map(|node| self.network.position(node)).collect())
    }

    /// The nodes from which the goal may be finished, the best first.
    fn ends(&self, tree: &Tree) -> Vec<u32> {
        let is_goal = |kind, id| match self.goal {
            Goal::Rooms(rooms) => kind == LandmarkKind::Room && rooms.contains(&CellId(id)),
            Goal::Entity(wanted) => !matches!(kind, LandmarkKind::Room | LandmarkKind::Ground) && wanted.0 == id,
            Goal::Location(_) => false,
        };
        if let Goal::Location(_) = self.goal {
            return self.near(reached(tree), self.target);
        }
        let mut ends = Vec::new();
        for (number, chart) in self.network.charts.iter().enumerate() {
            let footholds = chart.landmarks.iter().filter(|it| is_goal(it.kind, it.id)).flat_map(|it| &it.footholds);
            let nodes = footholds.map(|foothold| (self.network.node(number, foothold.place), foothold.area));
            ends.extend(nodes.filter_map(|(node, area)| {
                let (need, length) = tree.costs[node as usize]?;
                Some((need, u32::MAX - area, length, node))
            }));
        }
        ends.sort_unstable();
        ends.into_iter().map(|(.., node)| node).collect()
    }

    fn near(&self, nodes: impl Iterator<Item = u32>, at: &Position) -> Vec<u32> {
        let is_close = |node: &u32| {
            (self.network.position(*node).origin_in(at.cell) - at.origin).max_abs() <= Fx::int(2 * COARSE_SPACING)
        };
        let mut near: Vec<_> =
            nodes.filter(is_close).map(|node| (gap(&self.network.position(node), at), node)).collect();
        near.sort_unstable();
        near.into_iter().take(NEAR_PLACES).map(|(_, node)| node).collect()
    }
}

fn reached(tree: &Tree) -> impl Iterator<Item = u32> {
    tree.costs.iter().zip(0..).filter(|(cost, _)| cost.is_some()).map(|(_, node)| node)
}

fn walk_to(follower: &mut Follower, at: &Position) -> bool {
    follower.walk_to(at.cell.landblock(), at.origin)
}

fn gap(one: &Position, other: &Position) -> Fx {
    (one.origin_in(other.cell) - other.origin).length()
}

fn place(world: &dyn WorldSource, at: &Position) -> String {
    format!("{} {:.2}", cell_label(world, at.cell), at.origin)
}

/// The landblocks within `detour` of a line from the middle of `from`. Where the line turns a corner, one side is taken.
fn landblocks_along(from: LandblockId, way: Vec3, detour: u8) -> BTreeSet<LandblockId> {
    let ([east, north], (column, row)) = ([way.x, way.y].map(|part| part.floor() / LANDBLOCK_SIZE), from.grid());
    let steps = east.abs().max(north.abs()).max(1);
    let corners = (0..=steps).flat_map(|step| [(step, (step - 1).max(0)), (step, step)]);
    let line = corners.filter_map(|(x, y)| LandblockId::at(column + east * x / steps, row + north * y / steps));
    line.flat_map(|id| id.around(detour)).collect()
}
