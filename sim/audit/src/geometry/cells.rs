//! The volumes and the openings of indoor cells.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::world::{EnvCell, Portal};

use super::shape::Face;

/// How far `point` is outside the plane of `cell` that it is furthest outside. It is negative inside the cell.
#[inline]
pub(crate) fn distance_outside(cell: &EnvCell, point: Vec3) -> Fx {
    let local = cell.frame.to_local(point);
    let behind = cell.shape.volume.planes.iter().map(|plane| -(plane.normal.dot(local) + plane.d));
    behind.reduce(Fx::max).unwrap_or_default()
}

/// A portal's outline, in its landblock's coordinates.
pub fn opening(cell: &EnvCell, portal: &Portal) -> Option<Face> {
    Face::new(&portal.outline.iter().map(|&corner| cell.frame.to_parent(corner)).collect::<Vec<_>>())
}
