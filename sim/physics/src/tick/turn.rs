//! One object's part of a tick: a player's events and its move, or the flight or the steering of any other.

use std::cell::RefCell;

use super::crowd::Crowd;
use super::doors::set_door;
use super::event::{Event, EventKind, note_move};
use super::locomotion::{Axes, coast, sled};
use super::moves::Move;
use super::orientation::{Facing, Orientation};
use super::placing::find_room;
use super::selection::{PICK_RANGE, eye_ray, pick, use_selected};
use super::steering::{self, Pull};
use super::touches::{Collisions, end_touches};
use super::{InputEvent, InputFrame, Placement, State};
use crate::math::{EPSILON, Fx, Vec3, is_in_range};
use crate::motion::{Animator, Stride};
use crate::probe::Sink;
use crate::rules::Switch;
use crate::transition::{MoveLog, Outcome, Surroundings};
use crate::tuning::Constant;
use crate::world::{
    Body, BodySpec, CellId, Controller, Flags, Legs, MAX_RUN_RATE, Object, ObjectId, Objects, Position, TouchRecords,
    View,
};

/// What happened to one player or moving object in a tick. It is no part of the state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The move that the player's or object's body tried and how that went, unless it stood still.
    pub attempt: Option<Attempt>,
    /// Whether room was found for the player, if it joined, teleported or was corrected.
    pub placed: Option<bool>,
    /// The room that the player was placed in, if its join or teleport named another cell.
    pub corrected_cell: Option<CellId>,
    /// The player or object jumped.
    pub jumped: bool,
    /// The object that the player used.
    pub used: Option<ObjectId>,
}

/// A move that a body tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// Where the body started, after any teleport.
    pub from: Position,
    /// Where the body wanted its feet, in the coordinates of that landblock.
    pub target: Vec3,
    /// How that went.
    pub outcome: Outcome,
}

/// One object's turn in a tick.
pub(super) struct Turn<'a, 'w, S> {
    pub view: &'a View<'w>,
    pub state: &'a mut State,
    /// How the objects were when the tick began.
    pub objects_before: &'a Objects,
    pub crowd: &'a mut Crowd,
    pub sink: &'a mut S,
    pub events: &'a mut Vec<Event>,
    /// The object's place among the [active](State::active) ones. A player's is its number.
    pub number: u32,
    pub report: &'a mut Report,
    pub facing: Facing,
}

impl<S: Sink> Turn<'_, '_, S> {
    /// The turn of a player.
    #[inline]
    pub fn play(&mut self, input: &InputFrame) {
        let mut jump = None;
        for event in &input.events {
            self.apply(event, &mut jump);
        }
        let player = &mut self.state.players[self.number as usize];
        if !player.present {
            return;
        }
        player.body.position.heading = player.body.position.heading + input.look_angle();
        if player.steering.is_active() {
            if [input.forward, input.sidestep, input.turn, input.look] == [0; 4] && jump.is_none() {
                return self.steer();
            }
            steering::cancel(player, self.events);
        }
        let axes = Axes::new(input, player.run_rate);
        self.advance(&axes, jump, None);
    }

    /// The turn of an object that is no player. One that has nothing left to do loses its controller, and is put to rest
    /// after the tick.
    #[inline]
    pub fn act(&mut self) {
        let object = self.state.in_turn_mut(self.number);
        if !object.needs_ticks() {
            object.controller = Controller::None;
            self.events.push(Event { object: object.id, kind: EventKind::CameToRest });
        } else if !object.has_any(Flags::FROZEN) {
            self.steer();
        }
    }

    /// Moves a body by the keys that its order holds, which are none if it has no order.
    fn steer(&mut self) {
        let pull = steering::before_move(self.view, self.state, self.number, self.events);
        let object = self.state.in_turn(self.number);
        let (from, was_grounded) = (object.body.position, object.body.is_grounded());
        self.advance(&Axes::of_steering(&object.steering, object.run_rate), None, pull);
        let object = self.state.in_turn_mut(self.number);
        steering::after_move(object, &from, object.body.is_grounded() && !was_grounded, &mut self.facing, self.events);
    }

