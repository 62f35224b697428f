//! Looking into a move: the events that it reports, which never change its result, and experiments, which do.

mod event;
mod experiment;
mod rule;

pub use event::{CollisionPath, Event, Meeting};
pub use experiment::{Experiment, Step, Target};
pub use rule::{Rule, RulesFired};

use crate::math::{Fx, MOTION_MARGIN, Vec3};
use crate::tuning::Constant;
pub use crate::verdict::Verdict;
use crate::world::{CellRef, Obstacle};

/// An event, and whose it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probe {
    /// The number of the player whose body was moving, or the turn of another object.
    pub body: u32,
    /// What happened.
    pub event: Event,
}

/// Where events go. The physics is compiled once for each sink, so with [`Quiet`] no trace of them is left.
pub(crate) trait Sink {
    /// Whether the sink wants any event. If it does, even tests that cannot change the result are made, so that it sees
    /// them.
    const LISTENS: bool;

    /// Takes the event that `event` builds, if this sink wants any.
    fn emit(&mut self, event: impl FnOnce() -> Event);

    /// The experiment that alters the move, if there is one.
    #[inline(always)]
    fn experiment<'e>(&self) -> Option<&'e dyn Experiment>
    where
        Self: 'e,
    {
        None
    }

    /// The value of `constant`. Only an experiment gives another than the game's.
    #[inline(always)]
    fn constant(&self, constant: Constant) -> Fx {
        self.experiment().map_or(constant.value(), |experiment| experiment.constant(constant))
    }
}

impl Sink for &dyn Experiment {
    const LISTENS: bool = false;

    fn emit(&mut self, _: impl FnOnce() -> Event) {}

    fn experiment<'e>(&self) -> Option<&'e dyn Experiment>
    where
        Self: 'e,
    {
        Some(*self)
    }
}

/// The sink that wants nothing.
pub(crate) struct Quiet;

impl Sink for Quiet {
    const LISTENS: bool = false;

    #[inline(always)]
    fn emit(&mut self, _: impl FnOnce() -> Event) {}
}

impl Sink for Vec<Event> {
    const LISTENS: bool = true;

    fn emit(&mut self, event: impl FnOnce() -> Event) {
        self.push(event());
    }
}

/// A move's link to whoever looks into it: it takes the move's events, and passes its questions to any experiment.
pub(crate) struct Trace<'a, S> {
    sink: &'a mut S,
    fired: RulesFired,
}

impl<'a, S: Sink> Trace<'a, S> {
    #[inline]
    pub fn new(sink: &'a mut S) -> Self {
        Self { sink, fired: RulesFired::default() }
    }

    #[inline(always)]
    pub fn emit(&mut self, event: impl FnOnce() -> Event) {
        self.sink.emit(event);
    }

    /// Records that `rule` has acted, leaving the feet at `origin`.
    #[inline]
    pub fn acted(&mut self, rule: Rule, verdict: Verdict, origin: Vec3) {
        self.fired.insert(rule);
        self.emit(|| Event::Acted { rule, verdict, origin });
    }

    /// Whether even tests whose answer is known must be made: probes show them, and an experiment may change the answer.
    #[inline(always)]
    pub fn wants_every_test(&self) -> bool {
        S::LISTENS || self.sink.experiment().is_some()
    }

    /// Whether to carry out `step`. Only an experiment says no.
    #[inline(always)]
    pub fn does(&self, step: Step) -> bool {
        self.sink.experiment().is_none_or(|experiment| experiment.does(step))
    }

    /// The value of `constant`. Only an experiment gives another than the game's.
    #[inline(always)]
    pub fn constant(&self, constant: Constant) -> Fx {
        self.sink.constant(constant)
    }

    /// The `verdict` of `rule`. Only an experiment changes it.
    #[inline(always)]
    pub fn verdict(&self, rule: Rule, verdict: Verdict) -> Verdict {
        self.sink.experiment().map_or(verdict, |experiment| experiment.verdict(rule, verdict))
    }

    /// Whether a `motion` across the surface or the edge with `normal` is more than rounding. The game compares it with 0.
    #[inline(always)]
    pub fn exceeds_margin(&self, motion: Fx, normal: Vec3) -> bool {
        self.sink.experiment().map_or(motion > MOTION_MARGIN, |experiment| experiment.exceeds_margin(motion, normal))
    }

    /// The fixed obstacles to test in `cell`. Only an experiment gives others than those `registered` there.
    #[inline(always)]
    pub fn obstacles<'w>(&self, cell: &CellRef<'w>, registered: &'w [Obstacle]) -> &'w [Obstacle]
    where
        S: 'w,
    {
        self.sink.experiment().map_or(registered, |experiment| experiment.obstacles(cell, registered))
    }

    #[inline]
    pub fn rules_fired(&self) -> RulesFired {
        self.fired
    }
}
