//! Whether a case shows a problem, and when.

use std::sync::Arc;

use doorstep_physics::math::Fx;
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::tick::State;
use doorstep_physics::world::Position;

use super::{Case, Problem};
use doorstep_audit::geometry::Geometry;
use doorstep_audit::{Auditor, Finding, Invariant, Shortcuts};
use doorstep_replay::{Driver, RunError, TickInputs, has_settled, held_at, is_stuck};
use doorstep_script::Condition;

/// The most ticks that a body is given to come down into its trap.
const MAX_FLIGHT_TICKS: u32 = 90;
/// Bodies that come to rest this close together on each axis are in the same trap, in metres.
const SAME_TRAP: Fx = Fx::lit("0.02");

/// When a problem occurs in a run, and to which player.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrence {
    /// The first tick at which the problem occurs.
    pub tick: u32,
    /// The number of the player.
    pub player: usize,
    /// The broken invariant, if that is the problem.
    pub finding: Option<Finding>,
}

pub(super) struct Checker {
    driver: Driver,
    auditor: Auditor,
    /// A second simulation, for trying ways out.
    scratch: Simulation,
    problem: Problem,
    /// The finding that a case must repeat, once there is one. A case that shows another has lost the problem.
    sought: Option<Finding>,
    /// The original case has been checked, so the cases now run are candidates to replace it.
    is_shrinking: bool,
    /// Where a body has been shown to be stuck.
    traps: Vec<Position>,
}

impl Checker {
    pub fn new(world: Arc<dyn WorldSource>, problem: Problem) -> Self {
        Self {
            driver: Driver::empty(world.clone()),
            auditor: Auditor::new(world.clone()),
            scratch: Simulation::new(world),
            problem,
            sought: None,
            is_shrinking: false,
            traps: Vec::new(),
        }
    }

    /// Spares the long search for a way out near a place where one has failed, at the risk of a wrong `stuck`.
    pub fn trusting_known_traps(mut self) -> Self {
        let geometry = Geometry::new(self.scratch.streamer().source().clone());
        self.auditor = Shortcuts { trust_known_traps: true, ..Shortcuts::NONE }.auditor(&geometry);
        self
    }

    /// From now on only findings like this one count.
    pub fn seek(&mut self, finding: Option<Finding>) {
        self.sought = finding;
        self.is_shrinking = true;
    }

    /// Runs `case` until it shows the problem.
    pub fn run(&mut self, case: &Case) -> Result<Option<Occurrence>, RunError> {
        self.driver.restart(&case.opening)?;
        if let Problem::Condition(condition) = self.problem.clone() {
            return self.run_for_condition(&condition, case);
        }
        let mut found = self.auditor.start(self.driver.state());
        for inputs in &case.ticks {
            if found.is_some() {
                break;
            }
            if !inputs.commands.is_empty() {
                inputs.apply_commands(self.driver.simulation_mut())?;
                self.auditor.observe_commands(self.driver.state());
            }
            self.driver.step(&inputs.frames, &mut [])?;
            found = self.auditor.observe(&inputs.frames, self.driver.state(), self.driver.simulation().reports())?;
        }
        if found.is_none() {
            found = self.auditor.finish()?;
        }
        if let Some(stuck) = found.take_if(|found| found.invariant == Invariant::Stuck) {
            found = Some(self.on_arrival(case, stuck)?);
        }
        let is_sought = |found: &Finding| self.sought.as_ref().is_none_or(|sought| is_alike(sought, found));
        Ok(found.filter(is_sought).map(|found| Occurrence {
            tick: found.tick,
            player: found.player as usize,
            finding: Some(found),
        }))
    }

    /// An audit notices a stuck body some time after it got stuck. This finds it at the tick when it came to the trap.
    fn on_arrival(&mut self, case: &Case, noticed: Finding) -> Result<Finding, RunError> {
        let player = noticed.player as usize;
        let (mut earliest, mut first_held) = (0, noticed.tick);
        while earliest < first_held {
            // Finding a body free is the quicker, but many cases start stuck.
            let middle = if earliest == 0 { 0 } else { earliest.midpoint(first_held) };
            let state = self.state_at(case, middle)?;
            if held_at(&mut self.scratch, &state, player)?.is_none() {
                earliest = middle + 1;
            } else {
                first_held = middle;
            }
        }
        let state = self.once_settled(case, first_held, player)?;
        if state.tick == noticed.tick {
            return Ok(noticed);
        }
        self.auditor.start(&state);
        Ok(self.auditor.finish()?.filter(|found| found.player == noticed.player).unwrap_or(noticed))
    }

