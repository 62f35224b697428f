//! Rays.

use super::{Plane, Sphere};
use crate::math::{Frame, Fx, Vec3, Wide};

/// The points `origin` + t × `direction` for t > 0. The direction need not be of unit length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ray {
    /// Where the ray starts.
    pub origin: Vec3,
    /// How far the ray goes for each unit of t.
    pub direction: Vec3,
}

impl Ray {
    /// The point at parameter `t`.
    #[inline]
    pub fn at(&self, t: Fx) -> Vec3 {
        self.origin + self.direction * t
    }

    /// This ray, with the same parameters, in a space that is scaled by `scale` and lies at `frame`.
    #[inline]
    pub fn to_local(&self, frame: &Frame, scale: Fx) -> Self {
        Self { origin: frame.to_local(self.origin) / scale, direction: frame.rotation.unapply(self.direction) / scale }
    }

    /// The positive parameter at which the ray crosses `plane`, either way, if that is less than `before`.
    #[inline]
    pub fn plane_hit(&self, plane: &Plane, before: Fx) -> Option<Fx> {
        let (height, rate) = (plane.distance(self.origin), plane.normal.dot(self.direction));
        let closing = if height > Fx::ZERO { -rate } else { rate };
        let reached = height != Fx::ZERO && height.abs().widen() < closing.times(before);
        reached.then(|| height.abs() / closing)
    }

    /// The parameter at which the ray enters `sphere`, which is zero if it starts inside.
    pub fn sphere_hit(&self, sphere: &Sphere) -> Option<Fx> {
        let to_centre = sphere.centre - self.origin;
        if to_centre.length_squared() <= sphere.radius.squared() {
            return Some(Fx::ZERO);
        }
        let closest = to_centre.dot_wide(self.direction).ratio(self.direction.length_squared());
        let spare = sphere.radius.squared() - (self.at(closest) - sphere.centre).length_squared();
        (closest > Fx::ZERO && spare >= Wide::ZERO).then(|| closest - spare.sqrt() / self.direction.length())
    }
}
