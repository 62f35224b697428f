//! What cylinders and spheres have in common as obstacles.

use super::mode::Mode;
use super::state::{RestingPlace, Surface, Transition};
use crate::geometry::Plane;
use crate::math::{Fx, Vec3};
use crate::probe::{Event, Meeting, Sink, Step, Target};
use crate::query::FOOT;
use crate::verdict::Verdict;
use crate::world::Hit;

impl RestingPlace {
    /// On a cylinder or a sphere. The game marks those as water, so that the next sub-step does not lift the foot.
    pub fn on_round_shape(plane: Plane, offset: Vec3, remaining: Fx) -> Self {
        Self { plane, water: true, offset, remaining }
    }
}

impl<S: Sink> Transition<'_, '_, S> {
    /// Whether the body's sphere `index` is tested against this kind of surface. Only an experiment says no.
    pub fn tests_sphere(&self, target: Target, index: usize) -> bool {
        self.tests(target) && (index == FOOT || self.trace.does(Step::TestHead(target)))
    }

    /// A body in the air tries to land on a cylinder or a sphere that its foot meets, and is stopped if its head meets one.
    /// A missile is stopped if its foot meets one, and its head passes.
    pub fn fly_into_round_shape(&mut self, index: usize, normal: Vec3) -> Verdict {
        match (index == FOOT, self.is_missile()) {
            (true, false) => self.begin_landing(normal),
            (false, true) => Verdict::Ok,
            (true, true) | (false, false) => {
                self.set_collision_normal(normal);
                Verdict::Collided
            }
        }
    }

    /// Records that the body's sphere `index` overlaps a cylinder or a sphere, whose surface there faces `outward`.
    pub fn note_round_overlap(&mut self, surface: Surface, index: usize, outward: Vec3) {
        let hit = || Hit::new(surface.owner, surface.part, None, outward.normalized().unwrap_or_default());
        let how = match self.mode {
            Mode::Move => {
                self.response.hit = Some(hit());
                if index == FOOT { Meeting::Foot } else { Meeting::Head }
            }
            Mode::CheckRoom | Mode::PushOut | Mode::FindLimit(_) => Meeting::Overlap,
            Mode::StepDown { .. } | Mode::Land { .. } | Mode::CheckSupport { .. } => Meeting::Ground,
        };
        self.trace.emit(|| Event::Met { cell: surface.cell, how, hit: hit() });
    }
}
