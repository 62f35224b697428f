//! A recording, opened for looking at.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::Result;
use doorstep_audit::Findings;
use doorstep_io::output::note;
use doorstep_io::paths::origin_for_recording;
use doorstep_io::recordings::RecordArgs;
use doorstep_io::runs::{OpenRun, failed};
use doorstep_sim::WorldSource;
use doorstep_sim::audit::Finding;
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::replay::{Observer, Playback, Recording, RunError};
use doorstep_tools::diagnose::Account;

use super::game::Solo;
use super::history::History;
use super::narration::Narration;
use super::overlays::player_name;
use super::timeline::{Remark, RemarkKind, Timeline};

/// A recording that is being viewed.
pub struct Review {
    /// The run, at the tick that is shown.
    pub playback: Playback,
    /// What happened in the recording, and when.
    pub timeline: Timeline,
    /// The whole run, for the overlays.
    pub history: History,
    /// The path of the recording's file.
    pub(super) path: PathBuf,
    narration: Narration,
    /// The search for broken invariants, until its findings are on the timeline.
    audit: Option<JoinHandle<Result<Vec<Finding>, RunError>>>,
    origin: WorldOrigin,
    /// Where a take-over is recorded.
    record: RecordArgs,
}

impl Review {
    /// Plays the recording, which was read from `path`, through once, and stands at tick 0.
    pub fn new(run: &OpenRun, path: &Path, record: RecordArgs) -> Result<Self> {
        let (recording, mut history, mut narration) = (&run.recording, History::default(), Narration::default());
        let playback = Playback::new(recording.clone(), run.world.source.clone(), &mut [&mut history, &mut narration])
            .map_err(|error| failed(&run.name, error))?;
        let players = 0..recording.opening().players.len() as u32;
        history.names = players.map(|player| recording.captions().name(player).unwrap_or_default().into()).collect();
        let mut remarks = remarks_on_marks(recording, &history.names);
        remarks.extend(playback.divergence().map(|divergence| Remark {
            tick: divergence.tick,
            kind: RemarkKind::Divergence,
            text: format!("It differs from what was recorded from {divergence}"),
        }));
        let timeline = Timeline {
            end: recording.ticks(),
            remarks,
            is_being_audited: false,
            cell_changes: history.cell_changes(),
            cut_short: recording.is_truncated(),
        };
        let (path, origin) = (path.into(), run.world.origin.clone());
        Ok(Self { playback, timeline, history, path, narration, audit: None, origin, record })
    }

    /// Begins to look for broken invariants, on a thread, since that takes much longer than playing.
    pub(super) fn start_audit(&mut self) {
        let recording = self.playback.recording().clone();
        let world: Arc<dyn WorldSource> = self.playback.simulation_mut().streamer().source().clone();
        self.timeline.is_being_audited = true;
        self.audit = Some(thread::spawn(move || {
            let mut findings = Findings::new(world.clone());
            recording.replay(world, &mut [&mut findings])?;
            findings.finish()
        }));
    }

    /// Puts the findings on the timeline, if the audit has just ended.
    pub(super) fn collect_findings(&mut self) {
        let Some(audit) = self.audit.take_if(|audit| audit.is_finished()) else { return };
        self.timeline.is_being_audited = false;
        match audit.join() {
            Ok(Ok(findings)) => self.timeline.remarks.extend(findings.iter().map(|finding| Remark {
                tick: finding.tick,
                kind: RemarkKind::Finding,
                text: format!("Broken invariant at {finding}"),
            })),
            Ok(Err(error)) => note(format_args!("warning: the invariants could not be checked: {error}")),
            Err(panic) => std::panic::resume_unwind(panic),
        }
    }

    /// What the current tick did to `player`.
    pub(super) fn account(&self, player: usize) -> Option<&Account> {
        self.narration.accounts.get(player)
    }

    /// Goes to `tick`, and shows `watch` that tick alone.
    pub fn seek(&mut self, tick: u32, watch: &mut dyn Observer) -> Result<()> {
        let tick = tick.min(self.timeline.end);
        for earlier in self.narration.prepare(tick)..tick {
            self.playback.seek(earlier, &mut [&mut self.narration])?;
        }
        self.playback.seek(tick, &mut [watch, &mut self.narration])?;
        if tick == 0 {
            watch.begin(self.playback.simulation_mut())?;
            self.narration.begin(self.playback.simulation_mut())?;
        }
        Ok(())
    }

    /// A new recording that is the same up to the current tick, and goes on with `player` on the keys.
    pub fn take_over(&self, player: usize) -> Result<Solo> {
        let file = self.record.file_or_fresh("play")?;
        let path = file.path().to_owned();
        let (driver, mut recorder) = self.playback.branch(file, &origin_for_recording(&self.origin, &path))?;
        if self.record.full {
            recorder.store_every_state();
        }
        Ok(Solo { driver, recorder, path, player })
    }
}

/// A mark says whose it is only where there are several players.
fn remarks_on_marks(recording: &Recording, names: &[String]) -> Vec<Remark> {
    let remarks = recording.noted_marks().map(|mark| {
        let by =
            if names.len() > 1 { format!(" by {}", player_name(names, mark.player as usize)) } else { String::new() };
        let note = mark.note.map(|note| format!(": {note}")).unwrap_or_default();
        Remark { tick: mark.tick, kind: RemarkKind::Mark, text: format!("Marked{by}{note}") }
    });
    remarks.collect()
}
