//! Sorts wrong answers into groups, one for each cause.
//!
//! Known faults take the cases that show them, the commonest first. What is left is split as spectrum-based fault
//! localisation does it: by the circumstance that best tells the wrong answers from the right ones.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use doorstep_formats::{Answer, Query};
use doorstep_physics::probe::Rule;

use super::circumstance::Circumstance;
use super::difference::Field;
use super::fault::Fault;

/// A fault that others can mimic is believed if one in this many of the cases that test it shows it.
const BELIEVED_ONE_IN: u64 = 5;
/// A circumstance is a cause if one in this many of its cases is wrong, and at least [`LEAST_CASES`] are.
const SUSPECT_ONE_IN: u64 = 10;
const LEAST_CASES: u64 = 3;
/// With fewer cases than this, nothing follows from most of them being wrong.
const LEAST_SAMPLE: u64 = 100;

/// The cases that went wrong for one reason.
#[derive(Clone, Debug)]
pub struct Group {
    /// A short name, for its file and for the list of accepted groups.
    pub name: String,
    /// The known fault that it is, if it is one.
    pub fault: Option<Fault>,
    /// How many cases it has.
    pub count: u64,
    /// The fields in which they differ, the commonest first.
    pub fields: Vec<Field>,
    /// The rule that best sets them apart from the other cases, if one acts in most of them.
    pub rule: Option<Rule>,
    /// The cause, in words.
    pub cause: String,
    /// Its simplest case.
    pub example: Example,
}

/// One case that went wrong.
#[derive(Clone, Debug)]
pub struct Example {
    /// The case.
    pub query: Query,
    /// Doorstep's answer.
    pub ours: Answer,
    /// The other implementation's, if it gave one.
    pub theirs: Option<Answer>,
    /// What is wrong with it, a line each.
    pub details: Vec<String>,
    /// The least is the easiest to follow.
    pub(super) complexity: usize,
}

/// All that decides which group a wrong answer goes to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Signature {
    pub fields: BTreeSet<Field>,
    pub faults: BTreeSet<Fault>,
    pub circumstances: BTreeSet<Circumstance>,
}

impl Signature {
    /// The field from which the other differences most likely follow.
    fn first_field(&self) -> Field {
        if self.fields.contains(&Field::Pos) { Field::Pos } else { self.fields.first().copied().unwrap_or(Field::Pos) }
    }

    /// A plane in the wrong frame seldom moves a body, so it must not hide a fault that does.
    fn is_explained_by(&self, fault: Fault) -> bool {
        self.faults.contains(&fault)
            && (fault != Fault::LocalPlane || self.faults.len() == 1 && self.first_field() != Field::Pos)
    }
}

/// Cases that went wrong alike.
#[derive(Clone, Debug)]
pub(super) struct Pile {
    pub count: u64,
    pub simplest: Example,
}

type Piles<'a> = Vec<(&'a Signature, &'a Pile)>;
/// How many cases, right or wrong, had each circumstance.
pub(super) type Census = BTreeMap<Circumstance, u64>;

/// The groups of `piles`, in no particular order.
pub(super) fn group(piles: &BTreeMap<Signature, Pile>, census: &Census) -> Vec<Group> {
    let mut sorter = Sorter { left: piles.iter().collect(), census: census.clone() };
    let mut known = sorter.take_known_faults();
    for (fault, taken) in &mut known {
        if let Some(spoiled) = fault.spoils() {
            taken.extend(sorter.take(|signature| signature.circumstances.contains(&spoiled)));
        }
    }
    let mut groups = sorter.take_by_circumstance(census);
    // The rest go to a known fault that they show at all.
    let local_planes = sorter.take(|signature| signature.faults.contains(&Fault::LocalPlane));
    match known.iter_mut().find(|(fault, _)| *fault == Fault::LocalPlane) {
        Some((_, taken)) => taken.extend(local_planes),
        None => known.push((Fault::LocalPlane, local_planes)),
    }
    for (fault, mut taken) in known {
        taken.extend(sorter.take(|signature| signature.faults.contains(&fault)));
        let group = describe(fault.name(), fault.cause(), &taken, census, |it| it.is_explained_by(fault));
        groups.extend(group.map(|group| Group { fault: Some(fault), ..group }));
    }
    let cause = "These have too little in common to point at one cause. Mend the other groups first.";
    groups.extend(describe(UNSORTED, cause, &sorter.left, census, |_| true));
    groups
}

