//! The script language, its conditions, and finding a way through a world.

#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

mod condition;
mod gait_text;
mod names;
pub mod navigate;
mod object_name;
mod script;
mod target;
mod words;

pub use condition::{Condition, ParseConditionError};
pub use names::is_same_name;
pub use object_name::ObjectName;
pub use script::{
    BodySettings, Failure, Follower, Runner, Script, Steps, command_line, content_lines, event_line, hold_line,
    with_settings_of,
};
