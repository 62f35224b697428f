//! A peer on a socket, as an input source for the driver.

use std::io;

use anyhow::{Result, ensure};
use doorstep_io::interrupt;
use doorstep_io::output::note;
use doorstep_sim::replay::{Flow, InputSource, RunError};
use doorstep_sim::{InputEvent, InputFrame, Simulation};

use crate::ending::Ending;
use crate::peer::NextStep;
use crate::pilot::Pilot;
use crate::udp::Connection;
use crate::wire::Roster;

/// A peer that need not wait still polls its socket this often, so that the others can work meanwhile.
const TICKS_BETWEEN_POLLS: u32 = 16;

/// Waits until the lobby is full.
pub fn wait_for_players(connection: &mut Connection) -> Result<Roster> {
    loop {
        if let Some(roster) = connection.poll_lobby()? {
            return Ok(roster);
        }
        ensure!(!interrupt::is_requested(), "interrupted before the session began");
        connection.wait()?;
    }
}

/// A session that has begun.
pub struct Session<P> {
    /// The socket, and the host or guest on it.
    pub connection: Connection,
    /// What makes this peer's input frames.
    pub pilot: P,
    /// Why the session ended, once it has.
    pub ending: Option<Ending>,
    /// Who has left the world, and at which tick.
    pub departures: Vec<(usize, u32)>,
}

impl<P: Pilot> Session<P> {
    /// A session that has not had its first tick.
    pub fn new(connection: Connection, pilot: P) -> Self {
        Self { connection, pilot, ending: None, departures: Vec::new() }
    }

    /// What to do after the simulation's tick, going by what has arrived so far.
    pub fn turn(&mut self, simulation: &mut Simulation) -> Result<NextStep, RunError> {
        let now = self.connection.now();
        if interrupt::is_requested() {
            self.connection.peer.leave(now);
        }
        let turn = self.connection.peer.advance(now, simulation, &mut self.pilot)?;
        match &turn {
            NextStep::Waiting => {}
            NextStep::Tick(frames) => {
                let state = simulation.state();
                for (number, (frame, player)) in frames.iter().zip(&state.players).enumerate() {
                    if player.present && frame.events.contains(&InputEvent::Leave) {
                        note(format_args!("player {number} left at tick {}", state.tick + 1));
                        self.departures.push((number, state.tick + 1));
                    }
                }
            }
            NextStep::Ended(ending) => self.ending = Some(*ending),
        }
        Ok(turn)
    }

    /// Sends what is due and takes in what has arrived, without waiting.
    pub fn poll(&mut self) -> io::Result<()> {
        self.connection.receive()?;
        self.connection.send();
        Ok(())
    }
}

impl<P: Pilot> InputSource for Session<P> {
    fn next(&mut self, simulation: &mut Simulation, frames: &mut [InputFrame]) -> Result<Flow, RunError> {
        if simulation.state().tick.is_multiple_of(TICKS_BETWEEN_POLLS) {
            self.poll()?;
        }
        loop {
            match self.turn(simulation)? {
                NextStep::Waiting => self.connection.wait()?,
                NextStep::Tick(confirmed) => {
                    frames.clone_from_slice(&confirmed);
                    return Ok(Flow::Continue);
                }
                NextStep::Ended(_) => return Ok(Flow::Stop),
            }
        }
    }
}
