//! A solid as it would be if its object stood otherwise, for experiments.

use super::{PosedTree, Shapes, Solid};
use crate::geometry::{Cylinder, Sphere};
use crate::math::{Frame, Fx, Vec3};

impl Solid {
    /// This solid with its object at `frame`, and `factor` times the size. Each tree grows about its own origin, as those
    /// of the game's scenery do.
    pub fn reposed(&self, frame: Frame, factor: Fx) -> Option<Self> {
        let carry = |point: Vec3, factor: Fx| frame.to_parent(self.frame.to_local(point) * factor);
        let repose_tree = |posed: &PosedTree| {
            let rotation = frame.rotation.after(&self.frame.rotation.inverse().after(&posed.frame.rotation));
            let place = Frame { origin: carry(posed.frame.origin, Fx::ONE), rotation };
            PosedTree::new(posed.tree.clone(), place, posed.scale * factor, (posed.owner, posed.part), posed.home)
        };
        let repose_cylinder =
            |cylinder: &Cylinder| Cylinder { base: carry(cylinder.base, factor), ..cylinder.scaled(factor) };
        let repose_sphere =
            |sphere: &Sphere| Sphere { centre: carry(sphere.centre, factor), radius: sphere.radius * factor };
        let shapes = match &self.shapes {
            Shapes::Trees(trees) => Shapes::Trees(trees.iter().map(repose_tree).collect()),
            Shapes::Cylinders(cylinders) => Shapes::Cylinders(cylinders.iter().map(repose_cylinder).collect()),
            Shapes::Spheres(spheres) => Shapes::Spheres(spheres.iter().map(repose_sphere).collect()),
        };
        Self::new(self.owner, self.home, self.kind, frame, shapes)
    }
}
