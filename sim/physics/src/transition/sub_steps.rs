//! Dividing a move into sub-steps, steering each, and deciding what its result means.

use super::body::Contact;
use super::state::Transition;
use super::track::FOOT;
use super::tuning::{MAX_SUB_STEPS, SUB_STEP_ATTEMPTS};
use crate::math::{Angle, EPSILON, Fx, Vec3, Wide, mark_unlikely};
use crate::probe::{Event, Rule, Sink};
use crate::verdict::Verdict;

impl<S: Sink> Transition<'_, '_, S> {
    /// Moves toward `target`, in steps no longer than the foot's radius. Returns whether the outcome is valid.
    #[inline(never)]
    pub fn travel(&mut self, target: Vec3, heading: Angle) -> bool {
        let from = self.track.accepted.position;
        let whole = target - from.origin;
        let count = sub_step_count(whole, self.track.foot_radius());
        self.trace.emit(|| Event::Begin { from, target, sub_steps: count as u32 });
        if self.track.accepted.cell.is_none() || count > MAX_SUB_STEPS {
            return false;
        }
        if self.mover.free_rotation || count == 0 {
            self.track.turn_to(heading);
        }
        let nominal = if count > 1 {
            mark_unlikely();
            whole / count
        } else {
            whole
        };
        for number in 1..=count {
            let offset = self.steer(nominal);
            self.trace.emit(|| Event::SubStep { number: number as u32, nominal, offset });
            if offset.is_tiny() {
                return number > 1;
            }
            if !self.mover.free_rotation {
                mark_unlikely();
                self.track.trial.position.heading = blend_headings(from.heading, heading, number, count);
            }
            self.sub_step(offset);
            if self.response.stall > 0 {
                break;
            }
        }
        true
    }

    /// Tries the position `offset` further on, and accepts it or gives it up.
    #[inline(always)]
    pub fn sub_step(&mut self, offset: Vec3) {
        self.response.sliding_normal = None;
        self.drop_contact(Rule::SubStep);
        self.support.contact_is_stale = false;
        self.track.shift(offset);

        let mut verdict = self.insert(SUB_STEP_ATTEMPTS);
        if verdict == Verdict::Ok && !self.has_room_on_the_way(offset) {
            verdict = Verdict::Collided;
        }
        let made_progress = if verdict == Verdict::Ok {
            let moved = !self.track.trial.position.is_same(&self.track.accepted.position);
            self.track.accept();
            moved
        } else {
            self.abandon()
        };

        self.response.update_sliding_normal();
        if self.mover.gravity && self.response.count_stall(made_progress) {
            self.give_floor();
        }
        self.support.end_sub_step();
        let (position, stall) = (self.track.accepted.position, self.response.stall);
        self.trace.emit(|| Event::SubStepEnd { verdict, position, stall });
    }

    /// Bends an offset along the ground, and along the obstacle last met if it presses on that.
    #[inline]
    fn steer(&mut self, offset: Vec3) -> Vec3 {
        let wall = self.response.sliding_normal.filter(|&normal| offset.dot_wide(normal) < Wide::ZERO);
        self.response.sliding_normal = wall;
        if wall.is_some() {
            self.acted(Rule::Steer, Verdict::Slid);
        }
        match (self.support.contact, wall) {
            (None, None) => offset,
            (None, Some(wall)) => offset - wall * offset.dot(wall),
            (Some(ground), wall) => {
                self.lift_clear_of(&ground);
                // This is what the general case comes to on level ground.
                if ground.plane.normal == Vec3::UP && wall.is_none() {
                    return offset.horizontal();
                }
                steer_on_ground(offset, ground.plane.normal, wall)
            }
        }
    }

    /// Raises a foot that is sunk in its contact plane, as it is on sloping terrain.
    #[inline]
    fn lift_clear_of(&mut self, ground: &Contact) {
        let names_a_cell = ground.cell.0 != 0;
        if ground.water || !names_a_cell {
            return;
        }
        let foot = self.track.sphere(FOOT);
        let height = ground.plane.distance(ground.cell.point_from(self.track.cell_id(), foot.centre));
        if height >= foot.radius - EPSILON {
            return;
        }
        mark_unlikely();
        let rise = (foot.radius - height) / ground.plane.normal.z;
        if rise.abs() < foot.radius && self.can_step_down_after(rise) {
            self.track.shift(Vec3::vertical(rise));
            self.acted(Rule::Lift, Verdict::Adjusted);
        }
    }

    /// Returns to the accepted position. Says whether the body still stands there, which counts as progress.
    #[cold]
    fn abandon(&mut self) -> bool {
        let mut stands = false;
        self.support.contact_is_stale = self.support.contact.is_some();
        if let Some(ground) = self.support.previous {
            self.response.velocity = Vec3::ZERO;
            if ground.plane.distance(self.track.accepted_centre(FOOT)).abs() < self.track.foot_radius() + EPSILON {
                self.set_contact(Rule::Abandon, ground);
                stands = self.support.is_walking();
            }
        }
        self.response.collision_normal.get_or_insert(Vec3::UP);
        self.track.revert();
        self.acted(Rule::Abandon, Verdict::Collided);
        stands
    }

    /// Puts a level floor under a wedged body, so that it does not fall on the spot for ever.
    #[cold]
    fn give_floor(&mut self) {
        self.set_contact(Rule::Wedged, Contact::level_under(&self.track.sphere(FOOT), self.track.cell_id()));
        if self.support.is_airborne() {
            self.response.collision_normal = Some(Vec3::UP);
            self.note_environment_hit();
        }
        self.acted(Rule::Wedged, Verdict::Ok);
    }
}

/// How many equal steps, none longer than `radius`, make up `whole`.
#[inline(always)]
fn sub_step_count(whole: Vec3, radius: Fx) -> i32 {
    let squared = whole.length_squared();
    if squared <= radius.squared() {
        i32::from(whole != Vec3::ZERO)
    } else {
        mark_unlikely();
        (squared.sqrt() / radius).ceil()
    }
}

/// Lays `offset` into the ground with the normal `ground`, or along its crease with `wall`.
#[inline(never)]
fn steer_on_ground(offset: Vec3, ground: Vec3, wall: Option<Vec3>) -> Vec3 {
    if let Some(wall) = wall {
        return ground.cross(wall).normalized().map_or(Vec3::ZERO, |crease| crease * offset.dot(crease));
    }
    let away = offset.dot(ground);
    if away <= Fx::ZERO {
        // Uphill, the offset is projected onto the ground, and so shortened.
        offset - ground * away
    } else if ground.z.abs() <= EPSILON {
        offset
    } else {
        // Downhill, it keeps its level part and drops to the ground.
        Vec3 { z: -(offset.horizontal().dot(ground) / ground.z), ..offset }
    }
}

/// The heading of the normalised linear blend of two headings' quaternions, `done` of `count` steps along.
fn blend_headings(from: Angle, to: Angle, done: i32, count: i32) -> Angle {
    if done == count || from == to {
        return to;
    }
    let half = Angle::heading_of(Vec3::int(0, count - done, 0) + (to - from).half().forward() * Fx::int(done));
    from + half + half
}
