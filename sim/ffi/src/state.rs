//! Saving, restoring and hashing a simulation's state.

use std::sync::Mutex;

use doorstep_sim::State;

use crate::error::{DoorstepStatus, guard};
use crate::pointers::{Output, borrow, free};
use crate::simulation::{DoorstepSimulation, Run, not_recording};

/// A saved state. With the world and the inputs, it decides every later one.
pub struct DoorstepState(Mutex<State>);

/// What identifies a state.
#[repr(C)]
pub struct DoorstepSummary {
    /// The hash, which is the same on every machine. The `doorstep` command prints it as 16 hex digits.
    pub hash: u64,
    /// How many steps have been taken.
    pub tick: u32,
    /// How many players there are, with those who have left.
    pub player_count: u32,
}

impl DoorstepSummary {
    /// Of a `state` that counts its ticks from `first_tick`.
    fn of(state: &State, first_tick: u32) -> Self {
        let tick = state.tick.saturating_add(first_tick);
        Self { hash: state.hash().at_tick(tick).whole(), tick, player_count: state.players.len() as u32 }
    }
}

/// The hash, tick and number of players of a simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_summary(
    simulation: *mut DoorstepSimulation,
    summary: *mut DoorstepSummary,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, summary) = unsafe { (Run::lock(simulation)?, Output::new(summary, "summary")?) };
        let first_tick = run.first_recorded_tick().unwrap_or(0);
        summary.set(DoorstepSummary::of(run.simulation().state(), first_tick))
    })
}

/// The same as the recording has them, which counts its ticks from where it began. Right after a step, this is the hash
/// that a replay comes to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_recorded_summary(
    simulation: *mut DoorstepSimulation,
    summary: *mut DoorstepSummary,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, summary) = unsafe { (Run::lock(simulation)?, Output::new(summary, "summary")?) };
        run.first_recorded_tick().ok_or_else(not_recording)?;
        summary.set(DoorstepSummary::of(run.simulation().state(), 0))
    })
}

/// Makes a state to save into. It begins at tick 0, with no players.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_state_new(state: *mut *mut DoorstepState) -> DoorstepStatus {
    guard(|| unsafe { Output::new(state, "state") }?.hand_over(DoorstepState(Mutex::default())))
}

/// Frees a state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_state_free(state: *mut DoorstepState) {
    unsafe { free(state) }
}

/// The hash, tick and number of players of a saved state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_state_summary(
    state: *const DoorstepState,
    summary: *mut DoorstepSummary,
) -> DoorstepStatus {
    guard(|| {
        let (state, summary) = unsafe { (borrow(state, "state")?, Output::new(summary, "summary")?) };
        summary.set(DoorstepSummary::of(&*state.0.lock()?, 0))
    })
}

/// Copies the simulation's state into `state`. Saving into the same one again allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_save(
    simulation: *mut DoorstepSimulation,
    state: *mut DoorstepState,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, state) = unsafe { (Run::lock(simulation)?, borrow(state, "state")?) };
        let mut saved = state.0.lock()?;
        saved.clone_from(run.simulation().state());
        saved.tick = saved.tick.saturating_add(run.first_recorded_tick().unwrap_or(0));
        Ok(())
    })
}

/// Puts a simulation in a state that it, or another of the same world, was saved in. Unread reports are dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_restore(
    simulation: *mut DoorstepSimulation,
    state: *const DoorstepState,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, state) = unsafe { (Run::lock(simulation)?, borrow(state, "state")?) };
        run.ensure_not_recording()?;
        run.simulation().state_mut().clone_from(&*state.0.lock()?);
        run.reports = Default::default();
        Ok(())
    })
}
