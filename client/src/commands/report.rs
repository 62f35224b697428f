//! `doorstep report`: a run as one page.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use doorstep_io::output::{self, note, say};
use doorstep_io::runs::{self, OpenRun, ReplayArgs, RunFile};
use doorstep_io::{files, paths, recordings};
use doorstep_physics::stream::printable;
use doorstep_replay::MAX_RECORDING_BYTES;
use doorstep_sim::WorldSource;
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::replay::{Flow, Recording, Tick};
use doorstep_tools::shrink::{Case, Problem, shrink, shrink_at_mark};
use serde_json::{Value, json};

use crate::commands::shared::checking::script_text;
use crate::commands::shared::{Common, Status};
use crate::report::{Enclosures, Report};

/// A larger recording is left out of the page, in bytes.
const MAX_ENCLOSED_BYTES: usize = 32 << 20;

/// Write one page that tells a run to someone with nothing installed
#[derive(clap::Args)]
pub struct Args {
    /// A recording, or a script
    #[arg(value_name = "REC")]
    file: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "F.html")]
    output: PathBuf,
    /// Leave out the world's geometry, and show only the bodies and their paths
    #[arg(long)]
    no_geometry: bool,
    /// Replace the file even if it is not an earlier report
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    replay: ReplayArgs,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let run = runs::open(&args.file, &common.world, args.replay.changed_world)?;
    run.warn();
    let written = write(&run, &args)?;
    if common.json {
        say(written)?;
    } else {
        let opens_on = written["problem"]["heading"].as_str().unwrap_or_default();
        say(format_args!("{}: {opens_on}", printable(&args.output.display().to_string())))?;
    }
    Ok(Status::Passed)
}

/// Writes the page of the recording in `file` to `output`, which must be free, whether or not its world has changed.
#[cfg(feature = "window")]
pub fn write_page(file: &Path, output: &Path, world: &doorstep_io::worlds::WorldArgs) -> Result<()> {
    let replay = ReplayArgs { changed_world: true };
    let args = Args { file: file.into(), output: output.into(), no_geometry: false, force: false, replay };
    write(&runs::open(file, world, replay.changed_world)?, &args).map(drop)
}

/// Writes the page, and describes it.
fn write(run: &OpenRun, args: &Args) -> Result<Value> {
    let bar = output::progress(2 * u64::from(run.recording.ticks()), "ticks");
    let mut count = |_: &mut Tick<'_>| {
        bar.inc(1);
        Ok(Flow::Continue)
    };
    let report = Report::of(run, &mut count).map_err(|error| runs::failed(&run.name, error))?;
    bar.finish_and_clear();

    let origin = paths::origin_for_anywhere(&run.world.origin);
    let script = shrunk_script(run, &origin)?;
    let recording = shareable_recording(run, &args.file, &origin)?;
    let enclosed = recording.len() <= MAX_ENCLOSED_BYTES;
    if !enclosed {
        note(format_args!(
            "warning: {}: it is over {} MiB, so the page does not hold it",
            run.name,
            MAX_ENCLOSED_BYTES >> 20
        ));
    }
    let page = report.page(&Enclosures {
        name: paths::file_name(&args.file.to_string_lossy()),
        script: script.as_deref(),
        recording: enclosed.then_some(&recording),
        geometry: !args.no_geometry,
    });
    let bytes = files::write_own(&args.output, files::Own::Report, &page, args.force)?;
    let file = args.output.display().to_string();
    Ok(json!({ "file": file, "bytes": bytes, "problem": report.problem(), "script": script }))
}

/// The smallest script that shows what the last mark is about or, without one, the first broken invariant.
fn shrunk_script(run: &OpenRun, origin: &WorldOrigin) -> Result<Option<String>> {
    let source: Arc<dyn WorldSource> = run.world.source.clone();
    let shrunk = match run.recording.noted_marks().last() {
        Some(mark) => shrink_at_mark(&source, &run.recording, &mark, None),
        None => shrink(&source, Case::of(&run.recording), Problem::Invariant),
    };
    let shrunk = shrunk.map_err(|error| runs::failed(&run.name, error))?;
    Ok(shrunk.map(|shrunk| script_text(&shrunk, Some(origin.name().into()), run.world.rules())))
}

/// The bytes of the run's recording. That of a script remembers `origin`, and any other its own world without a path.
fn shareable_recording(run: &OpenRun, file: &Path, origin: &WorldOrigin) -> Result<Vec<u8>> {
    if let RunFile::Script(script) = runs::read(file)? {
        return Ok(runs::record_script(&script, &run.world, origin)?.0);
    }
    let bytes = files::read_bytes(file, MAX_RECORDING_BYTES)?;
    let own = recordings::located(&run.recording, file).unwrap_or_else(|| run.recording.origin().clone());
    Ok(Recording::relabel(&run.name, &bytes, &paths::origin_for_anywhere(&own))?)
}
