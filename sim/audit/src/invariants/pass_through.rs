//! The invariant `pass-through`: the centre of a sphere never goes through a surface.

use doorstep_physics::geometry::{Aabb, Sphere};
use doorstep_physics::math::Vec3;
use doorstep_physics::probe::Event;
use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{InputFrame, State};
use doorstep_physics::world::Object;

use crate::body::{BodyInWorld, TOLERANCE};
use crate::finding::{Invariant, Violation};
use crate::geometry::SurfaceName;

/// Whether the straight way from `from` to where the body is goes through anything. A fast body can round a corner
/// within a tick, so only [`check_path`] can convict it.
#[inline(always)]
pub(crate) fn may_have_passed_through(body: &BodyInWorld<'_>, from: Vec3) -> bool {
    // Less than a radius on each axis is less than a width in all.
    let to = body.position.origin;
    (to - from).max_abs() >= body.least_radius() - TOLERANCE && crossed(body, from, to).is_some()
}

/// The path of the feet in a tick: `from`, the end of each sub-step, and where they are in `object` after it.
#[cold]
pub(crate) fn path_of(
    scratch: &mut Simulation,
    before: &State,
    inputs: &[InputFrame],
    object: &Object,
    from: Vec3,
) -> Result<Vec<Vec3>, SimError> {
    let (mut probes, end, turn) = (Vec::new(), object.body.position, before.turn_of(object.id));
    scratch.state_mut().clone_from(before);
    scratch.step_probed(inputs, &mut probes)?;
    // The sub-steps of a tick that ends elsewhere say nothing of this one.
    let again = scratch.state().active_object(object.id).or_else(|| scratch.state().objects.get(object.id));
    let is_same_move = again.is_some_and(|again| again.body.position == end);
    let sub_steps =
        probes.iter().filter(|probe| is_same_move && Some(probe.body) == turn).filter_map(|probe| match probe.event {
            Event::SubStepEnd { position, .. } => Some(position.origin_in(end.cell)),
            _ => None,
        });
    Ok([from].into_iter().chain(sub_steps).chain([end.origin]).collect())
}

/// Checks a `path` of the feet, each leg of which goes straight or, if it steps down, first across and then down.
pub(crate) fn check_path(body: &BodyInWorld<'_>, path: &[Vec3]) -> Option<Violation> {
    path.iter().zip(&path[1..]).find_map(|(&from, &to)| {
        let corner = Vec3 { z: from.z, ..to };
        let steps_down = to.z < from.z
            && body.deepest(corner, TOLERANCE).is_none()
            && crossed(body, from, corner).or_else(|| crossed(body, corner, to)).is_none();
        let name = crossed(body, from, to).filter(|_| !steps_down)?;
        Some(Violation::new(Invariant::PassThrough, Some(name), format!("came from {from:.3} through {name}")))
    })
}

/// The surface that the centre of a sphere goes through as the feet go straight from one point to another.
fn crossed(body: &BodyInWorld<'_>, from: Vec3, to: Vec3) -> Option<SurfaceName> {
    // A sphere that is clear of a surface at both ends has to go its own width to get to the other side.
    let span = to - from;
    let goes_its_width = |sphere: &Sphere| span.length_squared() >= ((sphere.radius - TOLERANCE) * 2).squared();
    body.spheres_at(from).filter(goes_its_width).find_map(|Sphere { centre, .. }| {
        body.find_map(Aabb::around([centre, centre + span]).grown(TOLERANCE), |near| {
            let is_crossed = near.surface.shape.is_crossed(centre + near.offset, centre + span + near.offset)
                && body.is_solid(near.surface, body.objects[0])
                && body.must_stop_at(near, centre);
            is_crossed.then_some(near.surface.name)
        })
    })
}
