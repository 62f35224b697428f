//! The convex space that an indoor cell fills.

use crate::geometry::{Aabb, Plane, Sphere};
use crate::math::{EPSILON, Fx, Vec3};

/// The space in front of all of some planes: the chain of a cell tree's positive children.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Volume {
    /// The planes, facing inward.
    pub planes: Box<[Plane]>,
}

impl Volume {
    /// A sphere this close to a volume counts as touching it.
    pub const TOUCH_MARGIN: Fx = Fx::lit("0.01");

    /// Whether `point` is inside, give or take [`EPSILON`].
    #[doc(alias = "point_inside_cell_bsp", alias = "point_in_cell")]
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        self.planes.iter().all(|plane| plane.distance(point) >= -EPSILON)
    }

    /// Whether the sphere may reach inside: it is not wholly behind any one plane.
    #[doc(alias = "sphere_intersects_cell_bsp")]
    #[inline]
    pub fn touches(&self, sphere: &Sphere) -> bool {
        let limit = -(sphere.radius + Self::TOUCH_MARGIN);
        self.planes.iter().all(|plane| plane.distance(sphere.centre) > limit)
    }

    /// Whether the box may reach inside: it is not wholly behind any one plane.
    pub fn touches_box(&self, area: &Aabb) -> bool {
        let corners = area.corners();
        self.planes.iter().all(|plane| corners.iter().any(|&corner| plane.distance(corner) >= -EPSILON))
    }
}
