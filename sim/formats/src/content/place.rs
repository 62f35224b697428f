//! A position as the database stores it.

use doorstep_physics::math::{Angle, Fx, Rotation, Vec3};
use doorstep_physics::world::{CellId, Position};

use crate::bounds;

/// A cell id, an origin and a quaternion, none of which the database checks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// The cell id as written. Outdoors its low half is often 0.
    pub cell: CellId,
    /// The origin, in the coordinates of that cell's landblock.
    pub origin: [f32; 3],
    /// The quaternion, as w, x, y, z.
    pub angles: [f32; 4],
}

impl Place {
    /// The place with its cell id as written, unless a coordinate is beyond the bounds of the physics.
    pub fn as_written(&self) -> Option<Position> {
        let origin = bounds::point(self.origin.map(f64::from)).ok()?;
        Some(Position { cell: self.cell, origin, heading: Angle::heading_of(self.facing()) })
    }

    /// The place as the server takes it: outdoors, the cell is worked out again from x and y.
    pub fn position(&self) -> Option<Position> {
        let written = self.as_written()?;
        if self.cell.is_indoor() {
            return Some(written);
        }
        Position { cell: self.cell.landblock().cell(1), ..written }.rehomed()
    }

    /// The length of the quaternion, which is 1 for a rotation.
    pub fn rotation_length(&self) -> Fx {
        let [w, x, y, z] = self.quaternion();
        (w.squared() + Vec3::new(x, y, z).length_squared()).sqrt()
    }

    /// The whole rotation. A quaternion of another length than 1 is scaled to that, and one of no length is no rotation.
    pub fn rotation(&self) -> Rotation {
        let length = self.rotation_length();
        if length < const { Fx::lit("0.01") } {
            return Rotation::IDENTITY;
        }
        Rotation::from_quaternion(self.quaternion().map(|part| part / length))
    }

    /// The direction of the object's own +y.
    pub fn facing(&self) -> Vec3 {
        self.rotation().apply(Vec3::int(0, 1, 0))
    }

    /// This place, moved by `offset`.
    pub(super) fn moved(&self, offset: Vec3) -> Self {
        let origin = self.as_written().map(|at| (at.origin + offset).to_f64().map(|part| part as f32));
        Self { origin: origin.unwrap_or(self.origin), ..*self }
    }

    /// The origin as an offset, which is zero if it is out of bounds.
    pub(super) fn offset(&self) -> Vec3 {
        self.as_written().map_or(Vec3::ZERO, |at| at.origin)
    }

    fn quaternion(&self) -> [Fx; 4] {
        self.angles.map(|part| bounds::coordinate(part.into()).unwrap_or_default())
    }
}
