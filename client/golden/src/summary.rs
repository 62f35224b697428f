//! What is said of a whole suite, as text and as JSON: the runs that changed, grouped by their likely cause.

use std::cmp::Reverse;
use std::fmt;
use std::path::PathBuf;

use doorstep_formats::counted;
use doorstep_io::differences::length;
use doorstep_io::output::printable;
use doorstep_sim::Fx;
use serde::Serialize;

use crate::causes::{self, Evidence};
use crate::change::Change;
use crate::golden::Golden;
use crate::outcome::Outcome;

/// Only this many runs of a group are told in detail. The others get a line each.
const MAX_DETAILED: usize = 3;

/// How one run came out.
#[derive(Clone, Debug, Default, Serialize)]
pub struct RunReport {
    name: String,
    /// Whether the run differs from what was accepted. One that cannot be played does.
    changed: bool,
    /// Whether the run could be played to its end.
    played: bool,
    /// What accepting the run does not cure: an error, failed expectations, and a broken invariant.
    pub faults: Vec<String>,
    /// What is worth knowing, and no fault.
    note: Option<String>,
    /// Whether the run has a baseline in today's format that belongs to its snapshot.
    has_baseline: bool,
    /// Whether accepting the run would make a recording anew.
    #[serde(skip)]
    pub takes_force: bool,
    /// How the run has changed, if it could be played.
    #[serde(flatten)]
    pub change: Option<Change>,
    #[serde(skip)]
    evidence: Evidence,
}

impl RunReport {
    pub(crate) fn of(golden: &Golden, outcome: &Outcome, change: Option<Change>, has_baseline: bool) -> Self {
        let first = change.as_ref().and_then(|change| change.divergence.as_ref());
        let situations = first.into_iter().flat_map(|first| first.then.iter().chain(&first.now));
        let mut evidence = Evidence {
            suspect: situations.flat_map(|situation| situation.features()).collect(),
            cleared: outcome.baseline.features_before(change.as_ref().map_or(u32::MAX, |it| it.tick.unwrap_or(0))),
        };
        if let Some(first) = first.filter(|_| evidence.suspect.is_empty()) {
            evidence.suspect = first.fields.iter().map(|part| format!("`{part}` differs")).collect();
        }
        Self {
            name: printable(&golden.name),
            changed: change.is_some(),
            played: true,
            faults: outcome.faults.clone(),
            note: (!outcome.notes.is_empty()).then(|| outcome.notes.join("; ")),
            has_baseline,
            takes_force: outcome.outdated_recording().is_some(),
            change,
            evidence,
        }
    }

    pub(crate) fn of_error(golden: &Golden, error: &anyhow::Error) -> Self {
        let faults = vec![printable(&format!("{error:#}"))];
        Self { name: printable(&golden.name), changed: true, faults, ..Self::default() }
    }

    fn max_distance(&self) -> Option<Fx> {
        self.change.as_ref()?.max_distance.filter(|&distance| distance > Fx::ZERO)
    }

    /// The reason that the run has changed for, if that takes no comparison with other runs.
    fn plain_cause(&self) -> Option<&'static str> {
        Some(match &self.change {
            None if self.played => return None,
            None => "cannot be played",
            Some(change) if change.new => "no snapshot yet",
            Some(change) if change.caused_by_rules => "changed by the newer rules",
            Some(change) if change.same_states => "only the world has changed",
            Some(change) if !change.renumbered.is_empty() => "cells were renumbered",
            Some(_) if self.evidence.suspect.is_empty() => "changed, and no first tick is known to differ",
            Some(_) => return None,
        })
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, indent: &str, in_detail: bool) -> fmt::Result {
        let name = &self.name;
        self.note.iter().try_for_each(|note| writeln!(f, "{indent}{name}: {note}"))?;
        if let Some(change) = &self.change {
            writeln!(f, "{indent}{name}: {change}")?;
            change.details().iter().filter(|_| in_detail).try_for_each(|line| writeln!(f, "{indent}  {line}"))?;
        }
        self.faults.iter().try_for_each(|fault| writeln!(f, "{indent}{name}: {fault}"))
    }
}

