//! Skips overlap tests whose answer is known. No result depends on it.
//!
//! A walking body is tested at its new position, lowered to find the ground, pushed back up, and tested for room. On
//! level ground it comes back to the very position that was just found clear.

use crate::world::Position;

#[derive(Default)]
pub(super) struct OverlapCache {
    /// A position at which no polygon, cylinder or sphere overlaps the body.
    clear_at: Option<Position>,
    /// The box of some object has reached the body since `clear_at` was set.
    near_objects: bool,
    /// The tests under way are at `clear_at`.
    known_clear: bool,
}

impl OverlapCache {
    /// Begins tests at `position` that will find every overlap. It counts as clear until one does.
    #[inline]
    pub fn begin_recording(&mut self, position: Position) {
        *self = Self { clear_at: Some(position), near_objects: false, known_clear: false };
    }

    /// Begins tests at `position` that may use what is recorded.
    #[inline]
    pub fn begin_lookup(&mut self, position: &Position) {
        self.known_clear = self.clear_at.as_ref() == Some(position);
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
    pub fn note_object_nearby(&mut self) {
        self.near_objects = true;
    }

    /// Whether the body is known to overlap nothing where it is being tested.
    #[inline]
    pub fn is_known_clear(&self) -> bool {
        self.known_clear
    }

    /// Whether it is also known that no object is near enough to have the body's centre inside it.
    #[inline]
    pub fn can_skip_objects(&self) -> bool {
        self.known_clear && !self.near_objects
    }
}
