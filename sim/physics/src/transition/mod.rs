//! One attempted move: a [`Body`] and a target go in, and the body where it ends and an [`Outcome`] come out.
//!
//! The layers below only say what a sphere meets. What follows from that is decided here.
//!
//! A body is a *foot* sphere and usually a *head* sphere. Nothing is swept. A move is cut into *sub-steps*, and each puts
//! the body at a *trial* position and tests it there. A surface that the body overlaps answers with a
//! [`Verdict`](crate::verdict::Verdict), and may shift the trial, which is then tested again. A trial to which nothing
//! objects is *accepted*. Otherwise the body stays at the last accepted position.
//!
//! To step up, to find ground or to check for room, a rule runs the same tests again with another question, the
//! [`Mode`](mode::Mode). From the outside in:
//!
//! | file | job |
//! |---|---|
//! | `commit` | runs a move or a placement, and writes the result back to the body |
//! | `sub_steps` | cuts the move into steps no longer than the foot's radius, and accepts or abandons each |
//! | `insert` | seeks a legal position for one sub-step: test, adjust, and test again |
//! | `cells`, `objects` | decide which surfaces are tested and in what order, and move the body from cell to cell |
//! | `terrain`, `tree`, `cylinder`, `sphere` | respond to one surface |
//! | `steps`, `slide`, `edges` | step up and down, slide along walls, and keep away from drops |
//! | `place`, `camera` | find room for a body that spawns, and sweep the camera |
//! | `slip` | moves a trapped body along what it touches, which the game cannot |
//!
//! `state` has the working state of a move. Wherever a rule asks `trace.does(step)`, the answer is yes unless an
//! [`Experiment`](crate::probe::Experiment) is leaving that step out.

mod approach;
mod camera;
mod cells;
mod clip;
mod commit;
mod cylinder;
mod edges;
mod insert;
mod mode;
mod moving_body;
mod objects;
mod outcome;
mod place;
mod response;
mod round;
mod slide;
mod slip;
mod sphere;
mod state;
mod steps;
mod sub_steps;
mod support;
mod surroundings;
mod terrain;
#[cfg(test)]
mod tests;
mod tree;

pub use camera::{EYE_HEIGHT, camera_position};
pub(crate) use commit::{move_body, place_body};
pub(crate) use objects::passes_through;
pub use outcome::Outcome;
pub(crate) use slip::{fits, meets_solid, slip, slip_along, stand, stand_within};
pub(crate) use surroundings::MoveLog;
pub use surroundings::{Others, Surroundings};

pub use crate::world::{Body, Contact, Mover};
