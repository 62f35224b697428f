//! Indoor cells' walls and portals in 16 bits, four planes to a vector, which settles all but borderline cases.
//!
//! A case within [`MARGIN`] goes to the exact test in the cell's own space, so no result depends on what is here.

use wide::{i16x8, i32x4};

use super::EnvCell;
use crate::bsp::Volume;
use crate::geometry::{Plane, Sphere};
use crate::math::{Fx, Vec3};

/// A rough distance is off by under 17 mm, and containment allows 0.2 mm. This covers both.
const MARGIN: Fx = Fx::lit("0.018");
/// Rough lengths keep this many fractional bits.
const LENGTH_BITS: u32 = 9;
/// Rough normals keep this many fractional bits.
const NORMAL_BITS: u32 = 14;
/// Beyond this many metres from a cell's middle, only the exact test is trusted.
const RANGE: Fx = Fx::int(32);
/// The same holds for a column that is this high or wide.
const MAX_COLUMN: Fx = Fx::int(8);

/// A rough length, in the low half.
#[inline(always)]
fn rough(length: Fx) -> i32 {
    i32::from((length.to_bits() >> (32 - LENGTH_BITS)) as u16)
}

/// Two 16-bit numbers, four times over.
#[inline(always)]
fn pairs(first: i32, second: i32) -> i16x8 {
    wide::bytemuck::cast(i32x4::splat(first | second << 16))
}

/// A distance in the units of a rough length times a rough normal, four times over.
#[inline(always)]
fn distances(distance: Fx) -> i32x4 {
    i32x4::splat((distance.to_bits() >> (32 - LENGTH_BITS - NORMAL_BITS)) as i32)
}

/// An upright capsule around some spheres, which rises from the centre of the first: the foot.
pub(super) struct Column {
    foot: Vec3,
    rise: i16x8,
    /// If both its ends are further behind a plane than this, no sphere touches what is in front.
    surely_clear: i32x4,
    /// If the foot's centre is less far than this behind every wall, the foot touches the cell.
    surely_touching: i32x4,
}

impl Column {
    /// The column around `spheres`, unless there are none or it would be too large.
    #[inline(always)]
    pub(super) fn around(spheres: &[Sphere]) -> Option<Self> {
        let (foot, others) = spheres.split_first()?;
        let (mut rise, mut radius) = (Fx::ZERO, foot.radius.abs());
        for sphere in others {
            let apart = sphere.centre - foot.centre;
            // No part of a normal that is packed reaches 2.
            let off_axis = (apart.x.abs() + apart.y.abs() - apart.z.min(Fx::ZERO)) * 2;
            (rise, radius) = (rise.max(apart.z), radius.max(sphere.radius + off_axis));
        }
        (rise.max(radius) < MAX_COLUMN).then(|| Self {
            foot: foot.centre,
            rise: pairs(rough(rise), 0),
            surely_clear: distances(-(radius + Volume::TOUCH_MARGIN + MARGIN)),
            surely_touching: distances(-(foot.radius + Volume::TOUCH_MARGIN - MARGIN)),
        })
    }
}

/// How a [`Column`] lies in a cell. `None` is too close to call.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    /// Whether any of its spheres touches the cell.
    pub touches: Option<bool>,
    /// Whether the cell holds the foot's centre.
    pub holds: Option<bool>,
    /// The portals that it may reach through.
    pub portals: Portals,
}

impl Fit {
    const UNKNOWN: Self = Self { touches: None, holds: None, portals: Portals(-1) };
}

/// Some of a cell's portals, a bit each. The sign stands for all that have no bit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Portals(i64);

impl Portals {
    /// Those of `all` that are in the set, in order.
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
    let part = |number: Fx, bits: u32| i16::try_from(number.to_bits() >> (32 - bits)).ok();
    let [x, y, z] = normal.to_array().map(|number| part(number, NORMAL_BITS));
    let rounded = [x?, y?, z?, part(plane.d + normal.dot(middle - of.frame.origin), LENGTH_BITS)?];
    (normal.x.abs() + normal.y.abs() + normal.z.abs() < Fx::int(2)).then_some(rounded)
}

/// Four planes, as the pairs x, y and z, d of each.
#[derive(Clone, Copy, Debug)]
struct Planes {
    xy: i16x8,
    zd: i16x8,
}

