//! One object's part of a tick: a player's events and its move, or the flight of any other.

use super::crowd::Crowd;
use super::doors::set_door;
use super::event::{Event, EventKind, note_move};
use super::locomotion::{Axes, coast};
use super::moves::Move;
use super::placing::find_room;
use super::selection::{PICK_RANGE, eye_ray, pick, use_selected};
use super::{InputEvent, InputFrame, Placement, State};
use crate::math::{Angle, EPSILON, Fx, Rotation, Vec3, is_in_range};
use crate::motion::{Animator, Stride};
use crate::probe::Sink;
use crate::rules::Switch;
use crate::transition::{Outcome, Surroundings};
use crate::world::{Body, BodySpec, CellId, Controller, MAX_RUN_RATE, Object, ObjectId, Objects, Position, View};

/// What happened to one player or moving object in a tick. It is no part of the state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The move that its body tried and how that went, unless it stood still.
    pub attempt: Option<Attempt>,
    /// Whether room was found for it, if it joined, teleported or was corrected.
    pub placed: Option<bool>,
    /// The room that it was placed in, if its join or teleport named another cell.
    pub corrected_cell: Option<CellId>,
    /// It jumped.
    pub jumped: bool,
    /// The object that it used.
    pub used: Option<ObjectId>,
}

/// A move that a body tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// Where it started, after any teleport.
    pub from: Position,
    /// Where it wanted its feet, in the coordinates of that landblock.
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
}

impl<S: Sink> Turn<'_, '_, S> {
    /// The turn of a player.
    #[inline]
    pub fn play(&mut self, input: &InputFrame) {
        let mut jump = None;
        for event in &input.events {
            self.apply(event, &mut jump);
        }
        if self.state.players[self.number as usize].present {
            self.advance(input, jump);
        }
    }

    fn apply(&mut self, event: &InputEvent, jump: &mut Option<Fx>) {
        let (view, state) = (self.view, &mut *self.state);
        let player = &mut state.players[self.number as usize];
        match *event {
            InputEvent::Join(at) if !player.present => self.arrive(&at),
            _ if !player.present => {}
            InputEvent::Join(_) | InputEvent::Mark | InputEvent::Reported(_) => {}
            InputEvent::Leave => (player.present, player.selection) = (false, None),
            InputEvent::Teleport(at) => self.arrive(&at),
            InputEvent::Correct(at) => {
                let velocity = player.body.velocity;
                self.place(&at);
                self.state.players[self.number as usize].body.velocity = velocity;
            }
            InputEvent::Charge(down) => {
                if let Some(animation) = &mut player.gait.animation {
                    animation.charge(down && player.body.is_grounded() && !player.spec.is_overburdened());
                }
            }
            InputEvent::Jump(_) if player.spec.is_overburdened() && view.rules().has(Switch::BurdenRefusesJump) => {}
            InputEvent::Jump(power) => *jump = Some(power),
            InputEvent::RunRate(rate) => player.run_rate = rate.clamp(Fx::ZERO, MAX_RUN_RATE),
            InputEvent::Select(wanted) => {
                let objects = &state.entities;
                player.selection =
                    wanted.filter(|&id| view.object(objects, id).is_some() && objects.holder(id).is_none());
            }
            InputEvent::Pick(toward) if is_in_range(toward) => {
                let from = player.body.position;
                player.selection = pick(view, &state.entities, from.cell, &eye_ray(&from, toward), PICK_RANGE).entity;
            }
            InputEvent::Pick(_) => player.selection = None,
            InputEvent::Door(id, open) => set_door(view, state, id, open),
            InputEvent::Use => {
                let object = player.id;
                self.report.used = use_selected(view, state, self.objects_before, self.number);
                self.events.extend(self.report.used.map(|used| Event { object, kind: EventKind::Used(used) }));
            }
        }
    }

    /// Puts the body at `at`, or as near as there is room, which makes the player present.
    pub fn place(&mut self, at: &Position) {
        let player = &self.state.players[self.number as usize];
        let find = || find_room(self.view, self.state, self.crowd, player, at, Placement::Sliding, self.sink);
        let room = is_in_range(at.origin).then(find).flatten();
        self.report.placed = Some(room.is_some());
        if let Some(room) = room {
            let player = &mut self.state.players[self.number as usize];
            (player.body, player.present) = (room.body, true);
            self.report.corrected_cell = room.corrected_cell.or(self.report.corrected_cell);
        }
        self.crowd.survey(self.view, self.state, false);
    }

