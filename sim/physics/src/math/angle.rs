//! Headings, and their sines and cosines.

use std::ops::{Add, Neg, Sub};

use super::{Fx, Vec3, Wide};

/// An angle in 2⁻³² of a turn, so that sums wrap as angles do. As a heading it runs clockwise from north.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Angle(pub u32);

/// π × 2⁶¹.
const PI: i64 = 0x6487ED5110B4611A;
/// The fractional bits of the series in [`Angle::sin_cos`].
const SERIES_BITS: u32 = 62;
/// The arctangents of 1, ½, ¼ and so on, in 2⁻⁴⁰ of a turn. Below the last, an angle equals its tangent.
const ARCTANGENTS: [i64; 13] = [
    0x2000000000,
    0x12E4051D9E,
    0x09FB385B5F,
    0x051111D41E,
    0x028B0D430E,
    0x0145D7E159,
    0x00A2F61E5C,
    0x00517C5512,
    0x0028BE5347,
    0x00145F2EBB,
    0x000A2F9801,
    0x000517CC15,
    0x00028BE60D,
];

impl Angle {
    /// North.
    pub const ZERO: Self = Self(0);

    /// Any number of degrees, wrapped into one turn.
    pub fn from_degrees(degrees: Fx) -> Self {
        Self(degrees.to_bits().saturating_add(180).div_euclid(360) as u32)
    }

    /// Degrees from 0 up to 360.
    pub fn to_degrees(self) -> Fx {
        Fx::from_bits(i64::from(self.0) * 360)
    }

    /// Any number of radians, wrapped into one turn.
    #[inline]
    pub fn from_radians(radians: Fx) -> Self {
        const TURNS_PER_RADIAN: i128 = (1 << 122) / PI as i128;
        Self(((i128::from(radians.to_bits()) * TURNS_PER_RADIAN + (1 << 61)) >> 62) as u32)
    }

    /// The heading that faces along `direction`, whose z is ignored. It is north for no direction.
    pub fn heading_of(direction: Vec3) -> Self {
        let Some(unit) = Vec3::direction_of([direction.x.widen(), direction.y.widen(), Wide::ZERO]) else {
            return Self::ZERO;
        };
        let (mut east, mut north, mut turned) = (unit.x.to_bits() << 16, unit.y.to_bits() << 16, 0);
        if north < 0 {
            (east, north, turned) = (-east, -north, 1 << 39);
        }
        for (halvings, angle) in ARCTANGENTS.into_iter().enumerate() {
            let sign = east.signum();
            (east, north) = (east - sign * (north >> halvings), north + sign * (east >> halvings));
            turned += sign * angle;
        }
        let rest = Self::from_radians(Fx::from_bits(east) / Fx::from_bits(north));
        Self(((turned + 128) >> 8) as u32) + rest
    }

    /// The sine and the cosine. Both are exact at multiples of a right angle.
    #[inline]
    pub fn sin_cos(self) -> (Fx, Fx) {
        let quadrant = self.0.wrapping_add(1 << 29) >> 30;
        let rest = self.0.wrapping_sub(quadrant << 30) as i32;
        let radians = ((i128::from(rest) * i128::from(PI)) >> 30) as i64;
        let square = product(radians, radians);
        let sin = round(product(radians, series(square, const { coefficients(1) })));
        let cos = round(series(square, const { coefficients(0) }));
        match quadrant {
            0 => (sin, cos),
            1 => (cos, -sin),
            2 => (-sin, -cos),
            _ => (-cos, sin),
        }
    }

    /// The level unit vector that this heading faces.
    #[inline]
    pub fn forward(self) -> Vec3 {
        let (sin, cos) = self.sin_cos();
        Vec3::new(sin, cos, Fx::ZERO)
    }

    /// The heading of a rotation given as w, x, y, z. Its length and any tilt are ignored.
    pub fn from_quaternion([w, x, y, z]: [Fx; 4]) -> Self {
        let east = x.times(y) - w.times(z);
        let north = w.squared() - x.squared() + y.squared() - z.squared();
        Vec3::direction_of([east + east, north, Wide::ZERO]).map_or(Self::ZERO, Self::heading_of)
    }

    /// This heading as a rotation w, x, y, z, with w not negative.
    pub fn to_quaternion(self) -> [Fx; 4] {
        let (sin, cos) = self.half().sin_cos();
        [cos, Fx::ZERO, Fx::ZERO, -sin]
    }

    /// Half of the shorter way round to this angle.
    pub(crate) fn half(self) -> Self {
        Self((self.0 as i32 >> 1) as u32)
    }
}

#[inline]
fn product(a: i64, b: i64) -> i64 {
    ((i128::from(a) * i128::from(b)) >> SERIES_BITS) as i64
}

#[inline]
fn round(value: i64) -> Fx {
    Fx::from_bits(((value >> (SERIES_BITS - 33)) + 1) >> 1)
}

/// The reciprocal factorials of `first`, `first` + 2 and so on. Six terms reach 2⁻³³ within an eighth of a turn.
const fn coefficients(first: i64) -> [i64; 6] {
    let mut terms = [1 << SERIES_BITS; 6];
    let mut index = 1;
    while index < terms.len() {
        let power = first + 2 * index as i64;
        terms[index] = terms[index - 1] / (power * (power - 1));
        index += 1;
    }
    terms
}

#[inline]
fn series(square: i64, terms: [i64; 6]) -> i64 {
    terms.into_iter().rev().fold(0, |sum, term| term - product(square, sum))
}

impl Add for Angle {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Angle {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Neg for Angle {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_sines() {
        let degrees = |value| Angle::from_degrees(Fx::int(value));
        assert_eq!(degrees(90).forward(), Vec3::int(1, 0, 0));
        assert_eq!(degrees(-180).forward(), Vec3::int(0, -1, 0));
        assert!((degrees(30).sin_cos().0 - Fx::lit("0.5")).abs() <= Fx::from_bits(4));
        assert!((degrees(225).sin_cos().1 + Fx::lit("0.70710678119")).abs() <= Fx::from_bits(2));
        assert_eq!(Angle::from_radians(Fx::PI), degrees(180));
    }

    #[test]
    fn headings_come_back_from_directions_and_quaternions() {
        for heading in (0..=u32::MAX).step_by(1_000_003).chain([1 << 30, 1 << 31, 3 << 30]).map(Angle) {
            for found in [Angle::heading_of(heading.forward()), Angle::from_quaternion(heading.to_quaternion())] {
                assert!(((found - heading).0 as i32).abs() <= 2, "{heading:?} became {found:?}");
            }
        }
    }
}
