//! Stored floats as fixed point, within the bounds that keep the physics from overflowing.

use doorstep_physics::geometry::{Plane, Sphere};
use doorstep_physics::math::{Frame, Rotation, Vec3};

use super::Parsed;
use crate::bounds::{coordinate, is_near_unit, length, normal, plane_distance, point};

/// An origin, then a quaternion as w, x, y, z.
pub(super) type StoredFrame = [f32; 7];

pub(super) fn vector(stored: [f32; 3]) -> Parsed<Vec3> {
    point(stored.map(f64::from))
}

pub(super) fn frame([x, y, z, quaternion @ ..]: StoredFrame) -> Parsed<Frame> {
    let origin = vector([x, y, z])?;
    match quaternion.map(|part| coordinate(part.into())) {
        [Ok(w), Ok(x), Ok(y), Ok(z)] if is_near_unit(&[w, x, y, z]) => {
            Ok(Frame { origin, rotation: Rotation::from_quaternion([w, x, y, z]) })
        }
        _ => Err(format!("the quaternion {quaternion:?} is far from unit length")),
    }
}

pub(super) fn plane([direction @ .., d]: [f32; 4]) -> Parsed<Plane> {
    Ok(Plane { normal: normal(direction.map(f64::from))?, d: plane_distance(d.into())? })
}

pub(super) fn sphere([centre @ .., radius]: [f32; 4]) -> Parsed<Sphere> {
    Ok(Sphere { centre: vector(centre)?, radius: length(radius.into())? })
}
