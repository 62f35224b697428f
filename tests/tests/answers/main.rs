//! An answer is about the world that was meant, says which that is, and is never a pass on nothing.

mod coverage;
mod input;
mod worlds;
