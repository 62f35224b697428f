//! The foot against the terrain. The head is never tested against it.

use super::mode::{MIN_REMAINING, Mode};
use super::state::{Subject, Transition};
use crate::geometry::{Plane, Sphere};
use crate::math::{EPSILON, Fx, Vec3};
use crate::probe::{Event, Rule, Sink, Step, Target};
use crate::query::FOOT;
use crate::rules::Switch;
use crate::verdict::Verdict;
use crate::world::{CellId, CellRef, Ground, Hit, Owner};

/// A slip rises by at most this much onto terrain that is above it, in metres.
const MAX_SLIP_RISE: Fx = Fx::lit("0.01");

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// Tests the terrain of an outdoor cell, which acts only on a foot that is over that cell.
    #[inline(always)]
    pub fn test_terrain(&mut self, cell: &CellRef<'w>) -> Verdict {
        let Some(terrain) = cell.landblock.terrain().filter(|_| self.tests(Target::Terrain)) else {
            return Verdict::Ok;
        };
        let foot = self.body.sphere(FOOT);
        let foot = Sphere { centre: cell.id.point_from(self.body.cell_id(), foot.centre), ..foot };
        let Some(ground) = terrain.ground(cell.id, foot.centre) else { return Verdict::Ok };
        if let Subject::Camera { began_indoors } = self.subject {
            return self.stop_camera_at_terrain(cell.id, ground.plane, began_indoors);
        }
        if ground.water_depth != Fx::ZERO && terrain.is_open_sea() && !self.is_missile() {
            return self.acted(Rule::OpenSea, Verdict::Collided);
        }
        // Unlike a polygon, terrain carries the foot's lowest point, not its nearest.
        let mut clearance = ground.plane.distance(foot.centre - Vec3::vertical(foot.radius));
        if self.trace.does(Step::SinkInWater) {
            clearance += ground.water_depth;
        }
        let verdict = if clearance > EPSILON { Verdict::Ok } else { self.meet_terrain(cell, ground, clearance) };
        self.trace.emit(|| Event::Terrain { cell: cell.id, clearance, normal: ground.plane.normal, verdict });
        verdict
    }

    /// Stands the body on terrain that its foot touches, and raises a foot that is sunk in it. `clearance` is the height of
    /// the foot's lowest point over the terrain.
    #[doc(alias = "validate_walkable")]
    #[inline(never)]
    fn meet_terrain(&mut self, cell: &CellRef<'w>, ground: Ground<'w>, clearance: Fx) -> Verdict {
        let (normal, is_sunk) = (ground.plane.normal, clearance < -EPSILON);
        if is_sunk && !self.is_walkable(normal) {
            let is_second = cell.landblock.terrain().is_some_and(|terrain| terrain.planes(cell.id)[0] != *ground.plane);
            self.response.hit = Some(Hit::new(Owner::Terrain(cell.id), is_second.into(), None, normal));
        }
        if is_sunk && matches!(self.mode, Mode::FindLimit(_)) {
            let gap = clearance - normal.dot(self.body.motion(FOOT));
            if (-MAX_SLIP_RISE..Fx::ZERO).contains(&gap) && self.around.view.rules().has(Switch::SlipRisesWithTerrain) {
                self.mode = Mode::FindLimit(Some(Plane { normal, d: gap }));
                return Verdict::Collided;
            }
            return self.set_limit(Some(normal), gap);
        }
        if matches!(self.mode, Mode::CheckSupport { .. }) {
            if is_sunk {
                return Verdict::Collided;
            }
            if self.around.view.rules().has(Switch::SupportCheckAdoptsNothing) {
                return Verdict::Ok;
            }
        }
        // A walker is left inside ground that is too steep. Its step down then fails, and it slides off.
        if !self.is_walkable(normal)
            && self.support.is_walking()
            && !self.mode.is_step_down()
            && (self.mover.edge_slide || !self.around.view.rules().has(Switch::SteepTerrainCarries))
        {
            return if is_sunk { self.trace.verdict(Rule::Terrain, Verdict::Ok) } else { Verdict::Ok };
        }
        self.set_contact(Rule::Terrain, *ground.plane, cell.id, ground.water_depth != Fx::ZERO);
        if self.support.is_airborne() && !self.mode.is_step_down() {
            self.response.collision_normal = Some(normal);
            self.note_environment_hit();
        }
        if !is_sunk {
            return Verdict::Ok;
        }
        let rise = -clearance / normal.z;
        if let Mode::StepDown { descent, depth } = &mut self.mode {
            let remaining = descent.remaining - rise / *depth;
            if !(MIN_REMAINING..descent.remaining).contains(&remaining) {
                return self.acted(Rule::Terrain, Verdict::Collided);
            }
            descent.remaining = remaining;
        }
        self.shift(Rule::Terrain, Vec3::vertical(rise));
        self.acted(Rule::Terrain, Verdict::Adjusted)
    }

    /// A camera that began indoors may be in a cellar, so terrain stops it only as it crosses the surface.
    fn stop_camera_at_terrain(&mut self, cell: CellId, ground: &Plane, began_indoors: bool) -> Verdict {
        let camera = self.body.sphere(FOOT).moved(cell.offset_of(self.body.cell_id()));
        let clearance = ground.distance(camera.centre) - camera.radius;
        let motion = self.body.motion(FOOT);
        let rate = motion.dot(ground.normal);
        let undone = clearance / rate;
        let crossed_now = Fx::ZERO < undone && undone <= Fx::ONE;
        if clearance > -EPSILON || (began_indoors && !crossed_now) {
            return Verdict::Ok;
        }
        if rate == Fx::ZERO {
            return Verdict::Collided;
        }
        self.stop_camera(-motion * undone, ground.normal)
    }
}
