//! The invariants' geometry, for a body that another implementation has put somewhere.

use std::sync::Arc;

use doorstep_physics::geometry::{Plane, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::WorldSource;
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{CellId, Entities, Hit, Position};

use super::auditor::extent;
use super::scene::Scene;
use super::scenery::{Scenery, box_around};
use super::surface::{Shape, SurfaceName};

/// A surface near a point.
#[derive(Clone, Copy, Debug)]
pub struct Nearby {
    /// The surface. The normal of a round one is that of its nearest point.
    pub hit: Hit,
    /// Its plane there, in the coordinates that the point was given in.
    pub plane: Plane,
    /// How far the point is from it.
    pub distance: Fx,
    /// It belongs to an indoor cell, or stands in one.
    pub indoors: bool,
}

/// Finds what is near a body, and what the body is inside.
pub struct SurfaceFinder(Scenery);

impl SurfaceFinder {
    pub fn new(world: Arc<dyn WorldSource>) -> Self {
        Self(Scenery::new(world))
    }

    /// What a body at `position` is deepest inside, and how deep.
    pub fn deepest(&mut self, doors: &Entities, mover: &Mover, position: Position) -> Option<(Fx, SurfaceName)> {
        self.0.focus_from(position.cell, box_around(position.origin, extent(mover)));
        Scene::new(&self.0, [doors; 2], &[], mover, position).deepest(position.origin, Fx::ZERO)
    }

    /// The surfaces that reach into `sphere`, which is in the coordinates of `cell`'s landblock, nearest first.
    pub fn within(&mut self, cell: CellId, sphere: Sphere) -> Vec<Nearby> {
        let (Sphere { centre, radius }, scenery) = (sphere, &mut self.0);
        let area = box_around(centre, radius);
        scenery.focus_from(cell, area);
        let nearby = |name: SurfaceName, point: Vec3, normal: Vec3, indoors| Nearby {
            hit: Hit::new(name.owner, name.part, name.polygon, normal),
            plane: Plane::through(point, normal),
            distance: (centre - point).length(),
            indoors,
        };
        let solids = scenery.surfaces(area).into_iter().map(|(surface, offset)| {
            let point = surface.shape.nearest(centre + offset) - offset;
            let normal = match &surface.shape {
                Shape::Face(face) => face.normal,
                _ => (centre - point).normalized().unwrap_or(Vec3::UP),
            };
            nearby(surface.name, point, normal, surface.indoors)
        });
        let land =
            scenery.land(centre).map(|land| nearby(land.name, centre - land.normal * land.height, land.normal, false));
        let mut found: Vec<_> = solids.chain(land).filter(|found| found.distance < radius).collect();
        found.sort_by_key(|found| found.distance);
        found
    }
}
