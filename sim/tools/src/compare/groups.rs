//! Sorting the wrong answers by the change that explains each, once the search has ended.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use doorstep_formats::{Answer, Query};
use doorstep_physics::math::Vec3;
use doorstep_physics::probe::Rule;
use doorstep_physics::transition::Mover;
use serde_json::Value;

use super::change::Change;
use super::difference::{Difference, Field, agree, differences, differing_fields};
use super::referee::Ruling;
use super::search::{Case, Search};
use super::words::{self, Name};

/// A cause must give their answer in at least two of three cases whose answer it changes. Other faults spoil the rest.
const LEAST_SHARE_EXPLAINED: (usize, usize) = (2, 3);
/// Some value of a number can mimic part of another fault, so a number must explain nine in ten.
const LEAST_SHARE_FOR_A_NUMBER: (usize, usize) = (9, 10);
/// While many cases are unexplained, some change will explain a few by chance. So a cause needs this many cases.
const SURE_CASES: usize = 20;
/// A cause with fewer than `SURE_CASES` cases needs one case for every so many that are unexplained.
const UNEXPLAINED_FOR_ONE_CASE: usize = 4;
/// A fitted value, or a change to one part of the world, can be made to suit one case or two, so each needs this many on average.
const CASES_FOR_A_VALUE: usize = 3;

/// At most this many changes in other functions that explain a group as well are told.
const MAX_EQUALS_TOLD: usize = 3;

/// Cases that went wrong in the same way.
#[derive(Clone, Debug)]
pub struct Group {
    /// The group's name, which is the same in every run.
    pub name: String,
    /// The ids of the group's cases, in the order in which they were asked.
    pub ids: Vec<Value>,
    /// The fields that differ in any of its cases, the commonest first.
    pub fields: Vec<Field>,
    /// The rule that acts in the group's cases much more often than in those that agree, if there is one.
    pub rule: Option<Rule>,
    /// Doorstep, changed as the cause says, gives their answers.
    pub proved: bool,
    /// What is wrong and what is right. If it is not proved, it says so.
    pub cause: String,
    /// The game's names for the functions in which to look.
    pub functions: Vec<&'static str>,
    /// The particulars of a proved cause, such as each object that differs, or else what its cases have in common.
    pub details: Vec<String>,
    /// A typical one of its cases.
    pub example: Example,
}

/// One case of a group.
#[derive(Clone, Debug)]
pub struct Example {
    /// The case.
    pub query: Query,
    /// Doorstep's answer.
    pub ours: Answer,
    /// The other answer, if there was one.
    pub theirs: Option<Answer>,
    /// How the two differ and where their body ended, or else what happened in place of an answer.
    pub evidence: Vec<String>,
}

/// The cases that do not agree, sorted. Those that are in neither list are too close to call.
#[derive(Default)]
struct Sorting {
    /// For each explained case, the changes that it shows. The first is the one that it is listed under.
    explained: BTreeMap<usize, Vec<Change>>,
    unexplained: Vec<usize>,
}

