//! The local space of a tree, and the ways into and out of it.

use crate::geometry::{Plane, Sphere};
use crate::math::{Frame, Fx, Vec3};
use crate::rules::{Rules, Switch};
use crate::world::CellId;

/// Where a tree stands, and how much it is enlarged.
#[derive(Clone, Copy)]
pub(super) struct TreeSpace<'w> {
    pub frame: &'w Frame,
    pub scale: Fx,
    /// A cell of the landblock that `frame` is in.
    pub home: CellId,
}

impl TreeSpace<'_> {
    /// Whether it is neither tilted nor scaled, so that a vertical offset is the same inside and outside.
    #[inline(always)]
    pub fn keeps_heights(&self) -> bool {
        self.frame.rotation.is_upright() && self.scale == Fx::ONE
    }

    /// The world's up, in this space.
    #[inline]
    pub fn up(&self) -> Vec3 {
        self.frame.rotation.rows()[2]
    }

    /// Takes a point in the coordinates of `from`'s landblock into this space.
    #[inline(always)]
    pub fn point_to_local(&self, from: CellId, point: Vec3) -> Vec3 {
        self.unscale(self.frame.to_local(point + self.home.offset_of(from)))
    }

    /// Takes a sphere in the coordinates of `from`'s landblock into this space.
    #[inline(always)]
    pub fn sphere_to_local(&self, from: CellId, sphere: Sphere) -> Sphere {
        Sphere { centre: self.point_to_local(from, sphere.centre), radius: sphere.radius / self.scale }
    }

    /// Takes a displacement into this space.
    #[inline(always)]
    pub fn vector_to_local(&self, vector: Vec3) -> Vec3 {
        self.unscale(self.frame.rotation.unapply(vector))
    }

    /// Takes a displacement out of this space.
    #[inline]
    pub fn vector_to_landblock(&self, vector: Vec3) -> Vec3 {
        let turned = self.frame.rotation.apply(vector);
        if self.scale == Fx::ONE { turned } else { turned * self.scale }
    }

    /// Takes a plane into the coordinates of `to`'s landblock. Planes leave a tree only through here, so a local plane
    /// cannot become a contact plane.
    #[inline]
    pub fn plane_to_landblock(&self, to: CellId, plane: &Plane, rules: Rules) -> Plane {
        let mut origin = self.frame.origin + to.offset_of(self.home);
        if self.scale != Fx::ONE && !rules.has(Switch::ScaledPlaneStaysPut) {
            origin = origin * self.scale;
        }
        plane.to_parent(&Frame { origin, ..*self.frame }, self.scale)
    }

    #[inline(always)]
    fn unscale(&self, vector: Vec3) -> Vec3 {
        if self.scale == Fx::ONE { vector } else { vector / self.scale }
    }
}
