//! A hierarchy of boxes over the trees that can be seen in one landblock, so that a ray visits few of them.

use std::sync::Arc;

use super::{LandblockId, Solid};
use crate::geometry::{Aabb, Ray};
use crate::math::{Fx, MAX_COORDINATE, Vec3};

/// Boxes are grown by this much. Over the longest ray the 64-bit arithmetic here strays by 3 cm.
const BOX_MARGIN: Fx = Fx::lit("0.05");
/// Box tests keep this many fractional bits of a coordinate.
const POINT_BITS: u32 = 10;
/// Box tests keep this many fractional bits of a reciprocal, so that products fit in 64 bits.
const PACE_BITS: u32 = 16;
/// A smaller component of a unit direction counts as this. Over the longest ray it strays by 2 mm.
const LEAST_DIRECTION: Fx = Fx::lit("0.000001");

#[derive(Debug)]
pub(super) struct RayIndex {
    /// In depth-first order, so a branch's first child follows it.
    nodes: Vec<(Corners, Content)>,
}

/// A box's least corner and its greatest, with [`POINT_BITS`].
type Corners = [[i32; 3]; 2];

#[derive(Debug)]
enum Content {
    Branch { second: usize, axis: usize },
    Solid(Arc<Solid>),
}

/// A ray of unit direction, prepared for box tests.
pub(super) struct Slabs {
    origin: Vec3,
    reciprocal: [Fx; 3],
}

impl Slabs {
    #[inline]
    pub(super) fn new(ray: &Ray) -> Self {
        let pace =
            |part: Fx| Fx::ONE / if part < Fx::ZERO { part.min(-LEAST_DIRECTION) } else { part.max(LEAST_DIRECTION) };
        let Vec3 { x, y, z } = ray.direction;
        Self { origin: ray.origin, reciprocal: [pace(x), pace(y), pace(z)] }
    }

    /// This ray in coordinates that differ by `offset`.
    #[inline]
    pub(super) fn moved(&self, offset: Vec3) -> Self {
        Self { origin: self.origin + offset, ..*self }
    }

    /// How far the ray goes for each metre along `axis`.
    #[inline]
    pub(super) fn pace(&self, axis: usize) -> Fx {
        self.reciprocal[axis]
    }

    /// The stretch of the ray, up to `limit`, that is inside a box.
    #[inline(always)]
    fn stretch(&self, corners: &Corners, limit: Fx) -> Option<(Fx, Fx)> {
        const SHIFT: u32 = 32 - POINT_BITS - PACE_BITS;
        let (mut enter, mut leave) = (0, (limit.to_bits() >> SHIFT) + 1);
        for (axis, origin) in self.origin.to_array().into_iter().enumerate() {
            let (start, pace) =
                (origin.to_bits() >> (32 - POINT_BITS), self.reciprocal[axis].to_bits() >> (32 - PACE_BITS));
            let reach = |side: bool| (i64::from(corners[usize::from(side)][axis]) - start).wrapping_mul(pace);
            (enter, leave) = (enter.max(reach(pace < 0)), leave.min(reach(pace >= 0)));
        }
        (enter <= leave).then(|| (Fx::from_bits(enter << SHIFT), Fx::from_bits(leave << SHIFT)))
    }
}

fn corners(bounds: &Aabb) -> Corners {
    // No ray that starts within a world's bounds gets as far as this clamp.
    let rough = |part: Fx| (part.clamp(-MAX_COORDINATE * 8, MAX_COORDINATE * 8).to_bits() >> (32 - POINT_BITS)) as i32;
    [bounds.min, bounds.max].map(|corner| corner.to_array().map(rough))
}

impl RayIndex {
    pub(super) fn new(landblock: LandblockId, solids: Vec<Arc<Solid>>) -> Self {
        let boxed = solids.into_iter().filter(|solid| !solid.trees().is_empty());
        let mut boxed: Vec<_> = boxed
            .map(|solid| (solid.bounds.moved(landblock.offset_of(solid.home.landblock())).grown(BOX_MARGIN), solid))
            .collect();
        let mut index = Self { nodes: Vec::with_capacity(2 * boxed.len()) };
        index.build(&mut boxed);
        index
    }

    fn build(&mut self, solids: &mut [(Aabb, Arc<Solid>)]) {
        let Some(bounds) = solids.iter().map(|(bounds, _)| *bounds).reduce(Aabb::union) else { return };
        if let [(_, solid)] = solids {
            self.nodes.push((corners(&bounds), Content::Solid(solid.clone())));
            return;
        }
        let middles = Aabb::around(solids.iter().map(|(bounds, _)| bounds.centre()));
        let spread = (middles.max - middles.min).to_array();
        let axis = (0..3).max_by_key(|&axis| spread[axis]).unwrap_or(0);
        solids.sort_by_key(|(bounds, _)| bounds.centre().to_array()[axis]);
        let (at, (first, second)) = (self.nodes.len(), solids.split_at_mut(solids.len() / 2));
        self.nodes.push((corners(&bounds), Content::Branch { second: at + 2 * first.len(), axis }));
        self.build(first);
        self.build(second);
    }

    /// Calls `test` with each solid whose box the ray meets before `limit`, and the stretch within that box.
    /// `test` may lower the limit.
    #[inline]
    pub(super) fn cast(&self, slabs: &Slabs, limit: &mut Fx, mut test: impl FnMut(&Solid, (Fx, Fx), &mut Fx)) {
        // Halving at each level keeps the depth under 64.
        let mut pending = arrayvec::ArrayVec::<usize, 64>::new();
        if !self.nodes.is_empty() {
            pending.push(0);
        }
        while let Some(at) = pending.pop() {
            let (bounds, content) = &self.nodes[at];
            match (slabs.stretch(bounds, *limit), content) {
                (None, _) => {}
                (Some(stretch), Content::Solid(solid)) => test(solid, stretch, limit),
                (_, &Content::Branch { second, axis }) if slabs.pace(axis) < Fx::ZERO => {
                    pending.extend([at + 1, second])
                }
                (_, &Content::Branch { second, .. }) => pending.extend([second, at + 1]),
            }
        }
    }
}
