//! Keeping cases as a suite for another implementation's own tests.

use std::io::{BufWriter, IntoInnerError, Write};
use std::path::Path;

use anyhow::Result;
use doorstep_formats::Query;
use doorstep_io::files::NewFile;
use doorstep_io::output::escaped;
use doorstep_tools::compare::Referee;

/// The file of cases with Doorstep's results.
pub struct Suite {
    file: BufWriter<NewFile>,
    cases: u64,
}

impl Suite {
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        Ok(Self { file: BufWriter::new(NewFile::create(path, force)?), cases: 0 })
    }

    pub fn add(&mut self, query: &Query, referee: &mut Referee) -> Result<()> {
        let (mut case, ours) = (query.to_json(), referee.answer(query)?);
        case["expect"] = ours.to_json();
        if referee.is_too_close(query, &ours) {
            case["too_close"] = true.into();
        }
        self.cases += 1;
        Ok(writeln!(self.file, "{}", escaped(&case.to_string()))?)
    }

    /// Gives the number of its cases.
    pub fn finish(self) -> Result<u64> {
        self.file.into_inner().map_err(IntoInnerError::into_error)?.finish()?;
        Ok(self.cases)
    }
}
