//! Holds a run against what a recording says of it.

use std::fmt;

use doorstep_physics::rules::Rules;
use doorstep_physics::stream::Simulation;
use doorstep_physics::tick::{StateHash, StatePart};

use super::recording::{Check, Checker};
use super::{Flow, Observer, Recording, RunError, Tick, TickReader};

/// Where two runs first differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The first tick whose state differs.
    pub tick: u32,
    /// The parts of the state that do.
    pub parts: Vec<StatePart>,
    /// The rules of the two: for a replay, the recording's and then those that it was replayed under.
    pub rules: [Rules; 2],
}

impl Divergence {
    /// The divergence in the parts whose bits are set, if any are.
    #[inline]
    pub(super) fn in_parts(tick: u32, bits: u16, rules: [Rules; 2]) -> Option<Self> {
        let parts = StatePart::ALL.iter().enumerate().filter(|(index, _)| bits >> index & 1 == 1);
        (bits != 0).then(|| Self { tick, parts: parts.map(|(_, &part)| part).collect(), rules })
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self.parts.iter().map(|part| part.name()).collect();
        write!(f, "tick {}, in {}", self.tick, parts.join(", "))?;
        match self.rules {
            [first, second] if first != second => write!(f, " (rules {first} against {second})"),
            _ => Ok(()),
        }
    }
}

/// A bit for each part in which two hashes differ.
pub(super) fn differing_parts(first: &StateHash, second: &StateHash) -> u16 {
    let pairs = first.parts().iter().zip(second.parts()).enumerate();
    pairs.fold(0, |bits, (index, (first, second))| bits | u16::from(first != second) << index)
}

/// An observer that finds the first tick at which a run differs from a recording. It never stops the run.
pub struct Verifier<'r> {
    recording: &'r Recording,
    reader: TickReader,
    /// The rules of the run.
    rules: Rules,
    checker: Checker,
    /// The first stored state that the run has not come to.
    next_stored: usize,
    divergence: Option<Divergence>,
}

impl<'r> Verifier<'r> {
    /// A verifier of `recording`, which must see the run [begin](Observer::begin).
    pub fn new(recording: &'r Recording) -> Self {
        Self {
            recording,
            reader: recording.source(),
            rules: recording.rules(),
            checker: Checker::default(),
            next_stored: 0,
            divergence: None,
        }
    }

    /// The first difference so far.
    pub fn divergence(&self) -> Option<&Divergence> {
        self.divergence.as_ref()
    }

    /// A stored state has the last word, since it can miss nothing.
    #[inline]
    fn compare(&mut self, tick: u32, hash: &StateHash, checks: Option<(Check, Check)>) {
        let bits = match self.recording.stored.get(self.next_stored).filter(|stored| stored.tick == tick) {
            Some(stored) => {
                self.next_stored += 1;
                differing_parts(&stored.hash, hash)
            }
            None => checks.map_or(0, |(ours, theirs)| ours.differing_parts(theirs)),
        };
        self.divergence = Divergence::in_parts(tick, bits, [self.recording.rules(), self.rules]);
    }
}

impl Observer for Verifier<'_> {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        let state = simulation.state();
        self.rules = simulation.streamer().world().rules();
        self.checker = Checker::starting_at(state);
        self.next_stored = self.recording.stored.partition_point(|stored| stored.tick < state.tick);
        self.compare(state.tick, &state.hash(), None);
        Ok(Flow::Continue)
    }

    #[inline]
    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        if self.divergence.is_none() {
            let hash = tick.state().hash();
            let check = self.checker.check(tick, &hash);
            let recorded = self.reader.tick(tick.state().tick)?.map(|&(_, recorded)| recorded);
            self.compare(tick.state().tick, &hash, Some(check).zip(recorded));
        }
        Ok(Flow::Continue)
    }
}
