//! Points and directions.

use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use super::root::Root;
use super::{EPSILON, Fx, Wide};

/// A point or a direction: x east, y north, z up.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Vec3 {
    /// Eastward.
    pub x: Fx,
    /// Northward.
    pub y: Fx,
    /// Upward.
    pub z: Fx,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::int(0, 0, 0);
    /// Straight up.
    pub const UP: Self = Self::int(0, 0, 1);

    /// A vector from its components.
    #[inline]
    pub const fn new(x: Fx, y: Fx, z: Fx) -> Self {
        Self { x, y, z }
    }

    /// A vector of whole numbers.
    #[inline]
    pub const fn int(x: i32, y: i32, z: i32) -> Self {
        Self::new(Fx::int(x), Fx::int(y), Fx::int(z))
    }

    /// A vector that has `value` on every axis.
    #[inline]
    pub const fn splat(value: Fx) -> Self {
        Self::new(value, value, value)
    }

    /// Straight up by `z`.
    #[inline]
    pub const fn vertical(z: Fx) -> Self {
        Self::new(Fx::ZERO, Fx::ZERO, z)
    }

    /// The nearest vector to three floats, or `None` if one is a NaN or out of range.
    pub fn from_f64([x, y, z]: [f64; 3]) -> Option<Self> {
        Some(Self::new(Fx::from_f64(x)?, Fx::from_f64(y)?, Fx::from_f64(z)?))
    }

    /// The nearest floats.
    #[inline]
    pub fn to_f64(self) -> [f64; 3] {
        [self.x.to_f64(), self.y.to_f64(), self.z.to_f64()]
    }

    /// x, y and z.
    #[inline]
    pub const fn to_array(self) -> [Fx; 3] {
        [self.x, self.y, self.z]
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> Fx {
        self.dot_wide(other).narrow()
    }

    /// The exact dot product.
    #[inline]
    pub fn dot_wide(self, other: Self) -> Wide {
        self.x.times(other.x) + self.y.times(other.y) + self.z.times(other.z)
    }

    /// The cross product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        let [x, y, z] = self.cross_wide(other);
        Self::new(x.narrow(), y.narrow(), z.narrow())
    }

    /// The exact cross product.
    #[inline]
    pub fn cross_wide(self, other: Self) -> [Wide; 3] {
        [
            self.y.times(other.z) - self.z.times(other.y),
            self.z.times(other.x) - self.x.times(other.z),
            self.x.times(other.y) - self.y.times(other.x),
        ]
    }

    /// The exact square of the length.
    #[inline]
    pub fn length_squared(self) -> Wide {
        self.dot_wide(self)
    }

    /// The length.
    #[inline]
    pub fn length(self) -> Fx {
        self.length_squared().sqrt()
    }

    /// Whether the vector is too short to have a direction: under 0.2 mm.
    #[inline]
    pub fn is_tiny(self) -> bool {
        self.is_within(EPSILON) && self.length_squared() < EPSILON.squared()
    }

    /// The unit vector in this direction, unless it [is tiny](Self::is_tiny).
    #[inline]
    pub fn normalized(self) -> Option<Self> {
        let squared = self.length_squared();
        // The normal of a wall or a floor along the axes is a unit vector already.
        if squared == Fx::ONE.widen() {
            return Some(self);
        }
        (squared >= EPSILON.squared()).then(|| {
            let length = Root::of(squared.to_bits() as u128);
            self.map(|part| Fx::from_bits(length.divide(part.to_bits())))
        })
    }

    /// The unit vector along exact products of any size, unless all are zero.
    pub fn direction_of(parts: [Wide; 3]) -> Option<Self> {
        let [x, y, z] = [parts[0].to_bits(), parts[1].to_bits(), parts[2].to_bits()];
        // Most walls and edges lie along an axis.
        if u8::from(x != 0) + u8::from(y != 0) + u8::from(z != 0) == 1 {
            return Some(Self::int(x.signum() as i32, y.signum() as i32, z.signum() as i32));
        }
        let size = (x.unsigned_abs() | y.unsigned_abs() | z.unsigned_abs()).checked_ilog2()?;
        let (right, left) = (size.saturating_sub(60), 60_u32.saturating_sub(size));
        let rescale = |bits: i128| Fx::from_bits((bits >> right << left) as i64);
        Self::new(rescale(x), rescale(y), rescale(z)).normalized()
    }

    /// This vector with z = 0.
    #[inline]
    pub const fn horizontal(self) -> Self {
        Self::new(self.x, self.y, Fx::ZERO)
    }

    /// The largest magnitude among the components.
    #[inline]
    pub fn max_abs(self) -> Fx {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    /// Whether no component has a magnitude above `limit`, which is not negative.
    #[inline(always)]
    pub(crate) fn is_within(self, limit: Fx) -> bool {
        let is_within = |part: Fx| (part + limit).to_bits() as u64 <= (limit * 2).to_bits() as u64;
        is_within(self.x) && is_within(self.y) && is_within(self.z)
    }

    /// Applies `change` to each component.
    #[inline]
    pub fn map(self, change: impl Fn(Fx) -> Fx) -> Self {
        Self::new(change(self.x), change(self.y), change(self.z))
    }

    /// Combines two vectors axis by axis.
    #[inline]
    pub fn zip(self, other: Self, combine: impl Fn(Fx, Fx) -> Fx) -> Self {
        Self::new(combine(self.x, other.x), combine(self.y, other.y), combine(self.z, other.z))
    }
}

impl From<[Fx; 3]> for Vec3 {
    #[inline]
    fn from([x, y, z]: [Fx; 3]) -> Self {
        Self::new(x, y, z)
    }
}

impl Add for Vec3 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, Fx::add)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, Fx::sub)
    }
}

impl AddAssign for Vec3 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for Vec3 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        self.map(Fx::neg)
    }
}

impl Mul<Fx> for Vec3 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: Fx) -> Self {
        self.map(|part| part * factor)
    }
}

impl Div<Fx> for Vec3 {
    type Output = Self;
    #[inline]
    fn div(self, divisor: Fx) -> Self {
        self.map(|part| part / divisor)
    }
}

impl Div<i32> for Vec3 {
    type Output = Self;
    #[inline]
    fn div(self, divisor: i32) -> Self {
        self.map(|part| part / divisor)
    }
}

/// Prints `(x,y,z)`, with the formatter's precision if it has one.
impl fmt::Display for Vec3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match f.precision() {
            Some(digits) => {
                // What rounds to zero prints without a sign.
                let shown = |part: Fx| {
                    let text = format!("{:.digits$}", part.abs());
                    let is_zero = text.bytes().all(|byte| matches!(byte, b'0' | b'.'));
                    if part < Fx::ZERO && !is_zero { format!("-{text}") } else { text }
                };
                write!(f, "({},{},{})", shown(self.x), shown(self.y), shown(self.z))
            }
            None => write!(f, "({},{},{})", self.x, self.y, self.z),
        }
    }
}

impl fmt::Debug for Vec3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
