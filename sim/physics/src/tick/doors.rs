//! Opening and closing doors, and keeping an object passable while someone is inside it.

use super::State;
use crate::rules::Switch;
use crate::world::{Behaviour, Flags, ObjectId, Objects, Owner, View};

/// Opens or closes a door, and says whether that could be done. `before` is how the objects were when the tick began.
pub(super) fn use_door(
    view: &View<'_>,
    state: &mut State,
    before: &Objects,
    door: ObjectId,
    behaviour: Behaviour,
) -> bool {
    let has_moved = state.entities.is_open(door, behaviour) != before.is_open(door, behaviour);
    if has_moved && view.rules().has(Switch::DoorMovesOnceATick) {
        return true;
    }
    swing(view, state, door, behaviour)
}

/// Opens or closes a door, unless it is so already.
pub(super) fn set_door(view: &View<'_>, state: &mut State, door: ObjectId, open: bool) {
    if let Some(behaviour @ Behaviour::Door { .. }) = view.object(&state.entities, door).map(|object| object.behaviour)
        && state.entities.is_open(door, behaviour) != open
    {
        swing(view, state, door, behaviour);
    }
}

/// Opens a closed door or closes an open one, and says whether that could be done.
fn swing(view: &View<'_>, state: &mut State, door: ObjectId, behaviour: Behaviour) -> bool {
    let closes_on_someone = state.entities.is_open(door, behaviour) && is_anyone_inside(view, state, door);
    if closes_on_someone && !view.rules().has(Switch::DoorClosesOnBodies) {
        return false;
    }
    state.entities.toggle(door);
    if closes_on_someone {
        state.entities.keep_passable(door);
    }
    true
}

/// Turns the objects solid that had someone inside who has since got clear.
pub(super) fn finish_closing(view: &View<'_>, state: &mut State) {
    let mut closing = std::mem::take(&mut state.entities.closing);
    closing.retain(|&id| is_anyone_inside(view, state, id));
    state.entities.closing = closing;
}

/// Whether a player or a moving creature overlaps the object `id`, as that is when it is solid.
pub(super) fn is_anyone_inside(view: &View<'_>, state: &State, id: ObjectId) -> bool {
    let Some(solid) = view.solid(&state.entities, Owner::Entity(id)) else { return false };
    let mut others =
        state.active().filter(|other| other.present && other.id != id && other.flags().contains(Flags::CREATURE));
    others.any(|other| {
        let offset = solid.home.offset_of(other.cell());
        other.mover().spheres_at(&other.body.position).any(|sphere| solid.overlaps(&sphere.moved(offset)))
    })
}