/// Runs that may have changed for one reason.
#[derive(Clone, Debug, Serialize)]
struct Group {
    cause: String,
    /// The names of the runs. The runs that say most come first: a failed expectation, and then an early difference.
    runs: Vec<String>,
    #[serde(skip)]
    indices: Vec<usize>,
}

/// How a suite came out. As text it ends with the count of changed runs, and no line break.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// Whether the suite passes.
    pub ok: bool,
    /// How many runs differ from what was accepted, or cannot be played.
    pub changed: usize,
    /// Every run, in order of name.
    pub runs: Vec<RunReport>,
    /// The changed runs, the largest group first.
    groups: Vec<Group>,
    /// The snapshots and baselines whose run is gone.
    pub stale: Vec<String>,
}

impl Summary {
    /// The summary of a suite with these runs and [orphans](crate::Suite::orphans).
    pub fn new(runs: Vec<RunReport>, orphans: &[PathBuf]) -> Self {
        let changed = runs.iter().filter(|run| run.changed).count();
        let ok = changed == 0 && orphans.is_empty() && runs.iter().all(|run| run.faults.is_empty());
        let stale = orphans.iter().map(|path| printable(&path.display().to_string())).collect();
        Self { ok, changed, groups: group(&runs), runs, stale }
    }

    /// Whether any run has a fault that accepting it does not cure.
    pub fn has_faults(&self) -> bool {
        self.runs.iter().any(|run| !run.faults.is_empty())
    }
}

fn group(runs: &[RunReport]) -> Vec<Group> {
    let mut found: Vec<(String, Vec<usize>)> = Vec::new();
    let mut evidence: Vec<_> = runs.iter().map(|run| run.evidence.clone()).collect();
    for (index, cause) in runs.iter().enumerate().filter_map(|(index, run)| Some((index, run.plain_cause()?))) {
        evidence[index].suspect.clear();
        match found.iter_mut().find(|(known, _)| known == cause) {
            Some((_, indices)) => indices.push(index),
            None => found.push((cause.into(), vec![index])),
        }
    }
    let causes = causes::group(&evidence).into_iter();
    found.extend(causes.map(|cause| (format!("first different when {}", cause.features.join(" and ")), cause.runs)));
    found.sort_by_key(|(_, indices)| Reverse(indices.len()));
    let groups = found.into_iter().map(|(cause, mut indices)| {
        let first_tick = |run: &RunReport| run.change.as_ref().and_then(|change| change.tick);
        indices.sort_by_key(|&index| {
            let run = &runs[index];
            (run.faults.is_empty(), run.max_distance().is_none(), first_tick(run))
        });
        Group { cause, runs: indices.iter().map(|&index| runs[index].name.clone()).collect(), indices }
    });
    groups.collect()
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.runs.iter().filter(|run| !run.changed).try_for_each(|run| run.write(f, "", false))?;
        for Group { cause, indices, .. } in &self.groups {
            writeln!(f, "{}, {cause}:", counted(indices.len() as u64, "run"))?;
            for (rank, &index) in indices.iter().enumerate() {
                self.runs[index].write(f, "  ", rank < MAX_DETAILED)?;
            }
        }
        self.stale.iter().try_for_each(|path| writeln!(f, "{path}: its run is gone"))?;
        // The list above may be long, so the likeliest cause is repeated where the eye comes to rest.
        if let Some(Group { cause, indices, .. }) = self.groups.first().filter(|_| self.changed > MAX_DETAILED) {
            writeln!(f, "the largest group has {}, {cause}", counted(indices.len() as u64, "run"))?;
        }
        write!(f, "{} of {} golden runs changed", self.changed, self.runs.len())?;
        match self.runs.iter().filter_map(RunReport::max_distance).max() {
            Some(distance) => write!(f, ", by up to {}", length(distance)),
            None => Ok(()),
        }
    }
}
