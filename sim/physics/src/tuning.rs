//! The game's constants that shape a move. An `Experiment` can give each another value.

use crate::math::{EPSILON, Fx};
use crate::world::{GRAVITY, WALKABLE_NORMAL_Z};

/// A constant of the game's movement rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constant {
    /// A body can walk on ground whose normal has at least this z: a slope of about 48.4°.
    #[doc(alias = "FloorZ")]
    WalkableNormalZ,
    /// A falling body can come to rest on ground whose normal has at least this z: a slope of 85°.
    #[doc(alias = "LandingZ")]
    LandingNormalZ,
    /// How far up or down a body steps while it is on ground that is too steep to walk, in metres.
    SteepStepHeight,
    /// A slide along a crease is refused if its squared length is below this, which makes 14 mm the shortest.
    ShortestSlideSquared,
    /// How many times a sub-step is tested, when each test slides or adjusts the body.
    SubStepAttempts,
    /// How many times a lowered body is tested, when each test pushes it back up.
    StepDownAttempts,
    /// The acceleration of a fall, in metres a second, each second.
    Gravity,
}

impl Constant {
    /// The value that the game has.
    #[inline]
    pub const fn value(self) -> Fx {
        match self {
            Self::WalkableNormalZ => WALKABLE_NORMAL_Z,
            Self::LandingNormalZ => const { Fx::lit("0.0871557") },
            Self::SteepStepHeight => const { Fx::lit("0.04") },
            Self::ShortestSlideSquared => EPSILON,
            Self::SubStepAttempts => Fx::int(3),
            Self::StepDownAttempts => Fx::int(5),
            Self::Gravity => GRAVITY,
        }
    }
}
