//! Which polygons a descent of the tree always reaches.
//!
//! The order of a descent matters only between two polygons. When a sphere overlaps just one, the descent is needed
//! only to learn whether the tree, which is taken as stored, leads there at all. For most polygons that is known at load.

use super::Node;
use super::sieve::{Mask, members};
use crate::geometry::Polygon;
use crate::math::{Fx, Vec3};

/// A sphere is led to an always-reached polygon if it overlaps it by at least this much, in metres.
pub(super) const MIN_OVERLAP: Fx = Fx::lit("0.0005");
/// Stored planes and bounds are rounded, so an always-reached polygon may lie this far beyond one, in metres.
const TOLERANCE: Fx = Fx::lit("0.0002");

/// The polygons, of at most 64, that lie wholly within every bound and on the near side of every plane on the way to
/// some leaf that lists them. `below` has the polygons that are listed at or below each node.
pub(super) fn always_reached(polygons: &[Polygon], nodes: &[Node], below: &[Mask]) -> Mask {
    // For each node, the polygons that have passed every test on the way to it.
    let mut arriving = vec![0; nodes.len()];
    for (index, polygon) in polygons.iter().enumerate() {
        if polygon.warp() < TOLERANCE / 2 {
            arriving[0] |= 1 << index;
        }
    }
    let mut reached = 0;
    for (index, node) in nodes.iter().enumerate() {
        let bound = node.bound();
        let reach = (bound.radius + TOLERANCE).max(Fx::ZERO).squared();
        let in_bound = |vertex: Vec3| (vertex - bound.centre).length_squared() <= reach;
        let bounded = wholly(polygons, arriving[index] & below[index], in_bound);
        match node {
            Node::Split { plane, front, back, .. } => {
                if let Some(front) = *front {
                    let listed = bounded & below[front as usize];
                    arriving[front as usize] = wholly(polygons, listed, |vertex| plane.distance(vertex) >= -TOLERANCE);
                }
                if let Some(back) = *back {
                    let listed = bounded & below[back as usize];
                    arriving[back as usize] = wholly(polygons, listed, |vertex| plane.distance(vertex) <= TOLERANCE);
                }
            }
            Node::Leaf { .. } => reached |= bounded,
        }
    }
    reached
}

/// The polygons of `among` whose every vertex passes `test`.
fn wholly(polygons: &[Polygon], among: Mask, test: impl Fn(Vec3) -> bool) -> Mask {
    members(among)
        .filter(|&index| polygons[index].vertices().iter().all(|&vertex| test(vertex)))
        .fold(0, |mask, index| mask | (1 << index))
}
