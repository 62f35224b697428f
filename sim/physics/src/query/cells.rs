//! The cells that a body may touch. A search for ground comes back to the same place twice, so the latest are remembered.

use super::Queries;
use super::shape::{FOOT, HEAD, Key, PlacedShape};
use crate::geometry::Sphere;
use crate::probe::{Sink, Step, Trace};
use crate::world::{CellRef, CellSet, Containment, View};

/// The latest search for the cells around a body.
#[derive(Default)]
pub(super) struct CellSearch<'w> {
    set: CellSet<'w>,
    made_at: Option<Key>,
    found: Containment,
    is_within_own_cell: bool,
    has_lost_head: bool,
}

impl<'w> Queries<'w> {
    /// Finds the cells that the body may touch, by following portals from its own `cell`. If `waist` gives a sphere
    /// between the foot and the head, that sphere's cells are found too.
    #[doc(alias = "find_cell_list")]
    #[inline(always)]
    pub fn find_cells(
        &mut self,
        view: &View<'w>,
        body: PlacedShape<'_>,
        cell: &Option<CellRef<'w>>,
        waist: impl FnOnce() -> Option<Sphere>,
        trace: &Trace<'_, impl Sink>,
    ) {
        if body.is_at(&self.search.made_at) {
            return;
        }
        let earlier = (!trace.does(Step::EmptyCellSet)).then(|| self.search.set.clone());
        match waist() {
            Some(waist) => self.search.search_with_waist(view, body, waist),
            None => self.search.search(view, body, cell),
        }
        if let Some(earlier) = earlier {
            self.search.found.home = self.search.set.put_after(earlier, body.position.cell, body.sphere(FOOT).centre);
            self.search.note_place(body);
        }
    }

    /// The cells of the latest search, in order of discovery.
    #[inline]
    pub fn cells(&self) -> &[CellRef<'w>] {
        self.search.set.cells()
    }

    /// The cell of the latest search that holds the foot's centre.
    #[inline]
    pub fn containing_cell(&self) -> Option<CellRef<'w>> {
        self.cells().get(usize::from(self.search.found.home?)).copied()
    }

    /// Whether the latest search found only the body's own cell, with the body in it.
    #[inline]
    pub fn is_within_own_cell(&self) -> bool {
        self.search.is_within_own_cell
    }

    /// Whether the latest search found the body to be at least partly indoors.
    #[doc(alias = "hits_interior_cell")]
    #[inline]
    pub fn is_partly_indoors(&self) -> bool {
        self.search.found.indoors
    }

    /// Whether the latest search with a waist found no cell that holds the head, so that nothing would stop the head.
    #[inline]
    pub fn has_lost_head(&self) -> bool {
        self.search.has_lost_head
    }
}

impl<'w> CellSearch<'w> {
    #[inline(never)]
    fn search(&mut self, view: &View<'w>, body: PlacedShape<'_>, cell: &Option<CellRef<'w>>) {
        self.found = self.set.search_from(view, body.position.cell, cell.as_ref(), body.column());
        self.note_place(body);
    }

    #[cold]
    fn search_with_waist(&mut self, view: &View<'w>, body: PlacedShape<'_>, waist: Sphere) {
        let (seed, head) = (body.position.cell, body.sphere(HEAD));
        self.found = self.set.search(view, seed, &[body.sphere(FOOT), head, waist]);
        self.has_lost_head = seed.is_indoor() && self.set.containing(seed, head.centre).is_none();
        self.note_place(body);
    }

    #[inline(always)]
    fn note_place(&mut self, body: PlacedShape<'_>) {
        self.made_at = body.key();
        self.is_within_own_cell = matches!(self.set.cells(), [only] if only.id == body.position.cell)
            && self.found.home.is_some()
            && !self.has_lost_head;
    }
}
