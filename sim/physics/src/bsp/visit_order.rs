//! Predicts which overlapped polygons the search of a tree would visit, and in what order, without making the search.
//!
//! A stored tree may list a polygon twice, or have planes and bounds that never lead to it. For most polygons it can be
//! proved that the search reaches them from any sphere that overlaps them. The search always takes the front of a plane
//! before the back, so the order of those polygons is fixed. Where anything is in doubt, there is no prediction.

use std::sync::OnceLock;

use arrayvec::ArrayVec;

use super::index::{Mask, members};
use super::{Node, Tree};
use crate::geometry::{Overlap, Polygon, Sphere};
use crate::math::{Fx, Vec3, mark_unlikely};

/// Stored planes and bounds are rounded, so a polygon may lie this far beyond one, in metres. It is less than the depth
/// of an [`Overlap::Deep`].
const TOLERANCE: Fx = Fx::lit("0.0002");

/// Whether and when the search of the tree visits a polygon that a sphere overlaps deeply.
#[derive(Debug, Default)]
pub(super) struct Visit {
    order: Order,
    /// Whether the search is sure to reach the polygon. It is worked out when first needed, which is seldom.
    is_always_reached: OnceLock<bool>,
}

/// A polygon's place in the visit order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    /// No leaf lists the polygon.
    #[default]
    Never,
    /// Several leaves list the polygon, so its place depends on the sphere.
    Varies,
    /// One leaf lists the polygon. It is visited after all polygons with a lower number.
    At(u16),
}

/// Up to eight polygons of a tree, by index. It is one word, so that it stays in a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PolygonList(u64);

impl PolygonList {
    /// Each byte is one more than an index.
    const MAX_POLYGONS: usize = u8::MAX as usize;
    pub(super) const EMPTY: Self = Self(0);

    /// This list with `index` at its front, unless it is full.
    #[inline(always)]
    fn with_first(self, index: usize) -> Option<Self> {
        (self.0 >> 56 == 0).then_some(Self(self.0 << 8 | (index as u64 + 1)))
    }

    /// Whether every polygon of this list is in `other` too.
    #[inline(always)]
    pub(super) fn is_subset_of(mut self, other: Self) -> bool {
        self.all(|index| other.into_iter().any(|theirs| theirs == index))
    }
}

impl Iterator for PolygonList {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = usize::from(self.0 as u8).checked_sub(1)?;
        self.0 >>= 8;
        Some(index)
    }
}

impl Tree {
    /// The polygons of `near` that the search would find the sphere to overlap, in visit order, if that is certain.
    #[inline(always)]
    pub(super) fn predict_overlaps(&self, sphere: &Sphere, near: Mask) -> Option<PolygonList> {
        if near == 0 {
            Some(PolygonList::EMPTY)
        } else if self.index.is_exact() {
            self.list_overlaps(sphere, members(near))
        } else {
            mark_unlikely();
            // A copy that is made only here lets the caller keep its sphere in registers.
            self.predict_in_large_tree(&{ *sphere }, near)
        }
    }

    #[inline(never)]
    fn predict_in_large_tree(&self, sphere: &Sphere, near: Mask) -> Option<PolygonList> {
        if self.visits.is_empty() { None } else { self.list_overlaps(sphere, self.index.indices(near)) }
    }

    #[inline(always)]
    fn list_overlaps(&self, sphere: &Sphere, indices: impl Iterator<Item = usize>) -> Option<PolygonList> {
        let mut list = PolygonList::EMPTY;
        for index in indices {
            match self.polygons[index].overlap(sphere) {
                Overlap::None => {}
                Overlap::Deep if *self.visits[index].is_always_reached.get_or_init(|| self.always_reaches(index)) => {
                    list = list.with_first(index)?
                }
                _ => {
                    mark_unlikely();
                    return None;
                }
            }
        }
        if list.0 >> 8 == 0 {
            Some(list)
        } else {
            mark_unlikely();
            self.put_in_order(list)
        }
    }

    /// Whether the search reaches polygon `index`, whichever part of the polygon a sphere overlaps.
    fn always_reaches(&self, index: usize) -> bool {
        let (polygon, index) = (&self.polygons[index], index as u16);
        let proof = ReachProof { nodes: &self.nodes, below: &self.below, polygon, index, bit: self.index.bit(index) };
        polygon.warp() < TOLERANCE / 2 && proof.holds_from(0)
    }

    /// Sorts two or more polygons into visit order, unless the place of one varies.
    fn put_in_order(&self, list: PolygonList) -> Option<PolygonList> {
        // Nearly always there are two.
        if let [first, second, 0, ..] = list.0.to_le_bytes() {
            let [order, next_order] = [first, second].map(|byte| self.visits[usize::from(byte - 1)].order);
            let swapped = PolygonList(u64::from(first) << 8 | u64::from(second));
            return (order.min(next_order) != Order::Varies).then_some(if order < next_order { list } else { swapped });
        }
        let mut indices: ArrayVec<usize, 8> = list.collect();
        indices.sort_unstable_by_key(|&index| self.visits[index].order);
        if self.visits[indices[0]].order == Order::Varies {
            return None;
        }
        indices.into_iter().try_rfold(PolygonList::EMPTY, PolygonList::with_first)
    }
}

/// Each polygon's place in the visit order. The list is empty for a tree so large that searching it is quicker.
pub(super) fn visits(polygons: &[Polygon], nodes: &[Node]) -> Box<[Visit]> {
    if polygons.len() > PolygonList::MAX_POLYGONS {
        return Box::default();
    }
    let mut visits: Box<[Visit]> = polygons.iter().map(|_| Visit::default()).collect();
    let (mut pending, mut listings) = (vec![0], 0_u16);
    while let Some(index) = pending.pop() {
        match &nodes[index as usize] {
            Node::Split { front, back, .. } => pending.extend([back, front].into_iter().flatten()),
            Node::Leaf { polygons, .. } => {
                for &listed in polygons {
                    let order = &mut visits[usize::from(listed)].order;
                    listings = listings.saturating_add(1);
                    let is_first = *order == Order::Never && listings < u16::MAX;
                    *order = if is_first { Order::At(listings) } else { Order::Varies };
                }
            }
        }
    }
    visits
}

/// The proof that the search of a tree reaches one of its polygons.
struct ReachProof<'t> {
    nodes: &'t [Node],
    below: &'t [Mask],
    polygon: &'t Polygon,
    index: u16,
    bit: Mask,
}

impl ReachProof<'_> {
    /// Whether a search from node `at` reaches the polygon, whichever part of the polygon a sphere overlaps.
    fn holds_from(&self, at: u32) -> bool {
        let node = &self.nodes[at as usize];
        let reach = (node.bound().radius + TOLERANCE).max(Fx::ZERO).squared();
        let in_bound = |&vertex: &Vec3| (vertex - node.bound().centre).length_squared() <= reach;
        if self.below[at as usize] & self.bit == 0 || !self.polygon.vertices().iter().all(in_bound) {
            return false;
        }
        match node {
            Node::Leaf { polygons, .. } => polygons.contains(&self.index),
            Node::Split { plane, front, back, .. } => {
                let [low, high] = self.polygon.heights_over(plane);
                let [in_front, behind] = [front, back].map(|child| child.is_some_and(|child| self.holds_from(child)));
                (in_front && low >= -TOLERANCE) || (behind && high <= TOLERANCE) || (in_front && behind)
            }
        }
    }
}
