//! Runs a script's players side by side.

use std::fmt;

use doorstep_physics::stream::{Simulation, printable};
use doorstep_physics::tick::InputFrame;

use super::Script;
use super::player_runner::{PlayerRunner, Status};
use super::travel::Planner;
use doorstep_replay::{Captions, Flow, InputSource, MAX_TICKS, RunError};

/// An expectation that did not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The script's line.
    pub line: usize,
    /// The first tick at which that line failed.
    pub tick: u32,
    /// The player whose line holds the expectation.
    pub player: usize,
    /// The condition that was expected to hold.
    pub expected: String,
    /// What was so instead.
    pub actual: String,
}

impl Failure {
    /// Adds the failure to a list that is in order of line and player, unless that line has failed for that player
    /// before.
    fn add_to(self, failures: &mut Vec<Self>) {
        if let Err(index) = failures.binary_search_by_key(&(self.line, self.player), |it| (it.line, it.player)) {
            failures.insert(index, self);
        }
    }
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
    runners: Vec<PlayerRunner<'s>>,
    failures: Vec<Failure>,
    planner: Planner,
}

impl<'s> Runner<'s> {
    /// Plays every player of the script.
    pub fn new(script: &'s Script) -> Self {
        let runners = script.players.iter().enumerate().map(|(player, part)| PlayerRunner::new(part, player));
        Self { script, runners: runners.collect(), failures: Vec::new(), planner: Planner::default() }
    }

    /// Plays the script's first player alone, as number `player` of a simulation that has others too.
    pub fn as_player(script: &'s Script, player: usize) -> Self {
        let runners = script.players.iter().take(1).map(|part| PlayerRunner::new(part, player));
        Self { script, runners: runners.collect(), failures: Vec::new(), planner: Planner::default() }
    }

    /// Whether every player has come to the end of its steps.
    pub fn is_done(&self) -> bool {
        self.runners.iter().all(|runner| runner.status == Status::Done)
    }

    /// The names of the script's players, and the notes on the marks so far.
    pub fn captions(&self) -> Captions {
        let mut captions = Captions::default();
        for (part, runner) in self.runners.iter().enumerate() {
            let player = runner.player as u32;
            captions.set_name(player, self.script.name_of(part).unwrap_or_default());
            runner.notes.iter().for_each(|&(tick, note)| captions.set_note(tick, player, note));
        }
        captions
    }

    /// How many lines of `expect` and `always` have been tested so far.
    pub fn expectations_tested(&self) -> usize {
        self.runners.iter().map(|runner| runner.tested.len()).sum()
    }

    /// The lines that have failed so far, once each.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }
}

impl InputSource for Runner<'_> {
    fn next(&mut self, simulation: &mut Simulation, frames: &mut [InputFrame]) -> Result<Flow, RunError> {
        let script = self.script;
        let placed = |runner: &PlayerRunner<'_>, error| match error {
            RunError::Object(cause) => script.error_on_line(runner.line, cause).into(),
            other => other,
        };
        if self.runners.iter().any(|runner| runner.player >= frames.len().min(simulation.state().players.len())) {
            return Err(script.error_on_line(0, "the simulation has fewer players than the script").into());
        }
        for runner in &mut self.runners {
            runner.test_always(simulation, &mut self.failures).map_err(|error| placed(runner, error))?;
        }
        self.planner.retain_travellers(|player| self.runners.iter().any(|it| it.player == player && it.routes > 0));
        let first = self.runners.first().map_or(0, |runner| runner.player);
        let name_of = |player: usize| script.name_of(player.checked_sub(first)?);
        loop {
            for runner in self.runners.iter_mut().filter(|runner| runner.status == Status::Ready) {
                while matches!(runner.status, Status::Ready | Status::NeedsRoute) {
                    if runner.status == Status::NeedsRoute {
                        let planned = self.planner.give_route(runner, simulation, &name_of);
                        let failure = planned.map_err(|error| placed(runner, error))?;
                        failure.into_iter().for_each(|failure| failure.add_to(&mut self.failures));
                    }
                    runner.status =
                        runner.advance(simulation, &mut self.failures).map_err(|error| placed(runner, error))?;
                }
            }
            // A `sync` is over as soon as nobody is still on the way to one.
            let statuses = || self.runners.iter().map(|runner| runner.status);
            if statuses().any(|status| matches!(status, Status::Play(_))) {
                break;
            } else if statuses().all(|status| status == Status::Done) {
                return Ok(Flow::Stop);
            }
            self.runners
                .iter_mut()
                .filter(|runner| runner.status == Status::Sync)
                .for_each(|runner| runner.status = Status::Ready);
        }
        for runner in &mut self.runners {
            if let Status::Play(held) = runner.status {
                if simulation.state().tick >= MAX_TICKS {
                    return Err(script
                        .error_on_line(runner.line, format_args!("a script lasts at most {MAX_TICKS} ticks"))
                        .into());
                }
                runner.play(held, simulation.state(), &mut frames[runner.player]);
                runner.status = Status::Ready;
            }
        }
        Ok(Flow::Continue)
    }
}
