//! Finds, in a few table look-ups, the polygons whose boxes may meet a given box.
//!
//! The tree decides which polygon answers, but most queries meet none or one. The sieve never leaves out a polygon
//! that overlaps, so skipping the branches that it rules out changes no result.

use crate::geometry::{Aabb, Polygon, Sphere};
use crate::math::{Fx, Vec3};

/// A set of polygons, a bit each. In a tree of more than 64, neighbours in the list share a bit.
pub(super) type Mask = u64;

/// How many slices each axis is cut into. The first and the last lie outside all the polygons, and have no end.
const SLICES: usize = 32;

/// Nearly every sphere is a human's, or smaller.
pub(super) const USUAL_RADIUS: Fx = Fx::lit("0.48");

/// The boxes of a tree's polygons, as tables of bit masks along each axis.
#[derive(Debug)]
pub(super) struct Sieve {
    bounds: Aabb,
    /// log₂ of how many polygons share a bit.
    sharing: u32,
    count: usize,
    axes: [RangeAxis; 3],
    /// The polygons' boxes grown by [`USUAL_RADIUS`], so that a sphere of that size is looked up by its centre alone.
    around: Grid,
}

/// One axis, cut into slices, for finding the polygons that reach into a range.
#[derive(Debug)]
struct RangeAxis {
    start: Fx,
    /// log₂ of a slice's width, in the bits of an [`Fx`].
    width: u32,
    /// The polygons that begin in each slice or an earlier one.
    begun: [Mask; SLICES],
    /// The polygons that end in each slice or a later one.
    unfinished: [Mask; SLICES],
}

/// Finds the boxes that may hold a point. Each axis is cut into slices.
#[derive(Debug)]
pub(super) struct Grid {
    start: Vec3,
    /// log₂ of a slice's width on each axis, in the bits of an [`Fx`].
    widths: [u8; 3],
    /// The boxes that reach into each slice. The last slice stands for both sides beyond them all, and has none.
    reached: [[Mask; 2 * SLICES]; 3],
}

impl Grid {
    /// Each box comes with its bit.
    pub(super) fn new(boxes: impl Iterator<Item = (Aabb, Mask)> + Clone) -> Self {
        let Aabb { min: start, max: end } = Aabb::around(boxes.clone().flat_map(|(area, _)| [area.min, area.max]));
        let widths = (end - start).to_array().map(|length| width_for(length, 2 * SLICES - 1) as u8);
        let mut grid = Self { start, widths, reached: [[0; 2 * SLICES]; 3] };
        for (area, bit) in boxes {
            let (first, last) = (grid.slices(area.min), grid.slices(area.max));
            for axis in 0..3 {
                grid.reached[axis][first[axis]..=last[axis]].iter_mut().for_each(|mask| *mask |= bit);
            }
        }
        grid
    }

    #[inline(always)]
    pub(super) fn at(&self, point: Vec3) -> Mask {
        let [x, y, z] = self.slices(point);
        self.reached[0][x] & self.reached[1][y] & self.reached[2][z]
    }

    #[inline(always)]
    fn slices(&self, point: Vec3) -> [usize; 3] {
        let (offset, [x, y, z]) = (point - self.start, self.widths);
        let slice = |part: Fx, width: u8| (part.to_bits() as u64 >> width).min(2 * SLICES as u64 - 1) as usize;
        [slice(offset.x, x), slice(offset.y, y), slice(offset.z, z)]
    }
}

/// log₂ of the least width, a power of two, at which `slices` slices cover more than `length`.
fn width_for(length: Fx, slices: usize) -> u32 {
    (length.to_bits() / slices as i64).max(1).ilog2() + 1
}

impl RangeAxis {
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
            let mut table = RangeAxis { start, width, begun: [0; SLICES], unfinished: [0; SLICES] };
            for (index, polygon) in polygons.iter().enumerate() {
                let [first, last] =
                    [polygon.bounds().min, polygon.bounds().max].map(|corner| table.slice(corner.to_array()[axis]));
                let bit = 1 << (index >> sharing);
                table.begun[first] |= bit;
                table.unfinished[last] |= bit;
            }
            for slice in 1..SLICES {
                table.begun[slice] |= table.begun[slice - 1];
                table.unfinished[SLICES - 1 - slice] |= table.unfinished[SLICES - slice];
            }
            table
        });
        let boxes = polygons
            .iter()
            .zip(0_u32..)
            .map(|(polygon, index)| (polygon.bounds().grown(USUAL_RADIUS), 1 << (index >> sharing)));
        let around = Grid::new(boxes);
        Self { bounds, sharing, count: polygons.len(), axes, around }
    }

    #[inline]
    pub(super) fn bounds(&self) -> &Aabb {
        &self.bounds
    }

    #[inline]
    pub(super) fn bit(&self, polygon: u16) -> Mask {
        1 << (polygon >> self.sharing)
    }

    /// The index of every polygon in `mask`.
    #[inline(always)]
    pub(super) fn indices(&self, mask: Mask) -> impl Iterator<Item = usize> {
        let (sharing, count) = (self.sharing, self.count);
        members(mask).flat_map(move |bit| bit << sharing..count.min((bit + 1) << sharing))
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
        self.around.at(sphere.centre)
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
        if mask == 0 {
            return None;
        }
        let lowest = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        Some(lowest)
    })
}
