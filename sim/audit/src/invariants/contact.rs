//! The invariant `contact`: a grounded body rests on its contact plane, and a real surface lies in that plane.

use doorstep_physics::geometry::{Aabb, Plane, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::{Attempt, Report};
use doorstep_physics::transition::{Body, Contact};
use doorstep_physics::world::Owner;

use super::obstacles::MARGIN;
use crate::body::{BodyInWorld, TOLERANCE, lowest_point};
use crate::finding::{Invariant, Violation};
use crate::geometry::{NearSurface, Shape, SurfaceName, box_around, ring};

/// Two unit normals are the same if they differ by less than this on each axis.
const SAME_NORMAL: Fx = Fx::lit("0.002");
/// A wedged body has no room to come down this far, in metres.
const WEDGED_DROP: Fx = Fx::lit("0.11");

/// How a body came to where it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrival {
    /// The body walked there from other ground.
    OnFoot,
    /// The body may have landed there, which takes a body back along its path from where it touched.
    FromTheAir,
    /// The body failed to move or to fall, or nothing is known of how it came.
    Unknown,
}

impl Arrival {
    /// The arrival of a `body` that was `before`, and made the move in `report`.
    #[inline]
    pub fn of(before: &Body, report: &Report, body: &BodyInWorld<'_>) -> Self {
        let got = body.position.origin_in(before.position.cell) - before.position.origin;
        // In a stride that is longer than its foot's radius, a walker can go over an edge and land again. One that
        // made little of its stride may have failed to move.
        let is_plain_stride = |attempt: Attempt| {
            let wanted = attempt.target - attempt.from.origin;
            wanted.length_squared() <= body.mover.foot.radius.squared()
                && got.dot_wide(wanted * Fx::int(4)) >= wanted.length_squared()
        };
        let wanted_rise = report.attempt.map_or(Fx::ZERO, |attempt| attempt.target.z - attempt.from.origin.z);
        let failed_to_fall = wanted_rise < -MARGIN && got.z * 4 > wanted_rise;
        if got.max_abs() < TOLERANCE / 2 || failed_to_fall {
            Self::Unknown
        } else if before.is_grounded()
            && !report.jumped
            && !is_bouncing(before)
            && report.attempt.is_none_or(is_plain_stride)
        {
            Self::OnFoot
        } else {
            Self::FromTheAir
        }
    }
}

/// Whether a body's own velocity leads away from its ground.
#[inline]
pub(super) fn is_bouncing(body: &Body) -> bool {
    body.contact.is_some_and(|contact| body.velocity.dot(contact.plane.normal) > TOLERANCE)
}

/// Checks a grounded body.
#[inline]
pub(crate) fn check_contact(body: &BodyInWorld<'_>, contact: &Contact, arrival: Arrival) -> Option<Violation> {
    let rest = Rest::new(body, contact, arrival);
    let low = lowest_point(rest.foot);
    let is_sound = (!body.is_indoors() && rest.on_terrain(body, low).is_some())
        || body.any_again(rest.area(), |near| rest.is_on(near))
        || ring(low, TOLERANCE).any(|point| rest.on_terrain(body, point).is_some())
        || (rest.touches_plane() && rest.plane.normal == Vec3::UP && is_wedged(body, arrival));
    if is_sound {
        return None;
    }
    let (plane, gap) =
        (format!("its contact plane (normal {:.3}, d {:.3})", rest.plane.normal, rest.plane.d), rest.gap);
    let message = match gap {
        _ if rest.touches_plane() => format!("is grounded, but no surface under it lies in {plane}"),
        _ if gap > Fx::ZERO => format!("is grounded, but {gap:.3} m above {plane}"),
        _ => format!("is grounded, but {:.3} m below {plane}", -gap),
    };
    Some(Violation::new(Invariant::Contact, None, message))
}

/// The surface that the body rests on, if one lies in the plane of `contact`. Of several, it is the one most nearly
/// under the foot, and of those one of the body's own cell.
pub(crate) fn supporting_surface(body: &BodyInWorld<'_>, contact: &Contact, arrival: Arrival) -> Option<SurfaceName> {
    let rest = Rest::new(body, contact, arrival);
    let own = Owner::Cell(body.position.cell);
    let mut best: Option<((Fx, bool), SurfaceName)> = None;
    body.find_map(rest.area(), |near| {
        let name = near.surface.name;
        let rank = rest.is_on(near).then(|| (near.distance_beside(rest.foot.centre), name.owner != own))?;
        if best.is_none_or(|(best_rank, _)| rank < best_rank) {
            best = Some((rank, name));
        }
        None::<()>
    });
    let terrain = || ring(lowest_point(rest.foot), TOLERANCE).find_map(|point| rest.on_terrain(body, point));
    best.map(|(_, name)| name).or_else(terrain)
}

/// A foot, and the plane that it is said to rest on.
struct Rest {
    foot: Sphere,
    /// The contact plane, in the coordinates of the body's landblock.
    plane: Plane,
    /// How far the foot is above the plane.
    gap: Fx,
    arrival: Arrival,
}

impl Rest {
    #[inline]
    fn new(body: &BodyInWorld<'_>, contact: &Contact, arrival: Arrival) -> Self {
        let (foot, mut plane) = (body.foot(), contact.plane);
        if contact.cell.landblock() != body.position.cell.landblock() {
            plane.d += plane.normal.dot(contact.cell.offset_of(body.position.cell));
        }
        Self { foot, plane, gap: plane.distance(foot.centre) - foot.radius, arrival }
    }

