//! Everything that talks to the graphics adapter.

mod capture;
mod device;
mod lighting;
mod picture;
mod pipelines;
mod renderer;
mod store;

pub use capture::capture;
pub use device::Gpu;
pub use picture::{Draw, Picture};
pub use renderer::{Panels, Quality, Renderer};
pub use store::{MeshKey, Store};
