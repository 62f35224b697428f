//! A case that got no answer.

use std::collections::BTreeSet;

use doorstep_formats::{Answer, NoAnswer};
use doorstep_tools::compare::Mishap;

/// The most characters that are quoted of a line that is no answer.
const MAX_QUOTED: usize = 300;
/// The most characters that are quoted of an error message.
const MAX_MESSAGE: usize = 10_000;
/// At most this many unknown keys are named.
const MAX_UNKNOWN_KEYS: usize = 20;

/// The keys of some answers that mean nothing here.
#[derive(Default)]
pub struct UnknownKeys(pub BTreeSet<String>);

impl UnknownKeys {
    pub fn add(&mut self, keys: Vec<String>) {
        let room = MAX_UNKNOWN_KEYS.saturating_sub(self.0.len());
        self.0.extend(keys.into_iter().take(room));
    }
}

/// What happened in place of an answer.
pub struct Failure {
    pub mishap: Mishap,
    /// What happened, in sentences.
    pub details: Vec<String>,
}

impl Failure {
    pub fn new(mishap: Mishap, detail: impl Into<String>) -> Self {
        Self { mishap, details: vec![detail.into()] }
    }
}

/// The answer of a reply, or why it has none.
pub fn usable(answer: Result<Answer, NoAnswer>) -> Result<Answer, Failure> {
    answer.map_err(|lack| match lack {
        NoAnswer::Declined(error) => Failure::new(Mishap::Declined, format!("Its error: {}", message(&error))),
        NoAnswer::Malformed(cause) => Failure::new(Mishap::Nonsense, format!("In its answer, {cause}.")),
    })
}

/// The start of another program's text.
pub fn quoted(text: &str) -> String {
    cut(text, MAX_QUOTED)
}

/// Another program's error message, which is whole unless it is very long.
pub fn message(text: &str) -> String {
    cut(text, MAX_MESSAGE)
}

fn cut(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
