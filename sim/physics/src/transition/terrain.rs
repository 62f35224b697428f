//! The foot against the terrain. The head is never tested against it.

use super::LEAST_REMAINING;
use super::state::{FOOT, Footing, Mode, Transition};
use crate::geometry::Sphere;
use crate::math::{EPSILON, Fx, Vec3};
use crate::probe::{Event, Rule, Sink, Verdict};
use crate::world::{CellId, CellRef, Ground, Hit, Owner, WALKABLE_NORMAL_Z};

impl<'w, S: Sink> Transition<'_, 'w, S> {
    #[inline]
    pub fn test_terrain(&mut self, cell: &CellRef<'w>) -> Verdict {
        let Some(terrain) = cell.landblock.terrain() else { return Verdict::Ok };
        let foot = self.sphere(FOOT).moved(cell.id.offset_of(self.check.position.cell));
        let Some(ground) = terrain.ground(cell.id, foot.centre) else { return Verdict::Ok };
        if self.viewer {
            return self.clip_to_terrain(&foot, &ground);
        }
        if ground.water_depth != Fx::ZERO && terrain.is_open_sea() {
            return self.acted(Rule::OpenSea, Verdict::Collided);
        }
        // Unlike a polygon, terrain carries the foot's lowest point, not its nearest.
        let clearance = ground.plane.distance(foot.centre - Vec3::vertical(foot.radius)) + ground.water_depth;
        let verdict = if clearance > EPSILON { Verdict::Ok } else { self.meet_terrain(cell.id, &ground, clearance) };
        let normal = ground.plane.normal;
        if clearance < -EPSILON && normal.z < WALKABLE_NORMAL_Z {
            let part = u16::from(terrain.planes(cell.id)[0] != ground.plane);
            self.hit = Some(Hit { owner: Owner::Terrain(cell.id), part, polygon: None, normal });
        }
        self.sink.emit(|| Event::Terrain { cell: cell.id, clearance, normal, verdict });
        verdict
    }

    #[inline]
    fn meet_terrain(&mut self, cell: CellId, ground: &Ground, clearance: Fx) -> Verdict {
        let (normal, sunk, probing) = (ground.plane.normal, clearance < -EPSILON, self.mode == Mode::StepDown);
        // The game adopts terrain that this probe just reaches, which leaves a body on a ledge with the plane of the
        // ground below.
        if self.mode == Mode::CheckWalkable {
            return if sunk { Verdict::Collided } else { Verdict::Ok };
        }
        // A walker is left inside ground that is too steep. Its probe for ground then fails, and it slides off.
        let acceptable = normal.z >= WALKABLE_NORMAL_Z || self.footing != Footing::Walkable || probing;
        if acceptable {
            self.set_contact(Rule::Terrain, ground.plane, cell, ground.water_depth != Fx::ZERO);
        }
        if self.footing == Footing::Airborne && !probing {
            self.collision_normal = Some(normal);
            self.note_environment_hit();
        }
        if !(sunk && acceptable) {
            return Verdict::Ok;
        }
        let rise = -clearance / normal.z;
        if probing {
            let remaining = self.remaining - rise / self.probe_depth;
            if !(LEAST_REMAINING..self.remaining).contains(&remaining) {
                return self.acted(Rule::Terrain, Verdict::Collided);
            }
            self.remaining = remaining;
        }
        self.shift(Vec3::vertical(rise));
        self.acted(Rule::Terrain, Verdict::Adjusted)
    }

    fn clip_to_terrain(&mut self, eye: &Sphere, ground: &Ground) -> Verdict {
        let clearance = ground.plane.distance(eye.centre) - eye.radius;
        let motion = self.motion(FOOT);
        let rate = motion.dot(ground.plane.normal);
        let undone = clearance / rate;
        let crossed_now = Fx::ZERO < undone && undone <= Fx::ONE;
        if clearance > -EPSILON || (self.began_indoors && !crossed_now) {
            return Verdict::Ok;
        }
        if rate == Fx::ZERO {
            return Verdict::Collided;
        }
        self.shift(-motion * undone);
        self.collision_normal = Some(ground.plane.normal);
        self.note_environment_hit();
        self.acted(Rule::Clip, Verdict::Adjusted)
    }
}
