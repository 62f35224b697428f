//! Typed diagnostic events, and the sink that they go to. Probes never change a result.

mod event;
mod rule;

pub use event::{CollisionPath, Event, Meeting};
pub use rule::{Rule, RulesFired};

use crate::math::Vec3;
pub use crate::verdict::Verdict;

/// An event, and whose it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probe {
    /// The number of the player whose body was moving.
    pub body: u32,
    /// What happened.
    pub event: Event,
}

/// Where events go. The physics is compiled once for each sink, so with [`Quiet`] no trace of them is left.
pub(crate) trait Sink {
    /// Whether it wants any event. If it does, even tests whose answer is known are made, so that it sees them.
    const LISTENS: bool;

    /// Takes the event that `event` builds, if this sink wants any.
    fn emit(&mut self, event: impl FnOnce() -> Event);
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

/// What a move tells of itself: its events, and which rules acted. The physics only writes to it.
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

    #[inline]
    pub fn rules_fired(&self) -> RulesFired {
        self.fired
    }
}
