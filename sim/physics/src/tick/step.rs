//! The step from one tick to the next.

use super::crowd::Crowd;
use super::doors::finish_closing;
use super::executor::Executor;
use super::mechanisms::Mechanisms;
use super::orientation::Facing;
use super::placing::find_room;
use super::sweep::{can_see, sweep};
use super::turn::Turn;
use super::{Command, Event, EventKind, InputFrame, Placement, Report, Start, State, StepError, Sweep, Swept};
use crate::math::{Vec3, is_in_range};
use crate::probe::{Experiment, Probe, Quiet, Sink};
use crate::transition::Outcome;
use crate::world::{
    Body, BodySpec, CellId, LOOKAHEAD, NotLoaded, Object, ObjectId, Position, RestingObject, View, World, prefetch,
};

/// With this many bodies, what they need no longer stays in the processor's cache from one tick to the next.
const LARGE_CROWD: usize = 512;
/// With this many, they also push the ground that they stand on out of the cache, however little of it there is.
const HUGE_CROWD: usize = 4096;
/// With this many landblocks, the same goes for the world around the bodies.
const MANY_LANDBLOCKS: usize = 200;

/// Advances states. It holds only working memory, so that a tick allocates nothing once warm, and no result depends on it.
#[derive(Clone, Debug, Default)]
pub struct Stepper {
    /// The state as it was, to go back to if the world lacks something.
    undo: State,
    crowd: Crowd,
    /// The stepper is always given the same state, and is told when anything else changes that. So the crowd need not
    /// be surveyed at every call.
    keeps_crowd: bool,
    reports: Vec<Report>,
    /// The reports of the step under way, which replace `reports` only if it is taken.
    drafts: Vec<Report>,
    events: Vec<Event>,
    /// The events of the step or command under way.
    draft_events: Vec<Event>,
    not_loaded: Vec<NotLoaded>,
}

impl Stepper {
    /// A stepper for one state, whose owner calls [`forget_state`](Self::forget_state) when it changes that itself.
    pub(crate) fn for_one_state() -> Self {
        Self { keeps_crowd: true, ..Self::default() }
    }

    #[inline]
    pub(crate) fn forget_state(&mut self) {
        self.crowd.forget();
    }

    /// Runs `work` with the crowd, and turns what the world lacked into an error.
    fn with_crowd<T>(
        &mut self,
        world: &World,
        work: impl FnOnce(&View<'_>, &mut Crowd, &mut Vec<Event>) -> Result<T, StepError>,
    ) -> Result<T, StepError> {
        if !self.keeps_crowd {
            self.crowd.forget();
        }
        self.draft_events.clear();
        let asked = world.ask(|view| work(view, &mut self.crowd, &mut self.draft_events));
        asked.unwrap_or_else(|cause| Err(StepError::of_not_loaded(world, &[cause])))
    }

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
        (player.id, player.present) = (ObjectId::of_player(number), start != Start::Absent);
        self.with_crowd(world, |view, crowd, events| {
            if let Start::Spawn(at) = start {
                crowd.begin(view, state);
                let find = || find_room(view, state, crowd, &player, &at, Placement::Sliding, &mut Quiet);
                let room = is_in_range(at.origin).then(find).flatten();
                let room = room.ok_or_else(|| StepError::of_failed_placement(view, &at))?;
                if let Some(reported) = room.collisions.report(view, state, &player, events) {
                    reported.apply_to(&mut player);
                }
                player.body = room.body;
            }
            if view.check().is_ok() {
                state.players.push(player);
                crowd.joined(view, state, number);
            }
            Ok(number)
        })
        .inspect(|_| self.events.clone_from(&self.draft_events))
    }

    /// Carries out a command at once, between two ticks. It gives the outcome of a [`Command::Move`].
    ///
    /// # Errors
    /// If the command cannot be carried out, or the world lacks something that it needs.
    pub fn apply(&mut self, world: &World, state: &mut State, command: &Command) -> Result<Option<Outcome>, StepError> {
        self.with_crowd(world, |view, crowd, events| Executor { view, state, crowd, events }.run(command))
            .inspect(|_| self.events.clone_from(&self.draft_events))
    }

    /// Tries a move out among the objects of `state`.
    ///
    /// # Errors
    /// If an argument is outside its limits, the sweep begins in no cell, or the world lacks something on the way.
    pub fn sweep(&mut self, world: &World, state: &State, wanted: &Sweep) -> Result<Swept, StepError> {
        self.with_crowd(world, |view, crowd, _| {
            crowd.begin(view, state);
            sweep(view, state, crowd, wanted)
        })
    }

    /// Whether a sphere of radius 5 cm gets from the top of `viewer` to `target`, at most 2,000 m away. Other creatures
    /// and ethereal objects hide nothing.
    ///
    /// # Errors
    /// If either object is not in the world, or the world lacks something on the way.
    pub fn can_see(
        &mut self,
        world: &World,
        state: &State,
        viewer: ObjectId,
        target: ObjectId,
    ) -> Result<bool, StepError> {
        self.with_crowd(world, |view, crowd, _| {
            crowd.begin(view, state);
            can_see(view, state, crowd, viewer, target)
        })
    }

