//! Slipping along whatever is in the way, by exact geometry. The game has no such move: it is how a trapped body gets out.
//!
//! The game's slide heeds one surface at a time, and takes a polygon's edge to face as the polygon does. Here each
//! surface that is met sets a limit, the plane at which the body would touch it, and the move is the nearest one that
//! keeps within all the limits. A surface lies wholly beyond its limit, so the body cannot pass through it.

use arrayvec::ArrayVec;

use super::mode::Mode;
use super::moving_body::Located;
use super::state::Transition;
use super::support::StepLimits;
use super::{Body, Mover, Surroundings};
use crate::geometry::Plane;
use crate::math::{Fx, Vec3};
use crate::probe::{Quiet, Sink};
use crate::verdict::Verdict;
use crate::world::{Position, WALKABLE_NORMAL_Z};

/// A slip that meets more surfaces than this is refused.
const MAX_LIMITS: usize = 12;
/// How far beyond a limit rounding may leave a move, in metres. It is far less than counts as an overlap.
const ROUNDING: Fx = Fx::lit("0.000001");
/// A body stands on ground that is this close under it, in metres.
const GROUND_GAP: Fx = Fx::lit("0.01");

/// Where a body gets to from `from` by slipping as nearly as it can by `offset`, unless it has no room even to stay.
pub(crate) fn slip(around: Surroundings<'_, '_>, mover: &Mover, from: Position, offset: Vec3) -> Option<Position> {
    let mut sink = Quiet;
    let mut transition = Transition::new(around, mover, Located::new(around.view, from), &mut sink);
    transition.slip(offset, ArrayVec::new()).then_some(transition.body.trial.position)
}

/// [`slip`], for a body that keeps its height over the plane with the normal `ground`.
pub(crate) fn slip_along(
    around: Surroundings<'_, '_>,
    mover: &Mover,
    from: Position,
    offset: Vec3,
    ground: Vec3,
) -> Option<Position> {
    let mut sink = Quiet;
    let mut transition = Transition::new(around, mover, Located::new(around.view, from), &mut sink);
    let limits = [ground, -ground].map(|normal| Plane { normal, d: Fx::ZERO });
    transition.slip(offset, limits.into_iter().collect()).then_some(transition.body.trial.position)
}

/// Whether the body would have room at `offset` from `at`.
pub(crate) fn fits(around: Surroundings<'_, '_>, mover: &Mover, at: Position, offset: Vec3) -> bool {
    let mut sink = Quiet;
    let mut transition = Transition::new(around, mover, Located::new(around.view, at), &mut sink);
    transition.body.shift(offset);
    transition.has_room(1) && transition.body.trial.cell.is_some()
}

/// Whether the body would overlap a solid at `offset` from `at`. Terrain that it would be sunk in hides any.
pub(crate) fn meets_solid(around: Surroundings<'_, '_>, mover: &Mover, at: Position, offset: Vec3) -> bool {
    let mut sink = Quiet;
    let mut transition = Transition::new(around, mover, Located::new(around.view, at), &mut sink);
    transition.body.shift(offset);
    transition.insert_as(Mode::CheckRoom, 1) == Verdict::Collided
}

/// A body that stands at `at`, if there is walkable ground there. The floor that a wedged body is given is none.
pub(crate) fn stand(around: Surroundings<'_, '_>, mover: &Mover, at: Position) -> Option<Body> {
    stand_within(around, mover, at, GROUND_GAP)
}

/// [`stand`], on ground that is as much as `gap` above or below `at`.
pub(crate) fn stand_within(around: Surroundings<'_, '_>, mover: &Mover, at: Position, gap: Fx) -> Option<Body> {
    let mut sink = Quiet;
    let mut transition = Transition::new(around, mover, Located::new(around.view, at), &mut sink);
    // A foot that stands on an edge by its rim has to go down some way to touch that.
    let finds_ground =
        transition.find_ground(StepLimits { height: mover.foot.radius, min_ground_normal_z: WALKABLE_NORMAL_Z });
    let Located { position, cell } = transition.body.trial;
    let stands = finds_ground && (position.origin.z - at.origin.z).abs() <= gap;
    (stands && cell.is_some()).then_some(Body { contact: transition.support.contact, ..Body::at(position) })
}

