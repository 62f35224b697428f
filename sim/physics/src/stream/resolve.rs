//! A single move, with its arguments checked.

use crate::math::Vec3;
use crate::probe::{Event, Experiment, Quiet};
use crate::rules::Switch;
use crate::tick::Move;
use crate::transition::{Others, Outcome, Surroundings, move_body, place_body};
use crate::world::{
    Argument, Body, BodySpec, Mover, NotLoaded, Objects, Position, Solid, View, World, is_within_reach,
};

/// Moves `body` toward `target`, which is in the coordinates of its landblock, as far as the world allows.
///
/// This is the move of a tick, with every cure that the rules have. No time passes, so gravity and friction are the
/// caller's business, and leaving the ground does not change the velocity. Objects are as the world begins with them.
///
/// # Errors
/// If an argument is outside its limits, or the world lacks something that the move needs. The body is then unchanged.
pub fn resolve(world: &World, mover: &Mover, body: &mut Body, target: Vec3) -> Result<Outcome, NotLoaded> {
    static UNTOUCHED: Objects = Objects::UNTOUCHED;
    resolve_among(world, &UNTOUCHED, &[], mover, body, target)
}

/// [`resolve`], with the doors and resting objects of `objects`, and with [other bodies](Solid::of_body) in the way.
/// Each of `others` is tested, so list only those that are near.
///
/// To move an object of a simulation among all the rest, give that simulation a `Command::Move`.
///
/// # Errors
/// As for [`resolve`].
pub fn resolve_among(
    world: &World,
    objects: &Objects,
    others: &[Solid],
    mover: &Mover,
    body: &mut Body,
    target: Vec3,
) -> Result<Outcome, NotLoaded> {
    validate(mover, body, target)?;
    others.iter().try_for_each(Solid::validate)?;
    let view = View::of(world);
    let around = Surroundings::among(&view, objects, Others::all(others));
    let outcome = if world.rules().has(Switch::CuresInEveryMove) {
        let before = Body { ..*body };
        let outcome = Move::at_once(&BodySpec::HUMAN, mover, body, target).make(around, body, |_| None, &mut Quiet);
        if view.is_lacking() {
            *body = before;
        }
        outcome
    } else {
        move_body(around, mover, body, &Position { origin: target, ..body.position }, |_| None, &mut Quiet)
    };
    view.check()?;
    Ok(outcome)
}

/// One transition and its commit, with none of the cures that follow a move. It is what another implementation is
/// compared with. If there is a list of `events`, every event of the transition replaces it.
///
/// # Errors
/// As for [`resolve`].
pub fn bare_transition(
    world: &World,
    objects: &Objects,
    mover: &Mover,
    body: &mut Body,
    target: Vec3,
    manner: &mut Manner<'_>,
) -> Result<Outcome, NotLoaded> {
    validate(mover, body, target)?;
    let (view, goal) = (View::of(world), Position { origin: target, ..body.position });
    let around = Surroundings::alone(&view, objects);
    let outcome = match manner {
        Manner::Plain => move_body(around, mover, body, &goal, |_| None, &mut Quiet),
        Manner::Probed(events) => {
            events.clear();
            move_body(around, mover, body, &goal, |_| None, *events)
        }
        Manner::Altered(experiment) => move_body(around, mover, body, &goal, |_| None, experiment),
    };
    view.check().map(|()| outcome)
}

/// The game's placement alone, as for a teleport: puts `body` at rest where it is, or as near as there is room. If there
/// is none, the body is unchanged and the outcome is not `ok`.
///
/// # Errors
/// As for [`resolve`].
pub fn bare_placement(
    world: &World,
    objects: &Objects,
    mover: &Mover,
    body: &mut Body,
    manner: &mut Manner<'_>,
) -> Result<Outcome, NotLoaded> {
    validate(mover, body, body.position.origin)?;
    let (view, at, mut placed) = (View::of(world), body.position, *body);
    let around = Surroundings::alone(&view, objects);
    let outcome = match manner {
        Manner::Plain => place_body(around, mover, &mut placed, &at, true, &mut Quiet),
        Manner::Probed(events) => {
            events.clear();
            place_body(around, mover, &mut placed, &at, true, *events)
        }
        Manner::Altered(experiment) => place_body(around, mover, &mut placed, &at, true, experiment),
    };
    view.check()?;
    *body = placed;
    Ok(outcome)
}

/// How a bare transition or placement is run.
pub enum Manner<'a> {
    /// By the rules.
    Plain,
    /// By the rules, with its events replacing those in this list.
    Probed(&'a mut Vec<Event>),
    /// With the rules or the world changed as this experiment says.
    Altered(&'a dyn Experiment),
}

#[inline(always)]
fn validate(mover: &Mover, body: &Body, target: Vec3) -> Result<(), Argument> {
    mover.validate()?;
    body.validate()?;
    Argument::Target.require(is_within_reach(target))
}
