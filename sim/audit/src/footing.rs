//! The invariants of what a body stands on and what stops it.

use doorstep_physics::geometry::{Plane, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::Attempt;
use doorstep_physics::transition::{Body, Contact, Mover};
use doorstep_physics::world::{CELL_SIZE, WALKABLE_NORMAL_Z};

use super::finding::Breach;
use super::scene::{Scene, lowest_point, ring};
use super::scenery::{Land, Placed, box_around};
use super::surface::{Face, Shape};
use super::world_faults::opening;
use super::{Invariant, SurfaceName, TOLERANCE};

/// Two unit normals are the same if they differ by less than this on each axis.
const SAME_NORMAL: Fx = Fx::lit("0.002");
/// A body that gets less than this share of the way is blocked. Going onto the steepest walkable slope leaves it 0.44.
const LEAST_PROGRESS: Fx = Fx::lit("0.4");
/// A body that leaves its ground this fast, in metres a second, is in the air, and can run into that ground.
const BOUNCE_SPEED: Fx = Fx::lit("0.25");
/// How far the best runner goes in a tick, in metres.
pub(super) const SPRINT_STRIDE: Fx = Fx::lit("0.6");

/// How a body may have come by its contact plane, other than by stepping onto it.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    /// It landed, which takes it back along its path from where it touched.
    pub landed: bool,
    /// It was wedged, and given a floor.
    pub wedged: bool,
}

