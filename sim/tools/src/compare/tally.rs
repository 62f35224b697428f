//! Counts judgements, in memory that does not grow with their number.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use doorstep_formats::{Answer, Query};
use doorstep_physics::math::Vec3;
use doorstep_physics::transition::Mover;

use super::circumstance::Circumstance;
use super::difference::Field;
use super::fault::Fault;
use super::grouping::{Census, Example, Group, Pile, Signature, UNSORTED, group};
use super::judgement::{Judgement, Ruling};

/// Beyond this many kinds of wrong answer, new kinds are not told apart by their circumstances.
const MAX_PILES: usize = 20_000;
/// Each optional part of a case weighs as much against it as this many events of its move.
const PART_WEIGHT: usize = 20;

/// Why a case got no answer that could be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mishap {
    /// The program ended.
    Crashed,
    /// It did not answer in time.
    Hung,
    /// It printed something else.
    Noise,
    /// Its answer is incomplete, beyond all bounds, or for another case.
    Nonsense,
    /// It answered with an error.
    Declined,
    /// A file of answers has none for the case.
    Unanswered,
}

impl Mishap {
    fn name_and_cause(self) -> (&'static str, &'static str) {
        match self {
            Self::Crashed => ("crashed", "The port crashed, or ended before it had answered."),
            Self::Hung => ("hung", "The port hung: no answer came in time. It must flush its output after each line."),
            Self::Noise => ("noise", "The port printed noise in place of an answer. Logs belong on standard error."),
            Self::Nonsense => ("nonsense", "The port answered nonsense."),
            Self::Declined => ("declined", "The port answered with an error."),
            Self::Unanswered => ("unanswered", "The file of answers has none for these cases."),
        }
    }
}

/// The judgements of many cases.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// How many cases there were. Each has agreed, was too close to call, or is in one group.
    pub cases: u64,
    /// How many agreed.
    pub agreed: u64,
    /// How many were too close to call.
    pub too_close: u64,
    /// The fields that every answer left out, once there has been one.
    never_given: Option<BTreeSet<Field>>,
    census: Census,
    piles: BTreeMap<Signature, Pile>,
    mishaps: BTreeMap<Mishap, Pile>,
}

impl Tally {
    /// Counts a case that was answered.
    pub fn add(&mut self, query: &Query, judgement: &Judgement) {
        self.cases += 1;
        let absent: BTreeSet<_> = Field::absent_from(&judgement.theirs).collect();
        self.never_given = Some(self.never_given.as_ref().map_or_else(|| absent.clone(), |so_far| so_far & &absent));
        match &judgement.ruling {
            Ruling::TooClose => return self.too_close += 1,
            Ruling::Agreed => self.agreed += 1,
            Ruling::Wrong(disagreement) => {
                let mut signature = Signature {
                    fields: judgement.differences.iter().map(|difference| difference.field).collect(),
                    faults: disagreement.faults.clone(),
                    circumstances: judgement.circumstances.clone(),
                };
                if self.piles.len() >= MAX_PILES && !self.piles.contains_key(&signature) {
                    signature.circumstances = [Circumstance::Always].into();
                }
                let example = Example {
                    query: query.clone(),
                    ours: judgement.ours,
                    theirs: Some(judgement.theirs),
                    details: judgement.details(),
                    complexity: optional_parts(query) * PART_WEIGHT + judgement.length,
                };
                add_to(self.piles.entry(signature), example);
            }
        }
        judgement.circumstances.iter().for_each(|&circumstance| *self.census.entry(circumstance).or_default() += 1);
    }

    /// Counts a case that was not answered. `details` tell what happened.
    pub fn add_mishap(&mut self, query: &Query, ours: Answer, mishap: Mishap, details: Vec<String>) {
        self.cases += 1;
        let example = Example { query: query.clone(), ours, theirs: None, details, complexity: optional_parts(query) };
        add_to(self.mishaps.entry(mishap), example);
    }

    /// The fields that no answer gave, and that were therefore never compared.
    pub fn not_compared(&self) -> Vec<Field> {
        self.never_given.iter().flatten().copied().collect()
    }

    /// The groups, worst first: known faults, from which the others may follow, and then the rest, each by size. Those in
    /// which only a normal differs come last.
    pub fn groups(&self) -> Vec<Group> {
        let mut groups = group(&self.piles, &self.census);
        groups.extend(self.mishaps.iter().map(|(mishap, pile)| {
            let ((name, cause), example) = (mishap.name_and_cause(), pile.simplest.clone());
            Group {
                name: name.into(),
                fault: None,
                count: pile.count,
                fields: Vec::new(),
                rule: None,
                cause: cause.into(),
                example,
            }
        }));
        let is_normal = |field: &Field| matches!(field, Field::CollisionNormal | Field::SlidingNormal);
        groups.sort_by_key(|group| {
            let is_slight = !group.fields.is_empty() && group.fields.iter().all(is_normal);
            (group.name == UNSORTED, is_slight, group.fault.is_none_or(Fault::is_symptom), Reverse(group.count))
        });
        groups
    }
}

fn add_to<K: Ord>(entry: Entry<'_, K, Pile>, example: Example) {
    match entry {
        Entry::Vacant(place) => drop(place.insert(Pile { count: 1, simplest: example })),
        Entry::Occupied(pile) => {
            let pile = pile.into_mut();
            pile.count += 1;
            if example.complexity < pile.simplest.complexity {
                pile.simplest = example;
            }
        }
    }
}

fn optional_parts(query: &Query) -> usize {
    let body = &query.body;
    let parts = [
        body.velocity != Vec3::ZERO,
        body.sliding_normal.is_some(),
        body.stall > 0,
        query.mover != Mover::HUMAN,
        !query.doors.is_empty(),
    ];
    parts.into_iter().filter(|&is_there| is_there).count()
}
