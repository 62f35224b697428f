//! Where a body is, and the text that the game's `/loc` prints for it.

use std::fmt;
use std::str::FromStr;

use super::CellId;
use crate::math::{Angle, EPSILON, Fx, MAX_COORDINATE, Vec3};

const HEADING: &str = "heading";

/// A cell, a point in the coordinates of that cell's landblock, and a heading.
///
/// It prints and parses as `0xA9B40147 [141.0 10.0 90.95] 1 0 0 0`. Parsing skips any words before the cell, and the
/// rotation may be left out, or written as `heading 90`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The cell that holds the body.
    pub cell: CellId,
    /// The feet, measured from the landblock's south-west corner, indoors too.
    pub origin: Vec3,
    /// Which way the body faces.
    pub heading: Angle,
}

impl Position {
    /// A position that faces north.
    pub const fn new(cell: CellId, origin: Vec3) -> Self {
        Self { cell, origin, heading: Angle::ZERO }
    }

    /// The feet in the coordinates of `cell`'s landblock.
    #[inline]
    pub fn origin_in(&self, cell: CellId) -> Vec3 {
        self.origin + cell.offset_of(self.cell)
    }

    /// The same place and heading, named by the outdoor cell over or under it.
    #[inline]
    pub fn rehomed(&self) -> Option<Self> {
        self.cell.rehome(self.origin).map(|(cell, origin)| Self { cell, origin, heading: self.heading })
    }

    /// Whether the two differ by no more than the engine's tolerance.
    #[inline]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let same_heading = || {
            let (ours, theirs) = (self.heading.to_quaternion(), other.heading.to_quaternion());
            ours.into_iter().zip(theirs).all(|(a, b)| (a - b).abs() < EPSILON)
        };
        self.cell == other.cell
            && (self.origin - other.origin).max_abs() <= EPSILON
            && (self.heading == other.heading || same_heading())
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Vec3 { x, y, z }, [w, i, j, k]) = (self.origin, self.heading.to_quaternion());
        write!(f, "{} [{x:.6} {y:.6} {z:.6}] {w:.6} {i:.6} {j:.6} {k:.6}", self.cell)
    }
}

/// Why some text is not a location or a cell.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParsePositionError(String);

fn refuse<T>(cause: impl Into<String>) -> Result<T, ParsePositionError> {
    Err(ParsePositionError(cause.into()))
}

/// Users' text for an error: escaped, and cut short.
fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

impl FromStr for CellId {
    type Err = ParsePositionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
        let well_formed = (digits.len() == 8 || digits.len() < text.len()) && !digits.starts_with('+');
        match u32::from_str_radix(digits, 16).ok().filter(|_| well_formed).map(Self) {
            Some(cell) if cell.is_valid() => Ok(cell),
            Some(cell) => {
                refuse(format!("{cell} is no cell: its last four digits must be 0001 to 0040, or 0100 to FFFD"))
            }
            None => refuse(format!("{} is not a cell such as 0xA9B40147", quoted(text))),
        }
    }
}

impl FromStr for Position {
    type Err = ParsePositionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let Some((before, (inside, after))) = text.rsplit_once('[').and_then(|(a, b)| Some((a, b.split_once(']')?)))
        else {
            return refuse("a location looks like 0xA9B40147 [141.0 10.0 90.95], with an optional rotation w x y z");
        };
        let cell = before.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or("").parse()?;
        let origin = match numbers(inside)?[..] {
            [x, y, z] => Vec3::new(x, y, z),
            ref other => {
                return refuse(format!("expected 3 numbers in the brackets, as x y z, but found {}", other.len()));
            }
        };
        let named =
            after.trim_start().split_at_checked(HEADING.len()).filter(|(word, _)| word.eq_ignore_ascii_case(HEADING));
        let heading = match (named, &numbers(named.map_or(after, |(_, rest)| rest))?[..]) {
            (None, []) => Angle::ZERO,
            (Some(_), &[degrees]) => Angle::from_degrees(degrees),
            (None, &[w, x, y, z]) if [w, x, y, z] != [Fx::ZERO; 4] => Angle::from_quaternion([w, x, y, z]),
            _ => return refuse("a rotation is 4 numbers, w x y z, and not all zero, or is written as `heading 90`"),
        };
        Ok(Self { cell, origin, heading })
    }
}

/// Numbers apart by spaces or by a comma and a space. A comma within a number is refused, not guessed at.
fn numbers(text: &str) -> Result<Vec<Fx>, ParsePositionError> {
    let words =
        text.split_whitespace().map(|word| word.strip_suffix(',').unwrap_or(word)).filter(|word| !word.is_empty());
    let number = |word: &str| match word.replace('\u{2212}', "-").parse::<Fx>() {
        Ok(value) if (-MAX_COORDINATE..=MAX_COORDINATE).contains(&value) => Ok(value),
        Ok(_) => refuse(format!("{} is beyond ±{MAX_COORDINATE}", quoted(word))),
        Err(_) if word.contains(',') => {
            refuse(format!("{} has a comma; write decimals with a point, and put spaces between numbers", quoted(word)))
        }
        Err(_) => refuse(format!("{} is not a number", quoted(word))),
    };
    words.map(number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_loc_parses_and_prints() {
        let pasted = "[12:01] Your location is: 0xa9b40147 [141.0 10.0 90.95] 0.707107 0 0 -0.707107";
        let position: Position = pasted.parse().unwrap();
        assert_eq!(position.heading, Angle::from_degrees(Fx::int(90)));
        assert_eq!("0xA9B40147 [141 10 90.95] Heading 90".parse(), Ok(position));
        assert_eq!(
            position.to_string(),
            "0xA9B40147 [141.000000 10.000000 90.950000] 0.707107 0.000000 0.000000 -0.707107"
        );
    }

    #[test]
    fn mistakes_are_named() {
        for (text, cause) in [
            ("0xA9B40147 141 10 90", "a location looks like"),
            ("0xA9B40050 [1 2 3]", "is no cell"),
            ("0xA9B40147 [1 2]", "found 2"),
            ("0xA9B40147 [1,5 2 3]", "has a comma"),
            ("0xA9B40147 [1 2 1e5]", "is beyond"),
            ("0xA9B40147 [1 2 3] 0 0 0 0", "a rotation is"),
        ] {
            let error = text.parse::<Position>().unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
