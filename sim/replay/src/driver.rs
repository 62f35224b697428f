//! The one loop that scripts, recordings, the window, peers and the explorer all go through.

use std::io;
use std::sync::Arc;

use doorstep_physics::math::{Fx, is_in_range};
use doorstep_physics::probe::Probe;
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::{LoadError, SimError, Simulation, WorldSource, printable};
use doorstep_physics::tick::{Command, InputEvent, InputFrame, Report, State};
use doorstep_physics::world::{Object, ObjectId, Position};

use super::{Opening, TickInputs};

/// Why a run cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The world cannot be read, or has no room for a body.
    #[error(transparent)]
    Sim(#[from] SimError),
    /// A script or a recording is at fault.
    #[error(transparent)]
    Input(#[from] LoadError),
    /// A condition names something that is not there, or is of the wrong kind.
    #[error("{}", printable(.0))]
    Object(String),
    /// An observer cannot write.
    #[error(transparent)]
    Output(#[from] io::Error),
}

/// Whether a run should go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// On to the next tick.
    Continue,
    /// This tick is the last.
    Stop,
}

/// Where input frames come from.
pub trait InputSource {
    /// Fills in the frames of the next tick, or says [`Flow::Stop`] if there is none. There is one for each player,
    /// and they come idle. It may query the simulation's world and [apply](Simulation::apply) commands, but must not
    /// change the state in any other way.
    ///
    /// # Errors
    /// If the source is at fault, or a query fails.
    fn next(&mut self, simulation: &mut Simulation, frames: &mut [InputFrame]) -> Result<Flow, RunError>;
}

/// A tick that has just been simulated.
#[non_exhaustive]
pub struct Tick<'a> {
    /// The simulation, whose state and reports are those of this tick. An observer may query its world, but must leave
    /// the state alone.
    pub simulation: &'a mut Simulation,
    /// The commands that were carried out between the tick before and this one.
    pub commands: &'a [Command],
    /// The state from which the tick started: that of the tick before, with those commands carried out.
    pub before: &'a State,
    /// The frames that led from there to here.
    pub inputs: &'a [InputFrame],
    /// Every event of the tick if some observer [wanted them](Observer::wants_probes), and otherwise none.
    pub probes: &'a [Probe],
}

impl Tick<'_> {
    /// The state that the tick ended in. Its `tick` is this tick's number, counted from 1.
    #[inline]
    pub fn state(&self) -> &State {
        self.simulation.state()
    }

    /// The turn of the player or the object with this id, if it had one.
    #[inline]
    pub fn turn_of(&self, id: ObjectId) -> Option<Turn<'_>> {
        let (number, state) = (self.before.turn_of(id)? as usize, self.state());
        Some(Turn {
            was: self.before.active_object(id)?,
            now: state.active_object(id).or_else(|| state.objects.get(id))?,
            input: id.player().and_then(|_| self.inputs.get(number)),
            report: self.simulation.reports().get(number)?,
        })
    }

    /// Whether a command added an object with this id just before the tick.
    pub(crate) fn adds(&self, id: ObjectId) -> bool {
        self.commands.iter().any(|command| matches!(command, Command::Add(..)) && command.id() == id)
    }

    /// Where the player's input says that [another client had its body](InputEvent::Reported) before this tick, and how
    /// far ours was from there, in metres.
    pub fn reported(&self, player: usize) -> impl Iterator<Item = (Position, Fx)> {
        let events = self.inputs.get(player).into_iter().flat_map(|input| &input.events);
        events.filter_map(move |event| {
            let ours = self.before.players.get(player).filter(|player| player.present)?.body.position;
            let InputEvent::Reported(theirs) = *event else { return None };
            is_in_range(theirs.origin).then(|| (theirs, (theirs.origin_in(ours.cell) - ours.origin).length()))
        })
    }
}

/// What one player or moving object did in a [`Tick`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Turn<'a> {
    /// The object as the tick began.
    pub was: &'a Object,
    /// The object as the tick ended.
    pub now: &'a Object,
    /// A player's frame, if it gave one.
    pub input: Option<&'a InputFrame>,
    /// What came of the turn.
    pub report: &'a Report,
}

/// Something that watches a run. A closure that takes a [`Tick`] is one, and so is an `Option` of one.
pub trait Observer {
    /// Sees the state from which the run starts.
    ///
    /// # Errors
    /// As for [`observe`](Self::observe).
    fn begin(&mut self, _simulation: &mut Simulation) -> Result<Flow, RunError> {
        Ok(Flow::Continue)
    }

    /// Whether the observer wants the probes of the coming tick, which has this number.
    fn wants_probes(&self, _tick: u32) -> bool {
        false
    }

    /// Sees a tick.
    ///
    /// # Errors
    /// If it cannot write, or a query fails. That ends the run.
    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError>;
}

impl<F: FnMut(&mut Tick<'_>) -> Result<Flow, RunError>> Observer for F {
    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self(tick)
    }
}

impl<O: Observer> Observer for Option<O> {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        self.as_mut().map_or(Ok(Flow::Continue), |observer| observer.begin(simulation))
    }

    fn wants_probes(&self, tick: u32) -> bool {
        self.as_ref().is_some_and(|observer| observer.wants_probes(tick))
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.as_mut().map_or(Ok(Flow::Continue), |observer| observer.observe(tick))
    }
}

