//! An opening and an event on their own, in the bytes that a recording has for them, for peers to send each other.

use doorstep_formats::WorldOrigin;
use doorstep_physics::rules::Rules;
use doorstep_physics::tick::InputEvent;

use super::FORMAT_VERSION;
use super::stored::{self, Header};
use crate::Opening;

impl Opening {
    /// The opening, encoded as the header of a recording.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        Header::encode(Rules::MENDED, &WorldOrigin::Dat { path: String::new() }, self, &mut bytes);
        bytes
    }

    /// The reverse of [`to_bytes`](Self::to_bytes), within the limits that a recording's opening has.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Header::decode(FORMAT_VERSION, bytes).ok().map(|(_, _, opening)| opening)
    }
}

/// An event's kind, then what it carries.
pub fn event_to_bytes(event: &InputEvent) -> Vec<u8> {
    let mut bytes = vec![0];
    bytes[0] = stored::encode_event(event, &mut bytes);
    bytes
}

/// The reverse of [`event_to_bytes`].
pub fn event_from_bytes(bytes: &[u8]) -> Option<InputEvent> {
    bytes.split_first().and_then(|(&kind, rest)| stored::decode_event(kind, rest).ok())
}
