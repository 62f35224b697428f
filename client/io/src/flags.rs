//! Parsers for the values of flags.

use std::str::FromStr;

use doorstep_sim::{CellId, Fx, Gait, LandblockId, MAX_COORDINATE, Position};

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
            GaitName::Steady => Self::Steady,
            GaitName::Animated => Self::HUMAN,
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

/// A range of ticks that includes both its ends. It is written `100..150`, `100..` or `..150`, or as one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticks {
    /// The first tick.
    pub first: u32,
    /// The last tick, or `u32::MAX` if the range has no end.
    pub last: u32,
}

impl Ticks {
    /// Every tick.
    pub const ALL: Self = Self { first: 0, last: u32::MAX };

    /// Whether `tick` is in the range.
    pub fn contains(self, tick: u32) -> bool {
        (self.first..=self.last).contains(&tick)
    }
}

impl FromStr for Ticks {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = ["..=", "..", "-"].iter().find_map(|sign| text.split_once(sign)).unwrap_or((text, text));
        let end = |text: &str, open| if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() };
        match (end(first, 0), end(last, u32::MAX)) {
            (Some(first), Some(last)) if first <= last => Ok(Self { first, last }),
            (Some(_), Some(_)) => Err("the range ends before it starts"),
            _ => Err("expected a number or a range, such as 120, 100..150 or 100.."),
        }
    }
}

/// Parses `--ticks`. A number alone is how many, from the start, as it is for `explore`.
pub fn ticks(text: &str) -> Result<Ticks, &'static str> {
    text.trim().parse().map_or_else(|_| text.parse(), |count| Ok(Ticks { first: 0, last: count }))
}
