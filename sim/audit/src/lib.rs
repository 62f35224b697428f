//! The invariants: what must hold of every body on every tick. They are the one judge of whether the physics went wrong.
//!
//! They have [geometry] of their own, and ask no tree or overlap test of the collision code. What the physics says of
//! a move can convict it, but only the geometry can excuse it.

#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

// Each module uses only those above it.
pub mod geometry;

mod finding;

mod body;

mod crowd;

mod flood;

mod invariants;

mod world_faults;

mod inspector;

mod objects;

mod auditor;

mod findings;

mod watch;

pub use auditor::{Auditor, Shortcuts};
pub use body::{TOLERANCE, extent};
pub use finding::{Finding, Invariant, NearTrap, Violation, WorldFault, WorldFaultKind};
pub use findings::Findings;
pub use flood::{GaveUp, highest_climb, pit};
pub use geometry::SurfaceName;
pub use inspector::{Inspector, Nearby};
pub use watch::Watch;
pub use world_faults::listed_faults;
