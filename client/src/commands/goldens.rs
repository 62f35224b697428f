//! `doorstep goldens`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use doorstep_io::json;
use doorstep_io::output::{progress, say};
use doorstep_physics::stream::printable;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::commands::shared::{Common, Status};
use crate::golden::{self, Change, Golden, RulesChoice};

/// Say which golden runs have changed, from which tick and by how much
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

/// How one run came out.
#[derive(Default)]
struct Report {
    change: Option<Change>,
    /// What accepting it does not cure.
    faults: Vec<String>,
    /// What has become of a recording's world file.
    note: Option<String>,
    /// Accepting it would make a recording anew.
    takes_force: bool,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    if common.world.name.is_some() {
        bail!("each golden run names its own world, so --world does not apply");
    }
    let goldens = golden::find(&args.root)?;
    let rules = match common.world.rules {
        Some(rules) => RulesChoice::Given(rules),
        None if args.update => RulesChoice::Own,
        None => RulesChoice::Accepted,
    };
    let bar = progress(goldens.len() as u64, "runs");
    let examine_counted = |golden| {
        let report = examine(golden, rules, &args);
        bar.inc(1);
        report.unwrap_or_else(|error| Report { faults: vec![printable(&format!("{error:#}"))], ..Report::default() })
    };
    let reports: Vec<_> = goldens.par_iter().with_max_len(1).map(examine_counted).collect();
    bar.finish_and_clear();
    let stale = golden::stale(&args.root, &goldens);
    if args.update {
        for path in &stale {
            fs::remove_file(path).with_context(|| format!("{}: cannot be deleted", path.display()))?;
        }
    }

    let changed = reports.iter().filter(|report| report.change.is_some()).count();
    let sound = reports.iter().all(|report| report.faults.is_empty());
    let ok = sound && (args.update || changed + stale.len() == 0);
    let stale: Vec<_> = stale.iter().map(|path| printable(&path.display().to_string())).collect();
    if common.json {
        let runs: Value = goldens.iter().zip(&reports).map(|(golden, report)| entry(golden, report)).collect();
        say(json!({ "ok": ok, "changed": changed, "runs": runs, "stale": stale }))?;
        return Ok(Status::of(ok));
    }
    for (golden, Report { change, faults, note, .. }) in goldens.iter().zip(&reports) {
        let name = printable(&golden.name);
        note.iter().try_for_each(|note| say(format_args!("{name}: {note}")))?;
        change.iter().try_for_each(|change| say(format_args!("{name}: {change}")))?;
        faults.iter().try_for_each(|fault| say(format_args!("{name}: {fault}")))?;
    }
    stale.iter().try_for_each(|path| say(format_args!("{path}: its run is gone")))?;
    let outcome = match (args.update, changed + stale.len()) {
        (_, 0) => "",
        (true, _) if sound => "; accepted",
        (true, _) => "; accepted, but for the faults above",
        (false, _) if reports.iter().any(|report| report.takes_force) => {
            "; `doorstep goldens --update --force` accepts that"
        }
        (false, _) => "; `doorstep goldens --update` accepts that",
    };
    say(format_args!("{changed} of {} golden runs changed{outcome}", goldens.len()))?;
    Ok(Status::of(ok))
}

fn examine(golden: &Golden, rules: RulesChoice, args: &Args) -> Result<Report> {
    let outcome = golden.play(rules)?;
    let mut faults = outcome.faults();
    let change = golden.change(&outcome)?;
    let takes_force = golden.needs_recording_anew(&outcome);
    if args.update && takes_force && !args.force {
        faults.push("it takes --force to record this anew".into());
    } else if args.update && faults.is_empty() {
        golden.accept(&outcome)?;
    }
    Ok(Report { change, faults, note: outcome.note, takes_force })
}

fn entry(golden: &Golden, Report { change, faults, note, .. }: &Report) -> Value {
    let mut entry = json!({ "name": golden.name, "changed": change.is_some(), "faults": faults, "note": note });
    if let Some(change) = change {
        entry["new"] = json!(change.is_new);
        entry["tick"] = json!(change.divergence.as_ref().map(|divergence| divergence.tick).or(change.first_row));
        entry["divergence"] = json::divergence(change.divergence.as_ref());
        entry["end_distance"] = json!(change.end_distance.map(|distance| distance.to_f64()));
        entry["renumbered"] = change.renumbered.iter().map(|cells| json!(cells.map(|cell| cell.to_string()))).collect();
        entry["remarks"] = json!(change.remarks);
    }
    entry
}
