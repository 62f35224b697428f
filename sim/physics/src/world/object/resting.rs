//! The objects that commands have put to rest, by id and by cell.
//!
//! The maps are persistent: a copy shares all that it does not change. So a state is saved in the same time however many
//! objects rest in it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rpds::RedBlackTreeMapSync;

use super::landblock_map::LandblockMap;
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

    /// The object's cells, landblock by landblock.
    fn cells_by_landblock(&self) -> impl Iterator<Item = (LandblockId, &[CellId])> {
        self.cells.chunk_by(|a, b| a.landblock() == b.landblock()).map(|cells| (cells[0].landblock(), cells))
    }
}

impl PartialEq for RestingObject {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.object == other.object && self.cells == other.cells
    }
}

/// The objects that rest in one cell.
#[derive(Clone, Debug, Default)]
pub(crate) struct CellList {
    /// The objects, in order of id.
    pub objects: Arc<[Arc<RestingObject>]>,
    /// The solids of the objects, with their reaches in the coordinates of the cell's landblock. They need the world,
    /// so they are listed when the cell is first tested.
    pub obstacles: OnceLock<Arc<[Obstacle]>>,
}

/// The objects that rest in one landblock, or reach into it.
#[derive(Clone, Default)]
struct LandblockList {
    /// The objects, in order of id.
    objects: Vec<Arc<RestingObject>>,
    /// The indices of the cells that have any, in ascending order.
    cells: Vec<u16>,
    /// The list of each of those cells.
    lists: Vec<CellList>,
    /// A bit for each outdoor cell among them, which spares most moves the search.
    outdoors: u64,
}

impl LandblockList {
    /// Applies `edit` to the list of the whole landblock, and to those of `cells`.
    fn edit(&mut self, cells: &[CellId], edit: impl Fn(&mut Vec<Arc<RestingObject>>)) {
        edit(&mut self.objects);
        for cell in cells {
            let place = self.cells.binary_search(&cell.index()).unwrap_or_else(|place| {
                self.cells.insert(place, cell.index());
                self.lists.insert(place, CellList::default());
                place
            });
            let mut objects = self.lists[place].objects.to_vec();
            edit(&mut objects);
            let bit = outdoor_bit(*cell).unwrap_or(0);
            self.outdoors = if objects.is_empty() { self.outdoors & !bit } else { self.outdoors | bit };
            if objects.is_empty() {
                self.cells.remove(place);
                self.lists.remove(place);
            } else {
                self.lists[place] = CellList { objects: objects.into(), obstacles: OnceLock::new() };
            }
        }
    }
}

#[inline]
fn outdoor_bit(cell: CellId) -> Option<u64> {
    1_u64.checked_shl(u32::from(cell.index()).wrapping_sub(1))
}

#[derive(Clone)]
pub(super) struct Resting {
    /// `None` stands for a first object of the world that has been removed.
    by_id: RedBlackTreeMapSync<ObjectId, Option<Arc<RestingObject>>>,
    by_landblock: LandblockMap<LandblockList>,
    /// The sum of a hash of each entry of `by_id`.
    digest: u64,
}

impl Default for Resting {
    fn default() -> Self {
        Self { by_id: RedBlackTreeMapSync::new_sync(), by_landblock: LandblockMap::new(), digest: 0 }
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
    pub fn in_cell(&self, cell: CellId) -> Option<&CellList> {
        let list = self.by_landblock.get(cell.landblock())?;
        let place = match outdoor_bit(cell) {
            Some(bit) => (list.outdoors & bit != 0).then(|| (list.outdoors & (bit - 1)).count_ones() as usize),
            None => list.cells.binary_search(&cell.index()).ok(),
        };
        list.lists.get(place?)
    }

    /// Whether a cell has a list is all but random, so this takes no branch on it.
    #[inline]
    pub fn in_or_near_cell(&self, cell: CellId) -> Option<&CellList> {
        let list = self.by_landblock.get(cell.landblock())?;
        let place = (list.outdoors & (outdoor_bit(cell)? - 1)).count_ones() as usize;
        list.lists.get(place.min(list.lists.len().wrapping_sub(1)))
    }

    pub fn in_landblock(&self, landblock: LandblockId) -> &[Arc<RestingObject>] {
        self.by_landblock.get(landblock).map_or(&[], |list| &list.objects)
    }

    /// Adds an entry for an id that has none.
    pub fn insert(&mut self, id: ObjectId, entry: Option<Arc<RestingObject>>) {
        self.digest = self.digest.wrapping_add(hash_of(id, entry.as_deref()));
        if let Some(resting) = &entry {
            self.edit(resting, |list| list.insert(list.partition_point(|other| other.object.id < id), resting.clone()));
        }
        self.by_id.insert_mut(id, entry);
    }

    pub fn remove(&mut self, id: ObjectId) {
        let Some(entry) = self.by_id.get(&id).cloned() else { return };
        self.by_id.remove_mut(&id);
        self.digest = self.digest.wrapping_sub(hash_of(id, entry.as_deref()));
        if let Some(resting) = &entry {
            self.edit(resting, |list| {
                if let Ok(index) = list.binary_search_by_key(&id, |other| other.object.id) {
                    list.remove(index);
                }
            });
        }
    }

    /// Applies `edit` to each list that `resting` belongs in.
    fn edit(&mut self, resting: &RestingObject, edit: impl Fn(&mut Vec<Arc<RestingObject>>)) {
        for (landblock, cells) in resting.cells_by_landblock() {
            self.by_landblock.edit(landblock, |list| {
                list.edit(cells, &edit);
                !list.objects.is_empty()
            });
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
