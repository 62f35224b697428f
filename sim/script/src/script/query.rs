//! A single move as a script, so that it can be carried on, recorded, viewed and shrunk.

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::tick::{BodySpec, InputFrame, MAX_RUN_RATE, Start, TICKS_PER_SECOND, ground_speed};
use doorstep_physics::transition::{Body, Mover};

use super::Script;
use doorstep_replay::{Entrant, Opening};

impl Script {
    /// The script that starts with exactly this body and lasts a second.
    ///
    /// On the ground, the body faces `target` and runs at the pace that takes it there in a tick, less what its own
    /// velocity contributes. In the air only that velocity moves it.
    pub fn of_move(mover: Mover, mut body: Body, target: Vec3) -> Self {
        let pace = (target - body.position.origin).horizontal() * Fx::int(TICKS_PER_SECOND as i32);
        let pace = pace - body.velocity.horizontal();
        let (spec, mut frame) = (BodySpec { mover, ..BodySpec::default() }, InputFrame::IDLE);
        let mut run_rate = spec.run_rate();
        if body.is_grounded() && !pace.is_tiny() {
            body.position.heading = Angle::heading_of(pace);
            run_rate = (pace.length() / ground_speed(true, Fx::ONE)).min(MAX_RUN_RATE);
            (frame.forward, frame.run) = (InputFrame::FULL, true);
        }
        let players = vec![Entrant { run_rate, ..Entrant::new(spec, Start::Body(body)) }];
        Self::of_inputs(
            &Opening { players, ..Opening::default() },
            &vec![vec![frame].into(); TICKS_PER_SECOND as usize],
        )
    }
}
