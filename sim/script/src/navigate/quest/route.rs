//! Turns a path into the legs that a body follows, with a detour for each key that it needs.

use doorstep_physics::math::Hasher;
use doorstep_physics::world::ObjectId;

use super::{FoundKey, PassageKind, Quest};
use crate::navigate::graph::{Direction, Paths, RequiredSkill};
use crate::navigate::network::{Action, Leg, Network};

/// The paths from this many sets of keys are remembered.
const MAX_TREES: usize = 32;
/// What stands for the edge of a leg that fetches a key.
const NO_EDGE: u32 = u32::MAX;

impl<'c> Quest<'c> {
    /// The source and the legs of a way to `node`, which the certain `paths` from `starts` lead to.
    pub fn route(
        &mut self,
        network: &Network<'c>,
        (starts, paths): (&[u32], &Paths),
        ability: RequiredSkill,
        node: u32,
    ) -> Option<(u32, Vec<Leg<'c>>)> {
        let (source, edges) = network.path_to(paths, node);
        let mut wanted: Vec<_> = edges.iter().flat_map(|&edge| self.keys_of(edge)).copied().collect();
        if wanted.is_empty() {
            return Some((source, self.legs(network, &edges, 0)));
        }
        // A key comes after the one that opens its chest.
        for key in self.keys.iter().rev() {
            wanted.extend(key.needs.filter(|_| wanted.contains(&key.id)));
        }
        let (mut taken, mut sources, mut first_source, mut legs) = (Vec::new(), starts.to_vec(), None, Vec::new());
        loop {
            self.grow_tree(network, &sources, ability, &taken);
            let tree = &self.trees[&taken];
            let errand =
                if tree.costs[node as usize].is_some() { None } else { Some(self.next_key(tree, &taken, &wanted)?) };
            let (source, edges) = network.path_to(tree, errand.map_or(node, |(_, at)| at));
            legs.extend(self.legs(network, &edges, digest(&taken)));
            let first_source = *first_source.get_or_insert(source);
            let Some((key, at)) = errand else { return Some((first_source, legs)) };
            taken.push(key.id);
            let action = Some(Action::Take(key.holder));
            legs.push(Leg { action, keys: digest(&taken), ..network.leg(NO_EDGE, at, None) });
            sources = vec![at];
        }
    }

    fn keys_of(&self, edge: u32) -> &[ObjectId] {
        self.passage(edge).and_then(|passage| passage.terms.as_ref()).map_or(&[], |terms| &terms.keys)
    }

    fn grow_tree(&mut self, network: &Network<'c>, sources: &[u32], ability: RequiredSkill, taken: &[ObjectId]) {
        if self.trees.contains_key(taken) {
            return;
        } else if self.trees.len() >= MAX_TREES {
            self.trees.clear();
        }
        let tree = network.graph.search(sources, Direction::Forward, |number, edge| {
            network.allows(number, edge, ability) && self.keys_of(number).iter().all(|key| taken.contains(key))
        });
        self.trees.insert(taken.to_vec(), tree);
    }

    /// The key to fetch next, and the node from which. One that the way is known to need comes first.
    fn next_key(&self, tree: &Paths, taken: &[ObjectId], wanted: &[ObjectId]) -> Option<(&FoundKey, u32)> {
        let is_held = |id: ObjectId| taken.contains(&id) || self.held.iter().any(|key| key.id == id);
        let keys = self.keys.iter().filter(|key| key.is_certain && !is_held(key.id) && key.needs.is_none_or(is_held));
        let nearest = |key: &FoundKey| key.nodes.iter().filter_map(|&at| Some((tree.costs[at as usize]?, at))).min();
        keys.filter_map(|key| Some((key, nearest(key)?.1))).min_by_key(|(key, _)| !wanted.contains(&key.id))
    }

    /// `keys` is the digest of the keys that have been fetched.
    fn legs(&self, network: &Network<'c>, edges: &[u32], keys: u64) -> Vec<Leg<'c>> {
        let mut legs = Vec::new();
        for &edge in edges {
            let first = legs.len();
            self.expand(network, edge, &mut legs);
            let last = legs.len() - 1;
            for (leg, index) in legs[first..].iter_mut().zip(first..) {
                (leg.edge, leg.keys, leg.ends_edge) = (edge, keys, index == last);
            }
        }
        legs
    }

    /// The run to a door has only passages that were found before that door's, so this ends.
    fn expand(&self, network: &Network<'c>, edge: u32, legs: &mut Vec<Leg<'c>>) {
        let ends = network.graph.edges[edge as usize];
        let Some(passage) = self.passage(edge) else {
            return legs.push(network.leg(edge, ends.to, network.detour_of(edge)));
        };
        let acting = |node, action| Leg { action, ..network.leg(edge, node, None) };
        match passage.kind {
            PassageKind::Through(way) => legs.push(network.leg(edge, ends.to, way.detour.as_deref())),
            PassageKind::Portal => legs.push(acting(ends.to, passage.object.map(Action::Enter))),
            PassageKind::Entrance(at) => legs.push(acting(ends.to, Some(Action::Teleport(at)))),
            PassageKind::Opening { trigger, through } => {
                let terms = passage.terms.clone().unwrap_or_default();
                legs.push(acting(
                    ends.from,
                    passage.object.map(|door| Action::Open { trigger, door, metres: terms.metres }),
                ));
                terms.run.into_iter().chain([through]).for_each(|edge| self.expand(network, edge, legs));
            }
        }
    }
}

fn digest(keys: &[ObjectId]) -> u64 {
    let mut hasher = Hasher::default();
    hasher.list(keys, |hasher, key| hasher.word(key.0));
    if keys.is_empty() { 0 } else { hasher.finish() }
}
