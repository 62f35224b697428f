//! The search for the changes with which Doorstep gives another implementation's answers.
//!
//! Many changes give the right answer to one wrong case. What tells them apart is the other cases: a change is believed
//! only if it spoils none that is explained already, the ones that agree included. Of those that pass, the one that
//! explains the most wrong cases is added to what is believed, and the search goes on with Doorstep so changed. That is
//! how a case with two causes comes to be explained.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use doorstep_formats::{Answer, Query};
use doorstep_physics::math::Fx;
use doorstep_physics::probe::RulesFired;
use doorstep_physics::world::Owner;
use doorstep_replay::Rng;

use super::change::{Change, Dependency, Parameter};
use super::close_calls::Alternatives;
use super::difference::agree;
use super::poses::{Alteration, Objects};
use super::referee::{Referee, Ruling};

/// The search ends once this many cases have been tried in vain against every change to the rules that has no value.
const MAX_FRUITLESS_CASES: usize = 1500;
/// The most cases that are tried in vain against the changes whose value must be fitted, and the changes to the world.
const MAX_FRUITLESS_FITS: usize = 100;
/// The most changes that are believed at once.
const MAX_CHANGES: usize = 200;
/// A change may spoil one case for every so many that it explains, since two faults can cancel out.
const EXPLAINED_FOR_ONE_SPOILED: usize = 50;
/// A change must explain one of every so many wrong cases whose answer it alters. A false one that was believed would
/// hide the true one.
const ALTERED_FOR_ONE_EXPLAINED: usize = 3;
/// Each end of a fitted value's range is first sought in this many steps from the outside.
const BRACKETING_STEPS: i32 = 60;
/// How many bisections narrow each end of a fitted value's range, after the steps from the outside.
const BISECTIONS: usize = 10;
/// The most cases on which the range of a fitted value is sought.
const MAX_BRACKETING_CASES: usize = 5000;

/// A case to experiment on. One that is too close is no evidence, but may turn out to show a cause that others prove.
#[derive(Clone, Debug)]
pub(super) struct Case {
    pub query: Query,
    pub ours: Answer,
    pub theirs: Answer,
    pub ruling: Ruling,
    /// The rules that acted in our move.
    pub rules: RulesFired,
    /// The index of the referee whose world has its rules.
    pub referee: usize,
}

/// How a case stands with the changes believed so far.
#[derive(Clone, Copy, Default)]
struct Standing {
    answer: Option<Answer>,
    is_explained: bool,
    /// Every change to the rules that has no value has been tried on the case, since its answer last changed.
    is_tried: bool,
    /// Every change that `is_tried` does not cover has been tried on the case as well.
    is_fitted: bool,
}

pub(super) struct Search<'a> {
    pub referees: &'a mut [Referee],
    pub cases: &'a [Case],
    /// The changes that are believed, oldest first.
    pub believed: Vec<Change>,
    /// The objects for which a move has been sought.
    pub moved_objects: BTreeSet<Owner>,
    /// For each change that has been believed, the others that explained as many cases at the time.
    pub equals: BTreeMap<Change, Vec<Change>>,
    standings: Vec<Standing>,
    /// The cases that have each dependency, or had it with fewer changes.
    dependants: BTreeMap<Dependency, BTreeSet<usize>>,
    /// The answers of [`Self::is_explained_by_chance`], until each case is run again.
    explained_by_chance: BTreeMap<usize, bool>,
    /// The changes that have been found to spoil other cases.
    refuted: BTreeSet<Change>,
    /// The changes that explain too few of the cases that they alter, until another is believed.
    unconvincing: BTreeSet<Change>,
}

