//! What the host and a guest say to each other in one round.

use std::fmt;

use doorstep_lab::replay::{event_from_bytes, event_to_bytes, is_blocked};
use doorstep_sim::{InputFrame, Simulation, State};

use super::MAX_PLAYERS;
use super::bytes::{Reader, put_short};

/// The most that one input frame may take, so that a tick of every player's is one note.
pub(super) const MAX_FRAME_BYTES: usize = 128;
const _: () = assert!(MAX_PLAYERS as usize * MAX_FRAME_BYTES < super::rounds::MAX_NOTE_BYTES);

/// A player's input for the step from one tick to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    /// The tick that the step starts from.
    pub tick: u32,
    /// If the frame was worked out from a forecast of that tick: the [`premise`] of the forecast.
    pub premise: Option<u32>,
    /// The frame, or `None` if the player's script has ended.
    pub frame: Option<InputFrame>,
}

impl Offer {
    pub(super) fn holds_for(&self, simulation: &Simulation, number: u32) -> bool {
        self.tick == simulation.state().tick
            && self.premise.is_none_or(|assumed| assumed == premise(simulation, number))
    }
}

/// A hash of what a script steers by: its own player, whether that was just blocked, and the doors and items.
pub(super) fn premise(simulation: &Simulation, number: u32) -> u32 {
    let (state, mut seen) = (simulation.state(), State::default());
    let player = &state.players[number as usize];
    (seen.players, seen.entities) = (vec![*player], state.entities.clone());
    let blocked = simulation.reports().get(number as usize).is_some_and(|report| is_blocked(player, report));
    seen.hash().whole() as u32 ^ u32::from(blocked)
}

/// A guest's note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Reply {
    /// The latest tick that it has simulated, and the hash of that.
    pub tick: u32,
    pub hash: u64,
    pub offer: Option<Offer>,
}

/// The host's note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Ruling {
    /// Nothing yet. It fetches the guest's next note.
    Wait,
    Tick(Vec<InputFrame>),
    End(Ending),
}

/// Why a session is over for a peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

impl Reply {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = [&self.tick.to_le_bytes()[..], &self.hash.to_le_bytes()].concat();
        if let Some(Offer { tick, premise, frame }) = &self.offer {
            out.extend(tick.to_le_bytes());
            out.push(premise.is_some().into());
            out.extend(premise.unwrap_or(0).to_le_bytes());
            frame.iter().for_each(|frame| put_frame(&mut out, frame));
        }
        out
    }

    pub fn decode(note: &[u8]) -> Option<Self> {
        Reader::whole(note, |reader| {
            let mut reply = Self { tick: reader.u32()?, hash: reader.u64()?, offer: None };
            if !reader.0.is_empty() {
                let (tick, premise) = (reader.u32()?, reader.flag()?.then_some(reader.u32()?));
                let frame = if reader.0.is_empty() { None } else { Some(take_frame(reader)?) };
                reply.offer = Some(Offer { tick, premise, frame });
            }
            Some(reply)
        })
    }
}

impl Ruling {
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Wait => vec![0],
            Self::Tick(frames) => frames.iter().fold(vec![1], |mut out, frame| {
                put_frame(&mut out, frame);
                out
            }),
            Self::End(Ending::Finished) => vec![2],
            Self::End(Ending::HostLeft) => vec![3],
            Self::End(Ending::Dropped | Ending::Left | Ending::HostLost) => vec![4],
            Self::End(Ending::Desync { tick, players }) => [&[5, *players][..], &tick.to_le_bytes()].concat(),
        }
    }

    pub fn decode(note: &[u8], players: usize) -> Option<Self> {
        Reader::whole(note, |reader| {
            Some(match reader.byte()? {
                0 => Self::Wait,
                1 => Self::Tick((0..players).map(|_| take_frame(reader)).collect::<Option<_>>()?),
                2 => Self::End(Ending::Finished),
                3 => Self::End(Ending::HostLeft),
                4 => Self::End(Ending::Dropped),
                5 => Self::End(Ending::Desync { players: reader.byte()?, tick: reader.u32()? }),
                _ => return None,
            })
        })
    }
}

/// Whether the frame can be sent.
pub(super) fn fits(frame: &InputFrame) -> bool {
    let mut bytes = Vec::new();
    put_frame(&mut bytes, frame);
    bytes.len() <= MAX_FRAME_BYTES
}

fn put_frame(out: &mut Vec<u8>, frame: &InputFrame) {
    out.extend([frame.forward, frame.sidestep, frame.turn, frame.look].map(i16::to_le_bytes).as_flattened());
    out.extend([frame.run.into(), frame.events.len() as u8]);
    frame.events.iter().for_each(|event| put_short(out, &event_to_bytes(event)));
}

fn take_frame(reader: &mut Reader<'_>) -> Option<InputFrame> {
    let before = reader.0.len();
    let mut axis = || reader.array().map(i16::from_le_bytes);
    let (forward, sidestep, turn, look) = (axis()?, axis()?, axis()?, axis()?);
    let (run, count) = (reader.flag()?, reader.byte()?);
    let events = (0..count).map(|_| event_from_bytes(reader.short()?)).collect::<Option<_>>()?;
    (before - reader.0.len() <= MAX_FRAME_BYTES).then_some(InputFrame { forward, sidestep, turn, look, run, events })
}
