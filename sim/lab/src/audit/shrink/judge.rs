//! Whether a case shows a problem, and when.

use std::sync::Arc;

use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::State;

use super::{Case, Problem};
use crate::audit::{Auditor, Finding, Invariant};
use crate::replay::{Condition, Driver, RunError};

/// When and to whom a problem shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Showing {
    /// The first tick at which it does.
    pub tick: u32,
    /// The number of the player.
    pub player: usize,
    /// The broken invariant, if that is the problem.
    pub finding: Option<Finding>,
}

pub(super) struct Judge {
    driver: Driver,
    auditor: Auditor,
    problem: Problem,
    /// The finding that a case must repeat, once there is one. A case that shows another has lost the problem.
    sought: Option<Finding>,
}

impl Judge {
    pub fn new(world: Arc<dyn WorldSource>, problem: Problem) -> Self {
        Self { driver: Driver::empty(world.clone()), auditor: Auditor::new(world), problem, sought: None }
    }

    /// From now on only findings like this one count.
    pub fn seek(&mut self, finding: Option<Finding>) {
        self.sought = finding;
    }

    /// Runs `case` until it shows the problem.
    pub fn run(&mut self, case: &Case) -> Result<Option<Showing>, RunError> {
        self.driver.restart(&case.opening)?;
        if let Problem::Condition(condition) = &self.problem {
            return becomes_true(condition, &mut self.driver, case);
        }
        let mut found = self.auditor.start(self.driver.state());
        for inputs in &case.ticks {
            if found.is_some() {
                break;
            }
            self.driver.step(inputs, &mut [])?;
            found = self.auditor.observe(inputs, self.driver.state(), self.driver.simulation().reports())?;
        }
        if found.is_none() {
            found = self.auditor.finish()?;
        }
        if let Some(stuck) = found.take_if(|found| found.invariant == Invariant::Stuck) {
            found = Some(self.first_stuck(case, stuck)?);
        }
        let is_sought = |found: &Finding| self.sought.as_ref().is_none_or(|sought| is_alike(sought, found));
        Ok(found.filter(is_sought).map(|found| Showing {
            tick: found.tick,
            player: found.player as usize,
            finding: Some(found),
        }))
    }

    /// An audit notices a stuck body some time after it got stuck. This goes back to a tick before which it was free.
    fn first_stuck(&mut self, case: &Case, mut stuck: Finding) -> Result<Finding, RunError> {
        let mut earliest = 0;
        while earliest < stuck.tick {
            // Finding a body stuck takes far longer than finding it free, and many cases start stuck.
            let middle = if earliest == 0 { 0 } else { earliest.midpoint(stuck.tick) };
            let state = self.state_at(case, middle)?;
            match self.auditor.check_freedom(&state, stuck.player)? {
                Some(earlier) => stuck = earlier,
                None => earliest = middle + 1,
            }
        }
        Ok(stuck)
    }

    pub fn state_at(&mut self, case: &Case, tick: u32) -> Result<State, RunError> {
        self.driver.restart(&case.opening)?;
        for inputs in case.ticks.iter().take(tick as usize) {
            self.driver.step(inputs, &mut [])?;
        }
        Ok(self.driver.state().clone())
    }
}

fn is_alike(one: &Finding, other: &Finding) -> bool {
    let essence = |it: &Finding| (it.invariant, it.surface, it.world_fault.as_ref().map(|fault| fault.kind));
    essence(one) == essence(other)
}

/// The first tick at which `condition` is true of a player of whom it was false the tick before.
fn becomes_true(condition: &Condition, driver: &mut Driver, case: &Case) -> Result<Option<Showing>, RunError> {
    let (home, mut was_false) = (case.home(), vec![false; case.opening.players.len()]);
    let mut ticks = case.ticks.iter();
    loop {
        for (player, was_false) in was_false.iter_mut().enumerate() {
            let holds = condition.holds(driver.simulation_mut(), player, home)?;
            if holds && *was_false {
                return Ok(Some(Showing { tick: driver.state().tick, player, finding: None }));
            }
            *was_false = !holds;
        }
        let Some(inputs) = ticks.next() else { return Ok(None) };
        driver.step(inputs, &mut [])?;
    }
}
