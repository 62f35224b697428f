//! The body against an object's sphere.
//!
//! The helpers give `None` where the geometry is degenerate, which always means that the position is refused.

use super::LEAST_REMAINING;
use super::objects::Round;
use super::state::{FOOT, Transition};
use crate::geometry::{Plane, Sphere};
use crate::math::{EPSILON, Fx, Vec3, Wide};
use crate::probe::{CollisionPath, Rule, Sink, Verdict};

impl<S: Sink> Transition<'_, '_, S> {
    /// Tests `ball`, given in the body's landblock. Nothing can stand on the ball of a `creature`.
    pub fn test_sphere(&mut self, round: Round, ball: &Sphere, creature: bool) -> Verdict {
        let apart = ball.radius + self.radius();
        let overlaps =
            |index: &usize| (self.sphere(*index).centre - ball.centre).length_squared() <= (apart - EPSILON).squared();
        let Some(index) = (0..self.sphere_count()).find(overlaps) else { return Verdict::Ok };
        let (now, before) = (self.sphere(FOOT).centre - ball.centre, self.current_centre(index) - ball.centre);
        self.met_round(round, index, self.sphere(index).centre - ball.centre);
        let verdict = match self.path() {
            CollisionPath::Placement | CollisionPath::PushOut | CollisionPath::CheckWalkable => None,
            CollisionPath::StepDown | CollisionPath::Land if creature => Some(Verdict::Ok),
            CollisionPath::StepDown => self.step_down_on_sphere(ball, now, apart),
            CollisionPath::Land => self.land_on_sphere(now, apart),
            CollisionPath::InContact if index != FOOT => before.normalized().map(|normal| self.slide(index, normal)),
            CollisionPath::InContact if self.mover.step_up >= apart - now.z => Some(self.step_up(before)),
            CollisionPath::InContact => before.normalized().map(|normal| self.slide_round_sphere(normal, now)),
            CollisionPath::Airborne if self.viewer => self.clip_to_sphere(before, now, apart),
            CollisionPath::Airborne if index == FOOT => before.normalized().map(|normal| self.begin_landing(normal)),
            CollisionPath::Airborne => before.normalized().map(|normal| {
                self.report(normal);
                Verdict::Collided
            }),
        };
        verdict.unwrap_or(Verdict::Collided)
    }

    /// What would remain of the probe or the fall if the share `undone` were taken back, if that is allowed.
    pub fn remaining_after(&self, undone: Fx) -> Option<Fx> {
        let left = (Fx::ONE - undone).times(self.remaining);
        (LEAST_REMAINING.widen()..self.remaining.widen()).contains(&left).then(|| left.narrow())
    }

    /// Likewise for a probe that is pushed back up by `rise`.
    pub fn remaining_after_rise(&self, rise: Fx) -> Option<Fx> {
        let depth = self.probe_depth * self.remaining;
        self.remaining_after(rise / depth).filter(|_| depth.abs() >= EPSILON)
    }

    fn step_down_on_sphere(&mut self, ball: &Sphere, from_centre: Vec3, apart: Fx) -> Option<Verdict> {
        let height_squared = apart.squared() - from_centre.horizontal().length_squared();
        let rise = Vec3::vertical(height_squared.sqrt() - from_centre.z);
        let remaining = self.remaining_after_rise(rise.z).filter(|_| height_squared >= Wide::ZERO)?;
        let normal = (from_centre + rise) / apart;
        Some(self.rest_on_sphere(Plane::through(ball.centre + normal * ball.radius, normal), rise, remaining))
    }

    fn land_on_sphere(&mut self, from_centre: Vec3, apart: Fx) -> Option<Verdict> {
        let back = -self.motion(FOOT);
        let path = Approach::of(from_centre, back, apart).filter(|path| path.speed_squared >= EPSILON)?;
        // The game compares before it divides, so a long fall takes the other root.
        let far = path.closing + path.root;
        let undone = if far > Fx::ONE { path.closing - path.root } else { far } / path.speed_squared;
        let remaining = self.remaining_after(undone)?;
        let normal = (from_centre + back * undone) / apart;
        let foot = self.sphere(FOOT);
        Some(self.rest_on_sphere(Plane::through(foot.centre - normal * foot.radius, normal), back * undone, remaining))
    }

    fn rest_on_sphere(&mut self, plane: Plane, offset: Vec3, remaining: Fx) -> Verdict {
        if plane.normal.z <= self.allowance {
            Verdict::Ok
        } else {
            self.come_to_rest(Rule::RestOnSphere, plane, offset, remaining)
        }
    }

    fn clip_to_sphere(&mut self, before: Vec3, now: Vec3, apart: Fx) -> Option<Verdict> {
        let motion = self.motion(FOOT);
        let started_clear = before.length_squared() - apart.squared() >= EPSILON.widen();
        let share = Approach::of(before, motion, apart).filter(|_| started_clear)?.first_contact()?;
        let back = motion * (share - Fx::ONE);
        (EPSILON..=Fx::ONE).contains(&share).then(|| {
            self.report(now + back);
            self.shift(back);
            self.acted(Rule::Clip, Verdict::Adjusted)
        })
    }
}

/// The quadratic for when a moving point is a given distance from the origin.
pub(super) struct Approach {
    speed_squared: Fx,
    closing: Fx,
    /// The square root of the discriminant.
    root: Fx,
}

impl Approach {
    /// `None` if the line from `start` along `motion` never comes within `distance`.
    pub fn of(start: Vec3, motion: Vec3, distance: Fx) -> Option<Self> {
        let (speed_squared, closing) = (motion.dot(motion), -motion.dot(start));
        let discriminant =
            closing.squared() - (start.length_squared() - distance.squared()).narrow().times(speed_squared);
        (discriminant >= Wide::ZERO).then(|| Self { speed_squared, closing, root: discriminant.sqrt() })
    }

    /// The least share of the motion, not negative if there is such, at which the point is at that distance.
    pub fn first_contact(&self) -> Option<Fx> {
        let scaled = if self.closing >= self.root { self.closing - self.root } else { self.closing + self.root };
        (self.speed_squared >= EPSILON).then(|| scaled / self.speed_squared)
    }
}
