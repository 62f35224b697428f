//! A recording that is being written.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use doorstep_sim::load::WorldOrigin;
use doorstep_sim::replay::{Driver, MAX_PLAYERS, Opening, Recorder};
use doorstep_sim::{InputFrame, Simulation};

use crate::error::{DoorstepStatus, Error, Result};
use crate::open::io_error;

/// While a run is recorded, its simulation is the driver's, and counts its ticks from where the recording began.
pub struct Recording {
    pub driver: Driver,
    /// The tick of the run that is tick 0 of the recording.
    pub first_tick: u32,
    recorder: Recorder<File>,
    path: PathBuf,
}

impl Recording {
    pub fn start(path: &Path, origin: &WorldOrigin, simulation: &Simulation) -> Result<Self> {
        if simulation.state().players.len() > MAX_PLAYERS {
            let message = format!("a recording has at most {MAX_PLAYERS} players");
            return Err(Error::new(DoorstepStatus::WrongState, message));
        }
        let (mut simulation, opening) = (simulation.clone(), Opening::of_state(simulation.state()));
        let first_tick = std::mem::take(&mut simulation.state_mut().tick);
        let driver = Driver::opened(simulation, opening);
        let file = File::create_new(path).map_err(|cause| io_error(path, &cause))?;
        // The lock keeps the command's `--force` from replacing a file that is still being written. Windows needs none,
        // and some network file systems have none.
        if cfg!(unix) {
            let _ = file.try_lock();
        }
        let recorder =
            Recorder::new(file, &doorstep_paths::origin_for_recording(origin, path), &driver).map_err(|cause| {
                let _ = fs::remove_file(path);
                io_error(path, &cause)
            })?;
        Ok(Self { driver, first_tick, recorder, path: path.into() })
    }

    pub fn step(&mut self, frames: &[InputFrame]) -> Result<()> {
        self.driver.step(frames, &mut [&mut self.recorder]).map(drop).map_err(|error| match Error::from(error) {
            error if error.status == DoorstepStatus::Io => error.at(self.path.display()),
            error => error,
        })
    }

    /// Ends the file, and gives the simulation back with the run's own tick.
    pub fn finish(self) -> (Simulation, Result<()>) {
        let mut simulation = self.driver.into_simulation();
        let tick = &mut simulation.state_mut().tick;
        *tick = tick.saturating_add(self.first_tick);
        (simulation, self.recorder.finish().map(drop).map_err(|cause| io_error(&self.path, &cause)))
    }
}
