//! Parsers for the values of flags.

use doorstep_physics::math::MAX_COORDINATE;
use doorstep_sim::{CellId, Fx, Gait, LandblockId, Position};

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

/// Reads a landblock's id, or takes it from a cell's id or a location.
pub fn landblock(text: &str) -> Result<LandblockId, String> {
    let digits = text.trim().trim_start_matches("0x").trim_start_matches("0X");
    let id = match (u32::from_str_radix(digits, 16), digits.len()) {
        (Ok(id), ..=4) => Some(LandblockId(id as u16)),
        (Ok(id), 8) => Some(CellId(id).landblock()),
        _ => text.parse::<Position>().ok().map(|position| position.cell.landblock()),
    };
    id.ok_or_else(|| "give a landblock such as 0xA9B4, or a cell or a location in it".into())
}
