//! The places and rules that walkers have reached, and the bodies saved there to start from again.

use std::collections::BTreeMap;

use doorstep_physics::math::Vec3;
use doorstep_physics::probe::{Rule, RulesFired};
use doorstep_physics::transition::Body;
use doorstep_physics::world::CellId;

use doorstep_replay::Rng;

/// No more bodies are saved than this, about 200 MB of them.
const MAX_SAVED: usize = 1 << 20;
/// Of this many saved bodies drawn at random, the one that has been started from least is taken.
const CANDIDATES: u32 = 4;

/// A cube of one cell: 1 m across among solids, and 8 m in the open. Height counts for less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cube {
    pub cell: CellId,
    cube: [i16; 3],
    among_solids: bool,
}

impl Cube {
    #[inline]
    pub fn new(cell: CellId, feet: Vec3, among_solids: bool) -> Self {
        let [x, y, z] = feet.to_array().map(|part| part.floor() as i16);
        Self { cell, cube: if among_solids { [x, y, z >> 1] } else { [x >> 3, y >> 3, 0] }, among_solids }
    }
}

/// A body that came to a new place, or met a rule that was new there.
pub(super) struct Novelty {
    pub place: Cube,
    pub rules: RulesFired,
    pub body: Body,
}

/// Saved bodies are drawn by group, so that a small room or a rare rule gets as many walks as a large or common one.
#[derive(Default)]
struct Groups<K> {
    numbers: BTreeMap<K, usize>,
    members: Vec<Vec<u32>>,
}

impl<K: Ord> Groups<K> {
    fn add(&mut self, key: K, saved: u32) {
        let number = *self.numbers.entry(key).or_insert(self.members.len());
        if number == self.members.len() {
            self.members.push(Vec::new());
        }
        self.members[number].push(saved);
    }
}

#[derive(Default)]
pub(super) struct Archive {
    rules_at: BTreeMap<Cube, RulesFired>,
    bodies: Vec<Body>,
    /// How many walks each body has started.
    walks: Vec<u32>,
    /// The bodies that were saved among solids, by cell.
    by_cell: Groups<u32>,
    by_rule: Groups<u32>,
    in_the_open: Vec<u32>,
}

impl Archive {
    /// The rules that have acted at `place`, if anyone has been there.
    #[inline]
    pub fn rules_at(&self, place: &Cube) -> Option<RulesFired> {
        self.rules_at.get(place).copied()
    }

    /// Saves the body, unless another has since reached the same place with the same rules.
    pub fn add(&mut self, Novelty { place, rules, body }: Novelty) {
        let known = self.rules_at(&place);
        let all = known.unwrap_or_default().union(rules);
        if known == Some(all) || self.bodies.len() >= MAX_SAVED {
            return;
        }
        let saved = self.bodies.len() as u32;
        self.rules_at.insert(place, all);
        self.bodies.push(body);
        self.walks.push(0);
        if place.among_solids {
            self.by_cell.add(place.cell.0, saved);
        } else {
            self.in_the_open.push(saved);
        }
        // These rules act in every stride on open ground, and would crowd out the rest.
        let is_plain = |rule| matches!(rule, Rule::SubStep | Rule::Terrain | Rule::Lift | Rule::StepDown);
        for rule in rules.iter().filter(|&rule| !is_plain(rule) && !known.is_some_and(|known| known.contains(rule))) {
            self.by_rule.add(rule as u32, saved);
        }
    }

    /// The body to start the next walk from.
    pub fn draw(&mut self, rng: &mut Rng) -> Option<Body> {
        let group = match rng.below(8) {
            0..=3 => rng.pick(&self.by_cell.members),
            4..=6 => rng.pick(&self.by_rule.members),
            _ => None,
        };
        let group = group.or(Some(&self.in_the_open).filter(|open| !open.is_empty()));
        let group = group.or_else(|| rng.pick(&self.by_cell.members))?;
        let candidates = (0..CANDIDATES).filter_map(|_| rng.pick(group)).map(|&saved| saved as usize);
        let saved = candidates.min_by_key(|&saved| self.walks[saved])?;
        self.walks[saved] = self.walks[saved].saturating_add(1);
        Some(self.bodies[saved])
    }
}
