//! Where a body can stand and how it gets from one such place to another, found by moving it with the real physics.
//!
//! A [`Surveyor`] makes the [`Chart`] of one landblock, from nothing but the world and the body. So charts can be made in
//! any order and on any machine. A [`Network`] joins them, and finds routes.

mod chart;
mod graph;
mod launch;
mod network;
mod prune;
mod rooms;
mod standing;
mod survey;
mod walker;

pub use chart::{Chart, Detour, Foothold, GaveUp, Jump, Landmark, LandmarkKind, Patch, Place, Point, Way};
pub use graph::{Direction, Need, Tree};
pub use launch::Launch;
pub use network::{Leg, Network};
pub use rooms::cell_label;
pub use rooms::rooms_called;
pub use standing::{stand_in_room, stand_over};
pub use survey::{COARSE_SPACING, GREATEST_SKILL, Surveyor};
pub use walker::{Walker, is_same_place};
