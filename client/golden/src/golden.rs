//! One golden run's files: the run, its snapshot and its baseline.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use doorstep_io::files;
use doorstep_io::runs::OpenRun;
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::replay::{Driver, Recorder, Recording};

use crate::baseline::Baseline;
use crate::change::History;
use crate::outcome::Outcome;
use crate::snapshot;

/// A file in `recordings/`.
#[derive(Clone, Debug)]
pub struct Golden {
    /// The file's path from `recordings/`, with forward slashes.
    pub name: String,
    /// The file.
    pub path: PathBuf,
    /// The folder of the golden run's snapshot.
    pub snapshots: PathBuf,
}

impl Golden {
    /// What insta calls the golden run's snapshot.
    pub fn snapshot_name(&self) -> String {
        self.name.replace('/', "__")
    }

    pub(crate) fn snapshot_path(&self) -> PathBuf {
        self.snapshots.join(self.snapshot_name() + ".snap")
    }

    pub(crate) fn baseline_path(&self) -> PathBuf {
        self.snapshots.join("baselines").join(self.snapshot_name() + ".baseline")
    }

    /// The baseline that belongs to a snapshot which insta has not been told to accept yet.
    fn pending_baseline_path(&self) -> PathBuf {
        self.baseline_path().with_extension("baseline.new")
    }

    /// The accepted snapshot without insta's header, if there is one.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn accepted_snapshot(&self) -> Result<Option<String>> {
        let path = self.snapshot_path();
        let text = path.exists().then(|| files::read_text(&path)).transpose()?;
        Ok(text.map(|text| text.split_once("\n---\n").map_or(&*text, |(_, body)| body).trim_end().into()))
    }

    /// What the baseline says of the run with the snapshot `accepted`. One that is damaged, or of another run, says nothing.
    pub(crate) fn history(&self, accepted: &str) -> History {
        let read = |path: PathBuf| {
            let bytes = files::read_bytes(&path, files::MAX_BYTES_IN_MEMORY).ok()?;
            if let Some(baseline) = Baseline::from_bytes(&bytes) {
                return snapshot::has_hash_of_all_ticks(accepted, baseline.hash).then_some(History::Baseline(baseline));
            }
            let recording = Recording::read("", &bytes).ok()?;
            let end = recording.stored_state(recording.ticks())?;
            accepted.contains(&end.hash().to_string()).then(|| History::Recording(Box::new(recording)))
        };
        read(self.baseline_path()).or_else(|| read(self.pending_baseline_path())).unwrap_or(History::Nothing)
    }

    /// Whether the baseline is in today's format, and belongs to the snapshot `accepted`.
    pub(crate) fn has_baseline_of(&self, accepted: &str) -> bool {
        hash_in(self.baseline_path()).is_some_and(|hash| snapshot::has_hash_of_all_ticks(accepted, hash))
    }

    /// Makes `outcome` the accepted one: writes its snapshot and its baseline, and records an outdated recording anew.
    ///
    /// # Errors
    /// If a file cannot be written.
    pub fn accept(&self, outcome: &Outcome) -> Result<()> {
        if let Some(run) = outcome.outdated_recording() {
            files::update(&self.path, &record_anew(run)?)?;
        }
        if !self.accepted_snapshot().is_ok_and(|old| old.is_some_and(|old| old == outcome.snapshot)) {
            let source = serde_json::to_string(&format!("recordings/{}", self.name))?;
            let text = format!("---\nsource: {source}\n---\n{}\n", outcome.snapshot);
            files::update(&self.snapshot_path(), text.as_bytes())?;
        }
        self.keep_baseline(outcome)
    }

    /// Keeps the baseline in step with a snapshot that insta looks after. The baseline of an `outcome` that differs from the
    /// snapshot waits beside the real one, and takes its place once insta has accepted that outcome.
    ///
    /// # Errors
    /// If a file cannot be written.
    pub fn keep_baseline(&self, outcome: &Outcome) -> Result<()> {
        let (real, pending) = (self.baseline_path(), self.pending_baseline_path());
        let accepted = self.accepted_snapshot()?.unwrap_or_default();
        let is_accepted = |hash| snapshot::has_hash_of_all_ticks(&accepted, hash);
        if hash_in(pending.clone()).is_some_and(is_accepted) {
            fs::rename(&pending, &real).with_context(|| format!("{}: cannot be written", real.display()))?;
        }
        let destination = if is_accepted(outcome.baseline.hash) { &real } else { &pending };
        if hash_in(destination.clone()) != Some(outcome.baseline.hash) {
            files::update(destination, &outcome.baseline.to_bytes()?)?;
        }
        if *destination == real && pending.exists() {
            fs::remove_file(&pending).with_context(|| format!("{}: cannot be deleted", pending.display()))?;
        }
        Ok(())
    }
}

/// The hash of all ticks of the run whose baseline is at `path`.
fn hash_in(path: PathBuf) -> Option<u64> {
    Baseline::hash_in(&files::read_bytes(&path, files::MAX_BYTES_IN_MEMORY).ok()?)
}

/// The bytes of a recording of the run's inputs by this build, in its world as that is now.
fn record_anew(run: &OpenRun) -> Result<Vec<u8>> {
    let recording = &run.recording;
    let mut origin = recording.origin().bare().clone();
    if let (WorldOrigin::File { text, .. }, WorldOrigin::File { text: now, .. }) =
        (&mut origin, run.world.origin.bare())
    {
        text.clone_from(now);
    }
    let origin = origin.with_content(recording.origin().content());
    let mut driver = Driver::new(run.world.source.clone(), recording.opening())?;
    let mut recorder = Recorder::new(Vec::new(), &origin, &driver)?;
    if recording.stored_ticks().len() > recording.ticks() as usize {
        recorder.store_every_state();
    }
    driver.run(&mut recording.source(), &mut [&mut recorder])?;
    recorder.add_captions(recording.captions());
    Ok(recorder.finish()?)
}
