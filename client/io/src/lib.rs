//! What the commands, the sessions and the window share: files, worlds, recordings, flags and output.
//!
//! It serves the `doorstep` command alone, and may change in any release.

#![forbid(unsafe_code)]

pub mod bodies;
pub mod differences;
pub mod files;
pub mod flags;
pub mod interrupt;
pub mod json;
pub mod lines;
pub mod other_rules;
pub mod output;
pub mod probing;
pub mod queries;
pub mod recordings;
pub mod runs;
pub mod warnings;
pub mod world_cache;
pub mod worlds;

pub use doorstep_paths as paths;
