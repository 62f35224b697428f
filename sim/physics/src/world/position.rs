//! Where a body is, and the text that the game's `/loc` prints for it.

use std::fmt;

use super::{CellId, LandblockId};
use crate::math::{Angle, EPSILON, Fx, MAX_COORDINATE, Vec3, mark_unlikely};

/// A cell, a point in the coordinates of that cell's landblock, and a heading.
///
/// It prints and parses as `0xA9B40147 [141.0 10.0 90.95] 1 0 0 0`. Parsing skips any words around it, and needs no
/// brackets. The rotation may be left out, or written as `heading 90`. It also reads a row of ACEmulator's SQL, and map
/// coordinates such as `42.1N, 33.6E, 97.3Z`. Without their `Z`, the height is [`ON_GROUND`](Self::ON_GROUND).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The cell that holds the body.
    pub cell: CellId,
    /// The feet, measured from the landblock's south-west corner, indoors too.
    pub origin: Vec3,
    /// The direction in which the body faces.
    pub heading: Angle,
}

impl Position {
    /// The height of an outdoor location that names none. It is below any terrain, so a body that is placed there comes
    /// up to the ground.
    pub const ON_GROUND: Fx = Fx::int(-MAX_COORDINATE.floor());

    /// The height of the feet, unless it is left to the ground.
    pub fn height(&self) -> Option<Fx> {
        (self.origin.z != Self::ON_GROUND).then_some(self.origin.z)
    }

    /// A position that faces north.
    pub const fn new(cell: CellId, origin: Vec3) -> Self {
        Self { cell, origin, heading: Angle::ZERO }
    }

    /// The feet in the coordinates of `cell`'s landblock.
    #[inline]
    pub fn origin_in(&self, cell: CellId) -> Vec3 {
        self.origin + cell.offset_of(self.cell)
    }

    /// The feet, measured from the south-west corner of the whole world.
    #[inline]
    pub fn on_map(&self) -> Vec3 {
        self.origin + LandblockId(0).offset_of(self.cell.landblock())
    }

    /// This place and heading, named by the outdoor cell over or under it.
    #[inline]
    pub fn rehomed(&self) -> Option<Self> {
        self.cell.rehome(self.origin).map(|(cell, origin)| Self { cell, origin, heading: self.heading })
    }

    /// Whether the two differ by no more than the engine's tolerance.
    #[inline]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let same_heading = || {
            mark_unlikely();
            let (ours, theirs) = (self.heading.to_quaternion(), other.heading.to_quaternion());
            ours.into_iter().zip(theirs).all(|(a, b)| (a - b).abs() < EPSILON)
        };
        self.cell == other.cell
            && (self.origin - other.origin).is_within(EPSILON)
            && (self.heading == other.heading || same_heading())
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Vec3 { x, y, z }, [w, i, j, k]) = (self.origin, self.heading.to_quaternion());
        write!(f, "{} [{x:.6} {y:.6} {z:.6}] {w:.6} {i:.6} {j:.6} {k:.6}", self.cell)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_prints_as_the_game_does() {
        let position = Position {
            heading: Angle::from_degrees(Fx::int(90)),
            ..Position::new(CellId(0xA9B4_0147), Vec3::int(141, 10, 91))
        };
        assert_eq!(
            position.to_string(),
            "0xA9B40147 [141.000000 10.000000 91.000000] 0.707107 0.000000 0.000000 -0.707107"
        );
    }
}

/// Why some text is not a location or a cell.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParsePositionError(String);

pub(super) fn refuse<T>(cause: impl Into<String>) -> Result<T, ParsePositionError> {
    Err(ParsePositionError(cause.into()))
}
