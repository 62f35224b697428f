//! What the inputs of a run do under other rules than its own.

use std::fmt;

use anyhow::Result;
use doorstep_lab::audit::{Finding, Watch};
use doorstep_lab::replay::{Driver, FieldDifference, RunError, distance_apart, state_differences};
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
        for tick in 0..=run.recording.ticks() {
            if tick > 0 {
                one.step(run.recording.inputs(tick), &mut [])?;
                other.step(run.recording.inputs(tick), &mut [])?;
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

/// What `mended` makes of a run that breaks an invariant under the game's own rules.
pub struct UnderMended {
    /// The first invariant that the same inputs break there.
    finding: Option<Finding>,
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
            Ok(Self { finding: watch.finish()?, end_distance: Gap::measure(run, [&run.world, &mended])?.end })
        };
        play().map(Some).map_err(|error| runs::failed(&run.name, error))
    }
}

impl fmt::Display for UnderMended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("The game itself does this, since these are its own rules. ")?;
        match &self.finding {
            Some(finding) => write!(f, "Under `mended` the body does not get away either: {finding}"),
            None => write!(
                f,
                "Under `mended` the body gets away: the same inputs break no invariant, and end {} from where these do.",
                length(self.end_distance)
            ),
        }
    }
}

/// A run's broken invariant, if any, as a JSON list.
pub fn findings_json(finding: Option<&Finding>, under_mended: Option<&UnderMended>) -> Value {
    let entries = finding.into_iter().map(|finding| {
        let mut entry = crate::json::finding(finding);
        if let Some(under_mended) = under_mended {
            entry["in_the_game"] = true.into();
            entry["mended_gets_away"] = under_mended.finding.is_none().into();
        }
        entry
    });
    entries.collect()
}
