//! The step from one tick to the next.

use super::command::Executor;
use super::crowd::Crowd;
use super::doors::finish_closing;
use super::turn::Turn;
use super::{Command, Event, InputFrame, Report, Start, State, StepError};
use crate::math::Vec3;
use crate::probe::{Probe, Quiet, Sink};
use crate::transition::Outcome;
use crate::world::{
    Body, BodySpec, CellId, Controller, LOOKAHEAD, NotLoaded, Object, ObjectId, Objects, Position, RestingObject, View,
    World, prefetch,
};

/// With this many players, what they need no longer stays in the processor's cache from one tick to the next.
const LARGE_CROWD: usize = 512;

/// Advances states. It holds only working memory, so that a tick allocates nothing once warm, and no result depends on it.
#[derive(Clone, Debug, Default)]
pub struct Stepper {
    /// The state as it was, to go back to if the world lacks something.
    undo: State,
    crowd: Crowd,
    reports: Vec<Report>,
    /// The reports of the step under way, which replace `reports` only if it is taken.
    drafts: Vec<Report>,
    events: Vec<Event>,
    /// The events of the step or command under way.
    draft_events: Vec<Event>,
    lacks: Vec<NotLoaded>,
}

impl Stepper {
    /// Adds a player to `state`, and gives its number.
    ///
    /// # Errors
    /// If the body is outside the limits, there is no room for it, or the world lacks something.
    pub fn add_player(
        &mut self,
        world: &World,
        state: &mut State,
        spec: BodySpec,
        start: Start,
    ) -> Result<u32, StepError> {
        spec.validate()?;
        let number = state.players.len() as u32;
        let body = match start {
            Start::Body(body) => body,
            Start::Spawn(at) => Body::at(at),
            Start::Absent => Body::at(Position::new(CellId(0), Vec3::ZERO)),
        };
        let mut player = Object::player(spec, body);
        (player.id, player.present) = (ObjectId::of_player(number), matches!(start, Start::Body(_)));
        state.players.push(player);
        let Start::Spawn(at) = start else { return Ok(number) };
        let mut report = Report::default();
        let asked = world.ask(|view| {
            self.crowd.survey(view, state, false);
            let (objects_before, crowd, events) = (&Objects::UNTOUCHED, &mut self.crowd, &mut self.draft_events);
            Turn { view, state, objects_before, crowd, sink: &mut Quiet, events, number, report: &mut report }
                .place(&at);
            if report.placed == Some(true) { Ok(number) } else { Err(StepError::of_failed_placement(view, &at)) }
        });
        let added = asked.unwrap_or_else(|lack| Err(StepError::of_lacks(world, &[lack])));
        added.inspect_err(|_| state.players.truncate(number as usize))
    }

    /// Carries out a command at once, between two ticks. It gives the outcome of a [`Command::Move`].
    ///
    /// # Errors
    /// If the command cannot be carried out, or the world lacks something that it needs.
    pub fn apply(&mut self, world: &World, state: &mut State, command: &Command) -> Result<Option<Outcome>, StepError> {
        self.undo.clone_from(state);
        self.draft_events.clear();
        let asked = world
            .ask(|view| Executor { view, state, crowd: &mut self.crowd, events: &mut self.draft_events }.run(command));
        let applied = asked.unwrap_or_else(|lack| Err(StepError::of_lacks(world, &[lack])));
        match applied {
            Ok(_) => self.events.clone_from(&self.draft_events),
            Err(_) => std::mem::swap(state, &mut self.undo),
        }
        applied
    }

    /// Advances `state` by 1/30 s. Players move in order of number, and one without an input frame is idle. Then the
    /// other moving objects do, in order of id.
    /// It reads nothing but its arguments.
    ///
    /// # Errors
    /// If the world lacks something that the tick needs.
    pub fn step(&mut self, world: &World, state: &mut State, inputs: &[InputFrame]) -> Result<(), StepError> {
        self.step_into(world, state, inputs, &mut Quiet, |_, _| {})
    }

    /// [`step`](Self::step), which also replaces `probes` with every event of the tick.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn step_probed(
        &mut self,
        world: &World,
        state: &mut State,
        inputs: &[InputFrame],
        probes: &mut Vec<Probe>,
    ) -> Result<(), StepError> {
        probes.clear();
        self.step_into(world, state, inputs, &mut Vec::new(), |body, events| {
            probes.extend(events.drain(..).map(|event| Probe { body, event }))
        })
        .inspect_err(|_| probes.clear())
    }

    /// What happened in the last step or command that succeeded, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// What happened to each object that was [active](State::active) when the last step began, the players first. A
    /// step that fails leaves the reports as they were.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    #[inline]
    fn step_into<S: Sink>(
        &mut self,
        world: &World,
        state: &mut State,
        inputs: &[InputFrame],
        sink: &mut S,
        mut after_turn: impl FnMut(u32, &mut S),
    ) -> Result<(), StepError> {
        self.undo.clone_from(state);
        self.lacks.clear();
        self.draft_events.clear();
        self.drafts.clear();
        self.drafts.resize(state.players.len() + state.entities.moving().len(), Report::default());
        // No body has more than a change of cell, a take-off and a landing in an ordinary tick.
        self.draft_events.reserve(3 * self.drafts.len());
        self.events.reserve((3 * self.drafts.len()).saturating_sub(self.events.len()));
        let prepared = world.ask(|view| {
            self.crowd.survey(view, state, false);
            if !state.entities.closing.is_empty() {
                finish_closing(view, state);
            }
        });
        self.lacks.extend(prepared.err());
        let (idle, objects_before) = (InputFrame::IDLE, &self.undo.entities);
        for (report, number) in self.drafts.iter_mut().zip(0..) {
            let is_player = (number as usize) < state.players.len();
            if is_player && state.players.len() >= LARGE_CROWD {
                let (waiting, later) = (&state.players[number as usize..], number as usize + LOOKAHEAD);
                world.prefetch(|turns| Some(&waiting.get(turns)?.body.position));
                state.players.get(later).into_iter().for_each(prefetch);
                inputs.get(later).into_iter().for_each(prefetch);
            }
            let asked = world.ask(|view| {
                let (crowd, events) = (&mut self.crowd, &mut self.draft_events);
                let mut turn = Turn { view, state, objects_before, crowd, sink, events, number, report };
                if is_player { turn.play(inputs.get(number as usize).unwrap_or(&idle)) } else { turn.fly() }
            });
            self.lacks.extend(asked.err());
            after_turn(number, sink);
        }
        if !state.entities.moving().is_empty() {
            self.lacks.extend(world.ask(|view| put_to_rest(view, &mut state.entities)).err());
        }
        if self.lacks.is_empty() {
            state.tick = state.tick.saturating_add(1);
            // The two lists take turns, so the first step makes room in both.
            self.reports.resize(self.drafts.len(), Report::default());
            std::mem::swap(&mut self.reports, &mut self.drafts);
            self.events.clone_from(&self.draft_events);
            return Ok(());
        }
        std::mem::swap(state, &mut self.undo);
        Err(StepError::of_lacks(world, &self.lacks))
    }
}

/// Registers the objects that have lost their controllers in their cells.
fn put_to_rest(view: &View<'_>, objects: &mut Objects) {
    for index in (0..objects.moving().len()).rev() {
        let object = &objects.moving()[index];
        if object.controller == Controller::None {
            objects.insert_resting(RestingObject::new(object.clone(), view.cells_of(object)));
        }
    }
}
