//! Where a body can stand, and how it gets from one such waypoint to the next, found by moving it with the real physics.
//!
//! A [`Surveyor`] makes the [`Chart`] of one landblock, from nothing but the world and the body. So charts can be made in
//! any order and on any machine. A [`Network`] joins them, and finds routes.

mod chart;
mod graph;
mod launch;
mod network;
mod prune;
mod quest;
mod rooms;
mod standing;
mod steer;
mod survey;
mod walker;

pub use chart::{
    Arrival, Chart, Crossing, Detour, Foothold, GaveUp, Jump, Landmark, LandmarkKind, Patch, Point, Way, Waypoint,
};
pub use graph::{Direction, Edge, Graph, Paths, RequiredSkill};
pub(crate) use launch::Launch;
pub(crate) use network::Action;
pub use network::{Leg, Network};
pub use quest::{FASTEST_RUN, Passage, PassageKind, Progress, Quest, Race, Terms, Thing};
pub use rooms::cell_label;
pub(crate) use rooms::rooms_called;
pub(crate) use standing::{stand_in_room, stand_over};
pub(crate) use steer::{GiveUp, Steering, look_along};
pub use survey::{COARSE_SPACING, GREATEST_SKILL, Surveyor};
pub(crate) use walker::{Walker, is_same_position};
