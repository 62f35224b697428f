//! How a body's input becomes motion: at constant speeds, or by the game's animations.

use std::fmt;

use crate::math::Fx;
use crate::motion::{Animation, HUMAN_TABLE, Move};

/// A body's gait, with all that its legs are doing. Which gait it is stays the same for a whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gait {
    /// The state of an animated gait.
    pub animation: Option<Animation>,
}

impl Gait {
    /// Full speed from the first tick, and a dead stop. It is the default.
    pub const STEADY: Self = Self { animation: None };

    /// The starts and stops of the game's human, from rest. They come from the world's MotionTable 0x09000001, or from
    /// a built-in table if it has none.
    pub fn animated() -> Self {
        Self::animated_by(HUMAN_TABLE)
    }

    /// The starts and stops of the world's MotionTable with this id, from rest.
    pub fn animated_by(motion_table: u32) -> Self {
        Self { animation: Some(Animation::new(motion_table)) }
    }

    /// The id of its MotionTable, unless it is steady.
    #[inline]
    pub fn motion_table(&self) -> Option<u32> {
        self.animation.as_ref().map(|animation| animation.table)
    }

    /// Whether the body would go on moving for a while with no input. A steady one never does.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.animation.as_ref().is_some_and(Animation::is_moving)
    }

    /// The same gait, from rest.
    #[must_use]
    pub fn at_rest(&self) -> Self {
        self.motion_table().map_or(Self::STEADY, Self::animated_by)
    }
}

/// What the legs are doing, such as `run 1.98 + turn -1.50` or `changing to ready`.
impl fmt::Display for Gait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(animation) = &self.animation else { return f.write_str("steady") };
        if animation.sequence.clips.len() > 1 && !animation.airborne {
            f.write_str("changing to ")?;
        }
        for (index, Move { command, speed }) in [&animation.current].into_iter().chain(&animation.modifiers).enumerate()
        {
            write!(f, "{}{}", if index == 0 { "" } else { " + " }, command.name())?;
            if *speed != Fx::ONE {
                write!(f, " {speed:.2}")?;
            }
        }
        f.write_str(if animation.charging { ", charging a jump" } else { "" })
    }
}
