//! The scalar, and the exact product of two: the `fixed` crate's `I32F32` and `I64F64`, with no operation that panics.
//!
//! Each keeps the crate's number as its bits. Holding the number itself would stop constants such as `Fx::ZERO` and
//! `Vec3::UP` from being used in patterns, which embedders may do.

use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};
use std::str::FromStr;

use fixed::types::{I32F32, I64F64};

use super::{mark_unlikely, root};

/// This many decimals tell any two values apart.
const EXACT_DECIMALS: u32 = 10;

/// A number with 32 integer and 32 fractional bits. As a length it is in metres, with a step of 0.23 nm.
///
/// It prints as the shortest decimal that parses back to the same bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fx(i64);

impl Fx {
    /// 0.
    pub const ZERO: Self = Self::wrap(I32F32::ZERO);
    /// 1.
    pub const ONE: Self = Self::wrap(I32F32::ONE);
    /// The largest value, at which quotients saturate.
    pub const MAX: Self = Self::wrap(I32F32::MAX);
    /// π.
    pub const PI: Self = Self::wrap(I32F32::PI);

    #[inline(always)]
    const fn wrap(value: I32F32) -> Self {
        Self(value.to_bits())
    }

    #[inline(always)]
    const fn fixed(self) -> I32F32 {
        I32F32::from_bits(self.0)
    }

    /// A whole number.
    #[inline]
    pub const fn int(value: i32) -> Self {
        Self::wrap(I32F32::const_from_int(value as i64))
    }

    /// The nearest value to a decimal literal, for constants.
    ///
    /// # Panics
    /// If the text is not a number in range. Parse users' text with [`str::parse`].
    pub const fn lit(text: &str) -> Self {
        Self::wrap(I32F32::lit(text))
    }

    /// The value that is `bits` × 2⁻³².
    #[inline]
    pub const fn from_bits(bits: i64) -> Self {
        Self(bits)
    }

    /// The value × 2³².
    #[inline]
    pub const fn to_bits(self) -> i64 {
        self.0
    }

    /// The nearest value to a float, or `None` for a NaN or one out of range.
    #[inline]
    pub fn from_f64(value: f64) -> Option<Self> {
        // Nearly every number in the game's files needs no rounding, and this is much the faster way to those.
        #[expect(clippy::float_arithmetic, reason = "scaling by a power of two is exact")]
        let bits = value * 4_294_967_296.0;
        if bits.abs() < 1e18 && (bits as i64) as f64 == bits {
            return Some(Self::from_bits(bits as i64));
        }
        I32F32::checked_from_num(value).map(Self::wrap)
    }

    /// The nearest float. It is exact below 2,097,152.
    #[inline]
    #[expect(clippy::float_arithmetic, reason = "scaling by a power of two is exact")]
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / 4_294_967_296.0
    }

    /// The magnitude.
    #[inline]
    pub const fn abs(self) -> Self {
        Self::wrap(self.fixed().wrapping_abs())
    }

    /// The largest whole number that is not greater.
    #[inline]
    pub const fn floor(self) -> i32 {
        (self.0 >> I32F32::FRAC_NBITS) as i32
    }

    /// The smallest whole number that is not less.
    #[inline]
    pub const fn ceil(self) -> i32 {
        Self::wrap(self.fixed().saturating_ceil()).floor()
    }

    /// The square root, or zero for a negative number.
    #[inline]
    pub fn sqrt(self) -> Self {
        self.widen().sqrt()
    }

    /// The exact product.
    #[inline]
    pub const fn times(self, other: Self) -> Wide {
        Wide::wrap(self.fixed().wide_mul(other.fixed()))
    }

    /// The exact square.
    #[inline]
    pub const fn squared(self) -> Wide {
        self.times(self)
    }

    /// This value as a [`Wide`], for comparing with products.
    #[inline]
    pub const fn widen(self) -> Wide {
        self.times(Self::ONE)
    }
}

/// An exact product of two [`Fx`], or a sum of such: 64 integer and 64 fractional bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wide(i128);

impl Wide {
    /// 0.
    pub const ZERO: Self = Self::wrap(I64F64::ZERO);

    #[inline(always)]
    const fn wrap(value: I64F64) -> Self {
        Self(value.to_bits())
    }

    #[inline(always)]
    const fn fixed(self) -> I64F64 {
        I64F64::from_bits(self.0)
    }

    /// The value × 2⁶⁴.
    #[inline]
    pub const fn to_bits(self) -> i128 {
        self.0
    }

    /// Rounds down to an [`Fx`].
    #[inline]
    pub const fn narrow(self) -> Fx {
        Fx((self.0 >> I32F32::FRAC_NBITS) as i64)
    }

    /// The square root, to 38 significant bits, or zero for a negative number.
    #[inline]
    pub fn sqrt(self) -> Fx {
        if self.0 <= 0 { Fx::ZERO } else { Fx(root::Root::of(self.0 as u128).value()) }
    }

    /// The quotient of two products, which keeps its precision where both are very small.
    #[inline]
    pub fn ratio(self, divisor: Self) -> Fx {
        let headroom = self.0.unsigned_abs().leading_zeros().saturating_sub(2).min(32);
        quotient(self.0 << headroom, divisor.0 >> (32 - headroom))
    }
}

