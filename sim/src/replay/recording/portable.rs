//! An opening and an event on their own, in the bytes that a recording has for them, for peers to send each other.

use super::stored::{self, Header};
use crate::load::WorldOrigin;
use crate::replay::Opening;
use crate::tick::InputEvent;

impl Opening {
    /// Its bytes.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        Header::encode(&WorldOrigin::Dat { path: String::new() }, self, &mut bytes);
        bytes
    }

    /// The reverse of [`to_bytes`](Self::to_bytes), within the limits that a recording's opening has.
    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Header::decode(bytes).ok().map(|(_, _, opening)| opening)
    }
}

impl InputEvent {
    /// Its kind, then what it carries.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0];
        bytes[0] = stored::encode_event(self, &mut bytes);
        bytes
    }

    /// The reverse of [`to_bytes`](Self::to_bytes).
    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.split_first().and_then(|(&kind, rest)| stored::decode_event(kind, rest).ok())
    }
}
