//! The insides of solids that are only a skin of faces.

use super::{CellId, Landblock};
use crate::bsp::Volume;
use crate::geometry::Aabb;
use crate::math::{Fx, MAX_COORDINATE, Vec3};

/// The inside of a convex solid whose tree has no solid leaves. A body there would touch nothing, so none is placed there.
#[derive(Clone, Debug)]
pub struct Hollow {
    /// The space that the hollow fills.
    pub volume: Volume,
    /// The box around the hollow's volume.
    pub bounds: Aabb,
    /// The hollow is part of a building's shell, which holds the rooms and is solid only to a body that is outdoors.
    pub is_shell: bool,
}

impl Hollow {
    /// How far the hollow goes on from `point`, which is inside, along the unit vector `direction`.
    pub(crate) fn depth_along(&self, point: Vec3, direction: Vec3) -> Fx {
        let ahead = self.volume.planes.iter().filter(|plane| plane.normal.dot(direction) < Fx::ZERO);
        let depths = ahead.map(|plane| plane.distance(point) / -plane.normal.dot(direction));
        depths.min().unwrap_or_default().clamp(Fx::ZERO, MAX_COORDINATE)
    }
}

impl Landblock {
    /// The first hollow that holds `point`, for a body that is in `cell`.
    pub(crate) fn hollow_around(&self, cell: CellId, point: Vec3) -> Option<&Hollow> {
        let mut hollows = self.contents().hollows.iter().filter(|hollow| !(hollow.is_shell && cell.is_indoor()));
        hollows.find(|hollow| hollow.bounds.contains(point) && hollow.volume.contains(point))
    }
}
