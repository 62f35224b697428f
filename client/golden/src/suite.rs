//! All the golden runs of a project: finding them, playing them and comparing them with what was accepted.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use doorstep_io::files::has_extension;
use doorstep_io::output::printable;
use doorstep_io::recordings::{self, WorldFileNow};
use doorstep_io::runs::{self, OpenRun, RunFile};
use doorstep_io::world_cache::WorldCache;
use doorstep_sim::Rules;
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::replay::Observer;

use crate::change::Change;
use crate::golden::Golden;
use crate::outcome::{Invariants, Outcome, Source};
use crate::snapshot::{rules_of, without_rules};
use crate::summary::RunReport;

/// How many folders deep runs are sought.
const MAX_DEPTH: usize = 8;

/// The choice of the rules that a golden run is played under.
#[derive(Clone, Copy, Debug)]
pub enum RulesChoice {
    /// The version that the run was accepted under, so that a new release changes nothing unasked.
    Accepted,
    /// The rules that the run has when it is run or replayed by itself. For most scripts they are the newest.
    Own,
    /// The given rules, in place of the run's own.
    Given(Rules),
}

/// The golden runs of a project. Each of their worlds is opened once.
pub struct Suite {
    /// The runs, in order of name. There is at least one.
    pub goldens: Vec<Golden>,
    snapshots: PathBuf,
    worlds: WorldCache,
}

impl Suite {
    /// Finds the runs of the project whose `recordings` and `snapshots` are in `root`.
    ///
    /// # Errors
    /// If a folder cannot be read, there is no run, or two runs would share a snapshot.
    pub fn open(root: &Path) -> Result<Self> {
        let (recordings, snapshots) = (root.join("recordings"), root.join("snapshots"));
        let (mut goldens, mut folders) = (Vec::new(), vec![(recordings.clone(), String::new(), 0)]);
        while let Some((folder, prefix, depth)) = folders.pop() {
            for path in list(&folder).with_context(|| format!("{}: cannot be read as a folder", folder.display()))? {
                let name = format!("{prefix}{}", path.file_name().unwrap_or_default().to_string_lossy());
                if path.is_dir() && depth == MAX_DEPTH {
                    bail!("{}: golden runs are at most {MAX_DEPTH} folders deep", path.display());
                } else if path.is_dir() {
                    folders.push((path, name + "/", depth + 1));
                } else if has_extension(&path, "walk") || has_extension(&path, "rec") {
                    goldens.push(Golden { name, path, snapshots: snapshots.clone() });
                }
            }
        }
        ensure!(
            !goldens.is_empty(),
            "{}: there is no golden run here, neither a .walk nor a .rec",
            recordings.display()
        );
        goldens.sort_by_cached_key(Golden::snapshot_name);
        if let Some([one, other]) = goldens.windows(2).find(|pair| pair[0].snapshot_name() == pair[1].snapshot_name()) {
            bail!("{}: it would share its snapshot with {}; rename one", one.path.display(), other.path.display());
        }
        goldens.sort_by(|first, second| first.name.cmp(&second.name));
        Ok(Self { goldens, snapshots, worlds: WorldCache::default() })
    }

    /// The snapshots and baselines whose run is gone.
    pub fn orphans(&self) -> Vec<PathBuf> {
        let folders = [self.snapshots.clone(), self.snapshots.join("baselines")];
        let mut paths: Vec<_> = folders.iter().flat_map(|folder| list(folder).unwrap_or_default()).collect();
        let used: Vec<_> = self.goldens.iter().flat_map(|it| [it.snapshot_path(), it.baseline_path()]).collect();
        paths.retain(|path| !used.contains(path) && (has_extension(path, "baseline") || is_snapshot_of_a_run(path)));
        paths
    }

    /// Plays a run, and says how it compares with the accepted one. The outcome is missing if it cannot be played.
    pub fn examine(&self, golden: &Golden, rules: RulesChoice, invariants: Invariants) -> (RunReport, Option<Outcome>) {
        let examined = self.play(golden, rules, invariants, None).and_then(|outcome| {
            let accepted = golden.accepted_snapshot()?;
            let change = match &accepted {
                Some(accepted) => self.change(golden, accepted, &outcome)?,
                None => Some(Change { new: true, ..Change::default() }),
            };
            let has_baseline = accepted.is_some_and(|accepted| golden.has_baseline_of(&accepted));
            Ok((RunReport::of(golden, &outcome, change, has_baseline), Some(outcome)))
        });
        examined.unwrap_or_else(|error| (RunReport::of_error(golden, &error), None))
    }