impl<'a> Search<'a> {
    /// Finds the changes that explain the most of the wrong `cases`.
    pub fn run(referees: &'a mut [Referee], cases: &'a [Case]) -> Self {
        let mut search = Self {
            referees,
            cases,
            believed: Vec::new(),
            moved_objects: BTreeSet::new(),
            equals: BTreeMap::new(),
            standings: vec![Standing::default(); cases.len()],
            dependants: BTreeMap::new(),
            explained_by_chance: BTreeMap::new(),
            refuted: BTreeSet::new(),
            unconvincing: BTreeSet::new(),
        };
        let mut wrong: Vec<_> = (0..cases.len()).filter(|&index| cases[index].ruling == Ruling::Wrong).collect();
        if wrong.is_empty() {
            return search;
        }
        (0..cases.len()).for_each(|index| search.update(index));
        // Cases come in runs of the same kind, and the search may end before it has tried them all.
        let mut rng = Rng::new(0);
        wrong.sort_by_cached_key(|_| rng.next_u64());

        let (mut fruitless_cases, mut fruitless_fits) = (0, 0);
        while search.believed.len() < MAX_CHANGES {
            let first = |is_done: fn(&Standing) -> bool| {
                wrong
                    .iter()
                    .copied()
                    .find(|&index| !search.standings[index].is_explained && !is_done(&search.standings[index]))
            };
            if fruitless_cases < MAX_FRUITLESS_CASES
                && let Some(index) = first(|standing| standing.is_tried)
            {
                search.standings[index].is_tried = true;
                let changes = search.dependencies(index).into_iter().flat_map(Dependency::changes).collect();
                fruitless_cases += usize::from(!search.believe_best(index, changes));
            } else if fruitless_fits < MAX_FRUITLESS_FITS
                && let Some(index) = first(|standing| standing.is_fitted)
            {
                search.standings[index].is_fitted = true;
                if !search.is_explained_by_chance(index) {
                    let changes = search.fitted_changes(index);
                    fruitless_fits += usize::from(!search.believe_best(index, changes));
                }
            } else {
                break;
            }
        }
        search.drop_needless_changes();
        search
    }

    /// Doorstep's answer to case `index` with `changes`.
    pub fn answer(&mut self, index: usize, changes: &[Change]) -> Option<Answer> {
        let case = &self.cases[index];
        self.referees[case.referee].answer_with(&case.query, changes)
    }

    /// Whether Doorstep with `changes` gives their answer to case `index`.
    pub fn matches(&mut self, index: usize, changes: &[Change]) -> bool {
        self.answer(index, changes).is_some_and(|answer| agree(&answer, &self.cases[index].theirs))
    }

    /// Whether `change`, beside those believed, gives the other implementation's answer to case `index`.
    pub fn explains(&mut self, change: Change, index: usize) -> bool {
        self.matches(index, &self.believed_and(change))
    }

    /// The other answers that Doorstep with `changes` could give to case `index`.
    pub fn alternatives(&mut self, index: usize, changes: &[Change]) -> Alternatives {
        let case = &self.cases[index];
        Alternatives::of(&mut self.referees[case.referee], &case.query, changes)
    }

    /// The changes believed, with `change` last and in place of any rival.
    pub fn believed_and(&self, change: Change) -> Vec<Change> {
        self.believed.iter().copied().filter(|old| !old.rivals(change)).chain([change]).collect()
    }

    /// What case `index` depends on, with the changes believed.
    pub fn dependencies(&mut self, index: usize) -> Vec<Dependency> {
        let case = &self.cases[index];
        self.referees[case.referee].trace(&case.query, &self.believed).1
    }

    /// The wrong cases with `dependency` that the changes believed do not explain.
    pub fn unexplained_cases_of(&self, dependency: Dependency) -> Vec<usize> {
        let cases = self.dependants.get(&dependency).into_iter().flatten().copied();
        cases
            .filter(|&index| self.cases[index].ruling == Ruling::Wrong && !self.standings[index].is_explained)
            .collect()
    }

    /// `alteration` of an object near case `index`, and of each wider choice of objects that includes it.
    pub fn alterations(&self, index: usize, owner: Owner, alteration: Alteration) -> Vec<Change> {
        let generated = self.referees[self.cases[index].referee].generated.get(&owner).copied();
        Objects::including(owner, generated).map(|objects| Change::Alter(objects, alteration)).collect()
    }

