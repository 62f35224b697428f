//! `doorstep replay`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use doorstep_io::other_rules::{ChecksJson, Gap, GapJson, UnderMended};
use doorstep_io::output::{note, printable, progress, say, say_json};
use doorstep_io::probing::{ProbeArgs, ProbeLog};
use doorstep_io::recordings::RecordArgs;
use doorstep_io::runs::{self, ReplayArgs};
use doorstep_io::worlds::WorldLabel;
use doorstep_io::{differences, interrupt, json, recordings};
use doorstep_sim::replay::{Driver, Verifier};
use doorstep_tools::diagnose::counted;
use rayon::prelude::*;
use serde::Serialize;

use crate::commands::shared::checking::{Check, CheckArgs, Checked};
use crate::commands::shared::{Common, Status};

/// Simulate the inputs of recordings again, and compare with what was recorded
#[derive(clap::Args)]
pub struct Args {
    /// Recordings, or scripts
    #[arg(required = true, value_name = "REC")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    replay: ReplayArgs,
    #[command(flatten)]
    check: CheckArgs,
    #[command(flatten)]
    recording: RecordArgs,
    #[command(flatten)]
    probes: ProbeArgs,
}

/// How the replay of one file came out.
struct Report {
    ok: bool,
    lines: Vec<String>,
    warnings: Vec<String>,
    json: Replayed,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Outcome<'a> {
    ok: bool,
    recordings: Vec<Entry<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry<'a> {
    Replayed(&'a Replayed),
    Refused { file: String, ok: bool, error: String },
}

/// The replay of one file.
#[derive(Serialize)]
struct Replayed {
    file: String,
    #[serde(flatten)]
    world: WorldLabel,
    ok: bool,
    ticks: u32,
    hash: String,
    truncated: bool,
    lost_bytes: Option<u64>,
    divergence: Option<json::DivergenceJson>,
    /// How far the run is from the recorded one, if it was replayed under other rules than its own.
    other_rules: Option<GapJson>,
    changed_landblocks: Vec<String>,
    failures: Vec<json::FailureJson>,
    /// With `--check`, on how many ticks there was a player to check.
    ticks_checked: Option<u32>,
    #[serde(flatten)]
    checks: ChecksJson,
    bodies: Vec<json::PlayerJson>,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    if args.recording.record.is_some() && args.files.len() > 1 {
        bail!("--record takes one recording at a time");
    }
    let bar = progress(args.files.len() as u64, "recordings");
    let replay_counted = |path: &PathBuf| {
        let report = replay(path, &args, common);
        bar.inc(1);
        report
    };
    let reports: Vec<_> = match &args.files[..] {
        [only] => vec![Ok(replay(only, &args, common)?)],
        // One job for each file, since their lengths differ widely.
        files => files.par_iter().with_max_len(1).map(replay_counted).collect(),
    };
    bar.finish_and_clear();

    let mut entries = Vec::new();
    for (path, report) in args.files.iter().zip(&reports) {
        match report {
            Ok(report) => {
                report.warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
                report.lines.iter().filter(|_| !common.json).try_for_each(say)?;
                entries.push(Entry::Replayed(&report.json));
            }
            Err(error) => {
                let error = format!("{error:#}");
                note(format_args!("error: {}", printable(&error)));
                entries.push(Entry::Refused { file: path.display().to_string(), ok: false, error });
            }
        }
    }
    let ok = reports.iter().all(|report| report.as_ref().is_ok_and(|report| report.ok));
    if common.json {
        say_json(&Outcome { ok, recordings: entries })?;
    }
    match reports.iter().filter(|report| report.is_err()).count() {
        0 => Ok(Status::of(ok)),
        refused => bail!("{refused} of {} files could not be replayed", reports.len()),
    }
}

fn replay(path: &Path, args: &Args, common: &Common) -> Result<Report> {
    let run = runs::open(path, &common.world, args.replay.changed_world)?;
    let (name, recording) = (&run.name, &*run.recording);
    let failed = |error| runs::failed(name, error);
    let mut driver =
        Driver::new(run.world.source.clone(), recording.opening()).map_err(|error| failed(error.into()))?;
    let mut log = ProbeLog::of_file(&args.probes, (args.files.len() > 1).then_some(name));
    let mut verifier = Verifier::new(recording);
    let mut recorder = args.recording.begin(&run.world.origin, &driver)?;
    let mut check = args.check.begin(&run.world);
    let mut stop = args.recording.stop_on_interrupt();
    let ran = driver.run(&mut recording.source(), &mut [&mut verifier, &mut log, &mut recorder, &mut check, &mut stop]);
    let finished = recorder.map(recordings::finish).transpose();
    ran.map_err(failed).and(finished)?;
    drop(stop);
    ensure!(!interrupt::is_requested(), "{name}: interrupted; the recording ends at tick {}", driver.state().tick);
    let Checked { ticks: ticks_checked, finding, near_trap } = Check::conclude(check, name)?;

    let (state, divergence) = (driver.state(), verifier.divergence());
    let mut lines = vec![match divergence {
        None if state.tick == 1 => format!("{name}: 1 tick agrees, hash {}", state.hash()),
        None => format!("{name}: {} ticks agree, hash {}", state.tick, state.hash()),
        Some(divergence) => format!("{name}: differs from {divergence}"),
    }];
    let gap = Gap::of_replay(&run)?;
    if let Some(gap) = &gap {
        lines.extend(gap.lines());
    } else if let Some(divergence) = divergence {
        lines.extend(differences::against_replay(&run, divergence, state).map_err(failed)?);
    }
    lines.extend(run.failures.iter().map(|failure| format!("{name}: {failure}")));
    lines.extend(finding.iter().map(|finding| format!("{name}: {finding}")));
    lines.extend(near_trap.iter().map(|near_trap| format!("{name}: tick {}: {near_trap}", near_trap.tick)));
    let under_mended = if finding.is_some() || near_trap.is_some() { UnderMended::of(&run)? } else { None };
    lines.extend(under_mended.iter().map(|verdict| format!("  {verdict}")));
    let invariants = ticks_checked.map(|ticks| format!("tested the invariants on {}; ", counted(ticks, "tick")));
    lines.push(format!("  {}{}", invariants.unwrap_or_default(), run.world.label()));
    let ok = divergence.is_none() && run.failures.is_empty() && finding.is_none();
    let json = Replayed {
        file: path.display().to_string(),
        world: run.world.label(),
        ok,
        ticks: state.tick,
        hash: state.hash().to_string(),
        truncated: recording.is_truncated(),
        lost_bytes: recording.lost_bytes(),
        divergence: json::divergence(divergence),
        other_rules: gap.as_ref().map(Gap::json),
        changed_landblocks: run.changed.iter().map(|landblock| landblock.id.to_string()).collect(),
        failures: json::failures(&run.failures),
        ticks_checked,
        checks: ChecksJson::new(finding.as_ref(), near_trap.as_ref(), under_mended.as_ref()),
        bodies: json::bodies(state),
    };
    Ok(Report { ok, lines, warnings: run.warnings(), json })
}
