//! Where a body goes that asks to be put somewhere.

use std::cell::RefCell;

use super::crowd::Crowd;
use super::touches::Collisions;
use super::{Placement, State};
use crate::math::{Fx, Vec3};
use crate::probe::Sink;
use crate::rules::Switch;
use crate::transition::{MoveLog, Surroundings, place_body};
use crate::world::{Body, CellId, CellLookup, EnvCell, Landblock, Mover, Object, Position, View};

/// A way out of a hollow solid leads through at most this many that touch, such as the steps of a flight.
const MAX_HOLLOWS_CROSSED: usize = 256;
/// A way out ends with the foot this far from the last hollow that it crosses, in metres.
const CLEARANCE: Fx = Fx::lit("0.01");

/// How far from where it asked a body may find room, in metres, beyond what walls push it.
const PLACING_REACH: Fx = Fx::int(4);
/// A body that may not slide must end less than this far east and north of where it asked, in metres. As in the game,
/// any distance west or south passes.
const MAX_SHIFT_WITHOUT_SLIDING: Fx = Fx::lit("0.05");

/// Where a body has found room.
pub(super) struct Room {
    /// The body at rest there.
    pub body: Body,
    /// The indoor cell that holds the position asked for, if that position named another cell.
    pub corrected_cell: Option<CellId>,
    /// What the body touches there.
    pub collisions: Collisions,
}

/// Finds room for `object` at or near `asked`.
pub(super) fn find_room(
    view: &View<'_>,
    state: &State,
    crowd: &mut Crowd,
    object: &Object,
    asked: &Position,
    placement: Placement,
    sink: &mut impl Sink,
) -> Option<Room> {
    let (mover, may_slide) = (object.mover(), placement == Placement::Sliding);
    let at = if view.rules().has(Switch::ResolveLocations) { resolve_location(view, &mover, asked)? } else { *asked };
    let mut place_near = |at: &Position| {
        let others = crowd.near(view, state, object, at, PLACING_REACH + mover.foot.radius * 2);
        let (log, mut body) = (RefCell::<MoveLog>::default(), object.body);
        let around = Surroundings::among(view, &state.objects, others).of(object, &log);
        let outcome = place_body(around, &mover, &mut body, at, may_slide, sink);
        let log = MoveLog { velocity: object.body.velocity, ..log.into_inner() };
        outcome.ok.then(|| (body, Collisions::new(log, &outcome, &object.body, &body)))
    };
    let (body, collisions) = if may_slide {
        place_near(&at).or_else(|| ways_out_of_hollow(view, &mover, &at).iter().find_map(place_near))?
    } else {
        let ((body, collisions), located) = (place_near(&at)?, view.locate(&at, mover.foot_at(&at).centre)?);
        let shift = body.position.origin - located.origin;
        (body.position.cell == located.cell && shift.x.max(shift.y) < MAX_SHIFT_WITHOUT_SLIDING)
            .then_some((body, collisions))?
    };
    Some(Room { body, collisions, corrected_cell: (at.cell.is_indoor() && at.cell != asked.cell).then_some(at.cell) })
}

/// What a pasted location means in this world: it has a height, and the id of the room that holds the body. There is no
/// such place if it leaves its height to the ground where there is no terrain.
pub fn resolve_location(view: &View<'_>, mover: &Mover, asked: &Position) -> Option<Position> {
    let at = with_height(view, asked)?;
    Some(in_holding_room(view, mover, &at).unwrap_or(at))
}

/// `at`, on the terrain if it leaves its height to the ground.
pub(super) fn with_height(view: &View<'_>, at: &Position) -> Option<Position> {
    if at.height().is_some() { Some(*at) } else { on_terrain(view, at) }
}

/// The places just outside the hollow solid that a body at `at` is in, if it is in one. The nearest in its own cell come
/// first, and none is underneath.
fn ways_out_of_hollow(view: &View<'_>, mover: &Mover, at: &Position) -> Vec<Position> {
    let foot = mover.foot_at(at);
    let Some(landblock) = view.landblock(at.cell.landblock()) else { return Vec::new() };
    let Some(hollow) = landblock.hollow_around(at.cell, foot.centre) else { return Vec::new() };
    let mut ways = Vec::new();
    for direction in hollow.volume.planes.iter().map(|plane| -plane.normal).filter(|out| out.z * 2 > -Fx::ONE) {
        let mut distance = Fx::ZERO;
        for _ in 0..MAX_HOLLOWS_CROSSED {
            let point = foot.centre + direction * distance;
            let Some(next) = landblock.hollow_around(at.cell, point) else { break };
            distance += next.depth_along(point, direction) + CLEARANCE;
        }
        let out = Position { origin: at.origin + direction * (distance + foot.radius), ..*at };
        let out = in_holding_room(view, mover, &out).or_else(|| view.locate(&out, mover.foot_at(&out).centre));
        ways.extend(out.map(|out| (at.cell.is_indoor() && out.cell != at.cell, distance, out)));
    }
    ways.sort_by_key(|&(leaves_room, distance, _)| (leaves_room, distance));
    ways.into_iter().map(|(_, _, out)| out).collect()
}

/// `at` with the id of the room that holds the body, if it names another cell. Servers and map coordinates give an outdoor
/// id for a point in a building, and an old report may give an id that a dungeon has changed since.
fn in_holding_room(view: &View<'_>, mover: &Mover, at: &Position) -> Option<Position> {
    if !view.rules().has(Switch::PlaceInHoldingRoom) {
        return None;
    }
    let located = view.locate(at, mover.foot_at(at).centre).filter(|located| located.cell.is_indoor());
    // A body that is placed under the terrain comes up through it, perhaps into a building.
    let raised = || on_terrain(view, at).filter(|raised| !at.cell.is_indoor() && raised.origin.z > at.origin.z);
    let room = located.or_else(|| in_a_room(view, mover, at)).or_else(|| in_a_room(view, mover, &raised()?))?;
    (room.cell != at.cell).then_some(room)
}

/// The outdoor position on the terrain over or under `at`, if there is terrain there.
fn on_terrain(view: &View<'_>, at: &Position) -> Option<Position> {
    let at = at.rehomed()?;
    let ground = view.landblock(at.cell.landblock())?.terrain()?.ground(at.cell, at.origin)?;
    Some(Position { origin: Vec3 { z: ground.plane.height_at(at.origin), ..at.origin }, ..at })
}

/// `at` in whichever room holds the foot. A dungeon's rooms may lie outside their landblock's square, and a point given from
/// one landblock may be in a building of the next.
fn in_a_room(view: &View<'_>, mover: &Mover, at: &Position) -> Option<Position> {
    [Some(*at), at.rehomed()].into_iter().flatten().find_map(|from| {
        let landblock = view.landblock(from.cell.landblock())?;
        let room = landblock.cell_around(mover.foot_at(&from).centre)?;
        let is_meant = at.cell.is_indoor() || !shares_space_with_open_air(view, mover, landblock, room, &from);
        is_meant.then_some(Position { cell: room.id, ..from })
    })
}

/// Whether `room` is a dungeon's that merely has the same coordinates as the open air at `at`.
fn shares_space_with_open_air(
    view: &View<'_>,
    mover: &Mover,
    landblock: &Landblock,
    room: &EnvCell,
    at: &Position,
) -> bool {
    let Some(ground) = on_terrain(view, at) else { return false };
    let has_building = ground.cell.landblock() == landblock.id() && landblock.building(ground.cell).is_some();
    mover.foot_at(at).centre.z >= ground.origin.z && !room.seen_outside && !has_building
}
