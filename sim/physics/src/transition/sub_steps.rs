//! Dividing a move into sub-steps, steering each, and deciding what its result means.

use super::state::{FOOT, Footing, Support, Transition};
use super::{Body, WEDGED};
use crate::geometry::Plane;
use crate::math::{Angle, EPSILON, Fx, Vec3};
use crate::probe::{Event, Rule, Sink, Verdict};
use crate::world::WALKABLE_NORMAL_Z;

/// A longer move than this many foot radii fails.
pub(super) const MAX_SUB_STEPS: i32 = 1000;

/// How many times a sub-step may be slid or adjusted and tried again.
pub(super) const ATTEMPTS: u32 = 3;

impl<S: Sink> Transition<'_, '_, S> {
    /// Takes over what `body` remembers of the last tick.
    #[inline]
    pub fn take_over(&mut self, body: &Body) {
        if let Some(contact) = body.contact {
            self.last_contact = Support { valid: true, water: contact.water, cell: contact.cell, plane: contact.plane };
            if body.velocity.dot(contact.plane.normal) <= EPSILON {
                self.contact = self.last_contact;
                self.footing = if contact.walkable { Footing::Walkable } else { Footing::Steep };
            }
        }
        self.velocity = body.velocity;
        self.sliding_normal = body.sliding_normal.map(|normal| normal.normalized().unwrap_or_default());
        self.stall = body.stall;
    }

    /// Moves toward `target`, in steps no longer than the foot's radius. Returns whether the outcome is valid.
    #[inline]
    pub fn travel(&mut self, target: Vec3, heading: Angle) -> bool {
        let from = self.current.position;
        let whole = target - from.origin;
        let count = match whole.length_squared() {
            squared if squared <= self.radius().squared() => i32::from(whole != Vec3::ZERO),
            squared => (squared.sqrt() / self.radius()).ceil(),
        };
        self.sink.emit(|| Event::Begin { from, target, sub_steps: count as u32 });
        if self.current.cell.is_none() || count > MAX_SUB_STEPS {
            return false;
        }
        if self.mover.free_rotation || count == 0 {
            self.check.position.heading = heading;
            self.accept();
        }
        let nominal = if count > 1 { whole / count } else { whole };
        for number in 1..=count {
            let offset = self.steer(nominal);
            self.sink.emit(|| Event::SubStep { number: number as u32, nominal, offset });
            if offset.is_tiny() {
                return number > 1;
            }
            if !self.mover.free_rotation {
                self.check.position.heading = blend(from.heading, heading, number, count);
            }
            self.sub_step(offset);
            if self.stall > 0 {
                break;
            }
        }
        true
    }

    /// Tries the position `offset` further on, and accepts it or gives it up.
    pub fn sub_step(&mut self, offset: Vec3) {
        self.sliding_normal = None;
        self.drop_contact(Rule::SubStep);
        self.contact_is_elsewhere = false;
        self.shift(offset);
        let verdict = self.insert(ATTEMPTS);
        let progress = if verdict == Verdict::Ok {
            let moved = !self.check.position.is_same(&self.current.position);
            self.accept();
            moved
        } else {
            self.abandon()
        };
        if let Some(normal) = self.collision_normal {
            self.sliding_normal = Some(normal.horizontal().normalized().unwrap_or_default());
        }
        if self.mover.gravity {
            self.count_stall(progress);
        }
        if self.contact.valid {
            self.last_contact = self.contact;
            self.footing =
                if self.contact.plane.normal.z >= WALKABLE_NORMAL_Z { Footing::Walkable } else { Footing::Steep };
        } else {
            self.last_contact.valid = false;
            self.footing = Footing::Airborne;
        }
        let (position, stall) = (self.current.position, self.stall);
        self.sink.emit(|| Event::SubStepEnd { verdict, position, stall });
    }

    /// Bends an offset along the ground, and along the obstacle last met if it presses on that.
    #[inline]
    pub fn steer(&mut self, offset: Vec3) -> Vec3 {
        self.sliding_normal = self.sliding_normal.filter(|&normal| offset.dot_wide(normal) < Default::default());
        if self.sliding_normal.is_some() {
            self.acted(Rule::Steer, Verdict::Slid);
        }
        if !self.contact.valid {
            return self.sliding_normal.map_or(offset, |wall| offset - wall * offset.dot(wall));
        }
        self.lift_clear();
        let ground = self.contact.plane.normal;
        let away = offset.dot(ground);
        match self.sliding_normal {
            Some(wall) => ground.cross(wall).normalized().map_or(Vec3::ZERO, |crease| crease * offset.dot(crease)),
            None if away <= Fx::ZERO => offset - ground * away,
            None if ground.z.abs() <= EPSILON => offset,
            None => Vec3 { z: -(offset.horizontal().dot(ground) / ground.z), ..offset },
        }
    }

    /// Raises a foot that is sunk in its contact plane, as it is on sloping terrain.
    #[inline]
    fn lift_clear(&mut self) {
        let Support { plane, cell, water, .. } = self.contact;
        let foot = self.sphere(FOOT);
        let height = plane.distance(foot.centre + cell.offset_of(self.check.position.cell));
        if !water && cell.0 != 0 && height < foot.radius - EPSILON {
            let rise = (foot.radius - height) / plane.normal.z;
            if rise.abs() < foot.radius {
                self.shift(Vec3::vertical(rise));
                self.acted(Rule::Lift, Verdict::Adjusted);
            }
        }
    }

    /// Returns to the last accepted position. Says whether the body still stands there, which counts as progress.
    fn abandon(&mut self) -> bool {
        let mut stands = false;
        self.contact_is_elsewhere = self.contact.valid;
        if self.last_contact.valid {
            let Support { plane, cell, water, .. } = self.last_contact;
            self.velocity = Vec3::ZERO;
            if plane.distance(self.current_centre(FOOT)).abs() < self.radius() + EPSILON {
                self.set_contact(Rule::Abandon, plane, cell, water);
                stands = self.footing == Footing::Walkable;
            }
        }
        self.collision_normal.get_or_insert(Vec3::UP);
        self.try_at(self.current);
        self.find_cells();
        self.acted(Rule::Abandon, Verdict::Collided);
        stands
    }

    /// Gives a floor to a body that has got nowhere for too long, so that it does not fall on the spot for ever.
    #[inline]
    fn count_stall(&mut self, progress: bool) {
        self.stall = if progress { 0 } else { self.stall.saturating_add(1).min(WEDGED) };
        if self.stall == WEDGED {
            let foot = self.sphere(FOOT);
            let floor = Plane { normal: Vec3::UP, d: foot.radius - foot.centre.z };
            self.set_contact(Rule::Wedged, floor, self.check.position.cell, false);
            if self.footing == Footing::Airborne {
                self.collision_normal = Some(Vec3::UP);
                self.note_environment_hit();
            }
            self.acted(Rule::Wedged, Verdict::Ok);
        }
    }
}

/// The heading of the normalised linear blend of two headings' quaternions, `done` of `count` steps along.
fn blend(from: Angle, to: Angle, done: i32, count: i32) -> Angle {
    if done == count || from == to {
        return to;
    }
    let half = Angle::heading_of(Vec3::int(0, count - done, 0) + (to - from).half().forward() * Fx::int(done));
    from + half + half
}
