//! The surfaces of a solid, for whatever draws a solid or measures against it.

use super::{Shapes, Solid};
use crate::geometry::{Cylinder, Sphere};
use crate::math::Vec3;

/// One polygon, cylinder or sphere of a solid, in the coordinates of the solid's landblock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Surface {
    /// The index of the tree, cylinder or sphere of the solid that the surface belongs to, as in a `Hit`.
    pub part: u16,
    /// The surface's geometry.
    pub form: Form,
}

/// The geometry of a [`Surface`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// A polygon of a tree.
    Polygon {
        /// The polygon's id, as in a `Hit`.
        id: u16,
        /// The corners, anticlockwise as seen from the front.
        corners: Vec<Vec3>,
        /// The normal of the front.
        normal: Vec3,
    },
    /// An upright cylinder.
    Cylinder(Cylinder),
    /// A sphere.
    Sphere(Sphere),
}

impl Surface {
    /// The id of the polygon, if the surface is one.
    pub fn polygon(&self) -> Option<u16> {
        match self.form {
            Form::Polygon { id, .. } => Some(id),
            Form::Cylinder(_) | Form::Sphere(_) => None,
        }
    }
}

impl Solid {
    /// The solid's surfaces, in stored order.
    pub fn surfaces(&self) -> impl Iterator<Item = Surface> {
        let (cylinders, spheres): (&[_], &[_]) = match &self.shapes {
            Shapes::Trees(_) => (&[], &[]),
            Shapes::Cylinders(cylinders) => (cylinders, &[]),
            Shapes::Spheres(spheres) => (&[], spheres),
        };
        let polygons = self.trees().iter().flat_map(|posed| {
            posed.tree.polygons().iter().map(|polygon| {
                let normal = posed.frame.rotation.apply(polygon.plane().normal);
                Surface {
                    part: posed.part,
                    form: Form::Polygon { id: polygon.id(), corners: posed.outline(polygon), normal },
                }
            })
        });
        let round = cylinders.iter().copied().map(Form::Cylinder).chain(spheres.iter().copied().map(Form::Sphere));
        polygons.chain(round.zip(0..=u16::MAX).map(|(form, part)| Surface { part, form }))
    }
}
