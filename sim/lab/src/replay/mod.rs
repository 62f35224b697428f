//! The driver loop, and the two things that feed it from files: scripts and recordings.
//!
//! A run is an [`Opening`] and a list of input frames. A [`Driver`] takes the frames from an [`InputSource`], or a tick
//! at a time from its caller, and shows each tick to [`Observer`]s such as a [`Recorder`] or a [`Verifier`].

mod captions;
mod compare;
mod condition;
mod driver;
mod entity_name;
mod gait_text;
mod happening;
mod keys;
mod opening;
mod playback;
mod recording;
mod script;
mod stuck;
mod target;
mod verify;
mod words;

pub use captions::{Captions, MAX_CAPTION_CHARS, Mark};
pub use compare::{Comparison, FieldDifference, distance_apart, have_same_path, state_differences};
pub use condition::{Condition, ParseConditionError};
pub use driver::{Driver, Flow, InputSource, Observer, RunError, Tick};
pub use happening::{Happening, HappeningKind, Journal, is_blocked};
pub use opening::{Entrant, Opening};
pub use playback::Playback;
pub(crate) use recording::saved_and_restored;
pub use recording::{
    ChangedLandblock, FORMAT_VERSION, MAX_RECORDING_BYTES, Recorder, Recording, event_from_bytes, event_to_bytes,
};
pub use script::{BodySettings, Failure, Runner, Script};
pub(crate) use script::{Follower, Steps, event_line, hold_line, with_settings_of};
pub(crate) use stuck::{ESCAPE_DISTANCE, has_settled, held_at};
pub use stuck::{Freedom, freedom, is_stuck};
pub use verify::{Divergence, Verifier};

/// The most ticks in a script or a recording: 92 hours.
pub const MAX_TICKS: u32 = 10_000_000;
/// The most players in one.
pub const MAX_PLAYERS: usize = 256;
/// The most input frames and events in one, over all its players and ticks.
pub const MAX_FRAMES: usize = 20_000_000;
/// The most events in one input frame.
pub const MAX_EVENTS: usize = 255;
