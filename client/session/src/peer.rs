//! What the host and a guest both are to the loop that runs them.

use std::net::SocketAddr;
use std::time::Duration;

use doorstep_sim::replay::RunError;
use doorstep_sim::{InputFrame, Simulation};

use crate::ending::Ending;
use crate::pilot::Pilot;
use crate::wire::{Attendance, Body, Datagram, Roster};

/// A datagram to send.
#[derive(Clone, Debug)]
pub struct Outgoing {
    /// Where to.
    pub to: SocketAddr,
    /// All of it.
    pub bytes: Vec<u8>,
}

impl Outgoing {
    pub(crate) fn new(to: SocketAddr, token: u64, body: Body) -> Self {
        Self { to, bytes: Datagram { token, body }.encode() }
    }
}

/// What a peer is to do next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Turn {
    /// Ask again when a datagram has come or time has passed.
    Waiting,
    /// Step with these frames, one for each player.
    Tick(Vec<InputFrame>),
    /// There are no more ticks.
    Ended(Ending),
}

/// The host or a guest. `now` is the time since it was made.
pub trait Peer {
    /// Takes in a datagram, or gives `false` and drops it. Any bytes from anyone are safe.
    fn receive(&mut self, now: Duration, from: SocketAddr, bytes: &[u8]) -> bool;

    /// Adds what is to be sent now, and gives the time at which to ask again.
    fn transmit(&mut self, now: Duration, outgoing: &mut Vec<Outgoing>) -> Duration;

    /// Who is in the lobby, if that is known.
    fn attendance(&self) -> Option<Attendance>;

    /// Who plays, once the lobby is full. It fails if this peer was refused or not answered.
    fn roster(&self, now: Duration) -> anyhow::Result<Option<Roster>>;

    /// What follows `simulation`, which is the roster's tick 0 stepped with every [`Turn::Tick`] so far.
    fn advance(&mut self, now: Duration, simulation: &mut Simulation, pilot: &mut dyn Pilot) -> Result<Turn, RunError>;

    /// Its player has had enough. [`advance`](Self::advance) then gives no more ticks, and soon ends.
    fn leave(&mut self, now: Duration);

    /// Its recording cannot be written. A host gives that as the reason when it [parts](Self::part).
    fn note_recording_failure(&mut self) {}

    /// Tells the others that it is going. Once this gives `true`, one last [`transmit`](Self::transmit) is all it needs.
    fn part(&mut self, now: Duration) -> bool;
}
