//! Dividing a move into sub-steps, steering each, and deciding what its result means.

use super::Contact;
use super::state::Transition;
use crate::math::{Angle, EPSILON, Fx, Vec3, Wide};
use crate::probe::{Event, Rule, Sink, Step};
use crate::query::FOOT;
use crate::tuning::Constant;
use crate::verdict::Verdict;

/// A move longer than this many foot radii fails.
pub(super) const MAX_SUB_STEPS: i32 = 1000;

impl<S: Sink> Transition<'_, '_, S> {
    /// Moves toward `target`, in steps no longer than the foot's radius. Returns whether the accepted position
    /// may be committed. It may not if the move is too long, or if its first step is steered to nothing.
    #[doc(alias = "find_transitional_position")]
    pub fn travel(&mut self, target: Vec3, heading: Angle) -> bool {
        let from = self.body.accepted.position;
        let whole = target - from.origin;
        let count = if self.trace.does(Step::DivideMove) { sub_step_count(whole, self.body.foot_radius()) } else { 1 };
        self.trace.emit(|| Event::Begin { from, target, sub_steps: count as u32 });
        if self.body.accepted.cell.is_none() || count > MAX_SUB_STEPS {
            return false;
        }
        if self.mover.free_rotation || count == 0 {
            self.body.turn_to(heading);
        }
        let nominal = if count > 1 { whole / count } else { whole };
        for number in 1..=count {
            let offset = self.steer(nominal);
            self.trace.emit(|| Event::SubStep { number: number as u32, nominal, offset });
            if offset.is_tiny() {
                return number > 1;
            }
            if !self.mover.free_rotation {
                self.body.trial.position.heading = blend_headings(from.heading, heading, number, count);
            }
            self.sub_step(offset);
            if self.response.stall > 0 || self.response.collision_normal.is_some() && self.is_missile() {
                break;
            }
        }
        true
    }

    /// Tries the position `offset` further on, and accepts it or gives it up.
    #[doc(alias = "validate_transition")]
    #[inline(always)]
    pub fn sub_step(&mut self, offset: Vec3) {
        self.response.sliding_normal = None;
        self.drop_contact(Rule::SubStep);
        self.support.contact_is_stale = false;
        self.body.shift(offset);

        let mut verdict = self.insert(self.attempts(Constant::SubStepAttempts));
        if verdict == Verdict::Ok && !self.has_room_on_the_way(offset) {
            verdict = Verdict::Collided;
        }
        let made_progress = if verdict == Verdict::Ok {
            let moved = !self.body.trial.position.is_same(&self.body.accepted.position);
            self.body.accept();
            moved
        } else {
            self.abandon()
        };

        // The next sub-step is steered along whatever was last run into, in this sub-step or an earlier one.
        if let Some(normal) = self.response.collision_normal {
            self.response.sliding_normal = Some(self.normalised(Step::NormaliseSlidingNormal, normal.horizontal()));
        }
        if self.mover.gravity && self.trace.does(Step::CountStall) && self.response.count_stall(made_progress) {
            self.give_floor();
        }
        self.support.end_sub_step();
        let (position, stall) = (self.body.accepted.position, self.response.stall);
        self.trace.emit(|| Event::SubStepEnd { verdict, position, stall });
    }

    /// Bends an offset along the ground, and along the obstacle last met if the offset presses against that obstacle.
    #[doc(alias = "adjust_offset")]
    fn steer(&mut self, offset: Vec3) -> Vec3 {
        let presses =
            |&normal: &Vec3| offset.dot_wide(normal) < Wide::ZERO && self.trace.does(Step::SteerAlongObstacle);
        let wall = self.response.sliding_normal.filter(presses);
        self.response.sliding_normal = wall;
        if wall.is_some() {
            self.acted(Rule::Steer, Verdict::Slid);
        }
        match (self.support.contact, wall) {
            (None, None) => offset,
            (None, Some(wall)) => offset - wall * offset.dot(wall),
            (Some(ground), wall) => {
                self.lift_clear_of(&ground);
                if self.trace.does(Step::SteerAlongGround) {
                    steer_on_ground(offset, ground.plane.normal, wall)
                } else {
                    offset
                }
            }
        }
    }

    /// Raises a foot that is sunk in its contact plane, as it is on sloping terrain.
    fn lift_clear_of(&mut self, ground: &Contact) {
        let names_a_cell = ground.cell.0 != 0;
        if ground.water || !names_a_cell {
            return;
        }
        let foot = self.body.sphere(FOOT);
        let height = ground.plane.distance(ground.cell.point_from(self.body.cell_id(), foot.centre));
        if height >= foot.radius - EPSILON {
            return;
        }
        let rise = (foot.radius - height) / ground.plane.normal.z;
        if rise.abs() < foot.radius && self.can_step_down_after(rise) {
            self.shift(Rule::Lift, Vec3::vertical(rise));
            self.acted(Rule::Lift, Verdict::Adjusted);
        }
    }

    /// Gives up the trial for the accepted position. Returns whether the body stands on walkable ground there, which
    /// counts as progress.
    #[cold]
    fn abandon(&mut self) -> bool {
        let mut stands = false;
        self.support.contact_is_stale = self.support.contact.is_some();
        if let Some(ground) = self.support.previous {
            if self.trace.does(Step::StopWhenBlocked) {
                self.response.velocity = Vec3::ZERO;
            }
            if ground.plane.distance(self.body.accepted_centre(FOOT)).abs() < self.body.foot_radius() + EPSILON {
                self.set_contact(Rule::Abandon, ground.plane, ground.cell, ground.water);
                stands = self.support.is_walking();
            }
        }
        self.response.collision_normal.get_or_insert(Vec3::UP);
        self.body.revert();
        self.acted(Rule::Abandon, Verdict::Collided);
        stands
    }

    /// Puts a level floor under a wedged body, so that it does not fall on the spot for ever.
    #[cold]
    fn give_floor(&mut self) {
        let floor = Contact::level_under(&self.body.sphere(FOOT), self.body.cell_id());
        self.set_contact(Rule::Wedged, floor.plane, floor.cell, floor.water);
        if self.support.is_airborne() {
            self.response.collision_normal = Some(Vec3::UP);
            self.note_environment_hit();
        }
        self.acted(Rule::Wedged, Verdict::Ok);
    }
}

/// How many equal steps, none longer than `radius`, make up `whole`.
#[doc(alias = "calc_num_steps")]
#[inline(always)]
fn sub_step_count(whole: Vec3, radius: Fx) -> i32 {
    let squared = whole.length_squared();
    if squared <= radius.squared() { i32::from(whole != Vec3::ZERO) } else { (squared.sqrt() / radius).ceil() }
}

/// Lays `offset` into the ground with the normal `ground`, or along its crease with `wall`.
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
