//! Play of the original client, read from a packet capture and written as a walk script.
//!
//! A capture holds passwords, names and chat. Bytes of it get no further than `message`, whose types have only
//! numbers of movement in them, and no error or note quotes them: not even through the error of another crate.

mod connection;
mod frames;
mod import;
mod lines;
mod message;
mod partings;
mod play;
mod skills;
mod skips;
mod stand_in;
mod timing;
mod traffic;
mod transcript;

use std::io::Read;

pub use self::import::{CombatStretch, ComparedReport, Import, ImportOptions};
pub use self::partings::Parting;
pub use self::play::Play;
pub use self::skips::Skips;
pub use self::stand_in::is_stand_in;
use self::traffic::Traffic;

/// This many bytes of a file tell its kind.
const HEAD_BYTES: u64 = 4;

/// What a capture has of movement.
#[derive(Debug)]
pub struct Capture {
    /// The play of each client that reported any position, in order of appearance. There is at least one.
    pub plays: Vec<Play>,
    /// What could not be used.
    pub skips: Skips,
}

impl Capture {
    /// Whether a file that begins with `head` is a capture.
    pub fn is_one(head: &[u8]) -> bool {
        frames::Format::of(head).is_some() || lines::read(head, head, &mut Traffic::default()).is_ok()
    }

    /// Reads a pcap or a pcapng file, or JSON lines of Dereth's, as a stream. `port` is the server's, if that is
    /// neither one of the usual ones nor lower than the client's.
    ///
    /// # Errors
    /// Says why, if the bytes are none of these or have no movement.
    pub fn read(mut bytes: impl Read, port: Option<u16>) -> Result<Self, String> {
        let mut head = Vec::new();
        bytes
            .by_ref()
            .take(HEAD_BYTES)
            .read_to_end(&mut head)
            .map_err(|error| format!("it cannot be read: {error}"))?;
        let (whole, mut traffic) = (head.chain(bytes), Traffic::new(port));
        match frames::Format::of(&head) {
            _ if head.is_empty() => return Err("it is empty".into()),
            Some(format) => frames::read(format, whole, &mut traffic)?,
            None => lines::read(&head, whole, &mut traffic)?,
        }

        let (messages, (plays, skips)) = (traffic.messages, traffic.finish());
        if plays.is_empty() {
            let found = match messages {
                0 => "it has no messages of the game".to_owned(),
                count => format!("of its messages of the game ({count}), none is a client's keys, position or jump"),
            };
            let causes: Vec<_> = [found].into_iter().chain(skips.lines()).collect();
            return Err(format!("there is no movement in it: {}", causes.join("; ")));
        }
        Ok(Self { plays, skips })
    }
}
