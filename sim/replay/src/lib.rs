//! The driver loop, recordings, seeking in a run, and its track.
//!
//! A run is an [`Opening`] and a list of input frames. A [`Driver`] takes the frames from an [`InputSource`], or a tick
//! at a time from its caller, and shows each tick to [`Observer`]s such as a [`Recorder`] or a [`Verifier`].

#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

mod captions;
mod compare;
mod driver;
mod gait_fields;
mod inputs;
mod keys;
mod opening;
mod playback;
mod recording;
mod rng;
mod stuck;
mod track;
mod verify;

pub use captions::{Captions, MAX_CAPTION_CHARS, Mark};
pub use compare::{Comparison, FieldDifference, distance_apart, have_same_path, state_differences};
pub use driver::{Driver, Flow, InputSource, Observer, RunError, Tick, Turn};
pub use gait_fields::gait_fields;
pub use inputs::TickInputs;
pub use opening::{Entrant, Opening};
pub use playback::Playback;
pub use recording::save_and_restore;
pub use recording::{
    ChangedLandblock, FORMAT_VERSION, MAX_RECORDING_BYTES, Recorder, Recording, TickReader, event_from_bytes,
    event_to_bytes,
};
pub use rng::Rng;
pub use stuck::{ESCAPE_DISTANCE, Freedom, StuckVerdict, freedom, has_settled, held_at, is_stuck};
pub use track::{
    Changes, CommandEvent, Followed, Footing, ObjectPose, ObjectTrack, ObjectTracker, ReportedPosition, Sample, Track,
    TrackEvent, TrackEventKind, Tracker, is_blocked,
};
pub use verify::{Divergence, Verifier};

/// The most ticks in a script or a recording: 92 hours.
pub const MAX_TICKS: u32 = 10_000_000;
/// The most players in one.
pub const MAX_PLAYERS: usize = 32_768;
/// The most input frames, over all players and ticks, that are held in memory to be edited.
pub const MAX_FRAMES: usize = 20_000_000;
/// The most events in one input frame.
pub const MAX_EVENTS: usize = 255;
/// The most commands before one tick of a recording.
pub const MAX_COMMANDS: usize = 1 << 18;
