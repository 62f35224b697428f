//! One attempted move: a [`Body`] and a target go in, and the body where it ends and an [`Outcome`] come out.
//!
//! The layers below only say what a sphere meets. What follows from that is decided here. From the outside in:
//!
//! | file | job |
//! |---|---|
//! | `commit` | runs a move or a placement, and writes the result back to the body |
//! | `sub_steps` | cuts the move into steps no longer than the foot's radius, and accepts or abandons each |
//! | `insert` | seeks a legal position for one sub-step: test, adjust, and test again |
//! | `cells`, `objects` | decide which surfaces are tested, and in what order |
//! | `terrain`, `tree`, `cylinder`, `sphere` | respond to one surface |
//! | `steps`, `slide`, `edges` | step up and down, slide along walls, and keep away from drops |
//! | `place`, `camera` | find room for a body that spawns, and sweep the camera |
//! | `slip` | moves a trapped body along what it touches, which the game cannot |
//!
//! The working state of a move is the few small values that `state` puts together.

mod approach;
mod body;
mod camera;
mod cell_search;
mod cells;
mod clip;
mod commit;
mod cylinder;
mod edges;
mod insert;
mod mode;
mod objects;
mod overlap_cache;
mod place;
mod response;
mod shape;
mod slide;
mod slip;
mod space;
mod sphere;
mod state;
mod steps;
mod sub_steps;
mod support;
mod terrain;
#[cfg(test)]
mod tests;
mod track;
mod tree;
mod tuning;

pub use body::{Body, Contact, Mover, Neighbour, Outcome, Surroundings};
pub use camera::{EYE_HEIGHT, camera_position};
pub(crate) use commit::{move_body, place_body};
pub(crate) use slip::{fits, slip, stand};
