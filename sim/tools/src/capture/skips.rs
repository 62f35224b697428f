//! The tally of what a capture had that could not be used.

use std::collections::BTreeMap;

/// Why something was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Skip {
    CutShort,
    Damaged,
    TooLong,
    LinkType,
    OtherTraffic,
    TooManyClients,
    BadLine,
    Login,
    BadPacket,
    Repeat,
    Unfinished,
    BadMessage,
}

impl Skip {
    fn words(self) -> &'static str {
        match self {
            Self::CutShort => "the end of the file, which is cut short",
            Self::Damaged => "the rest of the file, which is damaged or cannot be read",
            Self::TooLong => "the rest of the file, which has more movement than the limit",
            Self::LinkType => "frames of a link type or a kind of block that is not supported",
            Self::OtherTraffic => "frames that are not the game's, or were not captured whole",
            Self::TooManyClients => "packets of more clients than the limit",
            Self::BadLine => "lines that are neither a datagram nor a message",
            Self::Login => "login packets, unread",
            Self::BadPacket => "damaged packets",
            Self::Repeat => "repeats",
            Self::Unfinished => "messages that lack a piece",
            Self::BadMessage => "damaged messages",
        }
    }
}

/// What was left out: how much of each kind, and where first.
#[derive(Debug, Default)]
pub struct Skips {
    /// What the file is counted in, and how far it has been read.
    unit: &'static str,
    place: u64,
    tally: BTreeMap<Skip, (u64, Option<u64>)>,
}

impl Skips {
    /// Goes on to the next frame or line.
    pub(super) fn advance(&mut self, unit: &'static str) {
        (self.unit, self.place) = (unit, self.place + 1);
    }

    /// Counts one at the present place.
    pub(super) fn note(&mut self, skip: Skip) {
        self.tally.entry(skip).or_insert((0, Some(self.place))).0 += 1;
    }

    /// Counts some that have no one place.
    pub(super) fn count(&mut self, skip: Skip, count: usize) {
        if count > 0 {
            self.tally.entry(skip).or_default().0 += count as u64;
        }
    }

    /// A line for each kind.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.tally.iter().map(|(&skip, &(count, first))| {
            let (words, unit) = (skip.words(), self.unit);
            match (skip, first) {
                (Skip::CutShort | Skip::Damaged | Skip::TooLong, Some(at)) => {
                    format!("skipped {words}, from {unit} {at}")
                }
                (_, Some(at)) => format!("skipped {words}: {count}, first at {unit} {at}"),
                (_, None) => format!("skipped {words}: {count}"),
            }
        })
    }
}
