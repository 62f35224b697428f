//! A session in the window.

use std::sync::Arc;

use anyhow::Result;
use doorstep_formats::DrawnWorld;
use doorstep_io::probing::ProbeLog;
use doorstep_lab::replay::{Driver, Flow, Observer};
use doorstep_session::session::Session;
use doorstep_session::{KeyPilot, Turn};
use doorstep_sim::{InputFrame, Simulation};
use doorstep_window::{Desktop, Game, Run};

/// After a stall it hurries through at most this many ticks, and lets the rest of the time go.
const MAX_OWED_TICKS: u32 = 8;

struct Live<'a> {
    session: &'a mut Session<KeyPilot>,
    driver: &'a mut Driver,
    observer: &'a mut dyn Observer,
    number: u32,
    /// The ticks that the clock has passed and the session has not.
    owed: u32,
    /// The keys have been read for the coming tick.
    pressed: bool,
}

/// Plays until the session ends or the window is closed, which leaves the session.
pub fn play(
    desktop: Desktop,
    world: Arc<dyn DrawnWorld>,
    log: ProbeLog,
    session: &mut Session<KeyPilot>,
    driver: &mut Driver,
    number: u32,
    observer: &mut dyn Observer,
) -> Result<()> {
    desktop.show(
        world,
        Run::Shared(&mut Live { session, driver, observer, number, owed: 0, pressed: false }),
        log,
        None,
    )?;
    let now = session.connection.now();
    session.connection.peer.leave(now);
    // There are no more ticks, but the last hashes are yet to be compared.
    Ok(driver.run(session, &mut [])?)
}

impl Game for Live<'_> {
    fn simulation(&mut self) -> &mut Simulation {
        self.driver.simulation_mut()
    }

    fn player(&self) -> usize {
        self.number as usize
    }

    fn advance(&mut self, due: u32, keys: &mut dyn FnMut() -> InputFrame, watch: &mut dyn Observer) -> Result<Flow> {
        self.owed = MAX_OWED_TICKS.min(self.owed + due);
        self.session.connection.receive()?;
        while self.owed > 0 {
            if !std::mem::replace(&mut self.pressed, true) {
                self.session.pilot.press(&keys());
            }
            match self.session.turn(self.driver.simulation_mut())? {
                Turn::Waiting => break,
                Turn::Ended(_) => return Ok(Flow::Stop),
                Turn::Tick(frames) => self.driver.step(&frames, &mut [self.observer, watch])?,
            };
            (self.owed, self.pressed) = (self.owed - 1, false);
        }
        self.session.connection.send();
        Ok(Flow::Continue)
    }

    fn status(&self) -> String {
        let present = self.driver.state().players.iter().filter(|player| player.present).count();
        let waiting = if self.owed == MAX_OWED_TICKS { ", waiting for the others" } else { "" };
        format!("Player {}, {present} in the world{waiting}", self.number)
    }
}