impl Planes {
    /// Four of `planes`, from `first` on, with `filler` for any beyond the last.
    fn new(planes: &[RoughPlane], first: usize, filler: RoughPlane) -> Self {
        let lanes = |part| std::array::from_fn(|lane| planes.get(first + lane / 2).unwrap_or(&filler)[part + lane % 2]);
        Self { xy: i16x8::from_array(lanes(0)), zd: i16x8::from_array(lanes(2)) }
    }
}

/// As many planes as a plain room has.
#[derive(Debug)]
pub(super) struct Batch {
    walls: [Planes; 2],
    /// For each of four portals, a plane that has all that lies beyond the portal in front of it.
    gates: Planes,
}

/// The rough planes of one indoor cell's volume and portals.
#[derive(Debug)]
pub(super) struct Hull {
    middle: Vec3,
    /// The last first. There are none if some plane does not fit.
    pub(super) batches: Box<[Batch]>,
}

impl Hull {
    /// The most batches whose portals all have a bit.
    const MAX_BATCHES: usize = 15;

    /// `neighbour` finds the cells that `cell`'s portals lead to.
    pub(super) fn new<'w>(cell: &EnvCell, middle: Vec3, neighbour: impl Fn(u16) -> Option<&'w EnvCell>) -> Self {
        let gates = cell.portals.iter().map(|portal| {
            let outward = if portal.faces_inward { -portal.plane } else { portal.plane };
            let Some(beyond) = portal.to.and_then(&neighbour) else { return round(cell, &outward, middle) };
            // Any of the neighbour's planes would be right. The one that lies in the portal rules out the most.
            let direction = beyond.frame.rotation.unapply(cell.frame.rotation.apply(outward.normal));
            let best = beyond.shape.volume.planes.iter().max_by_key(|plane| plane.normal.dot(direction));
            best.map_or(Some(OPEN), |plane| round(beyond, plane, middle))
        });
        let walls = cell.shape.volume.planes.iter().map(|plane| round(cell, plane, middle));
        let pack = |(walls, gates): (Vec<_>, Vec<_>)| {
            let count = walls.len().div_ceil(8).max(gates.len().div_ceil(4)).max(1);
            let batch = |number: usize| Batch {
                walls: [0, 4].map(|first| Planes::new(&walls, 8 * number + first, OPEN)),
                gates: Planes::new(&gates, 4 * number, SHUT),
            };
            (count <= Self::MAX_BATCHES).then(|| (0..count).rev().map(batch).collect())
        };
        let planes = walls.collect::<Option<_>>().zip(gates.collect::<Option<_>>());
        Self { middle, batches: planes.and_then(pack).unwrap_or_default() }
    }

    /// How `column`, in the landblock's coordinates, lies in the cell.
    #[inline(always)]
    pub(super) fn fit(&self, column: Option<&Column>) -> Fit {
        let Some(column) = column else { return Fit::UNKNOWN };
        let foot = column.foot - self.middle;
        let [x, y, z] = foot.to_array().map(|part| (part + RANGE).to_bits() as u64);
        if x | y | z >= (RANGE * 2).to_bits() as u64 || self.batches.is_empty() {
            return Fit::UNKNOWN;
        }
        let (xy, z1) = (pairs(rough(foot.x), rough(foot.y)), pairs(rough(foot.z), 1 << NORMAL_BITS));
        let to_foot = |planes: &Planes| planes.xy.dot(xy) + planes.zd.dot(z1);
        let is_clear_of = |planes: &Planes| {
            let (foot, limit) = (to_foot(planes), column.surely_clear);
            foot.simd_lt(limit) & (foot + planes.zd.dot(column.rise)).simd_lt(limit)
        };

        let [mut clear, mut may_be_clear, mut outside, mut may_be_outside] = [i32x4::ZERO; 4];
        let mut portals = 0;
        for Batch { walls, gates } in &self.batches {
            for walls in walls {
                clear |= is_clear_of(walls);
                may_be_clear |= to_foot(walls).simd_lt(column.surely_touching);
                outside |= to_foot(walls).simd_lt(distances(-MARGIN));
                may_be_outside |= to_foot(walls).simd_lt(distances(MARGIN));
            }
            portals = portals << 4 | i64::from(is_clear_of(gates).to_bitmask() ^ 0xF);
        }
        let unless =
            |surely: i32x4, maybe: i32x4| if maybe.none() { Some(true) } else { surely.any().then_some(false) };
        Fit { touches: unless(clear, may_be_clear), holds: unless(outside, may_be_outside), portals: Portals(portals) }
    }
}
