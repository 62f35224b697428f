//! Going to any tick of a recording.

use std::io::Write;
use std::sync::Arc;

use doorstep_formats::WorldOrigin;
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::tick::State;

use super::{Divergence, Driver, Flow, Observer, Recorder, Recording, RunError, Tick, TickReader, Verifier};

/// No seek simulates more ticks than this.
const LANDMARK_TICKS: u32 = 128;

/// A recording that has been played through once, and can now be put at any tick at once.
///
/// It goes by the states of that playing, not by the stored ones. So seeking gives what playing gives even where
/// this build, or this world, no longer agrees with the recording.
pub struct Playback {
    recording: Arc<Recording>,
    reader: TickReader,
    driver: Driver,
    /// The states of the ticks that are multiples of [`LANDMARK_TICKS`].
    landmarks: Vec<State>,
    divergence: Option<Divergence>,
}

impl Playback {
    /// Plays the recording through for `observers`, and goes back to tick 0. If one stops it, that is the end.
    ///
    /// # Errors
    /// If the world cannot be read, or an observer fails.
    pub fn new(
        recording: Arc<Recording>,
        world: Arc<dyn WorldSource>,
        observers: &mut [&mut dyn Observer],
    ) -> Result<Self, RunError> {
        let mut driver = Driver::new(world, recording.opening())?;
        let mut landmarks = vec![driver.state().clone()];
        let mut verifier = Verifier::new(&recording);
        let mut keep = |tick: &mut Tick<'_>| {
            if tick.state().tick.is_multiple_of(LANDMARK_TICKS) {
                landmarks.push(tick.state().clone());
            }
            Ok(Flow::Continue)
        };
        let mut all: Vec<&mut dyn Observer> = vec![&mut verifier, &mut keep];
        all.extend(observers.iter_mut().map(|observer| &mut **observer as &mut dyn Observer));
        driver.run(&mut recording.source(), &mut all)?;
        let divergence = verifier.divergence().cloned();
        driver.restore(&landmarks[0]);
        Ok(Self { reader: recording.source(), recording, driver, landmarks, divergence })
    }

    /// The recording.
    pub fn recording(&self) -> &Arc<Recording> {
        &self.recording
    }

    /// Where playback first differed from what the recording holds.
    pub fn divergence(&self) -> Option<&Divergence> {
        self.divergence.as_ref()
    }

    /// The state at the current tick.
    pub fn state(&self) -> &State {
        self.driver.state()
    }

    /// The simulation at the current tick. From tick 1 on, its reports are that tick's.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        self.driver.simulation_mut()
    }

    /// Goes to `tick`, or to the last one if there are fewer. `observers` see that tick alone, unless it is 0.
    ///
    /// # Errors
    /// If the world cannot be read, or an observer fails.
    pub fn seek(&mut self, tick: u32, observers: &mut [&mut dyn Observer]) -> Result<(), RunError> {
        let tick = tick.min(self.recording.ticks());
        let before = tick.saturating_sub(1);
        let landmark = &self.landmarks[((before / LANDMARK_TICKS) as usize).min(self.landmarks.len() - 1)];
        if !(landmark.tick..=before).contains(&self.driver.state().tick) {
            self.driver.restore(landmark);
        }
        for next in self.driver.state().tick + 1..=tick {
            let Some(inputs) = self.reader.inputs(next)? else { break };
            self.driver.play(inputs, if next == tick { observers } else { &mut [] })?;
        }
        Ok(())
    }

    /// Takes over from the current tick: writes the run so far to `out` as a new recording, and gives the driver and
    /// the recorder with which to go on.
    ///
    /// # Errors
    /// If the world cannot be read, or `out` cannot be written.
    pub fn branch<W: Write>(&self, out: W, origin: &WorldOrigin) -> Result<(Driver, Recorder<W>), RunError> {
        let mut driver = Driver::new(self.driver.simulation().streamer().source().clone(), self.recording.opening())?;
        let mut recorder = Recorder::new(out, origin, &driver)?;
        let mut reader = self.recording.source();
        for tick in 1..=self.state().tick {
            let Some(inputs) = reader.inputs(tick)? else { break };
            driver.play(inputs, &mut [&mut recorder])?;
        }
        recorder.add_captions(self.recording.captions());
        Ok((driver, recorder))
    }
}
