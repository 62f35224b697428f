//! Gathers the judgements of many cases, and explains them at the end.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use doorstep_formats::{Answer, Query};

use super::difference::{Difference, Field};
use super::groups::{Example, Group};
use super::referee::{Judgement, Referee, Ruling};
use super::search::{Case, Search};

/// A cause is tested against at most this many of the cases that agree.
const MAX_AGREED_KEPT: u64 = 20_000;
/// At most this many wrong cases are experimented on. Of the rest only the id is kept.
const MAX_WRONG_KEPT: u64 = 100_000;

/// Why a case got no answer that could be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mishap {
    /// The program ended.
    Crashed,
    /// The program did not answer in time.
    Hung,
    /// The program printed something else.
    Noise,
    /// The answer is incomplete, beyond all bounds, or for another case.
    Nonsense,
    /// The program answered with an error.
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
    cases: u64,
    agreed: u64,
    too_close: u64,
    wrong: u64,
    /// The fields that every answer left out, once there has been one.
    never_given: Option<BTreeSet<Field>>,
    /// The cases to experiment on.
    kept: Vec<Case>,
    /// The wrong cases that there was no room for.
    overflow: Option<Group>,
    mishaps: BTreeMap<Mishap, Group>,
}

/// What a comparison came to.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// How many cases there were. Each has agreed, was too close to call, or is in one group.
    pub cases: u64,
    /// How many agreed.
    pub agreed: u64,
    /// How many were too close to call.
    pub too_close: u64,
    /// How many were answered wrongly. The other cases in groups got no answer.
    pub wrong: u64,
    /// The fields that no answer gave, and that were therefore never compared.
    pub not_compared: Vec<Field>,
    /// The groups, worst first: those in which the body ends elsewhere, then the others, and last those with no answer.
    pub groups: Vec<Group>,
}

impl Tally {
    /// Whether no case has been added.
    pub fn is_empty(&self) -> bool {
        self.cases == 0
    }

    /// Counts a case that was answered.
    pub fn add(&mut self, query: &Query, judgement: &Judgement) {
        let Judgement { ours, theirs, ruling, is_rounding, rules, .. } = *judgement;
        self.cases += 1;
        let absent: BTreeSet<_> = Field::absent_from(&theirs).collect();
        self.never_given = Some(self.never_given.as_ref().map_or_else(|| absent.clone(), |so_far| so_far & &absent));
        let (count, most) = match ruling {
            Ruling::TooClose if is_rounding => return self.too_close += 1,
            Ruling::TooClose => (&mut self.too_close, MAX_AGREED_KEPT),
            Ruling::Agreed => (&mut self.agreed, MAX_AGREED_KEPT),
            Ruling::Wrong => (&mut self.wrong, MAX_WRONG_KEPT),
        };
        *count += 1;
        if *count <= most {
            self.kept.push(Case { query: query.clone(), ours, theirs, ruling, rules, referee: 0 });
        } else if ruling == Ruling::Wrong {
            let overflow = self.overflow.get_or_insert_with(|| {
                let evidence = judgement.differences.iter().map(Difference::to_string).collect();
                let cause = format!("Only the first {MAX_WRONG_KEPT} wrong answers are examined. Ask fewer cases.");
                unproved("not-examined", &cause, Example { query: query.clone(), ours, theirs: Some(theirs), evidence })
            });
            overflow.ids.push(query.id.clone());
        }
    }

    /// Counts a case that was not answered. `evidence` tells what happened.
    pub fn add_mishap(&mut self, query: &Query, ours: Answer, mishap: Mishap, evidence: Vec<String>) {
        self.cases += 1;
        let group = self.mishaps.entry(mishap).or_insert_with(|| {
            let (name, cause) = mishap.name_and_cause();
            unproved(name, cause, Example { query: query.clone(), ours, theirs: None, evidence })
        });
        group.ids.push(query.id.clone());
    }

    /// Finds the causes of the wrong answers. Each case is run by the one of `referees` that has its rules, or else by
    /// the first.
    pub fn explain(mut self, referees: &mut [Referee]) -> Comparison {
        for case in &mut self.kept {
            case.referee = referees.iter().position(|referee| Some(referee.rules()) == case.query.rules).unwrap_or(0);
        }
        let mut groups = Search::run(referees, &self.kept).into_groups();
        groups.sort_by_key(|group| (!group.fields.contains(&Field::Pos), !group.proved, Reverse(group.ids.len())));
        groups.extend(self.overflow);
        // Knowing the causes moves some cases between the wrong and the too close.
        let wrong = groups.iter().map(|group| group.ids.len() as u64).sum();
        groups.extend(self.mishaps.into_values());
        Comparison {
            cases: self.cases,
            agreed: self.agreed,
            too_close: self.too_close + self.wrong - wrong,
            wrong,
            not_compared: self.never_given.into_iter().flatten().collect(),
            groups,
        }
    }
}

/// A group with no cases yet, and nothing to prove.
fn unproved(name: &str, cause: &str, example: Example) -> Group {
    Group {
        name: name.into(),
        ids: Vec::new(),
        fields: Vec::new(),
        rule: None,
        proved: false,
        cause: cause.into(),
        functions: Vec::new(),
        details: Vec::new(),
        example,
    }
}
