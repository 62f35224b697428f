//! One simple shape around a body's spheres, for the rough tests that spare a search for cells most of its exact ones.

use super::terrain::from_corner;
use super::{CELL_SIZE, CellId};
use crate::geometry::Sphere;
use crate::math::{EPSILON, Fx, Vec3};

/// The size of an upright capsule around some spheres, which rises from the centre of the first.
#[derive(Clone, Copy)]
pub(crate) struct Girth {
    rise: Fx,
    radius: Fx,
}

impl Girth {
    #[inline(always)]
    pub fn of(foot: &Sphere, others: &[Sphere]) -> Self {
        let (mut rise, mut radius) = (Fx::ZERO, foot.radius.abs());
        for sphere in others {
            let apart = sphere.centre - foot.centre;
            // The parts of a normal in a hull add up to less than 2.
            let off_axis = (apart.x.abs() + apart.y.abs() - apart.z.min(Fx::ZERO)) * 2;
            (rise, radius) = (rise.max(apart.z), radius.max(sphere.radius + off_axis));
        }
        Self { rise, radius }
    }
}

/// Some spheres, and the capsule around them.
#[derive(Clone, Copy)]
pub(crate) struct Column<'s> {
    /// The first sphere.
    pub(super) foot: Sphere,
    pub(super) rise: Fx,
    pub(super) radius: Fx,
    /// All the spheres, measured from `origin`.
    spheres: &'s [Sphere],
    origin: &'s Vec3,
}

impl<'s> Column<'s> {
    /// The column of at least one sphere. They are measured from `origin`, and have this `girth`.
    #[inline(always)]
    pub fn new(spheres: &'s [Sphere], origin: &'s Vec3, Girth { rise, radius }: Girth) -> Self {
        Self { foot: spheres[0].moved(*origin), rise, radius, spheres, origin }
    }

    #[inline(always)]
    pub(super) fn spheres(&self) -> impl Iterator<Item = Sphere> {
        self.spheres.iter().map(|sphere| sphere.moved(*self.origin))
    }

    /// Whether the column is over the outdoor `cell` and reaches no other, as it nearly always is.
    #[inline(always)]
    pub(super) fn is_well_within(&self, cell: CellId) -> bool {
        let (x, y) = from_corner(cell, self.foot.centre);
        x.min(y) >= self.radius + EPSILON && x.max(y) < Fx::int(CELL_SIZE) - self.radius - EPSILON
    }
}
