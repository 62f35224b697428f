//! How a character walks through an Asheron's Call world, in fixed point, at 30 ticks a second, with the same bits on
//! every machine.
//!
//! What is named on this page is the stable interface. The layers behind it are public for Doorstep's own client,
//! tests and fuzzers, but are hidden from these pages and may change in any release.

#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

// Each layer uses only those listed before it.
#[doc(hidden)]
pub mod math;

#[doc(hidden)]
pub mod geometry;

#[doc(hidden)]
pub mod bsp;

#[doc(hidden)]
pub mod world;

#[doc(hidden)]
pub mod probe;

#[doc(hidden)]
pub mod transition;

#[doc(hidden)]
pub mod tick;

#[doc(hidden)]
pub mod load;

#[doc(hidden)]
pub mod replay;

#[cfg(test)]
mod rule_tests;

#[doc(hidden)]
pub mod audit;

#[doc(hidden)]
pub mod diagnose;
