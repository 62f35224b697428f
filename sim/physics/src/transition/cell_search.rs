//! The cells that a moving body may touch.

use super::track::{FOOT, HEAD, Place, Spot, Track};
use crate::geometry::Sphere;
use crate::rules::Switch;
use crate::world::{CellRef, CellSet, View, Whereabouts};

/// The latest search for the cells around a body.
#[derive(Default)]
pub(super) struct CellSearch<'w> {
    set: CellSet<'w>,
    /// Where it was made. A search for ground usually comes back to the same place twice, and need not be repeated there.
    made_at: Option<Place>,
    found: Whereabouts,
    /// The body touches its own cell alone, and that holds all of it.
    is_within_own_cell: bool,
    /// The head is in none of the cells found, so nothing would stop it.
    pub has_lost_head: bool,
    /// A building's shell is being tested.
    pub in_shell: bool,
}

impl<'w> CellSearch<'w> {
    /// Finds the cells that the body may touch at its trial position.
    #[inline(always)]
    pub fn update(&mut self, view: &View<'w>, track: &Track<'_, 'w>) {
        if self.made_at != Some(track.place()) {
            self.search(view, track);
        }
    }

    #[inline(never)]
    fn search(&mut self, view: &View<'w>, track: &Track<'_, 'w>) {
        let Spot { position, cell } = &track.trial;
        if let Some(waist) = track.waist()
            && view.rules().has(Switch::HeadStaysInCells)
        {
            self.search_with_waist(view, track, waist);
        } else {
            self.found = self.set.search_from(view, position.cell, cell.as_ref(), track.column());
        }
        self.made_at = track.is_symmetric().then(|| track.place());
        self.is_within_own_cell = matches!(self.cells(), [only] if only.id == position.cell)
            && self.found.home.is_some()
            && !self.has_lost_head;
    }

    #[cold]
    fn search_with_waist(&mut self, view: &View<'w>, track: &Track<'_, 'w>, waist: Sphere) {
        let (seed, head) = (track.cell_id(), track.sphere(HEAD));
        self.found = self.set.search(view, seed, &[track.sphere(FOOT), head, waist]);
        self.has_lost_head = seed.is_indoor() && self.set.containing(seed, head.centre).is_none();
    }

    /// The cells found, in order of discovery.
    #[inline]
    pub fn cells(&self) -> &[CellRef<'w>] {
        self.set.cells()
    }

    /// The one that holds the foot's centre.
    #[inline]
    pub fn containing(&self) -> Option<CellRef<'w>> {
        self.cells().get(usize::from(self.found.home?)).copied()
    }

    /// Whether there is no other cell to test, or to move the body into.
    #[inline]
    pub fn is_within_own_cell(&self) -> bool {
        self.is_within_own_cell
    }

    /// Whether a sphere whose centre is inside a solid counts as colliding. It does not in a building's shell for a body
    /// that is partly indoors, or nobody could stand in a doorway.
    #[inline]
    pub fn checks_centres(&self) -> bool {
        !(self.in_shell && self.found.indoors)
    }
}
