//! What the overlays show of a run's past, which is the same however a tick was reached.

use std::collections::BTreeSet;

use doorstep_replay::{Track, Tracker};
use doorstep_sim::Simulation;
use doorstep_sim::replay::{Flow, Observer, RunError, Tick};

use super::overlays::{Annotations, Overlay};

/// The trail goes back over this many ticks of movement: a minute's worth.
const TRAIL_TICKS: usize = 1800;
/// Another client's positions are shown this many ticks before and after their own.
const REPORTED_TICKS: u32 = 300;

/// The players' tracks and names.
#[derive(Clone, Debug, Default)]
pub struct History {
    tracker: Tracker,
    /// What the players are called, by number. A name may be empty.
    pub names: Vec<String>,
    /// The last tick seen.
    pub end: u32,
}

impl History {
    /// What the overlays show of `player` at `tick`.
    pub fn annotations(&self, player: usize, tick: u32, shown: BTreeSet<Overlay>) -> Annotations {
        let bare = Annotations { shown, names: self.names.clone(), ..Annotations::default() };
        let Some(track) = self.tracker.tracks().get(player) else { return bare };
        let samples = track.samples_until(tick);
        let mut trail: Vec<_> =
            samples[samples.len().saturating_sub(TRAIL_TICKS)..].iter().map(|sample| sample.position).collect();
        trail.dedup_by_key(|position| (position.cell, position.origin));
        let recent = track.reported.iter().filter(|report| report.tick.abs_diff(tick) <= REPORTED_TICKS);
        let reported = recent.map(|report| [report.theirs, report.ours]).collect();
        Annotations { trail, reported, last_hit: track.last_hit(tick), ..bare }
    }

    /// For each player, the ticks at which it came into another cell.
    pub fn cell_changes(&self) -> Vec<Vec<u32>> {
        let changes = |track: &Track| {
            let pairs = track.samples.windows(2).filter(|pair| pair[0].position.cell != pair[1].position.cell);
            pairs.map(|pair| pair[1].tick).collect()
        };
        self.tracker.tracks().iter().map(changes).collect()
    }

    /// Forgets what came after `tick`.
    pub fn truncate(&mut self, tick: u32) {
        self.tracker.truncate(tick);
        self.end = tick;
    }
}

impl Observer for History {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        self.end = simulation.state().tick;
        self.tracker.begin(simulation)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.end = tick.state().tick;
        self.tracker.observe(tick)
    }
}
