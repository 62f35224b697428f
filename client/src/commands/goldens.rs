//! `doorstep goldens`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use doorstep_golden::{Golden, Invariants, RulesChoice, RunReport, Suite, Summary};
use doorstep_io::output::{printable, progress, say};
use rayon::prelude::*;

use crate::commands::shared::{Common, Status};

/// Say which golden runs have changed, from which tick, by how much and for what likely cause
#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds `recordings` and `snapshots`
    #[arg(default_value = ".")]
    root: PathBuf,
    /// Accept the changes: write the snapshots anew, and delete those without a run
    #[arg(long)]
    update: bool,
    /// With --update, also record the recordings that have changed anew from their inputs
    #[arg(long, requires = "update")]
    force: bool,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    if common.world.name.is_some() {
        bail!("each golden run names its own world, so --world does not apply");
    }
    let suite = Suite::open(&args.root)?;
    let rules = match common.world.rules {
        Some(rules) => RulesChoice::Given(rules),
        None if args.update => RulesChoice::Own,
        None => RulesChoice::Accepted,
    };
    let bar = progress(suite.goldens.len() as u64, "runs");
    let reports = suite.goldens.par_iter().with_max_len(1).map(|golden| examine(&suite, golden, rules, &args));
    let reports = reports.inspect(|_| bar.inc(1)).collect();
    bar.finish_and_clear();

    let orphans = suite.orphans();
    let mut summary = Summary::new(reports, &orphans);
    if args.update {
        for path in &orphans {
            fs::remove_file(path).with_context(|| format!("{}: cannot be deleted", path.display()))?;
        }
        summary.ok = !summary.has_faults();
    }
    if common.json {
        say(serde_json::to_string(&summary)?)?;
    } else {
        say(format_args!("{summary}{}", advice(&summary, args.update)))?;
    }
    Ok(Status::of(summary.ok))
}

fn examine(suite: &Suite, golden: &Golden, rules: RulesChoice, args: &Args) -> RunReport {
    let (mut report, outcome) = suite.examine(golden, rules, Invariants::Checked);
    if let Some(outcome) = outcome.filter(|_| args.update) {
        if report.takes_force && !args.force {
            report.faults.push("it takes --force to record this anew".into());
        } else if report.faults.is_empty()
            && let Err(error) = golden.accept(&outcome)
        {
            report.faults.push(printable(&format!("{error:#}")));
        }
    }
    report
}

/// What follows the count of changed runs.
fn advice(summary: &Summary, has_updated: bool) -> &'static str {
    let has_news = summary.changed + summary.stale.len() > 0;
    match (has_updated, summary.has_faults()) {
        (true, true) if has_news => "; accepted, but for the faults above",
        (_, true) => "; the faults above cannot be accepted",
        _ if !has_news => "",
        (true, false) => "; accepted",
        _ if summary.runs.iter().any(|run| run.takes_force) => "; `doorstep goldens --update --force` accepts that",
        _ => "; `doorstep goldens --update` accepts that",
    }
}
