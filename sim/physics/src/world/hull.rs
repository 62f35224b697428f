//! Indoor cells' walls and portals in 16 bits, eight planes to a vector, which settles all but borderline cases.
//!
//! A case within [`MARGIN`] goes to the exact test in the cell's own space, so no result depends on what is here.

use wide::i16x8;

use super::EnvCell;
use super::column::Column;
use crate::bsp::Volume;
use crate::geometry::Plane;
use crate::math::{Fx, Vec3, mark_unlikely};

/// A rough distance is off by under 16 mm, and containment allows 0.2 mm. This covers both.
const MARGIN: Fx = Fx::lit("0.018");
/// Rough coordinates keep this many fractional bits.
const POINT_BITS: u32 = 10;
/// Rough normals keep this many fractional bits.
const NORMAL_BITS: u32 = 15;
/// Rough distances, which are the high halves of products of coordinates and normals, keep this many bits.
const DISTANCE_BITS: u32 = POINT_BITS + NORMAL_BITS - 16;
/// Beyond this many metres from a cell's middle, only the exact test is trusted.
const RANGE: Fx = Fx::int(32);
/// Only the exact test is trusted for a column that is this high or wide.
const MAX_COLUMN: Fx = Fx::int(8);

/// A number that keeps so many fractional `bits`, eight times over.
#[inline(always)]
fn rough(number: Fx, bits: u32) -> i16x8 {
    i16x8::splat((number.to_bits() >> (32 - bits)) as i16)
}

/// How a [`Column`] lies in a cell.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    /// How far the foot's centre is in front of the walls. Each lane has the least for the walls that share it.
    foot: i16x8,
    /// How far the column reaches in front of the walls, with whichever end is further. Again each lane has the least.
    either_end: i16x8,
    /// The portals that the column may reach through.
    pub portals: Portals,
}

impl Fit {
    /// Whether any sphere of the `column` touches the cell, unless that is too close to call.
    #[inline(always)]
    pub fn touches(&self, column: &Column<'_>) -> Option<bool> {
        if !is_any_below(self.foot, MARGIN - column.foot.radius - Volume::TOUCH_MARGIN) {
            return Some(true);
        }
        is_any_below(self.either_end, surely_clear(column)).then_some(false)
    }

    /// Whether the cell holds the foot's centre, unless that is too close to call.
    #[inline(always)]
    pub fn holds(&self) -> Option<bool> {
        if is_any_below(self.foot, MARGIN) { is_any_below(self.foot, -MARGIN).then_some(false) } else { Some(true) }
    }
}

#[inline(always)]
fn is_any_below(distances: i16x8, limit: Fx) -> bool {
    distances.simd_lt(rough(limit, DISTANCE_BITS)).any()
}

/// If both ends of the column are less far in front of a plane than this, no sphere touches what is in front.
#[inline(always)]
fn surely_clear(column: &Column<'_>) -> Fx {
    -(column.radius + Volume::TOUCH_MARGIN + MARGIN)
}

/// Some of a cell's portals, a bit each. The sign stands for all that have no bit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Portals(i64);

impl Portals {
    pub(super) const ALL: Self = Self(-1);

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The items of `all` that are in the set, in order.
    #[inline(always)]
    pub(super) fn of<T>(mut self, mut all: &[T]) -> impl Iterator<Item = &T> {
        std::iter::from_fn(move || {
            let skipped = (self.0 != 0).then(|| self.0.trailing_zeros())?;
            let (next, rest) = all.get(skipped as usize..)?.split_first()?;
            (all, self.0) = (rest, self.0 >> skipped >> 1);
            Some(next)
        })
    }
}

/// A plane's normal and its distance from the cell's middle.
type RoughPlane = [i16; 4];

/// Has every point within range in front of it.
const OPEN: RoughPlane = [0, 0, 0, i16::MAX];
/// Has every column within range behind it.
const SHUT: RoughPlane = [0, 0, 0, i16::MIN];

/// `plane` of the cell `of`, as seen from `middle`, if it fits.
fn round(of: &EnvCell, plane: &Plane, middle: Vec3) -> Option<RoughPlane> {
    let normal = of.frame.rotation.apply(plane.normal);
    // 1 itself does not fit, and is taken as the largest number that does.
    let [x, y, z] = normal.to_array().map(|part| match part.to_bits() >> (32 - NORMAL_BITS) {
        0x8000 => Some(i16::MAX),
        -0x8001 => Some(i16::MIN),
        bits => i16::try_from(bits).ok(),
    });
    // Each of the four terms of a distance is rounded down, and this makes up half of that.
    let distance = ((plane.d + normal.dot(middle - of.frame.origin)).to_bits() >> (32 - DISTANCE_BITS)) + 2;
    let rounded = [x?, y?, z?, i16::try_from(distance).ok()?];
    (normal.x.abs() + normal.y.abs() + normal.z.abs() < const { Fx::lit("1.75") }).then_some(rounded)
}

/// Eight planes: the x, the y and the z of their normals, and their distances.
#[derive(Clone, Copy, Debug)]
struct Planes([i16x8; 4]);

