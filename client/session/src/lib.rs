//! Lockstep sessions over UDP.
//!
//! Every guest has one link, to the host. A guest *offers* input frames for ticks to come, and sends the hash of each
//! state. The host *confirms* each tick: it sends everyone all the frames, with a departure in place of the frame of a
//! player that it has given up on. So every peer steps with the same frames, and nothing is ever rolled back.
//!
//! [`Host`] and [`Guest`] are told the time and handed bytes. Only `udp` has a socket or a clock.

#![forbid(unsafe_code)]

mod ending;
mod guest;
mod host;
mod identity;
mod limits;
mod link;
mod lobby;
mod messages;
mod peer;
mod pilot;
pub mod session;
pub mod udp;
mod wire;

pub use ending::Ending;
pub use guest::Guest;
pub use host::Host;
pub use identity::WorldIdentity;
pub use limits::{MAX_CODE_BYTES, MAX_DATAGRAM_BYTES, MAX_LEAD, MAX_NAME_BYTES, MAX_OPENING_BYTES, MAX_PLAYERS};
pub use lobby::HostSettings;
pub use messages::Offer;
pub use peer::{NextStep, Outgoing, Peer};
pub use pilot::{KeyPilot, Pilot, ScriptPilot};
pub use wire::{Body, Datagram, Entry, Hello, LobbyStatus, PROTOCOL, Refusal, Roster, seal};
