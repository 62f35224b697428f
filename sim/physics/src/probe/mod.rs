//! Typed diagnostic events, and the sink that they go to. Probes never change a result.

mod event;
mod rule;

pub use event::{CollisionPath, Event, Meeting, Verdict};
pub use rule::{Rule, RulesFired};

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
    /// Whether it wants any event. If it does, tests whose answer is known are made all the same, to be shown.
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
