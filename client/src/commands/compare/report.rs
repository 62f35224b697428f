//! What a comparison came to: a file for each group, and the account in words or JSON.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use doorstep_io::files;
use doorstep_io::output::escaped;
use doorstep_io::output::say;
use doorstep_physics::stream::printable;
use doorstep_tools::compare::{Example, Group, Tally};
use doorstep_tools::diagnose::counted;
use serde_json::{Value, json};

use super::args::Args;
use crate::commands::shared::accept::{Accepted, Finding, Verdict};
use crate::commands::shared::groups::{describe, field_names};

pub struct Report<'a> {
    tally: &'a Tally,
    entries: Vec<Entry>,
    /// Why the port was not asked every case.
    stopped: Option<String>,
    /// The suite that was written, and the number of its cases.
    saved: Option<(String, u64)>,
}

struct Entry {
    group: Group,
    /// The file of its simplest case.
    file: String,
    verdict: Verdict,
}

impl Entry {
    fn is_accepted(&self) -> bool {
        self.verdict == Verdict::Accepted
    }

    fn to_json(&self) -> Value {
        let Group { name, count, fields, rule, cause, example, .. } = &self.group;
        json!({
            "name": name,
            "count": count,
            "fields": field_names(fields),
            "rule": rule.map(|rule| rule.name()),
            "cause": cause,
            "case": self.file,
            "id": example.query.id,
            "evidence": example.details,
            "accepted": self.is_accepted(),
        })
    }
}

impl<'a> Report<'a> {
    /// Sorts the wrong answers into groups, and writes the simplest case of each.
    pub fn new(
        args: &Args,
        tally: &'a Tally,
        accepted: &Accepted,
        stopped: Option<String>,
        saved: Option<u64>,
    ) -> Result<Self> {
        let (groups, mut entries) = (tally.groups(), Vec::new());
        let findings: Vec<_> =
            groups.iter().map(|group| Finding { kind: &group.name, names: Vec::new(), count: group.count }).collect();
        for (verdict, group) in accepted.judge(&findings).into_iter().zip(groups) {
            let file = write_case(args, &group)?.display().to_string();
            entries.push(Entry { verdict, file, group });
        }
        entries.sort_by_key(Entry::is_accepted);
        let saved = args.save.as_ref().map(|path| path.display().to_string()).zip(saved);
        Ok(Self { tally, entries, stopped, saved })
    }

    pub fn is_ok(&self) -> bool {
        self.stopped.is_none() && self.entries.iter().all(Entry::is_accepted)
    }

    pub fn print(&self, as_json: bool) -> Result<()> {
        if as_json {
            return Ok(say(self.to_json())?);
        }
        if let Some((file, count)) = &self.saved {
            say(format_args!("{}: {}", printable(file), counted(*count, "case")))?;
        }
        if self.tally.cases > 0 {
            say(self.summary())?;
        }
        for entry @ Entry { group, file, verdict } in &self.entries {
            if entry.is_accepted() {
                say(format_args!("\n{}: {}, accepted", group.name, counted(group.count, "case")))?;
                continue;
            }
            say(describe(group, file))?;
            if let Verdict::OverLimit(most) = verdict {
                say(format_args!("  Only {most} are accepted."))?;
            }
        }
        Ok(())
    }

    fn summary(&self) -> String {
        let Tally { cases, agreed, too_close, .. } = *self.tally;
        let mut text = format!("{}: {agreed} agreed, {too_close} too close to call", counted(cases, "case"));
        if !self.entries.is_empty() {
            text += &format!(", {} in {}", cases - agreed - too_close, counted(self.entries.len() as u64, "group"));
        }
        let not_compared = field_names(&self.tally.not_compared());
        if !not_compared.is_empty() {
            text += &format!("\nNot compared, since no answer gave them: {}", not_compared.join(", "));
        }
        if let Some(reason) = &self.stopped {
            text += &format!("\nThe port was given up: {reason}");
        }
        text
    }

    fn to_json(&self) -> Value {
        json!({
            "ok": self.is_ok(),
            "cases": self.tally.cases,
            "agreed": self.tally.agreed,
            "too_close": self.tally.too_close,
            "groups": self.entries.iter().map(Entry::to_json).collect::<Value>(),
            "not_compared": field_names(&self.tally.not_compared()),
            "stopped": self.stopped,
            "saved": self.saved.as_ref().map(|(file, count)| json!({ "file": file, "cases": count })),
        })
    }
}

/// Replaces the case of an earlier run. If the name is that of any other file, the case gets a longer one.
fn write_case(args: &Args, group: &Group) -> Result<PathBuf> {
    let Example { query, ours, theirs, .. } = &group.example;
    let mut case = query.to_json();
    case["expect"] = ours.to_json();
    if let Some(theirs) = theirs {
        case["theirs"] = theirs.to_json();
    }
    let mut path = args.out.join(format!("{}.jsonl", group.name));
    let is_earlier_case = |path: &Path| {
        let old = fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
        let is_saved = args.save.as_ref().is_some_and(|saved| saved.canonicalize().ok() == path.canonicalize().ok());
        old.is_some_and(|old| old.get("expect").is_some()) && !is_saved && !files::is_input(path)
    };
    while path.exists() && !is_earlier_case(&path) {
        path.set_extension("again.jsonl");
    }
    files::write(&path, format!("{}\n", escaped(&case.to_string())), true)?;
    Ok(path)
}
