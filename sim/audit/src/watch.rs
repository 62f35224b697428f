//! The invariants as an observer of the driver loop.

use std::sync::Arc;

use doorstep_physics::stream::{Simulation, WorldSource};

use doorstep_replay::{Flow, Observer, RunError, Tick};

use crate::auditor::Auditor;
use crate::finding::{Finding, NearTrap};

/// An observer that keeps the first broken invariant of a run. It never stops the run.
pub struct Watch {
    auditor: Auditor,
    finding: Option<Finding>,
}

impl Watch {
    /// The observer must see the run [begin](Observer::begin).
    pub fn new(world: Arc<dyn WorldSource>) -> Self {
        Self { auditor: Auditor::new(world), finding: None }
    }

    /// The first broken invariant of the run, which has ended.
    ///
    /// # Errors
    /// If the last check needs a part of the world that cannot be read.
    pub fn finish(self) -> Result<Option<Finding>, RunError> {
        Ok(self.conclude()?.0)
    }

    /// What [`finish`](Self::finish) gives, and the first near-trap that the run stayed or ended in.
    ///
    /// # Errors
    /// As for [`finish`](Self::finish).
    pub fn conclude(mut self) -> Result<(Option<Finding>, Option<NearTrap>), RunError> {
        let finding = if self.finding.is_some() { self.finding } else { self.auditor.finish()? };
        Ok((finding, self.auditor.near_trap()))
    }
}

impl Observer for Watch {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        self.finding = self.auditor.start(simulation.state());
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        if !tick.commands.is_empty() {
            self.auditor.observe_commands(tick.before);
        }
        if self.finding.is_none() {
            self.finding = self.auditor.observe_tick(tick)?;
        }
        Ok(Flow::Continue)
    }
}
