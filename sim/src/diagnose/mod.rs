//! Why a walk went as it did: probe lines, the causes of floor misses, and a tick told in plain words.
//!
//! Everything here is derived from a tick's events and from the world after it. Nothing here can change a result.

mod fields;
mod floors;
mod kind;
mod line;
mod prober;

pub use floors::{FloorMiss, NearestFloor, WalkablePolygon, walkable_polygons};
pub use kind::{ProbeKind, ProbeSet, UnknownProbe};
pub use line::{ProbeLine, Reading};
pub use prober::Prober;
