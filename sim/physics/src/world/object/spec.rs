//! What kind of body an object has.

use super::{Gait, Mover};
use crate::math::{EPSILON, Fx};

/// The acceleration of a fall, in metres a second, each second.
pub(crate) const GRAVITY: Fx = Fx::lit("9.8");

/// A body's size, habits and skills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BodySpec {
    /// The body's spheres, step heights and habits, at scale 1.
    pub mover: Mover,
    /// Multiplies the body's size, its step heights and its speed on the ground.
    pub scale: Fx,
    /// Sets the rate at which it starts out running.
    pub run_skill: u16,
    /// Sets how high the body jumps.
    pub jump_skill: u16,
    /// What the body carries, divided by what it can carry. Beyond 1 the body runs and jumps less well, and from 2 on
    /// it cannot jump.
    pub burden: Fx,
    /// The share of the body's own velocity that it loses in a second on the ground.
    pub friction: Fx,
    /// How the body's keys become motion.
    pub gait: Gait,
}

/// A number of a [`BodySpec`] is outside its limits.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a body's {name} must be from {least} to {most}, not {value}")]
pub struct SpecError {
    name: &'static str,
    value: Fx,
    least: Fx,
    most: Fx,
}

impl Default for BodySpec {
    /// The game's human, with no run skill and a jump skill of 300.
    fn default() -> Self {
        Self::HUMAN
    }
}

impl BodySpec {
    pub(crate) const HUMAN: Self = Self {
        mover: Mover::HUMAN,
        scale: Fx::ONE,
        run_skill: 0,
        jump_skill: 300,
        burden: Fx::ZERO,
        friction: Self::USUAL_FRICTION,
        gait: Gait::Steady,
    };
    pub(crate) const USUAL_FRICTION: Fx = Fx::lit("0.95");

    /// Checks the limits within which a tick is sure to be quick and exact.
    ///
    /// # Errors
    /// Names the first number that is outside them.
    pub fn validate(&self) -> Result<(), SpecError> {
        let within = |name, value: Fx, least, most| {
            if (least..=most).contains(&value) { Ok(()) } else { Err(SpecError { name, value, least, most }) }
        };
        let (zero, largest) = (Fx::ZERO, Fx::int(100));
        within("scale", self.scale, const { Fx::lit("0.05") }, Fx::int(20))?;
        within("burden", self.burden, zero, largest)?;
        within("friction", self.friction, zero, Fx::ONE)?;
        within("elasticity", self.mover.elasticity, zero, const { Fx::lit("0.1") })?;
        within("step-up height", self.mover.step_up, zero, largest)?;
        within("step-down height", self.mover.step_down, zero, largest)?;
        for sphere in [self.mover.foot].into_iter().chain(self.mover.head) {
            within("radius", sphere.radius, zero, largest)?;
            within("radius, once scaled,", sphere.radius * self.scale, const { Fx::lit("0.02") }, Fx::int(12))?;
            sphere
                .centre
                .to_array()
                .into_iter()
                .try_for_each(|part| within("sphere's centre", part, -largest, largest))?;
        }
        Ok(())
    }

    /// The mover at this scale.
    #[inline]
    pub fn scaled_mover(&self) -> Mover {
        if self.scale == Fx::ONE { self.mover } else { self.mover.scaled(self.scale) }
    }

    /// How many times 4 m/s the body's skill lets it run.
    pub fn run_rate(&self) -> Fx {
        // The game singles out this one skill.
        if self.run_skill == 800 {
            return const { Fx::lit("4.5") };
        }
        let skill = i32::from(self.run_skill);
        Fx::ONE + const { Fx::lit("2.75") } * self.load_factor() * skill / (skill + 200)
    }

    /// The body's upward speed at the start of a jump with `power` from 0 to 1.
    pub fn jump_speed(&self, power: Fx) -> Fx {
        let skill = i32::from(self.jump_skill);
        let best = const { Fx::lit("22.2") } * skill / (skill + 1300) + const { Fx::lit("0.05") };
        let height = (self.load_factor() * power.min(Fx::ONE) * best).max(const { Fx::lit("0.35") });
        if power < EPSILON { Fx::ZERO } else { (GRAVITY * 2).times(height).sqrt() }
    }

    /// Whether the body carries so much that the game lets it neither charge a jump nor make one.
    pub(crate) fn is_overburdened(&self) -> bool {
        self.load_factor() == Fx::ZERO
    }

    fn load_factor(&self) -> Fx {
        (Fx::int(2) - self.burden).clamp(Fx::ZERO, Fx::ONE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn near(value: Fx, expected: &str) -> bool {
        (value - Fx::lit(expected)).abs() < Fx::lit("0.0001")
    }

    #[test]
    fn run_rate_heeds_burden_and_singles_out_skill_800() {
        let rate =
            |run_skill, burden| BodySpec { run_skill, burden: Fx::lit(burden), ..BodySpec::default() }.run_rate();
        assert_eq!(
            [rate(0, "0"), rate(200, "1"), rate(200, "1.5"), rate(200, "3")],
            ["1", "2.375", "1.6875", "1"].map(Fx::lit)
        );
        assert_eq!(rate(800, "0"), Fx::lit("4.5"));
        assert!(near(rate(801, "0"), "3.20055"));
    }

    #[test]
    fn jumps_have_a_least_height_but_need_some_power() {
        let speed = |power| BodySpec::default().jump_speed(Fx::lit(power));
        assert!(near(speed("1"), "9.08653") && near(speed("0.01"), "2.61916"));
        assert_eq!(speed("0"), Fx::ZERO);
    }
}
