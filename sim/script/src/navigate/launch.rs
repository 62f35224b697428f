//! Aiming a jump. Nothing steers a body in the air, so the take-off decides it all.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::{BodySpec, InputFrame, ground_speed};

use super::chart::Jump;

const GRAVITY: Fx = Fx::lit("9.8");
/// A jump's power is a whole number of these parts.
const POWER_STEPS: i32 = 1024;

/// The flight that comes down on a point, or as near to it as the body can.
#[derive(Clone, Copy)]
pub(crate) struct Launch {
    /// The power of the jump.
    pub power: Fx,
    /// How far the forward axis is pushed, at a run.
    pub forward: i16,
    /// How far the flight's highest point is below the aim.
    pub too_low: Fx,
    /// How far short of the aim it comes down.
    pub too_short: Fx,
    velocity: Vec3,
    seconds: Fx,
}

impl Launch {
    /// The jump along `way` that goes as high as one with `skill`, which is at most the body's own.
    pub fn new(spec: &BodySpec, run_rate: Fx, way: Vec3, skill: u16) -> Self {
        let rise = BodySpec { jump_skill: skill, ..*spec }.jump_speed(Fx::ONE);
        let share = rise.squared().ratio(spec.jump_speed(Fx::ONE).squared());
        let spare = rise * rise - GRAVITY * 2 * way.z;
        let seconds = (rise + spare.max(Fx::ZERO).sqrt()) / GRAVITY;
        let (distance, range) = (way.horizontal().length(), ground_speed(true, run_rate) * seconds);
        let across = way.horizontal().normalized().unwrap_or_default() * (distance.min(range) / seconds);
        Self {
            power: (Fx::int((share * POWER_STEPS).ceil()) / POWER_STEPS).min(Fx::ONE),
            forward: ((distance / range).min(Fx::ONE) * i32::from(InputFrame::FULL)).ceil() as i16,
            too_low: -spare / (GRAVITY * 2),
            too_short: distance - range,
            velocity: across + Vec3::vertical(rise),
            seconds,
        }
    }

    /// A jump of a chart, from where the feet really are.
    pub fn of(jump: &Jump, spec: &BodySpec, run_rate: Fx, feet: Vec3) -> Self {
        let launch = Self::new(spec, run_rate, Vec3::from(jump.aim) - feet, jump.skill);
        if jump.is_flat { Self { power: Fx::ZERO, ..launch } } else { launch }
    }

    /// How far the body has gone after a `share` of its flight, if it meets nothing.
    pub fn offset(&self, share: Fx) -> Vec3 {
        let time = self.seconds * share;
        self.velocity * time - Vec3::vertical(GRAVITY * time * time / 2)
    }
}
