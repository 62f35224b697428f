//! Runs a script's players side by side.

use std::fmt;

use doorstep_physics::stream::{Simulation, printable};
use doorstep_physics::tick::InputFrame;

use super::Script;
use super::actor::{Actor, Cue};
use super::travel::Guide;
use doorstep_replay::{Captions, Flow, InputSource, MAX_TICKS, RunError};

/// An expectation that did not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The script's line.
    pub line: usize,
    /// The first tick at which that line failed.
    pub tick: u32,
    /// Whose line it is.
    pub player: usize,
    /// The condition.
    pub expected: String,
    /// What was so instead.
    pub actual: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, tick, expected, actual, .. } = self;
        write!(f, "line {line}: at tick {tick}, expected {}, but {}", printable(expected), printable(actual))
    }
}

/// The input source that plays a script. A failed expectation is noted, and the script goes on.
#[derive(Clone)]
pub struct Runner<'s> {
    script: &'s Script,
    actors: Vec<Actor<'s>>,
    failures: Vec<Failure>,
    guide: Guide,
}

impl<'s> Runner<'s> {
    /// Plays every player of the script.
    pub fn new(script: &'s Script) -> Self {
        let actors = script.roles.iter().enumerate().map(|(player, role)| Actor::new(role, player));
        Self { script, actors: actors.collect(), failures: Vec::new(), guide: Guide::default() }
    }

    /// Plays the script's first player alone, as number `player` of a simulation that has others too.
    pub fn as_player(script: &'s Script, player: usize) -> Self {
        let actors = script.roles.iter().take(1).map(|role| Actor::new(role, player));
        Self { script, actors: actors.collect(), failures: Vec::new(), guide: Guide::default() }
    }

    /// Whether every player has come to the end of its steps.
    pub fn is_done(&self) -> bool {
        self.actors.iter().all(|actor| actor.cue == Cue::Done)
    }

    /// The names of its players, and the notes on the marks so far.
    pub fn captions(&self) -> Captions {
        let mut captions = Captions::default();
        for (part, actor) in self.actors.iter().enumerate() {
            let player = actor.player as u32;
            captions.set_name(player, self.script.name_of(part).unwrap_or_default());
            actor.notes.iter().for_each(|&(tick, note)| captions.set_note(tick, player, note));
        }
        captions
    }

    /// The lines that have failed so far, once each.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }
}

impl InputSource for Runner<'_> {
    fn next(&mut self, simulation: &mut Simulation, frames: &mut [InputFrame]) -> Result<Flow, RunError> {
        let script = self.script;
        let placed = |actor: &Actor<'_>, error| match error {
            RunError::Entity(cause) => script.fault(actor.line, cause).into(),
            other => other,
        };
        if self.actors.iter().any(|actor| actor.player >= frames.len().min(simulation.state().players.len())) {
            return Err(script.fault(0, "the simulation has fewer players than the script").into());
        }
        for actor in &mut self.actors {
            actor.watch(simulation, &mut self.failures).map_err(|error| placed(actor, error))?;
        }
        loop {
            for actor in self.actors.iter_mut().filter(|actor| actor.cue == Cue::Ready) {
                while matches!(actor.cue, Cue::Ready | Cue::Lost) {
                    if actor.cue == Cue::Lost {
                        self.guide.lead(actor, simulation, &mut self.failures).map_err(|error| placed(actor, error))?;
                    }
                    actor.cue = actor.act(simulation, &mut self.failures).map_err(|error| placed(actor, error))?;
                }
            }
            // A `sync` is over as soon as nobody is still on the way to one.
            let cues = || self.actors.iter().map(|actor| actor.cue);
            if cues().any(|cue| matches!(cue, Cue::Play(_))) {
                break;
            } else if cues().all(|cue| cue == Cue::Done) {
                return Ok(Flow::Stop);
            }
            self.actors.iter_mut().filter(|actor| actor.cue == Cue::Sync).for_each(|actor| actor.cue = Cue::Ready);
        }
        for actor in &mut self.actors {
            if let Cue::Play(held) = actor.cue {
                if simulation.state().tick >= MAX_TICKS {
                    return Err(script
                        .fault(actor.line, format_args!("a script lasts at most {MAX_TICKS} ticks"))
                        .into());
                }
                actor.play(held, simulation.state(), &mut frames[actor.player]);
                actor.cue = Cue::Ready;
            }
        }
        Ok(Flow::Continue)
    }
}
