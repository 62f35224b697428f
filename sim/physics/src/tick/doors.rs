//! Opening and closing doors, and keeping an object passable while someone is inside it.

use super::State;
use super::crowd::Crowd;
use crate::rules::Switch;
use crate::world::{Behaviour, Flags, Object, ObjectId, Objects, Owner, Solid, View};

/// Opens or closes a door, and says whether that could be done. `before` is how the objects were when the tick began.
pub(super) fn use_door(
    view: &View<'_>,
    state: &mut State,
    crowd: &mut Crowd,
    before: &Objects,
    door: ObjectId,
    behaviour: Behaviour,
) -> bool {
    let has_moved = state.objects.is_open(door, behaviour) != before.is_open(door, behaviour);
    if has_moved && view.rules().has(Switch::DoorMovesOnceATick) {
        return true;
    }
    swing(view, state, crowd, door, behaviour)
}

/// Opens or closes a door, unless it is so already.
pub(super) fn set_door(view: &View<'_>, state: &mut State, crowd: &mut Crowd, door: ObjectId, open: bool) {
    if let Some(behaviour @ Behaviour::Door { .. }) = view.object(&state.objects, door).map(|object| object.behaviour)
        && state.objects.is_open(door, behaviour) != open
    {
        swing(view, state, crowd, door, behaviour);
    }
}

/// Opens a closed door or closes an open one, and says whether that could be done.
fn swing(view: &View<'_>, state: &mut State, crowd: &mut Crowd, door: ObjectId, behaviour: Behaviour) -> bool {
    let closes_on_someone = state.objects.is_open(door, behaviour) && is_anyone_inside(view, state, crowd, door);
    if closes_on_someone && !view.rules().has(Switch::DoorClosesOnBodies) {
        return false;
    }
    state.objects.toggle(door);
    if closes_on_someone {
        state.objects.keep_passable(door);
    }
    true
}

/// Turns the objects solid that had someone inside who has since got clear.
pub(super) fn finish_closing(view: &View<'_>, state: &mut State, crowd: &mut Crowd) {
    let mut closing = std::mem::take(&mut state.objects.closing);
    closing.retain(|&id| is_anyone_inside(view, state, crowd, id));
    state.objects.closing = closing;
}

/// Whether a creature overlaps the object `id`, as that is when it is solid.
pub(super) fn is_anyone_inside(view: &View<'_>, state: &State, crowd: &mut Crowd, id: ObjectId) -> bool {
    let (object, solid) = (view.object(&state.objects, id), view.solid(&state.objects, Owner::Object(id)));
    object.zip(solid).is_some_and(|(object, solid)| overlaps_a_creature(view, state, crowd, object, &solid))
}

/// Whether `solid`, which is that of `object`, overlaps a player or a creature that a command has added or changed.
pub(super) fn overlaps_a_creature(
    view: &View<'_>,
    state: &State,
    crowd: &mut Crowd,
    object: &Object,
    solid: &Solid,
) -> bool {
    let is_inside = |other: &Object| {
        let offset = solid.home.offset_of(other.cell());
        other.id != object.id
            && other.has_any(Flags::CREATURE)
            && other
                .mover()
                .spheres_at(&other.body.position)
                .any(|sphere| solid.overlaps(&sphere.moved(offset)) || object.box_holds(other.cell(), sphere.centre))
    };
    let mut found = false;
    crowd.visit_near(view, state, solid, |other| found = found || is_inside(other));
    let rests_in = |&cell| state.objects.resting_in_cell(cell).iter().any(|resting| is_inside(&resting.object));
    found
        || match state.objects.resting_object(object.id).filter(|resting| resting.object == *object) {
            Some(resting) => resting.cells.iter().any(rests_in),
            None => state.objects.has_changes() && view.cells_of(object).iter().any(rests_in),
        }
}
