//! The answer that every collision test and every rule of a move gives.

/// What a test or a rule says of the position being tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// No objection.
    Ok,
    /// The position is refused.
    Collided,
    /// Something was changed, so the tests must be run again.
    Adjusted,
    /// The position was slid along a surface, so the tests must be run again.
    Slid,
}
