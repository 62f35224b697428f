//! Getting out of the places where the game holds a body for good. There are three kinds of them, and a rule for each.
//!
//! - A fall never ends, because the body is passed to and fro between steep faces. It is given a floor.
//! - Every step and jump is refused, because the body is hemmed in or its floor is no surface. It scrambles: it
//!   [slips](slip) along what it touches.
//! - A walker could turn back, but stays where it is although its push leads on. It scrambles too.
//!
//! Each rule first tries the game's own moves on a copy of the body, and acts only if none of them leads anywhere.

use super::locomotion::coast;
use super::mend::mend;
use super::{BodySpec, TICKS_PER_SECOND};
use crate::math::{Angle, EPSILON, Fx, Rotation, Vec3, Wide};
use crate::probe::{Event, Quiet, Rule, RulesFired, Sink, Trace, Verdict};
use crate::rules::Switch;
use crate::transition::{
    Body, Contact, Mover, Outcome, Surroundings, fits, meets_solid, move_body, slip, slip_along, stand, stand_within,
};
use crate::tuning::Constant;
use crate::world::{Hit, Position};

/// The stall count of a walker that is held back goes round in this many moves.
const SEARCH_PERIOD: u8 = 3;
/// A way out is sought for a walker that is held back in a move which it began with this stall count.
const SEARCH_AT: u8 = 1;
/// A body that gets this far has got away, in metres. One with a larger foot must go that foot's radius.
const AWAY: Fx = Fx::lit("0.55");
/// A walker's first step, in metres. A longer one can cross a gap that stops it.
const FIRST_STEP: Fx = Fx::lit("0.08");
/// The height of the least jump, in metres.
const HOP: Fx = Fx::lit("0.35");
/// A body with this much room under it is still falling, in metres.
const DROP: Fx = Fx::lit("0.1");
/// A body that is given a floor is let down through that room in this many steps.
const SETTLING_STEPS: i32 = 20;
/// The most slips in a scramble. Each is at most as long as the foot's radius.
const MAX_SLIPS: i32 = 16;
/// The most slips that are tried round a corner. Each doubles the angle by which a push misses the corner.
const MAX_CORNER_SLIPS: u32 = 24;
/// How far a push at a corner is turned aside, as a share of its length.
const NUDGE: Fx = Fx::lit("0.1");
/// How far a body is let down to see whether it is held up, in metres.
const SAG: Fx = Fx::lit("0.01");
/// The share of `SAG` by which a body goes down on the steepest walkable slope: the square of that slope's sine.
const WALKABLE_SAG: Fx = Fx::lit("0.56");

/// What a body set out to do in a tick.
#[derive(Clone, Copy)]
pub(super) struct Intent {
    pub from: Position,
    /// The whole move.
    pub offset: Vec3,
    /// The body's own velocity, before any collision.
    pub velocity: Vec3,
    /// The body's legs made part of the move.
    pub is_walking: bool,
    /// The body's [stall count](Body::stall) before the move.
    pub stall: u8,
}

/// Applies the rules to a body whose move had this `outcome`, and gives those that acted. `mover` is that of `spec`, at its
/// scale.
#[inline(always)]
pub(super) fn escape(
    around: Surroundings<'_, '_>,
    (spec, mover): (&BodySpec, &Mover),
    intent: Intent,
    body: &mut Body,
    outcome: Outcome,
    sink: &mut impl Sink,
) -> RulesFired {
    let (wanted, got) = (intent.offset, between(&intent.from, &body.position));
    let is_held = (got + got + got + got - wanted).dot_wide(wanted) < Wide::ZERO;
    let is_held_up = wanted.z < Fx::ZERO && got.z * 4 > wanted.z && !body.is_grounded();
    if !(is_held || is_held_up) || outcome.left_every_cell {
        return RulesFired::default();
    }
    let is_paced = around.view.rules().has(Switch::SeekEscapeWhenHeldAgain);
    if is_paced && body.is_grounded() {
        body.stall = intent.stall.wrapping_add(1) % SEARCH_PERIOD;
    }
    let is_due = !(is_paced && can_wait(&intent, body, &outcome));
    // An obstacle that is only remembered must not hold a walker even for a tick.
    if is_due || body.is_grounded() && outcome.hit.is_none() && (got.is_tiny() || was_misled(&outcome)) {
        // Copies that are made only here let an ordinary move keep these in registers.
        return search(Surroundings { ..around }, (spec, mover), (&{ intent }, is_due), body, &{ outcome }, sink);
    }
    RulesFired::default()
}

