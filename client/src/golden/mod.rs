//! Golden runs: the scripts and recordings in `recordings/`, and their snapshots in `snapshots/`.

mod changes;
mod outcome;
mod snapshot;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail};
pub use changes::Change;
use doorstep_io::files::{self, has_extension};
use doorstep_io::recordings::{self, WorldFileNow};
use doorstep_io::runs::{self, OpenRun, RunFile};
use doorstep_io::worlds::WorldArgs;
use doorstep_physics::stream::printable;
use doorstep_replay::{Comparison, have_same_path};
use doorstep_sim::Rules;
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::replay::{Driver, Recorder, Recording};
pub use outcome::Outcome;
use serde_json::json;

/// How many folders deep runs are sought.
const MAX_DEPTH: usize = 8;
/// The world of a recording that is only compared, and never replayed.
const NOWHERE: WorldOrigin = WorldOrigin::File { name: String::new(), text: String::new() };

/// A file in `recordings/`.
#[derive(Clone, Debug)]
pub struct Golden {
    /// Its path from that folder, with forward slashes.
    pub name: String,
    /// The file.
    pub path: PathBuf,
    /// The folder of its snapshot.
    pub snapshots: PathBuf,
}

/// Which rules a golden run is played under.
#[derive(Clone, Copy, Debug)]
pub enum RulesChoice {
    /// The version that it was accepted under, so that a new release changes nothing unasked.
    Accepted,
    /// Those that it has when it is run or replayed by itself. For most scripts they are the newest.
    Own,
    /// These.
    Given(Rules),
}

/// Every golden run of the project at `root`, in order of name.
pub fn find(root: &Path) -> Result<Vec<Golden>> {
    let mut found = Vec::new();
    let mut folders = vec![(root.join("recordings"), String::new(), 0)];
    while let Some((folder, prefix, depth)) = folders.pop() {
        for path in list(&folder).with_context(|| format!("{}: cannot be read as a folder", folder.display()))? {
            let name = format!("{prefix}{}", path.file_name().unwrap_or_default().to_string_lossy());
            if path.is_dir() && depth == MAX_DEPTH {
                bail!("{}: golden runs are at most {MAX_DEPTH} folders deep", path.display());
            } else if path.is_dir() {
                folders.push((path, name + "/", depth + 1));
            } else if has_extension(&path, "walk") || has_extension(&path, "rec") {
                found.push(Golden { name, path, snapshots: root.join("snapshots") });
            }
        }
    }
    found.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}

/// The snapshots and baselines at `root` whose run is not among `goldens`.
pub fn stale(root: &Path, goldens: &[Golden]) -> Vec<PathBuf> {
    let folders = [root.join("snapshots"), root.join("snapshots").join("baselines")];
    let all = folders.into_iter().flat_map(|folder| list(&folder).unwrap_or_default());
    let is_used = |path: &PathBuf| goldens.iter().any(|it| *path == it.snapshot_path() || *path == it.baseline_path());
    all.filter(|path| (has_extension(path, "snap") || has_extension(path, "baseline")) && !is_used(path)).collect()
}

/// What is in a folder, but for hidden files, such as editors and macOS leave.
fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.')));
    paths.sort();
    Ok(paths)
}

impl Golden {
    /// What insta calls its snapshot.
    pub fn snapshot_name(&self) -> String {
        self.name.replace('/', "__")
    }

    /// Runs it. A world that has changed is one of the things that a golden run is there to show, so it is no error.
    pub fn play(&self, choice: RulesChoice) -> Result<Outcome> {
        let rules = match choice {
            RulesChoice::Accepted => self.accepted_rules()?,
            RulesChoice::Own => None,
            RulesChoice::Given(rules) => Some(rules),
        };
        // A script that was accepted with no `world` line was accepted in the village.
        let has_no_world = matches!(runs::read(&self.path)?, RunFile::Script(script) if script.world.is_none());
        let name = (has_no_world && self.snapshot_path().exists()).then(|| WorldOrigin::VILLAGE.into());
        let run = runs::open(&self.path, &WorldArgs { name, rules, ..WorldArgs::default() }, true)?;
        let outcome = snapshot::take(run).map_err(|error| runs::failed(&self.name, error))?;
        if self.is_script() || outcome.divergence.is_some() { Ok(outcome) } else { self.play_in_current_world(outcome) }
    }

    /// A recording that replays in its own copy of a world file must do so in that file as it is now, too.
    fn play_in_current_world(&self, in_own_copy: Outcome) -> Result<Outcome> {
        let run = &in_own_copy.run;
        let name = printable(run.recording.origin().name());
        let world = match recordings::world_file_now(&run.recording, &self.path, run.world.rules())? {
            WorldFileNow::Same => return Ok(in_own_copy),
            WorldFileNow::Gone => {
                let note = format!("{name} is not there, so it was played only in its own copy of that world");
                return Ok(Outcome { note: Some(note), ..in_own_copy });
            }
            WorldFileNow::Edited(world) => world,
        };
        let now =
            snapshot::take(OpenRun { world, ..run.clone() }).with_context(|| format!("in {name} as it is now"))?;
        let (outcome, how) = if now.divergence.is_some() { (now, "differently") } else { (in_own_copy, "the same") };
        Ok(Outcome {
            note: Some(format!("{name} has changed since it was recorded, and it plays {how} there")),
            ..outcome
        })
    }

