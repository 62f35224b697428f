//! The tools that examine runs and worlds, a module each. None has files, threads or sockets.

#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

// Each tool uses only those declared before it.
pub mod capture;

pub mod shrink;

pub mod explore;

pub mod diagnose;

pub mod compare;

pub mod reach;

pub mod lint;
