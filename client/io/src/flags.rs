//! Parsers for the values of flags.

use doorstep_physics::math::MAX_COORDINATE;
use doorstep_sim::Fx;

/// Parses a flag's coordinate or length.
pub fn coordinate(text: &str) -> Result<Fx, String> {
    let value = text.parse().ok().filter(|value| (-MAX_COORDINATE..=MAX_COORDINATE).contains(value));
    value.ok_or_else(|| format!("expected a number within ±{MAX_COORDINATE}"))
}
