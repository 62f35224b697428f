//! The interface that the host and a guest share, through which one loop runs either.

use std::net::SocketAddr;
use std::time::Duration;

use doorstep_sim::replay::RunError;
use doorstep_sim::{InputFrame, Simulation};

use crate::ending::Ending;
use crate::pilot::Pilot;
use crate::wire::{Body, Datagram, LobbyStatus, Roster};

/// A datagram to send.
#[derive(Clone, Debug)]
pub struct Outgoing {
    /// The address of the receiver.
    pub to: SocketAddr,
    /// The whole datagram.
    pub bytes: Vec<u8>,
}

impl Outgoing {
    pub(crate) fn new(to: SocketAddr, token: u64, body: Body) -> Self {
        Self { to, bytes: Datagram { token, body }.encode() }
    }
}

/// What a peer is to do next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NextStep {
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
    fn lobby_status(&self) -> Option<LobbyStatus>;

    /// Who plays, once the lobby is full. It fails if this peer was refused or not answered.
    fn roster(&self, now: Duration) -> anyhow::Result<Option<Roster>>;

    /// What to do next with `simulation`, which is the roster's tick 0 stepped with every [`NextStep::Tick`] so far.
    fn advance(
        &mut self,
        now: Duration,
        simulation: &mut Simulation,
        pilot: &mut dyn Pilot,
    ) -> Result<NextStep, RunError>;

    /// Leaves the session, as this peer's player asks. [`advance`](Self::advance) then gives no more ticks, and soon ends.
    fn leave(&mut self, now: Duration);

    /// Notes that this peer's recording cannot be written. A host gives that as the reason when it [disconnects](Self::disconnect).
    fn note_recording_failure(&mut self) {}

    /// Tells the others that this peer is going. Once this gives `true`, one last [`transmit`](Self::transmit) is enough.
    fn disconnect(&mut self, now: Duration) -> bool;
}