/// The name of the group of what fits no other.
pub(super) const UNSORTED: &str = "unsorted";

/// The piles that are in no group yet, and the census of the cases that are in none.
struct Sorter<'a> {
    left: Piles<'a>,
    census: Census,
}

impl<'a> Sorter<'a> {
    fn count(&self, is_counted: impl Fn(&Signature) -> bool) -> u64 {
        count(&self.left, is_counted)
    }

    fn cases_with(&self, circumstance: Circumstance) -> u64 {
        self.census.get(&circumstance).copied().unwrap_or(0)
    }

    fn take(&mut self, is_taken: impl Fn(&Signature) -> bool) -> Piles<'a> {
        let taken: Piles<'a> = self.left.extract_if(.., |(signature, _)| is_taken(signature)).collect();
        for (signature, pile) in &taken {
            for circumstance in &signature.circumstances {
                self.census.entry(*circumstance).and_modify(|count| *count -= pile.count);
            }
        }
        taken
    }

    fn take_known_faults(&mut self) -> Vec<(Fault, Piles<'a>)> {
        let mut suspects: BTreeSet<_> =
            self.left.iter().flat_map(|(signature, _)| &signature.faults).copied().collect();
        suspects.retain(|&fault| self.is_common(fault) && self.stands_out(fault));
        let mut known = Vec::new();
        loop {
            let weighed =
                suspects.iter().filter(|&&fault| self.is_common(fault) && !self.is_chance(fault)).map(|&fault| {
                    // A symptom gives way to a fault that accounts for half of it.
                    let shown = self.count(|signature| signature.is_explained_by(fault));
                    (Reverse(if fault.is_symptom() { shown } else { 2 * shown }), fault)
                });
            let Some((_, fault)) = weighed.min() else { return known };
            known.push((fault, self.take(|signature| signature.is_explained_by(fault))));
        }
    }

    /// Whether enough of the cases that are left show `fault`.
    fn is_common(&self, fault: Fault) -> bool {
        let shown = self.count(|signature| signature.is_explained_by(fault));
        shown > 0 && fault.test_cases().is_none_or(|tests| shown * BELIEVED_ONE_IN >= self.cases_with(tests))
    }

    /// Whether a fault with no cases to test it shows in so few of the wrong answers that chance explains it.
    fn is_chance(&self, fault: Fault) -> bool {
        let shown = self.count(|signature| signature.is_explained_by(fault));
        fault.test_cases().is_none() && shown * LEAST_SAMPLE < self.count(|_| true)
    }

    /// Whether the cases that test `fault` show it twice as often as the others go wrong for no known reason. A
    /// port that is wrong everywhere leaves evidence of every fault.
    fn stands_out(&self, fault: Fault) -> bool {
        let (Some(tests), all) = (fault.test_cases(), self.cases_with(Circumstance::Always)) else { return true };
        let shown: Piles<'_> =
            self.left.iter().copied().filter(|(signature, _)| signature.is_explained_by(fault)).collect();
        let fields: BTreeSet<_> = shown.iter().map(|(signature, _)| signature.first_field()).collect();
        let unexplained = self.count(|it| {
            !it.circumstances.contains(&tests)
                && fields.contains(&it.first_field())
                && it.faults.iter().all(|fault| fault.is_symptom())
        });
        let (tested, others) = (self.cases_with(tests), all - self.cases_with(tests));
        all < LEAST_SAMPLE || count(&shown, |it| it.circumstances.contains(&tests)) * others >= 2 * unexplained * tested
    }

    fn take_by_circumstance(&mut self, whole_census: &Census) -> Vec<Group> {
        let (unexplained, mut groups) = (self.count(|_| true), Vec::new());
        while let Some((field, circumstance, wrong)) = self.best_suspect(unexplained) {
            let (cases, has_it) =
                (self.cases_with(circumstance), |it: &Signature| it.circumstances.contains(&circumstance));
            // The same fault shows in other fields now and then. Where they are the rule, they are another fault's.
            let takes_others = circumstance != Circumstance::Always && self.count(has_it) <= 2 * wrong;
            let taken = self.take(|it| has_it(it) && (takes_others || it.first_field() == field));
            let name = format!("{}-{}", field.name(), circumstance.name());
            let cause =
                format!("`{}` differs {}: in {wrong} of {cases} such cases.", field.name(), circumstance.clause());
            groups.extend(describe(&name, &cause, &taken, whole_census, |it| it.first_field() == field));
        }
        groups
    }

    /// A field, the circumstance in which it goes wrong, and how often. That must be a good share of the circumstance's
    /// cases, or of all the `unexplained` ones.
    fn best_suspect(&self, unexplained: u64) -> Option<(Field, Circumstance, u64)> {
        let fields: BTreeSet<_> = self.left.iter().map(|(signature, _)| signature.first_field()).collect();
        let suspects = fields.into_iter().filter_map(|field| {
            let piles: Piles<'_> = self.left.iter().copied().filter(|(it, _)| it.first_field() == field).collect();
            let (circumstance, wrong) = most_telling(&piles, &self.census, 3, |it| it != Circumstance::NearShell)?;
            let is_often_wrong = wrong >= LEAST_CASES && wrong * SUSPECT_ONE_IN >= self.cases_with(circumstance);
            (is_often_wrong || wrong * 4 > unexplained).then_some((field, circumstance, wrong))
        });
        suspects.max_by_key(|&(_, _, wrong)| wrong)
    }
}

