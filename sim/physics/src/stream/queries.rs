//! What an embedder asks of a world, other than a move. Each query checks its arguments.

use std::sync::Arc;

use crate::geometry::{Aabb, Ray};
use crate::math::{EPSILON, Fx, Vec3, is_in_range};
use crate::tick::{Pick, pick};
use crate::transition::camera_position;
use crate::world::{
    Argument, CellId, CellLookup, Hit, LandblockId, MAX_SIGHT, NotLoaded, Object, ObjectId, Objects, Owner, Position,
    Size, Solid, WALKABLE_NORMAL_Z, Wall, World, is_within_reach,
};

/// The search for a floor starts this far above the feet, in metres, so that feet which rest on one find it.
const FLOOR_MARGIN: Fx = Fx::lit("0.05");

/// The surface under a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FloorHit {
    /// The point of the surface that is straight below, in the cell that is there.
    pub position: Position,
    /// The surface. Its normal points up.
    pub hit: Hit,
    /// The surface is gentle enough to walk on.
    pub walkable: bool,
}

/// The terrain over or under a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TerrainPoint {
    /// The point of the terrain, in its outdoor cell.
    pub position: Position,
    /// The normal of the terrain there.
    pub normal: Vec3,
    /// The terrain is gentle enough to walk on.
    pub walkable: bool,
    /// How far a body sinks into the terrain there, in metres. It is zero where there is no water.
    pub water_depth: Fx,
    /// The whole landblock is under water, so that only missiles can enter it.
    pub open_sea: bool,
}

impl World {
    /// The terrain over or under `at`, if there is any.
    ///
    /// # Errors
    /// If the position is outside its limits, or its landblock is not loaded.
    pub fn terrain_at(&self, at: &Position) -> Result<Option<TerrainPoint>, NotLoaded> {
        Argument::Position.require(is_in_range(at.origin))?;
        self.ask(|view| {
            let at = at.rehomed()?;
            let terrain = view.landblock(at.cell.landblock())?.terrain()?;
            let ground = terrain.ground(at.cell, at.origin)?;
            Some(TerrainPoint {
                position: Position { origin: Vec3 { z: ground.plane.height_at(at.origin), ..at.origin }, ..at },
                normal: ground.plane.normal,
                walkable: ground.plane.normal.z >= WALKABLE_NORMAL_Z,
                water_depth: ground.water_depth,
                open_sea: terrain.is_open_sea(),
            })
        })
    }

    /// `at` with the id of the cell that holds its point, if the game's search from the cell that it names finds one.
    ///
    /// # Errors
    /// As for [`terrain_at`](Self::terrain_at).
    pub fn locate(&self, at: &Position) -> Result<Option<Position>, NotLoaded> {
        Argument::Position.require(is_in_range(at.origin))?;
        self.ask(|view| view.locate(at, at.origin))
    }

    /// The indoor cells that can be seen from an indoor cell, and whether it can be seen from outdoors. An outdoor cell
    /// lists none. It is `None` if the world has no such cell.
    ///
    /// # Errors
    /// As for [`has_cell`](Self::has_cell).
    pub fn visible_cells(
        &self,
        cell: CellId,
    ) -> Result<Option<(impl ExactSizeIterator<Item = CellId>, bool)>, NotLoaded> {
        let found = self.ask(|view| view.cell(cell))?;
        let rooms = found.map(|found| found.indoor.map_or((&[][..], true), |room| (&room.visible, room.seen_outside)));
        Ok(rooms
            .map(|(list, seen_outside)| (list.iter().map(move |&index| cell.landblock().cell(index)), seen_outside)))
    }

    /// The cells that `object` is in or reaches into, in ascending order.
    ///
    /// # Errors
    /// If its shape or a landblock around it is not loaded.
    pub fn cells_of(&self, object: &Object) -> Result<Vec<CellId>, NotLoaded> {
        self.ask(|view| view.cells_of(object))
    }

    /// The radius and the height of `object`, at its scale. They are its Setup's, or else those of its shapes.
    ///
    /// # Errors
    /// If its shape is not loaded.
    pub fn size_of(&self, object: &Object) -> Result<Size, NotLoaded> {
        self.ask(|view| view.size_of(object))
    }

    /// Whether the world has this cell.
    ///
    /// # Errors
    /// If its landblock is not loaded, or it could not be read.
    pub fn has_cell(&self, cell: CellId) -> Result<bool, NotLoaded> {
        self.ask(|view| view.cell(cell).is_some())
    }

