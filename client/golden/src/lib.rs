//! Golden runs: the scripts and recordings in `recordings/`, and their snapshots in `snapshots/`.
//!
//! It serves `doorstep goldens` and the golden test, and may change in any release. That test is rebuilt after every edit
//! of the physics, so this crate depends on no more than it needs.

#![forbid(unsafe_code)]

mod baseline;
mod causes;
mod change;
mod golden;
mod outcome;
mod remarks;
mod situation;
mod snapshot;
mod suite;
mod summary;

pub use change::Change;
pub use golden::Golden;
pub use outcome::{Invariants, Outcome};
pub use suite::{RulesChoice, Suite};
pub use summary::{RunReport, Summary};
