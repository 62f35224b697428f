//! What a page keeps of each tick: where the bodies are, what they hit, and the explanations.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::probe::{Event, Meeting, Rule};
use doorstep_sim::audit::SurfaceName;
use doorstep_sim::geometry::Aabb;
use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_sim::{Entities, Fx, Hit, Owner, Player, Position, Simulation, Vec3, World};
use doorstep_tools::diagnose::{Account, Narrator, load_surroundings, owner_name, surface_label};

use super::shapes;

/// An explanation names no surface further than this from the feet, in metres.
const NAMED_WITHIN: i32 = 6;

/// One body after one tick.
#[derive(Clone, Copy)]
pub struct Pose {
    pub tick: u32,
    pub position: Position,
    pub support: Option<Support>,
    /// The surface that held it back.
    pub hit: Option<SurfaceName>,
    /// It did not walk here: it started, joined or teleported.
    pub arrived: bool,
}

/// A contact plane, as seen from the foot sphere.
#[derive(Clone, Copy)]
pub struct Support {
    pub normal: Vec3,
    /// From the plane to the sphere's centre.
    pub distance: Fx,
    pub walkable: bool,
}

/// One player's way through the run.
pub struct Way {
    pub player: u32,
    /// One for each tick on which it is in the world.
    pub poses: Vec<Pose>,
    /// The text of `explain`, by tick.
    pub accounts: BTreeMap<u32, String>,
}

impl Way {
    pub fn at(&self, tick: u32) -> Option<&Pose> {
        self.poses.binary_search_by_key(&tick, |pose| pose.tick).ok().map(|index| &self.poses[index])
    }
}

/// Gathers them as an observer.
pub struct Course {
    pub ways: Vec<Way>,
    /// The surfaces that the explanations name, by the words that they use.
    pub names: BTreeMap<String, BTreeSet<SurfaceName>>,
    /// The state of the doors, from each tick on which it changed.
    pub entities: Vec<(u32, Entities)>,
    explained: BTreeSet<u32>,
    narrator: Narrator,
}

impl Course {
    /// Follows these players, and explains these ticks.
    pub fn new(players: &[u32], explained: &[u32]) -> Self {
        Self {
            ways: players.iter().map(|&player| Way { player, poses: Vec::new(), accounts: BTreeMap::new() }).collect(),
            names: BTreeMap::new(),
            entities: Vec::new(),
            explained: explained.iter().copied().collect(),
            narrator: Narrator::default(),
        }
    }

    fn keep_accounts(&mut self, simulation: &Simulation, accounts: &[Account]) {
        let (world, state) = (simulation.streamer().world(), simulation.state());
        for way in &mut self.ways {
            let text = accounts[way.player as usize].to_string();
            if let Some(pose) = way.at(state.tick) {
                for (label, name) in named_surfaces(world, pose.position, &text) {
                    self.names.entry(label).or_default().insert(name);
                }
            }
            way.accounts.insert(state.tick, text);
        }
    }
}

impl Observer for Course {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        load_surroundings(simulation);
        let state = simulation.state();
        self.entities.push((state.tick, state.entities.clone()));
        for way in &mut self.ways {
            way.poses.extend(pose(state.tick, &state.players[way.player as usize], None, true));
        }
        if self.explained.contains(&state.tick) {
            self.keep_accounts(simulation, &Narrator::tell_start(simulation));
        }
        Ok(Flow::Continue)
    }

    fn wants_probes(&self, _tick: u32) -> bool {
        true
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        let state = tick.state();
        if state.entities != tick.before.entities {
            self.entities.push((state.tick, state.entities.clone()));
        }
        for way in &mut self.ways {
            let (index, last) = (way.player as usize, way.at(state.tick - 1));
            let arrived = last.is_none() || tick.simulation.reports()[index].placed == Some(true);
            let hit = hit_on(tick, way.player, last.filter(|_| !arrived).and_then(|last| last.hit));
            way.poses.extend(pose(state.tick, &state.players[index], hit, arrived));
        }
        if self.explained.contains(&state.tick) {
            self.keep_accounts(tick.simulation, &self.narrator.tell(tick));
        }
        self.narrator.follow(tick);
        Ok(Flow::Continue)
    }
}

fn pose(tick: u32, player: &Player, hit: Option<SurfaceName>, arrived: bool) -> Option<Pose> {
    let position = player.body.position;
    let support = player.body.contact.map(|contact| {
        let foot =
            player.spec.scaled_mover().foot_at(&Position { origin: position.origin_in(contact.cell), ..position });
        Support {
            normal: contact.plane.normal,
            distance: contact.plane.distance(foot.centre),
            walkable: contact.walkable,
        }
    });
    player.present.then_some(Pose { tick, position, support, hit, arrived })
}

/// The surface that holds `player` back. One who stands still, or slides along a wall without testing it again, is
/// still held by the one from `before`.
fn hit_on(tick: &Tick<'_>, player: u32, before: Option<SurfaceName>) -> Option<SurfaceName> {
    let Some(attempt) = tick.simulation.reports()[player as usize].attempt else { return before };
    let met = tick.probes.iter().rev().filter(|probe| probe.body == player).find_map(|probe| match probe.event {
        Event::Met { how, hit, .. } if how != Meeting::Ground => Some(hit),
        _ => None,
    });
    match met {
        Some(Hit { owner, part, polygon, .. }) => Some(SurfaceName { owner, part, polygon }),
        None if attempt.outcome.rules.contains(Rule::Steer) => before,
        None => None,
    }
}

/// The surfaces around `feet` that `text` names, each with the words for it.
fn named_surfaces(world: &World, feet: Position, text: &str) -> Vec<(String, SurfaceName)> {
    let is_named = |owner: Owner| text.contains(&owner_name(world, owner));
    let mut names = Vec::new();
    for landblock in feet.cell.landblock().around(1).filter_map(|id| world.get(id)) {
        let near = Aabb::around([feet.origin_in(landblock.id().cell(1))]).grown(Fx::int(NAMED_WITHIN));
        for solid in landblock
            .solids_seen_from(feet.cell)
            .iter()
            .filter(|solid| solid.bounds.meets(&near) && is_named(solid.owner))
        {
            names.extend(shapes::of_solid(solid).into_iter().map(|(name, _)| name));
        }
        let ground =
            shapes::of_terrain(landblock).filter(|(name, shape)| shape.bounds().meets(&near) && is_named(name.owner));
        names.extend(ground.map(|(name, _)| name));
    }
    let label = |name: SurfaceName| surface_label(world, &Hit::new(name.owner, name.part, name.polygon, Vec3::UP));
    names.into_iter().map(|name| (label(name), name)).filter(|(label, _)| text.contains(label)).collect()
}
