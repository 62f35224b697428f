//! What a moving body can run into.

use std::cell::RefCell;

use arrayvec::ArrayVec;

use crate::math::Vec3;
use crate::world::{Flags, MAX_TOUCHES, Object, ObjectId, Objects, Solid, View};

/// Everything that a body can run into.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings<'a, 'w> {
    /// The landblocks.
    pub view: &'a View<'w>,
    /// The state of the objects: which doors are open, and which objects have been added, changed or removed.
    pub objects: &'w Objects,
    /// The players and the moving objects that are near.
    pub others: Others<'w>,
    /// The object that is moving, if the body is an object's. Its id, flags and target decide what it passes through.
    pub(crate) traveller: Option<&'a Object>,
    /// Where the move notes what reports need.
    pub(crate) log: Option<&'a RefCell<MoveLog>>,
}

/// What a move tells of itself for the sake of reports.
#[derive(Debug, Default)]
pub(crate) struct MoveLog {
    /// The objects that the body touched, with their flags, in order and once each.
    pub touched: ArrayVec<(ObjectId, Flags), MAX_TOUCHES>,
    /// The body's velocity before it bounced.
    pub velocity: Vec3,
}

impl<'a, 'w> Surroundings<'a, 'w> {
    /// The surroundings of a body that meets no player and no moving object.
    #[inline]
    pub fn alone(view: &'a View<'w>, objects: &'w Objects) -> Self {
        Self::among(view, objects, Others::all(&[]))
    }

    /// The surroundings of a body that is no object's.
    #[inline]
    pub fn among(view: &'a View<'w>, objects: &'w Objects, others: Others<'w>) -> Self {
        Self { view, objects, others, traveller: None, log: None }
    }

    /// These surroundings, for a move of `object` that is to be reported.
    #[inline]
    pub(crate) fn of(self, object: &'a Object, log: &'a RefCell<MoveLog>) -> Self {
        Self { traveller: Some(object), log: Some(log), ..self }
    }

    /// Whether the object that is moving has this flag, which is none of a `Mover`'s.
    #[inline]
    pub(crate) fn traveller_is(&self, flag: Flags) -> bool {
        self.traveller.is_some_and(|object| object.has_any(flag))
    }
}

/// The solids of bodies that move, in the order in which they are tested. They are registered in no cell.
#[derive(Clone, Copy, Debug)]
pub struct Others<'w> {
    solids: &'w [Solid],
    /// The indices of the solids that count, unless all do.
    chosen: Option<&'w [u32]>,
}

impl<'w> Others<'w> {
    /// Every one of `solids`.
    #[inline]
    pub fn all(solids: &'w [Solid]) -> Self {
        Self { solids, chosen: None }
    }

    /// The solids at the indices `chosen`.
    #[inline]
    pub(crate) fn among(solids: &'w [Solid], chosen: &'w [u32]) -> Self {
        Self { solids, chosen: Some(chosen) }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.chosen.map_or(self.solids.len(), <[u32]>::len)
    }

    #[inline]
    pub(super) fn iter(self) -> impl Iterator<Item = &'w Solid> {
        (0..self.len()).map(move |place| &self.solids[self.chosen.map_or(place, |chosen| chosen[place] as usize)])
    }
}