fn count(piles: &Piles<'_>, is_counted: impl Fn(&Signature) -> bool) -> u64 {
    piles.iter().filter(|(signature, _)| is_counted(signature)).map(|(_, pile)| pile.count).sum()
}

/// How many cases of `piles` have each of the things that `of` lists for a signature.
fn count_each<T: Copy + Ord>(piles: &Piles<'_>, of: impl Fn(&Signature) -> &BTreeSet<T>) -> BTreeMap<T, u64> {
    let mut counts = BTreeMap::new();
    for (signature, pile) in piles {
        of(signature).iter().for_each(|&item| *counts.entry(item).or_default() += pile.count);
    }
    counts
}

/// Of the circumstances that at least one in `one_in` of the cases in `piles` has, the one with the highest Ochiai
/// coefficient, and how many of them have it.
fn most_telling(
    piles: &Piles<'_>,
    census: &Census,
    one_in: u64,
    is_wanted: impl Fn(Circumstance) -> bool,
) -> Option<(Circumstance, u64)> {
    let total = count(piles, |_| true);
    let counts = count_each(piles, |signature| &signature.circumstances);
    let common = counts.into_iter().filter(|&(circumstance, wrong)| wrong * one_in >= total && is_wanted(circumstance));
    // This is the coefficient's square, but for a factor that all have in common.
    common.max_by_key(|(circumstance, wrong)| (u128::from(*wrong).pow(2) << 32) / u128::from(census[circumstance]))
}

/// The group of `piles`, unless there are none. Its example is the simplest of those that are `typical`, and is one
/// in which the body ends elsewhere if any is.
fn describe(
    name: &str,
    cause: &str,
    piles: &Piles<'_>,
    census: &Census,
    typical: impl Fn(&Signature) -> bool,
) -> Option<Group> {
    let (_, simplest) = piles.iter().min_by_key(|(signature, pile)| {
        (!typical(signature), signature.first_field() != Field::Pos, pile.simplest.complexity)
    })?;
    let mut fields: Vec<_> = count_each(piles, |signature| &signature.fields).into_iter().collect();
    fields.sort_by_key(|&(_, count)| Reverse(count));
    // The check for room is a part of most other rules.
    let is_rule = |it| matches!(it, Circumstance::Rule(rule) if rule != Rule::CheckRoom);
    let rule = match most_telling(piles, census, 2, is_rule) {
        Some((Circumstance::Rule(rule), _)) => Some(rule),
        _ => None,
    };
    Some(Group {
        name: name.to_owned(),
        fault: None,
        count: count(piles, |_| true),
        fields: fields.into_iter().map(|(field, _)| field).collect(),
        rule,
        cause: cause.to_owned(),
        example: simplest.simplest.clone(),
    })
}
