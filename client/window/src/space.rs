//! The border between the simulation's fixed point and the picture's floats.

use std::f32::consts::TAU;

use doorstep_physics::math;
use doorstep_sim::Frame;
use doorstep_sim::{Angle, Fx, LandblockId};
use glam::{Affine3A, Mat3, Vec3};

/// A length for the picture.
pub fn scalar(value: Fx) -> f32 {
    value.to_f64() as f32
}

/// A point or a direction for the picture.
pub fn vector(value: math::Vec3) -> Vec3 {
    Vec3::new(scalar(value.x), scalar(value.y), scalar(value.z))
}

/// A point or a direction for a query of the world.
pub fn fixed(value: Vec3) -> math::Vec3 {
    math::Vec3::from_f64(value.as_dvec3().to_array()).unwrap_or_default()
}

/// Radians clockwise from north, from −π to π.
pub fn radians(angle: Angle) -> f32 {
    angle.0 as i32 as f32 * (TAU / 4_294_967_296.0)
}

/// What takes a point of `frame`'s space to its parent's.
pub fn transform(frame: &Frame) -> Affine3A {
    let [x, y, z] = frame.rotation.rows().map(vector);
    Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z).transpose(), vector(frame.origin))
}

/// Where `landblock`'s corner is, seen from `anchor`'s. A picture is measured from a landblock near the camera, since
/// 49 km in 32 bits would shake by millimetres.
pub fn corner(anchor: LandblockId, landblock: LandblockId) -> Vec3 {
    vector(anchor.offset_of(landblock))
}

/// The unit vector `yaw` clockwise from north and `pitch` above the horizon.
pub fn direction(yaw: f32, pitch: f32) -> Vec3 {
    Vec3::new(yaw.sin() * pitch.cos(), yaw.cos() * pitch.cos(), pitch.sin())
}
