//! What comes out of a move.

use crate::math::Vec3;
use crate::probe::RulesFired;
use crate::world::Hit;

/// How a move went. None of it is carried to the next tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// A valid position was found and the body is in it. A blocked step usually succeeds, where it started.
    pub ok: bool,
    /// The normal of what last stopped or turned the body; straight up if it was stopped without one.
    pub collision_normal: Option<Vec3>,
    /// The surface that the body last ran into.
    pub hit: Option<Hit>,
    /// The body met the fixed world while in the air.
    pub hit_environment: bool,
    /// The body's contact plane was found at a position that it then gave up.
    pub(crate) contact_is_stale: bool,
    /// The move was refused because it would have ended where there is no cell.
    pub(crate) left_every_cell: bool,
    /// The rules that acted.
    pub rules: RulesFired,
}