/// Seeks a way out for a body that is held back. Unless that `is_due`, it does so only for a walker with a clear way.
#[cold]
fn search(
    around: Surroundings<'_, '_>,
    (spec, mover): (&BodySpec, &Mover),
    (intent, is_due): (&Intent, bool),
    body: &mut Body,
    outcome: &Outcome,
    sink: &mut impl Sink,
) -> RulesFired {
    let is_paced = around.view.rules().has(Switch::SeekEscapeWhenHeldAgain);
    let (held_at, mut escape) = (body.position, Escape { around, spec, mover, trace: Trace::new(sink) });
    let stride = intent.offset.horizontal().length().min(mover.foot.radius);
    if is_due || was_misled(outcome) && !escape.has_solid_ahead(intent, body, stride) {
        escape.run(intent, body, outcome);
    } else if outcome.collision_normal.is_none()
        && !escape.has_solid_ahead(intent, body, mover.foot.radius / 3)
        && let Ok(next) = escape.past_remembered_obstacle(intent, body, outcome)
    {
        escape.slip_to(body, next);
    }
    if is_paced && body.is_grounded() && body.position != held_at {
        body.stall = SEARCH_AT;
    }
    escape.trace.rules_fired()
}

/// Whether the search for a way out can be left to a later move of a body that has been held back.
#[inline(always)]
fn can_wait(intent: &Intent, body: &Body, outcome: &Outcome) -> bool {
    if body.is_grounded() {
        return intent.stall != SEARCH_AT;
    }
    // A jump loses its speed where it is stopped, so only a fall is tried again by the next move.
    outcome.ok && intent.offset.z < Fx::ZERO && !intent.is_walking && (intent.stall, body.stall) == (0, 1)
}

/// Whether a walker was steered into a graze or over an edge, so that it may have stopped with nothing in its own way.
#[inline(always)]
fn was_misled(outcome: &Outcome) -> bool {
    outcome.rules.contains(Rule::Steer) && outcome.collision_normal.is_some() && outcome.hit.is_none()
}

struct Escape<'a, 'w, S> {
    around: Surroundings<'a, 'w>,
    spec: &'a BodySpec,
    mover: &'a Mover,
    trace: Trace<'a, S>,
}

impl<S: Sink> Escape<'_, '_, S> {
    fn run(&mut self, intent: &Intent, body: &mut Body, outcome: &Outcome) {
        let left = intent.offset - between(&intent.from, &body.position);
        if body.is_grounded() {
            let way_on = self.past_remembered_obstacle(intent, body, outcome);
            if let Some(next) = way_on.map_or_else(|hit| self.round_corner(intent, body, outcome, hit), Some) {
                self.slip_to(body, next);
            } else if intent.is_walking && !self.can_jump(body) && !self.can_get_away(body, intent.offset) {
                self.scramble_on_foot(body, left.horizontal());
            }
        } else if let Some(next) = self.wade_round_corner(intent, body, outcome) {
            self.slip_to(body, next);
        } else if intent.offset.z > Fx::ZERO {
            let is_free =
                self.has_room_behind(body, intent.offset) || self.can_get_away(&Body::at(body.position), intent.offset);
            if !is_free && self.scramble(body, left) {
                body.velocity = intent.velocity;
            }
        } else if self.mover.gravity && !self.fits(body, Vec3::vertical(-DROP)) && !self.fall_ends(body) {
            self.give_floor(body);
        }
    }

    /// Where a walker that has stayed where it was gets to by forgetting its obstacle. If that is nowhere, it gives the
    /// surface that is in the way.
    fn past_remembered_obstacle(&self, intent: &Intent, body: &Body, outcome: &Outcome) -> Result<Body, Option<Hit>> {
        let applies = outcome.collision_normal.is_none() && self.has(Switch::WalkPastRememberedObstacle);
        let Some((ahead, stride)) = self.stopped_push(intent, body).filter(|_| applies) else {
            return Err(outcome.hit);
        };
        let (radius, forgetful) = (self.mover.foot.radius, Body { sliding_normal: None, ..*body });
        let (_, gone, met) = self.after_move(forgetful, ahead * radius);
        if gone.dot(ahead) * 3 <= radius {
            return Err(met);
        }
        let (next, gone, grazed) = self.after_move(forgetful, ahead * stride);
        // No outcome tells of what this move has met, so the walker does not remember it.
        if gone.is_tiny() { Err(met.or(grazed)) } else { Ok(Body { sliding_normal: None, ..next }) }
    }