    fn apply(&mut self, event: &InputEvent, jump: &mut Option<Fx>) {
        let (view, state) = (self.view, &mut *self.state);
        let player = &mut state.players[self.number as usize];
        match *event {
            InputEvent::Join(at) if !player.present => self.arrive(&at),
            _ if !player.present => {}
            InputEvent::Join(_) | InputEvent::Mark | InputEvent::Reported(_) => {}
            InputEvent::Leave => self.leave(),
            InputEvent::Teleport(at) => self.arrive(&at),
            InputEvent::Correct(at) => {
                let velocity = player.body.velocity;
                self.place(&at);
                self.state.players[self.number as usize].body.velocity = velocity;
            }
            InputEvent::Charge(down) => {
                if let Some(animation) = &mut player.legs.animation {
                    animation.charge(down && player.body.is_grounded() && !player.spec.is_overburdened());
                }
            }
            InputEvent::Jump(_) if player.spec.is_overburdened() && view.rules().has(Switch::BurdenRefusesJump) => {}
            InputEvent::Jump(power) => *jump = Some(power),
            InputEvent::RunRate(rate) => player.run_rate = rate.clamp(Fx::ZERO, MAX_RUN_RATE),
            InputEvent::Select(wanted) => {
                let objects = &state.objects;
                player.selection =
                    wanted.filter(|&id| view.object(objects, id).is_some() && objects.holder(id).is_none());
            }
            InputEvent::Pick(toward) if is_in_range(toward) => {
                let from = player.body.position;
                player.selection = pick(view, &state.objects, from.cell, &eye_ray(&from, toward), PICK_RANGE).object;
            }
            InputEvent::Pick(_) => player.selection = None,
            InputEvent::Door(id, open) => set_door(view, state, self.crowd, id, open),
            InputEvent::Use => {
                let object = player.id;
                self.report.used = use_selected(view, state, self.crowd, self.objects_before, self.number);
                self.events.extend(self.report.used.map(|used| Event { object, kind: EventKind::Used(used) }));
            }
        }
    }

    /// Puts the body at `at`, or as near as there is room, which makes a player present.
    fn place(&mut self, at: &Position) {
        let object = self.state.in_turn(self.number);
        let find = || find_room(self.view, self.state, self.crowd, object, at, Placement::Sliding, self.sink);
        let room = is_in_range(at.origin).then(find).flatten();
        self.report.placed = Some(room.is_some());
        if let Some(room) = room {
            let reported = room.collisions.report(self.view, self.state, object, self.events);
            let object = self.state.in_turn_mut(self.number);
            reported.iter().for_each(|reported| reported.apply_to(object));
            (object.body, object.present) = (room.body, true);
            self.report.corrected_cell = room.corrected_cell.or(self.report.corrected_cell);
        }
        self.crowd.changed(self.view, self.state, self.number);
    }

    /// [`place`](Self::place), as a teleport: the legs start from rest, and the orders of the body and its followers end.
    pub fn arrive(&mut self, at: &Position) {
        self.place(at);
        if self.report.placed == Some(true) {
            let object = self.state.in_turn_mut(self.number);
            object.legs = Legs::at_rest(object.spec.gait);
            self.end_orders();
        }
    }

    fn leave(&mut self) {
        end_touches(self.view, self.state, self.state.in_turn(self.number), self.events);
        let player = self.state.in_turn_mut(self.number);
        (player.present, player.selection, player.touches) = (false, None, TouchRecords::default());
        self.end_orders();
    }

    fn end_orders(&mut self) {
        let object = self.state.in_turn_mut(self.number);
        steering::cancel(object, self.events);
        let id = object.id;
        steering::lose_followers(self.view, self.state, self.crowd, id, self.events);
    }

    /// Moves the body by its gait. A `pull` takes the place of the gait's stride.
    #[inline]
    fn advance(&mut self, axes: &Axes, jump: Option<Fx>, pull: Option<Pull>) {
        let object = self.state.in_turn_mut(self.number);
        object.touches.age();
        if let Some(table) = object.spec.gait.motion_table() {
            return self.advance_animated(table, axes, jump, pull);
        }
        if let Some(power) = jump {
            self.report.jumped = leap(&mut object.body, &object.spec, axes, power);
        }
        self.travel(axes, axes.steady_stride(), pull);
    }

