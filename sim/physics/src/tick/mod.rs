//! Input frames, players, selection, the step from one tick to the next, and the hash of a state.

mod crowd;
mod doors;
mod gait;
mod hash;
mod input;
mod locomotion;
mod mend;
mod placing;
mod player;
mod selection;
mod spec;
mod squares;
mod state;
mod step;
mod traps;

pub use crowd::are_cells_joined;
pub use gait::{Gait, stopping_offset};
pub use hash::{StateHash, StatePart};
pub use input::{InputEvent, InputFrame};
pub use locomotion::{MAX_RUN_RATE, MAX_SPEED, ground_speed};
pub use placing::resolve_location;
pub use player::{Attempt, Report};
pub use selection::{PICK_RANGE, Pick, USE_RANGE, eye_ray, pick};
pub use spec::{BodySpec, SpecError};
pub use state::{Player, Start, State};
pub use step::{StepError, Stepper};

/// Ticks in a second.
pub const TICKS_PER_SECOND: u32 = 30;
