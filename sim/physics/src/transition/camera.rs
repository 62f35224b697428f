//! The camera: a small sphere that is swept out from the player and stops at the first thing it touches.

use super::moving_body::Located;
use super::state::{Subject, Transition};
use super::sub_steps::MAX_SUB_STEPS;
use super::{Mover, Surroundings};
use crate::geometry::Sphere;
use crate::math::{EPSILON, Fx, Vec3};
use crate::probe::Quiet;
use crate::world::{CellLookup, Objects, Position, View};

/// How far above the feet the camera pivots and picking rays start, in metres.
pub const EYE_HEIGHT: Fx = Fx::lit("1.5");

const CAMERA: Mover = Mover {
    foot: Sphere { centre: Vec3::ZERO, radius: Fx::lit("0.3") },
    head: None,
    gravity: false,
    edge_slide: false,
    ..Mover::HUMAN
};

/// Where the camera of a player at `player` ends up when it wants to be at `wanted`, in the player's landblock.
pub fn camera_position(view: &View<'_>, objects: &Objects, player: &Position, wanted: Vec3) -> Position {
    let locate = |origin: Vec3| view.locate(&Position { origin, ..*player }, origin);
    let pivot = locate(player.origin + Vec3::vertical(EYE_HEIGHT));
    let swept =
        pivot.and_then(|pivot| sweep(Surroundings::alone(view, objects), pivot, wanted - pivot.origin_in(player.cell)));
    swept.or_else(|| locate(wanted)).unwrap_or(*player)
}

/// Where the camera stops on its way from `pivot` along `whole`, unless that is in no cell or too far.
fn sweep(around: Surroundings<'_, '_>, pivot: Position, whole: Vec3) -> Option<Position> {
    let (length, radius) = (whole.length(), CAMERA.foot.radius);
    let count = if length <= EPSILON { 0 } else { (length / radius).floor() + 1 };
    if count > MAX_SUB_STEPS {
        return None;
    }
    let mut quiet = Quiet;
    let mut sweep = Transition::new(around, &CAMERA, Located::new(around.view, pivot), &mut quiet);
    sweep.subject = Subject::Camera { began_indoors: pivot.cell.is_indoor() };
    let direction = whole.normalized().unwrap_or_default();
    for done in 0..count {
        sweep.sub_step(direction * radius.min(length - radius * done));
        if sweep.response.collision_normal.is_some() {
            break;
        }
    }
    let end = sweep.body.accepted;
    end.cell.is_some().then_some(end.position)
}
