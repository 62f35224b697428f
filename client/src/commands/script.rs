//! `doorstep script`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use doorstep_io::flags::{self, Ticks};
use doorstep_io::output::{note, printable, say};
use doorstep_io::recordings;
use doorstep_io::runs::{self, ReplayArgs};
use doorstep_script::Script;
use doorstep_sim::replay::{Opening, Playback};
use serde::Serialize;

use crate::commands::shared::script_file::ScriptFile;
use crate::commands::shared::{Common, Status};

/// Write a recording, or a stretch of it, as a script that gives the same states
#[derive(clap::Args)]
pub struct Args {
    /// A recording, or a script
    #[arg(value_name = "REC")]
    file: PathBuf,
    /// Only these ticks, such as 100..400 or 100.. The script starts from the whole state of the first
    #[arg(long, value_name = "RANGE", value_parser = flags::ticks)]
    ticks: Option<Ticks>,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    replay: ReplayArgs,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Written {
    ticks: u32,
    /// The text of the script.
    script: String,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let run = runs::open(&args.file, &common.world, args.replay.changed_world)?;
    run.warn();
    let (name, last) = (&run.name, run.recording.ticks());
    let ticks = args.ticks.unwrap_or(Ticks::ALL);
    let (from, to) = (ticks.first, if ticks.last == Ticks::ALL.last { last } else { ticks.last });
    if from > to || to > last {
        bail!("{name}: it has ticks 0 to {last}, so it has no stretch from {from} to {to}");
    }
    let failed = |error| runs::failed(name, error);
    let mut playback = Playback::new(run.recording.clone(), run.world.source.clone(), &mut []).map_err(failed)?;
    playback.seek(from, &mut []).map_err(failed)?;
    if let Some(divergence) = playback.divergence().filter(|divergence| divergence.tick <= to) {
        note(format_args!("warning: {name}: the script gives the replay's states, which differ from {divergence}"));
    }
    let opening = if from == 0 { run.recording.opening().clone() } else { Opening::of_state(playback.state()) };
    let mut script = Script::of_inputs(&opening, &run.recording.inputs_between(from, to)?);
    script.shorten_objects(run.world.source.clone());
    script.add_notes(run.recording.captions(), from);
    script.rules = Some(run.world.rules());
    let origin = &run.world.origin;
    if let Some(path) = &args.output {
        let file = ScriptFile { path, origin, force: args.force };
        let world_path = file.write(None, |world, content| {
            (script.world, script.content) = (world, content);
            script.to_string()
        })?;
        if let Some(path) = world_path {
            note(printable(&format!("{}: its world, as that was when it was recorded", path.display())));
        }
    } else {
        script.world = recordings::world_for_script(origin, Path::new("-"));
        script.content = recordings::content_for_script(origin, Path::new("-"));
        ensure!(
            script.world.is_some(),
            "{name}: its world is no longer in a file as it was; with -o it is written beside the script"
        );
    }
    if common.json {
        say(run.world.label().on(Written { ticks: to - from, script: script.to_string() })?)?;
    } else if args.output.is_none() {
        say(script.to_string().trim_end())?;
    }
    Ok(Status::Passed)
}
