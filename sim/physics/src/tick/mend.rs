//! Cures for states in which the game strands a body. They are applied after a move, so that a single transition stays
//! exactly the game's.

use crate::math::{EPSILON, Vec3};
use crate::transition::{Body, Outcome};
use crate::world::{EntityKind, Owner, View, WALKABLE_NORMAL_Z};

/// Drops whatever the move with this `outcome` has left in `body` that would keep it from moving again.
#[inline]
pub(super) fn mend(view: &View<'_>, body: &mut Body, outcome: &Outcome) {
    if !outcome.ok {
        recover_from_refusal(body, outcome);
    } else if body.is_grounded() && outcome.contact_is_stale {
        // It would stand in the air, above ground that it never got to or under ground that it has left.
        body.contact = None;
    }
    if body.is_grounded() && !is_lasting_obstacle(view, outcome) {
        body.sliding_normal = None;
    }
}

/// A refused move changes nothing, so in the game the next one is the same and is refused too, for ever.
fn recover_from_refusal(body: &mut Body, outcome: &Outcome) {
    // The body flew off the edge of the world, so it drops straight down. If it was already dropping, the ground must
    // have deflected it over the edge, and it starts again from rest.
    if outcome.left_every_cell {
        let was_dropping = body.velocity.horizontal() == Vec3::ZERO;
        body.velocity = if was_dropping { Vec3::ZERO } else { Vec3::vertical(body.velocity.z) };
    }
    // A jump never left the ground. Its fall into a level floor would be steered to nothing, so the body stands again.
    if let Some(ground) = &mut body.contact
        && !ground.walkable
        && ground.plane.normal.z >= WALKABLE_NORMAL_Z
        && body.velocity.dot(ground.plane.normal) <= EPSILON
    {
        ground.walkable = true;
        body.velocity = Vec3::ZERO;
    }
}

/// Whether what a move met is worth remembering. A walker who pushes squarely at a remembered obstacle tests nothing,
/// so it would never learn that a door has opened or a player has left, or that the slope it landed on can be walked.
#[inline]
fn is_lasting_obstacle(view: &View<'_>, outcome: &Outcome) -> bool {
    let landed_on_it =
        outcome.hit_environment && outcome.collision_normal.is_some_and(|normal| normal.z >= WALKABLE_NORMAL_Z);
    if landed_on_it {
        return false;
    }
    match outcome.hit.map(|hit| hit.owner) {
        Some(Owner::Body(_)) => false,
        Some(Owner::Entity(id)) => view.entity(id).is_some_and(|entity| entity.kind == EntityKind::Character),
        _ => true,
    }
}