/// The number whose bits are `dividend` over `divisor`, rounded toward zero. Unlike the `fixed` crate's division it
/// saturates for a divisor of zero too, and zero over zero is zero.
#[inline]
fn quotient(dividend: i128, divisor: i128) -> Fx {
    let size = match (u64::try_from(dividend.unsigned_abs()), u64::try_from(divisor.unsigned_abs())) {
        // A 64-bit division is one instruction, and a wider one is a call.
        (Ok(dividend), Ok(divisor)) => dividend.checked_div(divisor).map(u128::from),
        _ => {
            mark_unlikely();
            dividend.unsigned_abs().checked_div(divisor.unsigned_abs())
        }
    };
    let size = size.map_or(i64::from(dividend != 0) * i64::MAX, |size| size.try_into().unwrap_or(i64::MAX));
    Fx(if (dividend < 0) == (divisor < 0) { size } else { -size })
}

macro_rules! wrapping_sums {
    ($type:ident) => {
        impl Add for $type {
            type Output = Self;
            #[inline]
            fn add(self, other: Self) -> Self {
                Self::wrap(self.fixed().wrapping_add(other.fixed()))
            }
        }

        impl Sub for $type {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self {
                Self::wrap(self.fixed().wrapping_sub(other.fixed()))
            }
        }

        impl Neg for $type {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self {
                Self::wrap(self.fixed().wrapping_neg())
            }
        }

        impl AddAssign for $type {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl SubAssign for $type {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
    };
}

wrapping_sums!(Fx);
wrapping_sums!(Wide);

impl Mul for Fx {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        self.times(other).narrow()
    }
}

impl Mul<i32> for Fx {
    type Output = Self;
    #[inline]
    fn mul(self, factor: i32) -> Self {
        Self::wrap(self.fixed().wrapping_mul_int(factor.into()))
    }
}

impl Div for Fx {
    type Output = Self;
    #[inline]
    fn div(self, divisor: Self) -> Self {
        // Level ground and unscaled trees make 1 by far the commonest divisor.
        if divisor == Self::ONE { self } else { self.widen() / divisor }
    }
}

impl Div<i32> for Fx {
    type Output = Self;
    #[inline]
    fn div(self, divisor: i32) -> Self {
        self.fixed().checked_div_int(divisor.into()).map_or_else(|| self / Self::int(divisor), Self::wrap)
    }
}

impl Div<Fx> for Wide {
    type Output = Fx;
    #[inline]
    fn div(self, divisor: Fx) -> Fx {
        quotient(self.0, divisor.0.into())
    }
}

impl fmt::Display for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.precision().is_some() {
            return fmt::Display::fmt(&self.fixed(), f);
        }
        // The `fixed` crate's own shortest form takes some neighbours of a short decimal, such as 0.1, for that decimal.
        let magnitude = u128::from(self.0.unsigned_abs());
        let digits = |decimals: u32| (magnitude * 10_u128.pow(decimals) + (1 << 31)) >> 32;
        let comes_back = |&decimals: &u32| ((digits(decimals) << 33) / 10_u128.pow(decimals)).div_ceil(2) == magnitude;
        let decimals = (0..EXACT_DECIMALS).find(comes_back).unwrap_or(EXACT_DECIMALS);
        let (whole, part) = (digits(decimals) / 10_u128.pow(decimals), digits(decimals) % 10_u128.pow(decimals));
        let text = if decimals == 0 { whole.to_string() } else { format!("{whole}.{part:00$}", decimals as usize) };
        f.pad_integral(self.0 >= 0, "", &text)
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The text is not a decimal number within ±2,147,483,648.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a number, or too large")]
pub struct ParseFxError;

impl FromStr for Fx {
    type Err = ParseFxError;
    fn from_str(text: &str) -> Result<Self, ParseFxError> {
        I32F32::from_str(text).map(Self::wrap).map_err(|_| ParseFxError)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn division_saturates() {
        assert_eq!(Fx::ONE / Fx::ZERO, Fx::MAX);
        assert_eq!(-Fx::int(1000) / Fx::from_bits(1), -Fx::MAX);
        assert_eq!(Fx::ZERO / Fx::ZERO, Fx::ZERO);
        assert_eq!(Fx::ONE / 0, Fx::MAX);
    }

    #[test]
    fn ratio_holds_for_tiny_and_huge_products() {
        for unit in [Fx::from_bits(3), Fx::ONE, Fx::int(400_000)] {
            assert_eq!((unit * 3).squared().ratio((unit * 2).squared()), Fx::lit("2.25"));
        }
    }

    #[test]
    fn short_decimals_print_short_and_their_neighbours_keep_every_bit() {
        for text in ["0", "0.1", "-0.05", "1.1", "94.025", "-141", "0.0002", "2147483647.5"] {
            assert_eq!(Fx::lit(text).to_string(), text);
        }
        for value in (-2000..2000).map(|thousandths| Fx::int(thousandths) / 1000).chain([Fx::MAX - Fx::from_bits(2)]) {
            for near in (-2..=2).map(|step| value + Fx::from_bits(step)) {
                assert_eq!(near.to_string().parse(), Ok(near), "{}", near.to_bits());
            }
        }
    }

    #[test]
    fn text_and_floats_round_trip() {
        for bits in [1, -1, 858_993, 0x1234_5678_9ABC, -0x7_0000_0001] {
            let value = Fx::from_bits(bits);
            assert_eq!(value.to_string().parse(), Ok(value));
            assert_eq!(Fx::from_f64(value.to_f64()), Some(value));
        }
        assert_eq!(Fx::from_f64(f64::NAN), None);
        assert_eq!("1e40".parse::<Fx>(), Err(ParseFxError));
    }
}
