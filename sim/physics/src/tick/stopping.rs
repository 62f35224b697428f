//! How far an animated body coasts once its keys are let go.

use super::locomotion::Axes;
use super::{InputFrame, TICKS_PER_SECOND};
use crate::math::{Rotation, Vec3};
use crate::motion::Animator;
use crate::world::{Object, View};

/// A body that still coasts after this many ticks is taken to have stopped.
const MAX_COAST_TICKS: u32 = 10 * TICKS_PER_SECOND;

/// Where an animated body would come to rest on open, level ground, in its own space, if it held the axes of `input`
/// for one tick and then let go.
pub fn stopping_offset(view: &View<'_>, player: &Object, input: &InputFrame) -> Vec3 {
    let Some(mut animation) = player.legs.animation else { return Vec3::ZERO };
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
