//! The invariants' own geometry: the surfaces and the terrain near a point, and distances to them.

mod blocks;
mod boxes;
mod cells;
mod index;
mod points;
mod shape;
mod surface;
mod terrain;

pub(crate) use cells::distance_outside;
pub use cells::opening;
pub use index::Geometry;
pub use points::{box_around, ring};
pub use shape::{Edge, Face, Shape};
pub use surface::{NearSurface, Surface, SurfaceName};
pub use terrain::TerrainPoint;
