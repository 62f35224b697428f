//! How a body's input becomes motion: at constant speeds, or by the game's animations.

use std::fmt;

use crate::math::Fx;
use crate::motion::{Animation, HUMAN_TABLE, Move};

/// How a body's keys become motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gait {
    /// Full speed from the first tick, and a dead stop.
    #[default]
    Steady,
    /// The starts and stops of the world's MotionTable with this id.
    Animated(u32),
}

impl Gait {
    /// The starts and stops of the game's human. They come from the world's MotionTable 0x09000001, or from a built-in
    /// table if the world has none.
    pub const HUMAN: Self = Self::Animated(HUMAN_TABLE);

    /// The id of the gait's MotionTable, unless the gait is steady.
    #[inline]
    pub fn motion_table(self) -> Option<u32> {
        if let Self::Animated(table) = self { Some(table) } else { None }
    }
}

/// What a body's legs are doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Legs {
    /// The state of an animated gait. A steady gait has none.
    pub animation: Option<Animation>,
}

impl Legs {
    /// Legs with this gait that stand still.
    #[inline]
    pub fn at_rest(gait: Gait) -> Self {
        Self { animation: gait.motion_table().map(Animation::new) }
    }

    /// The gait that this state belongs to.
    #[inline]
    pub fn gait(&self) -> Gait {
        self.animation.as_ref().map_or(Gait::Steady, |animation| Gait::Animated(animation.table))
    }

    /// These legs if their state belongs to `gait`, and otherwise legs with that gait at rest.
    #[must_use]
    #[inline]
    pub fn fitted_to(&self, gait: Gait) -> Self {
        if self.gait() == gait { *self } else { Self::at_rest(gait) }
    }

    /// Whether the body would go on moving for a while with no input. A steady one never does.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.animation.as_ref().is_some_and(Animation::is_moving)
    }
}

/// What the legs are doing, such as `run 1.98 + turn -1.50` or `changing to ready`.
impl fmt::Display for Legs {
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
