//! The upright cylinder that the game measures distances between objects by. Nothing collides with it.

use super::{Model, Mover, Object, View};
use crate::geometry::{Aabb, Sphere};
use crate::math::Fx;

/// The radius and the height of an object, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// The human's is 0.679.
    pub radius: Fx,
    /// The human's is 1.835.
    pub height: Fx,
}

impl Size {
    /// The cylinder around a box. Around the human's spheres, it is what the human's Setup states.
    fn around(Aabb { min, max }: Aabb) -> Self {
        Self { radius: (max - min).horizontal().length() / 2, height: max.z - min.z }
    }

    fn of_mover(mover: &Mover) -> Self {
        Self::around(Aabb::of_sphere(&mover.foot).union(Aabb::of_sphere(&mover.head.unwrap_or(mover.foot))))
    }

    pub(super) fn scaled(self, scale: Fx) -> Self {
        Self { radius: self.radius * scale, height: self.height * scale }
    }
}

impl Model {
    /// The size that the model's Setup states, or else that of its shapes.
    pub fn size(&self) -> Size {
        let of_shapes = || {
            let parts = self.parts.iter().filter(|part| part.tree.is_some());
            let parts = parts.map(|part| part.bounds.mapped(|corner| part.frame.to_parent(corner * part.scale)));
            let round = self.cylinders.iter().map(Aabb::of_cylinder).chain(self.spheres.iter().map(Aabb::of_sphere));
            parts.chain(round).reduce(Aabb::union).map(Size::around)
        };
        self.stated_size.or_else(of_shapes).unwrap_or_default()
    }

    /// How far the model's solid shapes reach from its axis, whichever way it faces. If it `may_tilt`, from its origin.
    pub(crate) fn reach(&self, may_tilt: bool) -> Fx {
        let of_sphere =
            |Sphere { centre, radius }| if may_tilt { centre } else { centre.horizontal() }.length() + radius;
        let parts = self.parts.iter().filter(|part| part.tree.is_some()).map(|part| Sphere {
            centre: part.frame.to_parent(part.bound.centre * part.scale),
            radius: part.bound.radius * part.scale,
        });
        let cylinders = self.cylinders.iter().map(|post| Sphere { centre: post.base, radius: post.radius });
        parts.chain(cylinders).chain(self.spheres.iter().copied()).map(of_sphere).max().unwrap_or_default()
    }
}

impl View<'_> {
    /// The size of `object`, at its scale.
    pub fn size_of(&self, object: &Object) -> Size {
        match self.model(object.shape) {
            Some(model) => model.size().scaled(object.spec.scale),
            None => Size::of_mover(&object.mover()),
        }
    }
}
