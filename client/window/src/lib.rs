//! The live client and its pictures. It is a source of input frames and a reader of states, and nothing that it draws
//! reaches the simulation.
//!
//! `session` holds all that can bear on a recording, and `stage` all that makes a picture of it. Only `app`, `keys` and
//! `screen` know of the desktop, and only `gpu` draws.

#![forbid(unsafe_code)]

mod app;
mod attachments;
mod camera;
mod cast;
mod client;
mod clock;
mod controls;
mod game;
mod gpu;
mod history;
mod keys;
mod legs;
mod moment;
mod narration;
mod notes;
mod overlays;
mod picking;
mod review;
mod scene;
mod scenery;
mod screen;
mod session;
mod space;
mod stage;
mod still;
#[cfg(test)]
mod tests;
mod timeline;
mod ui;
mod watch;

pub use app::{Desktop, WindowArgs};
pub use attachments::WriteReport;
pub use game::{Game, Phase, Solo};
pub use gpu::Quality;
pub use history::History;
pub use moment::Moment;
pub use overlays::Overlay;
pub use review::Review;
pub use session::Run;
pub use still::{Framing, Size, still};
