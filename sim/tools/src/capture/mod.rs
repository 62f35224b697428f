//! Play of the original client, read from a packet capture and written as a walk script.
//!
//! A capture holds passwords, names and chat. Bytes of it get no further than `message`, whose types have only
//! numbers of movement in them, and no error or note quotes them: not even through the error of another crate.

mod connection;
mod frames;
mod import;
mod lines;
mod message;
mod play;
mod skills;
mod skips;
mod traffic;
mod walk;

use std::io::Read;

use doorstep_physics::stream::LoadError;
pub use import::{Import, ImportOptions, Sighting};
pub use play::Play;
pub use skips::Skips;

use self::traffic::Traffic;

/// What a capture has of movement.
#[derive(Debug)]
pub struct Capture {
    /// That of each client that reported any position, in order of appearance. There is at least one.
    pub plays: Vec<Play>,
    /// What could not be used.
    pub skips: Skips,
}

impl Capture {
    /// Reads a pcap or a pcapng file, or JSON lines of Dereth's, as a stream. `port` is the server's, if that is
    /// neither one of the usual ones nor lower than the client's.
    ///
    /// # Errors
    /// If `file` is none of these, or has no movement.
    pub fn read(file: &str, mut bytes: impl Read + Send, port: Option<u16>) -> Result<Self, LoadError> {
        let mut head = Vec::new();
        let read = bytes.by_ref().take(frames::MAX_BLOCK_BYTES as u64 / 2).read_to_end(&mut head);
        read.map_err(|error| LoadError::new(file, format_args!("it cannot be read: {error}")))?;
        let (whole, mut traffic) = (head.chain(bytes), Traffic::new(port));
        let outcome = match head[..] {
            [] => Err("it is empty"),
            [0x1F, 0x8B, ..] | [b'P', b'K', 3, 4, ..] | [b'7', b'z', 0xBC, 0xAF, ..] | [b'R', b'a', b'r', b'!', ..] => {
                Err("it is compressed; unpack it first")
            }
            [0x0A, 0x0D, 0x0D, 0x0A, ..] | [0xA1, 0xB2, ..] | [_, _, 0xB2, 0xA1, ..] => {
                frames::read(whole, &mut traffic)
            }
            _ => lines::read(&head, whole, &mut traffic),
        };
        outcome.map_err(|cause| LoadError::new(file, cause))?;

        let (messages, (plays, skips)) = (traffic.messages, traffic.finish());
        if plays.is_empty() {
            let found = match messages {
                0 => "it has no messages of the game".to_owned(),
                count => format!("of its messages of the game ({count}), none is a client's keys, position or jump"),
            };
            let causes: Vec<_> = [found].into_iter().chain(skips.lines()).collect();
            return Err(LoadError::new(file, format_args!("there is no movement in it: {}", causes.join("; "))));
        }
        Ok(Self { plays, skips })
    }
}
