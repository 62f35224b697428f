//! The local space of a tree, and the ways into and out of it.

use crate::geometry::{Plane, Sphere};
use crate::math::{Fx, Vec3, mark_unlikely};
use crate::rules::{Rules, Switch};
use crate::world::{CellId, PosedTree};

impl PosedTree {
    /// The world's up, in its space.
    #[inline]
    pub(super) fn up(&self) -> Vec3 {
        self.frame.rotation.rows()[2]
    }

    /// Takes a point in the coordinates of `from`'s landblock into its space.
    #[inline(always)]
    pub(super) fn point_to_local(&self, from: CellId, point: Vec3) -> Vec3 {
        self.vector_to_local(self.home.point_from(from, point) - self.frame.origin)
    }

    /// Takes a sphere in the coordinates of `from`'s landblock into its space.
    #[inline(always)]
    pub(super) fn sphere_to_local(&self, from: CellId, sphere: Sphere) -> Sphere {
        Sphere { centre: self.point_to_local(from, sphere.centre), radius: sphere.radius / self.scale }
    }

    /// Takes a displacement into its space.
    #[inline(always)]
    pub(super) fn vector_to_local(&self, vector: Vec3) -> Vec3 {
        let turned = self.frame.rotation.unapply(vector);
        if self.scale == Fx::ONE {
            turned
        } else {
            mark_unlikely();
            turned / self.scale
        }
    }

    /// Takes a displacement out of its space.
    #[inline(always)]
    pub(super) fn vector_to_landblock(&self, vector: Vec3) -> Vec3 {
        if self.keeps_heights && vector.horizontal() == Vec3::ZERO {
            return vector;
        }
        let turned = self.frame.rotation.apply(vector);
        if self.scale == Fx::ONE {
            turned
        } else {
            mark_unlikely();
            turned * self.scale
        }
    }

    /// Takes a plane into the coordinates of `to`'s landblock. Planes leave a tree only through here, so a local plane
    /// cannot become a contact plane.
    #[inline(always)]
    pub(super) fn plane_to_landblock(&self, to: CellId, plane: &Plane, rules: Rules) -> Plane {
        if self.keeps_heights && plane.normal == Vec3::UP {
            return Plane { normal: Vec3::UP, d: plane.d - self.frame.origin.z };
        }
        let (normal, mut origin) =
            (self.frame.rotation.apply(plane.normal), to.point_from(self.home, self.frame.origin));
        if self.scale == Fx::ONE {
            return Plane { normal, d: plane.d - normal.dot(origin) };
        }
        if !rules.has(Switch::ScaledPlaneStaysPut) {
            origin = origin * self.scale;
        }
        Plane { normal, d: plane.d * self.scale - normal.dot(origin) }
    }
}
