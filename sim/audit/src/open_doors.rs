//! The game's walker who pushes squarely at a door, and stays stopped after it opens.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::Fx;
use doorstep_physics::tick::Attempt;
use doorstep_physics::transition::Body;
use doorstep_physics::world::SolidKind;

use super::finding::Breach;
use super::scene::Scene;
use super::{Invariant, TOLERANCE};

impl Scene<'_> {
    /// For a body that was `before` and then made `attempt`. The jambs are within its reach, so it takes more than
    /// [`blocked`](Self::blocked) to see that they are not what holds it.
    pub fn held_by_open_door(&self, before: &Body, attempt: &Attempt) -> Option<Breach> {
        if !before.is_grounded() {
            return None;
        }
        let ahead = -before.sliding_normal?;
        let (feet, radius) = (self.position.origin, self.mover.foot.radius);
        let (wanted, got) = (attempt.target - attempt.from.origin, feet - attempt.from.origin_in(self.position.cell));
        if attempt.outcome.collision_normal.is_some()
            || wanted.dot(ahead) < TOLERANCE
            || got.max_abs() * 4 > wanted.max_abs()
        {
            return None;
        }
        // It stopped at most a sub-step, which is a radius, short of the door.
        let beyond = self.foot_at(feet + ahead * radius);
        let (door, _) = self.scenery.surfaces(Aabb::of_sphere(&beyond)).into_iter().find(|(surface, _)| {
            matches!(surface.kind, SolidKind::Object { id, behaviour: kind, .. } if self.entities.iter().all(|it| it.is_passable(id, kind)))
        })?;
        if [radius / 2, radius].into_iter().any(|far| self.deepest(feet + ahead * far, Fx::lit("0.001")).is_some()) {
            return None;
        }
        let message =
            format!("is still held by the door {}, which it remembers, although that has opened", door.name.owner);
        Some(Breach::new(Invariant::Blocked, Some(door.name), message))
    }
}
