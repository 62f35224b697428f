//! Reads a bundle of files from standard input, and prints every bit that is computed from them. `.ci/platforms` runs
//! it on each platform and compares what it prints.
//!
//! As WebAssembly it has no standard input or output, so `run.mjs` calls the functions of `wasm` instead.

mod bundle;
mod report;
#[cfg(target_arch = "wasm32")]
mod wasm;

use std::io::{self, Read, Write};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut bundle = Vec::new();
    io::stdin().read_to_end(&mut bundle)?;
    Ok(io::stdout().write_all(report::of(&bundle)?.as_bytes())?)
}
