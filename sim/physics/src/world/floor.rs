//! The floor query. It serves tools and probes, and never overrides what a transition found.

use super::EnvCell;
use crate::geometry::{Plane, Polygon, Sphere};
use crate::math::{EPSILON, Fx, Vec3};

/// Ground can be walked on if its normal has at least this z: a slope of about 48.4°.
pub const WALKABLE_NORMAL_Z: Fx = Fx::lit("0.66417415");

/// How far below a sphere the floor query usually looks, in metres.
pub const FLOOR_REACH: Fx = Fx::lit("0.5");

/// A floor of an indoor cell, in the landblock's coordinates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Floor {
    /// The polygon's id.
    pub polygon: u16,
    /// The floor's plane.
    pub plane: Plane,
    /// The floor's corners.
    pub vertices: Vec<Vec3>,
    /// The sphere's centre when it rests there.
    pub centre: Vec3,
}

impl EnvCell {
    /// The nearest walkable polygon that `foot`, in the landblock's coordinates, would rest on if lowered by at most
    /// `reach`. A floor that the sphere has sunk into counts too.
    pub fn floor_below(&self, foot: &Sphere, reach: Fx) -> Option<Floor> {
        let (centre, up) = (self.frame.to_local(foot.centre), self.frame.rotation.unapply(Vec3::UP));
        let lowered = |drop: Fx| Sphere { centre: centre - up * drop, radius: foot.radius };
        let swept = Sphere { radius: foot.radius + reach / 2 + EPSILON * 4, ..lowered(reach / 2) };
        let walkable = |polygon: &Polygon| polygon.plane().normal.dot(up) >= WALKABLE_NORMAL_Z;
        let mut nearest: Option<(Fx, &Polygon)> = None;
        self.shape.tree.as_ref()?.find_overlap(&swept, |polygon| {
            if !walkable(polygon) {
                return false;
            }
            let height = polygon.plane().distance(centre);
            let drop = (height - foot.radius) / polygon.plane().normal.dot(up);
            // A resting sphere only touches the plane, so press it in to see whether the polygon is under it.
            let pressed =
                if drop < -EPSILON { Fx::ZERO } else { (drop + foot.radius).min(reach.max(drop + EPSILON * 2)) };
            let rests = height > Fx::ZERO && drop <= reach && polygon.overlaps(&lowered(pressed));
            if rests && nearest.is_none_or(|(best, _)| drop.abs() < best.abs()) {
                nearest = Some((drop, polygon));
            }
            false
        });
        nearest.map(|(drop, polygon)| Floor {
            polygon: polygon.id(),
            plane: polygon.plane().to_parent(&self.frame, Fx::ONE),
            vertices: polygon.vertices().iter().map(|&vertex| self.frame.to_parent(vertex)).collect(),
            centre: foot.centre - Vec3::vertical(drop),
        })
    }
}
