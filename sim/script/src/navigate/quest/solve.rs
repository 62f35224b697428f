//! Grows the places that are reached and the keys that are held until they stop growing: once with no assumption, and
//! then with them all.

use doorstep_physics::math::Fx;
use doorstep_physics::tick::{TICKS_PER_SECOND, ground_speed};
use doorstep_physics::world::{Behaviour, BodySpec, Lock, ObjectId, Role};

use super::{FoundKey, PassageKind, Quest, Race, Terms, Thing};
use crate::navigate::graph::{Direction, Paths, RequiredSkill};
use crate::navigate::network::Network;

/// No player runs faster than this, in metres a second.
pub const FASTEST_RUN: Fx = Fx::int(18);
/// The length of a run is measured between waypoints this many apart, since a runner does not keep to the lattice.
const STRIDE: usize = 6;

/// Where a player can get.
pub struct Progress {
    /// The paths that need no assumption.
    pub certain: Paths,
    /// The paths with every assumption made.
    pub assumed: Paths,
}

/// One round of the growth.
struct Round<'r, 'c> {
    network: &'r Network<'c>,
    paths: &'r Paths,
    ability: RequiredSkill,
    /// The body's speed at a run, in metres a second.
    speed: Fx,
    may_assume: bool,
}

impl<'c> Quest<'c> {
    /// Finds the terms of every passage for a player who sets out from `starts`, and opens in `network` those that are
    /// certain. A passage that the network has banned is left out, or if it is a race, left to a faster player.
    pub fn solve(
        &mut self,
        network: &mut Network<'c>,
        starts: &[u32],
        spec: &BodySpec,
        ability: RequiredSkill,
    ) -> Progress {
        self.trees.clear();
        self.keys.clone_from(&self.held);
        self.passages.iter_mut().for_each(|passage| (passage.terms, passage.race) = (None, None));
        let speed = ground_speed(true, spec.run_rate()) * spec.scale;
        if self.passages.is_empty() {
            let certain = network.search(starts, Direction::Forward, ability);
            return Progress { assumed: certain.clone(), certain };
        }
        let [certain, assumed] = [false, true].map(|may_assume| {
            loop {
                network.open_passages(self.passages.iter().map(|passage| passage.terms.is_some()));
                let paths = network.search(starts, Direction::Forward, ability);
                let round = Round { network, paths: &paths, ability, speed, may_assume };
                if !(self.find_keys(&round) | self.find_passages(&round)) {
                    break paths;
                }
            }
        });
        let is_certain = |terms: &Terms| terms.is_certain;
        let own = self.passages.iter().map(|passage| passage.terms.as_ref().is_some_and(is_certain));
        network.open_passages(own);
        Progress { certain, assumed }
    }

    /// The paths by which a player gets to one of `homes`, or out by a portal, with assumptions or without.
    pub fn ways_back(&self, network: &Network<'c>, homes: &[u32], ability: RequiredSkill, may_assume: bool) -> Paths {
        let exits = self.exits.iter().map(|id| &self.things[id]).filter(|it| may_assume || it.assumption().is_none());
        let sources: Vec<_> = homes.iter().chain(exits.flat_map(|exit| &exit.footholds)).copied().collect();
        let is_open = |terms: &Option<Terms>| terms.as_ref().is_some_and(|terms| may_assume || terms.is_certain);
        let stays_open = |gate: Option<ObjectId>| {
            gate.is_some_and(|gate| self.things[&gate].mechanism.reset_ticks.is_none())
                && self.passages.iter().any(|other| other.object == gate && is_open(&other.terms))
        };
        network.graph.search(&sources, Direction::Backward, |number, edge| {
            edge.required_skill <= ability
                && self.passage(number).is_none_or(|passage| match passage.kind {
                    PassageKind::Entrance(_) => false,
                    PassageKind::Through(_) => is_open(&passage.terms) || stays_open(passage.object),
                    _ => is_open(&passage.terms),
                })
        })
    }

    /// What must be assumed along the path to `node`, in order, each with the gate or portal that needs it.
    pub fn assumptions(&self, network: &Network<'c>, paths: &Paths, node: u32) -> Vec<(Option<ObjectId>, String)> {
        let mut found: Vec<(_, String)> = Vec::new();
        for passage in network.path_to(paths, node).1.into_iter().filter_map(|edge| self.passage(edge)) {
            for assumption in passage.terms.iter().flat_map(|terms| &terms.assumptions) {
                if found.iter().all(|(_, known)| known != assumption) {
                    found.push((passage.object, assumption.clone()));
                }
            }
        }
        found
    }

