//! A world's characters, items and doors.

use std::ffi::c_char;

use doorstep_sim::{Behaviour, LandblockId, NotLoaded, Object, ObjectId, Objects, World};

use crate::error::{DoorstepStatus, Error, Result, guard};
use crate::numbers::DoorstepVec3;
use crate::pointers::{borrow, deliver, to_c_array};
use crate::world::DoorstepWorld;

/// The room for an entity's name. A longer one is cut short.
pub const DOORSTEP_NAME_BYTES: usize = 128;

/// The kinds of entity.
#[repr(u32)]
pub enum DoorstepEntityKind {
    /// Anything else, such as a character or an added object.
    Character = 0,
    /// Is never in the way. Using it picks it up.
    Item = 1,
    /// Is solid while closed.
    Door = 2,
}

/// A character, an item or a door.
#[repr(C)]
pub struct DoorstepEntity {
    /// Where it stands, in its landblock's coordinates.
    pub origin: DoorstepVec3,
    /// Its landblock in the high half, and its place in that landblock's list in the low one.
    pub id: u32,
    /// The cell that it stands in.
    pub cell: u32,
    /// What it is.
    pub kind: DoorstepEntityKind,
    /// It is a door that is open now.
    pub open: bool,
    /// It is an item that a player has picked up.
    pub taken: bool,
    /// What players and scripts call it.
    pub name: [c_char; 128],
}

impl DoorstepEntity {
    fn new(entity: &Object, entities: &Objects) -> Self {
        let id = entity.id;
        Self {
            origin: entity.origin().into(),
            id: id.0,
            cell: entity.cell().0,
            kind: match entity.behaviour {
                Behaviour::None => DoorstepEntityKind::Character,
                Behaviour::Item => DoorstepEntityKind::Item,
                Behaviour::Door { .. } => DoorstepEntityKind::Door,
            },
            open: entities.is_open(id, entity.behaviour),
            taken: entities.holder(id).is_some(),
            name: to_c_array::<DOORSTEP_NAME_BYTES>(entity.name()),
        }
    }
}

/// The entities of a landblock, as `entities` has them.
pub fn list(world: &World, entities: &Objects, landblock: u16) -> Result<Vec<DoorstepEntity>, NotLoaded> {
    let objects = world.objects_in(entities, LandblockId(landblock))?;
    Ok(objects.into_iter().map(|object| DoorstepEntity::new(object, entities)).collect())
}

/// Lists the entities of a landblock, such as 0xA9B4. It writes at most `capacity` of them, and sets `count` to how
/// many there are. Only world files have any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_entities(
    world: *const DoorstepWorld,
    landblock: u16,
    entities: *mut DoorstepEntity,
    capacity: usize,
    count: *mut usize,
) -> DoorstepStatus {
    guard(|| {
        let found = unsafe { borrow(world, "world") }?.ask(|world, entities| list(world, entities, landblock))?;
        unsafe { deliver(found.into_iter(), entities, capacity, count, "entities") }
    })
}

/// Opens or closes a door, for the moves and queries of this world on every thread. A simulation has doors of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_set_door(world: *const DoorstepWorld, door: u32, open: bool) -> DoorstepStatus {
    guard(|| {
        let (world, door) = (unsafe { borrow(world, "world") }?, ObjectId(door));
        let kind = world.ask(|world, objects| Ok(world.object(objects, door)?.map(|entity| entity.behaviour)))?;
        let Some(kind @ Behaviour::Door { .. }) = kind else {
            return Err(Error::new(DoorstepStatus::NotFound, format_args!("{door} is no door of this world")));
        };
        world.change_entities(|entities| {
            if entities.is_open(door, kind) != open {
                entities.toggle(door);
            }
        })
    })
}
