//! The hash behind states and landblock digests. Recordings store its results, so it can never change.

use super::{Frame, Fx, Vec3};

/// A 64-bit hash of a sequence of 64-bit words. It detects accidents, not forgery.
///
/// Each step is a bijection of the running value, so two sequences that differ in one word never collide.
#[derive(Clone, Copy, Debug)]
pub struct Hasher(u64);

impl Default for Hasher {
    #[inline]
    fn default() -> Self {
        Self(0x243F_6A88_85A3_08D3)
    }
}

impl Hasher {
    /// Adds a word.
    #[inline]
    pub fn word(&mut self, word: impl Into<u64>) {
        self.0 = (self.0 ^ word.into()).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    }

    /// Adds a length or an index, as 64 bits on every machine.
    #[inline]
    pub fn count(&mut self, count: usize) {
        self.word(count as u64);
    }

    /// Adds a number.
    #[inline]
    pub fn number(&mut self, number: Fx) {
        self.word(number.to_bits() as u64);
    }

    /// Adds a vector.
    #[inline]
    pub fn vector(&mut self, vector: Vec3) {
        self.number(vector.x);
        self.number(vector.y);
        self.number(vector.z);
    }

    /// Adds a frame.
    pub fn frame(&mut self, frame: &Frame) {
        self.vector(frame.origin);
        frame.rotation.rows().into_iter().for_each(|row| self.vector(row));
    }

    /// Adds a list: its length, then each item.
    #[inline]
    pub fn list<T>(&mut self, items: &[T], mut add: impl FnMut(&mut Self, &T)) {
        self.count(items.len());
        items.iter().for_each(|item| add(self, item));
    }

    /// The hash of all that was added.
    #[inline]
    pub fn finish(self) -> u64 {
        let mixed = (self.0 ^ (self.0 >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        mixed ^ (mixed >> 32)
    }
}
