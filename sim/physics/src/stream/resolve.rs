//! A single move, with its arguments checked.

use super::limits::is_within_reach;
use crate::math::Vec3;
use crate::probe::{Event, Experiment, Quiet, Sink};
use crate::transition::{Body, Mover, Neighbour, Outcome, Surroundings, move_body};
use crate::world::{Argument, Entities, NotLoaded, Position, View, World};

/// Moves `body` toward `target`, which is in the coordinates of its landblock, as far as the world allows.
///
/// This is one transition and its commit. No time passes, so gravity and friction are the caller's business, and
/// leaving the ground does not change the velocity. Doors are as they start.
///
/// # Errors
/// If an argument is outside its limits, or the world lacks something that the move needs. The body is then unchanged.
pub fn resolve(world: &World, mover: &Mover, body: &mut Body, target: Vec3) -> Result<Outcome, NotLoaded> {
    static UNTOUCHED: Entities = Entities { toggled: Vec::new(), taken: Vec::new(), closing: Vec::new() };
    resolve_into(world, &UNTOUCHED, &[], mover, body, target, &mut Quiet)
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
) -> Result<(Outcome, Vec<Event>), NotLoaded> {
    resolve_among_probed(world, &Entities::default(), &[], mover, body, target)
}

/// [`resolve`], with doors as `entities` has them, and with other bodies in the way. Each of `others` is tested, so
/// list only those that are near.
///
/// # Errors
/// As for [`resolve`].
pub fn resolve_among(
    world: &World,
    entities: &Entities,
    others: &[Neighbour],
    mover: &Mover,
    body: &mut Body,
    target: Vec3,
) -> Result<Outcome, NotLoaded> {
    resolve_into(world, entities, others, mover, body, target, &mut Quiet)
}

/// [`resolve_among`], which also gives every event of the move.
///
/// # Errors
/// As for [`resolve`].
pub fn resolve_among_probed(
    world: &World,
    entities: &Entities,
    others: &[Neighbour],
    mover: &Mover,
    body: &mut Body,
    target: Vec3,
) -> Result<(Outcome, Vec<Event>), NotLoaded> {
    let mut events = Vec::new();
    let outcome = resolve_into(world, entities, others, mover, body, target, &mut events)?;
    Ok((outcome, events))
}

/// [`resolve`], with doors as `entities` has them, and with the rules altered as `experiment` says.
///
/// # Errors
/// As for [`resolve`].
pub fn resolve_altered(
    world: &World,
    entities: &Entities,
    mover: &Mover,
    body: &mut Body,
    target: Vec3,
    mut experiment: &dyn Experiment,
) -> Result<Outcome, NotLoaded> {
    resolve_into(world, entities, &[], mover, body, target, &mut experiment)
}

#[inline(always)]
fn resolve_into(
    world: &World,
    entities: &Entities,
    others: &[Neighbour],
    mover: &Mover,
    body: &mut Body,
    target: Vec3,
    sink: &mut impl Sink,
) -> Result<Outcome, NotLoaded> {
    mover.validate()?;
    body.validate()?;
    Argument::Target.require(is_within_reach(target))?;
    others.iter().try_for_each(Neighbour::validate)?;
    let goal = Position { origin: target, ..body.position };
    move_body(Surroundings { view: &View::of(world), entities, crowd: others }, mover, body, &goal, |_| None, sink)
}
