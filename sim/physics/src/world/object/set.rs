//! How the objects of a run differ from those that the world begins with.

use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::resting::{CellList, Resting};
use super::{Behaviour, MechanismState, Object, ObjectId, RestingObject, Shape};
use crate::geometry::Sphere;
use crate::math::{Hasher, Vec3};
use crate::world::{CellId, LandblockId, SolidKind};

/// All objects but the players, as far as they differ from the world's first objects. It is small in any world, and a
/// copy of it costs by the objects that are moving.
///
/// An object here hides the world's first object of the same id.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Objects {
    /// The doors that are not as they started, in ascending order.
    pub toggled: Vec<ObjectId>,
    /// The items picked up, in ascending order, each with the number of the player who has it.
    pub taken: Vec<(ObjectId, u32)>,
    /// The objects that were to turn solid with someone inside, in ascending order. Bodies pass through each until it
    /// is clear.
    pub closing: Vec<ObjectId>,
    /// The mechanisms that are not in their first state, in order of id.
    mechanisms: Vec<MechanismState>,
    /// The objects that have a controller, in the order in which they move.
    pub(crate) moving: Vec<Object>,
    /// The place of each in `moving`. Nothing iterates over it.
    places: FxHashMap<ObjectId, u32>,
    /// The objects at rest. This is `None` and never empty, so that equal sets compare equal.
    resting: Option<Arc<Resting>>,
}

impl Clone for Objects {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Keeps the memory that `self` has, so that saving a state on every tick allocates nothing.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.moving.clone_from(&source.moving);
        self.copy_all_but_moving(source);
    }
}

/// What commands have made of the objects.
impl Objects {
    /// The objects as the world begins with them.
    pub const UNTOUCHED: Self = Self {
        toggled: Vec::new(),
        taken: Vec::new(),
        closing: Vec::new(),
        mechanisms: Vec::new(),
        moving: Vec::new(),
        places: FxHashMap::with_hasher(FxBuildHasher),
        resting: None,
    };

    /// Whether any object has been added, changed or removed. Using a door or an item does not count.
    #[inline]
    pub fn has_changes(&self) -> bool {
        self.resting.is_some() || !self.moving.is_empty()
    }

