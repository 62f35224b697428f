//! Finds, in a few table look-ups, the polygons whose boxes may meet a given box.
//!
//! The tree decides which polygon answers, but most queries meet none or one. The index never leaves out a polygon
//! that overlaps, so skipping the branches that it rules out changes no result.

use crate::geometry::{Aabb, Polygon, Sphere};
use crate::math::{Fx, Vec3};

/// A set of polygons, a bit each. In a tree of more than 64, neighbours in the list share a bit.
pub(crate) type Mask = u64;

/// How many slices each axis is cut into. The first and the last lie outside all the polygons, and have no end.
const SLICES: usize = 32;
/// How many slices the [`Grid`] has on each axis.
const GRID_SLICES: usize = 64;

/// The radius of a human's spheres. Nearly every sphere that is looked up is no larger.
pub(super) const USUAL_RADIUS: Fx = Fx::lit("0.48");

/// The boxes of a tree's polygons, as tables of bit masks along each axis.
#[derive(Debug)]
pub(super) struct BoxIndex {
    bounds: Aabb,
    /// log₂ of how many polygons share a bit.
    sharing: u32,
    count: usize,
    has_solids: bool,
    axes: [RangeAxis; 3],
    /// What is near a sphere of the [`USUAL_RADIUS`], which is looked up by its centre alone.
    grid: Grid,
}

/// What a sphere may meet.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Near {
    /// The polygons that the sphere may overlap.
    pub polygons: Mask,
    /// The solid leaves that the sphere's centre may be in. Any number of them can share a bit.
    solids: Mask,
}

impl Near {
    /// A quick test, which says yes whenever [`Tree::buries`](super::Tree::buries) does.
    #[inline(always)]
    pub fn may_bury(self) -> bool {
        self.solids != 0
    }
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

/// Finds the boxes that may hold a point. Each axis is cut into slices, whose numbers wrap round, so a point that is far
/// outside them all finds boxes that are not there, and none is missed.
#[derive(Debug)]
struct Grid {
    /// log₂ of a slice's width, in the bits of an [`Fx`].
    width: u32,
    /// The boxes that reach into each slice.
    reached: [[Near; GRID_SLICES]; 3],
}

impl Grid {
    /// An empty grid that repeats itself only beyond `length`.
    fn new(length: Fx) -> Self {
        Self { width: width_for(length, GRID_SLICES - 1), reached: [[Near::default(); GRID_SLICES]; 3] }
    }

    /// Calls `add` on each slice that `area` reaches into.
    fn fill(&mut self, area: &Aabb, add: impl Fn(&mut Near)) {
        for ((slices, low), high) in self.reached.iter_mut().zip(area.min.to_array()).zip(area.max.to_array()) {
            let (first, last) = (low.to_bits() >> self.width, high.to_bits() >> self.width);
            for slice in first..(last + 1).min(first + GRID_SLICES as i64) {
                add(&mut slices[slice as usize % GRID_SLICES]);
            }
        }
    }

    #[inline(always)]
    fn at(&self, point: Vec3) -> Near {
        let slice = |axis: usize, part: Fx| &self.reached[axis][(part.to_bits() >> self.width) as usize % GRID_SLICES];
        let (x, y, z) = (slice(0, point.x), slice(1, point.y), slice(2, point.z));
        Near { polygons: x.polygons & y.polygons & z.polygons, solids: x.solids & y.solids & z.solids }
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

impl BoxIndex {
    /// `solids` has the [regions](super::solid_leaves::solid_regions) of the tree's solid leaves, if there are any.
    pub(super) fn new(polygons: &[Polygon], solids: Option<Vec<Aabb>>) -> Self {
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
        // Solid leaves reach further than the polygons do.
        let mut grid = Grid::new((bounds.max - bounds.min).max_abs() * 5 / 4 + USUAL_RADIUS * 2);
        for (index, polygon) in polygons.iter().enumerate() {
            grid.fill(&polygon.bounds().grown(USUAL_RADIUS), |near| near.polygons |= 1 << (index >> sharing));
        }
        for (region, number) in solids.iter().flatten().zip(0..) {
            grid.fill(region, |near| near.solids |= 1 << (number % Mask::BITS));
        }
        Self { bounds, sharing, count: polygons.len(), has_solids: solids.is_some(), axes, grid }
    }

    #[inline]
    pub(super) fn has_solids(&self) -> bool {
        self.has_solids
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
    pub(super) fn near_sphere(&self, sphere: Sphere) -> Near {
        let Sphere { centre: Vec3 { x, y, z }, radius } = sphere;
        if radius > USUAL_RADIUS { self.near_large_sphere(x, y, z, radius) } else { self.grid.at(sphere.centre) }
    }

    /// The sphere comes as four numbers, so that callers can keep theirs in registers.
    #[cold]
    fn near_large_sphere(&self, x: Fx, y: Fx, z: Fx, radius: Fx) -> Near {
        let sphere = Sphere { centre: Vec3::new(x, y, z), radius };
        Near { polygons: self.near_box(&Aabb::of_sphere(&sphere)), solids: self.has_solids.into() }
    }

    /// The polygons whose boxes may meet `area`.
    pub(super) fn near_box(&self, area: &Aabb) -> Mask {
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
