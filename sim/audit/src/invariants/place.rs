//! The invariants of where a body is: `overlap`, `cell` and `fall`.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::transition::Body;
use doorstep_physics::world::CELL_SIZE;

use super::contact::{Arrival, check_contact};
use crate::body::{BodyInWorld, TOLERANCE};
use crate::finding::{Invariant, Violation, WorldFault, WorldFaultKind};
use crate::geometry::distance_outside;

/// A body has left the world when it is this far under every solid, in metres.
const ABYSS: Fx = Fx::int(2);

/// Checks `overlap`, `cell`, and then `contact` or `fall`, for a body whose state is `state`.
#[inline]
pub(crate) fn check_place(body: &BodyInWorld<'_>, state: &Body, arrival: Arrival) -> Option<Violation> {
    check_overlap(body).or_else(|| check_cell(body)).or_else(|| match &state.contact {
        Some(contact) if contact.walkable => check_contact(body, contact, arrival),
        None if body.mover.gravity => check_fall(body),
        _ => None,
    })
}

#[inline]
pub(crate) fn check_overlap(body: &BodyInWorld<'_>) -> Option<Violation> {
    let (depth, name) = body.deepest(body.position.origin, TOLERANCE)?;
    Some(Violation::new(Invariant::Overlap, Some(name), format!("is {depth:.3} m inside {name}")))
}

#[inline]
pub(crate) fn check_cell(body: &BodyInWorld<'_>) -> Option<Violation> {
    let (id, centre) = (body.position.cell, body.foot().centre);
    let outside = body.geometry.landblock().filter(|_| id.is_valid()).and_then(|landblock| {
        if id.is_indoor() {
            return landblock.cell(id.index()).map(|cell| distance_outside(cell, centre));
        }
        let (square, half) = (i32::from(id.index()) - 1, CELL_SIZE / 2);
        let middle = Vec3::int(square / 8 * CELL_SIZE + half, square % 8 * CELL_SIZE + half, 0);
        Some((centre - middle).horizontal().max_abs() - Fx::int(half))
    });
    let message = match outside {
        Some(distance) if distance <= TOLERANCE => return None,
        Some(distance) => format!("has the centre of its foot {distance:.3} m outside its cell"),
        None => "is in a cell that does not exist".into(),
    };
    Some(Violation::new(Invariant::Cell, None, message))
}

/// For a body in the air. One that is under the terrain is caught as an overlap.
fn check_fall(body: &BodyInWorld<'_>) -> Option<Violation> {
    let BodyInWorld { geometry, position, .. } = *body;
    let is_over_terrain = !body.is_indoors() && geometry.terrain_at(body.foot().centre).is_some();
    if is_over_terrain || geometry.lowest().is_some_and(|lowest| position.origin.z > lowest - ABYSS) {
        return None;
    }
    let violation = Violation::new(Invariant::Fall, None, "is falling, and nothing solid is below it".into());
    Some(Violation { world_fault: no_terrain(body), ..violation })
}

/// The fault of a world that has let the body outdoors, if it has no terrain there.
pub(super) fn no_terrain(body: &BodyInWorld<'_>) -> Option<WorldFault> {
    let BodyInWorld { geometry, position, .. } = *body;
    let has_terrain = geometry.landblock().is_some_and(|landblock| landblock.terrain().is_some());
    let is_over_none = !body.is_indoors() && !has_terrain;
    is_over_none.then(|| {
        let evidence = format!("landblock {} has no terrain", position.cell.landblock());
        WorldFault { room: None, kind: WorldFaultKind::NoTerrain, position, evidence }
    })
}