    /// The object with this id, if a command added or changed it. The world has the others.
    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        let resting = || self.resting_object(id).map(|resting| &resting.object);
        self.moving_index(id).map(|index| &self.moving[index]).or_else(resting)
    }

    /// Whether the world's first object with this id, if it has one, has been changed or removed.
    #[inline]
    pub fn hides(&self, id: ObjectId) -> bool {
        self.moving_index(id).is_some() || self.resting.as_ref().is_some_and(|resting| resting.get(id).is_some())
    }

    /// The objects that have a controller, in the order in which they move. An object that gets one goes last, and the
    /// last takes the place of one that loses it.
    #[inline]
    pub fn moving(&self) -> &[Object] {
        &self.moving
    }

    /// The added and changed objects that are at rest, and with `None` the world's first objects that have been
    /// removed, in order of id.
    pub fn resting_and_removed(&self) -> impl Iterator<Item = (ObjectId, Option<&RestingObject>)> {
        self.resting.iter().flat_map(|resting| resting.iter())
    }

    /// Whether the two have the same resting and removed objects. It takes no time if one is a copy of the other.
    pub fn rest_alike(&self, other: &Self) -> bool {
        self.resting == other.resting
    }

    /// A copy in which the moving objects have been removed.
    pub(crate) fn without_moving(&self) -> Self {
        let (toggled, taken, closing) = (self.toggled.clone(), self.taken.clone(), self.closing.clone());
        let mut copy = Self { toggled, taken, closing, resting: self.resting.clone(), ..Self::default() };
        let first = self.moving.iter().filter(|object| object.shape == Shape::Like(object.id));
        first.for_each(|object| copy.set_resting(object.id, Some(None)));
        copy
    }

    /// [`clone_from`](Clone::clone_from), but the moving objects are only as many as in `source`, and may be any.
    #[inline]
    pub(crate) fn copy_all_but_moving(&mut self, source: &Self) {
        self.toggled.clone_from(&source.toggled);
        self.taken.clone_from(&source.taken);
        self.closing.clone_from(&source.closing);
        self.mechanisms.clone_from(&source.mechanisms);
        if !(self.places.is_empty() && source.places.is_empty()) {
            self.moving.truncate(source.moving.len());
            self.moving.extend_from_slice(&source.moving[self.moving.len()..]);
            self.places.clone_from(&source.places);
        }
        if self.resting.as_ref().map(Arc::as_ptr) != source.resting.as_ref().map(Arc::as_ptr) {
            self.resting.clone_from(&source.resting);
        }
    }

    /// Takes over the resting and removed objects of `source`.
    pub fn copy_resting_from(&mut self, source: &Self) {
        self.resting.clone_from(&source.resting);
    }

    /// The added or changed object with this id and its cells, if it is at rest.
    pub fn resting_object(&self, id: ObjectId) -> Option<&RestingObject> {
        self.resting.as_ref()?.get(id)?.map(Arc::as_ref)
    }

    /// The added and changed objects that rest as obstacles in `cell`, in order of id.
    #[inline]
    pub fn resting_in_cell(&self, cell: CellId) -> &[Arc<RestingObject>] {
        self.resting_list(cell).map_or(&[], |list| &list.objects)
    }

    /// The list that holds the objects of [`resting_in_cell`](Self::resting_in_cell), unless there are none.
    #[inline]
    pub(crate) fn resting_list(&self, cell: CellId) -> Option<&CellList> {
        self.resting.as_ref()?.in_cell(cell)
    }

    /// [`resting_list`](Self::resting_list) of an outdoor cell, or else any other list nearby.
    #[inline]
    pub(crate) fn resting_list_to_prefetch(&self, cell: CellId) -> Option<&CellList> {
        self.resting.as_ref()?.in_or_near_cell(cell)
    }

    /// The added and changed objects that rest in `landblock` or reach into it, in order of id.
    pub fn resting_in_landblock(&self, landblock: LandblockId) -> &[Arc<RestingObject>] {
        self.resting.as_ref().map_or(&[], |resting| resting.in_landblock(landblock))
    }

    /// Whether `point`, in the coordinates of `cell`'s landblock, is inside a solid box that rests in that cell. Only the
    /// faces of a box stop a body, so one that was placed there could never leave. The object `except` does not count.
    pub(crate) fn is_inside_box(&self, cell: CellId, point: Vec3, except: Option<ObjectId>) -> bool {
        self.resting_in_cell(cell).iter().map(Arc::as_ref).any(|RestingObject { object, .. }| {
            Some(object.id) != except && object.box_holds(cell, point) && SolidKind::of(object, false).is_present(self)
        })
    }

    /// Puts in an object that has a controller, unchecked, in place of any with its id. It is for restoring a stored
    /// state: commands check what they are given.
    pub fn insert_moving(&mut self, object: Object) {
        match self.moving_index(object.id) {
            Some(index) => self.moving[index] = object,
            None => {
                self.set_resting(object.id, None);
                self.places.insert(object.id, self.moving.len() as u32);
                self.moving.push(object);
            }
        }
    }

    /// [`insert_moving`](Self::insert_moving), for an object at rest.
    pub fn insert_resting(&mut self, resting: RestingObject) {
        self.stop_moving(resting.object.id);
        self.set_resting(resting.object.id, Some(Some(Arc::new(resting))));
    }

    /// Takes an object out of the world, unchecked. `is_first` says that the world has a first object with its id.
    pub fn remove(&mut self, id: ObjectId, is_first: bool) {
        self.stop_moving(id);
        self.set_resting(id, is_first.then_some(None));
        self.toggled.retain(|&door| door != id);
        self.taken.retain(|&(item, _)| item != id);
        self.closing.retain(|&closing| closing != id);
        self.set_mechanism(MechanismState::first(id));
    }

    /// Adds to `hasher` all but the bodies of the moving objects. Recordings store the result.
    pub(crate) fn hash_into(&self, hasher: &mut Hasher) {
        hasher.list(&self.toggled, |hasher, door| hasher.word(door.0));
        hasher.list(&self.taken, |hasher, &(item, holder)| hasher.word(u64::from(item.0) << 32 | u64::from(holder)));
        // What follows adds nothing while it is empty, so the states of older recordings keep their hashes.
        self.closing.iter().for_each(|door| hasher.word(door.0));
        for state in &self.mechanisms {
            hasher.word(u64::from(state.id.0) << 32 | u64::from(state.ticks_left));
            hasher.word(u32::from(state.uses) << 1 | u32::from(state.is_unlocked));
        }
        self.moving.iter().for_each(|object| object.hash_settings(hasher));
        self.resting.iter().for_each(|resting| hasher.word(resting.digest()));
    }

    #[inline]
    pub(crate) fn moving_index(&self, id: ObjectId) -> Option<usize> {
        self.places.get(&id).map(|&place| place as usize)
    }

    fn stop_moving(&mut self, id: ObjectId) {
        if let Some(place) = self.places.remove(&id) {
            self.moving.swap_remove(place as usize);
            if let Some(moved) = self.moving.get(place as usize) {
                self.places.insert(moved.id, place);
            }
        }
    }

    /// Replaces the entry for `id` among the resting and removed objects, or with `None` deletes it.
    fn set_resting(&mut self, id: ObjectId, entry: Option<Option<Arc<RestingObject>>>) {
        if entry.is_none() && self.resting.as_ref().is_none_or(|resting| resting.get(id).is_none()) {
            return;
        }
        let resting = Arc::make_mut(self.resting.get_or_insert_default());
        resting.remove(id);
        if let Some(entry) = entry {
            resting.insert(id, entry);
        }
        self.resting.take_if(|resting| resting.is_empty());
    }
}

