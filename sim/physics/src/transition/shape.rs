//! A body's spheres as offsets from its feet, with what follows from them and is asked for again and again in a move.

use super::body::Mover;
use crate::geometry::{Aabb, Sphere};
use crate::math::{Angle, Fx, Vec3};
use crate::world::Girth;

pub(super) struct Shape {
    /// The foot and the head, or the foot twice.
    pub spheres: [Sphere; 2],
    /// A box around them. Cylinders and spheres test the head with the foot's radius, so it allows for the larger.
    pub bounds: Aabb,
    pub girth: Girth,
    /// How much higher the bottom of the head is than the top of the foot.
    pub gap: Fx,
    /// Turning leaves the spheres where they are.
    pub is_symmetric: bool,
}

impl Shape {
    /// That of `mover` if it is symmetric. Any other must then be [turned](Self::turned).
    #[inline(always)]
    pub fn on_axis(mover: &Mover) -> Self {
        let on_axis = |sphere: &Sphere| Sphere { centre: Vec3::vertical(sphere.centre.z), radius: sphere.radius };
        Self::new([on_axis(&mover.foot), on_axis(mover.head.as_ref().unwrap_or(&mover.foot))], mover.is_symmetric())
    }

    /// That of a `mover` that is not symmetric.
    #[cold]
    pub fn turned(mover: &Mover, heading: Angle) -> Self {
        Self::new(mover.turned(heading), false)
    }

    #[inline(always)]
    fn new(spheres @ [foot, head]: [Sphere; 2], is_symmetric: bool) -> Self {
        let centres = Aabb { min: foot.centre.zip(head.centre, Fx::min), max: foot.centre.zip(head.centre, Fx::max) };
        Self {
            spheres,
            bounds: centres.grown(foot.radius.max(head.radius)),
            girth: Girth::of(&foot, &[head]),
            gap: head.centre.z - foot.centre.z - foot.radius - head.radius,
            is_symmetric,
        }
    }
}