    #[inline]
    fn touches_plane(&self) -> bool {
        self.gap.abs() <= TOLERANCE
    }

    /// How far beside a surface the foot's centre may be. A foot that touched a surface by its rim comes to rest on
    /// that surface's plane, clear of the surface itself.
    #[inline]
    fn overhang(&self) -> Fx {
        TOLERANCE + if self.arrival == Arrival::OnFoot { self.foot.radius } else { self.foot.radius * 5 / 2 }
    }

    /// The box that any surface which carries the foot reaches into.
    #[inline]
    fn area(&self) -> Aabb {
        box_around(self.foot.centre, self.overhang() * 3)
    }

    /// Whether the foot rests on `near`, and that lies in the plane.
    #[inline]
    fn is_on(&self, near: NearSurface<'_>) -> bool {
        let (Sphere { centre, radius }, normal) = (self.foot.moved(near.offset), self.plane.normal);
        match &near.surface.shape {
            Shape::Face(face) => {
                self.touches_plane()
                    && is_same_normal(face.normal, normal)
                    && (face.height(centre) - radius - self.gap).abs() <= TOLERANCE
                    && near.distance_beside(self.foot.centre).times(normal.z) <= self.overhang().widen()
            }
            Shape::Cylinder(post) => {
                self.touches_plane()
                    && is_same_normal(normal, Vec3::UP)
                    && (centre.z - radius - post.base.z - post.height).abs() <= TOLERANCE
                    && near.distance_beside(self.foot.centre) <= self.overhang()
            }
            // A landing on a sphere leaves the plane where the foot first met it, short of where the foot ends.
            Shape::Sphere(ball) => {
                (self.touches_plane() || self.arrival != Arrival::OnFoot)
                    && (centre - ball.centre - normal * (ball.radius + radius)).max_abs() <= TOLERANCE
            }
        }
    }

    /// The triangle of terrain at `point`, if it lies in the plane and the foot rests on it.
    #[inline]
    fn on_terrain(&self, body: &BodyInWorld<'_>, point: Vec3) -> Option<SurfaceName> {
        let terrain = body.geometry.terrain_at(point)?;
        let rests = is_same_normal(terrain.normal, self.plane.normal)
            && (terrain.height - self.plane.distance(point)).abs() <= TOLERANCE
            && (self.plane.distance(lowest_point(self.foot)) + terrain.water_depth).abs() <= TOLERANCE;
        rests.then_some(terrain.name)
    }
}

/// Whether the body may have the level floor that a wedged body is given. One that has just moved must lean on something below it,
/// or have no room to come down to a floor. One that failed to move need only be within a radius of something.
fn is_wedged(body: &BodyInWorld<'_>, arrival: Arrival) -> bool {
    let (feet, foot) = (body.position.origin, body.foot());
    let is_within = |gap: Fx, drop: Fx| {
        let lowered = feet - Vec3::vertical(drop);
        body.any(body.bounds_at(lowered).grown(gap), |near| {
            let reach = |sphere: &Sphere| body.radius_against(sphere, near.surface) + gap;
            body.spheres_at(lowered).any(|sphere| near.distance_within(sphere.centre, reach(&sphere)).is_some())
        })
    };
    // How far the foot is over the terrain at some points around it, and the terrain there.
    let mut terrain = ring(lowest_point(foot), TOLERANCE).filter_map(|point| {
        let terrain = body.geometry.terrain_at(point).filter(|terrain| terrain.clearance() >= -TOLERANCE * 3)?;
        Some((terrain.clearance() / terrain.normal.z, terrain))
    });
    if arrival == Arrival::Unknown {
        return is_within(foot.radius, Fx::ZERO) || terrain.any(|(gap, _)| gap <= foot.radius);
    }
    // A body that has landed on a slope, and is held there by something else, has no more use of it than of a steep one.
    let counts = |normal: Vec3| arrival == Arrival::OnFoot || is_same_normal(normal, Vec3::UP);
    let mut drop = WEDGED_DROP;
    body.find_map(body.bounds_at(feet).grown(WEDGED_DROP), |near| {
        let floor = near
            .floor_plane()
            .filter(|floor| counts(floor.normal) && near.distance_beside(foot.centre) <= foot.radius)?;
        let gap = (floor.distance(foot.centre) - foot.radius) / floor.normal.z;
        drop = if gap >= -TOLERANCE { drop.min(gap.max(Fx::ZERO)) } else { drop };
        None::<()>
    });
    for (gap, terrain) in terrain {
        let is_steep = terrain.is_steep() || !counts(terrain.normal);
        if is_steep && gap <= drop {
            return true;
        }
        drop = if is_steep { drop } else { drop.min(gap.max(Fx::ZERO)) };
    }
    let leans = body.any(body.bounds_at(feet).grown(TOLERANCE), |near| {
        body.spheres_at(feet).any(|sphere| {
            near.distance_within(sphere.centre, body.radius_against(&sphere, near.surface) + TOLERANCE).is_some()
                && near.nearest(sphere.centre).z < sphere.centre.z - MARGIN
        })
    });
    leans
        || (1..=4)
            .any(|quarters| is_within(if drop < WEDGED_DROP { -MARGIN / 4 } else { Fx::ZERO }, drop * quarters / 4))
}

#[inline]
fn is_same_normal(normal: Vec3, other: Vec3) -> bool {
    (normal - other).max_abs() < SAME_NORMAL
}
