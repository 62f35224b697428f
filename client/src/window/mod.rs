//! The live client and its pictures. It is a source of input frames and a reader of states, and nothing that it draws
//! reaches the simulation.

mod camera;
mod cast;
mod gpu;
mod moment;
mod overlays;
mod picking;
mod scene;
mod scenery;
mod space;
mod stage;
mod still;
mod ui;

pub use gpu::Quality;
pub use moment::Moment;
pub use overlays::{Findings, Overlay};
pub use still::{Framing, Size, still};