    /// The things that are keys to a lock, whether or not a player can get them.
    pub fn keys_to<'q>(&'q self, lock: &'q Lock) -> impl Iterator<Item = &'q Thing> {
        self.things.values().filter(|thing| thing.mechanism.key.as_ref().is_some_and(|key| lock.takes(key)))
    }

    /// What a player uses to get a key: the key itself, or what holds it.
    pub fn holder_of<'q>(&'q self, key: &'q Thing) -> &'q Thing {
        key.mechanism.holder.and_then(|holder| self.things.get(&holder)).unwrap_or(key)
    }

    /// Finds the keys that a player can newly get, and returns whether there were any.
    fn find_keys(&mut self, round: &Round<'_, 'c>) -> bool {
        let is_new = |id: ObjectId| self.keys.iter().all(|key| key.id != id) && self.objects.holder(id).is_none();
        let keys = self
            .things
            .iter()
            .filter(|(id, thing)| thing.mechanism.key.is_some() && is_new(**id) && !self.objects.hides(**id));
        let found: Vec<_> = keys.filter_map(|(&id, key)| self.fetch(round, id, key)).collect();
        self.keys.extend_from_slice(&found);
        !found.is_empty()
    }

    fn fetch(&self, round: &Round<'_, 'c>, id: ObjectId, key: &Thing) -> Option<FoundKey> {
        let holder = self.holder_of(key);
        let nodes: Vec<_> = holder.footholds.iter().copied().filter(|&node| round.has_reached(node)).collect();
        let (&node, mut needs) =
            (nodes.first().filter(|_| holder.can_be_worked() || key.assumption().is_some())?, None);
        let mut assumptions: Vec<_> = key.assumption().into_iter().chain(holder.assumption()).collect();
        if let Some(lock) = &holder.mechanism.lock {
            match self.key_for(round, lock, node) {
                Some(other) => {
                    needs = Some(other.id);
                    assumptions.extend_from_slice(&other.assumptions);
                }
                None => assumptions.push(holder.mechanism.bypass.as_deref()?.to_owned()),
            }
        }
        if round.may_assume {
            assumptions.extend(self.assumptions(round.network, round.paths, node).into_iter().map(|(_, text)| text));
        }
        let holder = key.mechanism.holder.unwrap_or(id);
        (round.may_assume || assumptions.is_empty()).then_some(FoundKey {
            id,
            holder,
            nodes,
            needs,
            is_certain: !round.may_assume,
            assumptions,
        })
    }

    /// The first key to `lock` that a player can bring to `node`.
    fn key_for(&self, round: &Round<'_, 'c>, lock: &Lock, node: u32) -> Option<&FoundKey> {
        self.keys.iter().find(|key| {
            let mechanism = self.foreign_keys.get(&key.id).unwrap_or_else(|| &self.things[&key.id].mechanism);
            mechanism.key.as_ref().is_some_and(|key| lock.takes(key))
                && (key.nodes.is_empty() || round.network.shortest_path(&key.nodes, node, round.ability).is_some())
        })
    }

    /// Finds the passages that a player can newly take, and returns whether there were any.
    fn find_passages(&mut self, round: &Round<'_, 'c>) -> bool {
        let mut has_found = false;
        for (index, edge) in (self.first_edge..).take(self.passages.len()).enumerate() {
            if self.passages[index].terms.is_none() && round.has_reached(round.network.graph.edges[edge as usize].from)
            {
                let (terms, race) = self.terms_of(round, edge).unzip();
                let is_banned = round.network.banned.contains(&edge) && race.flatten().is_none();
                let is_possible = race.flatten().is_none_or(|race| race.speed() <= FASTEST_RUN) && !is_banned;
                let terms = terms.filter(|terms| is_possible && (round.may_assume || terms.assumptions.is_empty()));
                has_found |= terms.is_some();
                self.passages[index].terms = terms.map(|terms| Terms { is_certain: !round.may_assume, ..terms });
                self.passages[index].race = race.flatten();
            }
        }
        has_found
    }

