//! One player's part of a tick: its events, then its move.

use super::crowd::Crowd;
use super::locomotion::{Gait, MAX_RUN_RATE, coast};
use super::mend::mend;
use super::selection::{PICK_RANGE, eye_ray, pick, use_selected};
use super::{InputEvent, InputFrame, State};
use crate::math::{EPSILON, Fx, Vec3, is_in_range};
use crate::probe::Sink;
use crate::rules::Switch;
use crate::transition::{Outcome, Surroundings, move_body, place_body};
use crate::world::{EntityId, Position, View};

/// What happened to one player in a tick. It is no part of the state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The move that its body tried and how that went, unless it stood still.
    pub attempt: Option<Attempt>,
    /// Whether room was found for it, if it joined or teleported.
    pub placed: Option<bool>,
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
            InputEvent::Join(at) if !player.present => self.place(&at),
            _ if !player.present => {}
            InputEvent::Join(_) | InputEvent::Mark => {}
            InputEvent::Leave => (player.present, player.selection) = (false, None),
            InputEvent::Teleport(at) => self.place(&at),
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
            InputEvent::Use => self.report.used = use_selected(view, state, self.number),
        }
    }

    /// Puts the body at `at`, or as near as there is room, which makes the player present.
    pub fn place(&mut self, at: &Position) {
        let placed = is_in_range(at.origin) && {
            let crowd = self.crowd.near(self.state, at, self.number);
            let around = Surroundings { view: self.view, entities: &self.state.entities, crowd };
            let player = &mut self.state.players[self.number as usize];
            place_body(around, &player.spec.scaled_mover(), &mut player.body, at, self.sink).ok
        };
        self.state.players[self.number as usize].present |= placed;
        self.report.placed = Some(placed);
        self.crowd.survey(self.state);
    }

    #[inline]
    fn advance(&mut self, input: &InputFrame, jump: Option<Fx>) {
        let player = &mut self.state.players[self.number as usize];
        let (body, spec, gait) = (&mut player.body, &player.spec, Gait::new(input, player.run_rate));
        let falls = spec.mover.gravity;
        let take_off = |heading, rise| gait.take_off(heading, rise).filter(|_| falls);
        body.position.heading = body.position.heading + input.look_angle();
        let from = body.position;
        if let Some(power) = jump
            && let Some(ground) = body.contact.as_mut().filter(|contact| contact.walkable)
        {
            ground.walkable = false;
            body.velocity = take_off(from.heading, spec.jump_speed(power)).unwrap_or(body.velocity);
            self.report.jumped = true;
        }

        let stride = if body.is_grounded() { gait.stride(from.heading) * spec.scale } else { Vec3::ZERO };
        let offset = stride + coast(body, spec);
        let target = Position { cell: from.cell, origin: from.origin + offset, heading: from.heading + gait.turn() };
        if offset.max_abs() <= EPSILON {
            body.position.heading = target.heading;
            return;
        }
        let crowd = self.crowd.near(self.state, &from, self.number);
        let around = Surroundings { view: self.view, entities: &self.state.entities, crowd };
        let player = &mut self.state.players[self.number as usize];
        let mover = player.spec.scaled_mover();
        let walk_off = |heading| take_off(heading, Fx::ZERO);
        let outcome = move_body(around, &mover, &mut player.body, &target, &walk_off, self.sink);
        if self.view.rules().has(Switch::MendAfterMove) {
            mend(self.view, &mut player.body, &outcome);
        }
        self.report.attempt = Some(Attempt { from, target: target.origin, outcome });
    }
}
