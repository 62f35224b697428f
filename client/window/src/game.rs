//! Runs that are played live.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use doorstep_io::json;
use doorstep_io::output::{printable, say, say_json};
use doorstep_io::recordings::{self, RecordArgs, RecordingFile};
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::replay::{Driver, Observer, Recorder};
use doorstep_sim::{InputFrame, Simulation, State};
use serde::Serialize;

/// How far a game has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The game waits for its players. Until it begins, its simulation only shows where this player will start.
    Lobby {
        /// Where the host listens.
        address: String,
        /// Who is there, the host first. There is nobody until the host has answered.
        names: Vec<String>,
        /// How many are needed.
        players: usize,
    },
    /// The game is under way.
    Playing,
    /// The game has ended, for the reason that this sentence gives.
    Over(String),
}

/// A run in which the window plays one player. It has the driver, and decides where the other frames come from.
pub trait Game {
    /// The simulation at the latest tick.
    fn simulation(&mut self) -> &mut Simulation;

    /// The number of the player whom the keys move and the camera follows.
    fn player(&self) -> usize;

    /// Is called for every picture, and must not wait. Since the last call the clock has passed `due` ticks, which is
    /// often 0. Each call of `keys` takes the player's next frame. `watch` must see every tick that is simulated.
    /// The call in which the lobby ends takes no tick.
    fn advance(&mut self, due: u32, keys: &mut dyn FnMut() -> InputFrame, watch: &mut dyn Observer) -> Result<()>;

    /// How far the game has come.
    fn phase(&self) -> Phase {
        Phase::Playing
    }

    /// What the game's players are called, by number. A name may be empty.
    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    /// The game's recorder and the path of the file that it writes, once the game has begun.
    fn recording(&mut self) -> Option<(&mut Recorder<RecordingFile>, &Path)>;

    /// A line for the corner of the window.
    fn status(&self) -> String;
}

/// A run that only the keys feed. Any other players stand still.
pub struct Solo {
    pub(super) driver: Driver,
    pub(super) recorder: Recorder<RecordingFile>,
    pub(super) path: PathBuf,
    pub(super) player: usize,
}

/// A finished recording, and the state that it ends in.
pub struct Recorded {
    pub path: PathBuf,
    pub state: State,
}

impl Solo {
    /// Begins to record a run that is at tick 0.
    pub fn new(driver: Driver, origin: &WorldOrigin, record: &RecordArgs) -> Result<Self> {
        let file = record.file_or_fresh("play")?;
        let path = file.path().to_owned();
        Ok(Self { recorder: file.begin(origin, &driver, record.full)?, driver, path, player: 0 })
    }

    pub(super) fn finish(self) -> Result<Recorded> {
        recordings::finish(self.recorder)?;
        Ok(Recorded { path: self.path, state: self.driver.state().clone() })
    }
}

/// What `--json` prints of a run that was played.
#[derive(Serialize)]
struct RecordedJson<'a> {
    recording: &'a str,
    ticks: u32,
    hash: &'a str,
    bodies: Vec<json::PlayerJson>,
}

impl Recorded {
    /// Prints the recording's path and how the run ends.
    pub fn report(&self, as_json: bool) -> io::Result<()> {
        let (path, ticks, hash) = (self.path.display().to_string(), self.state.tick, self.state.hash().to_string());
        if as_json {
            say_json(&RecordedJson { recording: &path, ticks, hash: &hash, bodies: json::bodies(&self.state) })
        } else {
            say(format_args!("recorded {ticks} ticks, ending in hash {hash}, to {}", printable(&path)))
        }
    }
}

impl Game for Solo {
    fn simulation(&mut self) -> &mut Simulation {
        self.driver.simulation_mut()
    }

    fn player(&self) -> usize {
        self.player
    }

    fn advance(&mut self, due: u32, keys: &mut dyn FnMut() -> InputFrame, watch: &mut dyn Observer) -> Result<()> {
        let mut frames = vec![InputFrame::IDLE; self.driver.state().players.len()];
        for _ in 0..due {
            frames[self.player] = keys();
            self.driver
                .step(&frames, &mut [&mut self.recorder, watch])
                .with_context(|| format!("the run stopped, and is recorded so far in {}", self.path.display()))?;
        }
        Ok(())
    }

    fn recording(&mut self) -> Option<(&mut Recorder<RecordingFile>, &Path)> {
        Some((&mut self.recorder, &self.path))
    }

    fn status(&self) -> String {
        format!("Recording to {}", self.path.file_name().unwrap_or_default().display())
    }
}
