//! `doorstep explore`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use doorstep_sim::audit::{Expedition, Exploration};
use doorstep_sim::load::printable;
use doorstep_sim::probe::Rule;
use doorstep_sim::world::{CellId, LandblockId, Position};
use serde_json::{Value, json};

use crate::audit::{finding_json, world_fault_json};
use crate::cli::{Common, Status};
use crate::crew::Threads;
use crate::output::{self, say};
use crate::{files, worlds};

/// The most cells of one list that are named in the text report.
const CELLS_SHOWN: usize = 48;

/// Search a world for broken invariants, and write each distinct one as a shrunk script
#[derive(clap::Args)]
pub struct Args {
    /// How many ticks to walk in all
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    ticks: u64,
    /// Decides every choice: the same seed gives the same result
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The folder for the scripts of findings
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Start only here, not in every cell that has room
    #[arg(long, value_name = "LOC")]
    at: Option<Position>,
    /// Stay in this landblock, such as 0xA9B4
    #[arg(long, value_name = "ID", value_parser = landblock)]
    landblock: Option<LandblockId>,
}

/// A landblock as four hex digits, or as the eight of anything in it.
fn landblock(text: &str) -> Result<LandblockId, String> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    let is_id = matches!(digits.len(), 4 | 8) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let id = is_id.then(|| u16::from_str_radix(&digits[..4], 16).ok()).flatten();
    id.map(LandblockId).ok_or_else(|| "a landblock is four hex digits, such as 0xA9B4".into())
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let world = worlds::open(common.world.as_deref(), None)?;
    let plan =
        Expedition { seed: args.seed, ticks: args.ticks, start: args.at, landblock: args.landblock, ..Default::default() };
    let bar = output::progress(args.ticks, "ticks");
    let found = plan.run(&world.source, &mut Threads::new(&world.source, args.threads.map(usize::from), bar.clone())?);
    bar.finish_and_clear();
    let found = found?;

    let mut findings = Vec::new();
    for (discovery, number) in found.discoveries.iter().zip(1..) {
        let path = args.out.join(format!("{number:03}-{}.txt", discovery.finding.invariant));
        writeln!(files::create(&path, true)?, "{}\n{:?}\n{:#?}", discovery.finding, discovery.start, discovery.inputs)?;
        let mut entry = finding_json(&discovery.finding);
        (entry["count"], entry["script"]) = (discovery.count.into(), path.display().to_string().into());
        findings.push(entry);
        if !common.json {
            say(format_args!("{} ({} times): {}", path.display(), discovery.count, discovery.finding))?;
        }
    }
    if common.json {
        say(report_json(&found, findings))?;
    } else {
        report_text(&found)?;
    }
    Ok(Status::of(found.discoveries.is_empty()))
}

/// The cells that no body was in, and those in which one only started.
fn cells_missed(found: &Exploration) -> [Vec<String>; 2] {
    let names = |cells: &mut dyn Iterator<Item = &CellId>| cells.map(CellId::to_string).collect();
    let mut isolated = found.visited.difference(&found.entered).filter(|cell| cell.is_indoor());
    [names(&mut found.cells.difference(&found.visited)), names(&mut isolated)]
}

fn report_json(found: &Exploration, findings: Vec<Value>) -> Value {
    let [unreachable, never_entered] = cells_missed(found);
    json!({
        "ticks": found.ticks,
        "cells_visited": found.visited.len(),
        "cells_total": found.cells.len(),
        "cells_unreachable": unreachable,
        "cells_never_entered": never_entered,
        "rules": found.rules.iter().map(Rule::name).collect::<Vec<_>>(),
        "findings": findings,
        "findings_unlisted": found.unlisted,
        "world_faults": found.world_faults.iter().map(world_fault_json).collect::<Vec<_>>(),
    })
}

fn report_text(found: &Exploration) -> Result<()> {
    if found.unlisted > 0 {
        say(format_args!("{} more walks broke an invariant elsewhere; fix these and explore again", found.unlisted))?;
    }
    for fault in &found.world_faults {
        say(format_args!("fault of the world: {}", printable(&fault.to_string())))?;
    }
    for (title, cells) in ["not reached", "started in, but never walked into"].into_iter().zip(cells_missed(found)) {
        let (shown, rest) = cells.split_at(cells.len().min(CELLS_SHOWN));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more (see --json)", rest.len()) };
        if !shown.is_empty() {
            say(format_args!("{title}: {}{more}", shown.join(" ")))?;
        }
    }
    Ok(say(format_args!(
        "ticks: {}, cells: {} of {}, rules: {}, findings: {}, faults of the world: {}",
        found.ticks,
        found.visited.len(),
        found.cells.len(),
        found.rules.iter().count(),
        found.discoveries.len(),
        found.world_faults.len()
    ))?)
}
