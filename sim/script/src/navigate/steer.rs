//! Steering straight at a point, a tick at a time. A script's `goto` and a survey's walks are both made of this.

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::tick::{InputFrame, TICKS_PER_SECOND, ground_speed};
use doorstep_physics::world::Object;

/// A body has arrived within this distance of its point, in metres.
const ARRIVED: Fx = Fx::lit("0.05");
/// The least gain that a script's `goto` counts as getting closer, in metres.
const LEAST_GAIN: Fx = Fx::lit("0.01");

/// When a body that is in the way of something gives up.
#[derive(Clone, Copy)]
pub(crate) enum GiveUp {
    /// After a second without getting [`LEAST_GAIN`] closer, so that it can slide along a wall and round a corner.
    AfterASecond,
    /// After two ticks in a row that each gain less than an eighth of a stride. A survey is stopped by most walls.
    AtOnce,
}

/// The progress of one walk toward a point.
#[derive(Clone)]
pub(crate) struct Steering {
    give_up: GiveUp,
    /// The distance that the body has to beat.
    nearest: Fx,
    /// The ticks since the body last got closer.
    pub stalled_ticks: u32,
}

impl Steering {
    pub fn new(give_up: GiveUp) -> Self {
        Self { give_up, nearest: Fx::MAX, stalled_ticks: 0 }
    }

    /// The next frame for a body with the steady gait, or `None` once it has arrived or given up. `way` is the level
    /// vector from its feet to the point. The last frame eases off, so as not to overshoot.
    pub fn next_frame(&mut self, player: &Object, run: bool, way: Vec3) -> Option<InputFrame> {
        let stride = ground_speed(run, player.run_rate) * player.spec.scale / TICKS_PER_SECOND as i32;
        let distance = way.length();
        let (least_gain, max_stalled_ticks) = match self.give_up {
            GiveUp::AfterASecond => (LEAST_GAIN, TICKS_PER_SECOND),
            GiveUp::AtOnce => (stride / 8, 2),
        };
        let got_closer = distance <= self.nearest - least_gain;
        self.stalled_ticks = if got_closer { 0 } else { self.stalled_ticks + 1 };
        if got_closer || matches!(self.give_up, GiveUp::AtOnce) {
            self.nearest = self.nearest.min(distance);
        }
        (distance > ARRIVED && self.stalled_ticks < max_stalled_ticks).then(|| InputFrame {
            forward: ((distance / stride).min(Fx::ONE) * i32::from(InputFrame::FULL)).ceil() as i16,
            look: look_along(player, way),
            run,
            ..InputFrame::IDLE
        })
    }
}

/// The `look` of a frame that turns the player to face along `way`.
pub(crate) fn look_along(player: &Object, way: Vec3) -> i16 {
    InputFrame::look_between(player.body.position.heading, Angle::heading_of(way))
}
