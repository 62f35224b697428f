//! Picking and using entities.

use super::doors::use_door;
use super::{Player, State};
use crate::geometry::Ray;
use crate::math::{Fx, Vec3};
use crate::transition::EYE_HEIGHT;
use crate::world::{CellId, CellLookup, Entities, Entity, EntityId, EntityKind, Owner, Position, View, Wall};

/// Nothing further than this can be picked, in metres.
pub const PICK_RANGE: Fx = Fx::int(50);
/// Nothing whose selection sphere is further than this from the eyes can be used, in metres.
pub const USE_RANGE: Fx = Fx::int(4);

/// What a ray selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pick {
    /// The nearest entity that is in range and not hidden.
    pub entity: Option<EntityId>,
    /// The first wall, with its distance in metres.
    pub wall: Option<Wall>,
}

/// The ray from the eyes of someone at `from` through `toward`, of unit direction unless the two are the same.
pub fn eye_ray(from: &Position, toward: Vec3) -> Ray {
    let origin = from.origin + Vec3::vertical(EYE_HEIGHT);
    Ray { origin, direction: (toward - origin).normalized().unwrap_or_default() }
}

/// What `ray`, of unit direction and in the coordinates of `from`'s landblock, selects. Walls are sought up to `range`.
pub fn pick(view: &View<'_>, entities: &Entities, from: CellId, ray: &Ray, range: Fx) -> Pick {
    let wall = view.wall_distance(entities, from, ray, range);
    let limit = wall.map_or(PICK_RANGE, |wall| wall.distance.min(PICK_RANGE));
    let nearby =
        from.landblock().around(1).filter_map(|id| view.landblock(id)).flat_map(|landblock| landblock.entities());
    let met = nearby.filter_map(|(id, entity)| {
        let sphere = entities.selection_sphere(id, entity)?.moved(from.offset_of(entity.cell));
        // From inside a sphere, as in a doorway, only looking toward its centre counts.
        let ahead = (sphere.centre - ray.origin).dot(ray.direction) > Fx::ZERO;
        let distance = ray.sphere_hit(&sphere)?;
        (ahead && distance < limit).then_some((distance, id))
    });
    Pick { entity: met.min().map(|(_, id)| id), wall }
}

/// Has player `number` use what it has selected. Returns that entity if it could.
///
/// `before` is how the entities were when the tick began.
pub(super) fn use_selected(view: &View<'_>, state: &mut State, before: &Entities, number: u32) -> Option<EntityId> {
    let player = &state.players[number as usize];
    let id = player.selection?;
    let entity = view.entity(id)?;
    if !can_reach(view, &state.entities, player, id, entity) {
        return None;
    }
    match entity.kind {
        EntityKind::Character => {}
        EntityKind::Door { .. } => {
            if !use_door(view, state, before, id, entity.kind) {
                return None;
            }
        }
        EntityKind::Item => {
            state.entities.take(id, number);
            for player in &mut state.players {
                if player.selection == Some(id) {
                    player.selection = None;
                }
            }
        }
    }
    Some(id)
}

fn can_reach(view: &View<'_>, entities: &Entities, player: &Player, id: EntityId, entity: &Entity) -> bool {
    let from = &player.body.position;
    // An open door can be closed from either side: by its leaf, or by its doorway.
    let spheres = entities.selection_sphere(id, entity).map(|now| [now, entity.selection]);
    spheres.into_iter().flatten().any(|sphere| {
        let centre = sphere.centre + from.cell.offset_of(entity.cell);
        let ray = eye_ray(from, centre);
        let gap = (centre - ray.origin).length() - sphere.radius;
        gap <= USE_RANGE
            && view.wall_distance(entities, from.cell, &ray, gap).is_none_or(|wall| wall.hit.owner == Owner::Entity(id))
    })
}
