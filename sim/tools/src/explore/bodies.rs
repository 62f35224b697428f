//! Seeded kinds of body, for an exploration that varies its walkers.

use doorstep_physics::geometry::Sphere;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::BodySpec;
use doorstep_physics::transition::Mover;

use doorstep_replay::Rng;
use doorstep_script::with_settings_of;

/// A body that differs from the default in some of its settings, and has those of `given` that are not the default.
///
/// It always falls, and its spheres are always upright: a body that floats, or that can turn into a wall, is stuck or
/// overlaps under any rules.
pub fn varied_body(given: BodySpec, rng: &mut Rng) -> BodySpec {
    let mut spec = BodySpec::default();
    let mover = &mut spec.mover;
    if rng.one_in(2) {
        let radius = hundredths(rng, 15, 60);
        let head_radius = if rng.one_in(3) { radius * hundredths(rng, 60, 100) } else { radius };
        mover.foot = Sphere { centre: Vec3::vertical(radius), radius };
        let neck = radius * hundredths(rng, 80, 300);
        mover.head = Some(Sphere { centre: Vec3::vertical(radius + neck), radius: head_radius });
    }
    if rng.one_in(4) {
        mover.head = None;
    }
    // No body is to be the default again.
    if rng.one_in(3) || *mover == Mover::HUMAN {
        mover.step_up = hundredths(rng, 5, 150);
    }
    if rng.one_in(3) {
        mover.step_down = hundredths(rng, 5, 400);
    }
    if rng.one_in(6) {
        mover.elasticity = hundredths(rng, 0, 10);
    }
    mover.edge_slide = !rng.one_in(5);
    mover.free_rotation = !rng.one_in(6);
    mover.inelastic = rng.one_in(6);
    mover.ethereal = rng.one_in(8);
    if rng.one_in(3) {
        spec.scale = hundredths(rng, 40, 160);
    }
    if rng.one_in(3) {
        spec.jump_skill = rng.below(800) as u16;
    }
    if rng.one_in(6) {
        spec.burden = hundredths(rng, 100, 220);
    }
    if rng.one_in(6) {
        spec.friction = hundredths(rng, 30, 100);
    }
    let spec = with_settings_of(spec, given);
    // A given size can take a drawn one beyond the limits.
    if spec.validate().is_ok() { spec } else { given }
}

/// From `least` to `most` hundredths, so that a script says it briefly.
fn hundredths(rng: &mut Rng, least: i32, most: i32) -> Fx {
    let count = i64::from(least) + i64::from(rng.below((most - least + 1) as u32));
    // To the nearest, as a script's decimals are read.
    Fx::from_bits((Fx::ONE.to_bits() * count + 50) / 100)
}
