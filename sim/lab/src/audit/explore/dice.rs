//! Seeded choices that are the same on every machine and in every release.

use doorstep_physics::math::{Angle, Fx};

/// The SplitMix64 generator.
#[derive(Clone, Debug)]
pub(super) struct Dice(pub u64);

impl Dice {
    #[inline]
    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// From 0 up to `count`.
    #[inline]
    pub fn below(&mut self, count: u32) -> u32 {
        (((self.roll() >> 32) * u64::from(count)) >> 32) as u32
    }

    #[inline]
    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    /// From 0 up to 1.
    pub fn share(&mut self) -> Fx {
        Fx::from_bits((self.roll() >> 32) as i64)
    }

    /// From −`most` up to `most`.
    pub fn spread(&mut self, most: Fx) -> Fx {
        self.share() * most * 2 - most
    }

    pub fn angle(&mut self) -> Angle {
        Angle(self.roll() as u32)
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u32) as usize)
    }

    pub fn one_of<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N as u32) as usize]
    }
}
