//! The invariants: what must hold of every body on every tick.
//!
//! The invariants have geometry of their own: no tree, cell set or overlap test of the collision code is asked.

#![forbid(unsafe_code)]
#![allow(missing_docs)]
#![deny(clippy::float_arithmetic)]

pub mod auditor;
mod boxes;
mod finding;
mod findings;
mod footing;
mod nearby;
mod open_doors;
pub mod scene;
pub mod scenery;
pub mod surface;
mod watch;
pub mod world_faults;

pub use auditor::Auditor;
use doorstep_physics::math::Fx;
pub use finding::{Finding, Invariant, NearTrap, WorldFault, WorldFaultKind};
pub use findings::Findings;
pub use nearby::{Nearby, SurfaceFinder};
pub use surface::SurfaceName;
pub use watch::Watch;

/// How far a body may be inside a solid, outside its cell, or off its contact plane, in metres.
const TOLERANCE: Fx = Fx::lit("0.01");
