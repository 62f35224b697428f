//! Opening and closing doors.

use super::State;
use crate::geometry::Sphere;
use crate::rules::Switch;
use crate::world::{CellLookup, Entities, EntityId, EntityKind, Owner, View};

/// Opens or closes a door, and says whether that could be done. `before` is how the entities were when the tick began.
pub(super) fn use_door(
    view: &View<'_>,
    state: &mut State,
    before: &Entities,
    door: EntityId,
    kind: EntityKind,
) -> bool {
    let has_moved = state.entities.is_open(door, kind) != before.is_open(door, kind);
    if has_moved && view.rules().has(Switch::DoorMovesOnceATick) {
        return true;
    }
    swing(view, state, door, kind)
}

/// Opens or closes a door, unless it is so already.
pub(super) fn set_door(view: &View<'_>, state: &mut State, door: EntityId, open: bool) {
    if let Some(kind @ EntityKind::Door { .. }) = view.entity(door).map(|entity| entity.kind)
        && state.entities.is_open(door, kind) != open
    {
        swing(view, state, door, kind);
    }
}

/// Opens a closed door or closes an open one, and says whether that could be done.
fn swing(view: &View<'_>, state: &mut State, door: EntityId, kind: EntityKind) -> bool {
    let closes_on_someone = state.entities.is_open(door, kind) && is_anyone_in_doorway(view, state, door);
    if closes_on_someone && !view.rules().has(Switch::DoorClosesOnBodies) {
        return false;
    }
    state.entities.toggle(door);
    if closes_on_someone {
        state.entities.keep_passable(door);
    }
    true
}

/// Turns the doors solid that were closed on someone who has since got clear.
pub(super) fn finish_closing(view: &View<'_>, state: &mut State) {
    let mut closing = std::mem::take(&mut state.entities.closing);
    closing.retain(|&door| is_anyone_in_doorway(view, state, door));
    state.entities.closing = closing;
}

/// Whether any body overlaps the door as it is when closed.
fn is_anyone_in_doorway(view: &View<'_>, state: &State, door: EntityId) -> bool {
    let Some(leaf) = view.landblock(door.landblock()).and_then(|landblock| landblock.solid(Owner::Entity(door))) else {
        return false;
    };
    let overlaps = |sphere: Sphere| {
        leaf.trees().iter().any(|posed| {
            let local = Sphere {
                centre: posed.frame.to_local(sphere.centre) / posed.scale,
                radius: sphere.radius / posed.scale,
            };
            posed.tree.first_overlap(&local).is_some() || posed.tree.buries(&local)
        })
    };
    state.players.iter().filter(|player| player.present).any(|player| {
        let (position, mover) = (&player.body.position, player.spec.scaled_mover());
        mover.spheres_at(position).any(|sphere| overlaps(sphere.moved(leaf.home.offset_of(position.cell))))
    })
}
