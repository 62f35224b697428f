//! The landblocks that are loaded just now.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::links::Links;
use super::{
    Argument, CellId, CellLookup, CellRef, Homes, Landblock, LandblockId, Mechanism, Model, Object, ObjectId, Obstacle,
    Owner, Shape,
};
use crate::motion::MotionTable;
use crate::rules::Rules;

/// What the world holds in `slots` for a landblock that is not loaded.
const UNKNOWN: u16 = 0;
/// What the world holds in `slots` for a landblock that is known not to exist.
const ABSENT: u16 = u16::MAX;

/// What kept a query from being answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum NotLoaded {
    /// This landblock, or one next to it, is not loaded. [`World::missing`] says which.
    #[error("landblock {0} or one of its neighbours is not loaded")]
    Landblock(LandblockId),
    /// The MotionTable with this id is not loaded.
    #[error("MotionTable 0x{0:08X} is not loaded")]
    MotionTable(u32),
    /// The model of this shape is not loaded.
    #[error("the shape `{0}` is not loaded")]
    Shape(Shape),
    /// This cell could not be read.
    #[error("cell {0} could not be read")]
    Broken(CellId),
    /// An argument is outside its limits, so no loading will help.
    #[error(transparent)]
    Invalid(#[from] Argument),
}

/// The part of a world that is in memory. Which part that is never changes a result.
#[derive(Clone, Debug)]
pub struct World {
    /// For each landblock id, one more than its place in `loaded`, or [`UNKNOWN`] or [`ABSENT`].
    slots: Box<[u16; 1 << 16]>,
    loaded: Vec<Entry>,
    motion_tables: Vec<(u32, Arc<MotionTable>)>,
    models: BTreeMap<Shape, Arc<Model>>,
    rules: Rules,
    homes: Homes,
    /// Some landblock that has been loaded has a mechanism.
    has_mechanisms: bool,
}

#[derive(Clone, Debug)]
struct Entry {
    landblock: Arc<Landblock>,
    /// The links, which are present once all the landblock's neighbours have been known at the same time as it.
    links: Option<Arc<Links>>,
}

impl Default for World {
    /// A world of which nothing is known yet, under the default rules.
    fn default() -> Self {
        Self::under(Rules::MENDED)
    }
}

impl World {
    /// A world of which nothing is known yet. Its landblocks must come from a source with the same `rules`.
    pub fn under(rules: Rules) -> Self {
        let mut slots: Box<[u16; 1 << 16]> = vec![UNKNOWN; 1 << 16].try_into().expect("it has that length");
        // The last column and the last row are beyond the edge of the world.
        for along in 0..=0xFF {
            slots[0xFF00 | along] = ABSENT;
            slots[along << 8 | 0xFF] = ABSENT;
        }
        Self {
            slots,
            loaded: Vec::new(),
            motion_tables: Vec::new(),
            models: BTreeMap::new(),
            rules,
            homes: Homes::default(),
            has_mechanisms: false,
        }
    }

    /// Supplies the landblocks of the first objects that go by a server's guids.
    pub fn set_homes(&mut self, homes: Homes) {
        self.homes = homes;
    }

    /// The landblock that begins with the object with this id, if any does.
    #[inline]
    pub fn home_of(&self, id: ObjectId) -> LandblockId {
        self.homes.of(id)
    }

    /// The landblock that begins with `owner`, if that is loaded.
    pub fn landblock_of(&self, owner: Owner) -> Option<&Arc<Landblock>> {
        self.get(self.homes.of_owner(owner)?)
    }

    /// Whether any body can have met a mechanism so far.
    #[inline]
    pub(crate) fn has_mechanisms(&self) -> bool {
        self.has_mechanisms
    }

