//! The files that the window writes for a bug report: screenshots, and the report's page.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};
use doorstep_io::files;
use doorstep_io::output::{note, printable};

/// Writes the report of the recording at the first path to the second.
pub type WriteReport = Arc<dyn Fn(&Path, &Path) -> Result<()> + Send + Sync>;

/// A name such as `play-tick-410.png` that no file has, beside `recording` or else in the current folder.
pub fn free_name(recording: Option<&Path>, tick: u32, extension: &str) -> PathBuf {
    let base = recording.filter(|path| path.is_file()).unwrap_or(Path::new("doorstep"));
    let base = std::path::absolute(base).unwrap_or_else(|_| base.into());
    let mut attempt = 1;
    loop {
        let suffix = if attempt == 1 { String::new() } else { format!("-{attempt}") };
        let mut name = base.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-tick-{tick}{suffix}.{extension}"));
        let path = base.with_file_name(name);
        if path.symlink_metadata().is_err() {
            return path;
        }
        attempt += 1;
    }
}

/// Writes one report at a time, on a thread, so that the run goes on meanwhile.
pub struct Reporter {
    write: WriteReport,
    work: Option<JoinHandle<Result<PathBuf>>>,
}

impl Reporter {
    pub fn new(write: WriteReport) -> Self {
        Self { write, work: None }
    }

    pub fn is_busy(&self) -> bool {
        self.work.is_some()
    }

    /// Begins the report of `recording`. If that is still being made, `so_far` is a finished copy of it.
    pub fn start(&mut self, recording: PathBuf, tick: u32, so_far: Option<Vec<u8>>) {
        let write = self.write.clone();
        self.work = Some(thread::spawn(move || {
            let page = free_name(Some(&recording), tick, "html");
            let Some(bytes) = so_far else { return write(&recording, &page).map(|()| page) };
            // A recording finds its world from its own folder, so the copy must lie there too.
            let copy = free_name(Some(&recording), tick, "rec");
            files::write(&copy, bytes, false)?;
            let written = write(&copy, &page);
            let _ = fs::remove_file(copy);
            written.map(|()| page)
        }));
    }

    /// Where the report went, once, when it is done.
    pub fn poll(&mut self) -> Option<Result<PathBuf>> {
        self.work.take_if(|work| work.is_finished()).map(join)
    }
}

fn join(work: JoinHandle<Result<PathBuf>>) -> Result<PathBuf> {
    work.join().unwrap_or_else(|_| Err(anyhow!("its thread panicked")))
}

/// A line that says where the file that is called `what` went, or why it did not. It goes to standard error too.
pub fn tell_outcome(what: &str, outcome: &Result<PathBuf>) -> String {
    let line = printable(&match outcome {
        Ok(path) => format!("Wrote the {what} to {}", path.display()),
        Err(error) => format!("The {what} was not written: {error:#}"),
    });
    note(&line);
    line
}

/// A report that was asked for just before quitting is still written.
impl Drop for Reporter {
    fn drop(&mut self) {
        if let Some(work) = self.work.take() {
            tell_outcome("report", &join(work));
        }
    }
}
