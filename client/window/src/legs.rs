//! How a player's figure swings its limbs. This is for the eye alone.

use std::f32::consts::{PI, TAU};

use doorstep_physics::motion::{Animation, Command};
use doorstep_sim::MotionTable;

use super::scene::Stance;
use super::space::scalar;

/// How far the legs swing in a run, a walk, a sidestep and a turn on the spot, in radians.
const RUN_SWING: f32 = 0.8;
const WALK_SWING: f32 = 0.5;
const SIDESTEP_SWING: f32 = 0.3;
const TURN_SWING: f32 = 0.15;

/// The share of its way that a value goes in `elapsed` seconds, if it eases at `rate` a second.
pub fn ease(rate: f32, elapsed: f32) -> f32 {
    1.0 - (-rate * elapsed).exp()
}

/// The legs of a steady body keep up with its speed, in metres a second.
pub fn follow_speed(stance: &mut Stance, speed: f32, elapsed: f32) {
    stance.phase = if elapsed.is_finite() { stance.phase + elapsed * 5.5 * speed.sqrt() } else { 1.0 };
    stance.swing += ((0.19 * speed).min(RUN_SWING) - stance.swing) * ease(12.0, elapsed);
}

/// The legs of an animated body play its clip, even against a wall. A loop is two paces, and a start or a stop is one.
pub fn follow_animation(stance: &mut Stance, animation: &Animation, table: &MotionTable, elapsed: f32) {
    let progress = scalar(animation.sequence.progress(table));
    let is_link = animation.sequence.clips.len() > 1;
    let (swing, spread) = match animation.current.command {
        Command::Run => (RUN_SWING, 0.0),
        Command::Walk => (WALK_SWING, 0.0),
        _ if is_link => (WALK_SWING, 0.0),
        Command::Sidestep => (0.0, SIDESTEP_SWING),
        Command::Turn => (TURN_SWING, 0.0),
        Command::Ready | Command::Falling => (0.0, 0.0),
    };
    let phase = if is_link { PI + PI * progress } else { TAU * progress };
    // Clips advance only once a tick, and one may cut another short.
    stance.phase += ((phase - stance.phase + PI).rem_euclid(TAU) - PI) * ease(30.0, elapsed);
    stance.swing += (swing - stance.swing) * ease(12.0, elapsed);
    stance.spread += (spread - stance.spread) * ease(12.0, elapsed);
}

#[cfg(test)]
mod tests {
    use doorstep_physics::motion::{Animator, HUMAN_TABLE, Move};
    use doorstep_sim::{Fx, Rules};

    use super::*;

    #[test]
    fn legs_alternate_through_a_run_keep_going_while_it_coasts_and_then_hang_still() {
        let (table, mut animation) = (MotionTable::human(Rules::MENDED), Animation::new(HUMAN_TABLE));
        let mut angles = |key: Option<Move>, ticks| -> Vec<f32> {
            let tick = |_| {
                let mut animator = Animator::new(&mut animation, &table, Rules::MENDED);
                animator.set_keys([key, None, None]);
                animator.advance();
                let mut stance = Stance::default();
                follow_animation(&mut stance, &animation, &table, f32::INFINITY);
                stance.phase.sin() * stance.swing
            };
            (0..ticks).map(tick).collect()
        };
        let running = angles(Some(Move { command: Command::Run, speed: Fx::ONE }), 40);
        assert!(running.iter().any(|&angle| angle > 0.75) && running.iter().any(|&angle| angle < -0.75));
        let stopping = angles(None, 15);
        assert!(stopping[5].abs() > 0.4 && stopping[14] == 0.0, "{stopping:?}");
    }
}