    fn advance_animated(&mut self, table: u32, axes: &Axes, jump: Option<Fx>, pull: Option<Pull>) {
        let (Some(table), rules) = (self.view.motion_table(table), self.view.rules()) else { return };
        let Object { body, spec, legs, .. } = self.state.in_turn_mut(self.number);
        let Some(mut animation) = legs.fitted_to(spec.gait).animation else { return };
        let mut animator = Animator::new(&mut animation, table, rules);
        animator.set_grounded(body.is_grounded());
        animator.set_keys(axes.keys());
        if let Some(power) = jump
            && !spec.is_overburdened()
        {
            self.report.jumped = leap(body, spec, axes, power);
            animator.set_grounded(body.is_grounded());
        }
        self.travel(axes, animator.advance(), pull);
        let object = self.state.in_turn_mut(self.number);
        animator.set_grounded(object.body.is_grounded());
        object.legs.animation = Some(animation);
    }

    /// Moves the body by its own velocity, and by a `stride` of its legs if it is on the ground.
    #[inline(never)]
    fn travel(&mut self, axes: &Axes, stride: Stride, pull: Option<Pull>) {
        let object = self.state.in_turn_mut(self.number);
        if self.report.jumped {
            self.events.push(Event { object: object.id, kind: EventKind::LeftGround });
        }
        let from = object.body.position;
        let mut offset = if object.has_stand_in_sphere() {
            Vec3::ZERO
        } else if object.has_any(Flags::SLEDDING) {
            sled(&mut object.body, &object.spec)
        } else {
            coast(&mut object.body, &object.spec, self.sink.constant(Constant::Gravity))
        };
        if let Some(pull) = pull {
            offset += pull.offset;
        } else if object.body.is_grounded() && stride.offset != Vec3::ZERO {
            offset += self.facing.at(from.heading).apply(stride.offset) * object.spec.scale;
        }
        let heading = pull.map_or(from.heading + stride.turn, |pull| pull.heading);
        let orientation = Orientation::wanted(object, heading, offset);
        let heading = orientation.as_ref().map_or(heading, |wanted| wanted.heading);

        let mut body = Body { ..object.body };
        if offset.is_within(EPSILON) {
            body.position.heading = heading;
        } else {
            let target = Position { cell: from.cell, origin: from.origin + offset, heading };
            self.make_move(&mut body, target, axes, pull.is_some() || stride.offset != Vec3::ZERO);
        }
        let object = self.state.in_turn_mut(self.number);
        if body.is_grounded() && !object.body.is_grounded() && !object.has_any(Flags::SLEDDING) {
            object.spin = Vec3::ZERO;
        }
        match orientation {
            Some(orientation) => orientation.apply_to(object, body),
            None => object.body = Body { ..body },
        }
        self.crowd.moved(self.number, &body.position);
    }

    /// Takes `body`, a copy of the object's, toward `target`, and reports what it meets. If it walks off its ground, it
    /// takes off as its `axes` say.
    #[inline(always)]
    fn make_move(&mut self, body: &mut Body, target: Position, axes: &Axes, is_walking: bool) {
        let object = self.state.in_turn(self.number);
        let (mover, from, log) = (object.mover(), body.position, RefCell::<MoveLog>::default());
        let others = self.crowd.near_move(self.view, self.state, object, target.origin - from.origin);
        let around = Surroundings::among(self.view, &self.state.objects, others).of(object, &log);
        let take_off = |heading| if mover.gravity { axes.take_off(heading, Fx::ZERO) } else { None };
        let attempt = Move { spec: &object.spec, mover: &mover, target, is_walking };
        // If the world lacks something, the caller sees that, and takes the whole tick back.
        let outcome = attempt.make(around, body, take_off, self.sink);
        note_move(self.events, object.id, &object.body, body);
        self.report.attempt = Some(Attempt { from, target: target.origin, outcome });
        if outcome.ok
            && let Some(reported) = Collisions::new(log.into_inner(), &outcome, &object.body, body).report(
                self.view,
                self.state,
                object,
                self.events,
            )
        {
            reported.apply_to(self.state.in_turn_mut(self.number));
        }
    }
}

/// Leaves the ground with a jump, unless the body is not on it.
fn leap(body: &mut Body, spec: &BodySpec, axes: &Axes, power: Fx) -> bool {
    let Some(ground) = body.contact.as_mut().filter(|contact| contact.walkable) else { return false };
    ground.walkable = false;
    if spec.mover.gravity {
        body.velocity = axes.take_off(body.position.heading, spec.jump_speed(power)).unwrap_or(body.velocity);
    }
    true
}
