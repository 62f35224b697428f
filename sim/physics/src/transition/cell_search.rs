//! The cells that a moving body may touch.

use super::track::{FOOT, HEAD, Track};
use crate::rules::Switch;
use crate::world::{CellRef, CellSet, Position, View};

/// The latest search for the cells around a body.
#[derive(Default)]
pub(super) struct CellSearch<'w> {
    set: CellSet<'w>,
    /// A search for ground usually comes back to the same position twice, and need not be repeated there.
    latest: Option<Found<'w>>,
    /// The body is at least partly indoors.
    indoors: bool,
    /// The head is in none of the cells found, so nothing would stop it.
    pub has_lost_head: bool,
    /// A building's shell is being tested.
    pub in_shell: bool,
}

#[derive(Clone, Copy)]
struct Found<'w> {
    at: Position,
    indoors: bool,
    containing: Option<CellRef<'w>>,
}

impl<'w> CellSearch<'w> {
    /// Finds the cells that the body may touch at its trial position, and gives the one that holds the foot's centre.
    #[inline]
    pub fn update(&mut self, view: &View<'w>, track: &Track<'_, 'w>) -> Option<CellRef<'w>> {
        let at = track.trial.position;
        if let Some(found) = &self.latest
            && found.at == at
            && track.is_symmetric()
        {
            self.indoors = found.indoors;
            return found.containing;
        }
        let spheres = [track.sphere(FOOT), track.sphere(HEAD)];
        if let Some(waist) = track.waist()
            && view.rules().has(Switch::HeadStaysInCells)
        {
            self.indoors = self.set.search(view, at.cell, &[spheres[FOOT], spheres[HEAD], waist]);
            self.has_lost_head = at.cell.is_indoor() && self.set.containing(at.cell, spheres[HEAD].centre).is_none();
        } else {
            self.indoors = self.set.search(view, at.cell, &spheres[..track.sphere_count()]);
        }
        let containing = self.set.containing(at.cell, spheres[FOOT].centre);
        self.latest = Some(Found { at, indoors: self.indoors, containing });
        containing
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