    /// The cases whose answer `change` may alter.
    pub fn cases_open_to(&self, change: Change) -> BTreeSet<usize> {
        let dependency = match change {
            Change::Omit(step) => Dependency::Step(step),
            Change::Skip(target) => Dependency::Surfaces(target),
            Change::Answer { rule, verdict, .. } => Dependency::Verdict(rule, verdict),
            Change::Set(Parameter::Constant(constant), _) => Dependency::Constant(constant),
            Change::Alter(objects, _) => {
                let includes =
                    |owner| self.referees.iter().any(|it| objects.includes(owner, it.generated.get(&owner).copied()));
                let altered = (self.dependants.iter())
                    .filter(|(dependency, _)| matches!(**dependency, Dependency::Object(owner) if includes(owner)));
                return altered.flat_map(|(_, cases)| cases).copied().collect();
            }
            Change::Ignore(_) | Change::Misreport(_) | Change::ShellIndoors | Change::Set(..) => Dependency::Always,
        };
        self.dependants.get(&dependency).cloned().unwrap_or_default()
    }

    /// The cases open to `change` that are not too close to call.
    fn evidence_on(&self, change: Change) -> impl Iterator<Item = usize> {
        self.cases_open_to(change).into_iter().filter(|&index| self.cases[index].ruling != Ruling::TooClose)
    }

    /// Retracts each change that later ones have made needless, the oldest first.
    fn drop_needless_changes(&mut self) {
        for change in self.believed.clone() {
            let others: Vec<_> = self.believed.iter().copied().filter(|&other| other != change).collect();
            let explained: Vec<_> =
                self.evidence_on(change).filter(|&index| self.standings[index].is_explained).collect();
            if explained.into_iter().all(|index| self.matches(index, &others)) {
                self.retract(&[change]);
            }
        }
    }

    /// Stops believing the changes that are `doubted`.
    pub fn retract(&mut self, doubted: &[Change]) {
        self.believed.retain(|change| !doubted.contains(change));
        let open: BTreeSet<_> = doubted.iter().flat_map(|&change| self.cases_open_to(change)).collect();
        open.into_iter().for_each(|index| self.update(index));
    }

    /// Doorstep's answer to case `index` with the changes believed, and whether that is theirs.
    pub fn standing(&self, index: usize) -> (Option<Answer>, bool) {
        (self.standings[index].answer, self.standings[index].is_explained)
    }

    /// The least and the greatest value of a believed change that explain all that its own value does. Not every value
    /// between them need do so.
    pub fn bracket(&mut self, change: Change) -> Option<RangeInclusive<Fx>> {
        let (value, limits) = change.fitted_value()?;
        let mut cases: Vec<_> = self.evidence_on(change).filter(|&index| self.standings[index].is_explained).collect();
        cases.sort_by_key(|&index| self.cases[index].ruling != Ruling::Wrong);
        cases.truncate(MAX_BRACKETING_CASES);
        let mut holds = |value| {
            let replace = |&old: &Change| if old == change { change.with_value(value) } else { old };
            let changes: Vec<_> = self.believed.iter().map(replace).collect();
            let spoiled = cases.iter().position(|&index| !self.matches(index, &changes));
            // A case that rules one value out is likely to rule out the next.
            spoiled.inspect(|&place| cases[..=place].rotate_right(1)).is_none()
        };
        let [low, high] = [*limits.start(), *limits.end()].map(|limit| {
            let at = |step| limit + (value - limit) * step / BRACKETING_STEPS;
            let first = (0..BRACKETING_STEPS).find(|&step| holds(at(step))).unwrap_or(BRACKETING_STEPS);
            let (mut outer, mut inner) = (at((first - 1).max(0)), at(first));
            for _ in 0..if first == 0 { 0 } else { BISECTIONS } {
                let middle = (inner + outer) / 2;
                *(if holds(middle) { &mut inner } else { &mut outer }) = middle;
            }
            inner
        });
        Some(low..=high)
    }