    /// Advances `state` by 1/30 s. Players move in order of number, and one without an input frame is idle. Then the
    /// other moving objects do. It reads nothing but its arguments.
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

    /// [`step`](Self::step), with the rules altered as `experiment` says.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn step_altered(
        &mut self,
        world: &World,
        state: &mut State,
        inputs: &[InputFrame],
        mut experiment: &dyn Experiment,
    ) -> Result<(), StepError> {
        self.step_into(world, state, inputs, &mut experiment, |_, _| {})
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
        if !self.keeps_crowd {
            self.crowd.forget();
        }
        // Only a player's events change a moving object before its own turn. Without any, each is saved when its turn
        // comes, so that it is fetched from memory once.
        let saves_in_turn = !state.objects.moving().is_empty() && inputs.iter().all(|input| input.events.is_empty());
        if saves_in_turn {
            self.undo.copy_all_but_moving(state);
        } else {
            self.undo.clone_from(state);
        }
        self.not_loaded.clear();
        self.draft_events.clear();
        self.drafts.resize(state.players.len() + state.objects.moving().len(), Report::default());
        // No body has more than a change of cell, a take-off, a landing and a hit in an ordinary tick.
        self.draft_events.reserve(4 * self.drafts.len());
        self.events.reserve((4 * self.drafts.len()).saturating_sub(self.events.len()));
        let prepared = world.ask(|view| {
            self.crowd.begin(view, state);
            if !state.objects.closing.is_empty() {
                finish_closing(view, state, &mut self.crowd);
            }
        });
        self.not_loaded.extend(prepared.err());
        let (idle, is_large) = (InputFrame::IDLE, self.drafts.len() >= LARGE_CROWD);
        let is_spread_out = is_large && world.loaded().len() >= MANY_LANDBLOCKS;
        for number in 0..self.drafts.len() as u32 {
            let is_player = (number as usize) < state.players.len();
            let waiting = state.players.get(number as usize..).filter(|_| is_player);
            let waiting = waiting.unwrap_or_else(|| &state.objects.moving()[number as usize - state.players.len()..]);
            if is_spread_out {
                world.prefetch(|turns| Some(&waiting.get(turns)?.body.position));
            }
            if self.drafts.len() >= HUGE_CROWD {
                world.prefetch_ground(&state.objects, |turns| Some(&waiting.get(turns)?.body.position));
            }
            if is_large {
                self.drafts.get(number as usize + LOOKAHEAD).into_iter().for_each(prefetch);
                self.crowd.prefetch(number, |turns| Some(&waiting.get(turns)?.body.position));
                waiting.get(LOOKAHEAD).into_iter().for_each(prefetch);
                inputs.get(number as usize + LOOKAHEAD).into_iter().for_each(prefetch);
            }
            if saves_in_turn && !is_player {
                let index = number as usize - state.players.len();
                self.undo.objects.moving.get(index + LOOKAHEAD).into_iter().for_each(prefetch);
                self.undo.objects.moving[index].clone_from(&state.objects.moving[index]);
            }
            let report = &mut self.drafts[number as usize];
            *report = Report::default();
            let asked = world.ask(|view| {
                let (crowd, events, objects_before) = (&mut self.crowd, &mut self.draft_events, &self.undo.objects);
                let mut turn =
                    Turn { view, state, objects_before, crowd, sink, events, number, report, facing: Facing::NORTH };
                if is_player { turn.play(inputs.get(number as usize).unwrap_or(&idle)) } else { turn.act() }
            });
            self.not_loaded.extend(asked.err());
            after_turn(number, sink);
        }
        if !state.objects.moving().is_empty() {
            self.not_loaded
                .extend(world.ask(|view| put_to_rest(view, state, &mut self.crowd, &self.draft_events)).err());
        }
        if self.not_loaded.is_empty() && (world.has_mechanisms() || !state.objects.mechanisms().is_empty()) {
            let (before, crowd, reports, events) =
                (&self.undo, &mut self.crowd, &mut self.drafts, &mut self.draft_events);
            self.not_loaded
                .extend(world.ask(|view| Mechanisms { view, state, before, crowd, reports, events }.run()).err());
        }
        if self.not_loaded.is_empty() {
            state.tick = state.tick.saturating_add(1);
            // The two lists take turns, so the first step makes room in both.
            self.reports.resize(self.drafts.len(), Report::default());
            std::mem::swap(&mut self.reports, &mut self.drafts);
            self.events.clone_from(&self.draft_events);
            return Ok(());
        }
        std::mem::swap(state, &mut self.undo);
        self.crowd.forget();
        Err(StepError::of_not_loaded(world, &self.not_loaded))
    }
}

/// Registers the objects that have lost their controllers in their cells.
fn put_to_rest(view: &View<'_>, state: &mut State, crowd: &mut Crowd, events: &[Event]) {
    for event in events.iter().filter(|event| event.kind == EventKind::CameToRest) {
        if let Some(turn) = state.turn_of(event.object) {
            let object = state.in_turn(turn);
            let resting = RestingObject::new(object.clone(), view.cells_of(object));
            state.objects.insert_resting(resting);
            crowd.left(turn);
        }
    }
    crowd.begin(view, state);
}
