//! The C interface to Doorstep. `include/doorstep.h` is generated from this crate, and so are the .NET package's bindings.
//!
//! # Safety
//!
//! Every exported function has the same contract: a pointer is null, or is valid for what its type and count say until
//! the call returns, and a handle is not used once it is being freed. Each `unsafe` block here hands such a pointer to
//! the `pointers` module and relies on nothing else.

#![expect(unsafe_code, reason = "C passes raw pointers")]

mod body;
mod cells;
mod entities;
mod error;
mod input;
mod moves;
mod numbers;
mod objects;
mod open;
mod orders;
mod pointers;
mod recording;
mod reports;
mod sight;
mod simulation;
mod state;
mod sweeps;
mod world;

/// The version of the interface that this header describes.
pub const DOORSTEP_INTERFACE_VERSION: u32 = 2;

/// The version of the library that is loaded. A program works with any from its header's version on.
#[unsafe(no_mangle)]
pub extern "C" fn doorstep_interface_version() -> u32 {
    DOORSTEP_INTERFACE_VERSION
}
