//! Where a body goes that asks to be put somewhere, before the game's own search for room.

use crate::math::{Fx, Vec3};
use crate::rules::Switch;
use crate::transition::Mover;
use crate::world::{CellLookup, EnvCell, Landblock, Position, View};

/// A way out of a hollow solid leads through at most this many that touch, such as the steps of a flight.
const MAX_HOLLOWS_CROSSED: usize = 256;
/// A way out ends with the foot this far from the last hollow that it crosses, in metres.
const CLEARANCE: Fx = Fx::lit("0.01");

/// What a pasted location means in this world: it has a height, and the id of the room that holds the body. There is no
/// such place if it leaves its height to the ground where there is no terrain.
pub fn resolve_location(view: &View<'_>, mover: &Mover, asked: &Position) -> Option<Position> {
    let at = if asked.height().is_some() { *asked } else { on_terrain(view, asked)? };
    Some(in_holding_room(view, mover, &at).unwrap_or(at))
}

/// The places just outside the hollow solid that a body at `at` is in, if it is in one. The nearest in its own cell come
/// first, and none is underneath.
pub(super) fn ways_out_of_hollow(view: &View<'_>, mover: &Mover, at: &Position) -> Vec<Position> {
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
