//! From input to motion: what the axes ask for, the steady gait, gravity and friction.

use super::{BodySpec, InputFrame, TICKS_PER_SECOND};
use crate::math::{Angle, EPSILON, Fx, Rotation, Vec3};
use crate::motion::{Command, Keys, Move, Stride};
use crate::world::{Body, GRAVITY, MAX_RUN_RATE, Steering};

/// No body's own velocity exceeds this, in metres a second.
pub const MAX_SPEED: Fx = Fx::int(50);

const TICKS: i32 = TICKS_PER_SECOND as i32;

/// Walking speed on the ground, in metres a second.
const WALK_SPEED: Fx = Fx::lit("2.6");
/// What walking turns into on leaving the ground.
const WALK_TAKE_OFF_SPEED: Fx = Fx::lit("3.12");
/// Running speed at run rate 1.
const RUN_SPEED: Fx = Fx::int(4);
/// Going backward is this share of walking.
const BACKWARD_FACTOR: Fx = Fx::lit("0.65");
/// The speed of the sidestep animation, in metres a second.
const SIDESTEP_SPEED: Fx = Fx::lit("1.25");
/// A walker's sidestep is this many times as fast as the animation. A runner's also goes by its run rate.
const SIDESTEP_FACTOR: Fx = Fx::lit("1.248");
const MAX_SIDESTEP_FACTOR: Fx = Fx::int(3);
/// How fast a walker turns, in radians a second.
const TURN_SPEED: Fx = Fx::lit("1.5");
const RUN_TURN_FACTOR: Fx = Fx::lit("1.5");

/// Friction spares a body that is leaving its ground faster than this, and a slower body than this stops.
const SLOW: Fx = Fx::lit("0.25");
/// What the usual friction leaves of a velocity after one tick: the 30th root of 0.05.
const USUAL_GLIDE: Fx = Fx::lit("0.9049661471");

/// A sled that is slower than this stops dead, in metres a second.
const SLED_STOPS: Fx = Fx::lit("1.25");
/// A sled that is at least this fast has little friction on a slope.
const SLED_GLIDES: Fx = Fx::lit("2.5");
/// The cosine of 10°, from which on ground counts as a slope for a sled.
const SLED_SLOPE: Fx = Fx::lit("0.984807753");
/// What a gliding sled's friction of 0.2 leaves of a velocity after one tick.
const SLED_GLIDE: Fx = Fx::lit("0.9925894760");

/// How fast a body of scale 1 goes straight ahead on the ground, in metres a second.
pub fn ground_speed(run: bool, run_rate: Fx) -> Fx {
    if run { RUN_SPEED * run_rate } else { WALK_SPEED }
}

/// What a player's axes, or an order, ask of a body's legs.
#[derive(Clone, Copy)]
pub(super) struct Axes {
    forward: Fx,
    sidestep: Fx,
    turn: Fx,
    run: bool,
    run_rate: Fx,
}

impl Axes {
    #[inline]
    pub(super) fn new(input: &InputFrame, run_rate: Fx) -> Self {
        let axis = |value: i16| Fx::int(value.max(-InputFrame::FULL).into()) / i32::from(InputFrame::FULL);
        Self {
            forward: axis(input.forward),
            sidestep: axis(input.sidestep),
            turn: axis(input.turn),
            run: input.run,
            run_rate,
        }
    }

    /// The keys that a body's order holds, each at the order's speed. No body goes faster than at the greatest run rate.
    #[inline]
    pub(super) fn of_steering(steering: &Steering, run_rate: Fx) -> Self {
        let mut axes = Self { forward: Fx::ZERO, sidestep: Fx::ZERO, turn: Fx::ZERO, run: steering.runs, run_rate };
        if let Some(active) = &steering.order {
            let speed = active.order.speed;
            let forward_speed = if speed * axes.rate() > MAX_RUN_RATE { MAX_RUN_RATE / axes.rate() } else { speed };
            (axes.forward, axes.turn) = (forward_speed * i32::from(active.forward), speed * i32::from(active.turn));
        }
        axes
    }

    /// One tick of the steady gait on the ground, at scale 1.
    #[inline]
    pub(super) fn steady_stride(&self) -> Stride {
        let turn = Angle::from_radians(self.turn * TURN_SPEED * self.turn_factor() / TICKS);
        Stride { offset: self.velocity(WALK_SPEED) / TICKS, turn }
    }

    /// The commands of the animated gait. An axis that is pushed part of the way gives that share of its key's speed.
    #[inline]
    pub(super) fn keys(&self) -> Keys {
        let key = |command, speed: Fx| (speed != Fx::ZERO).then_some(Move { command, speed });
        let forward = if self.forward < Fx::ZERO {
            key(Command::Walk, self.forward * BACKWARD_FACTOR * self.rate())
        } else {
            key(if self.run { Command::Run } else { Command::Walk }, self.forward * self.rate())
        };
        let sidestep = key(Command::Sidestep, self.sidestep * self.sidestep_factor());
        [forward, sidestep, key(Command::Turn, self.turn * self.turn_factor())]
    }

