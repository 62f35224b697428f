//! Datagrams. `docs/sessions.md` lists their bytes.

use doorstep_lab::replay::Opening;

use super::MAX_PLAYERS;
use super::bytes::{Reader, put_short};
use super::identity::{MAX_LABEL_BYTES, WorldIdentity};
use super::lobby::Roster;
use super::rounds::{
    Rounds, {self},
};

/// The version of these bytes. The header and the checksum are the same in every version, and kind 0 is always a hello.
pub const PROTOCOL: u8 = 1;
/// Anything longer is dropped unread.
pub const MAX_DATAGRAM_BYTES: usize = 4096;
/// The longest join code.
pub const MAX_CODE_BYTES: usize = 64;
/// The most that one player's body, start, doors and items may take, so that a full roster fits in a datagram.
pub const MAX_OPENING_BYTES: usize = 480;

const MAGIC: [u8; 4] = *b"DSTP";

/// All that crosses the wire.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datagram {
    /// The random number that a guest chose. It marks what goes either way between that guest and the host.
    pub token: u64,
    /// What it says.
    pub body: Body,
}

/// What a datagram says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    /// A guest asks to join, again and again until the session begins.
    Hello(Box<Hello>),
    /// The host has let it in.
    Waiting {
        /// How many players are there.
        present: u8,
        /// How many are needed.
        players: u8,
    },
    /// The session has begun.
    Welcome(Roster),
    /// The host will not let it in.
    Refusal(Refusal),
    /// The lockstep exchange.
    Rounds(Rounds),
    /// The guest has gone.
    Goodbye,
    /// Something in another version of the protocol.
    Foreign {
        /// Which.
        protocol: u8,
        /// It asks to join.
        hello: bool,
    },
}

/// A request to join.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hello {
    /// The version of the guest's physics.
    pub rules: u32,
    /// Its world.
    pub world: WorldIdentity,
    /// The join code that it was given, or nothing.
    pub code: String,
    /// The player number that it wants, if it minds.
    pub number: Option<u8>,
    /// How it would begin alone. It has one player.
    pub opening: Opening,
}

/// Why a guest is not let in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The join code is wrong or missing.
    Code,
    /// The host has this other version of the physics.
    Rules(u32),
    /// The host has this other world.
    World(WorldIdentity),
    /// The session has begun.
    Begun,
    /// The player number that it wants is not to be had.
    Number,
    /// Somebody could not be placed.
    NoRoom,
}

/// Appends the checksum that ends a datagram. UDP's own is optional, and only 16 bits.
pub fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

impl Datagram {
    /// Its bytes.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = MAGIC.to_vec();
        out.push(if let Body::Foreign { protocol, .. } = self.body { protocol } else { PROTOCOL });
        out.extend(self.token.to_le_bytes());
        match &self.body {
            Body::Hello(hello) => {
                out.push(0);
                out.extend(hello.rules.to_le_bytes());
                put_world(&mut out, &hello.world);
                put_short(&mut out, hello.code.as_bytes());
                out.push(hello.number.unwrap_or(0));
                out.extend(hello.opening.to_bytes());
            }
            &Body::Waiting { present, players } => out.extend([1, present, players]),
            Body::Welcome(roster) => {
                out.extend([2, roster.number as u8]);
                out.extend(roster.opening.to_bytes());
            }
            Body::Refusal(refusal) => put_refusal(&mut out, refusal),
            Body::Rounds(Rounds { acknowledged, first, deltas }) => {
                out.push(4);
                out.extend([acknowledged, first].map(|round| round.to_le_bytes()).as_flattened());
                out.extend(rounds::pack(deltas));
            }
            Body::Goodbye => out.push(5),
            Body::Foreign { hello, .. } => out.push(u8::from(!hello)),
        }
        seal(out)
    }

    /// What `bytes` say, or `None` if they are malformed. Its time and memory are bounded whatever they are.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (content, checksum) = bytes.split_last_chunk().filter(|_| bytes.len() <= MAX_DATAGRAM_BYTES)?;
        let after_magic = content.strip_prefix(&MAGIC)?;
        (crc32fast::hash(content) == u32::from_le_bytes(*checksum)).then_some(())?;
        Reader::whole(after_magic, |reader| {
            let (protocol, token, kind) = (reader.byte()?, reader.u64()?, reader.byte()?);
            if protocol != PROTOCOL {
                reader.rest();
                return Some(Self { token, body: Body::Foreign { protocol, hello: kind == 0 } });
            }
            Some(Self { token, body: take_body(kind, reader)? })
        })
    }
}

fn take_body(kind: u8, reader: &mut Reader<'_>) -> Option<Body> {
    Some(match kind {
        0 => Body::Hello(Box::new(Hello {
            rules: reader.u32()?,
            world: take_world(reader)?,
            code: reader.text(MAX_CODE_BYTES)?,
            number: Some(reader.byte()?).filter(|&number| number != 0),
            opening: take_opening(reader, MAX_OPENING_BYTES).filter(|opening| opening.players.len() == 1)?,
        })),
        1 => Body::Waiting { present: reader.byte()?, players: reader.byte()? },
        2 => {
            let (number, opening) = (u32::from(reader.byte()?), take_opening(reader, MAX_DATAGRAM_BYTES)?);
            let fits = (number + 1..=MAX_PLAYERS).contains(&(opening.players.len() as u32));
            Body::Welcome(fits.then_some(Roster { number, opening })?)
        }
        3 => Body::Refusal(take_refusal(reader)?),
        4 => Body::Rounds(Rounds {
            acknowledged: Some(reader.u32()? as i32).filter(|&round| round >= -1)?,
            first: reader.u32()?.try_into().ok()?,
            deltas: rounds::unpack(reader.rest())?,
        }),
        5 => Body::Goodbye,
        _ => return None,
    })
}

fn take_opening(reader: &mut Reader<'_>, most_bytes: usize) -> Option<Opening> {
    Opening::from_bytes(Some(reader.rest()).filter(|bytes| bytes.len() <= most_bytes)?)
}

fn put_refusal(out: &mut Vec<u8>, refusal: &Refusal) {
    out.push(3);
    match refusal {
        Refusal::Code => out.push(0),
        Refusal::Rules(rules) => {
            out.push(1);
            out.extend(rules.to_le_bytes());
        }
        Refusal::World(world) => {
            out.push(2);
            put_world(out, world);
        }
        Refusal::Begun => out.push(3),
        Refusal::Number => out.push(4),
        Refusal::NoRoom => out.push(5),
    }
}

fn take_refusal(reader: &mut Reader<'_>) -> Option<Refusal> {
    Some(match reader.byte()? {
        0 => Refusal::Code,
        1 => Refusal::Rules(reader.u32()?),
        2 => Refusal::World(take_world(reader)?),
        3 => Refusal::Begun,
        4 => Refusal::Number,
        5 => Refusal::NoRoom,
        _ => return None,
    })
}

fn put_world(out: &mut Vec<u8>, world: &WorldIdentity) {
    out.extend(world.digest.to_le_bytes());
    out.extend(world.landblocks.to_le_bytes());
    put_short(out, world.label.as_bytes());
}

fn take_world(reader: &mut Reader<'_>) -> Option<WorldIdentity> {
    Some(WorldIdentity { digest: reader.u64()?, landblocks: reader.u32()?, label: reader.text(MAX_LABEL_BYTES)? })
}
