//! Everything that talks to the graphics adapter.

mod capture;
mod device;
mod lighting;
mod pipelines;
mod renderer;
mod store;

pub use capture::capture;
pub use device::Gpu;
pub use renderer::{Draw, Panels, Picture, Quality, Renderer};
pub use store::{MeshKey, Store};