    fn is_script(&self) -> bool {
        has_extension(&self.path, "walk")
    }

    /// The rules of a script as of its snapshot. A recording has its own.
    fn accepted_rules(&self) -> Result<Option<Rules>> {
        let (RunFile::Script(script), Some(accepted)) = (runs::read(&self.path)?, self.accepted_snapshot()?) else {
            return Ok(None);
        };
        let rules = snapshot::rules_of(&accepted).with_context(|| self.snapshot_path().display().to_string())?;
        Ok(Some(script.rules_as_of(rules)))
    }

    /// How `outcome` differs from what was accepted, if it does.
    pub fn change(&self, outcome: &Outcome) -> Result<Option<Change>> {
        let accepted = self.accepted_snapshot()?;
        let (baseline, run) = (self.baseline(), &outcome.run);
        let has_same_path = match &outcome.divergence {
            Some(_) => Some(have_same_path(&run.recording, &Recording::read("", &record_anew(run, &NOWHERE)?)?)),
            None => baseline.as_ref().map(|baseline| have_same_path(baseline, &run.recording)),
        };
        Ok(Change::of(accepted.as_deref(), baseline.as_ref(), has_same_path, outcome))
    }

    /// Whether [`accept`](Self::accept) would replace the run's own file.
    pub fn needs_recording_anew(&self, outcome: &Outcome) -> bool {
        let run = &outcome.run;
        outcome.divergence.is_some() || !run.changed.is_empty() || run.world.rules() != run.recording.rules()
    }

    /// Makes `outcome` the accepted one: writes its snapshot, and a script's baseline or a recording's new self.
    pub fn accept(&self, outcome: &Outcome) -> Result<()> {
        let run = &outcome.run;
        if self.is_script() {
            if !self.baseline().is_some_and(|baseline| is_same_run(&baseline, &run.recording)) {
                files::replace(&self.baseline_path(), &record_anew(run, &NOWHERE)?)?;
            }
        } else if self.needs_recording_anew(outcome) {
            let mut origin = run.recording.origin().clone();
            if let (WorldOrigin::File { text, .. }, WorldOrigin::File { text: now, .. }) =
                (&mut origin, &run.world.origin)
            {
                text.clone_from(now);
            }
            files::replace(&self.path, &record_anew(run, &origin)?)?;
        }
        let text = format!("---\nsource: {}\n---\n{}\n", json!(format!("recordings/{}", self.name)), outcome.snapshot);
        if !files::read_text(&self.snapshot_path()).is_ok_and(|old| old.lines().eq(text.lines())) {
            files::replace(&self.snapshot_path(), text.as_bytes())?;
        }
        Ok(())
    }

    fn snapshot_path(&self) -> PathBuf {
        self.snapshots.join(self.snapshot_name() + ".snap")
    }

    /// A recording of a script's accepted run, which knows every tick where a snapshot knows a few.
    fn baseline_path(&self) -> PathBuf {
        self.snapshots.join("baselines").join(self.snapshot_name() + ".baseline")
    }

    fn baseline(&self) -> Option<Recording> {
        Recording::read("", &fs::read(self.baseline_path()).ok()?).ok()
    }

    /// The snapshot without insta's header.
    fn accepted_snapshot(&self) -> Result<Option<String>> {
        let path = self.snapshot_path();
        let text = path.exists().then(|| files::read_text(&path)).transpose()?;
        Ok(text.map(|text| text.split_once("\n---\n").map_or(&*text, |(_, body)| body).trim_end().into()))
    }
}

/// Whether two recordings have the same states on every tick.
fn is_same_run(first: &Recording, second: &Recording) -> bool {
    first.ticks() == second.ticks() && Comparison::of(first, second).divergence.is_none()
}

/// The bytes of a recording of the run's inputs by this build. One that had every state keeps them all.
fn record_anew(run: &OpenRun, origin: &WorldOrigin) -> Result<Vec<u8>> {
    let recording = &run.recording;
    let mut driver = Driver::new(run.world.source.clone(), recording.opening())?;
    let mut recorder = Recorder::new(Vec::new(), origin, &driver)?;
    if recording.stored_ticks().len() > recording.ticks() as usize {
        recorder.store_every_state();
    }
    driver.run(&mut recording.source(), &mut [&mut recorder])?;
    recorder.add_captions(recording.captions());
    Ok(recorder.finish()?)
}
