//! A state and the world that it is in, kept together for those who do not want to load landblocks themselves.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{SimError, Streamer, WorldSource};
use crate::probe::{Experiment, Probe};
use crate::tick::{BodySpec, Command, Event, InputFrame, Report, Start, State, Stepper, Sweep, Swept};
use crate::transition::Outcome;
use crate::world::{LandblockId, ObjectId};

/// The landblocks around a command or a sweep are kept for this many ticks.
const VISIT_TICKS: u32 = 300;

/// A running simulation, which loads and drops landblocks as its bodies move.
#[derive(Clone, Debug)]
pub struct Simulation {
    streamer: Streamer,
    stepper: Stepper,
    state: State,
    /// The commands that have succeeded since they were last taken, if anyone wants them.
    log: Option<Vec<Command>>,
    /// The tick of the last command or sweep in each landblock. Objects that only commands move are never active.
    visits: BTreeMap<LandblockId, u32>,
}

impl Simulation {
    /// Tick 0 in `world`, with no players.
    pub fn new(world: Arc<dyn WorldSource>) -> Self {
        Self {
            streamer: Streamer::new(world),
            stepper: Stepper::for_one_state(),
            state: State::default(),
            log: None,
            visits: BTreeMap::new(),
        }
    }

    /// Adds a player, and gives its number.
    ///
    /// # Errors
    /// If the body is outside the limits, there is no room for it, or that part of the world cannot be read.
    pub fn add_player(&mut self, spec: BodySpec, start: Start) -> Result<u32, SimError> {
        self.streamer.retry(|world| self.stepper.add_player(world, &mut self.state, spec, start))
    }

    /// Adds, removes, places, moves or changes an object, at once. It gives the outcome of a [`Command::Move`].
    ///
    /// # Errors
    /// If the command cannot be carried out, or needs a part of the world that cannot be read. The state is then
    /// untouched.
    pub fn apply(&mut self, command: &Command) -> Result<Option<Outcome>, SimError> {
        let outcome = self.streamer.retry(|world| self.stepper.apply(world, &mut self.state, command))?;
        if let Some(log) = &mut self.log {
            log.push(command.clone());
        }
        if let Command::Add(..) | Command::Place { .. } | Command::Move(..) = command
            && let Some(object) = self.state.objects.get(command.id())
        {
            self.visits.insert(object.cell().landblock(), self.state.tick);
        }
        Ok(outcome)
    }

    /// Tries a move out among the objects. It changes nothing.
    ///
    /// # Errors
    /// If an argument is outside its limits, the sweep begins in no cell, or it needs a part of the world that cannot
    /// be read.
    pub fn sweep(&mut self, sweep: &Sweep) -> Result<Swept, SimError> {
        self.visits.insert(sweep.from.cell.landblock(), self.state.tick);
        self.streamer.retry(|world| self.stepper.sweep(world, &self.state, sweep))
    }

    /// Whether one object [has another in sight](Stepper::can_see).
    ///
    /// # Errors
    /// If either is not in the world, or a part of the world between them cannot be read.
    pub fn can_see(&mut self, viewer: ObjectId, target: ObjectId) -> Result<bool, SimError> {
        self.streamer.retry(|world| self.stepper.can_see(world, &self.state, viewer, target))
    }

    /// Replaces `commands` with those that have succeeded since the last call, in order. Until the first call none
    /// are kept. A `Driver` makes this call on every tick, so that recordings hold the commands.
    #[inline]
    pub fn take_commands(&mut self, commands: &mut Vec<Command>) {
        commands.clear();
        std::mem::swap(self.log.get_or_insert_default(), commands);
    }

    /// Keeps no more commands, until they are [taken](Self::take_commands) again.
    pub fn forget_commands(&mut self) {
        self.log = None;
    }

    /// Whether [`take_commands`](Self::take_commands) would give any.
    pub fn has_commands(&self) -> bool {
        self.log.as_ref().is_some_and(|log| !log.is_empty())
    }

    /// Advances by 1/30 s, with an input frame for each player in order of number.
    ///
    /// # Errors
    /// If a body needs a part of the world that cannot be read. The state is then untouched.
    pub fn step(&mut self, inputs: &[InputFrame]) -> Result<(), SimError> {
        self.trim();
        self.streamer.retry(|world| self.stepper.step(world, &mut self.state, inputs))
    }

    /// [`step`](Self::step), which also replaces `probes` with every event of the tick.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn step_probed(&mut self, inputs: &[InputFrame], probes: &mut Vec<Probe>) -> Result<(), SimError> {
        self.trim();
        self.streamer.retry(|world| self.stepper.step_probed(world, &mut self.state, inputs, probes))
    }

    /// [`step`](Self::step), with the rules altered as `experiment` says.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn step_altered(&mut self, inputs: &[InputFrame], experiment: &dyn Experiment) -> Result<(), SimError> {
        self.trim();
        self.streamer.retry(|world| self.stepper.step_altered(world, &mut self.state, inputs, experiment))
    }

    /// The state. Clone it to save it.
    #[inline]
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The state, to restore a saved one or to correct it. The next step or command then has to look at every body.
    #[inline]
    pub fn state_mut(&mut self) -> &mut State {
        self.stepper.forget_state();
        &mut self.state
    }

    /// What happened in the last step or command that succeeded, in order.
    #[inline]
    pub fn events(&self) -> &[Event] {
        self.stepper.events()
    }

    /// What happened to each object that was [active](State::active) when the last step began, the players first. A
    /// step that fails leaves the reports as they were. What C and .NET call reports are the [`events`](Self::events).
    #[inline]
    pub fn reports(&self) -> &[Report] {
        self.stepper.reports()
    }

    /// The world.
    #[inline]
    pub fn streamer(&self) -> &Streamer {
        &self.streamer
    }

    /// The world, for queries that may have to load more of it.
    #[inline]
    pub fn streamer_mut(&mut self) -> &mut Streamer {
        &mut self.streamer
    }

    /// The world, for queries that may have to load more of it, and the state to make them for.
    #[inline]
    pub fn streamer_and_state(&mut self) -> (&mut Streamer, &State) {
        (&mut self.streamer, &self.state)
    }

    #[inline]
    fn trim(&mut self) {
        let present = self.state.active().filter(|object| object.present);
        let recent = self.visits.iter().filter(|&(_, &tick)| self.state.tick.wrapping_sub(tick) <= VISIT_TICKS);
        self.streamer.trim(present.map(|object| object.cell().landblock()).chain(recent.map(|(&id, _)| id)));
    }
}
