//! The body against an object's cylinder, whose rim counts as square, not rounded.
//!
//! Wherever the geometry is too degenerate to give a direction, the position is refused.

use super::clip::clip_to_cylinder;
use super::mode::{Descent, Mode};
use super::state::{RestingPlace, Surface, Transition};
use crate::geometry::{Cylinder, Plane};
use crate::math::{EPSILON, Fx, Rotation, Vec3};
use crate::probe::{Rule, Sink, Target};
use crate::query::FOOT;
use crate::verdict::Verdict;

impl<S: Sink> Transition<'_, '_, S> {
    /// Tests `post`, given in the body's landblock, which belongs to an object turned by `rotation`.
    pub fn test_cylinder(&mut self, surface: Surface, post: &Cylinder, rotation: &Rotation) -> Verdict {
        let overlaps = |index| {
            let sphere = self.body.sphere(index);
            post.overlaps_from_above(sphere.centre, self.body.foot_radius()) && post.overlaps_from_the_side(&sphere)
        };
        let first = self.queries.first_sphere_that(overlaps);
        let Some(index) = first.filter(|&index| self.tests_sphere(Target::Cylinder, index)) else { return Verdict::Ok };
        let normal = self.cylinder_normal(post, index);
        self.note_round_overlap(surface, index, normal.unwrap_or_default());

        let foot = self.body.sphere(FOOT);
        let rise_to_top = post.base.z + post.height + foot.radius - foot.centre.z;
        match (self.mode, normal) {
            (Mode::Move, Some(normal)) if self.support.is_airborne() => self.fly_into_cylinder(post, index, normal),
            (Mode::Move, Some(normal)) if index == FOOT && rise_to_top <= self.mover.step_up => {
                // The game turns this normal by the object's rotation, although it is not a local one.
                self.step_up(rotation.apply(normal))
            }
            (Mode::Move, Some(normal)) => self.slide(index, normal),
            (Mode::StepDown { descent, depth }, _) => match descent.remaining_after_rise(depth, rise_to_top) {
                Some(remaining) => self.rest_on_top(post, Vec3::vertical(rise_to_top), remaining),
                None => Verdict::Collided,
            },
            (Mode::Land { descent, .. }, _) => self.land_on_cylinder(post, &descent, rise_to_top),
            (Mode::FindLimit(_), _) => self.limit_by_cylinder(post, index),
            (Mode::Move, None) | (Mode::CheckSupport { .. } | Mode::CheckRoom | Mode::PushOut, _) => Verdict::Collided,
        }
    }

    /// The normal of the side, or of an end, according to where the body's sphere `index` came from.
    #[doc(alias = "normal_of_collision")]
    fn cylinder_normal(&self, post: &Cylinder, index: usize) -> Option<Vec3> {
        let before = self.body.accepted_centre(index);
        if !post.overlaps_from_above(before, self.body.foot_radius()) {
            (before - post.base).horizontal().normalized()
        } else if self.body.sphere(index).centre.z <= before.z {
            Some(Vec3::UP)
        } else {
            Some(-Vec3::UP)
        }
    }

    fn fly_into_cylinder(&mut self, post: &Cylinder, index: usize, normal: Vec3) -> Verdict {
        if self.is_camera() {
            let (start, motion) = (self.body.accepted_sphere(FOOT), self.body.motion(FOOT));
            return match clip_to_cylinder(post, &start, motion, normal) {
                Some(clip) => self.stop_camera(motion * (clip.share - Fx::ONE), clip.normal),
                None => Verdict::Collided,
            };
        }
        self.fly_into_round_shape(index, normal)
    }

    /// Backs a falling foot up to the height of the top, and rests it there if it is then over the top.
    fn land_on_cylinder(&mut self, post: &Cylinder, descent: &Descent, rise_to_top: Fx) -> Verdict {
        let (foot, back) = (self.body.sphere(FOOT), -self.body.motion(FOOT));
        if back.z.abs() < EPSILON {
            return Verdict::Collided;
        }
        let undone = rise_to_top / back.z;
        if !post.overlaps_from_above(foot.centre + back * undone, foot.radius) {
            return Verdict::Ok;
        }
        match descent.remaining_after(undone) {
            Some(remaining) => self.rest_on_top(post, back * undone, remaining),
            None => Verdict::Collided,
        }
    }

    /// Limits a slip by the side, the top or the bottom, whichever sphere `index` was furthest from.
    fn limit_by_cylinder(&mut self, post: &Cylinder, index: usize) -> Verdict {
        let (outward, radius) = (self.body.centre_before(index) - post.base, self.body.sphere(index).radius);
        let beside = outward.horizontal().length() - post.radius - self.body.foot_radius();
        let (above, below) = (outward.z - post.height - radius, -outward.z - radius);
        if beside >= above.max(below) {
            self.set_limit(outward.horizontal().normalized(), beside)
        } else if above >= below {
            self.set_limit(Some(Vec3::UP), above)
        } else {
            self.set_limit(Some(-Vec3::UP), below)
        }
    }

    fn rest_on_top(&mut self, post: &Cylinder, offset: Vec3, remaining: Fx) -> Verdict {
        let plane = Plane { normal: Vec3::UP, d: -(post.base.z + post.height) };
        self.come_to_rest(Rule::RestOnCylinder, RestingPlace::on_round_shape(plane, offset, remaining))
    }
}
