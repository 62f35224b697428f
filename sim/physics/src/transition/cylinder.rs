//! The body against an object's cylinder, whose rim counts as square, not rounded.
//!
//! The helpers give `None` where the geometry is degenerate, which always means that the position is refused.

use super::objects::Round;
use super::sphere::Approach;
use super::state::{FOOT, Transition};
use crate::geometry::{Cylinder, Plane};
use crate::math::{EPSILON, Fx, Rotation, Vec3};
use crate::probe::{CollisionPath, Rule, Sink, Verdict};

impl<S: Sink> Transition<'_, '_, S> {
    /// Tests `post`, given in the body's landblock, which belongs to an object turned by `rotation`.
    pub fn test_cylinder(&mut self, round: Round, post: &Cylinder, rotation: &Rotation) -> Verdict {
        let overlaps = |index: &usize| {
            let (sphere, centre) = (self.sphere(*index), self.sphere(*index).centre - post.base);
            self.is_over(post, centre) && is_level_with(post, centre, sphere.radius)
        };
        let Some(index) = (0..self.sphere_count()).find(overlaps) else { return Verdict::Ok };
        let normal = self.cylinder_normal(post, index);
        self.met_round(round, index, normal.unwrap_or_default());
        let rise = post.base.z + post.height + self.radius() - self.sphere(FOOT).centre.z;
        let verdict = match self.path() {
            CollisionPath::Placement | CollisionPath::PushOut | CollisionPath::CheckWalkable => None,
            CollisionPath::StepDown => {
                self.remaining_after_rise(rise).map(|left| self.rest_on_top(post, Vec3::vertical(rise), left))
            }
            CollisionPath::Land => self.land_on_cylinder(post, rise),
            CollisionPath::InContact if index != FOOT || self.mover.step_up < rise => {
                normal.map(|normal| self.slide(index, normal))
            }
            // The game turns this normal by the object's rotation, although it is not a local one.
            CollisionPath::InContact => normal.map(|normal| self.step_up(rotation.apply(normal))),
            CollisionPath::Airborne if self.viewer => normal.and_then(|normal| self.clip_to_cylinder(post, normal)),
            CollisionPath::Airborne if index == FOOT => normal.map(|normal| self.begin_landing(normal)),
            CollisionPath::Airborne => normal.map(|normal| {
                self.report(normal);
                Verdict::Collided
            }),
        };
        verdict.unwrap_or(Verdict::Collided)
    }

    /// Whether a sphere at `from_base` overlaps the cylinder as seen from above.
    #[inline]
    fn is_over(&self, post: &Cylinder, from_base: Vec3) -> bool {
        from_base.horizontal().length_squared() <= (post.radius + self.radius() - EPSILON).squared()
    }

    /// The normal of the side, or of an end, according to where the sphere came from.
    fn cylinder_normal(&self, post: &Cylinder, index: usize) -> Option<Vec3> {
        let before = self.current_centre(index) - post.base;
        if !self.is_over(post, before) {
            before.horizontal().normalized()
        } else if self.sphere(index).centre.z <= self.current_centre(index).z {
            Some(Vec3::UP)
        } else {
            Some(-Vec3::UP)
        }
    }

    fn rest_on_top(&mut self, post: &Cylinder, offset: Vec3, remaining: Fx) -> Verdict {
        self.come_to_rest(
            Rule::RestOnCylinder,
            Plane { normal: Vec3::UP, d: -(post.base.z + post.height) },
            offset,
            remaining,
        )
    }

    fn land_on_cylinder(&mut self, post: &Cylinder, rise: Fx) -> Option<Verdict> {
        let back = -self.motion(FOOT);
        if back.z.abs() < EPSILON {
            return None;
        }
        let undone = rise / back.z;
        if !self.is_over(post, self.sphere(FOOT).centre - post.base + back * undone) {
            return Some(Verdict::Ok);
        }
        self.remaining_after(undone).map(|left| self.rest_on_top(post, back * undone, left))
    }

    fn clip_to_cylinder(&mut self, post: &Cylinder, normal: Vec3) -> Option<Verdict> {
        let (start, motion, radius) = (self.current_centre(FOOT) - post.base, self.motion(FOOT), self.radius());
        let apart = post.radius + radius;
        let to_end = || {
            (motion.z.abs() >= EPSILON).then(
                || if motion.z > Fx::ZERO { -radius - start.z } else { post.height + radius - start.z } / motion.z,
            )
        };
        let to_side = Approach::of(start.horizontal(), motion.horizontal(), apart);
        let on_side = |share: Fx| (share, (start + motion * share).horizontal() / apart);
        let (share, normal) = if normal.z != Fx::ZERO {
            (to_end()?, normal)
        } else if is_level_with(post, start, radius) || motion.z.abs() <= EPSILON {
            on_side(to_side?.first_contact()?)
        } else {
            // It came from beside and from above or below, so it may have met an end or the side.
            let share = to_end()?;
            if (start + motion * share).horizontal().length_squared() < apart.squared() {
                (share, if motion.z > Fx::ZERO { -Vec3::UP } else { Vec3::UP })
            } else {
                let moves_across = motion.horizontal().length_squared() >= EPSILON.widen();
                on_side(to_side.map_or(moves_across.then_some(share), |path| path.first_contact())?)
            }
        };
        (Fx::ZERO..=Fx::ONE).contains(&share).then(|| {
            self.shift(motion * (share - Fx::ONE));
            self.report(normal);
            self.acted(Rule::Clip, Verdict::Adjusted)
        })
    }
}

/// Whether a sphere at `from_base` overlaps the cylinder as seen from the side.
#[inline]
fn is_level_with(post: &Cylinder, from_base: Vec3, radius: Fx) -> bool {
    (post.height / 2 - from_base.z).abs() <= post.height / 2 + radius - EPSILON
}
