//! What a comparison came to: a file for each group, and the account in words or JSON.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use doorstep_io::files;
use doorstep_io::output::{escaped, say};
use doorstep_io::worlds::WorldLabel;
use doorstep_tools::compare::{Comparison, Example, Group};
use doorstep_tools::diagnose::counted;
use serde::Serialize;
use serde_json::Value;

use super::args::Args;
use crate::commands::shared::accept::{Accepted, Finding, Verdict};
use crate::commands::shared::groups::{describe, field_names};

/// The result of `compare`.
#[derive(Serialize)]
pub struct Report<'a> {
    pub ok: bool,
    cases: u64,
    agreed: u64,
    too_close: u64,
    groups: Vec<Entry<'a>>,
    /// The fields that no answer gave.
    not_compared: Vec<&'static str>,
    /// The keys of the answers that mean nothing here.
    unknown_keys: BTreeSet<String>,
    /// Why the port was not asked every case.
    stopped: Option<String>,
    saved: Option<Saved>,
    /// Answers were sought, and not one could be called right or wrong.
    #[serde(skip)]
    has_compared_nothing: bool,
}

/// One group.
#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    count: usize,
    ids: &'a [Value],
    fields: Vec<&'static str>,
    rule: Option<&'static str>,
    proved: bool,
    cause: &'a str,
    functions: &'a [&'static str],
    details: &'a [String],
    /// The file of the group's typical case.
    case: String,
    /// The id of that case.
    id: &'a Value,
    evidence: &'a [String],
    accepted: bool,
    #[serde(skip)]
    group: &'a Group,
    #[serde(skip)]
    verdict: Verdict,
}

/// The suite that was written.
#[derive(Serialize)]
struct Saved {
    file: String,
    cases: u64,
}

/// What is known of whoever answered, beside its answers.
#[derive(Default)]
pub struct Conduct {
    /// Why the contestant was not asked every case.
    pub stopped: Option<String>,
    /// The keys of the contestant's answers that mean nothing here.
    pub unknown_keys: BTreeSet<String>,
}

impl<'a> Report<'a> {
    /// Writes the typical case of each group. `saved` is the number of cases in the suite, if one was written.
    pub fn new(
        args: &Args,
        comparison: &'a Comparison,
        accepted: &Accepted,
        Conduct { stopped, unknown_keys }: Conduct,
        saved: Option<u64>,
    ) -> Result<Self> {
        let mut groups = Vec::new();
        let finding =
            |group: &'a Group| Finding { kind: &group.name, names: Vec::new(), count: group.ids.len() as u64 };
        let verdicts = accepted.judge(&Vec::from_iter(comparison.groups.iter().map(finding)));
        for (group, verdict) in comparison.groups.iter().zip(verdicts) {
            groups.push(Entry {
                name: &group.name,
                count: group.ids.len(),
                ids: &group.ids,
                fields: field_names(&group.fields),
                rule: group.rule.map(|rule| rule.name()),
                proved: group.proved,
                cause: &group.cause,
                functions: &group.functions,
                details: &group.details,
                case: write_case(args, group)?.display().to_string(),
                id: &group.example.query.id,
                evidence: &group.example.evidence,
                accepted: verdict == Verdict::Accepted,
                group,
                verdict,
            });
        }
        groups.sort_by_key(|entry| entry.accepted);
        let Comparison { cases, agreed, too_close, wrong, .. } = *comparison;
        let has_compared_nothing = cases > 0 && agreed + wrong == 0;
        Ok(Self {
            ok: stopped.is_none() && !has_compared_nothing && groups.iter().all(|entry| entry.accepted),
            cases,
            agreed,
            too_close,
            groups,
            not_compared: field_names(&comparison.not_compared),
            unknown_keys,
            stopped,
            saved: args.save.as_ref().zip(saved).map(|(path, cases)| Saved { file: path.display().to_string(), cases }),
            has_compared_nothing,
        })
    }

    pub fn print(&self, world: &WorldLabel, as_json: bool) -> Result<()> {
        if as_json {
            return Ok(say(world.on(self)?)?);
        }
        if let Some(Saved { file, cases }) = &self.saved {
            say(format_args!("{file}: {}", counted(*cases, "case")))?;
        }
        if self.cases > 0 {
            say(self.summary())?;
        }
        for entry in &self.groups {
            if entry.accepted {
                say(format_args!("\n{}: {}, accepted", entry.name, counted(entry.count as u64, "case")))?;
                continue;
            }
            say(describe(entry.group, &entry.case))?;
            if let Verdict::OverLimit(most) = entry.verdict {
                say(format_args!("  Only {most} are accepted."))?;
            }
        }
        Ok(say(world)?)
    }

    fn summary(&self) -> String {
        let Self { cases, agreed, too_close, .. } = *self;
        let mut text = format!("{}: {agreed} agreed, {too_close} too close to call", counted(cases, "case"));
        if !self.groups.is_empty() {
            text += &format!(", {} in {}", cases - agreed - too_close, counted(self.groups.len() as u64, "group"));
        }
        if self.has_compared_nothing {
            text += "\nNo answer could be called right or wrong, so this is no pass.";
        }
        if !self.not_compared.is_empty() {
            text += &format!("\nNot compared, since no answer gave them: {}", self.not_compared.join(", "));
        }
        if !self.unknown_keys.is_empty() {
            let keys: Vec<_> = self.unknown_keys.iter().map(|key| format!("`{}`", key.escape_debug())).collect();
            text += &format!("\nUnknown keys in the answers, which are ignored: {}", keys.join(", "));
        }
        if let Some(reason) = &self.stopped {
            text += &format!("\nThe port was given up: {reason}");
        }
        text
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
