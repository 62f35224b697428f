//! What is left of a session when it is over, and how that is printed.

use std::path::Path;

use anyhow::Result;
use doorstep_io::json;
use doorstep_io::output::{note, printable, say, say_json};
use doorstep_io::worlds::WorldLabel;
use doorstep_script::Failure;
use doorstep_session::session::Session;
use doorstep_session::{Ending, Roster};
use doorstep_sim::replay::Driver;
use doorstep_tools::diagnose::counted;
use serde::Serialize;

use crate::commands::shared::Status;

/// What `--json` prints.
#[derive(Serialize)]
struct SessionJson<'a> {
    ok: bool,
    ticks: u32,
    hash: String,
    /// The number of this peer's player.
    player: u32,
    names: &'a [String],
    #[serde(flatten)]
    world: &'a WorldLabel,
    bodies: Vec<json::PlayerJson>,
    ending: &'static str,
    desync: Option<Desync>,
    /// The players whose scripts were cut short.
    cut_short: Vec<u32>,
    departures: Vec<Departure>,
    failures: Vec<json::FailureJson>,
    dropped_datagrams: u64,
    recording: Option<String>,
}

/// The first tick at which any peers differed from the host, and their players.
#[derive(Serialize)]
struct Desync {
    tick: u32,
    players: Vec<u32>,
}

/// A player who left the world.
#[derive(Serialize)]
struct Departure {
    player: usize,
    tick: u32,
}

/// How a session went for this peer.
pub struct Outcome {
    pub ending: Ending,
    departures: Vec<(usize, u32)>,
    dropped: u64,
    pub failures: Vec<Failure>,
    /// This peer's script had steps left, and so perhaps expectations that were never tested.
    pub cut_short: bool,
}

impl Outcome {
    /// This closes the connection, which may take a moment.
    pub fn of<P>(session: Session<P>) -> Self {
        Self {
            ending: session.ending.unwrap_or(Ending::Left),
            departures: session.departures,
            dropped: session.connection.dropped,
            failures: Vec::new(),
            cut_short: false,
        }
    }

    /// The first tick at which the peers differed.
    pub fn desync(&self) -> Option<u32> {
        if let Ending::Desync { tick, .. } = self.ending { Some(tick) } else { None }
    }

    /// Says on standard error what went wrong with the script at `path`.
    pub fn report_script_failures(&self, path: &Path) {
        let script = printable(&path.to_string_lossy());
        self.failures.iter().for_each(|failure| note(format_args!("{script}: {failure}")));
        if self.cut_short {
            note(format_args!("{script}: the session ended before the script did"));
        }
    }

    pub fn print(
        &self,
        driver: &Driver,
        world: &WorldLabel,
        roster: &Roster,
        recording: Option<&Path>,
        as_json: bool,
    ) -> Result<Status> {
        let (state, ending) = (driver.state(), self.ending);
        let recording = recording.map(|path| path.display().to_string());
        let ok = self.failures.is_empty()
            && !self.cut_short
            && matches!(ending, Ending::Finished | Ending::HostLeft | Ending::Left);
        if as_json {
            say_json(&SessionJson {
                ok,
                ticks: state.tick,
                hash: state.hash().to_string(),
                player: roster.number,
                names: &roster.names,
                world,
                bodies: json::bodies(state),
                ending: ending.name(),
                desync: self.desync().map(|tick| Desync { tick, players: ending.desynced_players() }),
                cut_short: ending.unfinished(),
                departures: self.departures.iter().map(|&(player, tick)| Departure { player, tick }).collect(),
                failures: json::failures(&self.failures),
                dropped_datagrams: self.dropped,
                recording,
            })?;
        } else {
            say(format_args!("{}, hash {}: {ending}", counted(state.tick, "tick"), state.hash()))?;
            recording.iter().try_for_each(|path| say(format_args!("recorded in {}", printable(path))))?;
            say(world)?;
        }
        if as_json && !ok && self.desync().is_none() && ending != Ending::Finished {
            note(ending);
        }
        if self.desync().is_some() {
            note(format_args!("{ending}; `doorstep diff` of their recordings names the field"));
        }
        Ok(Status::of(ok))
    }
}
