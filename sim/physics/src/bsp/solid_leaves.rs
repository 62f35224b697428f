//! Whether a sphere is buried in a tree's solid leaves.

use super::index::USUAL_RADIUS;
use super::{Node, Tree};
use crate::geometry::{Aabb, Plane, Sphere};
use crate::math::{Fx, Vec3};

impl Tree {
    /// Whether the sphere's centre is in a solid leaf that the sphere can reach through the bounds above it.
    pub fn buries(&self, sphere: &Sphere) -> bool {
        // The planes alone nearly always say no, and are cheaper than the bounds.
        self.is_in_solid_leaf(sphere.centre, |_| true)
            && sphere.meets(self.bound())
            && self.is_in_solid_leaf(sphere.centre, |bound| sphere.meets(bound))
    }

    /// Whether `point` is in a solid leaf, and the bound of every split on the way there `passes`.
    fn is_in_solid_leaf(&self, point: Vec3, passes: impl Fn(&Sphere) -> bool) -> bool {
        let mut next = Some(0);
        while let Some(index) = next {
            match &self.nodes[index as usize] {
                Node::Split { bound, .. } if !passes(bound) => break,
                Node::Split { plane, front, back, .. } => {
                    next = if plane.distance(point) >= Fx::ZERO { *front } else { *back }
                }
                leaf @ Node::Leaf { .. } => return is_solid(leaf),
            }
        }
        false
    }
}

/// For each solid leaf, a box around the centres of all the spheres of the usual size that it buries. `None` if no leaf
/// is solid.
pub(super) fn solid_regions(nodes: &[Node]) -> Option<Vec<Aabb>> {
    if !nodes.iter().any(is_solid) {
        return None;
    }
    let reach =
        |node: &Node| Aabb::of_sphere(&Sphere { radius: node.bound().radius.abs() + USUAL_RADIUS, ..*node.bound() });
    let mut regions = vec![reach(&nodes[0]); nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        if let Node::Split { plane, front, back, .. } = node {
            let region = intersection(regions[index], reach(node));
            // A point that is on the plane counts as in front of it.
            let behind = -Plane { d: plane.d + Fx::from_bits(1), ..*plane };
            for (child, side) in [(front, *plane), (back, behind)] {
                if let Some(child) = *child {
                    regions[child as usize] = in_front(region, &side);
                }
            }
        }
    }
    let is_empty = |region: &Aabb| region.min.zip(region.max, Fx::min) != region.min;
    let solids = nodes.iter().zip(&regions).filter(|(node, region)| is_solid(node) && !is_empty(region));
    Some(solids.map(|(_, &region)| region).collect())
}

fn is_solid(node: &Node) -> bool {
    matches!(node, Node::Leaf { solid: true, polygons, .. } if !polygons.is_empty())
}

fn intersection(a: Aabb, b: Aabb) -> Aabb {
    Aabb { min: a.min.zip(b.min, Fx::max), max: a.max.zip(b.max, Fx::min) }
}

/// A box around the part of `region` that is on or in front of `plane`. Only a plane square to an axis cuts any off.
fn in_front(region: Aabb, plane: &Plane) -> Aabb {
    let mut ends = [region.min.to_array(), region.max.to_array()];
    for (axis, unit) in [Vec3::int(1, 0, 0), Vec3::int(0, 1, 0), Vec3::UP].into_iter().enumerate() {
        if plane.normal == unit {
            ends[0][axis] = ends[0][axis].max(-plane.d);
        } else if plane.normal == -unit {
            ends[1][axis] = ends[1][axis].min(plane.d);
        }
    }
    Aabb { min: ends[0].into(), max: ends[1].into() }
}
