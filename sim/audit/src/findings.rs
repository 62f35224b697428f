//! Every place at which a run breaks an invariant.

use std::sync::Arc;

use doorstep_physics::math::Fx;
use doorstep_physics::stream::{Simulation, WorldSource};

use doorstep_replay::{Flow, Observer, RunError, Tick};

use crate::auditor::Auditor;
use crate::finding::{Finding, NearTrap};

/// The audit ends at this many findings.
const MAX_FINDINGS: usize = 32;
/// A body that breaks an invariant again within this distance has met the same fault, in metres.
const SAME_PLACE: Fx = Fx::ONE;

/// An observer that goes on auditing after a finding, and keeps the first one of each fault. It never stops the run.
pub struct Findings {
    auditor: Auditor,
    found: Vec<Finding>,
}

impl Findings {
    /// The observer must see the run [begin](Observer::begin).
    pub fn new(world: Arc<dyn WorldSource>) -> Self {
        Self { auditor: Auditor::new(world), found: Vec::new() }
    }

    /// The findings of the run, which has ended, in order of tick. There are at most 32.
    ///
    /// # Errors
    /// If the last check needs a part of the world that cannot be read.
    pub fn finish(self) -> Result<Vec<Finding>, RunError> {
        Ok(self.conclude()?.0)
    }

    /// What [`finish`](Self::finish) gives, and the first near-trap that the run stayed or ended in.
    ///
    /// # Errors
    /// As for [`finish`](Self::finish).
    pub fn conclude(mut self) -> Result<(Vec<Finding>, Option<NearTrap>), RunError> {
        if self.found.len() < MAX_FINDINGS {
            let last = self.auditor.finish()?;
            self.keep(last);
        }
        Ok((self.found, self.auditor.near_trap()))
    }

    fn keep(&mut self, finding: Option<Finding>) {
        let Some(finding) = finding else { return };
        let is_same_fault = |known: &Finding| {
            let apart = finding.position.origin_in(known.position.cell) - known.position.origin;
            (known.invariant, known.player, known.object) == (finding.invariant, finding.player, finding.object)
                && apart.max_abs() < SAME_PLACE
        };
        if !self.found.iter().any(is_same_fault) {
            self.found.push(finding);
        }
    }
}

impl Observer for Findings {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        let first = self.auditor.start(simulation.state());
        self.keep(first);
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        if !tick.commands.is_empty() {
            self.auditor.observe_commands(tick.before);
        }
        if self.found.len() < MAX_FINDINGS {
            let finding = self.auditor.observe_tick(tick)?;
            self.keep(finding);
        }
        Ok(Flow::Continue)
    }
}
