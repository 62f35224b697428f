//! Sliding along walls, and along the creases where they meet the ground.

use super::state::Transition;
use crate::math::{EPSILON, Vec3, Wide};
use crate::probe::{Rule, Sink};
use crate::query::FOOT;
use crate::tuning::Constant;
use crate::verdict::Verdict;

impl<S: Sink> Transition<'_, '_, S> {
    /// Keeps only the part of sphere `index`'s motion that runs along the surface with `normal`, which may be of any
    /// length. If the surface meets the ground at an angle, that is the part along the line where they meet, the crease.
    #[doc(alias = "slide_sphere")]
    pub fn slide(&mut self, index: usize, normal: Vec3) -> Verdict {
        if normal == Vec3::ZERO {
            let halfway_back = (self.body.accepted_centre(index) - self.body.sphere(index).centre) / 2;
            self.shift(Rule::SlideAlongSurface, halfway_back);
            return self.acted(Rule::SlideAlongSurface, Verdict::Adjusted);
        }
        self.set_collision_normal(normal);
        let (motion, ground) = (self.body.motion(index), self.support.ground_normal());
        if let Some(along) = along_crease(normal, ground, motion) {
            return self.slide_along_crease(along, motion);
        }
        if normal.dot_wide(ground) >= Wide::ZERO {
            return self.slide_along_surface(normal, motion);
        }
        if !motion.is_tiny() {
            self.set_collision_normal(-motion);
        }
        self.acted(Rule::Squeezed, Verdict::Collided)
    }

    /// Slides the foot round a sphere that is too high to climb. `from_centre` leads from that sphere to the foot.
    pub fn slide_round_sphere(&mut self, normal: Vec3, from_centre: Vec3) -> Verdict {
        self.set_collision_normal(normal);
        let (motion, ground) = (self.body.motion(FOOT), self.support.ground_normal());
        if let Some(along) = along_crease(normal, ground, motion) {
            return self.slide_along_crease(along, motion);
        }
        if from_centre.dot_wide(ground) >= Wide::ZERO {
            return self.slide_along_surface(normal, motion);
        }
        self.acted(Rule::Squeezed, Verdict::Collided)
    }

    /// Replaces `motion` with its part `along` a crease. As in the game, a slide of under 14 mm is refused.
    fn slide_along_crease(&mut self, along: Vec3, motion: Vec3) -> Verdict {
        if along.length_squared() < self.trace.constant(Constant::ShortestSlideSquared).widen() {
            return self.acted(Rule::SlideAlongCrease, Verdict::Collided);
        }
        self.shift(Rule::SlideAlongCrease, along - motion);
        self.acted(Rule::SlideAlongCrease, Verdict::Slid)
    }

    /// Takes the part along `normal` out of `motion`.
    fn slide_along_surface(&mut self, normal: Vec3, motion: Vec3) -> Verdict {
        self.shift(Rule::SlideAlongSurface, -normal * normal.dot(motion));
        self.acted(Rule::SlideAlongSurface, Verdict::Slid)
    }
}

/// The part of `motion` along the crease of the surfaces with these normals, unless they are too near parallel to have one.
fn along_crease(wall: Vec3, ground: Vec3, motion: Vec3) -> Option<Vec3> {
    let crease = wall.cross(ground);
    if crease.length_squared() < EPSILON.widen() {
        return None;
    }
    Some(crease * (crease.dot_wide(motion) / crease.dot(crease)))
}
