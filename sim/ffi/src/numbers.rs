//! Doubles, vectors and positions, to fixed point and back. A move converts about fifty, so each takes a few instructions.

use std::ffi::c_char;

use doorstep_sim::{Angle, Body, CellId, Fx, Object, Position, Vec3};

use crate::error::{DoorstepStatus, Error, Result, guard};
use crate::pointers::{Output, text};

/// Far beyond the limit of any argument.
const LARGEST: f64 = (1 << 19) as f64;
/// The doubles within [`LARGEST`] of this one are 2⁻³² apart. So adding it rounds a number as [`Fx::from_f64`] does,
/// and leaves the result in the low bits of the sum.
const ROUNDER: f64 = 3.0 * LARGEST;

#[inline]
pub fn to_fixed(value: f64, name: &str) -> Result<Fx> {
    if value.abs() < LARGEST {
        Ok(Fx::from_bits((value + ROUNDER).to_bits() as i64 - ROUNDER.to_bits() as i64))
    } else {
        Err(absurd(value, name))
    }
}

#[cold]
fn absurd(value: f64, name: &str) -> Error {
    Error::invalid(format_args!("`{name}` cannot be {value:?}"))
}

#[inline]
pub fn to_double(value: Fx) -> f64 {
    value.to_bits() as f64 / (1_u64 << 32) as f64
}

/// A point or a direction.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DoorstepVec3 {
    /// East.
    pub x: f64,
    /// North.
    pub y: f64,
    /// Up.
    pub z: f64,
}

impl DoorstepVec3 {
    #[inline]
    pub fn read(&self, name: &str) -> Result<Vec3> {
        Ok(Vec3::new(to_fixed(self.x, name)?, to_fixed(self.y, name)?, to_fixed(self.z, name)?))
    }
}

impl From<Vec3> for DoorstepVec3 {
    #[inline]
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x: to_double(x), y: to_double(y), z: to_double(z) }
    }
}

/// A rotation, as the game stores it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DoorstepQuaternion {
    /// The cosine of half the angle.
    pub w: f64,
    /// The axis times the sine of half the angle: its part to the east.
    pub x: f64,
    /// Its part to the north.
    pub y: f64,
    /// Its part upward.
    pub z: f64,
}

impl DoorstepQuaternion {
    pub fn of(object: &Object) -> Self {
        let parts =
            object.rotation.map_or_else(|| object.body.position.heading.to_quaternion(), |it| it.to_quaternion());
        let [w, x, y, z] = parts.map(to_double);
        Self { w, x, y, z }
    }

    /// Its parts, unless all are zero.
    pub fn read(&self) -> Result<Option<[Fx; 4]>> {
        let parts = [self.w, self.x, self.y, self.z];
        let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
        if parts == [0.0; 4] {
            return Ok(None);
        } else if !(0.99..=1.01).contains(&length) {
            return Err(Error::invalid(format_args!("`rotation` must be of unit length, not {length:?}")));
        }
        let [w, x, y, z] = parts.map(|part| to_fixed(part / length, "rotation"));
        Ok(Some([w?, x?, y?, z?]))
    }
}

/// A place in the world, as the game's `/loc` gives it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DoorstepPosition {
    /// The cell, such as 0xA9B40147. Its high half is the landblock.
    pub cell: u32,
    /// The feet, measured from the landblock's south-west corner, indoors too.
    pub origin: DoorstepVec3,
    /// Degrees clockwise from north.
    pub heading: f64,
}

impl DoorstepPosition {
    #[inline]
    pub fn read(&self) -> Result<Position> {
        let heading = Angle::from_degrees(to_fixed(self.heading, "heading")?);
        Ok(Position { cell: CellId(self.cell), origin: self.origin.read("origin")?, heading })
    }

    /// [`read`](Self::read), for uses that would ignore a position beyond the limits and give no error.
    pub fn read_in_range(&self) -> Result<Position> {
        let position = self.read()?;
        Body::at(position).validate()?;
        Ok(position)
    }
}

impl From<Position> for DoorstepPosition {
    #[inline]
    fn from(Position { cell, origin, heading }: Position) -> Self {
        Self { cell: cell.0, origin: origin.into(), heading: to_double(heading.to_degrees()) }
    }
}

/// Reads a location as the game's `/loc` prints it, such as "0xA9B40147 [141.0 10.0 90.95] 1 0 0 0".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_position_parse(
    location: *const c_char,
    position: *mut DoorstepPosition,
) -> DoorstepStatus {
    guard(|| {
        let (location, position) = unsafe { (text(location, "location")?, Output::new(position, "position")?) };
        position.set(location.parse::<Position>().map_err(Error::invalid)?.into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_round_as_they_do_in_rust() {
        let quarter_step = 0.25 / (1_u64 << 32) as f64;
        for near in [0.0, 0.1, -0.475, 94.025, -8192.0, 524_287.9, -524_287.9] {
            for value in (-9..=9).map(|quarters| near + f64::from(quarters) * quarter_step) {
                let fixed = to_fixed(value, "value").unwrap();
                assert_eq!((Some(fixed), to_double(fixed)), (Fx::from_f64(value), fixed.to_f64()), "{value}");
            }
        }
        for value in [f64::NAN, f64::INFINITY, -1e300, LARGEST] {
            assert!(to_fixed(value, "value").is_err());
        }
    }

    #[test]
    fn a_position_keeps_every_bit_on_its_way_out_and_back() {
        for turn in [0, 1, 0x1234_5679, u32::MAX] {
            let origin = Vec3::new(Fx::from_bits(-1), Fx::lit("8191.3"), Fx::lit("0.1"));
            let position = Position { cell: CellId(0xA9B4_0147), origin, heading: Angle(turn) };
            assert_eq!(DoorstepPosition::from(position).read().unwrap(), position);
        }
    }
}
