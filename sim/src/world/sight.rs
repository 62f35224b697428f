//! How far a ray goes before it meets a wall.

use super::ids::cell_number;
use super::ray_index::Slabs;
use super::{Atlas, CELL_SIZE, CellId, Entities, Hit, Landblock, Owner, View};
use crate::geometry::Ray;
use crate::math::{EPSILON, Fx, Vec3};

/// No ray is followed further than this, in metres.
pub const MAX_SIGHT: Fx = Fx::int(2000);

/// The first solid polygon on a ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wall {
    /// The ray's parameter there, which is in metres if its direction is of unit length.
    pub distance: Fx,
    /// The polygon.
    pub hit: Hit,
}

/// A ray of unit direction on its way through the world.
struct Sight<'a, 'w> {
    view: &'a View<'w>,
    entities: &'a Entities,
    from: CellId,
    ray: Ray,
    slabs: Slabs,
    limit: Fx,
    hit: Option<Hit>,
}

impl<'w> View<'w> {
    /// The first polygon that `ray`, in the coordinates of `from`'s landblock, meets from either side within `range`
    /// metres. Cells, shells, objects, closed doors and terrain all count; portals, cylinders and spheres do not.
    /// Nor do terrain and shells where they cut through an indoor cell, as they do across cellar stairs.
    pub fn wall_distance(&self, entities: &Entities, from: CellId, ray: &Ray, range: Fx) -> Option<Wall> {
        let unit = Ray { origin: ray.origin, direction: Vec3::direction_of(ray.direction.to_array().map(Fx::widen))? };
        let mut sight = Sight {
            view: self,
            entities,
            from,
            ray: unit,
            slabs: Slabs::new(&unit),
            limit: range.min(MAX_SIGHT),
            hit: None,
        };
        let home = self.landblock(from.landblock());
        home.into_iter().for_each(|home| sight.test_solids(home));
        // A dungeon lies under other landblocks' ground, but has no view of it.
        if !from.is_indoor() || home.is_some_and(Landblock::has_way_out) {
            sight.cross_land();
        }
        sight.hit.map(|hit| Wall { distance: sight.limit / ray.direction.length(), hit })
    }
}

impl Sight<'_, '_> {
    fn ray_in(&self, cell: CellId) -> Ray {
        Ray { origin: self.ray.origin + cell.offset_of(self.from), ..self.ray }
    }

    fn test_solids(&mut self, landblock: &Landblock) {
        let Some(links) = self.view.links(landblock.id()) else { return };
        let slabs = self.slabs.moved(landblock.id().offset_of(self.from.landblock()));
        let (mut limit, mut hit) = (self.limit, self.hit);
        links.rays.cast(&slabs, &mut limit, |solid, (enter, leave), limit| {
            let ray = self.ray_in(solid.home);
            let shell_of = matches!(solid.owner, Owner::Building(..))
                .then(|| self.view.landblock(solid.home.landblock()))
                .flatten();
            let counts = |t: Fx| shell_of.is_none_or(|landblock| landblock.cell_around(ray.at(t)).is_none());
            for (posed, part) in solid.trees().iter().zip(0..=u16::MAX).filter(|_| solid.is_present(self.entities)) {
                let local = ray.to_local(&posed.frame, posed.scale);
                if let Some((t, polygon)) = posed.tree.ray_hit(&local, enter, leave.min(*limit), counts) {
                    let normal = posed.frame.rotation.apply(polygon.plane().normal);
                    (*limit, hit) = (t, Some(Hit { owner: solid.owner, part, polygon: Some(polygon.id()), normal }));
                }
            }
        });
        (self.limit, self.hit) = (limit, hit);
    }

    /// Goes from one outdoor cell to the next under the ray, until it is past the nearest hit.
    fn cross_land(&mut self) {
        let (column, row) = self.from.landblock().grid();
        let start = [self.ray.origin.x, self.ray.origin.y];
        let mut at = start.map(cell_number);
        let (mut travelled, mut visited) = (Fx::ZERO, self.from.landblock());
        while travelled < self.limit {
            if let Some(id) = CellId::at(8 * column + at[0], 8 * row + at[1])
                && let Some(landblock) = self.view.landblock(id.landblock())
            {
                if std::mem::replace(&mut visited, id.landblock()) != id.landblock() {
                    self.test_solids(landblock);
                }
                self.test_terrain(landblock, id);
            }
            let exits = [0, 1].map(|axis| {
                let forward = self.slabs.pace(axis) >= Fx::ZERO;
                let border = Fx::int((at[axis] + i32::from(forward)) * CELL_SIZE);
                ((border - start[axis]) * self.slabs.pace(axis), axis, if forward { 1 } else { -1 })
            });
            let (exit, axis, step) = exits[0].min(exits[1]);
            at[axis] += step;
            travelled = exit;
        }
    }

    fn test_terrain(&mut self, landblock: &Landblock, cell: CellId) {
        let Some(terrain) = landblock.terrain() else { return };
        let ray = self.ray_in(cell);
        for (plane, part) in terrain.planes(cell).iter().zip(0..) {
            let Some(t) = ray.plane_hit(plane, self.limit) else { continue };
            let point = ray.at(t);
            let on_ground =
                terrain.ground(cell, point).is_some_and(|ground| ground.plane.distance(point).abs() < EPSILON);
            if on_ground && landblock.cell_around(point).is_none() {
                (self.limit, self.hit) =
                    (t, Some(Hit { owner: Owner::Terrain(cell), part, polygon: None, normal: plane.normal }));
            }
        }
    }
}
