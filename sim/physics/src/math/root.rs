//! Square roots by multiplication alone: a table, then two Newton steps on the reciprocal.

/// 2¹⁵/√m at the middle of each of the 768 steps of 1/1024 in ¼ ≤ m < 1.
static FIRST_GUESS: [u16; 768] = {
    let mut table = [0; 768];
    let mut index = 0;
    while index < table.len() {
        table[index] = ((1_u64 << 41) / (2 * (index as u64 + 256) + 1)).isqrt() as u16;
        index += 1;
    }
    table
};

/// The square root of a positive integer, held in a form that is as cheap to divide by as to read.
pub(super) struct Root {
    /// The radicand's leading 63 or 64 bits, as a fraction in ¼..1.
    mantissa: u64,
    /// 2⁶²/√mantissa, good to 38 bits.
    reciprocal: u64,
    /// The radicand is `mantissa` × 4^`exponent`.
    exponent: u32,
}

impl Root {
    /// `radicand` must not be zero.
    #[inline]
    pub(super) fn of(radicand: u128) -> Self {
        let shift = radicand.leading_zeros() & !1;
        let mantissa = ((radicand << shift) >> 64) as u64;
        let mut reciprocal = u64::from(FIRST_GUESS[(mantissa >> 54) as usize - 256]) << 47;
        for _ in 0..2 {
            let nearly_one = high(mantissa, high(reciprocal, reciprocal));
            reciprocal = high(reciprocal, (3 << 60) - nearly_one) << 3;
        }
        Self { mantissa, reciprocal, exponent: 64 - shift / 2 }
    }

    /// The root, rounded to the nearest integer.
    #[inline]
    pub(super) fn value(&self) -> i64 {
        let scaled = (u128::from(self.mantissa) * u128::from(self.reciprocal)) >> (125 - self.exponent);
        ((scaled + 1) >> 1).min(i64::MAX as u128) as i64
    }

    /// 2³² × `part` over the root, rounded to the nearest integer. `part` must not exceed the root.
    #[inline]
    pub(super) fn divide(&self, part: i64) -> i64 {
        let scaled = (i128::from(part) * i128::from(self.reciprocal)) >> (29 + self.exponent);
        (scaled as i64 + 1) >> 1
    }
}

#[inline]
fn high(a: u64, b: u64) -> u64 {
    ((u128::from(a) * u128::from(b)) >> 64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_are_good_to_38_bits_at_every_size() {
        let mut root = 1_i64;
        while root < i64::MAX / 2 {
            let found = Root::of((root as u128).pow(2));
            assert!((found.value() - root).abs() <= root >> 38, "{root}");
            assert_eq!(found.divide(root), 1 << 32, "{root}");
            assert_eq!(found.divide(-root), -1 << 32, "{root}");
            root += root / 997 + 1;
        }
    }
}
