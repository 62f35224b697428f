//! What the inputs of a run do under other rules than its own.

use std::fmt;

use anyhow::Result;
use doorstep_replay::{FieldDifference, distance_apart, state_differences};
use doorstep_sim::audit::{Finding, NearTrap, Watch};
use doorstep_sim::replay::{Driver, RunError};
use doorstep_sim::{Fx, Rules};
use serde::Serialize;

use crate::differences::{self, length};
use crate::json::{self, FindingJson, NearTrapJson, Text};
use crate::runs::{self, OpenRun};
use crate::worlds::OpenWorld;

/// How far apart the same inputs take the bodies under two sets of rules.
pub struct Gap {
    rules: [Rules; 2],
    /// The first tick whose states differ, and how.
    first: Option<(u32, Vec<FieldDifference>)>,
    /// The greatest distance, and the first tick that has it.
    widest: (Fx, u32),
    end: Fx,
}

impl Gap {
    /// The gap between a recording's own rules and the rules that it was opened under, unless they are the same.
    pub fn of_replay(run: &OpenRun) -> Result<Option<Self>> {
        if run.world.rules() == run.recording.rules() {
            return Ok(None);
        }
        let own = run.world.under(run.recording.rules())?;
        Self::measure(run, [&own, &run.world]).map(Some).map_err(|error| runs::failed(&run.name, error))
    }

    fn measure(run: &OpenRun, worlds: [&OpenWorld; 2]) -> Result<Self, RunError> {
        let start = |world: &OpenWorld| Driver::new(world.source.clone(), run.recording.opening());
        let (mut one, mut other) = (start(worlds[0])?, start(worlds[1])?);
        let mut gap = Self { rules: worlds.map(OpenWorld::rules), first: None, widest: (Fx::ZERO, 0), end: Fx::ZERO };
        let mut reader = run.recording.source();
        for tick in 0..=run.recording.ticks() {
            if tick > 0 {
                let Some(inputs) = reader.inputs(tick)? else { break };
                one.play(inputs, &mut [])?;
                other.play(inputs, &mut [])?;
            }
            if gap.first.is_none() && one.state() != other.state() {
                gap.first = Some((tick, state_differences(one.state(), other.state())));
            }
            gap.end = distance_apart(one.state(), other.state());
            if gap.end > gap.widest.0 {
                gap.widest = (gap.end, tick);
            }
        }
        Ok(gap)
    }

    /// Indented lines that say from which tick and by how much. There are none if the rules agree.
    pub fn lines(&self) -> Vec<String> {
        let Self { rules: [own, other], first: Some((tick, fields)), widest: (widest, when), end } = self else {
            return Vec::new();
        };
        let mut lines = vec![format!("  at tick {tick}, rules {own} against {other}:")];
        lines.extend(differences::lines(fields));
        lines.push(if *widest == Fx::ZERO {
            "  every body takes the same path".into()
        } else {
            format!(
                "  it is up to {} off, at tick {when}, and ends {} from where it did",
                length(*widest),
                length(*end)
            )
        });
        lines
    }

    /// The gap as JSON.
    pub fn json(&self) -> GapJson {
        GapJson {
            recorded: Text(self.rules[0]),
            replayed: Text(self.rules[1]),
            tick: self.first.as_ref().map(|&(tick, _)| tick),
            max_distance: self.widest.0.to_f64(),
            max_distance_tick: self.widest.1,
            end_distance: self.end.to_f64(),
        }
    }
}

/// A [`Gap`] in JSON. Distances are in metres.
#[derive(Serialize)]
pub struct GapJson {
    recorded: Text<Rules>,
    replayed: Text<Rules>,
    /// The first tick whose states differ.
    tick: Option<u32>,
    max_distance: f64,
    max_distance_tick: u32,
    end_distance: f64,
}

/// What the invariants made of a run, in JSON. Each list has at most one entry.
#[derive(Serialize)]
pub struct ChecksJson {
    findings: Vec<Judged<FindingJson>>,
    near_traps: Vec<Judged<NearTrapJson>>,
}

#[derive(Serialize)]
struct Judged<T> {
    #[serde(flatten)]
    entry: T,
    /// Only a run under the game's own rules has these fields.
    #[serde(flatten)]
    under_mended: Option<UnderMendedJson>,
}

#[derive(Clone, Copy, Serialize)]
struct UnderMendedJson {
    in_the_game: bool,
    mended_gets_away: bool,
}

impl ChecksJson {
    /// A run's finding and near-trap, with what `mended` makes of them.
    pub fn new(finding: Option<&Finding>, near_trap: Option<&NearTrap>, under_mended: Option<&UnderMended>) -> Self {
        let under_mended = under_mended.map(|mended| UnderMendedJson {
            in_the_game: true,
            mended_gets_away: mended.finding.is_none() && mended.near_trap.is_none(),
        });
        Self {
            findings: Vec::from_iter(finding.map(|it| Judged { entry: json::finding(it), under_mended })),
            near_traps: Vec::from_iter(near_trap.map(|it| Judged { entry: json::near_trap(it), under_mended })),
        }
    }
}

/// What `mended` makes of a run that breaks an invariant, or ends in a near-trap, under the game's own rules.
pub struct UnderMended {
    /// The first invariant that the same inputs break there.
    finding: Option<Finding>,
    near_trap: Option<NearTrap>,
    /// How far from the run's own end they end.
    end_distance: Fx,
}

impl UnderMended {
    /// Plays the run's inputs under `mended`, if its rules are the game's own.
    pub fn of(run: &OpenRun) -> Result<Option<Self>> {
        if !run.world.rules().is_original() {
            return Ok(None);
        }
        let mended = run.world.under(Rules::MENDED)?;
        let play = || {
            let mut watch = Watch::new(mended.source.clone());
            run.recording.replay(mended.source.clone(), &mut [&mut watch])?;
            let (finding, near_trap) = watch.conclude()?;
            Ok(Self { finding, near_trap, end_distance: Gap::measure(run, [&run.world, &mended])?.end })
        };
        play().map(Some).map_err(|error| runs::failed(&run.name, error))
    }
}

impl fmt::Display for UnderMended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("The game itself does this, since these are its own rules. Under `mended` the body ")?;
        match (&self.finding, &self.near_trap) {
            (Some(finding), _) => write!(f, "does not get away either: {finding}"),
            (None, Some(near_trap)) => write!(f, "is in a {near_trap}."),
            (None, None) => write!(
                f,
                "gets away: the same inputs break no invariant, and end {} from where these do.",
                length(self.end_distance)
            ),
        }
    }
}
