//! Saving, restoring and hashing a simulation's state.

use std::sync::Mutex;

use doorstep_sim::State;

use crate::error::{DoorstepStatus, guard};
use crate::pointers::{Output, borrow, free};
use crate::simulation::{DoorstepSimulation, Run};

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

impl From<&State> for DoorstepSummary {
    fn from(state: &State) -> Self {
        Self { hash: state.hash().whole(), tick: state.tick, player_count: state.players.len() as u32 }
    }
}

/// The hash, tick and number of players of a simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_summary(
    simulation: *mut DoorstepSimulation,
    summary: *mut DoorstepSummary,
) -> DoorstepStatus {
    guard(|| {
        let (run, summary) = unsafe { (Run::lock(simulation)?, Output::new(summary, "summary")?) };
        summary.set(run.simulation.state().into())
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
        summary.set((&*state.0.lock()?).into())
    })
}

/// Copies the simulation's state into `state`. Saving into the same one again allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_save(
    simulation: *mut DoorstepSimulation,
    state: *mut DoorstepState,
) -> DoorstepStatus {
    guard(|| {
        let (run, state) = unsafe { (Run::lock(simulation)?, borrow(state, "state")?) };
        state.0.lock()?.clone_from(run.simulation.state());
        Ok(())
    })
}

/// Puts a simulation in a state that it, or another of the same world, was saved in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_restore(
    simulation: *mut DoorstepSimulation,
    state: *const DoorstepState,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, state) = unsafe { (Run::lock(simulation)?, borrow(state, "state")?) };
        run.ensure_not_recording()?;
        run.simulation.state_mut().clone_from(&*state.0.lock()?);
        Ok(())
    })
}
