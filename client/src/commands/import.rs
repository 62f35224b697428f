//! `doorstep import`.

use std::path::PathBuf;

use anyhow::Result;
use doorstep_io::output::{note, printable, say};
use doorstep_io::paths;
use doorstep_io::worlds::OpenWorld;
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::{Fx, MAX_RUN_RATE};
use doorstep_tools::capture::{CombatStretch, ComparedReport, Import, ImportOptions, Parting};
use doorstep_tools::diagnose::counted;
use serde::Serialize;

use crate::capture::{ArchiveEntry, Imported, PlayArgs, is_on_stand_in};
use crate::commands::shared::script_file::ScriptFile;
use crate::commands::shared::{Common, Status};

/// The text names at most this many partings, and as many stretches in a combat stance.
const MAX_LISTED: usize = 10;

/// Turn a capture of the original client into a script, and say how closely that follows the client
///
/// With no --world it uses the game's files if ACDREAM_DAT_DIR is set, and otherwise writes stand-in ground beside the script.
#[derive(clap::Args)]
pub struct Args {
    /// A pcap or pcapng file, or Dereth's JSON lines; a gzip, zip or 7z file of those; or `-` for standard input
    capture: PathBuf,
    /// The script to write. It holds movement only: no name, password, chat, address or date
    #[arg(short, long, value_name = "F.walk")]
    output: PathBuf,
    /// Take up the client's position at every report on the ground, so that errors do not add up
    #[arg(long)]
    follow: bool,
    /// Begin this many seconds after the client's first report
    #[arg(long, value_name = "SECONDS", value_parser = not_negative, default_value = "0")]
    from: Fx,
    /// End this many seconds after it
    #[arg(long, value_name = "SECONDS", value_parser = not_negative)]
    to: Option<Fx>,
    /// Run at this multiple of 4 m/s, whatever the capture says
    #[arg(long, value_name = "RATE", value_parser = run_rate)]
    run_rate: Option<Fx>,
    #[command(flatten)]
    play: PlayArgs,
    /// Fail unless the mean error is at most this many metres
    #[arg(long, value_name = "METRES", value_parser = not_negative)]
    within: Option<Fx>,
    /// Replace the script, and its stand-in ground, if they exist
    #[arg(long)]
    force: bool,
}

fn not_negative(text: &str) -> Result<Fx, String> {
    text.parse().ok().filter(|&value| value >= Fx::ZERO).ok_or_else(|| "expected a number that is not negative".into())
}

fn run_rate(text: &str) -> Result<Fx, String> {
    let rate = not_negative(text).ok().filter(|&rate| rate <= MAX_RUN_RATE);
    rate.ok_or_else(|| format!("a run rate is from 0 to {MAX_RUN_RATE}"))
}

/// What `--json` prints. Lengths are in metres, and times in seconds since the client's first report.
#[derive(Serialize)]
struct Summary<'a> {
    ok: bool,
    script: &'a str,
    /// The world is stand-in ground.
    stand_in: bool,
    /// The files of the archive, if the capture came in one.
    entries: &'a [ArchiveEntry],
    reports: usize,
    mean_error: Option<f64>,
    max_error: Option<f64>,
    positions: Vec<PositionSummary>,
    combat: Vec<CombatSummary<'a>>,
    skipped: &'a [String],
    warnings: &'a [String],
}

#[derive(Serialize)]
struct PositionSummary {
    time: f64,
    tick: u32,
    cell: String,
    pos: [f64; 3],
    error: Option<f64>,
    /// The client parts from our body here, and `parting` says how.
    parts: bool,
    parting: Option<Parting>,
}

