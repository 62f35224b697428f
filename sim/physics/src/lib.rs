//! The physics of Doorstep: how a body moves through terrain, buildings and indoor cells, in fixed point.
//!
//! It knows nothing of files, text formats or colours. Programs that embed it use `doorstep-sim`, which lists the items
//! that are promised to stay; anything else here may change in any release.

#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

// Each layer uses only those declared before it.
pub mod rules;

pub mod math;

pub mod motion;

pub mod geometry;

pub mod bsp;

pub mod world;

pub mod tuning;

pub mod verdict;

pub mod probe;

pub mod query;

pub mod transition;

pub mod tick;

pub mod stream;

#[cfg(test)]
mod rule_tests;
