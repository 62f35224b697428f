//! A case that got no answer.

use doorstep_formats::{Answer, NoAnswer};
use doorstep_tools::compare::Mishap;

/// The most characters of another program's text that are quoted.
const MAX_QUOTED: usize = 300;

/// What happened in place of an answer.
pub struct Failure {
    pub mishap: Mishap,
    /// In sentences.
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
        NoAnswer::Declined(error) => Failure::new(Mishap::Declined, format!("Its error: {}", quoted(&error))),
        NoAnswer::Malformed(cause) => Failure::new(Mishap::Nonsense, format!("In its answer, {cause}.")),
    })
}

/// The start of another program's text.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
