//! Fixed-point scalars, vectors, angles and rotations.
//!
//! Every operation is total: sums and products wrap and quotients saturate, in debug and release builds alike.
//! Loaders bound their input so that nothing real comes near either.

mod angle;
mod hash;
mod root;
mod rotation;
mod scalar;
mod vector;

pub use angle::Angle;
pub use hash::Hasher;
pub use rotation::{Frame, Rotation};
pub use scalar::{Fx, ParseFxError, Wide};
pub use vector::Vec3;

/// The engine's one tolerance, in metres. A resting sphere is one radius from its floor, and overlaps it only when
/// this much closer, so rounding never turns rest into a collision.
pub const EPSILON: Fx = Fx::lit("0.0002");

/// Less motion than this across a surface or an edge counts as motion along it, in metres. After a slide it is zero
/// but for rounding, whose sign would otherwise blame the wrong wall in a corner, or turn an edge's normal round.
pub const MOTION_MARGIN: Fx = Fx::lit("0.00001");

/// The largest magnitude that a loader accepts for a coordinate or a length, in metres.
pub const MAX_COORDINATE: Fx = Fx::int(8192);

/// Whether no part of `point` is beyond [`MAX_COORDINATE`].
#[inline]
pub fn is_in_range(point: Vec3) -> bool {
    point.is_within(MAX_COORDINATE)
}

/// Tells the compiler that the branch which calls it is seldom taken.
#[inline(always)]
#[allow(clippy::incompatible_msrv, reason = "the crate has its own for older compilers")]
pub(crate) fn mark_unlikely() {
    branches::mark_unlikely();
}
