//! The body against a sphere of an object, of a character or of another body.
//!
//! Wherever the geometry is too degenerate to give a direction, the position is refused.

use super::approach::Approach;
use super::clip::clip_to_sphere;
use super::mode::{Descent, Mode};
use super::state::{RestingPlace, Surface, Transition};
use crate::geometry::{Plane, Sphere};
use crate::math::{EPSILON, Fx, Vec3, Wide};
use crate::probe::{Rule, Sink, Target};
use crate::query::FOOT;
use crate::verdict::Verdict;

impl<S: Sink> Transition<'_, '_, S> {
    /// Tests `ball`, given in the body's landblock.
    #[doc(alias = "intersects_sphere")]
    pub fn test_sphere(&mut self, surface: Surface, ball: &Sphere) -> Verdict {
        let Some(index) = self.find_overlap_with(surface, ball) else { return Verdict::Ok };
        let foot = self.body.sphere(FOOT);
        match self.mode {
            Mode::Move if self.support.is_airborne() => self.fly_into_sphere(ball, index),
            Mode::Move => self.walk_into_sphere(ball, index),
            Mode::StepDown { descent, depth } => self.rest_on_sphere(&descent, step_down(ball, &foot, &descent, depth)),
            Mode::Land { descent, .. } => {
                self.rest_on_sphere(&descent, land(ball, &foot, &descent, self.body.motion(FOOT)))
            }
            Mode::FindLimit(_) => {
                let outward = self.body.centre_before(index) - ball.centre;
                self.set_limit(outward.normalized(), outward.length() - ball.radius - foot.radius)
            }
            Mode::CheckSupport { .. } | Mode::CheckRoom | Mode::PushOut => Verdict::Collided,
        }
    }

    /// Tests a sphere of a character or of another body. It is in the way like any other, but nothing can stand on it.
    pub fn test_creature(&mut self, surface: Surface, ball: &Sphere) -> Verdict {
        if matches!(self.mode, Mode::StepDown { .. } | Mode::Land { .. }) {
            self.find_overlap_with(surface, ball);
            return Verdict::Ok;
        }
        self.test_sphere(surface, ball)
    }

    /// Notes and gives the first of the body's spheres that overlaps `ball`. As in the game, both have the foot's radius.
    fn find_overlap_with(&mut self, surface: Surface, ball: &Sphere) -> Option<usize> {
        let reach_squared = (ball.radius + self.body.foot_radius() - EPSILON).squared();
        let body = &self.body;
        let outward = |index| body.sphere(index).centre - ball.centre;
        let overlaps = |index| outward(index).length_squared() <= reach_squared;
        let index =
            self.queries.first_sphere_that(overlaps).filter(|&index| self.tests_sphere(Target::Sphere, index))?;
        self.note_round_overlap(surface, index, outward(index));
        Some(index)
    }

    /// A body on the ground steps up onto a ball that is low enough, and slides round any other.
    fn walk_into_sphere(&mut self, ball: &Sphere, index: usize) -> Verdict {
        let foot = self.body.sphere(FOOT);
        let (to_foot, came_from) = (foot.centre - ball.centre, self.body.accepted_centre(index) - ball.centre);
        let rise_to_top = ball.radius + foot.radius - to_foot.z;
        if index == FOOT && rise_to_top <= self.mover.step_up {
            // The game does not normalise this direction.
            return self.step_up(came_from);
        }
        let Some(normal) = came_from.normalized() else { return Verdict::Collided };
        if index == FOOT { self.slide_round_sphere(normal, to_foot) } else { self.slide(index, normal) }
    }

    fn fly_into_sphere(&mut self, ball: &Sphere, index: usize) -> Verdict {
        if self.is_camera() {
            let motion = self.body.motion(FOOT);
            let Some(share) = clip_to_sphere(ball, &self.body.accepted_sphere(FOOT), motion) else {
                return Verdict::Collided;
            };
            let back = motion * (share - Fx::ONE);
            return self.stop_camera(back, self.body.sphere(FOOT).centre + back - ball.centre);
        }
        match (self.body.accepted_centre(index) - ball.centre).normalized() {
            Some(normal) => self.fly_into_round_shape(index, normal),
            None => Verdict::Collided,
        }
    }

    /// Puts the foot at its resting `place` on a ball, unless the ball is too steep there. With no place, the trial is refused.
    fn rest_on_sphere(&mut self, descent: &Descent, place: Option<RestingPlace>) -> Verdict {
        match place {
            Some(place) if place.plane.normal.z <= descent.min_ground_normal_z => Verdict::Ok,
            Some(place) => self.come_to_rest(Rule::RestOnSphere, place),
            None => Verdict::Collided,
        }
    }
}

/// Raises a foot that was lowered by `depth` straight up onto `ball`.
fn step_down(ball: &Sphere, foot: &Sphere, descent: &Descent, depth: Fx) -> Option<RestingPlace> {
    let (to_foot, touching_distance) = (foot.centre - ball.centre, ball.radius + foot.radius);
    let height_squared = touching_distance.squared() - to_foot.horizontal().length_squared();
    if height_squared < Wide::ZERO {
        return None;
    }
    let rise = Vec3::vertical(height_squared.sqrt() - to_foot.z);
    let remaining = descent.remaining_after_rise(depth, rise.z)?;
    let normal = (to_foot + rise) / touching_distance;
    Some(RestingPlace::on_round_shape(Plane::through(ball.centre + normal * ball.radius, normal), rise, remaining))
}

/// Backs a falling foot along its `motion` until it just touches `ball`.
#[doc(alias = "land_on_sphere")]
fn land(ball: &Sphere, foot: &Sphere, descent: &Descent, motion: Vec3) -> Option<RestingPlace> {
    let (to_foot, touching_distance) = (foot.centre - ball.centre, ball.radius + foot.radius);
    let back = -motion;
    let undone = Approach::of(to_foot, back, touching_distance)?.exit()?;
    let remaining = descent.remaining_after(undone)?;
    let normal = (to_foot + back * undone) / touching_distance;
    // As in the game, the plane goes under the foot where it is, not where it comes to rest.
    let plane = Plane::through(foot.centre - normal * foot.radius, normal);
    Some(RestingPlace::on_round_shape(plane, back * undone, remaining))
}
