//! Invariants, the explorer that searches a world for broken ones, and the shrinker that makes a run small.
//!
//! The invariants have geometry of their own: no tree, cell set or overlap test of the collision code is asked.

mod auditor;
mod explore;
mod finding;
mod footing;
mod scene;
mod scenery;
mod surface;
mod world_faults;

pub use auditor::Auditor;
pub use explore::{Bench, Crew, Discovery, Expedition, Exploration, ExploreError, Solo};
pub use finding::{Finding, Invariant, WorldFault, WorldFaultKind};
pub use surface::SurfaceName;

use crate::math::Fx;
use crate::replay::ESCAPE_DISTANCE;

/// How far a body may be inside a solid, outside its cell, or off its contact plane, in metres.
const TOLERANCE: Fx = Fx::lit("0.01");