#[derive(Serialize)]
struct CombatSummary<'a> {
    stance: &'a str,
    from: f64,
    to: f64,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let Args { follow, run_rate, from, to, .. } = args;
    let options = ImportOptions { follow, run_rate, from, to, ..ImportOptions::default() };
    let imported = Imported::open(&args.capture, &args.play, &common.world, options)?;
    let Imported { name, import, world, .. } = &imported;
    let ground = match &world.origin {
        WorldOrigin::File { text, .. } if common.world.name.is_none() => Some(text.clone()),
        _ => None,
    };
    let file = ScriptFile { path: &args.output, origin: &world.origin, force: args.force };
    let ground_path =
        file.write(ground, |world, content| import.script(world) + &doorstep_script::content_lines(&content))?;
    imported.print_notes();

    let ok = args.within.is_none_or(|most| import.mean_error().is_some_and(|mean| mean <= most));
    let script = args.output.display().to_string();
    let origin = ground_path.map(|path| paths::with_name(&world.origin, path.display().to_string()));
    let label = OpenWorld { origin: origin.unwrap_or_else(|| world.origin.clone()), ..world.clone() }.label();
    if common.json {
        say(label.on(summary(ok, &script, &imported))?)?;
    } else {
        let last = import.reports.last().map_or(0, |last| last.tick);
        let (reports, ticks) = (counted(import.reports.len() as u64, "report"), counted(last + 1, "tick"));
        say(printable(&format!("{script}: {reports} in {ticks}")))?;
        describe(import)?;
        say(label)?;
    }
    if let Some(most) = args.within.filter(|_| !ok) {
        note(format_args!("{name}: the script does not follow it within {most} m on average"));
    }
    Ok(Status::of(ok))
}

fn summary<'a>(ok: bool, script: &'a str, imported: &'a Imported) -> Summary<'a> {
    let import = &imported.import;
    let position = |report: &ComparedReport| PositionSummary {
        time: report.time.to_f64(),
        tick: report.tick,
        cell: report.at.cell.to_string(),
        pos: report.at.origin.to_f64(),
        error: report.error.map(Fx::to_f64),
        parts: report.parting.is_some(),
        parting: report.parting.map(|(parting, _)| parting),
    };
    let combat = import.combat.iter();
    Summary {
        ok,
        script,
        stand_in: is_on_stand_in(&imported.world),
        entries: &imported.entries,
        reports: import.reports.len(),
        mean_error: import.mean_error().map(Fx::to_f64),
        max_error: import.max_error().map(Fx::to_f64),
        positions: import.reports.iter().map(position).collect(),
        combat: combat
            .map(|it| CombatSummary { stance: &it.stance, from: it.from.to_f64(), to: it.to.to_f64() })
            .collect(),
        skipped: &imported.skipped,
        warnings: &imported.warnings,
    }
}

/// Prints the errors, the stretches that are left out of those, and where the client parts from our body.
fn describe(import: &Import) -> Result<()> {
    let compared = import.reports.iter().filter(|report| report.error.is_some()).count();
    match import.mean_error().zip(import.max_error()) {
        Some((mean, max)) => {
            say(format_args!("{compared} compared: {mean:.3} m off on average, and {max:.3} m at most"))?
        }
        None => say("none could be compared")?,
    }
    let combat = import.combat.iter().map(|CombatStretch { stance, from, to }| {
        format!("from {from:.2} s to {to:.2} s the client is in {stance}, which is left out of those figures")
    });
    list(combat.collect(), "such stretches")?;
    let partings = import.reports.iter().filter_map(|&ComparedReport { time, tick, at, parting, .. }| {
        let (parting, distance) = parting?;
        let how = match parting {
            Parting::Stopped => ", which was stopped",
            Parting::Deflected => ", which was deflected",
            Parting::Elsewhere => "",
        };
        Some(format!("we part at tick {tick} ({time:.2} s), {distance:.2} m from the client{how} at {at}"))
    });
    list(partings.collect(), "partings, which the script marks")
}

fn list(lines: Vec<String>, what: &str) -> Result<()> {
    lines.iter().take(MAX_LISTED).try_for_each(say)?;
    if lines.len() > MAX_LISTED {
        say(format_args!("and {} more {what}", lines.len() - MAX_LISTED))?;
    }
    Ok(())
}
