//! Skips overlap tests whose answer is known. No result depends on it.
//!
//! A walking body is tested at its new position, lowered to find the ground, pushed back up, and tested for room. On
//! level ground it comes back to the very position that was just found clear.

use super::track::Place;

#[derive(Default)]
pub(super) struct OverlapCache {
    /// A place at which no polygon, cylinder or sphere overlaps the body.
    clear_at: Option<Place>,
    /// The centre of one of its spheres may be inside a solid there.
    may_be_buried: bool,
    /// The tests under way can find nothing but terrain.
    known_clear: bool,
}

impl OverlapCache {
    /// Begins tests at `place` that will find every overlap. It counts as clear until one does.
    #[inline]
    pub fn begin_recording(&mut self, place: Place) {
        *self = Self { clear_at: Some(place), may_be_buried: false, known_clear: false };
    }

    /// Begins tests at `place` that may use what is recorded. Those `for_room` also look for a centre inside a solid.
    #[inline]
    pub fn begin_lookup(&mut self, place: Place, for_room: bool) {
        self.known_clear = self.clear_at == Some(place) && !(for_room && self.may_be_buried);
    }

    /// Makes the tests that follow ignore what is recorded.
    #[inline]
    pub fn bypass(&mut self) {
        self.known_clear = false;
    }

    #[inline]
    pub fn note_overlap(&mut self) {
        self.clear_at = None;
    }

    #[inline]
    pub fn note_solid(&mut self, may_bury: bool) {
        self.may_be_buried |= may_bury;
    }

    /// Whether the tests under way can find nothing but terrain.
    #[inline]
    pub fn is_known_clear(&self) -> bool {
        self.known_clear
    }
}
