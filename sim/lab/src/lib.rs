//! What Doorstep does with a run: script it, record it, replay it, check it, shrink it and explain it.
//!
//! It has no files, threads or sockets. Programs that embed it use `doorstep-sim`, which lists the items that are
//! promised to stay; anything else here may change in any release.

#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

// Each layer uses only those declared before it.
pub mod rng;

pub mod navigate;

pub mod replay;

pub mod capture;

pub mod audit;

pub mod diagnose;

pub mod compare;

pub mod reach;
