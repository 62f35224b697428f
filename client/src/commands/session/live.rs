//! A session in the window, from its lobby to its end.

use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Error, Result};
use doorstep_io::recordings::RecordingFile;
use doorstep_session::session::Session;
use doorstep_session::{KeyPilot, NextStep, Roster};
use doorstep_sim::replay::{Driver, Observer, Recorder};
use doorstep_sim::{InputFrame, Simulation};
use doorstep_window::{Game, Phase};

use super::outcome::Outcome;
use super::record::Record;

/// After a stall the window hurries through at most this many ticks, and lets the rest of the time go.
const MAX_OWED_TICKS: u32 = 8;

pub struct Live<'a> {
    /// `None` once the session has ended, when `end` is set.
    session: Option<Session<KeyPilot>>,
    /// An error if the host went away while this peer was in its lobby.
    end: Option<Result<Outcome>>,
    /// In the lobby, a preview with this player alone.
    driver: Driver,
    begin: &'a dyn Fn(Roster) -> Result<(Driver, Record)>,
    record: Option<Record>,
    host: SocketAddr,
    /// The ticks that the clock has passed and the session has not.
    owed: u32,
    /// The keys have been read for the coming tick.
    pressed: bool,
}

impl<'a> Live<'a> {
    /// A session in its lobby, behind which `preview` is shown. `begin` gives tick 0 once everyone is there.
    pub fn new(
        session: Session<KeyPilot>,
        host: SocketAddr,
        preview: Driver,
        begin: &'a dyn Fn(Roster) -> Result<(Driver, Record)>,
    ) -> Self {
        Self { session: Some(session), end: None, driver: preview, begin, record: None, host, owed: 0, pressed: false }
    }

    /// Leaves the session, unless it is over. Gives its last tick and its recording if it ever began, and how it ended.
    pub fn close(mut self) -> (Option<(Driver, Record)>, Result<Outcome>) {
        let end = match self.session.take() {
            Some(mut session) if self.record.as_ref().is_some_and(|record| record.has_failed) => {
                session.connection.peer.note_recording_failure();
                Ok(Outcome::of(session))
            }
            Some(mut session) if self.record.is_some() => {
                let now = session.connection.now();
                session.connection.peer.leave(now);
                // There are no more ticks, but the last hashes are yet to be compared.
                self.driver.run(&mut session, &mut []).map(|()| Outcome::of(session)).map_err(Error::from)
            }
            Some(session) => Ok(Outcome::of(session)),
            None => self.end.expect("a session that has gone has an end"),
        };
        (self.record.map(|record| (self.driver, record)), end)
    }
}

impl Game for Live<'_> {
    fn simulation(&mut self) -> &mut Simulation {
        self.driver.simulation_mut()
    }

    fn player(&self) -> usize {
        self.record.as_ref().map_or(0, |record| record.roster.number as usize)
    }

    fn advance(&mut self, due: u32, keys: &mut dyn FnMut() -> InputFrame, watch: &mut dyn Observer) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let Some(record) = &mut self.record else {
            session.poll()?;
            match session.connection.poll_lobby() {
                Ok(None) => {}
                Ok(Some(roster)) => {
                    let (driver, record) = (self.begin)(roster)?;
                    (self.driver, self.record) = (driver, Some(record));
                }
                // One who was never let in has no reason to look at the window.
                Err(error) if session.connection.peer.lobby_status().is_none() => return Err(error),
                Err(error) => (self.session, self.end) = (None, Some(Err(error))),
            }
            return Ok(());
        };
        self.owed = MAX_OWED_TICKS.min(self.owed + due);
        session.connection.receive()?;
        while self.owed > 0 {
            if !std::mem::replace(&mut self.pressed, true) {
                session.pilot.press(&keys());
            }
            match session.turn(self.driver.simulation_mut())? {
                NextStep::Waiting => break,
                NextStep::Tick(frames) => self.driver.step(&frames, &mut [record, watch])?,
                NextStep::Ended(_) => {
                    // The others wait for this peer's goodbye, so it does not wait for the window to close.
                    self.end = self.session.take().map(|session| Ok(Outcome::of(session)));
                    return Ok(record.recorder.flush()?);
                }
            };
            (self.owed, self.pressed) = (self.owed - 1, false);
        }
        session.connection.send();
        Ok(())
    }

    fn phase(&self) -> Phase {
        match (&self.end, &self.session) {
            (Some(Ok(outcome)), _) => Phase::Over(sentence(&outcome.ending.to_string())),
            (Some(Err(error)), _) => Phase::Over(sentence(&error.to_string())),
            (None, Some(session)) if self.record.is_none() => {
                let lobby_status = session.connection.peer.lobby_status().unwrap_or_default();
                let address = self.host.to_string();
                Phase::Lobby { address, names: lobby_status.names, players: lobby_status.players.into() }
            }
            (None, _) => Phase::Playing,
        }
    }

    fn names(&self) -> Vec<String> {
        self.record.as_ref().map(|record| record.roster.names.clone()).unwrap_or_default()
    }

    fn recording(&mut self) -> Option<(&mut Recorder<RecordingFile>, &Path)> {
        self.record.as_mut().map(|record| (&mut record.recorder, record.path.as_path()))
    }

    fn status(&self) -> String {
        let Some(Record { roster, .. }) = &self.record else { return "The session has not begun".into() };
        let name = &roster.names[roster.number as usize];
        let name = if name.is_empty() { String::new() } else { format!(" ({name})") };
        let present = self.driver.state().players.iter().filter(|player| player.present).count();
        let stalled = self.owed == MAX_OWED_TICKS && self.session.is_some();
        let waiting = if stalled { ", waiting for the others" } else { "" };
        format!("Player {}{name}, {present} in the world{waiting}", roster.number)
    }
}

fn sentence(clause: &str) -> String {
    let (first, rest) = clause.split_at(clause.ceil_char_boundary(1));
    format!("{}{rest}.", first.to_uppercase())
}
