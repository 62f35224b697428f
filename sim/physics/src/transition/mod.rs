//! One attempted move: the six collision paths, stepping up and down, sliding, and checking the other cells.
//!
//! The layers below only say what a sphere meets. What follows from that is decided here, by rules that share one
//! working state, a `Transition`, for the length of a move.

mod body;
mod cells;
mod commit;
mod cylinder;
mod insert;
mod objects;
mod place;
mod slide;
mod sphere;
mod state;
mod steps;
mod sub_steps;
mod terrain;
#[cfg(test)]
mod tests;
mod tree;
mod viewer;

pub use body::{Body, Contact, Mover, Neighbour, Outcome, Surroundings};
pub(crate) use commit::{move_body, place_body};
pub use commit::{resolve, resolve_probed};
pub use viewer::{EYE_HEIGHT, camera_position};

use crate::math::Fx;

/// A falling body can come to rest on ground whose normal has at least this z: a slope of 85°.
const LANDING_NORMAL_Z: Fx = Fx::lit("0.0871557");

/// How far up or down a body steps while on ground that is too steep to walk.
const STEEP_STEP_HEIGHT: Fx = Fx::lit("0.04");

/// Terrain, cylinders and spheres may lift a lowered foot above where it started by this share of the probe's depth.
const LEAST_REMAINING: Fx = Fx::lit("-0.1");

/// After this many sub-steps without progress a body counts as wedged.
const WEDGED: u8 = 3;
