//! What `host` and `join` share: playing in a session, by script or in the window.

#[cfg(feature = "window")]
mod live;
mod outcome;
pub mod player;
mod record;
