//! Turns what a world says about its looks into triangles and images. Nothing here needs a graphics adapter.

mod bake;
mod carve;
mod door;
mod figure;
mod images;
mod mesh;
mod planting;
mod terrain;

pub use bake::{Baked, Baker, lift, mesh_of_solid};
pub use door::Hinge;
pub use figure::{Limb, Stance, gem, ring};
pub use images::Image;
pub use mesh::{Material, Mesh, Pass, Pattern, Vertex, bounds_of};
pub use planting::PartKey;
