//! Single moves and ticks to resolve, and other implementations' answers to them: one JSON object a line.

mod answer;
mod capture;
mod case;
mod query;
mod run;
mod trace;
mod trace_run;

pub use answer::{Answer, NoAnswer, Reply};
use doorstep_physics::stream::LoadError;
pub use query::{Query, WholeTick};
pub use run::QueryError;
pub use trace::TraceQuery;
pub use trace_run::Trace;

use crate::json::{self, Field};

impl Query {
    /// Reads one line of `file`. A blank line holds no query, nor does one that begins with `#` or `//`.
    ///
    /// # Errors
    /// Names the file, the line and the field at fault.
    pub fn parse(file: &str, line: usize, text: &str) -> Result<Option<Self>, LoadError> {
        let Some(value) = json::parse_line(file, line, text)? else { return Ok(None) };
        let record = Field::root(&value);
        let read = if matches!(record.optional("input"), Ok(Some(_))) { capture::read } else { case::read };
        read(&record, line).map(Some).map_err(|cause| LoadError::on_line(file, line, cause))
    }

    /// Reads every query of `text`.
    ///
    /// # Errors
    /// For the first line that is no query.
    pub fn parse_all(file: &str, text: &str) -> Result<Vec<Self>, LoadError> {
        text.lines().zip(1..).filter_map(|(text, line)| Self::parse(file, line, text).transpose()).collect()
    }
}
