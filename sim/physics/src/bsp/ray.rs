//! Where a ray first meets a tree's polygons.

use super::index::{Mask, members};
use super::{Node, Tree};
use crate::geometry::{Aabb, Polygon, Ray};
use crate::math::{Fx, Vec3};

/// A polygon can stray this far over a splitting plane, since stored planes are rounded to six digits.
const PLANE_MARGIN: Fx = Fx::lit("0.002");

/// Up to this many polygons are quicker to try than to find through the tree.
const MAX_TRIED_DIRECTLY: u32 = 12;

struct Cast<'t, F> {
    tree: &'t Tree,
    ray: Ray,
    counts: F,
    limit: Fx,
    nearest: Option<&'t Polygon>,
    /// The polygons not yet tried. One that crosses a plane is listed on both sides.
    untried: Mask,
}

impl Tree {
    /// The least parameter below `before` at which `ray` meets a polygon, from either side, among those for which
    /// `counts` says yes. Only the stretch from `from` on is sure to be searched.
    pub fn ray_hit(&self, ray: &Ray, from: Fx, before: Fx, counts: impl Fn(Fx) -> bool) -> Option<(Fx, &Polygon)> {
        let ends = [ray.at(from), ray.at(before)];
        let stretch = Aabb::around(ends).grown(PLANE_MARGIN);
        let mut cast = Cast {
            tree: self,
            ray: *ray,
            counts,
            limit: before,
            nearest: None,
            untried: self.index.near_box(&stretch),
        };
        // The order of polygons means nothing to a ray, so a few are tried as they come.
        if self.index.is_exact() && cast.untried.count_ones() <= MAX_TRIED_DIRECTLY {
            members(cast.untried).for_each(|index| cast.try_polygon(index));
        } else {
            cast.descend(Some(0), ends);
        }
        Some((cast.limit, cast.nearest?))
    }
}

impl<F: Fn(Fx) -> bool> Cast<'_, F> {
    fn descend(&mut self, index: Option<u32>, mut ends: [Vec3; 2]) {
        let tree = self.tree;
        let Some(index) = index else { return };
        if tree.below[index as usize] & self.untried == 0 {
            return;
        }
        match &tree.nodes[index as usize] {
            Node::Split { plane, front, back, .. } => {
                let start = plane.distance(ends[0]);
                let (near, far, sign) = if start >= Fx::ZERO { (*front, *back, 1) } else { (*back, *front, -1) };
                self.descend(near, ends);
                if self.nearest.is_some() {
                    ends[1] = self.ray.at(self.limit);
                }
                if start.abs().min(plane.distance(ends[1]) * sign) <= PLANE_MARGIN {
                    self.descend(far, ends);
                }
            }
            Node::Leaf { polygons, .. } => {
                for &listed in polygons {
                    let bit = tree.index.bit(listed);
                    if self.untried & bit != 0 {
                        if tree.index.is_exact() {
                            self.untried &= !bit;
                        }
                        self.try_polygon(listed.into());
                    }
                }
            }
        }
    }

    #[inline]
    fn try_polygon(&mut self, index: usize) {
        let polygon = &self.tree.polygons[index];
        if let Some(t) = polygon.ray_hit(&self.ray, self.limit).filter(|&t| (self.counts)(t)) {
            (self.limit, self.nearest) = (t, Some(polygon));
        }
    }
}
