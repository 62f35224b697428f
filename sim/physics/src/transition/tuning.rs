//! The game's constants that several rules of a move share.

use crate::math::Fx;

/// A move longer than this many foot radii fails.
pub(super) const MAX_SUB_STEPS: i32 = 1000;

/// How many times a sub-step may be slid or adjusted and tried again.
pub(super) const SUB_STEP_ATTEMPTS: u32 = 3;

/// After this many sub-steps in a row without progress, a body counts as wedged.
pub(super) const WEDGED: u8 = 3;

/// A falling body can come to rest on ground whose normal has at least this z: a slope of 85°.
pub(super) const LANDING_NORMAL_Z: Fx = Fx::lit("0.0871557");

/// How far up or down a body steps while on ground that is too steep to walk, in metres.
pub(super) const STEEP_STEP_HEIGHT: Fx = Fx::lit("0.04");

/// The least share of a descent that may remain once terrain, a cylinder or a sphere has pushed the foot back. It is
/// negative because they may lift the foot a little above where it started.
pub(super) const MIN_REMAINING: Fx = Fx::lit("-0.1");
