//! The last tick on which each player was held back, kept so that it can be played again with probes.
//!
//! Probes make a tick several times as slow, and of all the ticks before the one that is explained only these need them.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_physics::probe::Rule;
use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::{InputFrame, Report, State};
use doorstep_replay::{Driver, Flow, Observer, RunError, Tick};

use super::{Narrator, load_surroundings};

/// A tick, as the state before it and its inputs.
type Step = (State, Vec<InputFrame>);

#[derive(Clone, Debug, Default)]
pub(super) struct LastBlocks(Vec<LastMove>);

/// The last move of a player that says whether something is in its way.
#[derive(Clone, Debug)]
enum LastMove {
    /// None of the ticks that were followed had one.
    Unknown,
    Free,
    Blocked(Arc<Step>),
}

/// Whether the move of a tick was held back. It is `None` if the tick leaves that as it was: the body did not try to move,
/// or only followed a wall that it remembers.
pub(super) fn was_blocked(report: &Report) -> Option<bool> {
    let outcome = report.attempt.map(|attempt| attempt.outcome);
    if outcome.is_some_and(|outcome| outcome.collision_normal.is_some()) {
        Some(true)
    } else {
        (report.placed == Some(true) || outcome.is_some_and(|outcome| !outcome.rules.contains(Rule::Steer)))
            .then_some(false)
    }
}

impl LastBlocks {
    /// Takes in a tick, which needs no probes.
    pub fn follow(&mut self, tick: &Tick<'_>) {
        let (reports, mut step) = (&tick.simulation.reports()[..tick.before.players.len()], None);
        self.0.resize(reports.len(), LastMove::Unknown);
        for (report, last) in reports.iter().zip(&mut self.0) {
            match was_blocked(report) {
                Some(true) => {
                    *last = LastMove::Blocked(
                        step.get_or_insert_with(|| Arc::new((tick.before.clone(), tick.inputs.to_vec()))).clone(),
                    )
                }
                Some(false) => *last = LastMove::Free,
                None => {}
            }
        }
    }

    /// Whether the ticks that were followed settle what is in this player's way.
    pub fn knows(&self, player: usize) -> bool {
        !matches!(self.0.get(player), None | Some(LastMove::Unknown))
    }

    /// A narrator as it would be had it followed the same ticks, with their probes.
    pub fn narrator(&self, world: &Arc<dyn WorldSource>) -> Result<Narrator, RunError> {
        let steps: BTreeMap<_, _> = self.0.iter().filter_map(LastMove::step).map(|step| (step.0.tick, step)).collect();
        let (mut driver, mut follower) = (Driver::empty(world.clone()), Follower(Narrator::default()));
        for (before, inputs) in steps.into_values() {
            driver.restore(before);
            load_surroundings(driver.simulation_mut());
            driver.step(inputs, &mut [&mut follower])?;
        }
        // Another player's tick may have shown an obstacle that this one has left since.
        self.0
            .iter()
            .enumerate()
            .filter(|(_, last)| last.step().is_none())
            .for_each(|(player, _)| follower.0.forget(player));
        Ok(follower.0)
    }
}

impl LastMove {
    fn step(&self) -> Option<&Step> {
        if let Self::Blocked(step) = self { Some(step) } else { None }
    }
}

struct Follower(Narrator);

impl Observer for Follower {
    fn wants_probes(&self, _tick: u32) -> bool {
        true
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.0.follow(tick);
        Ok(Flow::Continue)
    }
}
