//! How a session ends.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::limits::MAX_PLAYERS;

/// Why a session is over for a peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// Every script has ended, and all hashes agree.
    Finished,
    /// The other scripts have ended, but those of some guests had not when they left or were dropped.
    CutShort {
        /// A bit for each of those players.
        players: u8,
    },
    /// The host has closed the session.
    HostLeft,
    /// An error has stopped the host.
    HostFailed {
        /// The error was in writing the host's recording.
        cannot_record: bool,
    },
    /// This guest has left the session.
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
    /// The ending's name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::CutShort { .. } => "cut-short",
            Self::HostLeft => "host-left",
            Self::HostFailed { .. } => "host-failed",
            Self::Left => "left",
            Self::Dropped => "dropped",
            Self::HostLost => "host-lost",
            Self::Desync { .. } => "desync",
        }
    }

    /// The players who disagree with the host.
    pub fn desynced_players(self) -> Vec<u32> {
        if let Self::Desync { players, .. } = self { numbers(players) } else { Vec::new() }
    }

    /// The players whose scripts were cut short.
    pub fn unfinished(self) -> Vec<u32> {
        if let Self::CutShort { players } = self { numbers(players) } else { Vec::new() }
    }
}

fn numbers(player_bits: u8) -> Vec<u32> {
    (0..MAX_PLAYERS).filter(|number| player_bits >> number & 1 == 1).collect()
}

/// Such as "player 1 and player 3".
fn listed(player_bits: u8) -> String {
    numbers(player_bits).iter().map(|number| format!("player {number}")).collect::<Vec<_>>().join(" and ")
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Finished => "every script has ended, and the hashes agree",
            Self::HostLeft => "the host has closed the session",
            Self::CutShort { players } if players.count_ones() == 1 => {
                return write!(f, "the script of {} was cut short", listed(players));
            }
            Self::CutShort { players } => return write!(f, "the scripts of {} were cut short", listed(players)),
            Self::HostFailed { cannot_record: true } => "the host cannot write its recording; its disk may be full",
            Self::HostFailed { cannot_record: false } => "the host has stopped at an error of its own",
            Self::Left => "you have left the session",
            Self::Dropped => "the host has dropped this player, having waited too long for it",
            Self::HostLost => "the host has stopped answering",
            Self::Desync { tick, players } => {
                return write!(f, "desync at tick {tick}, between the host and {}", listed(players));
            }
        })
    }
}