/// Feeds a simulation with input frames, and shows each tick to observers.
#[derive(Clone)]
pub struct Driver {
    simulation: Simulation,
    opening: Opening,
    before: State,
    commands: Vec<Command>,
    probes: Vec<Probe>,
}

impl Driver {
    /// Tick 0 of a run.
    ///
    /// # Errors
    /// If a body is outside the limits, there is no room for it, or that part of the world cannot be read.
    pub fn new(world: Arc<dyn WorldSource>, opening: &Opening) -> Result<Self, SimError> {
        let mut simulation = Simulation::new(world);
        opening.apply(&mut simulation).map_err(|(_, error)| error)?;
        Ok(Self::opened(simulation, opening.clone()))
    }

    /// A run with no players, to be [restarted](Self::restart).
    pub fn empty(world: Arc<dyn WorldSource>) -> Self {
        Self::opened(Simulation::new(world), Opening::default())
    }

    /// A run whose `simulation` is already in the state that `opening` describes.
    pub fn opened(mut simulation: Simulation, opening: Opening) -> Self {
        let mut commands = Vec::new();
        simulation.take_commands(&mut commands);
        Self { simulation, opening, before: State::default(), commands, probes: Vec::new() }
    }

    /// Goes back to tick 0 of another run in the same world, whose landblocks stay loaded.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn restart(&mut self, opening: &Opening) -> Result<(), SimError> {
        self.opening.clone_from(opening);
        self.simulation.take_commands(&mut self.commands);
        opening.apply(&mut self.simulation).map_err(|(_, error)| error)
    }

    /// Goes to a saved state.
    pub fn restore(&mut self, state: &State) {
        self.simulation.state_mut().clone_from(state);
        self.simulation.take_commands(&mut self.commands);
    }

    /// How the run began.
    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    /// The rules of the driver's world.
    pub fn rules(&self) -> Rules {
        self.simulation.streamer().world().rules()
    }

    /// The state.
    #[inline]
    pub fn state(&self) -> &State {
        self.simulation.state()
    }

    /// The simulation.
    #[inline]
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The simulation, for commands, and for queries that may have to load more of its world. Observers see the
    /// commands with the next tick.
    #[inline]
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// Ends the run, and gives its simulation back.
    pub fn into_simulation(mut self) -> Simulation {
        self.simulation.forget_commands();
        self.simulation
    }

    /// Runs until the source has no more frames or an observer stops it.
    ///
    /// # Errors
    /// The first error of the source, the simulation or an observer.
    pub fn run(&mut self, source: &mut dyn InputSource, observers: &mut [&mut dyn Observer]) -> Result<(), RunError> {
        let mut frames = vec![InputFrame::IDLE; self.state().players.len()];
        let mut flow = self.begin(observers)?;
        while flow == Flow::Continue && source.next(&mut self.simulation, &mut frames)? == Flow::Continue {
            flow = self.step(&frames, observers)?;
            for frame in &mut frames {
                frame.events.clear();
                *frame = InputFrame { events: std::mem::take(&mut frame.events), ..InputFrame::IDLE };
            }
        }
        Ok(())
    }

    /// Shows observers the state as it is. Those who go a [`step`](Self::step) at a time call this first.
    ///
    /// # Errors
    /// The first error of an observer.
    pub fn begin(&mut self, observers: &mut [&mut dyn Observer]) -> Result<Flow, RunError> {
        tell(observers, |observer| observer.begin(&mut self.simulation))
    }

    /// Carries out the commands of `inputs`, and then takes a [`step`](Self::step) with its frames.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    #[inline]
    pub fn play(&mut self, inputs: &TickInputs, observers: &mut [&mut dyn Observer]) -> Result<Flow, RunError> {
        inputs.apply_commands(&mut self.simulation)?;
        self.step(&inputs.frames, observers)
    }

    /// Simulates one tick from a frame for each player, and shows it to all observers, in order.
    ///
    /// # Errors
    /// If the world cannot be read, which leaves the state untouched, or the first error of an observer.
    #[inline]
    pub fn step(&mut self, inputs: &[InputFrame], observers: &mut [&mut dyn Observer]) -> Result<Flow, RunError> {
        if observers.is_empty() {
            self.simulation.step(inputs)?;
            self.simulation.take_commands(&mut self.commands);
            return Ok(Flow::Continue);
        }
        self.before.clone_from(self.simulation.state());
        let number = self.before.tick.saturating_add(1);
        if observers.iter().any(|observer| observer.wants_probes(number)) {
            self.simulation.step_probed(inputs, &mut self.probes)?;
        } else {
            self.probes.clear();
            self.simulation.step(inputs)?;
        }
        self.simulation.take_commands(&mut self.commands);
        let mut tick = Tick {
            simulation: &mut self.simulation,
            commands: &self.commands,
            before: &self.before,
            inputs,
            probes: &self.probes,
        };
        tell(observers, |observer| observer.observe(&mut tick))
    }
}

#[inline]
fn tell(
    observers: &mut [&mut dyn Observer],
    mut news: impl FnMut(&mut dyn Observer) -> Result<Flow, RunError>,
) -> Result<Flow, RunError> {
    let mut flow = Flow::Continue;
    for observer in observers {
        if news(*observer)? == Flow::Stop {
            flow = Flow::Stop;
        }
    }
    Ok(flow)
}
