//! The order in which a descent of the tree would meet the polygons that a sphere overlaps, without the descent.
//!
//! The tree is taken as stored, so it may list a polygon twice or never lead to it. For most polygons it can be shown
//! that it does lead there, and a descent always takes the front before the back, so their order is known too.

use std::sync::OnceLock;

use arrayvec::ArrayVec;

use super::sieve::{Mask, members};
use super::{Node, Tree};
use crate::geometry::{Overlap, Polygon, Sphere};
use crate::math::{Fx, Vec3, mark_unlikely};

/// Stored planes and bounds are rounded, so a polygon may lie this far beyond one, in metres. It is less than the depth
/// of an [`Overlap::Deep`].
const TOLERANCE: Fx = Fx::lit("0.0002");

/// When a descent comes to a polygon that the sphere overlaps deeply.
#[derive(Debug, Default)]
pub(super) struct Turn {
    order: Order,
    /// Whether it is sure to come there. This is found out when first needed, which for most polygons is never.
    is_sure: OnceLock<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    /// No leaf lists it.
    #[default]
    Never,
    /// At one or more of the leaves that list it.
    Sometime,
    /// Once, after all polygons of a lower number.
    At(u16),
}

/// Up to eight polygons of a tree, by index. It is one word, so that it stays in a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Queue(u64);

impl Queue {
    /// Each byte is one more than an index.
    const MAX_POLYGONS: usize = u8::MAX as usize;
    pub(super) const EMPTY: Self = Self(0);

    /// This queue with `index` at its front, unless it is full.
    #[inline(always)]
    fn behind(self, index: usize) -> Option<Self> {
        (self.0 >> 56 == 0).then_some(Self(self.0 << 8 | (index as u64 + 1)))
    }

    /// Whether every polygon of this queue is in `other` too.
    #[inline(always)]
    pub(super) fn is_subset_of(mut self, other: Self) -> bool {
        self.all(|index| other.into_iter().any(|theirs| theirs == index))
    }
}

impl Iterator for Queue {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = usize::from(self.0 as u8).checked_sub(1)?;
        self.0 >>= 8;
        Some(index)
    }
}

impl Tree {
    /// The polygons of `near` that a descent would find the sphere to overlap, in its order, if that is known.
    #[inline(always)]
    pub(super) fn foresee(&self, sphere: &Sphere, near: Mask) -> Option<Queue> {
        if near == 0 {
            Some(Queue::EMPTY)
        } else if self.sieve.is_exact() {
            self.queue_up(sphere, members(near))
        } else {
            mark_unlikely();
            // A copy that is made only here lets the caller keep its sphere in registers.
            self.foresee_in_large_tree(&{ *sphere }, near)
        }
    }

    #[inline(never)]
    fn foresee_in_large_tree(&self, sphere: &Sphere, near: Mask) -> Option<Queue> {
        if self.turns.is_empty() { None } else { self.queue_up(sphere, self.sieve.indices(near)) }
    }

    #[inline(always)]
    fn queue_up(&self, sphere: &Sphere, indices: impl Iterator<Item = usize>) -> Option<Queue> {
        let mut queue = Queue::EMPTY;
        for index in indices {
            match self.polygons[index].overlap(sphere) {
                Overlap::None => {}
                Overlap::Deep if *self.turns[index].is_sure.get_or_init(|| self.leads_to(index)) => {
                    queue = queue.behind(index)?
                }
                _ => {
                    mark_unlikely();
                    return None;
                }
            }
        }
        if queue.0 >> 8 == 0 {
            Some(queue)
        } else {
            mark_unlikely();
            self.put_in_order(queue)
        }
    }

    /// Whether a descent comes to polygon `index`, whichever part of it the sphere overlaps.
    fn leads_to(&self, index: usize) -> bool {
        let (polygon, index) = (&self.polygons[index], index as u16);
        let way = Way { nodes: &self.nodes, below: &self.below, polygon, index, bit: self.sieve.bit(index) };
        polygon.warp() < TOLERANCE / 2 && way.leads_from(0)
    }

    fn put_in_order(&self, queue: Queue) -> Option<Queue> {
        // Nearly always there are two.
        if let [first, second, 0, ..] = queue.0.to_le_bytes() {
            let [turn, next_turn] = [first, second].map(|byte| self.turns[usize::from(byte - 1)].order);
            let swapped = Queue(u64::from(first) << 8 | u64::from(second));
            return (turn.min(next_turn) != Order::Sometime).then_some(if turn < next_turn { queue } else { swapped });
        }
        let mut indices: ArrayVec<usize, 8> = queue.collect();
        indices.sort_unstable_by_key(|&index| self.turns[index].order);
        if self.turns[indices[0]].order == Order::Sometime {
            return None;
        }
        indices.into_iter().try_rfold(Queue::EMPTY, Queue::behind)
    }
}

/// The turn of each polygon. A tree so large that a descent is the quicker way gets none.
pub(super) fn turns(polygons: &[Polygon], nodes: &[Node]) -> Box<[Turn]> {
    if polygons.len() > Queue::MAX_POLYGONS {
        return Box::default();
    }
    let mut turns: Box<[Turn]> = polygons.iter().map(|_| Turn::default()).collect();
    let (mut pending, mut listings) = (vec![0], 0_u16);
    while let Some(index) = pending.pop() {
        match &nodes[index as usize] {
            Node::Split { front, back, .. } => pending.extend([back, front].into_iter().flatten()),
            Node::Leaf { polygons, .. } => {
                for &listed in polygons {
                    let order = &mut turns[usize::from(listed)].order;
                    listings = listings.saturating_add(1);
                    let is_first = *order == Order::Never && listings < u16::MAX;
                    *order = if is_first { Order::At(listings) } else { Order::Sometime };
                }
            }
        }
    }
    turns
}

/// The way through a tree to one of its polygons.
struct Way<'t> {
    nodes: &'t [Node],
    below: &'t [Mask],
    polygon: &'t Polygon,
    index: u16,
    bit: Mask,
}

impl Way<'_> {
    /// Whether a descent from node `at` comes to the polygon, whichever part of it the sphere overlaps.
    fn leads_from(&self, at: u32) -> bool {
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
                let [in_front, behind] = [front, back].map(|child| child.is_some_and(|child| self.leads_from(child)));
                (in_front && low >= -TOLERANCE) || (behind && high <= TOLERANCE) || (in_front && behind)
            }
        }
    }
}
