//! Input frames, commands, events, behaviours, the step from one tick to the next, and the hash of a state.

mod command;
mod crowd;
mod doors;
mod error;
mod event;
mod executor;
mod hash;
mod input;
mod locomotion;
mod mechanisms;
mod mend;
mod moves;
mod orientation;
mod placing;
mod selection;
mod state;
mod steering;
mod step;
mod stopping;
mod sweep;
mod touches;
mod traps;
mod turn;

pub use command::{Command, Placement};
pub use crowd::are_cells_joined;
pub use error::StepError;
pub use event::{Event, EventKind, OrderResult, Refusal, Touch};
pub use hash::{StateHash, StatePart};
pub use input::{InputEvent, InputFrame};
pub use locomotion::{MAX_SPEED, ground_speed};
pub use mechanisms::MAX_CHAIN;
pub(crate) use moves::Move;
pub use placing::resolve_location;
pub use selection::{PICK_RANGE, Pick, USE_RANGE, can_use, eye_ray, pick};
pub use state::{Start, State};
pub use step::Stepper;
pub use stopping::stopping_offset;
pub use sweep::{Sweep, Swept};
pub use turn::{Attempt, Report};

pub use crate::world::{BodySpec, Gait, MAX_RUN_RATE, SpecError};

/// Ticks in a second.
pub const TICKS_PER_SECOND: u32 = 30;