impl Scene<'_> {
    #[inline]
    fn plane_of(&self, contact: &Contact) -> Plane {
        if contact.cell.landblock() == self.position.cell.landblock() {
            return contact.plane;
        }
        let offset = contact.cell.offset_of(self.position.cell);
        Plane { d: contact.plane.d + contact.plane.normal.dot(offset), ..contact.plane }
    }

    /// For a grounded body.
    #[inline]
    pub fn contact(&self, contact: &Contact, arrival: Arrival) -> Option<Breach> {
        let (plane, foot) = (self.plane_of(contact), self.foot());
        let clearance = plane.distance(foot.centre) - foot.radius;
        let rests = clearance.abs() <= TOLERANCE;
        // A foot that touched a surface by its rim comes to rest on that surface's plane, clear of the surface itself.
        let overhang = foot.radius + TOLERANCE + if arrival.landed { foot.radius * 3 / 2 } else { Fx::ZERO };
        let carries = |(surface, offset): Placed<'_>| {
            let centre = foot.centre + offset;
            match &surface.shape {
                Shape::Face(face) if rests && lies_in(face, offset, &plane, foot.centre) => {
                    let under = face.under(centre);
                    face.covers(under)
                        || (under - face.nearest(under)).length_squared() <= (overhang / plane.normal.z).squared()
                }
                Shape::Face(_) => false,
                Shape::Cylinder(post) => {
                    rests
                        && is_same(plane.normal, Vec3::UP)
                        && (centre.z - foot.radius - post.base.z - post.height).abs() <= TOLERANCE
                        && (centre - post.base).horizontal().length() <= post.radius + overhang
                }
                // A landing on a sphere leaves the plane where the foot first met it, short of where the foot ends.
                Shape::Sphere(ball) => {
                    (rests || arrival.landed)
                        && (centre - ball.centre - plane.normal * (ball.radius + foot.radius)).max_abs() <= TOLERANCE
                }
            }
        };
        let on_land = |point: Vec3| {
            self.scenery.land(point).is_some_and(|land| {
                is_same(land.normal, plane.normal)
                    && (land.height - plane.distance(point)).abs() <= TOLERANCE
                    && (plane.distance(lowest_point(foot)) + land.water_depth).abs() <= TOLERANCE
            })
        };
        let is_real = (!self.position.cell.is_indoor() && on_land(lowest_point(foot)))
            || self.any_again(box_around(foot.centre, overhang * 3), carries)
            || ring(lowest_point(foot), TOLERANCE).any(on_land)
            || (arrival.wedged && rests && plane.normal == Vec3::UP && self.is_hemmed_in());
        if is_real {
            return None;
        }
        let plane = format!("its contact plane (normal {:.3}, d {:.3})", plane.normal, plane.d);
        let message = match clearance {
            _ if rests => format!("is grounded, but no surface under it lies in {plane}"),
            _ if clearance > Fx::ZERO => format!("is grounded, but {clearance:.3} m above {plane}"),
            _ => format!("is grounded, but {:.3} m below {plane}", -clearance),
        };
        Some(Breach::new(Invariant::Contact, None, message))
    }

    /// Whether anything is within one sub-step, and so could have kept the body from falling.
    fn is_hemmed_in(&self) -> bool {
        self.touches_anything(self.position.origin, self.mover.foot.radius + TOLERANCE)
    }

    /// For a body that was `before` and then made `attempt`.
    #[inline]
    pub fn blocked(&self, before: &Body, jumped: bool, attempt: &Attempt) -> Option<Breach> {
        let (from, whole) = (attempt.from.origin_in(self.position.cell), attempt.target - attempt.from.origin);
        let is_leaving = |contact: &Contact| jumped || before.velocity.dot(contact.plane.normal) >= BOUNCE_SPEED;
        let ground = before.contact.filter(|contact| contact.walkable && !is_leaving(contact));
        let along = |normal: Vec3| (whole - normal * normal.dot(whole).min(Fx::ZERO)).horizontal();
        let wanted = ground.map_or(whole, |ground| along(ground.plane.normal));
        let got = self.position.origin - from;
        // A glide after a landing can nearly cancel a stride, and what is left then depends on each crease that it crosses.
        let is_gliding = ground.is_some() && before.velocity.max_abs() >= BOUNCE_SPEED;
        let fell_short = !is_gliding && got.dot_wide(wanted) < wanted.dot_wide(wanted * LEAST_PROGRESS);
        if !(fell_short || attempt.outcome.collision_normal.is_some()) || wanted.max_abs() < TOLERANCE {
            return None;
        }
        // Slopes lengthen a move by up to half. A body also shies from what stopped any sub-step of its last tick.
        // And it follows the plane of a steep slope that it caught by the rim, which leaves it as far from the slope itself.
        let is_sliding = before.contact.is_some_and(|contact| contact.plane.normal.z < WALKABLE_NORMAL_Z);
        let remembered = match before.sliding_normal {
            Some(_) => self.mover.foot.radius.max(SPRINT_STRIDE),
            None if is_sliding => self.mover.foot.radius,
            None => Fx::ZERO,
        };
        let gap = whole.length() * 3 / 2 + remembered + TOLERANCE;
        let has_cause = match ground {
            Some(contact) => self.is_obstructed(from, gap, &self.plane_of(&contact)),
            None => self.touches_anything(from, gap),
        };
        if has_cause || self.is_at_worlds_end(from, gap) {
            return None;
        }
        let hit = attempt.outcome.hit;
        let surface = hit.map(|hit| SurfaceName { owner: hit.owner, part: hit.part, polygon: hit.polygon });
        let blamed = surface.map(|name| format!(" by {name}")).unwrap_or_default();
        let held = format!("wanted to go {wanted:.3} and was held to {got:.3}{blamed}");
        let message = format!("{held}, with no solid, edge or steep slope within {gap:.3} m");
        Some(Breach::new(Invariant::Blocked, surface, message))
    }

    /// Whether a landblock or a cell that does not exist is within `gap` of the foot's centre, with the feet at `feet`.
    fn is_at_worlds_end(&self, feet: Vec3, gap: Fx) -> bool {
        let centre = self.foot_at(feet).centre;
        let Some(landblock) = self.scenery.landblock().filter(|_| self.position.cell.is_indoor()) else {
            return ring(centre, gap).any(|point| !self.scenery.extends_to(point));
        };
        let mut near = landblock.cells_with_bounds().filter(|(_, bounds)| bounds.grown(gap).contains(centre));
        near.any(|(cell, _)| {
            let blind = cell.portals.iter().filter(|portal| portal.to.is_some_and(|to| landblock.cell(to).is_none()));
            let mut openings = blind.filter_map(|portal| opening(cell, portal));
            openings.any(|face| Shape::Face(face).distance_within(centre, gap).is_some())
        })
    }

    /// Whether there is anything but open, walkable ground within `gap` of a body that stands on `ground` at `feet`.
    fn is_obstructed(&self, feet: Vec3, gap: Fx, ground: &Plane) -> bool {
        let foot = self.foot_at(feet);
        let is_floor = |(surface, offset): Placed<'_>| match &surface.shape {
            Shape::Face(face) => lies_in(face, offset, ground, foot.centre),
            _ => false,
        };
        let is_floor_at = |point: Vec3, placed @ (surface, offset): Placed<'_>| {
            is_floor(placed) && matches!(&surface.shape, Shape::Face(face) if face.covers(face.under(point + offset)))
        };
        // Sloping terrain has the foot sunk in it, and a move begins by lifting it clear.
        let lift = ((foot.radius - ground.distance(foot.centre)) / ground.normal.z).clamp(Fx::ZERO, foot.radius);
        // Where slopes meet, the search for ground can push the body up past its start, by half of that search's depth.
        let overshoot = if ground.normal == Vec3::UP { Fx::ZERO } else { deepest_step(self.mover) / 2 };
        let mut rises = [Fx::ZERO].into_iter().chain([lift, overshoot].into_iter().filter(|&rise| rise > Fx::ZERO));
        if rises.any(|rise| self.touches(feet + Vec3::vertical(rise), gap, |placed| !is_floor(placed))) {
            return true;
        }
        if self.probe_meets_higher_ground(foot, gap, ground) {
            return true;
        }
        let low = lowest_point(foot);
        let on_land = !self.position.cell.is_indoor()
            && self.scenery.land(low).is_some_and(|land| (land.height + land.water_depth).abs() <= TOLERANCE);
        // The land has an edge where its water changes depth, and at a ridge that falls away further than the body steps.
        let water_depth = self.scenery.land(low).map(|land| land.water_depth);
        let step = deepest_step(self.mover);
        let is_edge = |point: Vec3, land: &Land| {
            let drop =
                (land.height + land.water_depth) / land.normal.z - ground.normal.dot(point - low) / ground.normal.z;
            Some(land.water_depth) != water_depth || drop > step - lift.min(step / 2)
        };
        let is_open = |point: Vec3| match self.scenery.land(point) {
            Some(land) if land.open_sea && !self.position.cell.is_indoor() => false,
            Some(land) if land.normal.z < WALKABLE_NORMAL_Z && (on_land || land.height.abs() <= gap) => false,
            Some(land) if on_land => !is_edge(point, &land),
            _ => self.any(box_around(point, (gap + foot.radius) * 2), |near| is_floor_at(point, near)),
        };
        // The tip of a terrain triangle can lie between the rings.
        let nearest = |part: Fx| Fx::int((part.floor() + CELL_SIZE / 2).div_euclid(CELL_SIZE) * CELL_SIZE);
        let vertex = Vec3::new(nearest(low.x), nearest(low.y), low.z);
        let tips = ring(vertex, TOLERANCE).filter(|_| (vertex - low).length() <= gap);
        !ring(low, gap).chain(ring(low, gap / 2)).chain(tips).all(is_open)
    }

    /// Whether the foot, lowered in search of `ground`, would catch something that stands above that with its rim.
    fn probe_meets_higher_ground(&self, foot: Sphere, gap: Fx, ground: &Plane) -> bool {
        let reach = foot.radius + gap;
        self.any(box_around(foot.centre, reach), |(surface, offset)| {
            let nearest = surface.shape.nearest(foot.centre + offset) - offset;
            let apart = nearest - foot.centre;
            ground.distance(nearest) > TOLERANCE && apart.z < Fx::ZERO && apart.horizontal().length() <= reach
        })
    }
}

/// How far down a body looks for ground.
fn deepest_step(mover: &Mover) -> Fx {
    let radius = mover.foot.radius;
    if mover.head.is_none() && mover.step_down > radius * 2 { radius / 2 } else { mover.step_down }
}

#[inline]
fn is_same(normal: Vec3, other: Vec3) -> bool {
    (normal - other).max_abs() < SAME_NORMAL
}

/// Whether `face` and `plane` agree around `point`.
#[inline]
fn lies_in(face: &Face, offset: Vec3, plane: &Plane, point: Vec3) -> bool {
    (face.normal == plane.normal || is_same(face.normal, plane.normal))
        && (face.height(point + offset) - plane.distance(point)).abs() <= TOLERANCE
}
