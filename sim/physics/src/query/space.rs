//! The local space of a tree, and the ways into and out of it.

use super::shape::{FOOT, HEAD, PlacedShape};
use crate::geometry::{Plane, Sphere};
use crate::math::{Fx, Vec3, mark_unlikely};
use crate::rules::{Rules, Switch};
use crate::world::{CellId, PosedTree};

impl PosedTree {
    /// The world's up, in the tree's space.
    #[inline]
    pub(crate) fn up(&self) -> Vec3 {
        self.frame.rotation.rows()[2]
    }

    /// Takes a point in the coordinates of `from`'s landblock into the tree's space.
    #[inline(always)]
    pub(crate) fn point_to_local(&self, from: CellId, point: Vec3) -> Vec3 {
        self.vector_to_local(self.home.point_from(from, point) - self.frame.origin)
    }

    /// Takes a sphere in the coordinates of `from`'s landblock into the tree's space.
    #[inline(always)]
    pub(crate) fn sphere_to_local(&self, from: CellId, sphere: Sphere) -> Sphere {
        Sphere { centre: self.point_to_local(from, sphere.centre), radius: sphere.radius / self.scale }
    }

    /// Takes a body's foot and head into the tree's space.
    #[doc(alias = "cache_localspace_sphere")]
    pub(crate) fn spheres_to_local(&self, body: PlacedShape<'_>) -> [Sphere; 2] {
        [FOOT, HEAD].map(|index| self.sphere_to_local(body.position.cell, body.sphere(index)))
    }

    /// Runs `query` on a body's foot and head and the world's up, in the tree's space.
    ///
    /// Nearly always the head is straight over the foot there too. One rotation then serves both, and the query is
    /// compiled a second time, so that the two spheres share whatever depends only on x and y.
    #[inline(always)]
    pub(super) fn ask_locally<T>(&self, body: PlacedShape<'_>, query: impl FnOnce([Sphere; 2], Vec3) -> T) -> T {
        if !(body.is_symmetric() && self.keeps_heights) {
            mark_unlikely();
            return query(self.spheres_to_local(body), self.up());
        }
        let (foot, head) = (body.sphere(FOOT), body.sphere(HEAD));
        let apart = self.home.point_from(body.position.cell, foot.centre) - self.frame.origin;
        let centre = self.frame.rotation.unapply_about_z(apart);
        let head = Sphere { centre: centre + Vec3::vertical(head.centre.z - foot.centre.z), ..head };
        query([Sphere { centre, ..foot }, head], Vec3::UP)
    }

    /// Takes a displacement into the tree's space.
    #[inline(always)]
    pub(crate) fn vector_to_local(&self, vector: Vec3) -> Vec3 {
        let turned = self.frame.rotation.unapply(vector);
        if self.scale == Fx::ONE {
            turned
        } else {
            mark_unlikely();
            turned / self.scale
        }
    }

    /// Takes a displacement straight down by `depth` into the tree's space.
    #[inline(always)]
    pub(crate) fn drop_to_local(&self, depth: Fx) -> Vec3 {
        if self.keeps_heights { Vec3::vertical(-depth) } else { -self.up() * (depth / self.scale) }
    }

    /// Takes a displacement out of the tree's space.
    #[inline(always)]
    pub(crate) fn vector_to_landblock(&self, vector: Vec3) -> Vec3 {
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
    pub(crate) fn plane_to_landblock(&self, to: CellId, plane: &Plane, rules: Rules) -> Plane {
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
