//! The cells that a moving body may touch.

use super::track::{FOOT, HEAD, Spot, Track};
use crate::rules::Switch;
use crate::world::{CellRef, CellSet, Position, View, Whereabouts};

/// The latest search for the cells around a body.
#[derive(Default)]
pub(super) struct CellSearch<'w> {
    set: CellSet<'w>,
    /// A search for ground usually comes back to the same position twice, and need not be repeated there.
    latest: Option<(Position, Whereabouts)>,
    /// The body is at least partly indoors.
    indoors: bool,
    /// The head is in none of the cells found, so nothing would stop it.
    pub has_lost_head: bool,
    /// A building's shell is being tested.
    pub in_shell: bool,
}

impl<'w> CellSearch<'w> {
    /// Finds the cells that the body may touch at its trial position, and gives the one that holds the foot's centre.
    #[inline(always)]
    pub fn update(&mut self, view: &View<'w>, track: &Track<'_, 'w>) -> Option<CellRef<'w>> {
        let found = match &self.latest {
            Some((at, found)) if *at == track.trial.position && track.is_symmetric() => *found,
            _ => self.search(view, track),
        };
        self.indoors = found.indoors;
        self.cells().get(usize::from(found.home?)).copied()
    }

    #[inline(never)]
    fn search(&mut self, view: &View<'w>, track: &Track<'_, 'w>) -> Whereabouts {
        let (Spot { position, cell }, foot, head) = (track.trial, track.sphere(FOOT), track.sphere(HEAD));
        let found = if let Some(waist) = track.waist()
            && view.rules().has(Switch::HeadStaysInCells)
        {
            let found = self.set.search(view, position.cell, &[foot, head, waist]);
            self.has_lost_head = position.cell.is_indoor() && self.set.containing(position.cell, head.centre).is_none();
            found
        } else {
            // A body with no head has its foot twice, which finds the same cells.
            self.set.search_from(view, position.cell, cell, &[foot, head])
        };
        self.latest = Some((position, found));
        found
    }

    /// The cells found, in order of discovery.
    #[inline]
    pub fn cells(&self) -> &[CellRef<'w>] {
        self.set.cells()
    }

    /// Counts the body as partly indoors until the next search.
    #[inline]
    pub fn note_indoors(&mut self) {
        self.indoors = true;
    }

    /// Whether a sphere whose centre is inside a solid counts as colliding. It does not in a building's shell for a body
    /// that is partly indoors, or nobody could stand in a doorway.
    #[inline]
    pub fn checks_centres(&self) -> bool {
        !(self.in_shell && self.indoors)
    }
}
