//! Characters, items and doors: what each is, and what play has done to them.

use std::fmt;

use super::ids::print_in_hex;
use super::{CellId, LandblockId, Object};
use crate::geometry::Sphere;
use crate::math::Vec3;

/// An entity: its landblock in the high half, and its place in that landblock's list in the low one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub u32);

print_in_hex!(EntityId, "0x{:08X}");

impl EntityId {
    /// The id of a landblock's entity number `index`.
    pub fn new(landblock: LandblockId, index: u16) -> Self {
        Self(landblock.cell(index).0)
    }

    /// The landblock that it stands in.
    pub fn landblock(self) -> LandblockId {
        CellId(self.0).landblock()
    }

    /// Its place in that landblock's list.
    pub fn index(self) -> usize {
        CellId(self.0).index().into()
    }
}

/// Something that can be selected and used.
#[derive(Clone, Debug)]
pub struct Entity {
    /// What players and scripts call it.
    pub name: String,
    /// What using it does.
    pub kind: EntityKind,
    /// The cell that it stands in.
    pub cell: CellId,
    /// Its place and solid shapes. A door's are those of the closed leaf, and an item's are ignored.
    #[doc(hidden)]
    pub object: Object,
    /// The sphere that a ray must meet to select it, in its landblock's coordinates.
    pub selection: Sphere,
}

impl Entity {
    /// Where it stands, in its landblock's coordinates.
    pub fn origin(&self) -> Vec3 {
        self.object.frame.origin
    }
}

/// The kinds of entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntityKind {
    /// Stands in the way. Using it does nothing.
    Character,
    /// Is never in the way. Using it picks it up.
    Item,
    /// Is solid while closed, once nobody is in its way. Using it opens or closes it.
    Door {
        /// It is open until someone uses it.
        starts_open: bool,
        /// Where its selection sphere's centre is while it is open, so that it does not fill the doorway.
        open_centre: Vec3,
    },
}

/// What play has changed about a world's entities. It lists only those changed, so it is small in any world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entities {
    /// The doors that are not as they started, in ascending order.
    pub toggled: Vec<EntityId>,
    /// The items picked up, in ascending order, each with the number of the player who has it.
    pub taken: Vec<(EntityId, u32)>,
    /// The doors that were closed on someone, in ascending order. Bodies pass through them until the doorway is clear.
    pub closing: Vec<EntityId>,
}

impl Entities {
    /// Whether the entity is a door that is open now.
    #[inline]
    pub fn is_open(&self, id: EntityId, kind: EntityKind) -> bool {
        matches!(kind, EntityKind::Door { starts_open, .. } if starts_open != self.toggled.binary_search(&id).is_ok())
    }

    /// Whether the entity is a door that bodies pass through now: an open one, or one that was closed on someone.
    #[inline]
    #[doc(hidden)]
    pub fn is_passable(&self, id: EntityId, kind: EntityKind) -> bool {
        self.is_open(id, kind) || self.closing.contains(&id)
    }

    /// Lets bodies pass through a closed door until its doorway is clear.
    #[doc(hidden)]
    pub fn keep_passable(&mut self, door: EntityId) {
        if let Err(index) = self.closing.binary_search(&door) {
            self.closing.insert(index, door);
        }
    }

    /// The player who has picked the item up, if any has.
    pub fn holder(&self, id: EntityId) -> Option<u32> {
        self.taken.binary_search_by_key(&id, |&(item, _)| item).ok().map(|index| self.taken[index].1)
    }

    /// Where the entity can be selected now, unless it has been picked up.
    #[doc(hidden)]
    pub fn selection_sphere(&self, id: EntityId, entity: &Entity) -> Option<Sphere> {
        match entity.kind {
            EntityKind::Door { open_centre, .. } if self.is_open(id, entity.kind) => {
                Some(Sphere { centre: open_centre, ..entity.selection })
            }
            _ => self.holder(id).is_none().then_some(entity.selection),
        }
    }

    /// Opens a closed door, or closes an open one.
    pub fn toggle(&mut self, door: EntityId) {
        self.closing.retain(|&closing| closing != door);
        match self.toggled.binary_search(&door) {
            Ok(index) => {
                self.toggled.remove(index);
            }
            Err(index) => self.toggled.insert(index, door),
        }
    }

    /// Gives an item to a player.
    pub fn take(&mut self, item: EntityId, player: u32) {
        if let Err(index) = self.taken.binary_search_by_key(&item, |&(item, _)| item) {
            self.taken.insert(index, (item, player));
        }
    }
}
