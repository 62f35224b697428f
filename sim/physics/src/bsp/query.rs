//! What a sphere meets in a tree. Everything is in the tree's own space.

use std::ops::ControlFlow::{self, Break, Continue};

use super::shortcut::Queue;
use super::sieve::Mask;
use super::{Node, Tree};
use crate::geometry::{Polygon, Sphere};
use crate::math::{EPSILON, Fx, MOTION_MARGIN, Vec3};

/// The least share of its motion that may remain once a polygon has pushed a sphere back. It is negative because a
/// sphere may be lifted above where it started.
const MIN_REMAINING: Fx = Fx::lit("-0.5");

/// How a moving sphere meets a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch<'t> {
    /// It overlaps this polygon and moves into its front.
    Hit(&'t Polygon),
    /// It hits nothing, but overlaps this polygon while moving along or away from it.
    Graze(&'t Polygon),
}

impl<'t> Touch<'t> {
    /// The polygon hit or grazed.
    #[inline]
    pub fn polygon(self) -> &'t Polygon {
        let (Self::Hit(polygon) | Self::Graze(polygon)) = self;
        polygon
    }
}

/// Where a sphere comes to rest when backed out of the ground along its motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rest<'t> {
    /// What it rests on.
    pub polygon: &'t Polygon,
    /// Its centre there.
    pub centre: Vec3,
    /// The share of the motion that is still in force.
    pub remaining: Fx,
}

/// A sphere, and the polygons of a tree that it may overlap.
#[derive(Clone, Copy)]
struct Candidates {
    sphere: Sphere,
    polygons: Mask,
}

