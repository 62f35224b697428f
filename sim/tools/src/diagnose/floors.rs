//! A cell's walkable polygons, and the evidence about a floor query that found none of them.
//!
//! These scan the cell's polygons and use no tree, so that they can tell on a tree that has lost one.

use doorstep_physics::geometry::{Aabb, Plane, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::world::{CellId, EnvCell, Hit, Owner, WALKABLE_NORMAL_Z, World};

/// A polygon of an indoor cell that is level enough to walk on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WalkablePolygon {
    /// The id of the polygon.
    pub id: u16,
    /// The polygon's plane, in the landblock's coordinates.
    pub plane: Plane,
    /// The box around the polygon, in the cell's space.
    pub bounds: Aabb,
    /// The polygon's height at the centre of its box, in the cell's space.
    pub height: Fx,
}

/// The walkable polygons of `cell`, in stored order.
pub fn walkable_polygons(cell: &EnvCell) -> impl Iterator<Item = WalkablePolygon> {
    cell.shape.tree.iter().flat_map(|tree| tree.polygons()).filter_map(|polygon| {
        let plane = polygon.plane().to_parent(&cell.frame, Fx::ONE);
        (plane.normal.z >= WALKABLE_NORMAL_Z).then(|| {
            let bounds = Aabb::around(polygon.vertices().iter().copied());
            WalkablePolygon { id: polygon.id(), plane, bounds, height: polygon.plane().height_at(bounds.centre()) }
        })
    })
}

/// What lies around a foot for which the floor query found nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloorMiss {
    /// The cell that was asked.
    pub cell: CellId,
    /// The lowest point of the foot sphere, in the landblock's coordinates.
    pub foot: Vec3,
    /// The lowest point of the foot sphere, in the cell's space.
    pub local: Vec3,
    /// How many walkable polygons the cell has.
    pub floor_count: u32,
    /// The likeliest of the cell's walkable polygons.
    pub nearest: Option<NearestFloor>,
    /// The height of the terrain over or under the foot, if there is any.
    pub terrain_height: Option<Fx>,
}

/// Of the walkable polygons whose box holds the foot, or failing those of all, the nearest above or below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NearestFloor {
    /// The id of the polygon.
    pub polygon: u16,
    /// The polygon's normal, in the landblock's coordinates.
    pub normal: Vec3,
    /// The polygon's box in the cell's x and y holds the foot.
    pub holds_foot: bool,
    /// How far the foot is above its plane.
    pub dz: Fx,
}

impl FloorMiss {
    /// Gathers the evidence for the sphere `foot`, in the coordinates of `cell`'s landblock.
    pub fn examine(world: &World, cell: &EnvCell, foot: &Sphere) -> Self {
        let foot = foot.centre - Vec3::vertical(foot.radius);
        let local = cell.frame.to_local(foot);
        let floors = walkable_polygons(cell).map(|floor| NearestFloor {
            polygon: floor.id,
            normal: floor.plane.normal,
            holds_foot: floor.bounds.contains(Vec3 { z: floor.bounds.min.z, ..local }),
            dz: foot.z - floor.plane.height_at(foot),
        });
        let terrain_height = cell.id.rehome(foot).and_then(|(land, point)| {
            Some(world.get(land.landblock())?.terrain()?.ground(land, point)?.plane.height_at(point))
        });
        // A dungeon's landblock has a terrain record, but nothing in the dungeon can touch it.
        let opens = world.get(cell.id.landblock()).is_some_and(|landblock| landblock.has_way_out());
        Self {
            cell: cell.id,
            foot,
            local,
            floor_count: walkable_polygons(cell).count() as u32,
            nearest: floors.min_by_key(|floor| (!floor.holds_foot, floor.dz.abs())),
            terrain_height: terrain_height.filter(|_| opens),
        }
    }

    /// How far the foot is above the terrain.
    pub fn terrain_dz(&self) -> Option<Fx> {
        self.terrain_height.map(|height| self.foot.z - height)
    }
}

/// Names a polygon of an indoor cell.
pub(super) fn cell_polygon(cell: CellId, polygon: u16, normal: Vec3) -> Hit {
    Hit::new(Owner::Cell(cell), 0, Some(polygon), normal)
}

/// The indoor cell with that id, if it is loaded.
pub(super) fn indoor_cell(world: &World, id: CellId) -> Option<&EnvCell> {
    if !id.is_indoor() {
        return None;
    }
    world.get(id.landblock())?.cell(id.index())
}
