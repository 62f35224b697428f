//! Where each player has been and what it has run into, so that overlays look the same however a tick was reached.

use std::collections::BTreeSet;

use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_sim::{Hit, Position, Simulation};

use super::overlays::{Annotations, Overlay};

/// The trail goes back over this many ticks of movement: a minute's worth.
const TRAIL_TICKS: usize = 1800;
/// Another client's positions are shown this many ticks before and after their own.
const REPORTED_TICKS: u32 = 300;

/// One player's past, with a tick for each change.
#[derive(Clone, Debug, Default)]
struct Past {
    places: Vec<(u32, Position)>,
    /// It is `None` from where the player was placed anew.
    hits: Vec<(u32, Option<Hit>)>,
    /// Where another client had the body, and where ours was then.
    reported: Vec<(u32, [Position; 2])>,
}

/// The past of a run, for the overlays that show more than one tick.
#[derive(Clone, Debug, Default)]
pub struct History {
    players: Vec<Past>,
    /// What the players are called, by number. A name may be empty.
    pub names: Vec<String>,
    /// The last tick seen.
    pub end: u32,
}

impl History {
    /// What the overlays show of `player` at `tick`.
    pub fn annotations(&self, player: usize, tick: u32, shown: BTreeSet<Overlay>) -> Annotations {
        let bare = Annotations { shown, names: self.names.clone(), ..Annotations::default() };
        let Some(past) = self.players.get(player) else { return bare };
        let places = up_to(&past.places, tick);
        let trail = places[places.len().saturating_sub(TRAIL_TICKS)..].iter().map(|&(_, place)| place).collect();
        let recent = past.reported.iter().filter(|(when, _)| when.abs_diff(tick) <= REPORTED_TICKS);
        let reported = recent.map(|&(_, pair)| pair).collect();
        Annotations { trail, reported, last_hit: up_to(&past.hits, tick).last().and_then(|&(_, hit)| hit), ..bare }
    }

    /// For each player, the ticks at which its cell changed.
    pub fn cell_changes(&self) -> Vec<Vec<u32>> {
        let changes = |past: &Past| {
            past.places.windows(2).filter(|pair| pair[0].1.cell != pair[1].1.cell).map(|pair| pair[1].0).collect()
        };
        self.players.iter().map(changes).collect()
    }

    /// Forgets what came after `tick`.
    pub fn truncate(&mut self, tick: u32) {
        for past in &mut self.players {
            past.places.truncate(up_to(&past.places, tick).len());
            past.reported.retain(|&(when, _)| when < tick);
            past.hits.truncate(up_to(&past.hits, tick).len());
        }
        self.end = tick;
    }

    fn note(&mut self, simulation: &Simulation) {
        let state = simulation.state();
        self.end = state.tick;
        self.players.resize_with(state.players.len(), Past::default);
        for (number, (past, player)) in self.players.iter_mut().zip(&state.players).enumerate() {
            let at = player.body.position;
            if player.present
                && past.places.last().is_none_or(|(_, last)| (last.cell, last.origin) != (at.cell, at.origin))
            {
                past.places.push((state.tick, at));
            }
            let report = simulation.reports().get(number).copied().unwrap_or_default();
            let hit = report.attempt.and_then(|attempt| attempt.outcome.hit);
            let is_news = hit.is_some() || report.placed == Some(true) || !player.present;
            if is_news && past.hits.last().and_then(|&(_, last)| last) != hit {
                past.hits.push((state.tick, hit));
            }
        }
    }
}

fn up_to<T>(entries: &[(u32, T)], tick: u32) -> &[(u32, T)] {
    &entries[..entries.partition_point(|(when, _)| *when <= tick)]
}

impl Observer for History {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        self.note(simulation);
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        for (number, (past, player)) in self.players.iter_mut().zip(&tick.before.players).enumerate() {
            let pairs = tick.reported(number).map(|(theirs, _)| (tick.before.tick, [theirs, player.body.position]));
            past.reported.extend(pairs);
        }
        self.begin(tick.simulation)
    }
}
