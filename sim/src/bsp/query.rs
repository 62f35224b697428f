//! What a sphere meets in a tree. Everything is in the tree's own space.

use std::ops::ControlFlow::{self, Break, Continue};

use super::sieve::{Mask, members};
use super::{Node, Tree};
use crate::geometry::{Aabb, Polygon, Sphere};
use crate::math::{EPSILON, Fx, MOTION_MARGIN, Vec3};

/// A probe for ground may lift a sphere above where it started by up to this share of its depth.
const LEAST_REMAINING: Fx = Fx::lit("-0.5");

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

/// The sphere that goes down the tree, with the polygons that can still matter to it.
#[derive(Clone, Copy)]
struct Descent {
    sphere: Sphere,
    candidates: Mask,
}

impl Tree {
    /// The first polygon in visit order that the sphere hits or, failing that, the last that it grazes.
    #[inline]
    pub fn touch(&self, sphere: &Sphere, motion: Vec3) -> Option<Touch<'_>> {
        let mut graze = None;
        let hit = self.find_overlap(
            sphere,
            |_| true,
            |polygon| {
                graze = Some(polygon);
                polygon.plane().normal.dot(motion) < -MOTION_MARGIN
            },
        );
        hit.map(Touch::Hit).or(graze.map(Touch::Graze))
    }

    /// Backs the sphere along `motion` out of each polygon that it overlaps whose normal has more than `allowance`
    /// along `up`, for as long as that lowers the share of the motion that remains.
    #[inline]
    pub fn find_rest(&self, sphere: &Sphere, motion: Vec3, up: Vec3, allowance: Fx, remaining: Fx) -> Option<Rest<'_>> {
        let walkable = |polygon: &Polygon| polygon.plane().normal.dot(up) > allowance;
        let mut descent = self.start(sphere, walkable)?;
        let mut rest: Option<Rest> = None;
        let _ = self.visit(0, &mut descent, &mut |polygon, descent| {
            if walkable(polygon) && (rest.is_none() && self.sieve.is_exact() || polygon.overlaps(&descent.sphere)) {
                let remaining = rest.map_or(remaining, |rest| rest.remaining);
                if let Some(found) = back_out(polygon, &descent.sphere, motion, remaining) {
                    descent.sphere.centre = found.centre;
                    descent.candidates = self.overlapping(&descent.sphere, walkable);
                    rest = Some(found);
                }
            }
            Continue(())
        });
        rest
    }

    /// A walkable polygon that the sphere overlaps and that lies under its centre, give or take half its radius.
    #[inline]
    pub fn find_support(&self, sphere: &Sphere, up: Vec3, allowance: Fx) -> Option<&Polygon> {
        let walkable = |polygon: &Polygon| polygon.plane().normal.dot(up) > allowance;
        self.find_overlap(sphere, walkable, |polygon| polygon.supports(sphere.centre, sphere.radius / 2, up))
    }

    /// The first polygon in visit order that the sphere overlaps.
    #[inline]
    pub fn first_overlap(&self, sphere: &Sphere) -> Option<&Polygon> {
        self.find_overlap(sphere, |_| true, |_| true)
    }

    /// Whether the sphere's centre is in a solid leaf that the sphere can reach through the bounds above it.
    #[inline]
    pub fn buries(&self, sphere: &Sphere) -> bool {
        let mut next = self.has_solid_leaves().then_some(0);
        while let Some(index) = next {
            match &self.nodes[index as usize] {
                Node::Split { bound, .. } if !sphere.meets(bound) => break,
                Node::Split { plane, front, back, .. } => {
                    next = if plane.distance(sphere.centre) >= Fx::ZERO { *front } else { *back };
                }
                Node::Leaf { solid, polygons, .. } => return *solid && !polygons.is_empty(),
            }
        }
        false
    }

    /// Offers `accept` each `wanted` polygon that the sphere overlaps, in visit order, until it takes one.
    /// A polygon that several leaves list is offered once for each.
    #[inline]
    pub fn find_overlap<'t>(
        &'t self,
        sphere: &Sphere,
        wanted: impl Fn(&Polygon) -> bool + Copy,
        mut accept: impl FnMut(&'t Polygon) -> bool,
    ) -> Option<&'t Polygon> {
        let mut descent = self.start(sphere, wanted)?;
        let found = self.visit(0, &mut descent, &mut |polygon, _| {
            let overlaps = self.sieve.is_exact() || (wanted(polygon) && polygon.overlaps(sphere));
            if overlaps && accept(polygon) { Break(polygon) } else { Continue(()) }
        });
        found.break_value()
    }

    #[inline]
    fn start(&self, sphere: &Sphere, wanted: impl Fn(&Polygon) -> bool) -> Option<Descent> {
        let candidates = self.overlapping(sphere, wanted);
        (candidates != 0).then_some(Descent { sphere: *sphere, candidates })
    }

    /// The `wanted` polygons that the sphere overlaps, and others too unless the sieve is exact.
    #[inline]
    fn overlapping(&self, sphere: &Sphere, wanted: impl Fn(&Polygon) -> bool) -> Mask {
        let near = self.sieve.near(&Aabb::of_sphere(sphere));
        if !self.sieve.is_exact() {
            return near;
        }
        members(near)
            .filter(|&index| wanted(&self.polygons[index]) && self.polygons[index].overlaps(sphere))
            .fold(0, |mask, index| mask | 1 << index)
    }

    /// Calls `each` with the candidates below a node, in visit order. It may move the sphere: later tests see that,
    /// but a plane already found straddled still leads both ways.
    fn visit<'t>(
        &'t self,
        mut index: u32,
        descent: &mut Descent,
        each: &mut impl FnMut(&'t Polygon, &mut Descent) -> ControlFlow<&'t Polygon>,
    ) -> ControlFlow<&'t Polygon> {
        loop {
            let node = &self.nodes[index as usize];
            if self.below[index as usize] & descent.candidates == 0 || !descent.sphere.meets(node.bound()) {
                return Continue(());
            }
            match node {
                Node::Split { plane, front, back, .. } => {
                    let (height, reach) = (plane.distance(descent.sphere.centre), descent.sphere.radius - EPSILON);
                    let next = if height >= reach {
                        front
                    } else {
                        if let (true, Some(front)) = (height > -reach, front) {
                            self.visit(*front, descent, each)?;
                        }
                        back
                    };
                    let Some(next) = next else { return Continue(()) };
                    index = *next;
                }
                Node::Leaf { polygons, .. } => {
                    for &polygon in polygons {
                        if self.sieve.bit(polygon) & descent.candidates != 0 {
                            each(&self.polygons[usize::from(polygon)], descent)?;
                        }
                    }
                    return Continue(());
                }
            }
        }
    }
}

/// Moves the sphere back along `motion` until it just touches the polygon's plane, if that is a fair share of it.
#[inline]
fn back_out<'t>(polygon: &'t Polygon, sphere: &Sphere, motion: Vec3, remaining: Fx) -> Option<Rest<'t>> {
    let (height, rate) = (polygon.plane().distance(sphere.centre), polygon.plane().normal.dot(motion));
    if rate.abs() <= EPSILON {
        return None;
    }
    let undone = if rate < Fx::ZERO { height - sphere.radius } else { -sphere.radius - height } / rate;
    let left = (Fx::ONE - undone) * remaining;
    (LEAST_REMAINING..remaining).contains(&left).then(|| Rest {
        polygon,
        centre: sphere.centre - motion * undone,
        remaining: left,
    })
}
