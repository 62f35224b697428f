//! The invariant `blocked`: a body is held back only by something that lies in its way.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3, Wide};
use doorstep_physics::probe::Rule;
use doorstep_physics::tick::Attempt;
use doorstep_physics::transition::Body;
use doorstep_physics::world::{SolidKind, WALKABLE_NORMAL_Z};

use super::contact::{Arrival, is_bouncing, supporting_surface};
use super::obstacles::{MARGIN, Way};
use super::place::no_terrain;
use crate::body::{BodyInWorld, TOLERANCE};
use crate::finding::{Invariant, Violation};
use crate::geometry::{SurfaceName, box_around};

/// A body that gets less than this share of the way is held back. Going onto the steepest walkable slope leaves 0.44.
const LEAST_PROGRESS: Fx = Fx::lit("0.4");

/// How far a body falls in one tick from rest, in metres.
const FIRST_FALL: Fx = Fx::lit("0.00545");

/// One tick's move of a body.
pub(crate) struct Move<'a> {
    /// The body after the move.
    pub body: &'a BodyInWorld<'a>,
    /// The body's state before the move.
    pub before: &'a Body,
    pub attempt: &'a Attempt,
    /// Whether the move began with a jump.
    pub jumped: bool,
    /// Whether the move before this one met an obstacle, which was checked then.
    pub follows_collision: bool,
}

impl<'a> Move<'a> {
    /// The way from where the move began.
    #[inline]
    pub(super) fn way(&self) -> Way<'a> {
        let ground = self.before.contact.filter(|contact| contact.walkable && !self.jumped);
        let from = self.attempt.from.origin_in(self.body.position.cell);
        Way { body: self.body, from, ground: ground.map(|contact| contact.plane.normal) }
    }

    /// How the body set out to move.
    #[inline]
    pub(super) fn offset(&self) -> Vec3 {
        self.attempt.target - self.attempt.from.origin
    }

    /// Whether the body began on the level floor that a wedged body is given. `contact` checked that it was wedged.
    pub(super) fn began_wedged(&self) -> bool {
        self.before.is_grounded() && !self.began_on_surface()
    }

    /// Whether a real surface lay in the contact plane that the body began on.
    fn began_on_surface(&self) -> bool {
        let mut at_start = *self.body;
        at_start.position.origin = self.way().from;
        self.before.contact.is_some_and(|contact| supporting_surface(&at_start, &contact, Arrival::Unknown).is_some())
    }

    /// The normal of the obstacle that the body remembers, if the move pushes on it.
    fn remembered(&self) -> Option<Vec3> {
        self.before.sliding_normal.filter(|normal| normal.dot_wide(self.offset()) < Wide::ZERO)
    }
}

/// Checks that a move which met something, or fell short, had something in its way.
#[inline]
pub(crate) fn check_blocked(step: &Move<'_>) -> Option<Violation> {
    let (way, offset) = (step.way(), step.offset());
    let wanted = if way.ground.is_some() { way.laid(offset).horizontal() } else { offset };
    let got = step.body.position.origin - way.from;
    // A glide down a slope can cancel a stride up it, and what is left of the two goes nowhere in particular.
    let is_aimed = way.ground.is_none() || offset.z.abs() <= wanted.max_abs();
    let fell_short = is_aimed && got.dot_wide(wanted) < wanted.dot_wide(wanted * LEAST_PROGRESS);
    let least = if way.ground.is_some() { MARGIN } else { TOLERANCE };
    // A scramble takes the place of the move that met something, so only how far it got counts.
    let outcome = &step.attempt.outcome;
    let was_turned = outcome.collision_normal.is_some() && !outcome.rules.contains(Rule::Scramble);
    let is_held = (fell_short || was_turned) && wanted.max_abs() >= least;
    if !is_held || (!denies_obstacle(step, &way, got) && has_cause(step, &way, got)) {
        return None;
    }
    if let Some(door) = remembered_door(step, &way) {
        let message = format!("is still held by the door {}, which it remembers, although that has opened", door.owner);
        return Some(Violation::new(Invariant::Blocked, Some(door), message));
    }
    let surface = step.attempt.outcome.hit.as_ref().map(SurfaceName::of_hit);
    let blamed = surface.map(|name| format!(" by {name}")).unwrap_or_default();
    let held = format!("wanted to go {wanted:.3} and was held to {got:.3}{blamed}");
    let message = format!("{held}, with no solid, edge or steep slope in its way");
    // With no terrain there is no building either, by which a body outdoors could meet a room's floor.
    Some(Violation { world_fault: no_terrain(step.body), ..Violation::new(Invariant::Blocked, surface, message) })
}

