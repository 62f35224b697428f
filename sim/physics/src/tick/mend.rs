//! What a move leaves in a body that would strand it in the game. It is mended between ticks, so that a single
//! transition stays exactly the game's.

use crate::math::{EPSILON, Vec3};
use crate::probe::Rule;
use crate::transition::{Body, Outcome};
use crate::world::{EntityKind, Owner, View, WALKABLE_NORMAL_Z};

#[inline]
pub(super) fn mend(view: &View<'_>, body: &mut Body, outcome: &Outcome) {
    if !outcome.ok {
        recover(body, outcome);
    } else if body.is_grounded() && outcome.contact_is_elsewhere {
        // It would stand in the air, above ground that it never got to or under ground that it has left.
        body.contact = None;
    }
    if body.is_grounded() && !is_lasting_obstacle(view, outcome) {
        body.sliding_normal = None;
    }
}

/// A refused move commits nothing, so in the game a body whose next move is the same has that refused too, for ever.
fn recover(body: &mut Body, outcome: &Outcome) {
    // It flew at the end of the world. Let it drop, and from rest if the drop itself glanced off the ground and over.
    if outcome.rules.contains(Rule::NoCell) {
        let was_dropping = body.velocity.horizontal() == Vec3::ZERO;
        body.velocity = if was_dropping { Vec3::ZERO } else { Vec3::vertical(body.velocity.z) };
    }
    // Its jump never got off the ground, and falling into a level floor is steered to nothing. Let it stand.
    if let Some(ground) = &mut body.contact
        && !ground.walkable
        && ground.plane.normal.z >= WALKABLE_NORMAL_Z
        && body.velocity.dot(ground.plane.normal) <= EPSILON
    {
        (ground.walkable, body.velocity) = (true, Vec3::ZERO);
    }
}

/// Whether what a move met is worth remembering. A walker who pushes squarely at a remembered obstacle tests nothing,
/// so it would never learn that a door has opened or a player has left, or that the slope it landed on can be walked.
#[inline]
fn is_lasting_obstacle(view: &View<'_>, outcome: &Outcome) -> bool {
    let landed_on_it =
        outcome.hit_environment && outcome.collision_normal.is_some_and(|normal| normal.z >= WALKABLE_NORMAL_Z);
    match outcome.hit.map(|hit| hit.owner) {
        _ if landed_on_it => false,
        Some(Owner::Body(_)) => false,
        Some(Owner::Entity(id)) => view.entity(id).is_some_and(|entity| entity.kind == EntityKind::Character),
        _ => true,
    }
}
