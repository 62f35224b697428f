//! The `doorstep` command.
//!
//! Its stable interface is the command line. Programs that embed the physics use the `doorstep-sim` crate. What is public
//! here serves Doorstep's own tests and benchmarks, and may change in any release.

#![forbid(unsafe_code)]

mod capture;
mod cli;
mod commands;
mod plot;
mod report;

pub use cli::main;
pub use commands::bench::timing;