    /// The velocity on leaving the ground with `rise` upward, unless that is as good as none.
    pub(super) fn take_off(&self, heading: Angle, rise: Fx) -> Option<Vec3> {
        let local = limited(self.velocity(WALK_TAKE_OFF_SPEED), RUN_SPEED * self.run_rate) + Vec3::vertical(rise);
        (local.max_abs() >= EPSILON).then(|| limited(Rotation::from_heading(heading).apply(local), MAX_SPEED))
    }

    /// The velocity in the body's own space. Forward and sideways motion add without normalising.
    #[inline]
    fn velocity(&self, walk_speed: Fx) -> Vec3 {
        let rate = self.rate();
        let ahead = match (self.forward < Fx::ZERO, self.run) {
            (true, _) => BACKWARD_FACTOR * rate * walk_speed,
            (false, true) => RUN_SPEED * rate,
            (false, false) => walk_speed,
        };
        let aside = self.sidestep_factor() * SIDESTEP_SPEED;
        Vec3::new(self.sidestep * aside, self.forward * ahead, Fx::ZERO)
    }

    #[inline]
    fn rate(&self) -> Fx {
        if self.run { self.run_rate } else { Fx::ONE }
    }

    #[inline]
    fn sidestep_factor(&self) -> Fx {
        (SIDESTEP_FACTOR * self.rate()).min(MAX_SIDESTEP_FACTOR)
    }

    #[inline]
    fn turn_factor(&self) -> Fx {
        if self.run { RUN_TURN_FACTOR } else { Fx::ONE }
    }
}

/// Applies a tick of friction and gravity to the body's velocity, and gives the displacement that it causes.
/// A fall from rest does not move in its first tick.
#[inline]
pub(super) fn coast(body: &mut Body, spec: &BodySpec, gravity: Fx) -> Vec3 {
    integrate(body, (spec.mover.gravity && !body.is_grounded()).then_some(gravity), |_, _| glide(spec.friction))
}

/// [`coast`], for a sled. Gravity acts on the ground too, and friction goes by the speed and the slope.
pub(super) fn sled(body: &mut Body, spec: &BodySpec) -> Vec3 {
    integrate(body, spec.mover.gravity.then_some(GRAVITY), |velocity, ground| {
        if velocity.length_squared() < SLED_STOPS.squared() {
            Fx::ZERO
        } else if velocity.length_squared() >= SLED_GLIDES.squared() && ground.z < SLED_SLOPE {
            SLED_GLIDE
        } else {
            glide(spec.friction)
        }
    })
}

/// `gravity` is `None` if it does not act. `kept` gives the share of a velocity that friction leaves on ground with a normal.
#[inline(always)]
fn integrate(body: &mut Body, gravity: Option<Fx>, kept: impl Fn(Vec3, Vec3) -> Fx) -> Vec3 {
    let gained = Vec3::vertical(gravity.map_or(Fx::ZERO, |gravity| -gravity / TICKS));
    let mut displacement = Vec3::ZERO;
    if body.velocity != Vec3::ZERO {
        let mut velocity = limited(body.velocity, MAX_SPEED);
        let stops = velocity.length_squared() - SLOW.squared() < EPSILON.widen();
        if let Some(ground) = body.contact.filter(|contact| contact.walkable).map(|contact| contact.plane.normal)
            && velocity.dot(ground) < SLOW
        {
            velocity = (velocity - ground * velocity.dot(ground)) * kept(velocity, ground);
        }
        body.velocity = if stops { Vec3::ZERO } else { velocity };
        displacement = (body.velocity + gained / 2) / TICKS;
    }
    body.velocity += gained;
    displacement
}

#[inline]
fn limited(vector: Vec3, most: Fx) -> Vec3 {
    if vector.length_squared() > most.squared() { vector.normalized().unwrap_or_default() * most } else { vector }
}

/// What `friction` leaves of a velocity after one tick.
#[inline]
fn glide(friction: Fx) -> Fx {
    if friction == BodySpec::USUAL_FRICTION {
        return USUAL_GLIDE;
    }
    if friction >= Fx::ONE {
        return Fx::ZERO;
    }
    let after_a_second = |share: Fx| (0..TICKS).fold(Fx::ONE, |left, _| left * share);
    // The 30th root of what is left after a second, found a bit at a time.
    let mut share = Fx::ZERO;
    for bit in (0..=32).rev() {
        let larger = share + Fx::from_bits(1 << bit);
        if after_a_second(larger) <= Fx::ONE - friction {
            share = larger;
        }
    }
    share
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_glide_is_what_the_search_finds() {
        let searched = glide(BodySpec::USUAL_FRICTION + Fx::from_bits(1));
        assert!((searched - USUAL_GLIDE).abs() < Fx::lit("0.00000001"), "{searched}");
        assert!((glide(Fx::lit("0.2")) - SLED_GLIDE).abs() < Fx::lit("0.00000001"));
        assert_eq!([glide(Fx::ZERO), glide(Fx::ONE)], [Fx::ONE, Fx::ZERO]);
    }
}
