//! `doorstep import`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use doorstep_io::output::{self, note, say};
use doorstep_io::{files, json, worlds};
use doorstep_physics::stream::printable;
use doorstep_physics::tick::MAX_RUN_RATE;
use doorstep_sim::{Fx, Rules, WorldSource};
use doorstep_tools::capture::{Capture, Import, ImportOptions, Play, Sighting};
use doorstep_tools::diagnose::counted;
use serde_json::{Value, json};

use crate::commands::shared::script_file::ScriptFile;
use crate::commands::shared::{Common, Status};

/// The most places of parting that are named in the text report.
const PARTINGS_SHOWN: usize = 10;

/// Turn a capture of the original client into a script, and say how closely that follows the client
#[derive(clap::Args)]
pub struct Args {
    /// A pcap or pcapng file, or Dereth's JSON lines of datagrams or messages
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
    /// Which client, counted from 0, if there are several [default: the one with the most reports]
    #[arg(long, value_name = "NUMBER")]
    client: Option<usize>,
    /// The server's port, if it is not from 9000 to 9013 and is higher than the client's
    #[arg(long)]
    port: Option<u16>,
    /// Fail unless the mean error is at most this many metres
    #[arg(long, value_name = "METRES", value_parser = not_negative)]
    within: Option<Fx>,
    /// Replace the script if it exists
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

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let name = printable(&args.capture.display().to_string());
    let world = worlds::open_under(common.world.name.as_deref(), None, common.world.rules.unwrap_or(Rules::ORIGINAL))?;
    let file = files::open(&args.capture)?;
    let bar = output::progress(file.metadata().map_or(0, |facts| facts.len()), "bytes");
    let capture = Capture::read(&name, bar.wrap_read(file), args.port);
    bar.finish_and_clear();
    let capture = capture?;

    let mut warnings = Vec::new();
    let play = choose(&capture.plays, args.client, &mut warnings).with_context(|| name.clone())?;
    let options = ImportOptions { follow: args.follow, run_rate: args.run_rate, from: args.from, to: args.to };
    let (source, bar): (Arc<dyn WorldSource>, _) = (world.source.clone(), output::progress(0, "ticks"));
    let import = Import::new(play, &source, &options, &mut |tick, ticks| {
        if tick % 1024 == 0 {
            bar.set_length(ticks.into());
            bar.set_position(tick.into());
        }
    });
    bar.finish_and_clear();
    let import = import.with_context(|| format!("{name}: it has no report within those times"))?;
    let file = ScriptFile { path: &args.output, origin: &world.origin, force: args.force };
    file.write(None, |world| import.script(world))?;

    let skipped: Vec<_> = capture.skips.lines().collect();
    warnings.extend(import.warnings.iter().map(|warning| printable(warning)));
    skipped.iter().for_each(|line| note(format_args!("{name}: {line}")));
    warnings.iter().for_each(|warning| note(format_args!("warning: {name}: {warning}")));
    let ok = args.within.is_none_or(|most| import.mean_error().is_some_and(|mean| mean <= most));
    let script = args.output.display().to_string();
    if common.json {
        say(json!({
            "ok": ok,
            "script": script,
            "reports": import.sightings.len(),
            "mean_error": import.mean_error().map(Fx::to_f64),
            "max_error": import.max_error().map(Fx::to_f64),
            "positions": import.sightings.iter().map(sighting_json).collect::<Value>(),
            "skipped": skipped,
            "warnings": warnings,
        }))?;
    } else {
        report(&printable(&script), &import)?;
    }
    if let Some(most) = args.within
        && !ok
    {
        note(format_args!("{name}: the script does not follow it within {most} m on average"));
    }
    Ok(Status::of(ok))
}

fn choose<'a>(plays: &'a [Play], asked: Option<usize>, warnings: &mut Vec<String>) -> Result<&'a Play> {
    let busiest = (0..plays.len()).rev().max_by_key(|&number| plays[number].reports()).unwrap_or(0);
    let all = plays
        .iter()
        .enumerate()
        .map(|(number, play)| format!("{number} ({})", counted(play.reports() as u64, "report")));
    let all = all.collect::<Vec<_>>().join(", ");
    if asked.is_none() && plays.len() > 1 {
        warnings.push(format!("its clients are {all}; this is client {busiest}, and --client chooses another"));
    }
    plays.get(asked.unwrap_or(busiest)).with_context(|| format!("it has no such client, only {all}"))
}

fn sighting_json(sighting: &Sighting) -> Value {
    json!({
        "time": sighting.time.to_f64(),
        "tick": sighting.tick,
        "cell": sighting.at.cell.to_string(),
        "pos": json::vector(sighting.at.origin),
        "error": sighting.error.map(Fx::to_f64),
        "parts": sighting.parts,
    })
}

fn report(script: &str, import: &Import) -> Result<()> {
    let (all, last) = (&import.sightings, import.sightings.last().map_or(0, |last| last.tick));
    let compared = all.iter().filter(|sighting| sighting.error.is_some()).count();
    say(format_args!("{script}: {} in {}", counted(all.len() as u64, "report"), counted(last + 1, "tick")))?;
    match import.mean_error().zip(import.max_error()) {
        Some((mean, max)) => {
            say(format_args!("{compared} compared: {mean:.3} m off on average, and {max:.3} m at most"))?
        }
        None => say("none could be compared")?,
    }
    let partings: Vec<_> = all.iter().filter(|sighting| sighting.parts).collect();
    for Sighting { time, tick, at, error, .. } in partings.iter().take(PARTINGS_SHOWN) {
        let error = error.unwrap_or_default();
        say(format_args!("we part at tick {tick} ({time:.2} s), {error:.2} m from the client at {at}"))?;
    }
    if partings.len() > PARTINGS_SHOWN {
        say(format_args!("and at {} more, which the script marks", partings.len() - PARTINGS_SHOWN))?;
    }
    Ok(())
}
