//! Rays, floors and the camera.

use doorstep_sim::{Argument, CellId, Hit, Owner, Ray};

use crate::error::{DoorstepStatus, guard};
use crate::numbers::{DoorstepPosition, DoorstepVec3, to_double, to_fixed};
use crate::pointers::{Output, borrow};
use crate::world::DoorstepWorld;

/// What a surface belongs to.
#[repr(u32)]
#[derive(Clone, Copy, Default)]
pub enum DoorstepOwner {
    /// Nothing was hit.
    #[default]
    None = 0,
    /// The walls, floor and ceiling of the indoor cell `id`.
    Cell = 1,
    /// The ground of the outdoor cell `id`.
    Terrain = 2,
    /// The shell of building number `index` in the landblock `id`.
    Building = 3,
    /// Static object number `index` in the landblock `id`.
    Object = 4,
    /// The character, door or added object `id`.
    Entity = 5,
    /// The other body `id`. In a simulation that is a player's number, and its object id is DOORSTEP_FIRST_PLAYER_ID more.
    Body = 6,
    /// Something that this version of the interface has no name for.
    Other = 7,
}

/// A surface that something met.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DoorstepHit {
    /// Its normal.
    pub normal: DoorstepVec3,
    /// What it belongs to. If that is nothing, all else is zero.
    pub owner: DoorstepOwner,
    /// See `DoorstepOwner`.
    pub id: u32,
    /// See `DoorstepOwner`.
    pub index: u32,
    /// The id of its polygon, or -1 if it has none.
    pub polygon: i32,
}

impl From<Hit> for DoorstepHit {
    #[inline]
    fn from(hit: Hit) -> Self {
        let (owner, id, index) = match hit.owner {
            Owner::Cell(cell) => (DoorstepOwner::Cell, cell.0, 0),
            Owner::Terrain(cell) => (DoorstepOwner::Terrain, cell.0, 0),
            Owner::Building(landblock, index) => (DoorstepOwner::Building, landblock.0.into(), index),
            Owner::Static(landblock, index) => (DoorstepOwner::Object, landblock.0.into(), index),
            Owner::Object(id) => {
                id.player().map_or((DoorstepOwner::Entity, id.0, 0), |number| (DoorstepOwner::Body, number, 0))
            }
            _ => (DoorstepOwner::Other, 0, 0),
        };
        Self { normal: hit.normal.into(), owner, id, index, polygon: hit.polygon.map_or(-1, i32::from) }
    }
}

/// The first polygon on a ray.
#[repr(C)]
#[derive(Default)]
pub struct DoorstepWall {
    /// The polygon. Its owner is `DOORSTEP_OWNER_NONE` if the ray met nothing.
    pub hit: DoorstepHit,
    /// Where the ray met it, in the ray's coordinates.
    pub point: DoorstepVec3,
    /// How many metres from the ray's origin that is.
    pub distance: f64,
}

/// Finds the first polygon that a ray meets, from either side, within `range` metres and at most 2,000. The ray starts
/// in `cell`, and is in the coordinates of its landblock. `direction` need not be of unit length.
///
/// Terrain, buildings, rooms, meshes and closed doors all count. Cylinders, spheres and bodies do not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_cast_ray(
    world: *const DoorstepWorld,
    cell: u32,
    origin: DoorstepVec3,
    direction: DoorstepVec3,
    range: f64,
    wall: *mut DoorstepWall,
) -> DoorstepStatus {
    guard(|| {
        let (world, wall) = unsafe { (borrow(world, "world")?, Output::new(wall, "wall")?) };
        let direction = direction.read("direction")?.normalized().ok_or(Argument::Direction)?;
        let (cell, ray) = (CellId(cell), Ray { origin: origin.read("origin")?, direction });
        let range = to_fixed(range, "range")?;
        let found = world.ask_from(cell, |world, entities| world.cast_ray(entities, cell, &ray, range))?;
        wall.set(found.map_or_else(DoorstepWall::default, |found| DoorstepWall {
            hit: found.hit.into(),
            point: ray.at(found.distance).into(),
            distance: to_double(found.distance),
        }))
    })
}

/// The surface under a point.
#[repr(C)]
#[derive(Default)]
pub struct DoorstepFloor {
    /// The surface, with its normal pointing up. Its owner is `DOORSTEP_OWNER_NONE` if there is none.
    pub hit: DoorstepHit,
    /// The point of it that is straight below, in the cell that is there.
    pub position: DoorstepPosition,
    /// It is gentle enough to walk on.
    pub walkable: bool,
}

/// Finds the first surface straight below `at`, within `range` metres. One up to 5 cm above it counts too. It sees what
/// `doorstep_cast_ray` sees.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_find_floor(
    world: *const DoorstepWorld,
    at: DoorstepPosition,
    range: f64,
    floor: *mut DoorstepFloor,
) -> DoorstepStatus {
    guard(|| {
        let (world, floor) = unsafe { (borrow(world, "world")?, Output::new(floor, "floor")?) };
        let (at, range) = (at.read()?, to_fixed(range, "range")?);
        let found = world.ask_from(at.cell, |world, entities| world.find_floor(entities, &at, range))?;
        floor.set(found.map_or_else(DoorstepFloor::default, |found| DoorstepFloor {
            hit: found.hit.into(),
            position: found.position.into(),
            walkable: found.walkable,
        }))
    })
}

/// Finds where the camera of a player ends up when it wants to be at `wanted`, in the coordinates of the player's
/// landblock. As in the game, it is a sphere of radius 0.3 m, swept out from 1.5 m above the feet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_place_camera(
    world: *const DoorstepWorld,
    player: DoorstepPosition,
    wanted: DoorstepVec3,
    camera: *mut DoorstepPosition,
) -> DoorstepStatus {
    guard(|| {
        let (world, camera) = unsafe { (borrow(world, "world")?, Output::new(camera, "camera")?) };
        let (player, wanted) = (player.read()?, wanted.read("wanted")?);
        camera.set(world.ask_from(player.cell, |world, entities| world.place_camera(entities, &player, wanted))?.into())
    })
}