    /// [`place`](Self::place), after which the legs start from rest.
    fn arrive(&mut self, at: &Position) {
        self.place(at);
        if self.report.placed == Some(true) {
            let gait = &mut self.state.players[self.number as usize].gait;
            *gait = gait.at_rest();
        }
    }

    #[inline]
    fn advance(&mut self, input: &InputFrame, jump: Option<Fx>) {
        let player = &mut self.state.players[self.number as usize];
        let axes = Axes::new(input, player.run_rate);
        player.body.position.heading = player.body.position.heading + input.look_angle();
        if let Some(table) = player.gait.motion_table() {
            return self.advance_animated(table, &axes, jump);
        }
        if let Some(power) = jump {
            self.report.jumped = leap(&mut player.body, &player.spec, &axes, power);
        }
        self.walk(&axes, axes.steady_stride());
    }

    fn advance_animated(&mut self, table: u32, axes: &Axes, jump: Option<Fx>) {
        let (Some(table), rules) = (self.view.motion_table(table), self.view.rules()) else { return };
        let Object { body, spec, gait, .. } = &mut self.state.players[self.number as usize];
        let Some(mut animation) = gait.animation else { return };
        let mut animator = Animator::new(&mut animation, table, rules);
        animator.set_grounded(body.is_grounded());
        animator.set_keys(axes.keys());
        if let Some(power) = jump
            && !spec.is_overburdened()
        {
            self.report.jumped = leap(body, spec, axes, power);
            animator.set_grounded(body.is_grounded());
        }
        self.walk(axes, animator.advance());
        let player = &mut self.state.players[self.number as usize];
        animator.set_grounded(player.body.is_grounded());
        player.gait.animation = Some(animation);
    }

    /// The turn of an object in flight. Once it stands still it loses its controller, and is put to rest after the tick.
    pub fn fly(&mut self) {
        self.travel(Stride { offset: Vec3::ZERO, turn: Angle::ZERO }, |_| None);
        let Object { id, body, spec, controller, .. } = self.state.in_turn_mut(self.number);
        if body.velocity == Vec3::ZERO && (body.is_grounded() || !spec.mover.gravity) {
            *controller = Controller::None;
            self.events.push(Event { object: *id, kind: EventKind::CameToRest });
        }
    }

    /// Moves a player by a `stride` of its legs. If it walks off its ground, it takes off as its `axes` say.
    #[inline]
    fn walk(&mut self, axes: &Axes, stride: Stride) {
        if self.report.jumped {
            self.events.push(Event { object: ObjectId::of_player(self.number), kind: EventKind::LeftGround });
        }
        let falls = self.state.players[self.number as usize].spec.mover.gravity;
        self.travel(stride, |heading| if falls { axes.take_off(heading, Fx::ZERO) } else { None });
    }

    /// Moves the body by its legs, if it is on the ground, and by its own velocity.
    #[inline]
    fn travel(&mut self, stride: Stride, take_off: impl FnOnce(Angle) -> Option<Vec3>) {
        let Object { body, spec, .. } = self.state.in_turn_mut(self.number);
        let from = body.position;
        let mut offset = coast(body, spec);
        if body.is_grounded() && stride.offset != Vec3::ZERO {
            offset += Rotation::from_heading(from.heading).apply(stride.offset) * spec.scale;
        }
        let target = Position { cell: from.cell, origin: from.origin + offset, heading: from.heading + stride.turn };
        if offset.is_within(EPSILON) {
            body.position.heading = target.heading;
        } else {
            let object = self.state.in_turn(self.number);
            let (mover, mut body) = (object.mover(), object.body);
            let others = self.crowd.near_move(self.view, self.state, object, offset);
            let around = Surroundings { view: self.view, objects: &self.state.entities, others };
            let attempt = Move { spec: &object.spec, mover: &mover, target, is_walking: stride.offset != Vec3::ZERO };
            let Ok(outcome) = attempt.make(around, &mut body, take_off, self.sink) else { return };
            note_move(self.events, object.id, &object.body, &body);
            self.state.in_turn_mut(self.number).body = body;
            self.report.attempt = Some(Attempt { from, target: target.origin, outcome });
        }
        self.crowd.moved(self.number, &self.state.in_turn(self.number).body.position);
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
