//! Parsers for the values of flags.

use doorstep_physics::math::MAX_COORDINATE;
use doorstep_sim::{Fx, Gait};

/// The value of `--gait`.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum GaitName {
    /// Full speed at once, and a dead stop
    Steady,
    /// The game's starts and stops
    Animated,
}

impl From<GaitName> for Gait {
    fn from(name: GaitName) -> Self {
        match name {
            GaitName::Steady => Self::STEADY,
            GaitName::Animated => Self::animated(),
        }
    }
}

/// Parses a flag's coordinate or length.
pub fn coordinate(text: &str) -> Result<Fx, String> {
    let value = text.parse().ok().filter(|value| (-MAX_COORDINATE..=MAX_COORDINATE).contains(value));
    value.ok_or_else(|| format!("expected a number within ±{MAX_COORDINATE}"))
}
