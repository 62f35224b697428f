//! How a session ends.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::limits::MAX_PLAYERS;

/// Why a session is over for a peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// Every script has ended, and all hashes agree.
    Finished,
    /// The host has closed the session.
    HostLeft,
    /// This guest has left it.
    Left,
    /// The host has given up waiting for this guest.
    Dropped,
    /// This guest has given up waiting for the host.
    HostLost,
    /// The peers have computed different states.
    Desync {
        /// The first tick at which any did.
        tick: u32,
        /// A bit for each player whose hash of that tick is not the host's.
        players: u8,
    },
}

impl Ending {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::HostLeft => "host-left",
            Self::Left => "left",
            Self::Dropped => "dropped",
            Self::HostLost => "host-lost",
            Self::Desync { .. } => "desync",
        }
    }

    /// The players who disagree with the host.
    pub fn dissenters(self) -> Vec<u32> {
        let Self::Desync { players, .. } = self else { return Vec::new() };
        (0..MAX_PLAYERS).filter(|number| players >> number & 1 == 1).collect()
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Finished => "every script has ended, and the hashes agree",
            Self::HostLeft => "the host has closed the session",
            Self::Left => "you have left the session",
            Self::Dropped => "the host has dropped this player, having waited too long for it",
            Self::HostLost => "the host has stopped answering",
            Self::Desync { tick, .. } => {
                let players: Vec<_> = self.dissenters().iter().map(|number| format!("player {number}")).collect();
                return write!(f, "desync at tick {tick}, between the host and {}", players.join(" and "));
            }
        })
    }
}