impl<S: Sink> Transition<'_, '_, S> {
    /// Puts the trial position as near to `wanted` from the accepted one as there is room within the `limits`.
    /// Says whether there is any.
    fn slip(&mut self, wanted: Vec3, mut limits: ArrayVec<Plane, MAX_LIMITS>) -> bool {
        loop {
            self.body.revert();
            let offset = nearest_within(&limits, wanted);
            // Only a limit that the body is behind can lead further than it wanted, and perhaps through a surface.
            if limits.iter().any(|limit| limit.d < Fx::ZERO) && offset.length() > wanted.length() + GROUND_GAP {
                return false;
            }
            self.body.shift(offset);
            self.mode = Mode::FindLimit(None);
            let verdict = self.test_cells(1);
            match std::mem::replace(&mut self.mode, Mode::Move) {
                Mode::FindLimit(Some(limit)) if !limits.is_full() => limits.push(limit),
                _ => return verdict == Verdict::Ok && self.has_room(1) && self.body.trial.cell.is_some(),
            }
        }
    }

    /// Answers the search for a limit with a surface that faces along `normal`, `gap` from the body as it was accepted.
    pub fn set_limit(&mut self, normal: Option<Vec3>, gap: Fx) -> Verdict {
        self.mode = Mode::FindLimit(normal.map(|normal| Plane { normal, d: gap.max(Fx::ZERO) }));
        Verdict::Collided
    }
}

/// The point nearest to `wanted` that is in front of all the `limits`.
///
/// This is Seidel's method. If the answer for the earlier limits breaks the next, the new answer lies in that limit's
/// plane, which leaves the same problem with one dimension fewer.
fn nearest_within(limits: &[Plane], wanted: Vec3) -> Vec3 {
    let mut nearest = wanted;
    for (index, limit) in limits.iter().enumerate() {
        if limit.distance(nearest) < -ROUNDING {
            let earlier: ArrayVec<_, MAX_LIMITS> =
                limits[..index].iter().filter_map(|earlier| trace_on(limit, earlier)).collect();
            nearest = nearest_within(&earlier, wanted - limit.normal * limit.distance(wanted));
        }
    }
    nearest
}

/// The plane that is square to `sheet` and divides it as `other` does, unless those two are parallel.
fn trace_on(sheet: &Plane, other: &Plane) -> Option<Plane> {
    let shared = sheet.normal.dot(other.normal);
    let within = other.normal - sheet.normal * shared;
    Some(Plane { normal: within.normalized()?, d: (other.d - sheet.d * shared) / within.length() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(x: i32, y: i32, z: i32, gap: i32) -> Plane {
        Plane { normal: Vec3::int(x, y, z).normalized().unwrap(), d: Fx::int(gap) }
    }

    #[track_caller]
    fn check(limits: &[Plane], wanted: Vec3, nearest: Vec3) {
        let found = nearest_within(limits, wanted);
        assert!((found - nearest).max_abs() < Fx::lit("0.00001"), "{found}");
    }

    #[test]
    fn a_move_follows_a_face_then_a_crease_and_stops_in_a_corner() {
        let (narrow_v, end) = ([limit(50, 0, 1, 0), limit(-50, 0, 1, 0)], limit(0, -1, 0, 2));
        check(&[end], Vec3::int(1, 3, -4), Vec3::int(1, 2, -4));
        check(&narrow_v, Vec3::int(1, 3, -4), Vec3::int(0, 3, 0));
        check(&[narrow_v[0], end, narrow_v[1]], Vec3::int(1, 3, -4), Vec3::int(0, 2, 0));
    }

    #[test]
    fn a_move_that_breaks_a_limit_only_by_rounding_is_left_alone() {
        let wanted = Vec3::new(Fx::ONE, Fx::ZERO, -ROUNDING / 2);
        assert_eq!(nearest_within(&[limit(0, 0, 1, 0)], wanted), wanted);
    }

    #[test]
    fn a_limit_that_a_later_one_makes_needless_does_not_hold_the_move() {
        check(&[limit(0, 0, 1, 1), limit(1, 0, 1, 0)], Vec3::int(-4, 0, -2), Vec3::int(-1, 0, 1));
    }
}
