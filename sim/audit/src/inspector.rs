//! The invariants' geometry, for tools that describe a single body: what is near it, in it and under it.

use std::sync::Arc;

use doorstep_physics::geometry::{Aabb, Plane, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::WorldSource;
use doorstep_physics::transition::{Body, Mover};
use doorstep_physics::world::{CellId, Hit, Objects, Position};

use crate::body::{BodyInWorld, TOLERANCE, extent};
use crate::finding::Violation;
use crate::geometry::{Geometry, SurfaceName, box_around};
use crate::invariants::{Arrival, check_path, check_place, supporting_surface};

/// A surface near a point.
#[derive(Clone, Copy, Debug)]
pub struct Nearby {
    /// The surface. The normal of a round one is that of its nearest point.
    pub hit: Hit,
    /// The surface's plane there, in the coordinates that the point was given in.
    pub plane: Plane,
    /// How far the point is from the surface.
    pub distance: Fx,
    /// Whether the surface belongs to an indoor cell, or stands in one.
    pub indoors: bool,
}

/// Answers questions about a body wherever it is put. It sees no other bodies.
pub struct Inspector(Geometry);

impl Clone for Inspector {
    /// The copy shares what has been loaded.
    fn clone(&self) -> Self {
        Self(self.0.fork())
    }
}

impl Inspector {
    /// An inspector of `world`.
    pub fn new(world: Arc<dyn WorldSource>) -> Self {
        Self(Geometry::new(world))
    }

    /// What a body at `position` is deepest inside, and how deep.
    pub fn deepest(&mut self, objects: &Objects, mover: &Mover, position: Position) -> Option<(Fx, SurfaceName)> {
        self.put(objects, mover, position).deepest(position.origin, Fx::ZERO)
    }

    /// The surface whose plane is the contact plane of `body`, if the body rests on it.
    pub fn support(&mut self, objects: &Objects, mover: &Mover, body: &Body) -> Option<Hit> {
        let contact = body.contact?;
        let name = supporting_surface(&self.put(objects, mover, body.position), &contact, Arrival::Unknown)?;
        Some(name.hit(contact.plane.normal))
    }

    /// The first invariant that `body` breaks just by being where it is.
    pub fn check(&mut self, objects: &Objects, mover: &Mover, body: &Body) -> Option<Violation> {
        check_place(&self.put(objects, mover, body.position), body, Arrival::Unknown)
    }

    /// The violation, if a body that ends at `position` went through a surface as its feet followed `path` there. The
    /// points of `path` are in the coordinates of that position's landblock.
    pub fn check_path(
        &mut self,
        objects: &Objects,
        mover: &Mover,
        position: Position,
        path: &[Vec3],
    ) -> Option<Violation> {
        let path = [path, &[position.origin]].concat();
        self.0.set_objects(objects);
        self.0.focus_from(position.cell, Aabb::around(path.iter().copied()).grown(extent(mover) + TOLERANCE));
        check_path(&BodyInWorld::new(&self.0, [objects; 2], &[], mover, position), &path)
    }

    /// The surfaces that reach into `sphere`, which is in the coordinates of `cell`'s landblock, nearest first.
    pub fn within(&mut self, cell: CellId, sphere: Sphere) -> Vec<Nearby> {
        let (Sphere { centre, radius }, geometry) = (sphere, &mut self.0);
        let area = box_around(centre, radius);
        geometry.focus_from(cell, area);
        let solids = geometry.surfaces(area).into_iter().map(|near| {
            let (plane, distance) = (near.plane_toward(centre), (centre - near.nearest(centre)).length());
            Nearby { hit: near.surface.name.hit(plane.normal), plane, distance, indoors: near.surface.indoors }
        });
        let terrain = geometry.terrain_at(centre).map(|terrain| Nearby {
            hit: terrain.name.hit(terrain.normal),
            plane: Plane::through(centre - terrain.normal * terrain.height, terrain.normal),
            distance: terrain.height.abs(),
            indoors: false,
        });
        let mut found: Vec<_> = solids.chain(terrain).filter(|found| found.distance < radius).collect();
        found.sort_by_key(|found| found.distance);
        found
    }

    fn put<'a>(&'a mut self, objects: &'a Objects, mover: &'a Mover, position: Position) -> BodyInWorld<'a> {
        self.0.set_objects(objects);
        self.0.focus_from(position.cell, box_around(position.origin, extent(mover) + mover.foot.radius * 8));
        BodyInWorld::new(&self.0, [objects; 2], &[], mover, position)
    }
}
