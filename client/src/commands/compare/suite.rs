//! Keeping cases as a suite for another implementation's own tests.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use doorstep_formats::Query;
use doorstep_io::files;
use doorstep_tools::compare::Referee;

/// The file of cases with Doorstep's results.
pub struct Suite {
    path: PathBuf,
    file: BufWriter<File>,
    cases: u64,
}

impl Suite {
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        Ok(Self { path: path.into(), file: BufWriter::new(files::create(path, force)?), cases: 0 })
    }

    pub fn add(&mut self, query: &Query, referee: &mut Referee) -> Result<()> {
        let (mut case, ours) = (query.to_json(), referee.answer(query)?);
        case["expect"] = ours.to_json();
        if !referee.unstable_fields(query, &ours).is_empty() {
            case["too_close"] = true.into();
        }
        self.cases += 1;
        writeln!(self.file, "{case}").with_context(|| self.unwritable())
    }

    /// Gives the number of its cases.
    pub fn finish(mut self) -> Result<u64> {
        self.file.flush().with_context(|| self.unwritable())?;
        Ok(self.cases)
    }

    fn unwritable(&self) -> String {
        format!("{}: cannot be written", self.path.display())
    }
}
