//! The quest of some charts: which gates and portals a player can pass, with the keys that can be had by then.
//!
//! Each way through a gate or a portal is a [`Passage`], which is one more edge of the network. One through a door
//! leads from where that door is opened to beyond it. So no path counts on a door that only its other side opens, or
//! that has shut again.

mod route;
mod solve;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_physics::math::Fx;
use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::MAX_CHAIN;
use doorstep_physics::world::{Mechanism, ObjectId, Objects, Position, Role};

pub use self::solve::{FASTEST_RUN, Progress};
use super::chart::Way;
use super::graph::{Edge, Paths};
use super::network::Network;

/// A passage counts as this much further than it is, in millimetres, so that routes have few.
const PASSAGE_PENALTY: u64 = 20_000;

/// An object that has a mechanism.
#[derive(Clone, Debug)]
pub struct Thing {
    /// The object's name.
    pub name: String,
    /// Where the object stands.
    pub position: Position,
    /// What the object does.
    pub mechanism: Arc<Mechanism>,
    /// The nodes from which the object can be worked.
    pub footholds: Vec<u32>,
}

/// An edge that a player can take only by working something.
#[derive(Clone, Debug)]
pub struct Passage<'c> {
    /// The gate or the portal, unless it is an entrance.
    pub object: Option<ObjectId>,
    /// What a player does.
    pub kind: PassageKind<'c>,
    /// What the passage takes, if a player can take it at all.
    pub terms: Option<Terms>,
    /// The run from a lever to its door, if the body is too slow for it.
    pub race: Option<Race>,
}

/// The kinds of [`Passage`].
#[derive(Clone, Copy, Debug)]
pub enum PassageKind<'c> {
    /// A walk through a gate that is out of the way.
    Through(&'c Way),
    /// Opening a door, going to it, and walking through.
    Opening {
        /// What is worked, which may be the door itself.
        trigger: ObjectId,
        /// The edge of that walk.
        through: u32,
    },
    /// Taking a portal.
    Portal,
    /// Arriving here by a portal that is not in the charts.
    Entrance(Position),
}

/// What a passage takes.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// The passage can be taken, and got to, with no assumption.
    pub is_certain: bool,
    /// What must be assumed for the passage, beyond what the way to its start needs.
    pub assumptions: Vec<String>,
    keys: Vec<ObjectId>,
    /// The edges from the trigger to the door.
    run: Vec<u32>,
    metres: Fx,
}

/// A run against a door that shuts.
#[derive(Clone, Copy, Debug)]
pub struct Race {
    /// The length of the run.
    pub metres: Fx,
    /// How long the door stays open.
    pub seconds: Fx,
}

/// A key that a player can get.
#[derive(Clone, Debug)]
struct FoundKey {
    id: ObjectId,
    /// What is used to get the key: the key itself, or what holds it.
    holder: ObjectId,
    /// The nodes from which that can be done. A key that the player has already has none.
    nodes: Vec<u32>,
    /// The key that opens this key's holder.
    needs: Option<ObjectId>,
    is_certain: bool,
    assumptions: Vec<String>,
}

/// The mechanisms of a network's charts, and the passages that they make.
#[derive(Default)]
pub struct Quest<'c> {
    /// Everything that has a mechanism.
    pub things: BTreeMap<ObjectId, Thing>,
    /// In the order of their edges.
    pub passages: Vec<Passage<'c>>,
    /// The portals that lead out of the charts.
    pub exits: Vec<ObjectId>,
    first_edge: u32,
    /// The doors and locks as they are when the player sets out.
    objects: Objects,
    /// The keys that the player sets out with.
    held: Vec<FoundKey>,
    /// The keys that can be had, each after those that it takes.
    keys: Vec<FoundKey>,
    /// The mechanism of each key that is among neither the things nor the charts.
    foreign_keys: BTreeMap<ObjectId, Arc<Mechanism>>,
    /// For some keys in the order of their fetching, the paths from the last with only those in hand.
    trees: BTreeMap<Vec<ObjectId>, Paths>,
}

impl<'c> Quest<'c> {
    /// Adds the passages of its charts to `network`. None is open until the quest is [solved](Self::solve).
    ///
    /// `player` sets out with the keys that it has among `objects`. If there is a `lobby`, an entrance leads from that
    /// node to every arrival that no portal of the charts leads to.
    pub fn new(
        network: &mut Network<'c>,
        world: &dyn WorldSource,
        objects: &Objects,
        player: u32,
        lobby: Option<u32>,
    ) -> Self {
        let mut quest = Self { first_edge: network.graph.edges.len() as u32, ..Self::default() };
        for (number, chart) in network.charts.iter().enumerate().filter(|(_, chart)| chart.has_mechanisms) {
            let Some(landblock) = world.landblock(chart.id()) else { continue };
            let landmarks = chart.landmarks.iter().filter(|landmark| landmark.kind.is_object());
            let footholds: BTreeMap<_, _> =
                landmarks.map(|landmark| (ObjectId(landmark.id), &landmark.footholds)).collect();
            for (object, mechanism) in landblock.mechanisms() {
                let own = footholds.get(&object.id).into_iter().copied().flatten();
                let footholds = own.map(|foothold| network.node(number, foothold.waypoint)).collect();
                let (name, position, mechanism) = (object.name().to_owned(), object.body.position, mechanism.clone());
                quest.things.insert(object.id, Thing { name, position, mechanism, footholds });
            }
        }
        if !quest.things.is_empty() {
            quest.objects = objects.clone();
            quest.note_held_keys(world, player);
        }
        let mut edges = Vec::new();
        quest.add_gates(network, &mut edges);
        quest.add_portals(network, lobby, &mut edges);
        network.add_passages(edges);
        quest
    }

