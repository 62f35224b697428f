//! Picking and using objects.

use super::State;
use super::crowd::Crowd;
use super::doors::use_door;
use crate::geometry::Ray;
use crate::math::{Fx, Vec3};
use crate::transition::EYE_HEIGHT;
use crate::world::{Behaviour, CellId, Object, ObjectId, Objects, Owner, Position, View, Wall};

/// Nothing further than this can be picked, in metres.
pub const PICK_RANGE: Fx = Fx::int(50);
/// Nothing whose pick sphere is further than this from the eyes can be used, in metres.
pub const USE_RANGE: Fx = Fx::int(4);

/// What a ray selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pick {
    /// The nearest object that is in range and not hidden.
    pub object: Option<ObjectId>,
    /// The first wall, with its distance in metres.
    pub wall: Option<Wall>,
}

/// The ray from the eyes of someone at `from` through `toward`, of unit direction unless the two are the same.
pub fn eye_ray(from: &Position, toward: Vec3) -> Ray {
    let origin = from.origin + Vec3::vertical(EYE_HEIGHT);
    Ray { origin, direction: (toward - origin).normalized().unwrap_or_default() }
}

/// What `ray`, of unit direction and in the coordinates of `from`'s landblock, selects. Walls are sought up to `range`.
pub fn pick(view: &View<'_>, objects: &Objects, from: CellId, ray: &Ray, range: Fx) -> Pick {
    let wall = view.wall_distance(objects, from, ray, range);
    let limit = wall.map_or(PICK_RANGE, |wall| wall.distance.min(PICK_RANGE));
    let met = view.objects_around(objects, from).filter_map(|object| {
        let sphere = objects.pick_sphere(object)?.moved(from.offset_of(object.cell()));
        // From inside a sphere, as in a doorway, only looking toward its centre counts.
        let ahead = (sphere.centre - ray.origin).dot(ray.direction) > Fx::ZERO;
        let distance = ray.sphere_hit(&sphere)?;
        (ahead && distance < limit).then_some((distance, object.id))
    });
    Pick { object: met.min().map(|(_, id)| id), wall }
}

/// Has player `number` use the object that it has selected. Returns that object if it could.
///
/// `before` is how the objects were when the tick began.
pub(super) fn use_selected(
    view: &View<'_>,
    state: &mut State,
    crowd: &mut Crowd,
    before: &Objects,
    number: u32,
) -> Option<ObjectId> {
    let player = &state.players[number as usize];
    let object = view.object(&state.objects, player.selection?)?;
    if !can_use(view, &state.objects, player, object) {
        return None;
    }
    let (id, behaviour) = (object.id, object.behaviour);
    match behaviour {
        Behaviour::None => {}
        // A door's mechanism decides whether it opens.
        Behaviour::Door { .. } if view.mechanism(object).is_some() => {}
        Behaviour::Door { .. } => return use_door(view, state, crowd, before, id, behaviour).then_some(id),
        Behaviour::Item => {
            state.objects.take(id, number);
            state.deselect(id);
        }
    }
    Some(id)
}

/// Whether `player` can use `object` from where it stands.
pub fn can_use(view: &View<'_>, objects: &Objects, player: &Object, object: &Object) -> bool {
    let mechanism = view.mechanism(object);
    match mechanism.and_then(|mechanism| mechanism.use_range) {
        _ if mechanism.is_some_and(|mechanism| !mechanism.by_hand) => false,
        Some(range) => {
            objects.holder(object.id).is_none() && range.distance_from(player, &object.body.position) <= range.distance
        }
        None => is_in_sight(view, objects, &player.body.position, object),
    }
}

fn is_in_sight(view: &View<'_>, objects: &Objects, from: &Position, object: &Object) -> bool {
    // An open door can be closed from either side: by its leaf, or by its doorway.
    let spheres = objects.pick_sphere(object).zip(object.placed_pick_sphere()).map(<[_; 2]>::from);
    spheres.into_iter().flatten().any(|sphere| {
        let centre = sphere.centre + from.cell.offset_of(object.cell());
        let ray = eye_ray(from, centre);
        let gap = (centre - ray.origin).length() - sphere.radius;
        let is_own_wall = |wall: Wall| wall.hit.owner == Owner::Object(object.id);
        gap <= USE_RANGE && view.wall_distance(objects, from.cell, &ray, gap).is_none_or(is_own_wall)
    })
}
