//! Invariants, the explorer that searches a world for broken ones, and the shrinker that makes a run small.
//!
//! The invariants have geometry of their own: no tree, cell set or overlap test of the collision code is asked.

mod auditor;
mod boxes;
mod explore;
mod finding;
mod findings;
mod footing;
mod nearby;
mod open_doors;
mod scene;
mod scenery;
mod shrink;
mod surface;
mod watch;
mod world_faults;

pub use auditor::Auditor;
use doorstep_physics::math::Fx;
pub use explore::cases::CaseMaker;
pub use explore::{
    Discovery, Executor, Expedition, Exploration, ExploreError, MAX_DISCOVERIES, Part, Solo, Wanderer, Workbench,
    varied_body,
};
pub use finding::{Finding, Invariant, NearTrap, WorldFault, WorldFaultKind};
pub use findings::Findings;
pub(crate) use nearby::{Nearby, SurfaceFinder};
pub use shrink::{Case, Problem, Showing, Shrunk, shrink, shrink_at_mark};
pub use surface::SurfaceName;
pub use watch::Watch;

/// How far a body may be inside a solid, outside its cell, or off its contact plane, in metres.
const TOLERANCE: Fx = Fx::lit("0.01");
