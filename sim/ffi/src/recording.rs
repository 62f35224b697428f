//! A recording that is being written.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use doorstep_sim::load::WorldOrigin;
use doorstep_sim::replay::{Driver, MAX_PLAYERS, Opening, Recorder};
use doorstep_sim::{InputFrame, Simulation};

use crate::error::{DoorstepStatus, Error, Result};
use crate::open::io_error;

/// A recording begins at tick 0, so it follows the simulation with a run of its own. Starting one then changes neither
/// the tick nor the hash that the caller sees.
pub struct Recording {
    driver: Driver,
    recorder: Recorder<File>,
    path: PathBuf,
}

impl Recording {
    pub fn start(path: &Path, origin: &WorldOrigin, simulation: &Simulation) -> Result<Self> {
        if !(1..=MAX_PLAYERS).contains(&simulation.state().players.len()) {
            let message = format!("a recording needs 1 to {MAX_PLAYERS} players");
            return Err(Error::new(DoorstepStatus::WrongState, message));
        }
        let driver = Driver::new(simulation.streamer().source().clone(), &Opening::of_state(simulation.state()))?;
        let file = File::create_new(path).map_err(|cause| io_error(path, &cause))?;
        let recorder =
            Recorder::new(file, &doorstep_paths::origin_for_recording(origin, path), &driver).map_err(|cause| {
                let _ = fs::remove_file(path);
                io_error(path, &cause)
            })?;
        Ok(Self { driver, recorder, path: path.into() })
    }

    pub fn step(&mut self, frames: &[InputFrame]) -> Result<()> {
        let stepped = self.driver.step(frames, &mut [&mut self.recorder]);
        stepped.map(drop).map_err(|error| Error::from(error).at(self.path.display()))
    }

    pub fn finish(self) -> Result<()> {
        self.recorder.finish().map(drop).map_err(|cause| io_error(&self.path, &cause))
    }
}