impl Tree {
    /// The first polygon in visit order that the sphere hits or, failing that, the last that it grazes.
    /// Its `motion` is asked for only if it overlaps any.
    #[inline(always)]
    pub fn touch(&self, sphere: &Sphere, motion: impl Fn() -> Vec3) -> Option<Touch<'_>> {
        let mut graze = None;
        let hit = self.find_among(sphere, Mask::MAX, |polygon| {
            graze = Some(polygon);
            polygon.plane().normal.dot(motion()) < -MOTION_MARGIN
        });
        hit.map(Touch::Hit).or(graze.map(Touch::Graze))
    }

    /// Backs the sphere along `motion` out of each polygon that it overlaps whose normal has more than `min_normal_z`
    /// along `up`, for as long as that lowers the share of the motion that remains.
    #[inline(always)]
    pub fn find_rest(
        &self,
        sphere: &Sphere,
        motion: impl FnOnce() -> Vec3,
        up: Vec3,
        min_normal_z: Fx,
        remaining: Fx,
    ) -> Option<Rest<'_>> {
        let ground = self.possible_ground(up, min_normal_z);
        let queue = self.foresee(sphere, ground);
        if queue == Some(Queue::EMPTY) {
            return None;
        }
        let motion = motion();
        let push = |polygon, before: Option<Rest>| {
            let (centre, remaining) = before.map_or((sphere.centre, remaining), |it| (it.centre, it.remaining));
            back_out(polygon, &Sphere { centre, ..*sphere }, motion, remaining)
                .filter(|_| polygon.plane().normal.dot(up) > min_normal_z)
        };
        if let Some(rest) = queue.and_then(|queue| self.rest_as_foreseen(queue, sphere.radius, ground, push)) {
            return rest;
        }
        let mut rest = None;
        let _ = self.visit(0, &mut self.candidates(*sphere, ground), &mut |polygon, candidates| {
            if let Some(found) = push(polygon, rest) {
                *candidates = self.candidates(Sphere { centre: found.centre, ..*sphere }, ground);
                rest = Some(found);
            }
            Continue(())
        });
        rest
    }

    /// Lets each polygon of `queue` `push` the sphere in its turn. It gives up if that takes the sphere into any other,
    /// since the descent may or may not have passed that one by.
    #[inline(always)]
    fn rest_as_foreseen<'t>(
        &'t self,
        mut queue: Queue,
        radius: Fx,
        ground: Mask,
        push: impl Fn(&'t Polygon, Option<Rest<'t>>) -> Option<Rest<'t>>,
    ) -> Option<Option<Rest<'t>>> {
        let mut rest = None;
        while let Some(index) = queue.next() {
            if let Some(found) = push(&self.polygons[index], rest) {
                let now = self.foresee(&Sphere { centre: found.centre, radius }, ground)?;
                if !{ now }.all(|index| { queue }.any(|ahead| ahead == index)) {
                    return None;
                }
                (queue, rest) = (now, Some(found));
            }
        }
        Some(rest)
    }

    /// A walkable polygon that the sphere overlaps and that lies under its centre, give or take half its radius.
    pub fn find_support(&self, sphere: &Sphere, up: Vec3, min_normal_z: Fx) -> Option<&Polygon> {
        self.find_among(sphere, self.possible_ground(up, min_normal_z), |polygon| {
            polygon.plane().normal.dot(up) > min_normal_z && polygon.supports(sphere.centre, sphere.radius / 2, up)
        })
    }

    /// The first polygon in visit order that the sphere overlaps.
    #[inline(always)]
    pub fn first_overlap(&self, sphere: &Sphere) -> Option<&Polygon> {
        self.find_among(sphere, Mask::MAX, |_| true)
    }

    /// Offers `accept` each `wanted` polygon that the sphere overlaps, in visit order, until it takes one.
    /// A polygon that several leaves list may be offered once for each.
    pub fn find_overlap<'t>(
        &'t self,
        sphere: &Sphere,
        wanted: impl Fn(&Polygon) -> bool,
        mut accept: impl FnMut(&'t Polygon) -> bool,
    ) -> Option<&'t Polygon> {
        self.find_among(sphere, Mask::MAX, |polygon| wanted(polygon) && accept(polygon))
    }

    #[inline(always)]
    fn find_among<'t>(
        &'t self,
        sphere: &Sphere,
        among: Mask,
        mut accept: impl FnMut(&'t Polygon) -> bool,
    ) -> Option<&'t Polygon> {
        if let Some(queue) = self.foresee(sphere, among) {
            for index in queue {
                if accept(&self.polygons[index]) {
                    return Some(&self.polygons[index]);
                }
            }
            return None;
        }
        let mut offer = |polygon, _: &mut _| if accept(polygon) { Break(polygon) } else { Continue(()) };
        self.visit(0, &mut self.candidates(*sphere, among), &mut offer).break_value()
    }

    /// The polygons that may have a normal with more than `min_normal_z` along `up`.
    #[inline(always)]
    fn possible_ground(&self, up: Vec3, min_normal_z: Fx) -> Mask {
        if up.horizontal() == Vec3::ZERO && up.z > Fx::ZERO && min_normal_z >= Fx::ZERO {
            self.facing_up
        } else {
            Mask::MAX
        }
    }

    fn candidates(&self, sphere: Sphere, among: Mask) -> Candidates {
        Candidates { sphere, polygons: self.sieve.near_sphere(&sphere) & among }
    }

    /// Calls `each` with the polygons below a node that the sphere overlaps, in visit order. It may move the sphere: later
    /// tests see that, but a plane already found straddled still leads both ways.
    fn visit<'t>(
        &'t self,
        mut index: u32,
        candidates: &mut Candidates,
        each: &mut dyn FnMut(&'t Polygon, &mut Candidates) -> ControlFlow<&'t Polygon>,
    ) -> ControlFlow<&'t Polygon> {
        loop {
            let node = &self.nodes[index as usize];
            if self.below[index as usize] & candidates.polygons == 0 || !candidates.sphere.meets(node.bound()) {
                return Continue(());
            }
            match node {
                Node::Split { plane, front, back, .. } => {
                    let (height, reach) =
                        (plane.distance(candidates.sphere.centre), candidates.sphere.radius - EPSILON);
                    let next = if height >= reach {
                        front
                    } else {
                        if height > -reach
                            && let Some(front) = front
                        {
                            self.visit(*front, candidates, each)?;
                        }
                        back
                    };
                    let Some(next) = next else { return Continue(()) };
                    index = *next;
                }
                Node::Leaf { polygons, .. } => {
                    for &listed in polygons {
                        let polygon = &self.polygons[usize::from(listed)];
                        if self.sieve.bit(listed) & candidates.polygons != 0 && polygon.overlaps(&candidates.sphere) {
                            each(polygon, candidates)?;
                        }
                    }
                    return Continue(());
                }
            }
        }
    }
}

/// Moves the sphere back along `motion` until it just touches the polygon's plane, unless that would leave no less
/// than `remaining` of the motion, or less than [`MIN_REMAINING`].
#[inline]
fn back_out<'t>(polygon: &'t Polygon, sphere: &Sphere, motion: Vec3, remaining: Fx) -> Option<Rest<'t>> {
    let (height, rate) = (polygon.plane().distance(sphere.centre), polygon.plane().normal.dot(motion));
    if rate.abs() <= EPSILON {
        return None;
    }
    let overshoot = if rate < Fx::ZERO { height - sphere.radius } else { -sphere.radius - height };
    let undone = overshoot / rate;
    let left = (Fx::ONE - undone) * remaining;
    (MIN_REMAINING..remaining).contains(&left).then(|| Rest {
        polygon,
        centre: sphere.centre - motion * undone,
        remaining: left,
    })
}
