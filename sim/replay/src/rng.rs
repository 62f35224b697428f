//! Seeded choices that are the same on every machine and in every release.

use doorstep_physics::math::{Angle, Fx};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};

/// The project's one random generator. Its stream is SplitMix64's, and no choice depends on the size of `usize`.
#[derive(Clone, Debug)]
pub struct Rng(SplitMix64);

impl Rng {
    /// The stream that `seed` decides.
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    /// Any 64 bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// From 0 up to `count`.
    #[inline]
    pub fn below(&mut self, count: u32) -> u32 {
        (((self.next_u64() >> 32) * u64::from(count)) >> 32) as u32
    }

    /// True once in `count` times.
    #[inline]
    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    /// From 0 up to 1.
    pub fn share(&mut self) -> Fx {
        Fx::from_bits((self.next_u64() >> 32) as i64)
    }

    /// From `least` up to `most`.
    pub fn between(&mut self, least: Fx, most: Fx) -> Fx {
        least + self.share() * (most - least)
    }

    /// From −`most` up to `most`.
    pub fn spread(&mut self, most: Fx) -> Fx {
        self.share() * most * 2 - most
    }

    /// Any heading.
    pub fn angle(&mut self) -> Angle {
        Angle(self.next_u64() as u32)
    }

    /// One of `items`, if there are any.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u32) as usize)
    }

    /// One of `items`.
    pub fn one_of<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N as u32) as usize]
    }

    /// Any bytes, `most` of them or fewer.
    pub fn bytes(&mut self, most: u32) -> Vec<u8> {
        (0..self.below(most + 1)).map(|_| self.below(256) as u8).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_is_the_one_that_seeds_have_always_meant() {
        let mut rng = Rng::new(0);
        assert_eq!([rng.next_u64(), rng.next_u64()], [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4]);
    }
}