    /// Whether a walker would overlap a solid if it were `distance` further on along its ground.
    fn has_solid_ahead(&self, intent: &Intent, body: &Body, distance: Fx) -> bool {
        intent.offset.horizontal().normalized().zip(body.contact).is_some_and(|(ahead, ground)| {
            meets_solid(self.around, self.mover, body.position, along(ground.plane.normal, ahead * distance))
        })
    }

    /// The direction and the length of a walker's push, if it has stayed where it was. The length is at most a radius.
    fn stopped_push(&self, intent: &Intent, body: &Body) -> Option<(Vec3, Fx)> {
        let push = intent.offset.horizontal();
        let has_stayed = intent.is_walking && body.is_grounded() && between(&intent.from, &body.position).is_tiny();
        Some((push.normalized().filter(|_| has_stayed)?, push.length().min(self.mover.foot.radius)))
    }

    /// A copy of the body after a move by `offset`, how far it has gone, and the surface that it last ran into.
    fn after_move(&self, start: Body, offset: Vec3) -> (Body, Vec3, Option<Hit>) {
        let mut body = start;
        let hit = self.try_move(&mut body, offset).and_then(|outcome| outcome.hit);
        (body, between(&start.position, &body.position), hit)
    }

    /// Where a walker scrambles to, if the game's moves keep it at the surface `hit` although its push leads on.
    fn round_corner(&self, intent: &Intent, body: &Body, outcome: &Outcome, hit: Option<Hit>) -> Option<Body> {
        let ((ahead, stride), push) = (self.stopped_push(intent, body)?, intent.offset.horizontal());
        // A wall that is pushed at squarely blocks, however little of the body meets it.
        let face = hit.filter(|hit| hit.polygon.is_some()).map(|hit| hit.normal.horizontal());
        let is_square =
            face.and_then(Vec3::normalized).is_some_and(|face| face.cross(push).is_tiny() && face.dot(push) < Fx::ZERO);
        if !self.has(Switch::SlideRoundCorners) || is_square || !self.after_move(*body, intent.offset).1.is_tiny() {
            return None;
        }
        let met_solid =
            |outcome: &Outcome| outcome.collision_normal.is_some() && !outcome.rules.contains(Rule::EdgeSlide);
        // A walker that only remembers its obstacle has met nothing, and a graze leaves no `hit`.
        let would_meet_solid = || {
            let mut forgetful = Body { sliding_normal: None, ..*body };
            hit.is_some() || self.try_move(&mut forgetful, ahead * stride).is_some_and(|outcome| met_solid(&outcome))
        };
        // A slide along a face can end at an edge that is not in the walker's own way.
        let is_at_solid =
            face.is_some() || met_solid(outcome) || (!outcome.rules.contains(Rule::EdgeSlide) && would_meet_solid());
        // A push straight at the edge between two polygons leads round neither, so it is tried a little to the right too.
        let turned = face.map(|_| ahead + Vec3::new(ahead.y, -ahead.x, Fx::ZERO) * NUDGE);
        let body = &self.on_real_slope(body).unwrap_or(*body);
        let side = [ahead].into_iter().chain(turned).find_map(|way| self.side_passed(body, way, is_at_solid))?;
        self.slip_on_foot(body, (ahead + side * NUDGE) * stride)
    }

    /// [`round_corner`](Self::round_corner), for a wader. It is sunk so far below the bed that a refused step loses that.
    fn wade_round_corner(&self, intent: &Intent, body: &Body, outcome: &Outcome) -> Option<Body> {
        let has_stayed = intent.is_walking && intent.offset.z == Fx::ZERO && body.position.origin == intent.from.origin;
        let standing = (has_stayed && self.has(Switch::SlideRoundCorners))
            .then(|| stand(self.around, self.mover, body.position))??;
        self.round_corner(intent, &standing, outcome, outcome.hit)
    }

    /// The body on the slope that it stands on, if it was wedged and given a level floor there. It cannot slip along
    /// that floor, which leads into the slope.
    fn on_real_slope(&self, body: &Body) -> Option<Body> {
        let is_level = |body: &Body| body.contact.is_some_and(|contact| contact.plane.normal == Vec3::UP);
        is_level(body).then(|| stand(self.around, self.mover, body.position))?.filter(|real| !is_level(real))
    }

