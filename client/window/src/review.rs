//! A recording, opened for looking at.

use anyhow::Result;
use doorstep_formats::WorldOrigin;
use doorstep_io::recordings::{RecordArgs, origin_for};
use doorstep_io::runs::{OpenRun, failed};
use doorstep_lab::replay::{Observer, Playback};

use super::game::Solo;
use super::history::History;
use super::timeline::Timeline;

/// A recording that is being viewed.
pub struct Review {
    /// The run, at the tick that is shown.
    pub playback: Playback,
    /// What happened in it, and when.
    pub timeline: Timeline,
    /// The whole run, for the overlays.
    pub history: History,
    origin: WorldOrigin,
    /// Where a take-over is recorded.
    record: RecordArgs,
}

impl Review {
    /// Plays the recording through once, and stands at tick 0.
    pub fn new(run: &OpenRun, record: RecordArgs) -> Result<Self> {
        let (recording, mut history) = (&run.recording, History::default());
        let playback = Playback::new(recording.clone(), run.world.source.clone(), &mut [&mut history])
            .map_err(|error| failed(&run.name, error))?;
        let timeline = Timeline {
            end: recording.ticks(),
            marks: recording.marks().collect(),
            cell_changes: history.cell_changes(),
            divergence: playback.divergence().map(|divergence| (divergence.tick, divergence.to_string())),
            cut_short: recording.is_truncated(),
        };
        Ok(Self { playback, timeline, history, origin: run.world.origin.clone(), record })
    }

    /// Goes to `tick`, and shows `watch` that tick alone.
    pub fn seek(&mut self, tick: u32, watch: &mut dyn Observer) -> Result<()> {
        self.playback.seek(tick, &mut [watch])?;
        if self.playback.state().tick == 0 {
            watch.begin(self.playback.simulation_mut())?;
        }
        Ok(())
    }

    /// A new recording that is the same up to the current tick, and goes on with `player` on the keys.
    pub fn take_over(&self, player: usize) -> Result<Solo> {
        let file = self.record.file_or_fresh("play", &self.origin)?;
        let path = file.path().to_owned();
        let (driver, mut recorder) = self.playback.branch(file, &origin_for(&self.origin, &path))?;
        if self.record.full {
            recorder.store_every_state();
        }
        Ok(Solo { driver, recorder, path, player })
    }
}
