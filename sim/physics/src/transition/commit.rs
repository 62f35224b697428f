//! Running a move for a body, and writing the result back to it.

use super::state::{Spot, Transition};
use super::{Body, Contact, Mover, Outcome, Surroundings, WEDGED};
use crate::math::{Angle, Fx, Vec3};
use crate::probe::{Event, Quiet, Rule, Sink, Verdict};
use crate::world::{CellLookup, Entities, Lack, Position, WALKABLE_NORMAL_Z, World};

/// Moves `body` toward `target`, which is in the coordinates of its landblock, as far as the world allows.
///
/// This is one transition and its commit. No time passes, so gravity and friction are the caller's business, and
/// leaving the ground does not change the velocity. Doors are as they start.
///
/// # Errors
/// If the world lacks something that the move needs. The body is then unchanged.
pub fn resolve(world: &World, mover: &Mover, body: &mut Body, target: Vec3) -> Result<Outcome, Lack> {
    resolve_into(world, mover, body, target, &mut Quiet)
}

/// [`resolve`], which also gives every event of the move.
///
/// # Errors
/// As for [`resolve`].
pub fn resolve_probed(
    world: &World,
    mover: &Mover,
    body: &mut Body,
    target: Vec3,
) -> Result<(Outcome, Vec<Event>), Lack> {
    let mut events = Vec::new();
    resolve_into(world, mover, body, target, &mut events).map(|outcome| (outcome, events))
}

#[inline]
fn resolve_into(
    world: &World,
    mover: &Mover,
    body: &mut Body,
    target: Vec3,
    sink: &mut impl Sink,
) -> Result<Outcome, Lack> {
    let (before, entities) = (*body, Entities::default());
    let goal = Position { origin: target, ..body.position };
    world
        .ask(|view| {
            move_body(Surroundings { view, entities: &entities, crowd: &[] }, mover, body, &goal, &|_| None, sink)
        })
        .inspect_err(|_| *body = before)
}

/// Moves `body` toward `target`. If it leaves the ground, `take_off` gives its new velocity for its heading.
pub(crate) fn move_body(
    around: Surroundings<'_, '_>,
    mover: &Mover,
    body: &mut Body,
    target: &Position,
    take_off: &dyn Fn(Angle) -> Option<Vec3>,
    sink: &mut impl Sink,
) -> Outcome {
    let from = body.position;
    let mut transition =
        Transition::new(around, mover, Spot { position: from, cell: around.view.cell(from.cell) }, sink);
    transition.take_over(body);
    let mut ok = transition.travel(target.origin, target.heading);
    if transition.current.cell.is_none() {
        transition.acted(Rule::NoCell, Verdict::Collided);
        ok = false;
    }
    body.velocity = transition.velocity;
    if ok {
        transition.commit(body, take_off);
    } else {
        body.position.heading = target.heading;
        // Otherwise a body that jumped squarely at a steep slope would have every later move steered to nothing.
        if body.contact.is_some_and(|contact| !contact.walkable) {
            body.sliding_normal = None;
        }
    }
    let outcome = transition.outcome(ok);
    sink.emit(|| Event::Resolve {
        from,
        target: target.origin,
        ok,
        result: body.position,
        grounded: body.is_grounded(),
        collision_normal: outcome.collision_normal,
        hit: outcome.hit,
    });
    outcome
}

/// Puts `body` at rest at `at`, or as near as there is room. If there is none, the body is unchanged.
pub(crate) fn place_body(
    around: Surroundings<'_, '_>,
    mover: &Mover,
    body: &mut Body,
    at: &Position,
    sink: &mut impl Sink,
) -> Outcome {
    let foot = mover.foot_at(at);
    let Some(position) = around.view.locate(at, foot.centre) else { return Outcome::default() };
    let mover = Mover { edge_slide: false, ..*mover };
    let mut transition =
        Transition::new(around, &mover, Spot { position, cell: around.view.cell(position.cell) }, sink);
    let ok = transition.place();
    if ok {
        let from = body.position.cell;
        *body = Body::at(Position { cell: from, ..position });
        transition.commit(body, &|_| None);
    }
    transition.outcome(ok)
}

impl<S: Sink> Transition<'_, '_, S> {
    #[inline]
    fn commit(&mut self, body: &mut Body, take_off: &dyn Fn(Angle) -> Option<Vec3>) {
        let (was_grounded, from, to) = (body.is_grounded(), body.position.cell, self.current.position);
        if from != to.cell {
            self.sink.emit(|| Event::CellTransit { from, to });
        }
        body.position = to;
        body.sliding_normal = self.sliding_normal;
        body.contact = self.contact.valid.then_some(Contact {
            plane: self.contact.plane,
            cell: self.contact.cell,
            walkable: self.contact.plane.normal.z >= WALKABLE_NORMAL_Z,
            water: self.contact.water,
        });
        if was_grounded && !body.is_grounded() {
            body.velocity = take_off(to.heading).unwrap_or(body.velocity);
        }

        if self.stall >= WEDGED - 1 {
            body.velocity = Vec3::ZERO;
        } else if let Some(normal) = self.collision_normal.filter(|_| !(was_grounded && body.is_grounded())) {
            let closing = body.velocity.dot(normal).min(Fx::ZERO);
            body.velocity = if self.mover.inelastic {
                Vec3::ZERO
            } else {
                body.velocity - normal * ((Fx::ONE + self.mover.elasticity) * closing)
            };
        }
        body.stall = if matches!(self.stall, 0 | WEDGED) { 0 } else { self.stall.max(body.stall) };
    }

    #[inline]
    fn outcome(&self, ok: bool) -> Outcome {
        Outcome {
            ok,
            collision_normal: self.collision_normal,
            hit: self.hit,
            hit_environment: self.hit_environment,
            contact_is_elsewhere: self.contact_is_elsewhere,
            rules: self.rules,
        }
    }
}
