//! The game's search of a tree, which defines the visit order, and the two ways in which queries go through that order.

use std::ops::ControlFlow::{self, Break, Continue};

use super::index::{Mask, Near};
use super::{Node, Rest, Tree};
use crate::geometry::{Polygon, Sphere};
use crate::math::{EPSILON, Fx, Vec3, mark_unlikely};

/// A sphere, and the polygons of a tree that it may overlap.
#[derive(Clone, Copy)]
struct Candidates {
    sphere: Sphere,
    polygons: Mask,
}

impl Tree {
    /// Calls `each` with the polygons below node `index` that the sphere overlaps: those in front of a splitting plane
    /// before those behind it, and a leaf's in stored order.
    ///
    /// `each` may move the sphere. Later tests see that, but a plane that was found straddled still leads both ways.
    fn search<'t>(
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
                            self.search(*front, candidates, each)?;
                        }
                        back
                    };
                    let Some(next) = next else { return Continue(()) };
                    index = *next;
                }
                Node::Leaf { polygons, .. } => {
                    for &listed in polygons {
                        let polygon = &self.polygons[usize::from(listed)];
                        if self.index.bit(listed) & candidates.polygons != 0 && polygon.overlaps(&candidates.sphere) {
                            each(polygon, candidates)?;
                        }
                    }
                    return Continue(());
                }
            }
        }
    }

    /// What of the tree is near enough to matter to the sphere.
    #[inline(always)]
    pub(crate) fn near(&self, sphere: &Sphere) -> Near {
        self.index.near_sphere(*sphere)
    }

    /// The first polygon of `among`, in visit order, that the sphere overlaps and that `accept` takes.
    #[inline(always)]
    pub(crate) fn find_overlap_among<'t>(
        &'t self,
        sphere: &Sphere,
        among: Mask,
        mut accept: impl FnMut(&'t Polygon) -> bool,
    ) -> Option<&'t Polygon> {
        if let Some(overlapped) = self.predict_overlaps(sphere, among) {
            for index in overlapped {
                if accept(&self.polygons[index]) {
                    return Some(&self.polygons[index]);
                }
            }
            return None;
        }
        mark_unlikely();
        let mut offer = |polygon, _: &mut _| if accept(polygon) { Break(polygon) } else { Continue(()) };
        self.search(0, &mut Candidates { sphere: *sphere, polygons: among }, &mut offer).break_value()
    }

    /// Lets each polygon of `among` that the sphere overlaps, in visit order, `push` the sphere on from where the last
    /// push left it. Gives the last push.
    #[inline(always)]
    pub(super) fn push_through<'t>(
        &'t self,
        sphere: &Sphere,
        among: Mask,
        push: impl Fn(&'t Polygon, Option<Rest<'t>>) -> Option<Rest<'t>>,
    ) -> Option<Rest<'t>> {
        let mut pending = self.predict_overlaps(sphere, self.near(sphere).polygons & among);
        let mut rest = None;
        while let Some(list) = &mut pending {
            let Some(index) = list.next() else { return rest };
            if let Some(pushed) = push(&self.polygons[index], rest) {
                // If the push takes the sphere into a new polygon, only the search can tell whether it is still to come.
                let (moved, still_to_come) = (Sphere { centre: pushed.centre, ..*sphere }, *list);
                pending = self
                    .predict_overlaps(&moved, self.near(&moved).polygons & among)
                    .filter(|now| now.is_subset_of(still_to_come));
                rest = Some(pushed);
            }
        }
        self.search_and_push(*sphere, among, push)
    }

    /// [`push_through`](Self::push_through), where the order cannot be predicted.
    #[inline(never)]
    fn search_and_push<'t>(
        &'t self,
        sphere: Sphere,
        among: Mask,
        push: impl Fn(&'t Polygon, Option<Rest<'t>>) -> Option<Rest<'t>>,
    ) -> Option<Rest<'t>> {
        let at = |centre| self.candidates(Sphere { centre, ..sphere }, among);
        let mut rest = None;
        let _ = self.search(0, &mut at(sphere.centre), &mut |polygon, candidates| {
            if let Some(pushed) = push(polygon, rest) {
                (rest, *candidates) = (Some(pushed), at(pushed.centre));
            }
            Continue(())
        });
        rest
    }

    /// The polygons that may have a normal with more than `min_normal_z` along `up`.
    #[inline(always)]
    pub(super) fn possible_ground(&self, up: Vec3, min_normal_z: Fx) -> Mask {
        if up.horizontal() == Vec3::ZERO && up.z > Fx::ZERO && min_normal_z >= Fx::ZERO {
            self.facing_up
        } else {
            Mask::MAX
        }
    }

    #[inline(always)]
    fn candidates(&self, sphere: Sphere, among: Mask) -> Candidates {
        Candidates { sphere, polygons: self.index.near_sphere(sphere).polygons & among }
    }
}
