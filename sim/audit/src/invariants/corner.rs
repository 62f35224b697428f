//! The second half of the invariant `blocked`: a walker is not stopped for good by a corner that its push leads round.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{InputFrame, State, TICKS_PER_SECOND};

use super::blocked::Move;
use super::obstacles::{MARGIN, Way};
use crate::body::{BodyInWorld, TOLERANCE};
use crate::finding::{Invariant, Violation};
use crate::geometry::{Shape, SurfaceName};

/// The body is slid in steps of its foot's radius divided by this.
const STEPS_IN_A_RADIUS: i32 = 8;
/// A push leads past an obstacle if sliding takes the body this many radii on.
const RADII_PAST: i32 = 3;
/// A slide has stopped if the square of a step is less than this share of the square of its push: the push is within 2° of square.
const LEAST_PROGRESS: Fx = Fx::lit("0.001");
/// The most steps of a slide.
const MAX_STEPS: u32 = 80;
/// How many times one step may be pushed out of what it overlaps.
const MAX_PUSHES: u32 = 4;
/// A surface that would push the body more steeply up or down than this is not a wall, and is not slid along.
const MAX_PUSH_Z: Fx = Fx::lit("0.1");

/// Checks player `number`, who stayed where it is in `state` although `input` made it try `step`. If its push leads
/// round what is in its way, the input is held in `scratch` for half a second, to see whether it gets going by itself.
pub(crate) fn check_corner(
    step: &Move<'_>,
    scratch: &mut Simulation,
    (state, number): (&State, u32),
    input: &InputFrame,
) -> Result<Option<Violation>, SimError> {
    let (player, way) = (&state.players[number as usize], step.way());
    if way.ground.is_none()
        || step.before.velocity != Vec3::ZERO
        || step.offset().max_abs() < TOLERANCE
        || is_square_to_wall(&way, step.offset())
        || way.is_at_end_of_world(step.offset().length())
    {
        return Ok(None);
    }
    *scratch.state_mut() = State::new(vec![player.clone()], state.objects.clone());
    let (start, held) = (player.body.position, [InputFrame { look: 0, events: Vec::new(), ..*input }]);
    let mut stays_for = |ticks: u32| {
        for _ in 0..ticks {
            scratch.step(&held)?;
            let (now, attempt) = (scratch.state().players[0].body.position, scratch.reports()[0].attempt);
            let pushes_alike = |offset: Vec3| (offset - step.offset()).max_abs() * 100 <= step.offset().max_abs();
            let is_pushing = attempt.is_some_and(|attempt| pushes_alike(attempt.target - attempt.from.origin));
            if !is_pushing || !(now.origin_in(start.cell) - start.origin).is_tiny() {
                return Ok(false);
            }
        }
        Ok::<_, SimError>(true)
    };
    // Most stopped bodies slide on in the very next tick, and most others are in a real corner.
    let corner = if stays_for(1)? && !step.began_wedged() { corner_passed(&way, step.offset()) } else { None };
    let Some(corner) = corner else { return Ok(None) };
    if !stays_for(TICKS_PER_SECOND / 2)? {
        return Ok(None);
    }
    let message = format!("is stopped for good by {corner}, although its push leads round that");
    Ok(Some(Violation::new(Invariant::Blocked, Some(corner), message)))
}

/// Whether a wall within a radius of the body faces squarely against `offset`. Such a wall may block the body, however
/// little of the body meets it.
fn is_square_to_wall(way: &Way<'_>, offset: Vec3) -> bool {
    let (body, push) = (way.body, offset.horizontal());
    body.any(body.bounds_at(way.from).grown(body.mover.foot.radius + MARGIN), |near| {
        let Shape::Face(face) = &near.surface.shape else { return false };
        let level = face.normal.horizontal().normalized();
        level.is_some_and(|normal| normal.dot(push) < Fx::ZERO && normal.cross(push).max_abs() <= MARGIN / 4)
    })
}

/// The first surface that a walker slides along, if a push along `offset` takes it well past that over even ground.
fn corner_passed(way: &Way<'_>, offset: Vec3) -> Option<SurfaceName> {
    let (normal, radius) = (way.ground?, way.body.mover.foot.radius);
    let ahead = offset.horizontal().normalized()?;

    let stride = radius / STEPS_IN_A_RADIUS;
    let (mut feet, mut corner) = (way.from, None);
    for _ in 0..MAX_STEPS {
        if (feet - way.from).dot(ahead) >= radius * RADII_PAST {
            return corner;
        }
        let wanted = feet + way.over(ahead * stride);
        let (mut next, mut pushes) = (wanted, 0);
        while let Some((push, name)) = push_out(way.body, next, normal) {
            pushes += 1;
            if pushes > MAX_PUSHES || push.z.abs() > push.length() * MAX_PUSH_Z {
                return None;
            }
            next += push - normal * normal.dot(push);
            corner.get_or_insert(name);
        }
        // A body slides in straight lines, which stray a little outside the curve round a corner.
        let outside = next + (next - wanted).normalized().unwrap_or_default() * (stride / 2);
        let is_on_floor = |feet: Vec3| way.floor_at(feet).is_some_and(|floor| floor.rise.abs() <= MARGIN);
        let is_even = || is_on_floor(next) && is_on_floor(outside) && !way.has_higher_floor_beside(next);
        if (next - feet).length_squared() < stride.times(stride * LEAST_PROGRESS) || !is_even() {
            return None;
        }
        feet = next;
    }
    None
}

/// How to move a body at `feet` well clear of the surface that it is deepest in or nearest to, unless it is clear.
/// What is under a foot that stands on ground with the normal `ground` does not count.
fn push_out(body: &BodyInWorld<'_>, feet: Vec3, ground: Vec3) -> Option<(Vec3, SurfaceName)> {
    let mut deepest: Option<(Fx, Vec3, SurfaceName)> = None;
    body.find_map(body.bounds_at(feet).grown(MARGIN), |near| {
        for sphere in body.spheres_at(feet) {
            let radius = body.radius_against(&sphere, near.surface);
            let Some(distance) = near.distance_within(sphere.centre, radius + MARGIN) else { continue };
            let outward = sphere.centre - near.nearest(sphere.centre);
            let depth = radius + MARGIN * 2 - distance;
            if outward.dot(ground) < radius - MARGIN && deepest.is_none_or(|(most, ..)| depth > most) {
                deepest = Some((depth, outward, near.surface.name));
            }
        }
        None::<()>
    });
    deepest.map(|(depth, outward, name)| (outward.normalized().unwrap_or(Vec3::UP) * depth, name))
}
