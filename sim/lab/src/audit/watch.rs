//! The invariants as an observer of the driver loop.

use std::sync::Arc;

use doorstep_physics::stream::{Simulation, WorldSource};

use super::{Auditor, Finding};
use crate::replay::{Flow, Observer, RunError, Tick};

/// An observer that keeps the first broken invariant of a run. It never stops the run.
pub struct Watch {
    auditor: Auditor,
    finding: Option<Finding>,
}

impl Watch {
    /// It must see the run [begin](Observer::begin).
    pub fn new(world: Arc<dyn WorldSource>) -> Self {
        Self { auditor: Auditor::new(world), finding: None }
    }

    /// The first broken invariant of the run, which has ended.
    ///
    /// # Errors
    /// If the last check needs a part of the world that cannot be read.
    pub fn finish(mut self) -> Result<Option<Finding>, RunError> {
        Ok(if self.finding.is_some() { self.finding } else { self.auditor.finish()? })
    }
}

impl Observer for Watch {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        self.finding = self.auditor.start(simulation.state());
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        if self.finding.is_none() {
            self.finding = self.auditor.observe(tick.inputs, tick.state(), tick.simulation.reports())?;
        }
        Ok(Flow::Continue)
    }
}
