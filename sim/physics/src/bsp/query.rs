//! What a sphere meets in a tree. Everything is in the tree's own space.

use std::ops::ControlFlow::{self, Break, Continue};

use super::shortcut::Queue;
use super::sieve::Mask;
use super::{Node, Sifted, Tree};
use crate::geometry::{Polygon, Sphere};
use crate::math::{EPSILON, Fx, MOTION_MARGIN, Vec3, mark_unlikely};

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
    /// Looks up what is near a sphere, for the queries that follow.
    #[inline(always)]
    pub fn sift(&self, sphere: Sphere) -> Sifted {
        self.sieve.sift(sphere)
    }

    /// The first polygon in visit order that the sphere hits or, failing that, the last that it grazes.
    /// Its `motion` is asked for only if it overlaps any.
    #[inline(always)]
    pub fn touch(&self, sifted: &Sifted, motion: impl Fn() -> Vec3) -> Option<Touch<'_>> {
        let Some(queue) = self.foresee(&sifted.sphere, sifted.near.polygons) else {
            return self.touch_by_descent(*sifted, motion());
        };
        if queue == Queue::EMPTY {
            return None;
        }
        let (motion, mut graze) = (motion(), None);
        for polygon in queue.map(|index| &self.polygons[index]) {
            if is_closing(polygon, motion) {
                return Some(Touch::Hit(polygon));
            }
            graze = Some(Touch::Graze(polygon));
        }
        graze
    }

    #[cold]
    fn touch_by_descent(&self, Sifted { sphere, near }: Sifted, motion: Vec3) -> Option<Touch<'_>> {
        let mut graze = None;
        let hit = self.visit(0, &mut Candidates { sphere, polygons: near.polygons }, &mut |polygon, _| {
            graze = Some(Touch::Graze(polygon));
            if is_closing(polygon, motion) { Break(polygon) } else { Continue(()) }
        });
        hit.break_value().map(Touch::Hit).or(graze)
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
        let queue = self.foresee(sphere, self.near(sphere, ground));
        if queue == Some(Queue::EMPTY) {
            return None;
        }
        let motion = motion();
        let start = || Backing { sphere: *sphere, remaining, polygon: None, motion, up, min_normal_z };
        let mut backing = start();
        if !queue.is_some_and(|queue| self.back_out_as_foreseen(&mut backing, queue, ground)) {
            backing = self.back_out_by_descent(start(), ground);
        }
        Some(Rest { polygon: backing.polygon?, centre: backing.sphere.centre, remaining: backing.remaining })
    }

    /// Lets each polygon of `queue` push the sphere in its turn. It fails if that takes the sphere into any other,
    /// since the descent may or may not have passed that one by.
    #[inline(always)]
    fn back_out_as_foreseen<'t>(&'t self, backing: &mut Backing<'t>, mut queue: Queue, ground: Mask) -> bool {
        while let Some(index) = queue.next() {
            if backing.back_out_of(&self.polygons[index]) {
                match self.foresee(&backing.sphere, self.near(&backing.sphere, ground)) {
                    Some(now) if now.is_subset_of(queue) => queue = now,
                    _ => return false,
                }
            }
        }
        true
    }

    #[cold]
    fn back_out_by_descent<'t>(&'t self, mut backing: Backing<'t>, ground: Mask) -> Backing<'t> {
        let _ = self.visit(0, &mut self.candidates(backing.sphere, ground), &mut |polygon, candidates| {
            if backing.back_out_of(polygon) {
                *candidates = self.candidates(backing.sphere, ground);
            }
            Continue(())
        });
        backing
    }

    /// A walkable polygon that the sphere overlaps and that lies under its centre, give or take half its radius.
    pub fn find_support(&self, sphere: &Sphere, up: Vec3, min_normal_z: Fx) -> Option<&Polygon> {
        self.find_among(sphere, self.near(sphere, self.possible_ground(up, min_normal_z)), |polygon| {
            polygon.plane().normal.dot(up) > min_normal_z && polygon.supports(sphere.centre, sphere.radius / 2, up)
        })
    }

    /// The first polygon in visit order that the sphere overlaps.
    #[inline(always)]
    pub fn first_overlap(&self, sifted: &Sifted) -> Option<&Polygon> {
        self.find_among(&sifted.sphere, sifted.near.polygons, |_| true)
    }

    /// Offers `accept` each `wanted` polygon that the sphere overlaps, in visit order, until it takes one.
    /// A polygon that several leaves list may be offered once for each.
    pub fn find_overlap<'t>(
        &'t self,
        sphere: &Sphere,
        wanted: impl Fn(&Polygon) -> bool,
        mut accept: impl FnMut(&'t Polygon) -> bool,
    ) -> Option<&'t Polygon> {
        self.find_among(sphere, self.near(sphere, Mask::MAX), |polygon| wanted(polygon) && accept(polygon))
    }

    #[inline(always)]
    fn find_among<'t>(
        &'t self,
        sphere: &Sphere,
        near: Mask,
        mut accept: impl FnMut(&'t Polygon) -> bool,
    ) -> Option<&'t Polygon> {
        if let Some(queue) = self.foresee(sphere, near) {
            for index in queue {
                if accept(&self.polygons[index]) {
                    return Some(&self.polygons[index]);
                }
            }
            return None;
        }
        mark_unlikely();
        let mut offer = |polygon, _: &mut _| if accept(polygon) { Break(polygon) } else { Continue(()) };
        self.visit(0, &mut Candidates { sphere: *sphere, polygons: near }, &mut offer).break_value()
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

    /// The polygons of `among` that the sphere may overlap.
    #[inline(always)]
    fn near(&self, sphere: &Sphere, among: Mask) -> Mask {
        self.sift(*sphere).near.polygons & among
    }

    fn candidates(&self, sphere: Sphere, among: Mask) -> Candidates {
        Candidates { sphere, polygons: self.near(&sphere, among) }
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

/// Whether `motion` goes into the polygon's front.
#[inline(always)]
fn is_closing(polygon: &Polygon, motion: Vec3) -> bool {
    polygon.plane().normal.dot(motion) < -MOTION_MARGIN
}

/// A sphere that is being backed out of the ground along its motion.
#[derive(Clone, Copy)]
struct Backing<'t> {
    sphere: Sphere,
    /// The share of the motion that is still in force.
    remaining: Fx,
    /// What last pushed it.
    polygon: Option<&'t Polygon>,
    motion: Vec3,
    /// Ground has a normal with more than `min_normal_z` along this.
    up: Vec3,
    min_normal_z: Fx,
}

impl<'t> Backing<'t> {
    /// Moves the sphere back until it just touches the polygon's plane, if that is ground, and unless that would leave
    /// no less of the motion, or less than [`MIN_REMAINING`]. Says whether it has.
    #[inline(always)]
    fn back_out_of(&mut self, polygon: &'t Polygon) -> bool {
        let (plane, Sphere { centre, radius }) = (polygon.plane(), self.sphere);
        let rate = plane.normal.dot(self.motion);
        if rate.abs() <= EPSILON || plane.normal.dot(self.up) <= self.min_normal_z {
            return false;
        }
        let height = plane.distance(centre);
        let undone = if rate < Fx::ZERO { height - radius } else { -radius - height } / rate;
        let left = (Fx::ONE - undone) * self.remaining;
        if !(MIN_REMAINING..self.remaining).contains(&left) {
            return false;
        }
        (self.sphere.centre, self.remaining, self.polygon) = (centre - self.motion * undone, left, Some(polygon));
        true
    }
}
