//! The checks themselves. Each looks at one body, or one tick, and gives a `Violation` if its invariant is broken.

mod blocked;
mod contact;
mod corner;
mod obstacles;
mod pass_through;
mod place;
mod rest;
mod restore;
mod stuck;

pub(crate) use blocked::{Move, check_blocked};
pub(crate) use contact::{Arrival, supporting_surface};
pub(crate) use corner::check_corner;
pub(crate) use pass_through::{check_path, may_have_passed_through, path_of};
pub(crate) use place::{check_cell, check_overlap, check_place};
pub(crate) use rest::check_rest;
pub(crate) use restore::check_restore;
pub(crate) use stuck::TrapFinder;
