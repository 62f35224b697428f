//! Judges another implementation's answers, and groups the wrong ones by cause.
//!
//! A [`Referee`] judges one answer: which fields differ, whether rounding could explain that, and what the geometry says
//! of where the body ended. A [`Tally`] gathers the judgements, and only it decides on causes, because a fault is told
//! from a coincidence by how the other cases went.

mod circumstance;
mod difference;
mod evidence;
mod fault;
mod grouping;
mod judgement;
mod referee;
mod tally;

pub use difference::{Difference, Field, differences};
pub use fault::Fault;
pub use grouping::{Example, Group};
pub use judgement::{Disagreement, Judgement, Ruling};
pub use referee::Referee;
pub use tally::{Mishap, Tally};
