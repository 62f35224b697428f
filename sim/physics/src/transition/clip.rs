//! How far the camera gets before it touches a shape.
//!
//! Each function takes the camera's sphere at the start of its motion, and gives the share of the motion that is clear.
//! `None` means that no point of contact was found, so the whole motion is refused.

use super::approach::Approach;
use crate::bsp::{Touch, Tree};
use crate::geometry::{Cylinder, Polygon, Sphere};
use crate::math::{EPSILON, Fx, MOTION_MARGIN, Vec3};

/// How many positions are tried in the search for the point of contact with a tree.
const MAX_TESTS: u32 = 15;
/// The search for the point of contact ends when it is known to within this share of the motion.
const PRECISION: Fx = Fx::lit("0.02");

/// Where the camera touches a cylinder.
pub(super) struct Clip {
    pub share: Fx,
    pub normal: Vec3,
}

/// Backs off first to the plane of `touched` and of each further polygon in the way, and then bisects.
pub(super) fn clip_to_tree<'t>(tree: &'t Tree, mut touched: &'t Polygon, start: &Sphere, motion: Vec3) -> Option<Fx> {
    let moves_into = |polygon: &Polygon| polygon.plane().normal.dot(motion) < -MOTION_MARGIN;
    let blocker_at = |share: Fx| match tree.touch(&start.moved(motion * share), moves_into) {
        Some(Touch::Hit(polygon)) => Some(polygon),
        _ => None,
    };
    let (mut clear, mut blocked) = (Fx::ZERO, Fx::ONE);
    let mut tests = 0;
    loop {
        let share = share_before_plane(touched, start, motion);
        if share == Fx::ONE {
            break;
        }
        let Some(blocker) = blocker_at(share) else {
            clear = share;
            break;
        };
        touched = blocker;
        blocked = share;
        tests += 1;
        if tests == MAX_TESTS {
            return None;
        }
    }
    for _ in tests..MAX_TESTS {
        let middle = (clear + blocked) / 2;
        if blocker_at(middle).is_some() {
            blocked = middle;
        } else {
            clear = middle;
        }
        if blocked - clear < PRECISION {
            break;
        }
    }
    Some(clear)
}

/// The share of `motion` after which `sphere` touches the polygon's plane; 1 if it already does.
fn share_before_plane(polygon: &Polygon, sphere: &Sphere, motion: Vec3) -> Fx {
    let (height, rate) = (polygon.plane().distance(sphere.centre), polygon.plane().normal.dot(motion));
    if height.abs() < sphere.radius {
        return Fx::ONE;
    }
    if rate.abs() < EPSILON {
        return Fx::ZERO;
    }
    let touching_height = if height < Fx::ZERO { -sphere.radius } else { sphere.radius };
    (touching_height - height) / rate
}

pub(super) fn clip_to_sphere(ball: &Sphere, start: &Sphere, motion: Vec3) -> Option<Fx> {
    let (from_centre, touching_distance) = (start.centre - ball.centre, ball.radius + start.radius);
    if from_centre.length_squared() - touching_distance.squared() < EPSILON.widen() {
        return None;
    }
    let share = Approach::of(from_centre, motion, touching_distance)?.first_contact()?;
    (EPSILON..=Fx::ONE).contains(&share).then_some(share)
}

/// `normal` is vertical if the camera comes from over or under the cylinder, and level if from beside it.
pub(super) fn clip_to_cylinder(post: &Cylinder, start: &Sphere, motion: Vec3, normal: Vec3) -> Option<Clip> {
    let (from_base, touching_distance) = (start.centre - post.base, post.radius + start.radius);
    let off_axis = |share: Fx| (from_base + motion * share).horizontal();
    let on_side = |share: Fx| Clip { share, normal: off_axis(share) / touching_distance };
    let to_side = Approach::of(from_base.horizontal(), motion.horizontal(), touching_distance);

    let clip = if normal.z != Fx::ZERO {
        Clip { share: share_before_end(post, start, motion)?, normal }
    } else if post.overlaps_from_the_side(start) || motion.z.abs() <= EPSILON {
        on_side(to_side?.first_contact()?)
    } else {
        // It comes from beside and also from above or below, so it may meet an end or the side.
        let share = share_before_end(post, start, motion)?;
        if off_axis(share).length_squared() < touching_distance.squared() {
            Clip { share, normal: if motion.z > Fx::ZERO { -Vec3::UP } else { Vec3::UP } }
        } else if let Some(to_side) = to_side {
            on_side(to_side.first_contact()?)
        } else if motion.horizontal().length_squared() >= EPSILON.widen() {
            on_side(share)
        } else {
            return None;
        }
    };
    (Fx::ZERO..=Fx::ONE).contains(&clip.share).then_some(clip)
}

/// The share of `motion` after which `sphere` touches the plane of the end that it moves toward.
fn share_before_end(post: &Cylinder, sphere: &Sphere, motion: Vec3) -> Option<Fx> {
    if motion.z.abs() < EPSILON {
        return None;
    }
    let above_base = if motion.z > Fx::ZERO { -sphere.radius } else { post.height + sphere.radius };
    Some((post.base.z + above_base - sphere.centre.z) / motion.z)
}
