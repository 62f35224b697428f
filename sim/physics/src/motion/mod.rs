//! Movement by animation: a body's motion table, and the clips of it that its keys set playing.

mod animation;
mod human;
mod sequence;
mod table;

pub use animation::{Animation, Animator, Keys, MAX_MOVE_SPEED, Move};
pub use sequence::{MAX_QUEUED, Pending, QueuedClip, Sequence};
pub use table::{Clip, Command, HUMAN_TABLE, MAX_CLIP_RATE, Motion, MotionTable, Stride};
