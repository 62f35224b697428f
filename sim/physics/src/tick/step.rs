//! The step from one tick to the next.

use super::crowd::Crowd;
use super::doors::finish_closing;
use super::player::Turn;
use super::{BodySpec, InputFrame, Player, Report, SpecError, Start, State};
use crate::math::Vec3;
use crate::probe::{Probe, Quiet, Sink};
use crate::transition::Body;
use crate::world::{
    Argument, CellId, CellLookup, Entities, LOOKAHEAD, LandblockId, NotLoaded, Position, World, prefetch,
};

/// With this many players, what they need no longer stays in the processor's cache from one tick to the next.
const LARGE_CROWD: usize = 512;

/// Why a step was not taken, or a player not added. The state is then untouched.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StepError {
    /// Insert these landblocks into the world and try again. More may then be asked for.
    #[error("landblocks {0:?} are not loaded")]
    Missing(Vec<LandblockId>),
    /// Insert the MotionTable with this id into the world and try again.
    #[error("MotionTable 0x{0:08X} is not loaded")]
    MissingMotionTable(u32),
    /// A body needs a cell that could not be read.
    #[error("cell {0} could not be read")]
    Broken(CellId),
    /// The body is outside the limits.
    #[error(transparent)]
    Spec(#[from] SpecError),
    /// The spawn names a cell that the world does not have.
    #[error("cell {0} is not in this world")]
    NoCell(CellId),
    /// No cell holds the spawn, or there is no room for the body near it.
    #[error("no cell has room for a body at {0}")]
    NoRoom(Position),
    /// An argument of a query is outside its limits.
    #[error(transparent)]
    Invalid(Argument),
}

/// Advances states. It holds only working memory, so that a tick allocates nothing once warm, and no result depends on it.
#[derive(Clone, Debug, Default)]
pub struct Stepper {
    /// The state as it was, to go back to if the world lacks something.
    undo: State,
    crowd: Crowd,
    reports: Vec<Report>,
    /// The reports of the step under way, which replace `reports` only if it is taken.
    drafts: Vec<Report>,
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
        let absent = |position| Player { present: false, ..Player::new(spec, Body::at(position)) };
        state.players.push(match start {
            Start::Body(body) => Player::new(spec, body),
            Start::Spawn(at) => absent(at),
            Start::Absent => absent(Position::new(CellId(0), Vec3::ZERO)),
        });
        let Start::Spawn(at) = start else { return Ok(number) };
        self.crowd.survey(state, world.rules());
        let mut report = Report::default();
        let asked = world.ask(|view| {
            let entities_before = &Entities::default();
            Turn {
                view,
                state,
                entities_before,
                crowd: &mut self.crowd,
                sink: &mut Quiet,
                number,
                report: &mut report,
            }
            .place(&at);
            match report.placed {
                Some(true) => Ok(number),
                _ if view.cell(at.cell).is_some() => Err(StepError::NoRoom(at)),
                _ => Err(StepError::NoCell(at.cell)),
            }
        });
        let added = asked.unwrap_or_else(|lack| Err(StepError::of_lacks(world, &[lack])));
        added.inspect_err(|_| state.players.truncate(number as usize))
    }

    /// Advances `state` by 1/30 s. Players move in order of number, and one without an input frame is idle.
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
    #[doc(hidden)]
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

    /// What happened to each player in the last step that was taken. A step that fails leaves them as they were.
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
        self.crowd.survey(state, world.rules());
        self.lacks.clear();
        self.drafts.clear();
        self.drafts.resize(state.players.len(), Report::default());
        if !state.entities.closing.is_empty() {
            self.lacks.extend(world.ask(|view| finish_closing(view, state)).err());
        }
        let (idle, entities_before) = (InputFrame::IDLE, &self.undo.entities);
        for (report, number) in self.drafts.iter_mut().zip(0..) {
            if state.players.len() >= LARGE_CROWD {
                let (waiting, later) = (&state.players[number as usize..], number as usize + LOOKAHEAD);
                world.prefetch(|turns| Some(&waiting.get(turns)?.body.position));
                state.players.get(later).into_iter().for_each(prefetch);
                inputs.get(later).into_iter().for_each(prefetch);
            }
            let input = inputs.get(number as usize).unwrap_or(&idle);
            let asked = world.ask(|view| {
                Turn { view, state, entities_before, crowd: &mut self.crowd, sink, number, report }.play(input)
            });
            self.lacks.extend(asked.err());
            after_turn(number, sink);
        }
        if self.lacks.is_empty() {
            state.tick = state.tick.saturating_add(1);
            // The two lists take turns, so the first step makes room in both.
            self.reports.resize(state.players.len(), Report::default());
            std::mem::swap(&mut self.reports, &mut self.drafts);
            return Ok(());
        }
        std::mem::swap(state, &mut self.undo);
        Err(StepError::of_lacks(world, &self.lacks))
    }
}

impl StepError {
    /// Missing landblocks come first, since without them a body may have strayed to a broken cell that it never needs.
    pub(crate) fn of_lacks(world: &World, lacks: &[NotLoaded]) -> Self {
        let (mut missing, mut broken) = (Vec::new(), None);
        for &lack in lacks {
            match lack {
                NotLoaded::MotionTable(id) => return Self::MissingMotionTable(id),
                NotLoaded::Landblock(id) => missing.extend(world.missing(id)),
                NotLoaded::Broken(cell) => broken = broken.or(Some(cell)),
                NotLoaded::Invalid(argument) => return Self::Invalid(argument),
            }
        }
        missing.sort_unstable();
        missing.dedup();
        match broken {
            Some(cell) if missing.is_empty() => Self::Broken(cell),
            _ => Self::Missing(missing),
        }
    }
}