    /// Whether the changes believed give their answer to case `index` once a close call or rounding goes the other way.
    fn is_explained_by_chance(&mut self, index: usize) -> bool {
        if let Some(&known) = self.explained_by_chance.get(&index) {
            return known;
        }
        let is_explained = self.alternatives(index, &self.believed.clone()).include(&self.cases[index].theirs);
        *self.explained_by_chance.entry(index).or_insert(is_explained)
    }

    /// Whether other objects are believed to be altered in the same way, so that one fault may be behind both.
    fn is_familiar(&self, change: Change) -> bool {
        let kind = |change: Change| match change {
            Change::Alter(_, alteration) => Some(alteration.with_value(Fx::ZERO)),
            _ => None,
        };
        kind(change).is_some() && self.believed.iter().any(|&old| kind(old) == kind(change))
    }

    /// Of the `changes` that explain case `index`, believes the one that explains the most cases. Returns whether any
    /// passed its test.
    fn believe_best(&mut self, index: usize, changes: Vec<Change>) -> bool {
        let mut passed = Vec::new();
        for change in BTreeSet::from_iter(changes) {
            if !self.refuted.contains(&change) && !self.unconvincing.contains(&change) && self.explains(change, index) {
                passed.extend(self.test(change).map(|score| (Reverse(score), !self.is_familiar(change), change)));
            }
        }
        let Some(&(top, _, best)) = passed.iter().min() else { return false };
        self.equals.insert(best, passed.iter().filter(|it| it.0 == top && it.2 != best).map(|it| it.2).collect());
        self.believed = self.believed_and(best);
        self.unconvincing.clear();
        self.cases_open_to(best).into_iter().for_each(|index| self.update(index));
        true
    }

    /// How many more cases `change` explains than it spoils, unless it misses or spoils too many.
    fn test(&mut self, change: Change) -> Option<usize> {
        let changes = self.believed_and(change);
        let (explained, open): (Vec<_>, Vec<_>) =
            self.evidence_on(change).partition(|&index| self.standings[index].is_explained);
        let (mut altered, mut gained, mut spoiled) = (0, 0, 0);
        for index in open {
            let (Some(before), Some(after)) = (self.standings[index].answer, self.answer(index, &changes)) else {
                continue;
            };
            if !agree(&after, &self.cases[index].theirs) {
                altered += usize::from(!agree(&before, &after));
            // A slight turn or another constant can tip a close call, which would be no evidence of it.
            } else if !(change.is_tailored() && self.is_explained_by_chance(index)) {
                (altered, gained) = (altered + 1, gained + 1);
            }
        }
        if gained == 0 || gained * ALTERED_FOR_ONE_EXPLAINED < altered {
            self.unconvincing.insert(change);
            return None;
        }
        for index in explained {
            if !self.matches(index, &changes) && !self.alternatives(index, &changes).include(&self.cases[index].theirs)
            {
                spoiled += 1;
                if spoiled * EXPLAINED_FOR_ONE_SPOILED > gained {
                    self.refuted.insert(change);
                    return None;
                }
            }
        }
        Some(gained - spoiled)
    }

    /// Runs case `index` again, after the changes believed have changed.
    fn update(&mut self, index: usize) {
        let case = &self.cases[index];
        let (answer, dependencies) = self.referees[case.referee].trace(&case.query, &self.believed);
        for dependency in dependencies {
            self.dependants.entry(dependency).or_default().insert(index);
        }
        self.explained_by_chance.remove(&index);
        if answer != self.standings[index].answer {
            let is_explained = answer.is_some_and(|answer| agree(&answer, &case.theirs));
            self.standings[index] = Standing { answer, is_explained, is_tried: false, is_fitted: false };
        }
    }
}
