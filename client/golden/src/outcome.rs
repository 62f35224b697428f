//! Playing a golden run, and the result of that.

use anyhow::Result;
use doorstep_io::runs::OpenRun;
use doorstep_io::worlds::OpenWorld;
use doorstep_replay::{ObjectTracker, TrackEventKind, Tracker};
use doorstep_script::{Runner, Script};
use doorstep_sim::audit::Watch;
use doorstep_sim::replay::{Divergence, Observer, RunError};
use doorstep_sim::{Rules, State};

use crate::baseline::{Baseline, BaselineMaker};
use crate::snapshot::{self, PoseSampler};

/// Whether a run is held to the invariants, which takes many times as long as playing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invariants {
    /// The invariants are checked.
    Checked,
    /// The run is played without checking the invariants.
    Skipped,
}

/// What a golden run's file holds, with its world.
pub(crate) enum Source {
    Script(Box<Script>, OpenWorld),
    Recording(OpenRun),
}

/// What this build makes of a golden run.
pub struct Outcome {
    /// The text that insta compares.
    pub snapshot: String,
    pub(crate) source: Source,
    pub(crate) baseline: Baseline,
    /// The state that the run ends in.
    pub(crate) end: State,
    /// Where the replay of a recording differs from the recording.
    pub(crate) divergence: Option<Divergence>,
    /// What is wrong whatever the snapshot says: failed expectations, and a broken invariant.
    pub(crate) faults: Vec<String>,
    /// What is worth knowing, and no fault.
    pub(crate) notes: Vec<String>,
}

impl Source {
    pub fn world(&self) -> &OpenWorld {
        match self {
            Self::Script(_, world) | Self::Recording(OpenRun { world, .. }) => world,
        }
    }

    /// Plays the run. `onlooker` sees every tick too.
    pub fn play(self, invariants: Invariants, onlooker: Option<&mut dyn Observer>) -> Result<Outcome, RunError> {
        let world = self.world().source.clone();
        let (mut tracker, mut poses, mut maker) =
            (Tracker::of_events(), PoseSampler::default(), BaselineMaker::default());
        let mut objects = ObjectTracker::default();
        let mut watch = (invariants == Invariants::Checked).then(|| Watch::new(world.clone()));
        let mut observers: Vec<&mut dyn Observer> =
            vec![&mut tracker, &mut objects, &mut poses, &mut maker, &mut watch];
        observers.extend(onlooker.map(|onlooker| onlooker as &mut dyn Observer));
        let (driver, divergence, mut faults) = match &self {
            Self::Script(script, _) => {
                let (mut driver, mut runner) = (script.start(world.clone())?, Runner::new(script));
                driver.run(&mut runner, &mut observers)?;
                (driver, None, runner.failures().iter().map(ToString::to_string).collect())
            }
            Self::Recording(run) => {
                let (driver, divergence) = run.recording.replay(world.clone(), &mut observers)?;
                (driver, divergence, Vec::new())
            }
        };
        let mut notes = Vec::new();
        if let Some(finding) = watch.map(Watch::finish).transpose()?.flatten() {
            // A marked run under the game's own rules is there to show what the game does, faults and all.
            let is_marked = tracker.events().iter().any(|it| it.kind == TrackEventKind::Marked);
            if is_marked && world.rules().is_original() {
                notes.push(format!("as in the game, {finding}"));
            } else {
                faults.push(finding.to_string());
            }
        }
        let (baseline, end) = (maker.finish(), driver.state().clone());
        let snapshot = snapshot::write(&*world, &tracker.events(), &objects, &poses, &end, baseline.hash);
        Ok(Outcome { snapshot, source: self, baseline, end, divergence, faults, notes })
    }
}

impl Outcome {
    /// The rules that the run was played under.
    pub fn rules(&self) -> Rules {
        self.source.world().rules()
    }

    /// The run, if it is a recording that no longer says what this build does with its inputs.
    pub(crate) fn outdated_recording(&self) -> Option<&OpenRun> {
        let Source::Recording(run) = &self.source else { return None };
        (self.divergence.is_some() || !run.changed.is_empty() || self.rules() != run.recording.rules()).then_some(run)
    }
}
