//! A hierarchy of boxes over the trees that can be seen in one landblock, so that a ray visits few of them.

use std::sync::Arc;

use super::{LandblockId, Solid};
use crate::geometry::{Aabb, Ray};
use crate::math::{Fx, Vec3, Wide};

/// Boxes are grown by this much, which covers rounding and the floor put under tiny directions.
const BOX_MARGIN: Fx = Fx::lit("0.005");
/// A smaller component of a unit direction counts as this. Over the longest ray it strays by 2 mm.
const LEAST_DIRECTION: Fx = Fx::lit("0.000001");

#[derive(Debug)]
pub(super) struct RayIndex {
    /// In depth-first order, so a branch's first child follows it.
    nodes: Vec<(Aabb, Content)>,
}

#[derive(Debug)]
enum Content {
    Branch { second: usize, axis: usize },
    Solid(Arc<Solid>),
}

/// A ray of unit direction, prepared for box tests.
pub(super) struct Slabs {
    origin: [Fx; 3],
    reciprocal: [Fx; 3],
}

impl Slabs {
    #[inline]
    pub(super) fn new(ray: &Ray) -> Self {
        let reciprocal =
            |part: Fx| Fx::ONE / if part < Fx::ZERO { part.min(-LEAST_DIRECTION) } else { part.max(LEAST_DIRECTION) };
        Self { origin: ray.origin.to_array(), reciprocal: ray.direction.to_array().map(reciprocal) }
    }

    /// The same ray in coordinates that differ by `offset`.
    #[inline]
    pub(super) fn moved(&self, offset: Vec3) -> Self {
        Self { origin: (Vec3::from(self.origin) + offset).to_array(), ..*self }
    }

    /// How far the ray goes for each metre along `axis`.
    #[inline]
    pub(super) fn pace(&self, axis: usize) -> Fx {
        self.reciprocal[axis]
    }

    /// The stretch of the ray, up to `limit`, that is inside `area`.
    #[inline]
    fn stretch(&self, area: &Aabb, limit: Fx) -> Option<(Fx, Fx)> {
        let (mut enter, mut leave) = (Wide::ZERO, limit.widen());
        for (axis, (low, high)) in area.min.to_array().into_iter().zip(area.max.to_array()).enumerate() {
            let (near, far) = if self.reciprocal[axis] < Fx::ZERO { (high, low) } else { (low, high) };
            enter = enter.max((near - self.origin[axis]).times(self.reciprocal[axis]));
            leave = leave.min((far - self.origin[axis]).times(self.reciprocal[axis]));
        }
        (enter <= leave).then(|| (enter.narrow(), leave.narrow()))
    }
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
            return self.nodes.push((bounds, Content::Solid(solid.clone())));
        }
        let middles = Aabb::around(solids.iter().map(|(bounds, _)| bounds.centre()));
        let spread = (middles.max - middles.min).to_array();
        let axis = (0..3).max_by_key(|&axis| spread[axis]).unwrap_or(0);
        solids.sort_by_key(|(bounds, _)| bounds.centre().to_array()[axis]);
        let (at, (first, second)) = (self.nodes.len(), solids.split_at_mut(solids.len() / 2));
        self.nodes.push((bounds, Content::Branch { second: at + 2 * first.len(), axis }));
        self.build(first);
        self.build(second);
    }

    /// Calls `test` with each solid whose box the ray meets before `limit`, and the stretch within that box.
    /// `test` may lower the limit.
    #[inline]
    pub(super) fn cast(&self, slabs: &Slabs, limit: &mut Fx, mut test: impl FnMut(&Solid, (Fx, Fx), &mut Fx)) {
        // Halving at each level keeps the depth under the width of a length.
        let mut pending = arrayvec::ArrayVec::<usize, 64>::new();
        pending.extend((!self.nodes.is_empty()).then_some(0));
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
