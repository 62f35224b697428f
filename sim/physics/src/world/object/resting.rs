//! The objects that commands have put to rest, by id and by cell.
//!
//! The maps are persistent: a copy shares all that it does not change. So a state is saved in the same time however many
//! objects rest in it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rpds::{HashTrieMap, RedBlackTreeMapSync};
use rustc_hash::FxBuildHasher;

use super::{Object, ObjectId};
use crate::math::Hasher;
use crate::world::{CellId, LandblockId, Obstacle, Solid};

/// An object at rest, and the cells in which it is an obstacle.
#[derive(Debug)]
pub struct RestingObject {
    /// The object.
    pub object: Object,
    /// The cells that the object is registered in, in ascending order.
    pub cells: Vec<CellId>,
    /// The object's shapes where it stands. They need the world, so they are posed when they are first tested.
    pub(in crate::world) solid: OnceLock<Option<Arc<Solid>>>,
}

impl RestingObject {
    /// `object`, as an obstacle in `cells`.
    pub fn new(object: Object, mut cells: Vec<CellId>) -> Self {
        cells.sort_unstable();
        cells.dedup();
        Self { object, cells, solid: OnceLock::new() }
    }

    /// The lists that the object is in: one for each of its cells, and one for each landblock that those are in.
    fn lists(&self) -> impl Iterator<Item = CellId> {
        let landblocks = self.cells.chunk_by(|a, b| a.landblock() == b.landblock());
        self.cells.iter().copied().chain(landblocks.map(|cells| whole(cells[0].landblock())))
    }
}

impl PartialEq for RestingObject {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.object == other.object && self.cells == other.cells
    }
}

/// The key of the list of all that is in a landblock. No cell has this index.
fn whole(landblock: LandblockId) -> CellId {
    landblock.cell(u16::MAX)
}

/// The objects that rest in one cell, or in one landblock.
#[derive(Clone, Debug, Default)]
pub(crate) struct RestingList {
    /// The objects, in order of id.
    pub objects: Vec<Arc<RestingObject>>,
    /// The solids of the objects, with their reaches in the coordinates of the cell's landblock. They need the world,
    /// so they are listed when the cell is first tested.
    pub obstacles: OnceLock<Box<[Obstacle]>>,
}

impl RestingList {
    fn edit(&mut self) -> &mut Vec<Arc<RestingObject>> {
        self.obstacles.take();
        &mut self.objects
    }
}

#[derive(Clone)]
pub(super) struct Resting {
    /// `None` stands for a first object of the world that has been removed.
    by_id: RedBlackTreeMapSync<ObjectId, Option<Arc<RestingObject>>>,
    by_cell: HashTrieMap<CellId, RestingList, archery::ArcTK, FxBuildHasher>,
    /// The sum of a hash of each entry of `by_id`.
    digest: u64,
}

impl Default for Resting {
    fn default() -> Self {
        let by_cell = HashTrieMap::new_with_hasher_and_ptr_kind(FxBuildHasher);
        Self { by_id: RedBlackTreeMapSync::new_sync(), by_cell, digest: 0 }
    }
}

impl fmt::Debug for Resting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl PartialEq for Resting {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest && self.by_id.iter().eq(other.by_id.iter())
    }
}

impl Eq for Resting {}

impl Resting {
    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// The entry for `id`, if there is one.
    pub fn get(&self, id: ObjectId) -> Option<Option<&Arc<RestingObject>>> {
        self.by_id.get(&id).map(Option::as_ref)
    }

    /// Every entry, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, Option<&RestingObject>)> {
        self.by_id.iter().map(|(&id, entry)| (id, entry.as_deref()))
    }

    #[inline]
    pub fn list(&self, cell: CellId) -> Option<&RestingList> {
        self.by_cell.get(&cell)
    }

    #[inline]
    pub fn in_cell(&self, cell: CellId) -> &[Arc<RestingObject>] {
        self.list(cell).map_or(&[], |list| &list.objects)
    }

    pub fn in_landblock(&self, landblock: LandblockId) -> &[Arc<RestingObject>] {
        self.in_cell(whole(landblock))
    }

    /// Adds an entry for an id that has none.
    pub fn insert(&mut self, id: ObjectId, entry: Option<Arc<RestingObject>>) {
        self.digest = self.digest.wrapping_add(hash_of(id, entry.as_deref()));
        if let Some(resting) = &entry {
            for key in resting.lists() {
                match self.by_cell.get_mut(&key).map(RestingList::edit) {
                    Some(list) => list.insert(list.partition_point(|other| other.object.id < id), resting.clone()),
                    None => self.by_cell.insert_mut(key, RestingList { objects: vec![resting.clone()], ..RestingList::default() }),
                }
            }
        }
        self.by_id.insert_mut(id, entry);
    }

    pub fn remove(&mut self, id: ObjectId) {
        let Some(entry) = self.by_id.get(&id).cloned() else { return };
        self.by_id.remove_mut(&id);
        self.digest = self.digest.wrapping_sub(hash_of(id, entry.as_deref()));
        for key in entry.iter().flat_map(|resting| resting.lists()) {
            let Some(list) = self.by_cell.get_mut(&key).map(RestingList::edit) else { continue };
            if let Ok(index) = list.binary_search_by_key(&id, |other| other.object.id) {
                list.remove(index);
            }
            if list.is_empty() {
                self.by_cell.remove_mut(&key);
            }
        }
    }
}

fn hash_of(id: ObjectId, entry: Option<&RestingObject>) -> u64 {
    let mut hasher = Hasher::default();
    hasher.word(id.0);
    if let Some(RestingObject { object, cells, .. }) = entry {
        object.hash_settings(&mut hasher);
        hasher.word(object.cell().0);
        hasher.vector(object.origin());
        hasher.word(object.body.position.heading.0);
        hasher.list(cells, |hasher, cell| hasher.word(cell.0));
    }
    hasher.finish()
}
