//! What a moving body can run into.

use crate::world::{Objects, Solid, View};

/// Everything that a body can run into.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings<'a, 'w> {
    /// The landblocks.
    pub view: &'a View<'w>,
    /// Which doors are open, and which objects have been added, changed or removed.
    pub objects: &'w Objects,
    /// The players and the moving objects that are near.
    pub others: Others<'w>,
}

impl<'a, 'w> Surroundings<'a, 'w> {
    /// The surroundings of a body that meets no player and no moving object.
    #[inline]
    pub fn alone(view: &'a View<'w>, objects: &'w Objects) -> Self {
        Self { view, objects, others: Others::all(&[]) }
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
