//! Applies `overlap`, `cell` and `pass-through` to the missiles, creatures and items that move in a tick.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::Fx;
use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{InputFrame, Report, State};
use doorstep_physics::world::{Flags, Objects};

use crate::body::{BodyInWorld, TOLERANCE, extent};
use crate::finding::Finding;
use crate::geometry::Geometry;
use crate::invariants::{check_cell, check_overlap, check_path, may_have_passed_through, path_of};

/// Checks moving objects against the fixed world, and against the resting objects that are not creatures.
pub(crate) struct ObjectChecker {
    geometry: Geometry,
    resting: Objects,
}

impl ObjectChecker {
    pub fn new(geometry: Geometry) -> Self {
        Self { geometry, resting: Objects::default() }
    }

    /// Checks the step that `inputs` made from `before` to `after`. `reports` are those of all its turns.
    pub fn check_step(
        &mut self,
        scratch: &mut Simulation,
        [before, after]: [&State; 2],
        inputs: &[InputFrame],
        reports: &[Report],
    ) -> Result<Option<Finding>, SimError> {
        self.resting.copy_resting_from(&before.objects);
        self.geometry.set_objects(&self.resting);
        for (was, report) in before.active().zip(reports).skip(before.players.len()) {
            let (Some(object), Some(attempt)) = (after.objects.get(was.id), &report.attempt) else { continue };
            let (mover, position) = (object.mover(), object.body.position);
            let from = attempt.from.origin_in(position.cell);
            let reach = extent(&mover) + (attempt.target - attempt.from.origin).max_abs() + mover.step_down + Fx::ONE;
            self.geometry.focus_from(position.cell, Aabb::around([from, position.origin]).grown(reach));
            let mut body = BodyInWorld::new(&self.geometry, [&before.objects, &after.objects], &[], &mover, position);
            (body.came_from, body.passes) = (Some(from), Flags::CREATURE | Flags::PLAYER);
            // A command can force an object into a wall or a wrong cell, and turning is never tested.
            if from == position.origin || body.deepest(from, TOLERANCE).is_some() {
                continue;
            }
            let mut violation = check_overlap(&body).or_else(|| check_cell(&body).filter(|_| attempt.outcome.ok));
            if violation.is_none() && may_have_passed_through(&body, from) {
                violation = check_path(&body, &path_of(scratch, before, inputs, object, from)?);
            }
            if let Some(violation) = violation {
                return Ok(Some(violation.into_finding(&**self.geometry.source(), after.tick, object)));
            }
        }
        Ok(None)
    }
}
