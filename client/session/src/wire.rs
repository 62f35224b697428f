//! Datagrams. `docs/formats.md` lists their bytes.

use std::fmt;

use doorstep_io::output::printable;
use doorstep_sim::replay::Opening;
use serde::{Deserialize, Serialize};

use crate::identity::WorldIdentity;
use crate::limits::{
    MAX_CODE_BYTES, MAX_DATAGRAM_BYTES, MAX_LABEL_BYTES, MAX_NAME_BYTES, MAX_OPENING_BYTES, MAX_PLAYERS,
};

/// The version of these bytes. The header and the checksum are the same in every version, and kind 0 is always a hello.
pub const PROTOCOL: u8 = 3;

const MAGIC: [u8; 4] = *b"DSTP";

/// One UDP datagram of a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datagram {
    /// The random number that a guest chose. It marks what goes either way between that guest and the host.
    pub token: u64,
    /// The content.
    pub body: Body,
}

#[derive(Serialize, Deserialize)]
struct Header {
    magic: [u8; 4],
    protocol: u8,
    #[serde(with = "postcard::fixint::le")]
    token: u64,
}

/// What a datagram says. A variant's position is its number on the wire.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Body {
    /// A guest asks to join, again and again until the session begins.
    Hello(Box<Hello>),
    /// The session has yet to begin.
    Waiting(LobbyStatus),
    /// The session has begun.
    Welcome(Roster),
    /// The host will not let the guest in.
    Refusal(Refusal),
    /// A packet of the link.
    Packet(Vec<u8>),
    /// The guest has gone.
    Goodbye,
    /// Something in another version of the protocol. It is never sent.
    #[serde(skip)]
    Foreign {
        /// The version.
        protocol: u8,
        /// The datagram asks to join.
        hello: bool,
    },
}

/// A request to join.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    /// The guest's rules, as `--rules` names them.
    pub rules: String,
    /// The guest's world.
    pub world: WorldIdentity,
    /// The join code that the guest was given, or nothing.
    pub code: String,
    /// The player number that the guest asks for, if any.
    pub number: Option<u8>,
    /// The guest's player.
    pub entry: Entry,
}

/// The player that a peer brings to a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The player's name, or nothing.
    pub name: String,
    /// The player spawns beside anyone who is at its spawn. A person does; a script starts exactly where it says.
    pub steps_aside: bool,
    /// How a run of this player alone would begin.
    #[serde(with = "opening")]
    pub opening: Opening,
}

/// Who is in the lobby.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LobbyStatus {
    /// The host's name, then the guests' in order of arrival. One who gave none has an empty one.
    pub names: Vec<String>,
    /// How many are needed.
    pub players: u8,
}

impl fmt::Display for LobbyStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} players are here", self.names.len(), self.players)?;
        let names: Vec<_> = self.names.iter().filter(|name| !name.is_empty()).map(|name| printable(name)).collect();
        if names.is_empty() { Ok(()) } else { write!(f, ": {}", names.join(", ")) }
    }
}

/// Tick 0 of a session, as one peer is told it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    /// The number of this peer's player.
    pub number: u32,
    /// The name of each player. One who gave none has an empty one.
    pub names: Vec<String>,
    /// How all the players begin.
    #[serde(with = "opening")]
    pub opening: Opening,
}

/// Why a guest is not let in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// The join code is wrong or missing.
    Code,
    /// The host has these other rules.
    Rules(String),
    /// The host has this other world.
    World(WorldIdentity),
    /// The session has begun.
    Begun,
    /// The player number that was asked for is taken, or too high.
    Number,
    /// Somebody could not be placed.
    NoRoom,
    /// The host has left its lobby.
    HostLeft,
}

/// Appends the checksum that ends a datagram. UDP's own is optional, and only 16 bits.
pub fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

impl Datagram {
    /// The datagram's bytes.
    ///
    /// # Panics
    /// If it is [`Body::Foreign`].
    pub fn encode(&self) -> Vec<u8> {
        let header = Header { magic: MAGIC, protocol: PROTOCOL, token: self.token };
        seal(postcard::to_stdvec(&(header, &self.body)).expect("only this protocol is sent"))
    }

    /// What `bytes` say, or `None` if they are malformed. Its time and memory are bounded whatever they are.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (content, checksum) = bytes.split_last_chunk()?;
        if bytes.len() > MAX_DATAGRAM_BYTES || crc32fast::hash(content) != u32::from_le_bytes(*checksum) {
            return None;
        }
        let (Header { magic, protocol, token }, rest) = postcard::take_from_bytes(content).ok()?;
        if magic != MAGIC {
            return None;
        }
        if protocol != PROTOCOL {
            return Some(Self { token, body: Body::Foreign { protocol, hello: *rest.first()? == 0 } });
        }
        let (body, left_over) = postcard::take_from_bytes::<Body>(rest).ok()?;
        (left_over.is_empty() && body.is_within_limits()).then_some(Self { token, body })
    }
}

impl Body {
    fn is_within_limits(&self) -> bool {
        let names_fit = |names: &[String]| {
            names.len() <= MAX_PLAYERS as usize && names.iter().all(|name| name.len() <= MAX_NAME_BYTES)
        };
        match self {
            Self::Hello(hello) => {
                let Entry { name, opening, .. } = &hello.entry;
                hello.rules.len() <= MAX_LABEL_BYTES
                    && hello.world.label.len() <= MAX_LABEL_BYTES
                    && hello.code.len() <= MAX_CODE_BYTES
                    && name.len() <= MAX_NAME_BYTES
                    && opening.players.len() == 1
                    && opening.to_bytes().len() <= MAX_OPENING_BYTES
            }
            Self::Waiting(lobby_status) => names_fit(&lobby_status.names),
            Self::Welcome(Roster { number, names, opening }) => {
                names_fit(names) && names.len() == opening.players.len() && (*number as usize) < names.len()
            }
            Self::Refusal(Refusal::Rules(label) | Refusal::World(WorldIdentity { label, .. })) => {
                label.len() <= MAX_LABEL_BYTES
            }
            _ => true,
        }
    }
}

/// An opening goes in the bytes that a recording has for it.
mod opening {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Opening;

    pub fn serialize<S: Serializer>(opening: &Opening, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&opening.to_bytes())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Opening, D::Error> {
        Opening::from_bytes(Deserialize::deserialize(deserializer)?).ok_or_else(|| Error::custom("no such opening"))
    }
}