    fn terms_of(&self, round: &Round<'_, 'c>, edge: u32) -> Option<(Terms, Option<Race>)> {
        let passage = self.passage(edge)?;
        let Some((id, thing)) = passage.object.and_then(|id| self.things.get_key_value(&id)) else {
            return Some(Default::default());
        };
        let assumption = match passage.kind {
            PassageKind::Opening { trigger, through } => {
                return self.terms_of_opening(round, edge, (*id, trigger), through);
            }
            PassageKind::Through(_) if self.is_out_of_the_way(*id, thing) => None,
            PassageKind::Through(_) if thing.mechanism.can_be_killed => {
                Some(format!("{:?} is killed, or moves", thing.name))
            }
            PassageKind::Through(_) => Some(thing.mechanism.bypass.as_deref()?.to_owned()),
            PassageKind::Portal | PassageKind::Entrance(_) => thing.assumption(),
        };
        Some((Terms { assumptions: assumption.into_iter().collect(), ..Terms::default() }, None))
    }

    fn is_out_of_the_way(&self, id: ObjectId, gate: &Thing) -> bool {
        let shut = Behaviour::Door { starts_open: false, open_shift: Default::default() };
        gate.mechanism.role == Role::Door && self.objects.is_open(id, shut) || self.objects.hides(id)
    }

    fn terms_of_opening(
        &self,
        round: &Round<'_, 'c>,
        edge: u32,
        (door_id, trigger): (ObjectId, ObjectId),
        through: u32,
    ) -> Option<(Terms, Option<Race>)> {
        let (network, door) = (round.network, &self.things[&door_id]);
        let (from, walk) = (network.graph.edges[edge as usize].from, network.graph.edges[through as usize]);
        let mut terms = Terms::default();
        terms.assumptions.extend(self.things[&trigger].assumption().into_iter().chain(door.assumption()));
        if let Some(lock) = door.mechanism.lock.as_ref().filter(|_| !self.objects.mechanism_state(door_id).is_unlocked)
            && !lock.is_free_from(&network.position(from), &door.position)
        {
            let key = (trigger == door_id).then(|| self.key_for(round, lock, from))??;
            terms.keys.extend((!key.nodes.is_empty()).then_some(key.id));
            terms.assumptions.extend_from_slice(&key.assumptions);
        }
        terms.run =
            round.has_reached(walk.from).then(|| network.shortest_path(&[from], walk.from, round.ability))??;
        for inner in terms.run.iter().filter_map(|&edge| self.passage(edge)?.terms.as_ref()) {
            terms.keys.extend_from_slice(&inner.keys);
            terms.assumptions.extend_from_slice(&inner.assumptions);
        }
        terms.keys.sort_unstable();
        terms.keys.dedup();
        terms.assumptions.sort_unstable();
        terms.assumptions.dedup();
        terms.metres = self.length_of(network, &terms.run) + network.distance(walk.from, walk.to);

        let seconds = door.mechanism.reset_ticks.map(|ticks| Fx::int(ticks as i32) / TICKS_PER_SECOND as i32);
        // A script has failed at it, although the estimate is within the body's speed.
        let speed = if network.banned.contains(&edge) { round.speed / 2 } else { round.speed };
        let race = seconds.map(|seconds| Race { metres: terms.metres, seconds }).filter(|race| race.speed() > speed);
        terms.assumptions.extend(race.map(|Race { metres, seconds }| {
            format!("the player runs {metres:.0} m in the {seconds:.0} s before {:?} shuts", door.name)
        }));
        Some((terms, race))
    }

    /// How far a player runs along some edges, in metres.
    fn length_of(&self, network: &Network<'c>, edges: &[u32]) -> Fx {
        let is_walk = |edge: &u32| self.passage(*edge).is_none();
        let stretches =
            edges.chunk_by(|one, next| is_walk(one) && is_walk(next)).flat_map(|edges| edges.chunks(STRIDE));
        stretches.fold(Fx::ZERO, |sum, stretch| {
            let [first, last] = [stretch[0], stretch[stretch.len() - 1]].map(|edge| network.graph.edges[edge as usize]);
            let terms = self.passage(stretch[0]).and_then(|passage| passage.terms.as_ref());
            sum + terms.map_or_else(|| network.distance(first.from, last.to), |terms| terms.metres)
        })
    }
}

impl Round<'_, '_> {
    fn has_reached(&self, node: u32) -> bool {
        self.paths.costs[node as usize].is_some()
    }
}
