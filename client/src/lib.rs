//! The `doorstep` command: everything that touches files, threads, sockets or a screen.
//!
//! Its stable interface is the command line. Programs that embed the physics use the `doorstep-sim` crate. The modules
//! here are public for Doorstep's own tests and fuzzers, and may change in any release.

#![forbid(unsafe_code)]

mod audit;
mod cli;
mod commands;
mod crew;
mod differences;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod golden;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod net;
mod output;
mod plot;
mod probing;
#[doc(hidden)]
pub mod recordings;
#[doc(hidden)]
pub mod runs;
mod script_file;
#[doc(hidden)]
pub mod timing;
mod whereabouts;
#[cfg(feature = "window")]
mod window;
#[doc(hidden)]
pub mod worlds;

pub use cli::main;
