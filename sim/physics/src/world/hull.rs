//! Indoor cells' volumes in landblock coordinates and 64-bit arithmetic, which settle all but borderline cases.
//!
//! A case within [`ROUGH_MARGIN`] goes to the exact test in the cell's own space, so no result depends on what is here.

use super::EnvCell;
use crate::bsp::Volume;
use crate::geometry::{Aabb, Plane, Sphere};
use crate::math::{Fx, Vec3};

/// A rough distance is off by under 0.1 mm, and containment allows 0.2 mm. This covers both.
const ROUGH_MARGIN: Fx = Fx::lit("0.001");
/// Rough points keep this many fractional bits.
const POINT_BITS: u32 = 16;
/// Rough normals keep this many fractional bits.
const NORMAL_BITS: u32 = 28;
/// Beyond this many metres from the landblock's corner, only the exact test is trusted.
const RANGE: Fx = Fx::int(2048);

/// A point with few enough bits that its products fit in 64.
#[derive(Clone, Copy)]
pub(super) struct RoughPoint([i64; 3]);

impl RoughPoint {
    #[inline(always)]
    pub(super) fn new(point: Vec3) -> Option<Self> {
        let shifted = point.to_array().map(|part| (part + RANGE).to_bits() as u64);
        let in_range = (shifted[0] | shifted[1] | shifted[2]) < (RANGE * 2).to_bits() as u64;
        in_range.then(|| Self(point.to_array().map(|part| part.to_bits() >> (32 - POINT_BITS))))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RoughPlane {
    normal: [i64; 3],
    d: i64,
}

impl RoughPlane {
    /// Has every point in front of it, so it rules nothing out.
    const OPEN: Self = Self { normal: [0; 3], d: i64::MAX };

    fn new(cell: &EnvCell, plane: &Plane) -> Self {
        let plane = plane.to_parent(&cell.frame, Fx::ONE);
        let normal = plane.normal.to_array().map(|part| part.to_bits() >> (32 - NORMAL_BITS));
        Self { normal, d: plane.d.to_bits().wrapping_shl(POINT_BITS + NORMAL_BITS - 32) }
    }

    #[inline(always)]
    fn distance(&self, point: &RoughPoint) -> Fx {
        let sum = (0..3).fold(self.d, |sum, axis| sum.wrapping_add(self.normal[axis].wrapping_mul(point.0[axis])));
        Fx::from_bits(sum >> (POINT_BITS + NORMAL_BITS - 32))
    }

    /// Whether both points are surely further than `reach` behind it.
    #[inline(always)]
    pub(super) fn rules_out(&self, points: &[RoughPoint; 2], reach: Fx) -> bool {
        self.distance(&points[0]).max(self.distance(&points[1])) < -(reach + ROUGH_MARGIN)
    }
}

/// A box of whole metres. Some spheres can touch a cell only if their coarse boxes meet.
#[derive(Clone, Copy, Debug)]
pub(super) struct CoarseBox {
    min: [i32; 3],
    max: [i32; 3],
}

impl CoarseBox {
    pub(super) const EVERYWHERE: Self = Self { min: [i32::MIN; 3], max: [i32::MAX; 3] };

    /// The box of a cell whose volume has a plane square to each side of its own axes, as a room does.
    pub(super) fn of(cell: &EnvCell) -> Self {
        let side = |normal: Vec3| Some(cell.shape.volume.planes.iter().find(|plane| plane.normal == normal)?.d);
        let corner = |sign| {
            Some(Vec3::new(side(Vec3::int(sign, 0, 0))?, side(Vec3::int(0, sign, 0))?, side(Vec3::int(0, 0, sign))?))
        };
        let local = corner(1).zip(corner(-1)).map(|(low, max)| Aabb { min: -low, max });
        // A stored rotation that is not quite of unit length is not undone by its transpose.
        let comes_back =
            |point: Vec3| (cell.frame.to_local(cell.frame.to_parent(point)) - point).max_abs() < ROUGH_MARGIN;
        let local = local.filter(|local| local.corners().into_iter().all(comes_back));
        local.map_or(Self::EVERYWHERE, |local| Self::holding(local.mapped(|corner| cell.frame.to_parent(corner))))
    }

    /// The box of some spheres. Off a corner, a sphere touches a cell from √3 radii away, which is taken as 2.
    #[inline(always)]
    pub(super) fn around(spheres: &[Sphere]) -> Self {
        let reach = |sphere: &Sphere| {
            Aabb::of_sphere(&Sphere { radius: (sphere.radius + Volume::TOUCH_MARGIN) * 2, ..*sphere })
        };
        spheres.iter().map(reach).reduce(Aabb::union).map_or(Self::EVERYWHERE, Self::holding)
    }

    #[inline(always)]
    fn holding(area: Aabb) -> Self {
        Self { min: area.min.to_array().map(Fx::floor), max: area.max.to_array().map(Fx::floor) }
    }

    #[inline(always)]
    pub(super) fn meets(&self, other: &Self) -> bool {
        (0..3)
            .fold(true, |meets, axis| meets & (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis]))
    }
}

/// The rough planes of one indoor cell's volume and portals.
#[derive(Debug)]
pub(super) struct Hull {
    pub(super) planes: Box<[RoughPlane]>,
    /// For each portal, a plane that has all that lies beyond the portal in front of it, and where it leads.
    pub(super) portal_planes: Box<[(RoughPlane, Option<u16>)]>,
}

impl Hull {
    /// `neighbour` finds the cells that `cell`'s portals lead to.
    pub(super) fn new<'w>(cell: &EnvCell, neighbour: impl Fn(u16) -> Option<&'w EnvCell>) -> Self {
        let portal_planes = cell.portals.iter().map(|portal| {
            let outward = if portal.faces_inward { -portal.plane } else { portal.plane };
            let Some(beyond) = portal.to.and_then(&neighbour) else { return RoughPlane::new(cell, &outward) };
            // Any of the neighbour's planes would be right. The one that lies in the portal rules out the most.
            let direction = beyond.frame.rotation.unapply(cell.frame.rotation.apply(outward.normal));
            let best = beyond.shape.volume.planes.iter().max_by_key(|plane| plane.normal.dot(direction));
            best.map_or(RoughPlane::OPEN, |plane| RoughPlane::new(beyond, plane))
        });
        Self {
            planes: cell.shape.volume.planes.iter().map(|plane| RoughPlane::new(cell, plane)).collect(),
            portal_planes: portal_planes.zip(cell.portals.iter().map(|portal| portal.to)).collect(),
        }
    }