/// Whether a walker went nowhere in a move that the physics itself reports as free. No geometry excuses that.
fn denies_obstacle(step: &Move<'_>, way: &Way<'_>, got: Vec3) -> bool {
    let outcome = &step.attempt.outcome;
    let is_reported_free = outcome.ok && outcome.collision_normal.is_none() && outcome.hit.is_none();
    is_reported_free && way.ground.is_some() && got == Vec3::ZERO && step.remembered().is_none()
}

/// Whether the geometry shows why a body went only as far as `got`.
fn has_cause(step: &Move<'_>, way: &Way<'_>, got: Vec3) -> bool {
    let (offset, radius) = (step.offset(), step.body.mover.foot.radius);
    // A body that pushes on an obstacle which it met before slides along it, and tests nothing in that direction.
    let remembered = step.remembered();
    if remembered.is_some() && step.follows_collision && !(got.is_tiny() && way.ground.is_some()) {
        return true;
    }
    let is_obstructed = |offset: Vec3| {
        let may_fly = way.ground.is_some() && is_bouncing(step.before);
        way.is_obstructed(offset) || (may_fly && Way { ground: None, ..*way }.is_obstructed(offset))
    };
    is_obstructed(offset)
        // It can have stopped as much as a radius short of that obstacle, which must still be there.
        || remembered.is_some_and(|normal| {
            let ground = step.before.contact.filter(|contact| contact.walkable).map(|contact| contact.plane.normal);
            Way { ground, ..*way }.is_obstructed(-normal * radius) || is_obstructed(offset - normal * normal.dot(offset))
        })
        || (remembered.is_some() && way.is_at_end_of_world(offset.length()))
        || presses_on_slope(step, way)
        || step.began_wedged()
}

/// Whether a body that was not walking began on a real surface, and moved into that surface's plane.
fn presses_on_slope(step: &Move<'_>, way: &Way<'_>) -> bool {
    // The velocity that it ends the tick with decides, which is half a tick of gravity lower than that of its move.
    let at_the_end = step.offset() - Vec3::vertical(FIRST_FALL);
    let presses = step.before.contact.is_some_and(|contact| contact.plane.normal.dot(at_the_end) < Fx::ZERO);
    // A foot that caught a steep slope by its rim slides on that slope's plane, as much as a radius from the slope.
    let foot = step.body.foot_at(way.from);
    let is_steep = step.before.contact.is_some_and(|contact| contact.plane.normal.z < WALKABLE_NORMAL_Z);
    let is_near_slope = || {
        step.body.any(box_around(foot.centre, foot.radius * 2), |near| {
            near.distance_within(foot.centre, foot.radius * 2).is_some() && near.nearest(foot.centre).z < foot.centre.z
        })
    };
    // Terrain carries the foot's lowest point, so the foot's side touches steep terrain before it rests there.
    let touches_steep_terrain = || {
        let terrain = step.body.geometry.terrain_at(foot.centre);
        terrain.is_some_and(|it| {
            it.normal.z < WALKABLE_NORMAL_Z && (Fx::ZERO..=foot.radius + TOLERANCE).contains(&it.height)
        })
    };
    way.ground.is_none()
        && presses
        && (step.began_on_surface() || (is_steep && (is_near_slope() || touches_steep_terrain())))
}

/// The open door that stands where the body remembers an obstacle.
fn remembered_door(step: &Move<'_>, way: &Way<'_>) -> Option<SurfaceName> {
    let body = step.body;
    let ahead = body.foot_at(way.from - step.before.sliding_normal? * body.mover.foot.radius);
    let door = body.geometry.find_map(Aabb::of_sphere(&ahead), |near| {
        let is_open = matches!(near.surface.kind, SolidKind::Object { id, behaviour, .. } if body.objects[1].is_open(id, behaviour));
        is_open.then_some(near.surface.name)
    });
    door.filter(|_| !body.mover.ethereal)
}
