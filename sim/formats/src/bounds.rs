//! The bounds within which a stored float becomes a number of the physics. An error is the cause alone.

use doorstep_physics::math::{Fx, MAX_COORDINATE, Vec3, Wide};

/// How far the length of a normal or a quaternion may be from 1. The game's are rounded to about six digits.
const UNIT_SLACK: Fx = Fx::lit("0.01");
/// A plane through a point within bounds, or of a neighbouring landblock, is no further than this from the origin.
const MAX_PLANE_DISTANCE: Fx = Fx::int(2 * MAX_COORDINATE.floor());

#[inline]
pub(super) fn within(value: f64, least: Fx, most: Fx) -> Result<Fx, String> {
    Fx::from_f64(value)
        .filter(|value| (least..=most).contains(value))
        .ok_or_else(|| format!("{value:?} is not a number from {least} to {most}"))
}

pub(super) fn coordinate(value: f64) -> Result<Fx, String> {
    within(value, -MAX_COORDINATE, MAX_COORDINATE)
}

pub(super) fn length(value: f64) -> Result<Fx, String> {
    within(value, Fx::ZERO, MAX_COORDINATE)
}

pub(super) fn plane_distance(value: f64) -> Result<Fx, String> {
    within(value, -MAX_PLANE_DISTANCE, MAX_PLANE_DISTANCE)
}

pub(super) fn point([x, y, z]: [f64; 3]) -> Result<Vec3, String> {
    Ok(Vec3::new(coordinate(x)?, coordinate(y)?, coordinate(z)?))
}

/// Like the game, this takes a normal as it is stored and does not normalise it.
pub(super) fn normal(parts: [f64; 3]) -> Result<Vec3, String> {
    point(parts)
        .ok()
        .filter(|normal| is_near_unit(&normal.to_array()))
        .ok_or_else(|| format!("the normal {parts:?} is far from unit length"))
}

pub(super) fn is_near_unit(parts: &[Fx]) -> bool {
    let squared = parts.iter().fold(Wide::ZERO, |sum, part| sum + part.squared());
    ((Fx::ONE - UNIT_SLACK).squared()..=(Fx::ONE + UNIT_SLACK).squared()).contains(&squared)
}
