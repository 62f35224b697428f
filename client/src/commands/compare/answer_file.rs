//! The answers of an implementation that cannot be a pipe.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

use anyhow::{Result, ensure};
use doorstep_formats::{Answer, NoAnswer, Query, Reply};
use doorstep_io::queries::JsonLines;
use doorstep_tools::compare::Mishap;

use super::failure::{Failure, UnknownKeys, usable};

/// The most answers that a file may have. They are all held in memory, since they may come in any order.
const MAX_ANSWERS: usize = 2_000_000;

type Queue = VecDeque<Result<Answer, NoAnswer>>;

/// A file with a line for each case. A line names its case by its id; those that have none are in the cases' order.
pub struct AnswerFile {
    by_id: BTreeMap<String, Queue>,
    in_order: Queue,
    pub unknown_keys: UnknownKeys,
}

impl AnswerFile {
    pub fn read(path: &Path) -> Result<Self> {
        let (mut lines, mut count) = (JsonLines::open(path)?, 0);
        let mut file = Self { by_id: BTreeMap::new(), in_order: Queue::new(), unknown_keys: UnknownKeys::default() };
        while let Some(next) = lines.read(Reply::parse)? {
            count += 1;
            ensure!(count <= MAX_ANSWERS, "{}: it has more than the limit of {MAX_ANSWERS} answers", lines.name);
            match next {
                Ok(Reply { id, answer, unknown_keys }) => {
                    file.unknown_keys.add(unknown_keys);
                    match id {
                        Some(id) => file.by_id.entry(id).or_insert_with(|| Queue::with_capacity(1)).push_back(answer),
                        None => file.in_order.push_back(answer),
                    }
                }
                Err(error) => file.in_order.push_back(Err(NoAnswer::Malformed(error.to_string()))),
            }
        }
        ensure!(
            !file.by_id.is_empty() || file.in_order.iter().any(Result::is_ok),
            "{}: it holds no answers",
            lines.name
        );
        Ok(file)
    }

    pub fn take(&mut self, query: &Query) -> Result<Answer, Failure> {
        let answer = self.by_id.get_mut(&query.name()).and_then(Queue::pop_front).or_else(|| self.in_order.pop_front());
        usable(answer.ok_or_else(|| Failure::new(Mishap::Unanswered, "No line has its id."))?)
    }
}