    /// The first state from tick `from` on in which the player's flight is over. Past the end of the case, no keys are held.
    fn once_settled(&mut self, case: &Case, from: u32, player: usize) -> Result<State, RunError> {
        let first = self.state_at(case, from)?;
        for tick in from..from + MAX_FLIGHT_TICKS {
            if has_settled(&mut self.scratch, self.driver.state(), player)? {
                return Ok(self.driver.state().clone());
            }
            self.driver.play(case.ticks.get(tick as usize).unwrap_or(&TickInputs::default()), &mut [])?;
        }
        Ok(first)
    }

    /// A body is stuck from the moment that it jumps into a trap, but the run is to end in the trap.
    fn run_for_condition(&mut self, condition: &Condition, case: &Case) -> Result<Option<Occurrence>, RunError> {
        let occurrence = self.becomes_true(condition, case)?;
        let Some(occurrence) = occurrence else { return Ok(None) };
        if !condition.asks_for_stuck() {
            return Ok(Some(occurrence));
        }
        let state = self.once_settled(case, occurrence.tick, occurrence.player)?;
        let is_later = state.tick > occurrence.tick && self.holds(condition, occurrence.player, case)?;
        Ok(Some(if is_later { Occurrence { tick: state.tick, ..occurrence } } else { occurrence }))
    }

    /// The first tick at which `condition` is true of a player of whom it was false the tick before. A candidate that
    /// starts with it true of everyone has no such tick. It is false while an object that it names is not there.
    fn becomes_true(&mut self, condition: &Condition, case: &Case) -> Result<Option<Occurrence>, RunError> {
        let (mut was_false, mut ticks) = (vec![false; case.opening.players.len().max(1)], case.ticks.iter());
        // A name that never means anything is a mistake.
        let (mut unknown_name, mut has_answered) = (None, self.is_shrinking);
        loop {
            for (player, was_false) in was_false.iter_mut().enumerate() {
                let holds = match self.holds(condition, player, case) {
                    Err(error @ RunError::Object(_)) => {
                        unknown_name = Some(error);
                        false
                    }
                    answer => {
                        has_answered = true;
                        answer?
                    }
                };
                if holds && *was_false {
                    return Ok(Some(Occurrence { tick: self.driver.state().tick, player, finding: None }));
                }
                *was_false = !holds;
            }
            if self.is_shrinking && !was_false.contains(&true) {
                return Ok(None);
            }
            let Some(inputs) = ticks.next() else {
                return unknown_name.filter(|_| !has_answered).map_or(Ok(None), Err);
            };
            self.driver.play(inputs, &mut [])?;
        }
    }

    /// Whether `condition` holds now. It takes a long search to show that a body is stuck, so that is done once for each trap.
    fn holds(&mut self, condition: &Condition, player: usize, case: &Case) -> Result<bool, RunError> {
        if !condition.is_just_stuck() {
            return condition.holds(self.driver.simulation_mut(), player, case.home());
        }
        let (scratch, state) = (&mut self.scratch, self.driver.state());
        let Some(rest) = held_at(scratch, state, player)? else { return Ok(false) };
        if self.traps.iter().any(|trap| (rest.origin_in(trap.cell) - trap.origin).max_abs() < SAME_TRAP) {
            return Ok(true);
        }
        let is_trap = is_stuck(scratch, state, player)?;
        if is_trap {
            self.traps.push(rest);
        }
        Ok(is_trap)
    }

    pub fn state_at(&mut self, case: &Case, tick: u32) -> Result<State, RunError> {
        self.driver.restart(&case.opening)?;
        for inputs in case.ticks.iter().take(tick as usize) {
            self.driver.play(inputs, &mut [])?;
        }
        Ok(self.driver.state().clone())
    }
}

fn is_alike(one: &Finding, other: &Finding) -> bool {
    let key = |it: &Finding| (it.invariant, it.surface, it.world_fault.as_ref().map(|fault| fault.kind));
    key(one) == key(other)
}
