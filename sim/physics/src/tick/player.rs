//! One player's part of a tick: its events, then its move.

use super::crowd::Crowd;
use super::doors::set_door;
use super::locomotion::{Axes, MAX_RUN_RATE, coast};
use super::mend::mend;
use super::placing::{resolve_location, ways_out_of_hollow};
use super::selection::{PICK_RANGE, eye_ray, pick, use_selected};
use super::traps::{Intent, escape};
use super::{BodySpec, InputEvent, InputFrame, Player, State};
use crate::math::{EPSILON, Fx, Rotation, Vec3, is_in_range};
use crate::motion::{Animator, Stride};
use crate::probe::Sink;
use crate::rules::Switch;
use crate::transition::{Body, Mover, Outcome, Surroundings, move_body, place_body};
use crate::world::{CellId, Entities, EntityId, Position, View};

/// How far from where it asked a body may find room, in metres, beyond what walls push it.
const PLACING_REACH: Fx = Fx::int(4);

/// What happened to one player in a tick. It is no part of the state.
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
    /// The entity that it used.
    pub used: Option<EntityId>,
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

/// Player `number`'s turn in a tick.
pub(super) struct Turn<'a, 'w, S> {
    pub view: &'a View<'w>,
    pub state: &'a mut State,
    /// How the entities were when the tick began.
    pub entities_before: &'a Entities,
    pub crowd: &'a mut Crowd,
    pub sink: &'a mut S,
    pub number: u32,
    pub report: &'a mut Report,
}

impl<S: Sink> Turn<'_, '_, S> {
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
            InputEvent::Select(entity) => {
                player.selection =
                    entity.filter(|&id| view.entity(id).is_some() && state.entities.holder(id).is_none());
            }
            InputEvent::Pick(toward) if is_in_range(toward) => {
                let from = player.body.position;
                player.selection = pick(view, &state.entities, from.cell, &eye_ray(&from, toward), PICK_RANGE).entity;
            }
            InputEvent::Pick(_) => player.selection = None,
            InputEvent::Door(id, open) => set_door(view, state, id, open),
            InputEvent::Use => self.report.used = use_selected(view, state, self.entities_before, self.number),
        }
    }

    /// Puts the body at `at`, or as near as there is room, which makes the player present.
    pub fn place(&mut self, at: &Position) {
        let placed = is_in_range(at.origin) && self.find_room(at);
        self.state.players[self.number as usize].present |= placed;
        self.report.placed = Some(placed);
        self.crowd.survey(self.state, self.view.rules());
    }

    fn find_room(&mut self, asked: &Position) -> bool {
        let (view, mover) = (self.view, self.state.players[self.number as usize].spec.scaled_mover());
        let resolves = view.rules().has(Switch::ResolveLocations);
        let Some(at) = (if resolves { resolve_location(view, &mover, asked) } else { Some(*asked) }) else {
            return false;
        };
        let placed = self.place_near(&mover, &at)
            || ways_out_of_hollow(view, &mover, &at).iter().any(|out| self.place_near(&mover, out));
        if placed && at.cell.is_indoor() && at.cell != asked.cell {
            self.report.corrected_cell = Some(at.cell);
        }
        placed
    }

    fn place_near(&mut self, mover: &Mover, at: &Position) -> bool {
        let crowd = self.crowd.near(self.view, self.state, self.number, at, PLACING_REACH + mover.foot.radius * 2);
        let around = Surroundings { view: self.view, entities: &self.state.entities, crowd };
        place_body(around, mover, &mut self.state.players[self.number as usize].body, at, self.sink).ok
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
        self.travel(&axes, axes.steady_stride());
    }

    fn advance_animated(&mut self, table: u32, axes: &Axes, jump: Option<Fx>) {
        let (Some(table), rules) = (self.view.motion_table(table), self.view.rules()) else { return };
        let Player { body, spec, gait, .. } = &mut self.state.players[self.number as usize];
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
        self.travel(axes, animator.advance());
        let player = &mut self.state.players[self.number as usize];
        animator.set_grounded(player.body.is_grounded());
        player.gait.animation = Some(animation);
    }

    /// Moves the body by its legs, if it is on the ground, and by its own velocity.
    #[inline]
    fn travel(&mut self, axes: &Axes, stride: Stride) {
        let Player { body, spec, .. } = &mut self.state.players[self.number as usize];
        let (from, falls) = (body.position, spec.mover.gravity);
        let mut offset = coast(body, spec);
        if body.is_grounded() && stride.offset != Vec3::ZERO {
            offset += Rotation::from_heading(from.heading).apply(stride.offset) * spec.scale;
        }
        let target = Position { cell: from.cell, origin: from.origin + offset, heading: from.heading + stride.turn };
        if offset.is_within(EPSILON) {
            body.position.heading = target.heading;
            return;
        }
        let mover = spec.scaled_mover();
        // Slides and steps take a body aside from where it aims, but not this far.
        let travel = offset.max_abs() * 2 + mover.foot.radius;
        let crowd = self.crowd.near(self.view, self.state, self.number, &from, travel);
        let around = Surroundings { view: self.view, entities: &self.state.entities, crowd };
        let player = &mut self.state.players[self.number as usize];
        let walk_off = |heading| if falls { axes.take_off(heading, Fx::ZERO) } else { None };
        let intent = Intent { from, offset, velocity: player.body.velocity, is_walking: stride.offset != Vec3::ZERO };
        let Ok(mut outcome) = move_body(around, &mover, &mut player.body, &target, walk_off, self.sink) else { return };
        if self.view.rules().has(Switch::MendAfterMove) {
            mend(self.view, &mover, &from, &mut player.body, &outcome);
        }
        if self.view.rules().has(Switch::EscapeTraps) {
            escape(around, &player.spec, &intent, &mut player.body, &mut outcome, self.sink);
        }
        self.crowd.moved(self.number, &player.body.position);
        self.report.attempt = Some(Attempt { from, target: target.origin, outcome });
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