    /// The rules that bodies move by in it.
    #[inline]
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// Says what landblock `id` holds, or with `None` that it does not exist. It has no effect if that is known.
    ///
    /// # Panics
    /// If `landblock` has another id.
    pub fn insert(&mut self, id: LandblockId, landblock: Option<Arc<Landblock>>) {
        assert!(landblock.as_ref().is_none_or(|landblock| landblock.id() == id), "it is not landblock {id}");
        if self.is_known(id) {
            return;
        }
        self.has_mechanisms |= landblock.as_ref().is_some_and(|landblock| landblock.mechanisms().next().is_some());
        self.slots[usize::from(id.0)] = landblock.as_ref().map_or(ABSENT, |_| self.loaded.len() as u16 + 1);
        self.loaded.extend(landblock.map(|landblock| Entry { landblock, links: None }));
        for near in id.around(1) {
            if let Some(entry) =
                self.entry(near).filter(|entry| entry.links.is_none() && self.missing(near).next().is_none())
            {
                let around = near.around(1).filter_map(|id| self.get(id)).map(Arc::as_ref);
                let links = Some(Arc::new(Links::new(&entry.landblock, around, self.rules)));
                let place = self.place(near);
                self.loaded[place].links = links;
            }
        }
    }

    /// Supplies the MotionTable with this id, which animated bodies move by. It has no effect if that is known.
    pub fn insert_motion_table(&mut self, id: u32, table: Arc<MotionTable>) {
        if self.motion_table(id).is_none() {
            self.motion_tables.push((id, table));
        }
    }

    /// Supplies the model of a shape: a Setup's from `WorldSource::model`, or any other from [`Shape::build`].
    pub fn insert_model(&mut self, shape: Shape, model: Arc<Model>) {
        self.models.entry(shape).or_insert(model);
    }

    /// The MotionTable with this id, if it is loaded.
    #[inline]
    pub fn motion_table(&self, id: u32) -> Option<&MotionTable> {
        self.motion_tables.iter().find(|(known, _)| *known == id).map(|(_, table)| &**table)
    }

    /// Forgets a landblock. It will be asked for again if it is needed.
    pub fn evict(&mut self, id: LandblockId) {
        let (column, row) = id.grid();
        if LandblockId::at(column, row).is_none() {
            return;
        }
        let place = self.place(id);
        let slot = std::mem::replace(&mut self.slots[usize::from(id.0)], UNKNOWN);
        if place < self.loaded.len() {
            self.loaded.swap_remove(place);
            if let Some(moved) = self.loaded.get(place) {
                self.slots[usize::from(moved.landblock.id().0)] = slot;
            }
        }
    }

    /// The landblocks to [`insert`](Self::insert) before a body can move in `id`: those not known among it and its
    /// eight neighbours, whose objects may reach into it.
    pub fn missing(&self, id: LandblockId) -> impl Iterator<Item = LandblockId> + '_ {
        id.around(1).filter(|&near| !self.is_known(near))
    }

    /// The landblock, if it is loaded and exists.
    #[inline]
    pub fn get(&self, id: LandblockId) -> Option<&Arc<Landblock>> {
        self.entry(id).map(|entry| &entry.landblock)
    }

    /// The landblocks in memory, in no particular order.
    pub fn loaded(&self) -> impl ExactSizeIterator<Item = &Arc<Landblock>> {
        self.loaded.iter().map(|entry| &entry.landblock)
    }

    /// Runs `query`, and gives its answer unless the world lacked something that it asked for.
    #[inline(always)]
    pub fn ask<'w, T>(&'w self, query: impl FnOnce(&View<'w>) -> T) -> Result<T, NotLoaded> {
        let view = View::of(self);
        let answer = query(&view);
        view.check().map(|()| answer)
    }

    /// The landblock and its links, if it has those yet.
    #[inline]
    pub(super) fn linked(&self, id: LandblockId) -> Option<(&Landblock, &Links)> {
        self.entry(id).and_then(|entry| Some((&*entry.landblock, entry.links.as_deref()?)))
    }

    #[inline]
    fn is_known(&self, id: LandblockId) -> bool {
        self.slots[usize::from(id.0)] != UNKNOWN
    }

    #[inline]
    fn entry(&self, id: LandblockId) -> Option<&Entry> {
        self.loaded.get(self.place(id))
    }

    /// The landblock's place in `loaded`, which is past the end unless it is there.
    #[inline]
    fn place(&self, id: LandblockId) -> usize {
        usize::from(self.slots[usize::from(id.0)]).wrapping_sub(1)
    }
}

/// A world during one query. It treats what is not loaded as absent, and notes the first such thing.
#[derive(Debug)]
pub struct View<'w> {
    world: &'w World,
    not_loaded: OnceCell<NotLoaded>,
}

impl<'w> View<'w> {
    /// The rules of the world.
    #[inline]
    pub fn rules(&self) -> Rules {
        self.world.rules
    }

