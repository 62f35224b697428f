//! A body's spheres, with the bounds around them that nearly every query starts from.

use crate::geometry::{Aabb, Sphere};
use crate::math::{Angle, Fx, Rotation, Vec3};
use crate::world::{CellId, Column, Girth, Position};

/// The index of the sphere that a body stands on.
pub(crate) const FOOT: usize = 0;
/// The index of a body's upper sphere.
pub(crate) const HEAD: usize = 1;

/// A body's spheres as offsets from its feet, turned to some heading.
pub(crate) struct Shape<'a> {
    /// The foot and the head at heading 0. A body with no head has its foot twice.
    unturned: [&'a Sphere; 2],
    spheres: [Sphere; 2],
    /// A box around the spheres. Cylinders and spheres test the head with the foot's radius, so it allows for the larger.
    bounds: Aabb,
    girth: Girth,
    /// Both spheres are on the body's axis, as a human's are, so that turning does not move them.
    is_symmetric: bool,
    has_head: bool,
}

impl<'a> Shape<'a> {
    /// The shape of a body, which is of no use until it has been [turned](Self::turn_to) to a heading.
    #[inline(always)]
    pub fn new(foot: &'a Sphere, head: Option<&'a Sphere>) -> Self {
        let unturned = [foot, head.unwrap_or(foot)];
        let on_axis = |sphere: &Sphere| Sphere { centre: Vec3::vertical(sphere.centre.z), radius: sphere.radius };
        let is_symmetric = unturned.iter().all(|sphere| sphere.centre.horizontal() == Vec3::ZERO);
        Self::of(unturned, [on_axis(unturned[FOOT]), on_axis(unturned[HEAD])], is_symmetric, head.is_some())
    }

    #[cold]
    fn off_axis(unturned: [&'a Sphere; 2], heading: Angle, has_head: bool) -> Self {
        Self::of(unturned, unturned.map(|sphere| turned(sphere, heading)), false, has_head)
    }

    #[inline(always)]
    fn of(unturned: [&'a Sphere; 2], spheres @ [foot, head]: [Sphere; 2], is_symmetric: bool, has_head: bool) -> Self {
        let centres = Aabb { min: foot.centre.zip(head.centre, Fx::min), max: foot.centre.zip(head.centre, Fx::max) };
        let bounds = centres.grown(foot.radius.max(head.radius));
        Self { unturned, spheres, bounds, girth: Girth::of(&foot, &[head]), is_symmetric, has_head }
    }

    /// Turns the spheres to `heading`.
    #[inline(always)]
    pub fn turn_to(&mut self, heading: Angle) {
        if !self.is_symmetric {
            *self = Self::off_axis(self.unturned, heading, self.has_head);
        }
    }

    /// Sphere `index`, as it was last turned.
    #[inline(always)]
    pub fn sphere(&self, index: usize) -> Sphere {
        self.spheres[index]
    }

    /// Sphere `index` as it would be at `heading`.
    #[inline(always)]
    pub fn sphere_facing(&self, index: usize, heading: Angle) -> Sphere {
        if self.is_symmetric { self.spheres[index] } else { turned(self.unturned[index], heading) }
    }

    /// Whether the body has a head.
    #[inline(always)]
    pub fn has_head(&self) -> bool {
        self.has_head
    }
}

#[cold]
fn turned(sphere: &Sphere, heading: Angle) -> Sphere {
    Sphere { centre: Rotation::from_heading(heading).apply(sphere.centre), radius: sphere.radius }
}

/// A shape with its feet at a position. Its points are in the coordinates of that position's landblock.
#[derive(Clone, Copy)]
pub(crate) struct PlacedShape<'s> {
    pub shape: &'s Shape<'s>,
    pub position: &'s Position,
}

/// The feet and the cell of a symmetric shape, which are all that its answers depend on. They are remembered under this.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key(Vec3, CellId);

impl<'s> PlacedShape<'s> {
    #[inline(always)]
    pub fn sphere(&self, index: usize) -> Sphere {
        self.shape.spheres[index].moved(self.position.origin)
    }

    /// A box around the spheres, in the coordinates of `cell`'s landblock.
    #[inline(always)]
    pub fn bounds_in(&self, cell: CellId) -> Aabb {
        self.shape.bounds.moved(cell.point_from(self.position.cell, self.position.origin))
    }

    #[inline(always)]
    pub fn is_symmetric(&self) -> bool {
        self.shape.is_symmetric
    }

    #[inline(always)]
    pub(super) fn column(&self) -> Column<'s> {
        Column::new(&self.shape.spheres, &self.position.origin, self.shape.girth)
    }

    /// The key to remember an answer under, unless the answer also depends on the heading.
    #[inline(always)]
    pub(super) fn key(&self) -> Option<Key> {
        self.shape.is_symmetric.then_some(Key(self.position.origin, self.position.cell))
    }

    /// Whether an answer that was remembered under `key` holds here.
    #[inline(always)]
    pub(super) fn is_at(&self, key: &Option<Key>) -> bool {
        // The height differs first, as a rule.
        let Position { origin, cell, .. } = *self.position;
        key.is_some_and(|key| key.0.z == origin.z && key == Key(origin, cell))
    }
}
