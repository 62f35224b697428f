//! The rules of the physics, one small scene each. Most are rules that no reference case tests.

mod camera;
mod cells;
mod limits;
mod objects;
mod placement;
mod registration;
pub(crate) mod scene;
mod ticks;
mod walking;
