//! Cures for states in which the game strands a body. They are applied after a move, so that a single transition stays
//! exactly the game's.

use crate::math::{EPSILON, Fx, Vec3};
use crate::rules::Switch;
use crate::transition::{Body, Contact, Mover, Outcome, Surroundings};
use crate::world::{Behaviour, CellLookup, Owner, Position, View, WALKABLE_NORMAL_Z};

/// A foot that is within this of its contact plane is on it, in metres.
pub(super) const RESTING: Fx = Fx::lit("0.008");
/// A body that comes down further than this in one move has left behind what it met, in metres.
const LONG_DROP: Fx = Fx::lit("0.6");

/// Drops whatever the move with this `outcome` has left in `body` that would keep it from moving again.
#[inline(always)]
pub(super) fn mend(around: Surroundings<'_, '_>, mover: &Mover, from: &Position, body: &mut Body, outcome: &Outcome) {
    let view = around.view;
    if !outcome.ok {
        recover_from_refusal(body, outcome);
    } else if (body.is_grounded() && (outcome.contact_is_stale || is_off_its_plane(view, mover, body)))
        || is_sunk_in_steep_plane(view, mover, body)
    {
        // It would stand in the air, above ground that it never got to or under ground that it has left.
        body.contact = None;
    }
    let has_dropped =
        from.origin.z - body.position.origin.z > LONG_DROP && view.rules().has(Switch::ForgetObstacleAfterDrop);
    if body.sliding_normal.is_some() && body.is_grounded() && (has_dropped || !is_lasting_obstacle(around, outcome)) {
        body.sliding_normal = None;
    }
}

/// Whether the foot is behind the plane of the steep surface that it slides on.
#[inline(always)]
fn is_sunk_in_steep_plane(view: &View<'_>, mover: &Mover, body: &Body) -> bool {
    body.contact.as_ref().filter(|contact| contact.plane.normal.z < WALKABLE_NORMAL_Z).is_some_and(|contact| {
        let foot = || mover.foot_at(&body.position).moved(contact.cell.offset_of(body.position.cell));
        view.rules().has(Switch::LeaveSunkSlope)
            && contact.plane.distance(foot().centre) < mover.foot.radius
            && is_off_its_plane(view, mover, body)
    })
}

/// Whether the foot has been slid or pushed off the plane that it was found to rest on.
#[inline(always)]
fn is_off_its_plane(view: &View<'_>, mover: &Mover, body: &Body) -> bool {
    let Some(contact) = body.contact.as_ref().filter(|_| view.rules().has(Switch::FootIsOnItsPlane)) else {
        return false;
    };
    let foot = mover.foot_at(&body.position).moved(contact.cell.offset_of(body.position.cell));
    let height = contact.plane.distance(foot.centre);
    // Terrain carries the foot's lowest point, and lets it sink by the depth of the water.
    let over_terrain = height - foot.radius * contact.plane.normal.z;
    if !contact.water {
        let rests_as_on_polygon = (height - foot.radius).abs() <= RESTING;
        return over_terrain.abs() > RESTING && (!rests_as_on_polygon || is_walkable_terrain(view, contact));
    }
    // The top of a cylinder or a sphere counts as water too.
    let terrain = view.landblock(contact.cell.landblock()).and_then(|landblock| landblock.terrain());
    terrain.is_some_and(|terrain| match terrain.ground(contact.cell, foot.centre) {
        Some(ground) => *ground.plane == contact.plane && (over_terrain + ground.water_depth).abs() > RESTING,
        None => {
            view.rules().has(Switch::LeaveBedOfOtherCell)
                && !contact.cell.is_indoor()
                && terrain.planes(contact.cell).contains(&contact.plane)
        }
    })
}

#[inline]
fn is_walkable_terrain(view: &View<'_>, contact: &Contact) -> bool {
    let terrain = || view.landblock(contact.cell.landblock())?.terrain();
    contact.walkable
        && !contact.cell.is_indoor()
        && view.rules().has(Switch::NoHoverOverTerrain)
        && terrain().is_some_and(|terrain| terrain.planes(contact.cell).contains(&contact.plane))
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
fn is_lasting_obstacle(around: Surroundings<'_, '_>, outcome: &Outcome) -> bool {
    let landed_on_it =
        outcome.hit_environment && outcome.collision_normal.is_some_and(|normal| normal.z >= WALKABLE_NORMAL_Z);
    if landed_on_it {
        return false;
    }
    let Some(Owner::Object(id)) = outcome.hit.map(|hit| hit.owner) else { return true };
    // Before commands could remove objects, a character stood in its place for good.
    !around.view.rules().has(Switch::ForgetObjects)
        && id.player().is_none()
        && !around.objects.hides(id)
        && around.view.first_object(id).is_some_and(|object| object.behaviour == Behaviour::None)
}
