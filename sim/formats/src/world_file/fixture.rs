//! A solid that is built into the cells that it passes through, such as a ramp.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::world::Hollow;

use super::facets::{Facet, Side, covers, respan};
use super::mistake::Path;

/// Faces that become part of whichever cells they pass through.
pub(super) struct Fixture {
    pub path: Path,
    pub facets: Vec<Facet>,
    pub bounds: Aabb,
    /// The sides of the fixture's bounds that it fills from edge to edge.
    full_sides: Vec<Side>,
    /// The convex pieces of the fixture's inside.
    pub hollows: Vec<Hollow>,
}

impl Fixture {
    pub fn new(path: Path, facets: Vec<Facet>, full_sides: Vec<Side>, hollows: Vec<Hollow>) -> Self {
        let bounds = Aabb::around(facets.iter().flat_map(|facet| facet.points.iter().copied()));
        Self { path, facets, bounds, full_sides, hollows }
    }

    /// Whether the fixture stands against the whole of `facet`, which then faces no free space.
    pub fn hides(&self, facet: &Facet) -> bool {
        let against = |side: &Side| {
            let level = side.of(&self.bounds);
            side.normal() == -facet.normal
                && covers(&respan(&self.bounds, side.axis, [level; 2]), &facet.bounds(), &[0, 1, 2])
        };
        self.full_sides.iter().any(against)
    }
}
