//! Planes, polygons, spheres, cylinders, boxes and rays: pure tests that return values.

mod polygon;
mod ray;
mod shapes;

pub use polygon::{Overlap, Polygon, PolygonError, Support};
pub use ray::Ray;
pub use shapes::{Aabb, Cylinder, Plane, Sphere};