    /// The passage that an edge is, if it is one.
    pub fn passage(&self, edge: u32) -> Option<&Passage<'c>> {
        self.passages.get(edge.checked_sub(self.first_edge)? as usize)
    }

    /// Each passage with the number of its edge.
    pub fn numbered(&self) -> impl Iterator<Item = (u32, &Passage<'c>)> {
        (self.first_edge..).zip(&self.passages)
    }

    /// The things whose activation gets to `id`, which include that thing itself, whether or not a player can work them.
    pub fn triggers_of(&self, id: ObjectId) -> Vec<ObjectId> {
        let (mut chain, mut next) = (vec![id], 0);
        while let Some(&target) = chain.get(next).filter(|_| chain.len() < MAX_CHAIN) {
            next += 1;
            for (&id, thing) in &self.things {
                if thing.mechanism.is_active && thing.mechanism.targets.contains(&target) && !chain.contains(&id) {
                    chain.push(id);
                }
            }
        }
        chain
    }

    fn note_held_keys(&mut self, world: &dyn WorldSource, player: u32) {
        for &(id, _) in self.objects.taken.iter().filter(|&&(_, holder)| holder == player) {
            let landblock = world.landblock(world.homes().of(id));
            let mechanism = landblock.and_then(|landblock| landblock.first_object(id)?.mechanism.clone());
            if let Some(mechanism) = mechanism.filter(|mechanism| mechanism.key.is_some()) {
                self.foreign_keys.insert(id, mechanism);
                let (nodes, assumptions) = Default::default();
                self.held.push(FoundKey { id, holder: id, nodes, needs: None, is_certain: true, assumptions });
            }
        }
    }

    fn add(&mut self, object: Option<ObjectId>, kind: PassageKind<'c>, edge: Edge, edges: &mut Vec<Edge>) {
        self.passages.push(Passage { object, kind, terms: None, race: None });
        edges.push(Edge { length: edge.length + PASSAGE_PENALTY, ..edge });
    }

    fn add_gates(&mut self, network: &Network<'c>, edges: &mut Vec<Edge>) {
        for (number, &chart) in network.charts.iter().enumerate() {
            for crossing in &chart.crossings {
                let (gate, own) = (ObjectId(crossing.gate), Edge::of(&crossing.way, &chart.waypoints));
                let walk = Edge { from: network.node(number, own.from), to: network.node(number, own.to), ..own };
                let through = self.first_edge + edges.len() as u32;
                self.add(Some(gate), PassageKind::Through(&crossing.way), walk, edges);
                let opens = |thing: &Thing| {
                    thing.mechanism.role == Role::Door && thing.mechanism.is_active && thing.mechanism.responds
                };
                let triggers =
                    if self.things.get(&gate).is_some_and(opens) { self.triggers_of(gate) } else { Vec::new() };
                for trigger in triggers {
                    let thing = &self.things[&trigger];
                    for from in if thing.can_be_worked() { thing.footholds.clone() } else { Vec::new() } {
                        let length =
                            walk.length + (network.distance(from, walk.from) * 1000).floor().unsigned_abs() as u64;
                        self.add(
                            Some(gate),
                            PassageKind::Opening { trigger, through },
                            Edge { from, length, ..walk },
                            edges,
                        );
                    }
                }
            }
        }
    }

    fn add_portals(&mut self, network: &Network<'c>, lobby: Option<u32>, edges: &mut Vec<Edge>) {
        let mut served = BTreeSet::new();
        let sends = |thing: &Thing| thing.mechanism.is_active && thing.can_be_worked();
        let portals = self.things.iter().filter(|(_, thing)| sends(thing));
        let portals: Vec<_> =
            portals.filter_map(|(&id, it)| Some((id, it.mechanism.destination?, it.footholds.clone()))).collect();
        for (id, destination, footholds) in portals {
            let is_charted =
                network.charts.iter().any(|it| it.id() == destination.cell.landblock() && !it.waypoints.is_empty());
            self.exits.extend((!is_charted).then_some(id));
            let Some(to) = network.arrival(&destination) else { continue };
            served.insert(to);
            for from in footholds {
                self.add(Some(id), PassageKind::Portal, Edge { from, to, required_skill: None, length: 0 }, edges);
            }
        }
        for (number, chart) in network.charts.iter().enumerate() {
            for arrival in &chart.arrivals {
                let (to, at) = (network.node(number, arrival.waypoint), chart.position(arrival.cell, arrival.at));
                if let Some(from) = lobby.filter(|_| served.insert(to)) {
                    self.add(
                        None,
                        PassageKind::Entrance(at),
                        Edge { from, to, required_skill: None, length: 0 },
                        edges,
                    );
                }
            }
        }
    }
}

impl Thing {
    /// Whether a player can set it going, on its assumption if it has one.
    pub fn can_be_worked(&self) -> bool {
        let mechanism = &self.mechanism;
        mechanism.by_hand || mechanism.by_touch || mechanism.role == Role::Creature
    }

    /// What must be assumed for the object to work. Only a portal sends a player off with no assumption.
    pub fn assumption(&self) -> Option<String> {
        self.mechanism.assumption.as_deref().map(str::to_owned)
    }
}

impl Race {
    /// How fast a player must run, in metres a second.
    pub fn speed(&self) -> Fx {
        self.metres / self.seconds
    }
}