    /// The object with this id, as `objects` has it or else as the world begins with it.
    ///
    /// # Errors
    /// If its landblock is not loaded.
    pub fn object<'o>(&'o self, objects: &'o Objects, id: ObjectId) -> Result<Option<&'o Object>, NotLoaded> {
        self.ask(|view| view.object(objects, id))
    }

    /// The objects that stand in a landblock.
    ///
    /// # Errors
    /// If the landblock is not loaded.
    pub fn objects_in<'o>(
        &'o self,
        objects: &'o Objects,
        landblock: LandblockId,
    ) -> Result<Vec<&'o Object>, NotLoaded> {
        self.ask(|view| view.objects_in(objects, landblock).collect())
    }

    /// Every solid but terrain that may reach into `area`, which is in the coordinates of `from`'s landblock and no
    /// further than the landblocks next to it. Each is in its own landblock's coordinates.
    ///
    /// # Errors
    /// If the area is outside the limits, or one of those landblocks is not loaded.
    pub fn solids_near(&self, objects: &Objects, from: CellId, area: &Aabb) -> Result<Vec<Arc<Solid>>, NotLoaded> {
        Argument::Target.require(is_within_reach(area.min) && is_within_reach(area.max))?;
        self.ask(|view| view.solids_near(objects, from, area))
    }

    /// The first polygon that `ray` meets, from either side, within `range` metres and at most 2,000. The ray starts in
    /// the cell `from`, and is in the coordinates of its landblock.
    ///
    /// Terrain, buildings, rooms, meshes and closed doors all count. Cylinders, spheres and bodies do not.
    ///
    /// # Errors
    /// If an argument is outside its limits, or the world lacks something on the way.
    pub fn cast_ray(&self, objects: &Objects, from: CellId, ray: &Ray, range: Fx) -> Result<Option<Wall>, NotLoaded> {
        validate_ray(ray, range)?;
        self.ask(|view| view.wall_distance(objects, from, ray, range))
    }

    /// [`cast_ray`](Self::cast_ray), which also finds the nearest object within 50 m that no wall hides, as a click
    /// does. The ray's direction must be of unit length.
    ///
    /// # Errors
    /// As for [`cast_ray`](Self::cast_ray).
    pub fn pick(&self, objects: &Objects, from: CellId, ray: &Ray, range: Fx) -> Result<Pick, NotLoaded> {
        validate_ray(ray, range)?;
        self.ask(|view| pick(view, objects, from, ray, range))
    }

    /// The first surface straight below `at`, within `range` metres. One up to 5 cm above it counts too. It sees what
    /// [`cast_ray`](Self::cast_ray) sees.
    ///
    /// # Errors
    /// As for [`cast_ray`](Self::cast_ray).
    pub fn find_floor(&self, objects: &Objects, at: &Position, range: Fx) -> Result<Option<FloorHit>, NotLoaded> {
        validate_ray(&Ray { origin: at.origin, direction: -Vec3::UP }, range)?;
        let margin = Vec3::vertical(FLOOR_MARGIN);
        let down = Ray { origin: at.origin + margin, direction: -Vec3::UP };
        self.ask(|view| {
            let reach = range.min(MAX_SIGHT) + FLOOR_MARGIN + EPSILON;
            let Wall { distance, mut hit } = view.wall_distance(objects, at.cell, &down, reach)?;
            if hit.normal.z < Fx::ZERO {
                hit.normal = -hit.normal;
            }
            let found = Position { origin: down.at(distance), ..*at };
            let position = match hit.owner {
                Owner::Cell(cell) => Position { cell, origin: found.origin_in(cell), ..found },
                _ => view.locate(&found, found.origin + margin).unwrap_or(found),
            };
            Some(FloorHit { position, hit, walkable: hit.normal.z >= WALKABLE_NORMAL_Z })
        })
    }

    /// Where the camera of a player ends up when it wants to be at `wanted`, in the coordinates of the player's
    /// landblock. As in the game, it is a sphere of radius 0.3 m, swept out from 1.5 m above the feet.
    ///
    /// # Errors
    /// As for [`cast_ray`](Self::cast_ray).
    pub fn place_camera(&self, objects: &Objects, player: &Position, wanted: Vec3) -> Result<Position, NotLoaded> {
        Argument::Position.require(is_in_range(player.origin))?;
        Argument::Target.require(is_within_reach(wanted))?;
        self.ask(|view| camera_position(view, objects, player, wanted))
    }
}

fn validate_ray(ray: &Ray, range: Fx) -> Result<(), Argument> {
    Argument::Position.require(is_in_range(ray.origin))?;
    Argument::Direction.require(is_within_reach(ray.direction) && !ray.direction.is_tiny())?;
    Argument::Range.require(range >= Fx::ZERO)
}
