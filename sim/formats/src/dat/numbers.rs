//! Stored floats as fixed point, within the bounds that keep the physics from overflowing.

use doorstep_physics::geometry::{Cylinder, Plane, Sphere};
use doorstep_physics::math::{Frame, Fx, Rotation, Vec3};
use doorstep_physics::rules::{Rules, Switch};

use super::Parsed;
use crate::bounds::{coordinate, is_near_unit, length, normal, plane_distance, point, within};

/// A shorter normal than this has no direction that can be trusted.
const SHORTEST_NORMAL: Fx = Fx::lit("0.001");
/// The largest `d` of a plane before it is scaled. Divided by the shortest normal, it does not overflow.
const LARGEST_DISTANCE: Fx = Fx::int(1_000_000);

/// An origin, then a quaternion as w, x, y, z.
pub(super) type StoredFrame = [f32; 7];

pub(super) fn vector(stored: [f32; 3]) -> Parsed<Vec3> {
    point(stored.map(f64::from))
}

pub(super) fn frame([x, y, z, quaternion @ ..]: StoredFrame, rules: Rules) -> Parsed<Frame> {
    let origin = vector([x, y, z])?;
    match quaternion.map(|part| coordinate(part.into())) {
        [Ok(w), Ok(x), Ok(y), Ok(z)] if is_near_unit(&[w, x, y, z]) => {
            Ok(Frame { origin, rotation: Rotation::from_quaternion([w, x, y, z]) })
        }
        _ if rules.has(Switch::InvalidRotationIsNone) => Ok(Frame::at(origin)),
        _ => Err(format!("the quaternion {quaternion:?} is far from unit length")),
    }
}

/// A plane of a tree. The tree queries measure distances along its normal, which must therefore be of about unit length.
pub(super) fn plane([direction @ .., d]: [f32; 4], rules: Rules) -> Parsed<Plane> {
    match (normal(direction.map(f64::from)), vector(direction)) {
        (Ok(normal), _) => Ok(Plane { normal, d: plane_distance(d.into())? }),
        (Err(_), Ok(stored)) if rules.has(Switch::ScaledTreePlanes) && stored.length() >= SHORTEST_NORMAL => {
            let (length, d) = (stored.length(), within(d.into(), -LARGEST_DISTANCE, LARGEST_DISTANCE)?);
            Ok(Plane { normal: stored / length, d: plane_distance((d / length).to_f64())? })
        }
        (Err(cause), _) => Err(cause),
    }
}

pub(super) fn cylinder([base @ .., radius, height]: [f32; 5], rules: Rules) -> Parsed<Cylinder> {
    let size = |stored: f32| {
        length(if stored < 0.0 && rules.has(Switch::NegativeCylinderSizes) { 0.0 } else { stored.into() })
    };
    let (radius, height) = (size(radius)?, size(height)?);
    Ok(Cylinder { base: vector(base)?, radius, height })
}

pub(super) fn sphere([centre @ .., radius]: [f32; 4]) -> Parsed<Sphere> {
    Ok(Sphere { centre: vector(centre)?, radius: length(radius.into())? })
}