impl Search<'_> {
    /// The groups. A wrong case that is in none has turned out to be too close to call.
    pub fn into_groups(mut self) -> Vec<Group> {
        let sorting = loop {
            let sorting = self.sort();
            let doubted = self.doubted(&sorting);
            if doubted.is_empty() {
                break sorting;
            }
            self.retract(&doubted);
        };
        let mut by_name = BTreeMap::<Name, Vec<usize>>::new();
        for (&index, changes) in &sorting.explained {
            by_name.entry(words::name(changes[0])).or_default().push(index);
        }
        let mut groups: Vec<_> = by_name.iter().map(|(name, cases)| self.proved_group(name, cases, &sorting)).collect();

        let mut by_symptom = BTreeMap::<_, Vec<usize>>::new();
        for &index in &sorting.unexplained {
            by_symptom.entry(words::unexplained(self.fields(index)[0])).or_default().push(index);
        }
        groups.extend(by_symptom.into_iter().map(|((name, cause), cases)| Group {
            name: name.into(),
            cause: cause.into(),
            details: Vec::from_iter(self.common_rule(&cases).map(|(rule, wrong, right)| {
                format!("In our moves, the rule `{rule}` acts in {wrong}% of these cases, and in {right}% of those that agree.")
            })),
            ..self.group(&cases, &cases)
        }));
        groups
    }

    fn fields(&self, index: usize) -> Vec<Field> {
        differing_fields(&self.cases[index].ours, &self.cases[index].theirs).collect()
    }

    fn sort(&mut self) -> Sorting {
        let (mut sorting, believed) = (Sorting::default(), self.believed.clone());
        if self.cases.iter().all(|case| case.ruling != Ruling::Wrong) {
            return sorting;
        }
        let open: Vec<_> = believed.iter().map(|&change| (change, self.cases_open_to(change))).collect();
        for index in (0..self.cases.len()).filter(|&index| self.cases[index].ruling != Ruling::Agreed) {
            let (Case { ours, theirs, ruling, .. }, (answer, is_exact)) = (&self.cases[index], self.standing(index));
            let answer = answer.unwrap_or(*ours);
            // A case whose answer the changes do not alter shows none of them, whatever they lead to after a close call.
            let is_altered = !agree(&answer, ours);
            if *ruling == Ruling::TooClose && !(is_altered && is_exact) {
                continue;
            }
            if !is_exact {
                let alternatives = self.alternatives(index, &believed);
                if !is_altered && (alternatives.include(theirs) || alternatives.leave_in_doubt(&answer, theirs)) {
                    continue;
                } else if !alternatives.include(theirs) {
                    sorting.unexplained.push(index);
                    continue;
                }
            }
            let relevant: Vec<_> = open.iter().filter(|(_, cases)| cases.contains(&index)).map(|it| it.0).collect();
            match self.changes_shown(index, &relevant, &answer) {
                shown if *ruling == Ruling::TooClose && shown.iter().any(|change| change.is_tailored()) => {}
                shown if shown.is_empty() => sorting.unexplained.push(index),
                shown => drop(sorting.explained.insert(index, shown)),
            }
        }
        // A change that matters only after another has acted must have a group too, or nobody would hear of it.
        for change in believed {
            if sorting.explained.values().all(|shown| words::name(shown[0]) != words::name(change)) {
                for shown in sorting.explained.values_mut() {
                    shown.sort_by_key(|&other| other != change);
                }
            }
        }
        sorting
    }

    /// The `relevant` changes that matter to `answer`, which is Doorstep's answer to case `index` with all of them.
    /// First come those that move the body by themselves, then those that alter another field, and last those that
    /// matter only after another has acted.
    fn changes_shown(&mut self, index: usize, relevant: &[Change], answer: &Answer) -> Vec<Change> {
        let ours = self.cases[index].ours;
        let mut shown = Vec::new();
        for &change in relevant {
            let others: Vec<_> = relevant.iter().copied().filter(|&other| other != change).collect();
            let is_needed = self.answer(index, &others).is_none_or(|without| !agree(&without, answer));
            let alone = self.answer(index, &[change]).filter(|alone| !agree(&ours, alone));
            if is_needed || alone.is_some() {
                let moves_body = alone.is_some_and(|alone| Field::Pos.differs(&ours, &alone));
                shown.push(((alone.is_none(), !is_needed, !moves_body), change));
            }
        }
        shown.sort_by_key(|&(rank, _)| rank);
        shown.into_iter().map(|(_, change)| change).collect()
    }

    /// The believed changes that the cases do not bear out well enough to be called proved.
    fn doubted(&mut self, sorting: &Sorting) -> Vec<Change> {
        let mut by_name = BTreeMap::<Name, Vec<Change>>::new();
        let mut doubted = Vec::new();
        for &change in &self.believed {
            if sorting.explained.values().any(|shown| shown.contains(&change)) {
                by_name.entry(words::name(change)).or_default().push(change);
            } else {
                doubted.push(change);
            }
        }
        for changes in by_name.values() {
            let shows_it = |&(&index, shown): &(&usize, &Vec<Change>)| {
                self.cases[index].ruling == Ruling::Wrong && shown.iter().any(|change| changes.contains(change))
            };
            let explained = sorting.explained.iter().filter(shows_it).count();
            // Any unexplained case that a number has a say in counts against it, whether or not their value alters the case.
            let (trials, (least, of)) = match changes[..] {
                [change @ Change::Set(parameter, _)] => {
                    let ends = [*parameter.range().start(), *parameter.range().end()];
                    (ends.map(|end| vec![change.with_value(end)]).into(), LEAST_SHARE_FOR_A_NUMBER)
                }
                _ => (vec![changes.clone()], LEAST_SHARE_EXPLAINED),
            };
            let is_missed = |&&index: &&usize| {
                let ours = self.cases[index].ours;
                trials.iter().any(|changes| self.answer(index, changes).is_some_and(|answer| !agree(&ours, &answer)))
            };
            let missed = sorting.unexplained.iter().filter(is_missed).count();
            let values = changes.iter().filter(|it| it.is_tailored()).count();
            let is_proved = explained * of >= (explained + missed) * least
                && (explained >= SURE_CASES || explained * UNEXPLAINED_FOR_ONE_CASE >= sorting.unexplained.len())
                && explained >= values * CASES_FOR_A_VALUE;
            if !is_proved {
                doubted.extend(changes);
            }
        }
        doubted
    }

    fn proved_group(&mut self, name: &Name, cases: &[usize], sorting: &Sorting) -> Group {
        // Each change of this name with the cases that show it, the commonest first.
        let mut shown_by = BTreeMap::<Change, Vec<usize>>::new();
        for (&index, shown) in &sorting.explained {
            for &change in shown.iter().filter(|&&change| words::name(change) == *name) {
                shown_by.entry(change).or_default().push(index);
            }
        }
        let mut shown_by: Vec<_> = shown_by.into_iter().collect();
        shown_by.sort_by_key(|(_, cases)| Reverse(cases.len()));

        let mut descriptions = shown_by
            .iter()
            .enumerate()
            .map(|(place, (change, cases))| self.describe(*change, cases, place == 0))
            .collect::<Vec<_>>();
        let functions = BTreeSet::from_iter(shown_by.iter().flat_map(|(change, _)| words::functions(*change)));
        let first = descriptions.remove(0);
        let equals = self.equals[&shown_by[0].0]
            .iter()
            .filter(|&&other| words::functions(other).any(|it| !functions.contains(it)));
        descriptions.extend(equals.filter_map(|&other| words::equally_good(other)).take(MAX_EQUALS_TOLD));
        let has_one_cause = |index: &usize| sorting.explained[index].iter().all(|&change| words::name(change) == *name);
        let pure: Vec<_> = cases.iter().copied().filter(has_one_cause).collect();
        Group {
            name: name.clone(),
            proved: true,
            cause: words::with_functions(&first, &functions),
            functions: functions.into_iter().collect(),
            details: descriptions,
            ..self.group(cases, if pure.is_empty() { cases } else { &pure })
        }
    }

    /// A group of `cases` with no name or cause, whose example is one of the `typical`: the simplest of those that differ
    /// in the commonest way.
    fn group(&mut self, cases: &[usize], typical: &[usize]) -> Group {
        let (mut by_field, mut by_fields) = (BTreeMap::<Field, usize>::new(), BTreeMap::<Vec<Field>, usize>::new());
        cases.iter().flat_map(|&index| self.fields(index)).for_each(|field| *by_field.entry(field).or_default() += 1);
        typical.iter().for_each(|&index| *by_fields.entry(self.fields(index)).or_default() += 1);
        let mut fields: Vec<_> = by_field.keys().copied().collect();
        fields.sort_by_key(|field| Reverse(by_field[field]));

        let rank = |&&index: &&usize| (Reverse(by_fields[&self.fields(index)]), complexity(&self.cases[index]));
        let Case { query, ours, theirs, referee, .. } = &self.cases[*typical.iter().min_by_key(rank).expect("a case")];
        let mut evidence: Vec<_> = differences(ours, theirs).iter().map(Difference::to_string).collect();
        evidence.extend(self.referees[*referee].evidence(query, theirs));
        Group {
            name: String::new(),
            ids: cases.iter().map(|&index| self.cases[index].query.id.clone()).collect(),
            fields,
            rule: self.common_rule(cases).map(|(rule, ..)| rule),
            proved: false,
            cause: String::new(),
            functions: Vec::new(),
            details: Vec::new(),
            example: Example { query: query.clone(), ours: *ours, theirs: Some(*theirs), evidence },
        }
    }

    /// The rule that best sets `cases` apart from those that agree, with the percentage of each in which it acts.
    fn common_rule(&self, cases: &[usize]) -> Option<(Rule, usize, usize)> {
        let agreed: Vec<_> =
            (0..self.cases.len()).filter(|&index| self.cases[index].ruling == Ruling::Agreed).collect();
        let percent = |cases: &[usize], rule| {
            (100 * cases.iter().filter(|&&index| self.cases[index].rules.contains(rule)).count())
                .checked_div(cases.len())
        };
        let shares = Rule::ALL.iter().filter_map(|&rule| Some((rule, percent(cases, rule)?, percent(&agreed, rule)?)));
        shares.filter(|&(_, wrong, right)| wrong >= right + 25).max_by_key(|&(_, wrong, right)| wrong - right)
    }
}

/// How much a reader has to take in: the optional parts of the case, and the rules that act in it.
fn complexity(Case { query, rules, .. }: &Case) -> usize {
    let parts = [
        query.body.velocity != Vec3::ZERO,
        query.body.sliding_normal.is_some(),
        query.body.stall > 0,
        query.mover != Mover::HUMAN,
        !query.doors.is_empty(),
        query.motion().length() > query.mover.foot.radius,
    ];
    2 * parts.into_iter().filter(|&is_there| is_there).count() + rules.iter().count()
}