/// The state of doors, items and mechanisms.
impl Objects {
    /// The mechanisms that are not in their first state, in order of id.
    #[inline]
    pub fn mechanisms(&self) -> &[MechanismState] {
        &self.mechanisms
    }

    /// The state of an object's mechanism.
    pub fn mechanism_state(&self, id: ObjectId) -> MechanismState {
        let found = self.mechanisms.binary_search_by_key(&id, |state| state.id);
        found.map_or(MechanismState::first(id), |index| self.mechanisms[index])
    }

    /// Replaces the state of an object's mechanism.
    pub fn set_mechanism(&mut self, state: MechanismState) {
        let is_first = state == MechanismState::first(state.id);
        match self.mechanisms.binary_search_by_key(&state.id, |state| state.id) {
            Ok(index) if is_first => drop(self.mechanisms.remove(index)),
            Ok(index) => self.mechanisms[index] = state,
            Err(_) if is_first => {}
            Err(index) => self.mechanisms.insert(index, state),
        }
    }

    /// Whether the object is a door that is open now.
    #[inline]
    pub fn is_open(&self, id: ObjectId, behaviour: Behaviour) -> bool {
        let is_toggled = || self.toggled.binary_search(&id).is_ok();
        matches!(behaviour, Behaviour::Door { starts_open, .. } if starts_open != is_toggled())
    }

    /// Whether bodies pass through the object now whatever its flags: it is an open door, or someone is still inside.
    #[inline]
    pub fn is_passable(&self, id: ObjectId, behaviour: Behaviour) -> bool {
        self.is_open(id, behaviour) || self.closing.binary_search(&id).is_ok()
    }

    /// Lets bodies pass through a solid object until nobody is inside it.
    pub fn keep_passable(&mut self, id: ObjectId) {
        if let Err(index) = self.closing.binary_search(&id) {
            self.closing.insert(index, id);
        }
    }

    /// The player who has picked the item up, if any has.
    #[inline]
    pub fn holder(&self, id: ObjectId) -> Option<u32> {
        self.taken.binary_search_by_key(&id, |&(item, _)| item).ok().map(|index| self.taken[index].1)
    }

    /// Where `object` can be selected now, in its landblock's coordinates, unless it has been picked up.
    pub fn pick_sphere(&self, object: &Object) -> Option<Sphere> {
        let sphere = object.placed_pick_sphere().filter(|_| self.holder(object.id).is_none())?;
        match object.behaviour {
            Behaviour::Door { open_shift, .. } if self.is_open(object.id, object.behaviour) => {
                Some(sphere.moved(open_shift))
            }
            _ => Some(sphere),
        }
    }

    /// Opens a closed door, or closes an open one.
    pub fn toggle(&mut self, door: ObjectId) {
        self.closing.retain(|&closing| closing != door);
        match self.toggled.binary_search(&door) {
            Ok(index) => {
                self.toggled.remove(index);
            }
            Err(index) => self.toggled.insert(index, door),
        }
    }

    /// Gives an item to a player.
    pub fn take(&mut self, item: ObjectId, player: u32) {
        if let Err(index) = self.taken.binary_search_by_key(&item, |&(item, _)| item) {
            self.taken.insert(index, (item, player));
        }
    }
}