    /// Plays a run, which `onlooker` sees too. A world that has changed is one of the things that a golden run is there to
    /// show, so it is no error.
    ///
    /// # Errors
    /// If the run or its world cannot be read, or a body cannot start.
    pub fn play(
        &self,
        golden: &Golden,
        choice: RulesChoice,
        invariants: Invariants,
        onlooker: Option<&mut dyn Observer>,
    ) -> Result<Outcome> {
        let given = if let RulesChoice::Given(rules) = choice { Some(rules) } else { None };
        let source = match runs::read(&golden.path)? {
            RunFile::Script(mut script) => {
                // A script that was accepted with no `world` line was accepted in the village.
                if script.world.is_none() && golden.snapshot_path().exists() {
                    script.world = Some(WorldOrigin::VILLAGE.into());
                }
                let rules = match (choice, golden.accepted_snapshot()?) {
                    (RulesChoice::Accepted, Some(accepted)) => script.rules_as_of(accepted_rules(golden, &accepted)?),
                    _ => given.or(script.rules).unwrap_or_default(),
                };
                let world = self.worlds.of_script(&script, &golden.path, rules)?;
                Source::Script(Box::new(script), world)
            }
            RunFile::Recording(recording) => {
                let own_world = self.worlds.of_recording(&recording, &golden.path)?;
                Source::Recording(OpenRun {
                    name: golden.name.clone(),
                    changed: recording.changed_landblocks(&*own_world.source),
                    world: own_world.under(given.unwrap_or(recording.rules()))?,
                    recording: Arc::from(recording),
                    failures: Vec::new(),
                })
            }
        };
        let outcome = source.play(invariants, onlooker).map_err(|error| runs::failed(&golden.name, error))?;
        play_in_current_world(golden, outcome, invariants)
    }

    /// How `outcome` differs from the run with the snapshot `accepted`, if it does.
    fn change(&self, golden: &Golden, accepted: &str, outcome: &Outcome) -> Result<Option<Change>> {
        let is_as_accepted = |outcome: &Outcome| {
            let has_same_world = !matches!(&outcome.source, Source::Recording(run) if !run.changed.is_empty());
            without_rules(accepted) == without_rules(&outcome.snapshot)
                && outcome.divergence.is_none()
                && has_same_world
        };
        if is_as_accepted(outcome) {
            return Ok(None);
        }
        let mut change = Change::of(accepted, &golden.history(accepted), outcome)?;
        let rules @ [then, now] = [accepted_rules(golden, accepted).unwrap_or(outcome.rules()), outcome.rules()];
        if let Some(first) = &mut change.divergence {
            (first.rules, first.rules_versions) = (rules.map(|it| it.to_string()), rules.map(Rules::version));
        }
        let play_as_then = || self.play(golden, RulesChoice::Given(then), Invariants::Skipped, None);
        if then != now && play_as_then().is_ok_and(|outcome| is_as_accepted(&outcome)) {
            change.caused_by_rules = true;
            change.remarks.insert(0, format!("it is played under rules {now}, and is as accepted under rules {then}"));
        }
        Ok(Some(change))
    }
}

fn accepted_rules(golden: &Golden, accepted: &str) -> Result<Rules> {
    rules_of(accepted).with_context(|| golden.snapshot_path().display().to_string())
}

/// A recording that replays in its own copy of a world file must do so in that file as it is now, too.
fn play_in_current_world(golden: &Golden, mut outcome: Outcome, invariants: Invariants) -> Result<Outcome> {
    let (Source::Recording(run), None) = (&outcome.source, &outcome.divergence) else { return Ok(outcome) };
    let name = printable(run.recording.origin().name());
    let note = match recordings::world_file_now(&run.recording, &golden.path, run.world.rules())? {
        WorldFileNow::Same => return Ok(outcome),
        WorldFileNow::Gone => format!("{name} is not there, so it was played only in its own copy of that world"),
        WorldFileNow::Edited(world) => {
            let now = Source::Recording(OpenRun { world, ..run.clone() }).play(invariants, None);
            let now = now.with_context(|| format!("in {name} as it is now"))?;
            let how = if now.divergence.is_some() { "differently" } else { "the same" };
            if now.divergence.is_some() {
                outcome = now;
            }
            format!("{name} has changed since it was recorded, and it plays {how} there")
        }
    };
    outcome.notes.push(note);
    Ok(outcome)
}

/// The folder may also hold the insta snapshots of a project's other tests, which are not Doorstep's to delete.
fn is_snapshot_of_a_run(path: &Path) -> bool {
    has_extension(path, "snap") && doorstep_io::files::read_text(path).is_ok_and(|text| text.contains("\nfinal hash "))
}

/// What is in a folder, but for hidden files, such as editors and macOS leave.
fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.')));
    paths.sort();
    Ok(paths)
}