    /// The side to which a walker goes round something, if slipping `ahead` again and again takes it a radius on. A straight
    /// way counts only for a walker that `is_at_solid`, since the edge of a floor must go on stopping it.
    fn side_passed(&self, start: &Body, ahead: Vec3, is_at_solid: bool) -> Option<Vec3> {
        let (radius, mut body, mut side) = (self.mover.foot.radius, *start, None);
        for _ in 0..MAX_CORNER_SLIPS {
            let next = self.slip_on_foot(&body, ahead * radius)?;
            let gone = between(&start.position, &next.position).horizontal();
            let aside = gone - ahead * (gone.dot(ahead) / ahead.dot(ahead));
            side = side.or(aside.normalized().filter(|_| aside.max_abs() > radius / 64));
            if gone.dot(ahead) > radius {
                return side.or(is_at_solid.then_some(Vec3::ZERO));
            }
            body = next;
        }
        None
    }

    /// A grounded body after it has slipped along its ground by the `level` offset, if that takes it anywhere.
    fn slip_on_foot(&self, body: &Body, level: Vec3) -> Option<Body> {
        let ground = body.contact?.plane.normal;
        let offset = along(ground, level);
        let has_moved = |to: &Position| between(&body.position, to).max_abs() * 512 > level.max_abs();
        let settle = |to: Option<Position>| {
            stand_within(self.around, self.mover, to.filter(has_moved)?, self.mover.foot.radius / 2)
        };
        let slip_by = |offset: Vec3| slip_along(self.around, self.mover, body.position, offset, ground);
        let long = slip_by(offset);
        // Only terrain can stop a slip by a bend that is still some way off. Indoors this is a real corner.
        if body.position.cell.is_indoor() && long.is_some_and(|to| !has_moved(&to)) {
            return None;
        }
        // A long slip can meet more surfaces than it can heed, or leave the ground.
        settle(long)
            .or_else(|| settle(slip_by(offset / 3)))
            // Where the ground bends upward, no slip keeps to its plane.
            .or_else(|| settle(slip(self.around, self.mover, body.position, offset / 3)))
    }

    /// Whether a body that is left alone is on the ground or away within a second.
    fn fall_ends(&self, start: &Body) -> bool {
        let mut body = *start;
        (0..TICKS_PER_SECOND).any(|_| {
            let offset = coast(&mut body, self.spec, Constant::Gravity.value());
            self.try_move(&mut body, offset);
            body.is_grounded() || between(&start.position, &body.position).length_squared() >= self.away().squared()
        })
    }

    /// Whether the body would fit where it gets away to by turning back, and no wall can be in between. Most jumps that
    /// are stopped are settled by this one test.
    fn has_room_behind(&self, body: &Body, blocked: Vec3) -> bool {
        let ahead = blocked.horizontal().normalized().unwrap_or(Vec3::int(0, 1, 0));
        self.has(Switch::SeekEscapeWhenHeldAgain)
            && self.away() < self.mover.foot.radius * 3 / 2
            && self.fits(body, -ahead * self.away())
    }

    /// Whether a level move takes the body away in any of seven directions besides the `blocked` one.
    fn can_get_away(&self, start: &Body, blocked: Vec3) -> bool {
        let ahead = blocked.horizontal().normalized().unwrap_or(Vec3::int(0, 1, 0));
        // In eighths of a turn. The way back is the likeliest.
        [4, 2, 6, 3, 5, 1, 7].into_iter().any(|eighths| {
            let way = Rotation::from_heading(Angle(eighths << 29)).apply(ahead);
            let mut body = Body { contact: start.contact, ..Body::at(start.position) };
            if body.is_grounded() {
                self.try_move(&mut body, way * FIRST_STEP);
                if body.position == start.position {
                    return false;
                }
            }
            // A little further, since a slide shortens the move.
            self.try_move(&mut body, way * (self.away() + FIRST_STEP));
            between(&start.position, &body.position).horizontal().length_squared() >= self.away().squared()
        })
    }

    /// Whether the body stands on real ground, with room to jump. The rule for a body on its way up sees to the rest.
    fn can_jump(&self, body: &Body) -> bool {
        !self.spec.is_overburdened()
            && self.fits(body, Vec3::vertical(HOP))
            && stand(self.around, self.mover, body.position).is_some()
    }

    fn fits(&self, body: &Body, offset: Vec3) -> bool {
        fits(self.around, self.mover, body.position, offset)
    }

