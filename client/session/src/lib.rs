//! Lockstep sessions over UDP.
//!
//! Every guest has one link, to the host. A guest *offers* input frames for ticks to come, each with the hash of its
//! latest state. The host *rules* on each tick: it sends everyone all the frames, with a departure in place of the frame
//! of a player that it has given up on. So every peer steps with the same frames, and nothing is ever rolled back.
//!
//! [`Host`] and [`Guest`] are told the time and handed bytes. Only `udp` has a socket or a clock.

#![forbid(unsafe_code)]

mod bytes;
mod guest;
mod host;
mod identity;
mod link;
mod lobby;
mod notes;
mod pilot;
mod rounds;
pub mod session;
pub mod udp;
mod wire;

use std::net::SocketAddr;
use std::time::Duration;

use doorstep_lab::replay::RunError;
use doorstep_sim::{InputFrame, Simulation};
pub use guest::Guest;
pub use host::Host;
pub use identity::WorldIdentity;
pub use lobby::{Roster, Terms};
pub use notes::{Ending, Offer};
pub use pilot::{KeyPilot, Pilot, ScriptPilot};
pub use rounds::Rounds;
pub use wire::{Body, Datagram, Hello, MAX_CODE_BYTES, MAX_DATAGRAM_BYTES, MAX_OPENING_BYTES, PROTOCOL, Refusal, seal};

/// The most players in a session.
pub const MAX_PLAYERS: u32 = 8;
/// The most ticks that a guest offers frames for before it has seen them ruled. Scripts use all of them.
pub const MAX_LEAD: u32 = 32;

/// A datagram to send.
#[derive(Clone, Debug)]
pub struct Outgoing {
    /// Where to.
    pub to: SocketAddr,
    /// All of it.
    pub bytes: Vec<u8>,
}

impl Outgoing {
    fn new(to: SocketAddr, token: u64, body: Body) -> Self {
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

    /// How many players are in the lobby and how many are needed, if that is known.
    fn attendance(&self) -> Option<(u32, u32)>;

    /// Who plays, once the lobby is full. It fails if this peer was refused or not answered.
    fn roster(&self, now: Duration) -> anyhow::Result<Option<Roster>>;

    /// What follows `simulation`, which is the roster's tick 0 stepped with every [`Turn::Tick`] so far.
    fn advance(&mut self, now: Duration, simulation: &mut Simulation, pilot: &mut dyn Pilot) -> Result<Turn, RunError>;

    /// Its player has had enough. [`advance`](Self::advance) then gives no more ticks, and soon ends.
    fn leave(&mut self, now: Duration);

    /// Tells the others that it is going. Once this gives `true`, one last [`transmit`](Self::transmit) is all it needs.
    fn part(&mut self, now: Duration) -> bool;
}
