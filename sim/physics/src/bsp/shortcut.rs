//! Which polygons a descent is sure to reach.
//!
//! The order of a descent matters only between two polygons. When a sphere overlaps just one, the descent is needed
//! only to learn whether the tree, which is taken as stored, leads there at all. For most polygons that is known at load.

use super::Node;
use super::sieve::{Mask, members};
use crate::geometry::Polygon;
use crate::math::{Fx, Vec3};

/// A sphere that overlaps a sure polygon by this much more than it must is led to it by the tree.
pub(super) const SURE_DEPTH: Fx = Fx::lit("0.0005");
/// Stored planes and bounds are rounded, so a sure polygon may stray this far over one.
const STRAY: Fx = Fx::lit("0.0002");

/// The polygons, of at most 64, that lie wholly within every bound and on the near side of every plane on the way to
/// some leaf that lists them.
pub(super) fn sure_polygons(polygons: &[Polygon], nodes: &[Node]) -> Mask {
    let keep = |among: Mask, holds: &dyn Fn(Vec3) -> bool| {
        members(among)
            .filter(|&index| polygons[index].vertices().iter().all(|&vertex| holds(vertex)))
            .fold(0, |kept, index| kept | 1 << index)
    };
    let mut arriving = vec![0; nodes.len()];
    arriving[0] = polygons
        .iter()
        .enumerate()
        .filter(|(_, polygon)| polygon.warp() < STRAY / 2)
        .fold(0, |flat, (index, _)| flat | 1 << index);
    let mut sure = 0;
    for (index, node) in nodes.iter().enumerate() {
        let bound = node.bound();
        let bounded = keep(arriving[index], &|vertex| (vertex - bound.centre).length() <= bound.radius + STRAY);
        match node {
            Node::Split { plane, front, back, .. } => {
                for (child, side) in [(front, 1), (back, -1)] {
                    child.iter().for_each(|&child| {
                        arriving[child as usize] = keep(bounded, &|vertex| plane.distance(vertex) * side >= -STRAY)
                    });
                }
            }
            Node::Leaf { polygons, .. } => {
                sure |= polygons.iter().fold(0, |listed, &polygon| listed | 1 << polygon) & bounded
            }
        }
    }
    sure
}