    /// Scrambles by a level `stride`, and then stands if it is held up.
    fn scramble_on_foot(&mut self, body: &mut Body, stride: Vec3) {
        // A body that cannot jump out of a hollow climbs its side. Any other bears down as hard as it pushes on, and so
        // follows a crease and climbs nothing steeper than 45°.
        let mut climbs = self.spec.is_overburdened() && !self.can_get_away(&Body::at(body.position), stride);
        if !self.scramble(body, if climbs { stride } else { stride - Vec3::vertical(stride.length()) }) {
            climbs = !climbs && self.spec.is_overburdened() && self.has(Switch::BurdenedBodyClimbs);
            if !(climbs && self.scramble(body, stride)) {
                return;
            }
        }
        if let Some(standing) = stand(self.around, self.mover, body.position) {
            *body = standing;
        } else if climbs || self.is_held_up(body.position) {
            self.give_floor(body);
        }
    }

    /// Slips by `offset`, which leaves the body at rest in the air. Says whether it has moved.
    fn scramble(&mut self, body: &mut Body, offset: Vec3) -> bool {
        let (start, count) = (body.position, (offset.length() / self.mover.foot.radius).ceil());
        for _ in 0..count.min(MAX_SLIPS) {
            let from = body.position;
            let Some(to) = slip(self.around, self.mover, from, offset / count) else { break };
            let step = between(&from, &to);
            if step.is_tiny() || self.drops_through_narrows(body, step) {
                break;
            }
            self.slip_to(body, Body::at(to));
        }
        body.position != start
    }

    fn drops_through_narrows(&self, body: &Body, step: Vec3) -> bool {
        step.z < -DROP
            && self.has(Switch::NoScrambleDownNarrows)
            && slip(self.around, self.mover, body.position, step / 2)
                .is_none_or(|halfway| between(&body.position, &halfway).z * 4 > step.z)
    }

    fn slip_to(&mut self, body: &mut Body, next: Body) {
        let (from, to) = (body.position, next.position);
        *body = next;
        if to.cell != from.cell {
            self.trace.emit(|| Event::CellTransit { from: from.cell, to });
        }
        self.trace.acted(Rule::Scramble, Verdict::Slid, to.origin);
        self.trace.emit(|| Event::SubStepEnd { verdict: Verdict::Ok, position: to, stall: 0 });
    }

    /// Whether what is under the body lets it down no more steeply than a floor may slope.
    fn is_held_up(&self, at: Position) -> bool {
        let sagged = slip(self.around, self.mover, at, Vec3::vertical(-SAG));
        sagged.is_none_or(|sagged| -between(&at, &sagged).z < SAG * WALKABLE_SAG)
    }

    /// Stands the body on a level floor that is no surface, unless there is nothing just under it to hold it up.
    fn give_floor(&mut self, body: &mut Body) {
        if self.has(Switch::WedgedFloorTouches) {
            let lowered = |steps: i32| Vec3::vertical(-DROP * steps / SETTLING_STEPS);
            let Some(blocked) = (1..=SETTLING_STEPS).find(|&steps| !self.fits(body, lowered(steps))) else { return };
            if let Some(to) = slip(self.around, self.mover, body.position, lowered(blocked - 1)).filter(|_| blocked > 1)
            {
                self.slip_to(body, Body::at(to));
            }
        }
        let floor = Contact::level_under(&self.mover.foot_at(&body.position), body.position.cell);
        *body = Body { contact: Some(floor), ..Body::at(body.position) };
        self.trace.emit(|| Event::ContactWrite { rule: Rule::Wedged, contact: Some((floor.plane, floor.cell)) });
        self.trace.acted(Rule::Wedged, Verdict::Ok, body.position.origin);
    }

    /// Moves a copy of the body as a tick would without these rules.
    fn try_move(&self, body: &mut Body, offset: Vec3) -> Option<Outcome> {
        if offset.max_abs() <= EPSILON {
            return None;
        }
        let from = body.position;
        let target = Position { origin: from.origin + offset, ..from };
        let outcome = move_body(self.around, self.mover, body, &target, |_| None, &mut Quiet);
        mend(self.around, self.mover, &from, body, &outcome);
        Some(outcome)
    }

    fn has(&self, switch: Switch) -> bool {
        self.around.view.rules().has(switch)
    }

    fn away(&self) -> Fx {
        AWAY.max(self.mover.foot.radius)
    }
}

/// The offset along the plane with the normal `ground` that lies over or under the `level` one.
fn along(ground: Vec3, level: Vec3) -> Vec3 {
    level - Vec3::vertical(level.dot(ground) / ground.z)
}

#[inline(always)]
fn between(from: &Position, to: &Position) -> Vec3 {
    to.origin_in(from.cell) - from.origin
}
