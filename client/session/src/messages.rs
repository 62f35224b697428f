//! What the host and a guest say over their link once the session has begun.

use doorstep_replay::{event_from_bytes, event_to_bytes, is_blocked};
use doorstep_sim::{InputEvent, InputFrame, Simulation, State};
use serde::{Deserialize, Serialize};

use crate::ending::Ending;
use crate::limits::MAX_FRAME_BYTES;

/// From a guest to the host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum GuestMessage {
    /// The hash of the guest's next state, from tick 0 on.
    Hash(u64),
    Offer(Offer),
}

/// From the host to a guest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum HostMessage {
    /// Every player's frame for the next tick.
    Tick(Vec<Frame>),
    End(Ending),
}

/// A player's input for the step from one tick to the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    /// The tick that the step starts from.
    pub(crate) tick: u32,
    /// If the frame was worked out from a prediction of that tick: the [`script_view_hash`] of the prediction.
    pub(crate) assumed_hash: Option<u32>,
    /// The frame, or `None` if the player's script has ended.
    pub(crate) frame: Option<Frame>,
}

impl Offer {
    /// Whether the offer was made for the state that `simulation` is in.
    pub(crate) fn holds_for(&self, simulation: &Simulation, number: u32) -> bool {
        self.tick == simulation.state().tick
            && self.assumed_hash.is_none_or(|assumed| assumed == script_view_hash(simulation, number))
    }
}

/// A hash of what a script steers by: its own player, whether that was just blocked, and the doors and items.
pub(crate) fn script_view_hash(simulation: &Simulation, number: u32) -> u32 {
    let (state, mut seen) = (simulation.state(), State::default());
    let player = &state.players[number as usize];
    (seen.players, seen.objects) = (vec![player.clone()], state.objects.clone());
    let blocked = simulation.reports().get(number as usize).is_some_and(|report| is_blocked(player, report));
    seen.hash().whole() as u32 ^ u32::from(blocked)
}

/// An input frame that can be serialized.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Frame(#[serde(with = "FrameFields")] pub InputFrame);

impl Frame {
    /// Whether the frame is small enough to be sent.
    pub fn fits(&self) -> bool {
        postcard::to_slice(self, &mut [0; MAX_FRAME_BYTES]).is_ok()
    }
}

/// The axes have a fixed width, so that the room for events does not depend on them.
#[derive(Serialize, Deserialize)]
#[serde(remote = "InputFrame")]
struct FrameFields {
    #[serde(with = "postcard::fixint::le")]
    forward: i16,
    #[serde(with = "postcard::fixint::le")]
    sidestep: i16,
    #[serde(with = "postcard::fixint::le")]
    turn: i16,
    #[serde(with = "postcard::fixint::le")]
    look: i16,
    run: bool,
    #[serde(with = "events")]
    events: Vec<InputEvent>,
}

/// Events go in the bytes that a recording has for them.
mod events {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{InputEvent, event_from_bytes, event_to_bytes};

    pub fn serialize<S: Serializer>(events: &[InputEvent], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(events.iter().map(event_to_bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<InputEvent>, D::Error> {
        let events = Vec::<Vec<u8>>::deserialize(deserializer)?;
        events.iter().map(|bytes| event_from_bytes(bytes).ok_or_else(|| Error::custom("no such event"))).collect()
    }
}