    /// Whether `point` is less than `reach` behind every plane, unless that is too close to call.
    #[inline(always)]
    fn is_within(&self, point: Vec3, reach: Fx) -> Option<bool> {
        let point = RoughPoint::new(point)?;
        let mut sure = true;
        for plane in &self.planes {
            let clearance = plane.distance(&point) + reach;
            if clearance <= ROUGH_MARGIN {
                if clearance < -ROUGH_MARGIN {
                    return Some(false);
                }
                sure = false;
            }
        }
        sure.then_some(true)
    }

    /// Whether `cell`, whose hull this is, holds a point of its landblock.
    #[inline]
    pub(super) fn contains(&self, cell: &EnvCell, point: Vec3) -> bool {
        self.is_within(point, Fx::ZERO).unwrap_or_else(|| cell.shape.volume.contains(cell.frame.to_local(point)))
    }

    /// Whether any of `spheres` touches `cell`, whose hull this is.
    #[inline]
    pub(super) fn touches(&self, cell: &EnvCell, spheres: &[Sphere]) -> bool {
        spheres.iter().any(|sphere| {
            let exactly =
                || cell.shape.volume.touches(&Sphere { centre: cell.frame.to_local(sphere.centre), ..*sphere });
            self.is_within(sphere.centre, sphere.radius + Volume::TOUCH_MARGIN).unwrap_or_else(exactly)
        })
    }
}
