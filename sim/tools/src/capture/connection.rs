//! The game's packets, and the joining of their fragments into messages.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use bytes::Buf;

use super::message::{Malformed, take};
use super::skips::{Skip, Skips};

const HEADER_BYTES: usize = 20;
const FRAGMENT_HEADER_BYTES: usize = 16;
const HAS_FRAGMENTS: u32 = 0x4;
const LOGIN: u32 = 0x1_0000;
const CONNECT_REQUEST: u32 = 0x4_0000;

/// The flag and the size of each optional header that has any, in their order. A list of packet numbers has no one size.
const OPTIONAL_HEADERS: [(u32, Option<usize>); 16] = [
    (0x100, Some(8)),
    (0x200, Some(16)),
    (0x800, Some(32)),
    (0x1000, None),
    (0x2000, None),
    (0x4000, Some(4)),
    (0x2_0000, Some(8)),
    (CONNECT_REQUEST, Some(32)),
    (0x8_0000, Some(8)),
    (0x10_0000, Some(8)),
    (0x20_0000, Some(8)),
    (0x40_0000, Some(8)),
    (0x100_0000, Some(8)),
    (0x200_0000, Some(4)),
    (0x400_0000, Some(8)),
    (0x800_0000, Some(6)),
];

/// The most bytes of fragments that wait for the rest of their messages. Beyond it, the oldest message is given up.
const MAX_WAITING_BYTES: usize = 1 << 20;
/// The most messages that wait so.
const MAX_WAITING: usize = 256;
/// A repeat is known for one among this many of the latest messages.
const REMEMBERED: usize = 4096;

/// What a packet holds.
pub(super) enum Packet<'a> {
    /// An account's name and its password.
    Login,
    /// The server's answer to that.
    ConnectRequest,
    Fragments(Vec<Fragment<'a>>),
}

/// A piece of a message.
pub(super) struct Fragment<'a> {
    message: u64,
    pieces: u16,
    index: u16,
    bytes: &'a [u8],
}

impl<'a> Packet<'a> {
    pub fn parse(datagram: &'a [u8]) -> Result<Self, Skip> {
        let (header, body) = datagram.split_at_checked(HEADER_BYTES).ok_or(Skip::OtherTraffic)?;
        let (flags, length) = ((&header[4..]).get_u32_le(), (&header[16..]).get_u16_le());
        if usize::from(length) != body.len() {
            Err(Skip::OtherTraffic)
        } else if flags & LOGIN != 0 {
            Ok(Self::Login)
        } else if flags & CONNECT_REQUEST != 0 {
            Ok(Self::ConnectRequest)
        } else {
            fragments(flags, body).map(Self::Fragments).map_err(|Malformed| Skip::BadPacket)
        }
    }
}

fn fragments(flags: u32, mut body: &[u8]) -> Result<Vec<Fragment<'_>>, Malformed> {
    for (_, size) in OPTIONAL_HEADERS.into_iter().filter(|(flag, _)| flags & flag != 0) {
        let size = match size {
            Some(size) => size,
            None => (body.try_get_u32_le()? as usize).saturating_mul(4),
        };
        take(&mut body, size)?;
    }
    let mut fragments = Vec::new();
    while flags & HAS_FRAGMENTS != 0 && !body.is_empty() {
        let mut header = take(&mut body, FRAGMENT_HEADER_BYTES)?;
        let (message, pieces, size, index) =
            (header.get_u64_le(), header.get_u16_le(), header.get_u16_le(), header.get_u16_le());
        if index >= pieces {
            return Err(Malformed);
        }
        let bytes = take(&mut body, usize::from(size).checked_sub(FRAGMENT_HEADER_BYTES).ok_or(Malformed)?)?;
        fragments.push(Fragment { message, pieces, index, bytes });
    }
    Ok(fragments)
}

/// The fragments that one end of a connection has sent.
#[derive(Default)]
pub(super) struct Reassembly {
    /// The unfinished messages, oldest first.
    waiting: VecDeque<Unfinished>,
    waiting_bytes: usize,
    finished: BTreeSet<u64>,
    finished_in_order: VecDeque<u64>,
}

struct Unfinished {
    message: u64,
    count: u16,
    pieces: BTreeMap<u16, Vec<u8>>,
}

impl Reassembly {
    /// Takes in a fragment, and gives the message that it completes.
    pub fn add(&mut self, fragment: &Fragment<'_>, skips: &mut Skips) -> Option<Vec<u8>> {
        let &Fragment { message, pieces: count, index, bytes } = fragment;
        let known = self.waiting.iter().position(|it| (it.message, it.count) == (message, count));
        if self.finished.contains(&message) || known.is_some_and(|at| self.waiting[at].pieces.contains_key(&index)) {
            skips.note(Skip::Repeat);
            return None;
        }
        let at = known.unwrap_or_else(|| {
            self.waiting.push_back(Unfinished { message, count, pieces: BTreeMap::new() });
            self.waiting.len() - 1
        });
        self.waiting[at].pieces.insert(index, bytes.to_vec());
        self.waiting_bytes += FRAGMENT_HEADER_BYTES + bytes.len();
        if self.waiting[at].pieces.len() == usize::from(count) {
            self.remember(message);
            return Some(self.remove(at));
        }
        while self.waiting.len() > MAX_WAITING || self.waiting_bytes > MAX_WAITING_BYTES {
            self.remove(0);
            skips.count(Skip::Unfinished, 1);
        }
        None
    }

    /// Forgets everything, as at the end of a connection.
    pub fn reset(&mut self, skips: &mut Skips) {
        skips.count(Skip::Unfinished, std::mem::take(self).waiting.len());
    }

    /// Takes a message out of those that wait, and joins its pieces.
    fn remove(&mut self, at: usize) -> Vec<u8> {
        let pieces = self.waiting.remove(at).map(|it| it.pieces).unwrap_or_default();
        self.waiting_bytes -= pieces.values().map(|piece| FRAGMENT_HEADER_BYTES + piece.len()).sum::<usize>();
        pieces.into_values().flatten().collect()
    }

    fn remember(&mut self, message: u64) {
        self.finished.insert(message);
        self.finished_in_order.push_back(message);
        if self.finished.len() > REMEMBERED
            && let Some(oldest) = self.finished_in_order.pop_front()
        {
            self.finished.remove(&oldest);
        }
    }
}
