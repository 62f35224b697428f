//! What is known of one answer once it has been judged.

use std::collections::BTreeSet;

use doorstep_formats::Answer;

use super::circumstance::Circumstance;
use super::difference::{Difference, Field};
use super::fault::Fault;

/// What a referee made of an answer.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// Doorstep's answer.
    pub ours: Answer,
    /// The answer that was judged.
    pub theirs: Answer,
    /// How they differ.
    pub differences: Vec<Difference>,
    /// Whether that is a fault.
    pub ruling: Ruling,
    pub(super) circumstances: BTreeSet<Circumstance>,
    /// How many events our move had.
    pub(super) length: usize,
}

/// Whether an answer is right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// It is within the tolerances.
    Agreed,
    /// It differs, but so does our own when the case is shifted by 0.05 mm.
    TooClose,
    /// It is wrong.
    Wrong(Disagreement),
}

/// What is known of one wrong answer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Disagreement {
    /// The faults that would explain it.
    pub faults: BTreeSet<Fault>,
    /// Where its body ended in our geometry, in sentences.
    pub evidence: Vec<String>,
}

impl Judgement {
    pub(super) fn differs_in(&self, field: Field) -> bool {
        self.differences.iter().any(|difference| difference.field == field)
    }

    /// The differences, and then the evidence, a line each.
    pub fn details(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.differences.iter().map(Difference::to_string).collect();
        if let Ruling::Wrong(disagreement) = &self.ruling {
            lines.extend(disagreement.evidence.iter().cloned());
        }
        lines
    }
}
