//! How far a ray goes before it meets a wall.

use super::ray_index::{RayIndex, Slabs};
use super::{
    CELL_SIZE, CellId, CellLookup, Hit, LANDBLOCK_SIZE, Landblock, LandblockId, Object, Objects, Owner, Solid, Terrain,
    View,
};
use crate::geometry::Ray;
use crate::math::{EPSILON, Fx};

/// No ray is followed further than this, in metres.
pub const MAX_SIGHT: Fx = Fx::int(2000);

/// The first solid polygon on a ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wall {
    /// The ray's parameter there, which is in metres if its direction is of unit length.
    pub distance: Fx,
    /// The polygon that the ray hit.
    pub hit: Hit,
}

/// A ray of unit direction on its way through the world.
struct Sight<'a, 'w> {
    view: &'a View<'w>,
    objects: &'a Objects,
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
    /// A direction shorter than 0.2 mm meets nothing.
    pub fn wall_distance(&self, objects: &Objects, from: CellId, ray: &Ray, range: Fx) -> Option<Wall> {
        let unit = Ray { origin: ray.origin, direction: ray.direction.normalized()? };
        let mut sight = Sight {
            view: self,
            objects,
            from,
            ray: unit,
            slabs: Slabs::new(&unit),
            limit: range.min(MAX_SIGHT),
            hit: None,
        };
        let home = self.landblock(from.landblock());
        if let Some(home) = home {
            sight.test_solids(home);
        }
        // A dungeon lies under other landblocks' ground, but has no view of it.
        if !from.is_indoor() || home.is_some_and(|home| home.has_way_out() || home.is_leftover(from)) {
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
        self.cast(landblock, &links.rays);
        if landblock.is_leftover(self.from) {
            self.cast(landblock, &links.leftover_rays);
        }
        if self.objects.has_changes() {
            self.test_changed_objects(landblock.id());
        }
    }

    fn cast(&mut self, landblock: &Landblock, solids: &RayIndex) {
        let slabs = self.slabs.moved(landblock.id().offset_of(self.from.landblock()));
        let (mut limit, mut hit) = (self.limit, self.hit);
        solids.cast(&slabs, &mut limit, |solid, stretch, limit| self.test_solid(solid, stretch, limit, &mut hit));
        (self.limit, self.hit) = (limit, hit);
    }

    /// Tests the objects that commands have added to `landblock` or changed, which its index of solids does not have.
    fn test_changed_objects(&mut self, landblock: LandblockId) {
        let (mut limit, mut hit) = (self.limit, self.hit);
        let mut test = |solid: &Solid| self.test_solid(solid, (Fx::ZERO, limit), &mut limit, &mut hit);
        let resting = self.objects.resting_in_landblock(landblock).iter();
        resting.filter_map(|resting| self.view.resting_solid(resting)).for_each(|solid| test(solid));
        let has_tree = |object: &&Object| self.view.model(object.shape).is_some_and(|model| model.has_tree());
        let moving = self.objects.moving().iter().filter(|object| object.cell().landblock() == landblock);
        moving.filter(has_tree).filter_map(|object| self.view.solid_of(object)).for_each(|solid| test(&solid));
        (self.limit, self.hit) = (limit, hit);
    }

    /// Lowers `limit` to the first polygon of `solid` on a stretch of the ray, if there is one, and makes that the `hit`.
    #[inline]
    fn test_solid(&self, solid: &Solid, (enter, leave): (Fx, Fx), limit: &mut Fx, hit: &mut Option<Hit>) {
        if !solid.is_present(self.objects) {
            return;
        }
        let ray = self.ray_in(solid.home);
        let shell_of = match solid.owner {
            Owner::Building(..) => self.view.landblock(solid.home.landblock()),
            _ => None,
        };
        let counts =
            |t: Fx| shell_of.is_none_or(|landblock| landblock.cell_around_from(self.from, ray.at(t)).is_none());
        for (posed, part) in solid.trees().iter().zip(0..=u16::MAX) {
            let local = ray.to_local(&posed.frame, posed.scale);
            if let Some((t, polygon)) = posed.tree.ray_hit(&local, enter, leave.min(*limit), counts) {
                let normal = posed.frame.rotation.apply(polygon.plane().normal);
                (*limit, *hit) = (t, Some(Hit { owner: solid.owner, part, polygon: Some(polygon.id()), normal }));
            }
        }
    }

    /// Goes from one landblock to the next under the ray, until it is past the nearest hit.
    fn cross_land(&mut self) {
        let (column, row) = self.from.landblock().grid();
        let mut landblocks = Squares::new(self, LANDBLOCK_SIZE, Fx::ZERO);
        while let Some(([x, y], enter, leave)) = landblocks.next_before(self.limit) {
            let Some(landblock) = LandblockId::at(column + x, row + y).and_then(|id| self.view.landblock(id)) else {
                continue;
            };
            if landblock.id() != self.from.landblock() {
                self.test_solids(landblock);
            }
            let Some(terrain) = landblock.terrain() else { continue };
            if self.lowest(enter, leave) <= terrain.top() {
                let mut cells = Squares::new(self, CELL_SIZE, enter);
                while let Some(([x, y], from, to)) = cells.next_before(leave.min(self.limit)) {
                    let cell =
                        CellId::at(8 * column + x, 8 * row + y).filter(|cell| cell.landblock() == landblock.id());
                    if let Some(cell) = cell.filter(|&cell| self.lowest(from, to) <= terrain.top_of(cell)) {
                        self.test_terrain(landblock, terrain, cell);
                    }
                }
            }
        }
    }

    /// A height that the ray is not below between two distances along it.
    #[inline]
    fn lowest(&self, from: Fx, to: Fx) -> Fx {
        let rise = self.ray.direction.z;
        self.ray.origin.z + rise * if rise < Fx::ZERO { to.min(self.limit) } else { from } - EPSILON
    }

    fn test_terrain(&mut self, landblock: &Landblock, terrain: &Terrain, cell: CellId) {
        let ray = self.ray_in(cell);
        for (plane, part) in terrain.planes(cell).iter().zip(0..) {
            let Some(t) = ray.plane_hit(plane, self.limit) else { continue };
            let point = ray.at(t);
            let on_ground =
                terrain.ground(cell, point).is_some_and(|ground| ground.plane.distance(point).abs() < EPSILON);
            if on_ground && landblock.cell_around_from(self.from, point).is_none() {
                (self.limit, self.hit) =
                    (t, Some(Hit { owner: Owner::Terrain(cell), part, polygon: None, normal: plane.normal }));
            }
        }
    }
}

/// The squares of a level grid that a ray passes over, in order.
struct Squares {
    /// The column and row of the next square, counted from the corner of the ray's own landblock.
    at: [i32; 2],
    /// How far along the ray the next square begins.
    enter: Fx,
    /// For each axis: how far along the ray the next border is, how far apart borders are, and which way it goes.
    axes: [(Fx, Fx, i32); 2],
}

impl Squares {
    /// Squares of side `size`, from the point `enter` metres along.
    #[inline]
    fn new(sight: &Sight<'_, '_>, size: i32, enter: Fx) -> Self {
        let (origin, start) = (sight.ray.origin.to_array(), sight.ray.at(enter).to_array());
        let at = [0, 1].map(|axis| start[axis].floor().div_euclid(size));
        let axes = [0, 1].map(|axis| {
            let pace = sight.slabs.pace(axis);
            let border = Fx::int((at[axis] + i32::from(pace >= Fx::ZERO)) * size);
            ((border - origin[axis]) * pace, pace.abs() * size, if pace >= Fx::ZERO { 1 } else { -1 })
        });
        Self { at, enter, axes }
    }

    /// The next square and the stretch of the ray over it, if that begins before `limit`.
    #[inline]
    fn next_before(&mut self, limit: Fx) -> Option<([i32; 2], Fx, Fx)> {
        if self.enter >= limit {
            return None;
        }
        let axis = usize::from(self.axes[1].0 < self.axes[0].0);
        let (leave, apart, step) = self.axes[axis];
        let square = (self.at, self.enter, leave);
        self.at[axis] += step;
        (self.enter, self.axes[axis].0) = (leave, leave + apart);
        Some(square)
    }
}
