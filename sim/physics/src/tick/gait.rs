//! How a body's input becomes motion: at constant speeds, or by the game's animations.

use std::fmt;

use super::locomotion::Axes;
use super::{InputFrame, Player, TICKS_PER_SECOND};
use crate::math::{Fx, Rotation, Vec3};
use crate::motion::{Animation, Animator, HUMAN_TABLE, Move};
use crate::world::View;

/// A body that still coasts after this many ticks is taken to have stopped.
const MAX_COAST_TICKS: u32 = 10 * TICKS_PER_SECOND;

/// A body's gait, with all that its legs are doing. Which gait it is stays the same for a whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gait {
    /// The state of an animated gait.
    #[doc(hidden)]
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

/// Where an animated body would come to rest on open, level ground, in its own space, if it held the axes of `input`
/// for one tick and then let go.
pub fn stopping_offset(view: &View<'_>, player: &Player, input: &InputFrame) -> Vec3 {
    let Some(mut animation) = player.gait.animation else { return Vec3::ZERO };
    let Some(table) = view.motion_table(animation.table) else { return Vec3::ZERO };
    let mut animator = Animator::new(&mut animation, table, view.rules());
    animator.set_grounded(true);
    animator.set_keys(Axes::new(input, player.run_rate).keys());
    let mut total = animator.advance();
    animator.set_keys([None; 3]);
    for _ in 0..MAX_COAST_TICKS {
        if !animator.is_moving() {
            break;
        }
        let stride = animator.advance();
        total.offset += Rotation::from_heading(total.turn).apply(stride.offset);
        total.turn = total.turn + stride.turn;
    }
    total.offset * player.spec.scale
}