impl Planes {
    /// Eight of `planes`, from `first` on, with `filler` for any beyond the last.
    fn new(planes: &[RoughPlane], first: usize, filler: RoughPlane) -> Self {
        let lanes = |part: usize| std::array::from_fn(|lane| planes.get(first + lane).unwrap_or(&filler)[part]);
        Self(std::array::from_fn(|part| i16x8::from_array(lanes(part))))
    }

    /// How far the foot of a column is in front of each, and how far the further of its ends is.
    #[inline(always)]
    fn distances(&self, [x, y, z, rise]: [i16x8; 4]) -> (i16x8, i16x8) {
        let [east, north, up, distance] = self.0;
        let foot = (east.mul_keep_high(x) + north.mul_keep_high(y) + up.mul_keep_high(z)).saturating_add(distance);
        (foot, foot.max(foot.saturating_add(up.mul_keep_high(rise))))
    }
}

/// As many planes as nearly every cell has.
#[derive(Debug)]
struct Batch {
    walls: Planes,
    /// For each of eight portals, a plane that has all that lies beyond the portal in front of it.
    gates: Planes,
}

impl Batch {
    /// A bit for each gate that an end of the column is no further behind than `limit`.
    #[inline(always)]
    fn open_gates(&self, column: [i16x8; 4], limit: i16x8) -> i64 {
        i64::from(self.gates.distances(column).1.simd_lt(limit).to_bitmask() ^ 0xFF)
    }
}

/// The rough planes of one indoor cell's volume and portals.
#[derive(Debug)]
pub(super) struct Hull {
    middle: Vec3,
    first: Batch,
    more: Box<[Batch]>,
}

impl Hull {
    /// The most batches whose portals all have a bit.
    const MAX_BATCHES: usize = 7;

    /// `neighbour` finds the cells that `cell`'s portals lead to. There is no hull if some plane does not fit.
    pub(super) fn new<'w>(
        cell: &EnvCell,
        middle: Vec3,
        neighbour: impl Fn(u16) -> Option<&'w EnvCell>,
    ) -> Option<Self> {
        let gates = cell.portals.iter().map(|portal| {
            let outward = if portal.faces_inward { -portal.plane } else { portal.plane };
            let Some(beyond) = portal.to.and_then(&neighbour) else { return round(cell, &outward, middle) };
            // Any of the neighbour's planes would be right. The one that lies in the portal rules out the most.
            let direction = beyond.frame.rotation.unapply(cell.frame.rotation.apply(outward.normal));
            let best = beyond.shape.volume.planes.iter().max_by_key(|plane| plane.normal.dot(direction));
            best.map_or(Some(OPEN), |plane| round(beyond, plane, middle))
        });
        let walls = cell.shape.volume.planes.iter().map(|plane| round(cell, plane, middle));
        let (walls, gates) = (walls.collect::<Option<Vec<_>>>()?, gates.collect::<Option<Vec<_>>>()?);
        let batch = |number: usize| Batch {
            walls: Planes::new(&walls, 8 * number, OPEN),
            gates: Planes::new(&gates, 8 * number, SHUT),
        };
        let count = walls.len().max(gates.len()).div_ceil(8);
        (count <= Self::MAX_BATCHES).then(|| Self { middle, first: batch(0), more: (1..count).map(batch).collect() })
    }

    /// How `column`, in the landblock's coordinates, lies in the cell, unless it is too large or too far away to tell.
    #[inline(always)]
    pub(super) fn fit(&self, column: &Column<'_>) -> Option<Fit> {
        let foot = column.foot.centre - self.middle;
        let [x, y, z] = foot.to_array().map(|part| (part + RANGE).to_bits() as u64);
        if x | y | z >= (RANGE * 2).to_bits() as u64 || column.rise.max(column.radius) >= MAX_COLUMN {
            mark_unlikely();
            return None;
        }
        let rough_column = [foot.x, foot.y, foot.z, column.rise].map(|part| rough(part, POINT_BITS));
        let limit = rough(surely_clear(column), DISTANCE_BITS);

        let (foot, either_end) = self.first.walls.distances(rough_column);
        let mut fit = Fit { foot, either_end, portals: Portals(self.first.open_gates(rough_column, limit)) };
        for (batch, number) in self.more.iter().zip(1..) {
            mark_unlikely();
            let (foot, either_end) = batch.walls.distances(rough_column);
            let portals = Portals(fit.portals.0 | batch.open_gates(rough_column, limit) << (8 * number));
            fit = Fit { foot: fit.foot.min(foot), either_end: fit.either_end.min(either_end), portals };
        }
        Some(fit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule_tests::scene::{ROOM, room, v};

    #[test]
    fn a_plane_whose_normal_is_too_long_has_no_rough_form() {
        let cell = room(ROOM, [0.0; 3], [1.0; 3], &[]);
        let fits = |normal| round(&cell, &Plane { normal: v(normal), d: Fx::ZERO }, Vec3::ZERO).is_some();
        assert!(fits([0.577, -0.577, 0.577]));
        assert!(![[0.9, 0.9, 0.0], [0.0, -0.9, 0.9], [0.6, 0.6, 0.6]].into_iter().any(fits));
    }
}
