//! What the inputs of a run do under other rules than its own.

use std::fmt;

use anyhow::Result;
use doorstep_audit::NearTrap;
use doorstep_replay::{FieldDifference, distance_apart, state_differences};
use doorstep_sim::audit::{Finding, Watch};
use doorstep_sim::replay::{Driver, RunError};
use doorstep_sim::{Fx, Rules};
use serde_json::{Value, json};

use crate::differences::{self, length};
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
    /// That between a recording's own rules and those that it was opened under, unless they are the same.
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

    /// The same as JSON.
    pub fn json(&self) -> Value {
        json!({
            "recorded": self.rules[0].to_string(),
            "replayed": self.rules[1].to_string(),
            "tick": self.first.as_ref().map(|(tick, _)| tick),
            "max_distance": self.widest.0.to_f64(),
            "max_distance_tick": self.widest.1,
            "end_distance": self.end.to_f64(),
        })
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

    /// A JSON list of a run's finding or near-trap, if it has one, with what `mended` makes of that.
    pub fn listed(entry: Option<Value>, under_mended: Option<&Self>) -> Value {
        let Some(mut entry) = entry else { return json!([]) };
        if let Some(Self { finding, near_trap, .. }) = under_mended {
            entry["in_the_game"] = true.into();
            entry["mended_gets_away"] = (finding.is_none() && near_trap.is_none()).into();
        }
        json!([entry])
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
