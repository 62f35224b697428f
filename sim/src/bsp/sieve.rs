//! Finds, in a few table look-ups, the polygons whose boxes may meet a given box.
//!
//! The tree decides which polygon answers, but most queries meet none or one. The sieve never leaves out a polygon
//! that overlaps, so skipping the branches that it rules out changes no result.

use crate::geometry::{Aabb, Polygon, Sphere};
use crate::math::Fx;

/// A set of polygons, a bit each. In a tree of more than 64, neighbours in the list share a bit.
pub(super) type Mask = u64;

/// How many slices each axis is cut into. The first and the last lie outside all the polygons, and have no end.
const SLICES: usize = 32;

/// Nearly every sphere is a human's, or smaller.
const USUAL_RADIUS: Fx = Fx::lit("0.48");

#[derive(Debug)]
pub(super) struct Sieve {
    bounds: Aabb,
    /// log₂ of how many polygons share a bit.
    sharing: u32,
    axes: [Axis; 3],
    /// The same for polygons grown by [`USUAL_RADIUS`], so that such a sphere is looked up by its centre alone.
    around: [Lane; 3],
}

#[derive(Debug)]
struct Axis {
    start: Fx,
    /// log₂ of a slice's width, in the bits of an [`Fx`].
    width: u32,
    /// The polygons that begin in each slice or an earlier one.
    begun: [Mask; SLICES],
    /// The polygons that end in each slice or a later one.
    unfinished: [Mask; SLICES],
}

#[derive(Debug)]
struct Lane {
    start: Fx,
    width: u32,
    /// The polygons within reach of each slice. The last slice stands for both sides beyond them all, and has none.
    reached: [Mask; 2 * SLICES],
}

impl Lane {
    /// `spans` says where each polygon begins and ends, and what its bit is.
    fn new(low: Fx, high: Fx, spans: impl Iterator<Item = (Fx, Fx, Mask)>) -> Self {
        let start = low - USUAL_RADIUS;
        let mut lane =
            Self { start, width: width_for(high + USUAL_RADIUS - start, 2 * SLICES - 1), reached: [0; 2 * SLICES] };
        for (begins, ends, bit) in spans {
            let slices = lane.slice(begins - USUAL_RADIUS)..=lane.slice(ends + USUAL_RADIUS);
            lane.reached[slices].iter_mut().for_each(|mask| *mask |= bit);
        }
        lane
    }

    #[inline(always)]
    fn slice(&self, coordinate: Fx) -> usize {
        ((coordinate - self.start).to_bits() as u64 >> self.width).min(2 * SLICES as u64 - 1) as usize
    }
}

/// log₂ of the least width, a power of two, at which `slices` slices cover more than `length`.
fn width_for(length: Fx, slices: usize) -> u32 {
    (length.to_bits() / slices as i64).max(1).ilog2() + 1
}

impl Axis {
    #[inline]
    fn slice(&self, coordinate: Fx) -> usize {
        ((coordinate - self.start).to_bits() >> self.width).clamp(0, SLICES as i64 - 1) as usize
    }

    #[inline]
    fn between(&self, low: Fx, high: Fx) -> Mask {
        self.unfinished[self.slice(low)] & self.begun[self.slice(high)]
    }
}

impl Sieve {
    pub(super) fn new(polygons: &[Polygon]) -> Self {
        let bounds = Aabb::around(polygons.iter().flat_map(|polygon| [polygon.bounds().min, polygon.bounds().max]));
        let sharing = polygons.len().div_ceil(Mask::BITS as usize).next_power_of_two().ilog2();
        let axes = std::array::from_fn(|axis| {
            let (start, end) = (bounds.min.to_array()[axis], bounds.max.to_array()[axis]);
            let width = width_for(end - start, SLICES - 2);
            let start = start - Fx::from_bits(1 << width);
            let mut table = Axis { start, width, begun: [0; SLICES], unfinished: [0; SLICES] };
            for (index, polygon) in polygons.iter().enumerate() {
                let [first, last] =
                    [polygon.bounds().min, polygon.bounds().max].map(|corner| table.slice(corner.to_array()[axis]));
                let bit = 1 << (index >> sharing);
                table.begun[first..].iter_mut().chain(&mut table.unfinished[..=last]).for_each(|mask| *mask |= bit);
            }
            table
        });
        let around = std::array::from_fn(|axis| {
            let ends = |area: &Aabb| (area.min.to_array()[axis], area.max.to_array()[axis]);
            let spans = polygons.iter().map(|polygon| ends(polygon.bounds())).zip(0_u32..);
            Lane::new(
                ends(&bounds).0,
                ends(&bounds).1,
                spans.map(|((low, high), index)| (low, high, 1 << (index >> sharing))),
            )
        });
        Self { bounds, sharing, axes, around }
    }

    #[inline]
    pub(super) fn bounds(&self) -> &Aabb {
        &self.bounds
    }

    #[inline]
    pub(super) fn bit(&self, polygon: u16) -> Mask {
        1 << (polygon >> self.sharing)
    }

    /// Whether every polygon has a bit of its own.
    #[inline]
    pub(super) fn is_exact(&self) -> bool {
        self.sharing == 0
    }

    #[inline(always)]
    pub(super) fn near_sphere(&self, sphere: &Sphere) -> Mask {
        if sphere.radius > USUAL_RADIUS {
            return self.near(&Aabb::of_sphere(sphere));
        }
        let ([x, y, z], centre) = (&self.around, sphere.centre);
        x.reached[x.slice(centre.x)] & y.reached[y.slice(centre.y)] & z.reached[z.slice(centre.z)]
    }

    pub(super) fn near(&self, area: &Aabb) -> Mask {
        let [x, y, z] = &self.axes;
        x.between(area.min.x, area.max.x) & y.between(area.min.y, area.max.y) & z.between(area.min.z, area.max.z)
    }
}

/// The numbers of the bits that are set, in ascending order.
#[inline]
pub(super) fn members(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (mask != 0).then(|| {
            let lowest = mask.trailing_zeros() as usize;
            mask &= mask - 1;
            lowest
        })
    })
}
