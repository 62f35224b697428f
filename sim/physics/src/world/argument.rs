//! The arguments that a caller can get wrong.

use crate::math::mark_unlikely;

/// An argument of a query that is outside the limits within which the answer is exact. It prints those limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Argument {
    /// Where a body or a ray starts.
    #[error("a position's coordinates must be within ±8192 m")]
    Position,
    /// Where a body or a camera wants to be.
    #[error("a target's coordinates must be within ±16384 m")]
    Target,
    /// A body's velocity.
    #[error("a velocity must be within ±8192 m/s on each axis")]
    Velocity,
    /// A body's contact plane.
    #[error("a contact plane must have a normal of unit length, and be within 16384 m of the origin")]
    Contact,
    /// A body's sliding normal.
    #[error("a sliding normal must be within ±8192 on each axis")]
    SlidingNormal,
    /// A body's stall count.
    #[error("a stall count must be from 0 to 2")]
    Stall,
    /// A sphere of a mover.
    #[error("a mover's sphere must have a radius from 0.02 to 12 m, and a centre within ±2000 m")]
    Sphere,
    /// A step height of a mover.
    #[error("a step height must be from 0 to 2000 m")]
    StepHeight,
    /// A mover's elasticity.
    #[error("elasticity must be from 0 to 0.1")]
    Elasticity,
    /// A sphere of another body.
    #[error("another body's sphere must have a radius from 0.02 to 12 m, and a centre within ±16384 m")]
    OtherBody,
    /// The shape of an object.
    #[error("a box or a cylinder must measure from 0.02 to 100 m, and a scaled shape must stay within ±8192 m")]
    Shape,
    /// The rotation of an object.
    #[error("a rotation must be that of a quaternion of unit length")]
    Rotation,
    /// The name of an object.
    #[error("a name must have at most 128 characters, all of them printable")]
    Name,
    /// The id of an object that is added.
    #[error("an id must be below 0xFF000000, where those of players begin")]
    Id,
    /// The run rate of an object.
    #[error("a run rate must be from 0 to 12.5")]
    RunRate,
    /// The sphere by which an object is selected.
    #[error("a pick sphere must be within ±16384 m, and its radius must not be negative")]
    PickSphere,
    /// The spin of an object.
    #[error("a spin must be within ±8192 radians a second on each axis")]
    Spin,
    /// The numbers of an order.
    #[error("an order's distances must be from 0 to 100000 m, and its speed above 0 and at most 10")]
    Order,
    /// The length of a sweep.
    #[error("a sweep must be at most 2000 m long")]
    SweepLength,
    /// The direction of a ray.
    #[error("a direction must be at least 0.0002 long, and within ±16384 on each axis")]
    Direction,
    /// How far a query looks.
    #[error("a range must not be negative")]
    Range,
}

impl Argument {
    /// Blames this argument unless it `is_valid`.
    #[inline]
    pub(crate) fn require(self, is_valid: bool) -> Result<(), Self> {
        if is_valid {
            Ok(())
        } else {
            mark_unlikely();
            Err(self)
        }
    }
}