    #[inline]
    pub(crate) fn of(world: &'w World) -> Self {
        Self { world, not_loaded: OnceCell::new() }
    }

    /// Fails if the view has been asked for something that the world lacks, so that no answer counts.
    #[inline]
    pub(crate) fn check(&self) -> Result<(), NotLoaded> {
        self.not_loaded.get().map_or(Ok(()), |&cause| Err(cause))
    }

    /// Whether [`check`](Self::check) would fail.
    #[inline]
    pub(crate) fn is_lacking(&self) -> bool {
        self.not_loaded.get().is_some()
    }

    /// The MotionTable with this id.
    #[inline]
    pub fn motion_table(&self, id: u32) -> Option<&'w MotionTable> {
        let table = self.world.motion_table(id);
        if table.is_none() {
            self.note(NotLoaded::MotionTable(id));
        }
        table
    }

    /// The static objects and first objects registered in `cell`, oldest first.
    pub fn obstacles(&self, cell: &CellRef<'w>) -> &'w [Obstacle] {
        ObstacleFinder::new().find(self, cell)
    }

    /// The object with this id as the world begins with it.
    pub fn first_object(&self, id: ObjectId) -> Option<&'w Object> {
        Some(&self.landblock(self.home_of(id))?.first_object(id)?.object)
    }

    /// The landblock that begins with the object with this id, if any does.
    #[inline]
    pub fn home_of(&self, id: ObjectId) -> LandblockId {
        self.world.home_of(id)
    }

    /// The mechanism that the world gives `object`. One that a command has added has none.
    pub fn mechanism(&self, object: &Object) -> Option<&'w Mechanism> {
        if object.shape != Shape::Like(object.id) {
            return None;
        }
        self.landblock(self.home_of(object.id))?.first_object(object.id)?.mechanism.as_deref()
    }

    /// The geometry that `shape` names. [`Shape::Spheres`] names none, since each object has its own.
    #[inline]
    pub fn model(&self, shape: Shape) -> Option<&'w Arc<Model>> {
        match shape {
            Shape::Spheres => None,
            Shape::Like(id) => Some(&self.landblock(self.home_of(id))?.first_object(id)?.model),
            _ => {
                let model = self.world.models.get(&shape);
                if model.is_none() {
                    self.note(NotLoaded::Shape(shape));
                }
                model
            }
        }
    }

    #[inline]
    pub(super) fn links(&self, id: LandblockId) -> Option<&'w Links> {
        let links = self.world.entry(id).and_then(|entry| entry.links.as_deref());
        if links.is_none() && self.world.slots[usize::from(id.0)] != ABSENT {
            self.note(NotLoaded::Landblock(id));
        }
        links
    }

    #[cold]
    fn note(&self, cause: NotLoaded) {
        self.not_loaded.get_or_init(|| cause);
    }
}

/// Finds the [obstacles](View::obstacles) of cell after cell, which are nearly always of one landblock.
pub(crate) struct ObstacleFinder<'w> {
    /// The landblock last asked about, and the list of each of its cells.
    latest: (LandblockId, &'w [Box<[Obstacle]>]),
}

impl<'w> ObstacleFinder<'w> {
    #[inline(always)]
    pub fn new() -> Self {
        let beyond_the_world = LandblockId(u16::MAX);
        Self { latest: (beyond_the_world, &[]) }
    }

    #[inline(always)]
    pub fn find(&mut self, view: &View<'w>, cell: &CellRef<'w>) -> &'w [Obstacle] {
        let id = cell.id.landblock();
        if self.latest.0 != id {
            self.latest = (id, view.links(id).map_or(&[], |links| &links.obstacles));
        }
        self.latest.1.get(cell.list as usize).map_or(&[], |list| list)
    }
}

impl<'w> CellLookup<'w> for View<'w> {
    #[inline]
    fn landblock(&self, id: LandblockId) -> Option<&'w Landblock> {
        let found = self.world.get(id);
        if found.is_none() && !self.world.is_known(id) {
            self.note(NotLoaded::Landblock(id));
        }
        found.map(Arc::as_ref)
    }

    #[inline]
    fn needs(&self, landblock: &Landblock, cell: CellId) {
        if landblock.fault(cell).is_some() {
            self.note(NotLoaded::Broken(cell));
        }
    }
}
