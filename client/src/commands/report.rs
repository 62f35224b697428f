//! `doorstep report`: a run as one page.

use std::path::{Path, PathBuf};

use anyhow::Result;
use doorstep_io::output::{self, note, printable, say};
use doorstep_io::runs::{self, OpenRun, ReplayArgs, RunFile};
use doorstep_io::{files, paths, recordings};
use doorstep_script::Script;
use doorstep_sim::WorldFile;
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::replay::{Flow, Recording, Tick};
use serde::Serialize;

use crate::capture;
use crate::commands::shared::{Common, Status};
use crate::report::{Enclosures, Extent, Moment, Report};

/// A larger recording is left out of the page, in bytes.
const MAX_ENCLOSED_BYTES: usize = 32 << 20;

/// Write one page that tells a run to someone with nothing installed
#[derive(clap::Args)]
pub struct Args {
    /// A recording, a script or a packet capture
    #[arg(value_name = "REC")]
    file: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "F.html")]
    output: PathBuf,
    /// In a world of DAT files or cell dumps, also show the geometry near the path that the run did not touch
    #[arg(long, conflicts_with = "no_geometry")]
    surroundings: bool,
    /// Leave out the world's geometry, and show only the bodies and their paths
    #[arg(long)]
    no_geometry: bool,
    /// Replace the file even if it is not an earlier report
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    replay: ReplayArgs,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Written<'a> {
    file: &'a str,
    bytes: usize,
    /// The moment that the page opens on.
    problem: &'a Moment,
    /// The script that shows that moment again.
    script: Option<&'a str>,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let (run, imported) = capture::open_run(&args.file, &common.world, args.replay.changed_world)?;
    run.warn();
    let (report, bytes) = write(&run, imported.as_ref(), &args)?;
    let (file, problem) = (args.output.display().to_string(), report.problem());
    if common.json {
        let script = problem.reproduction.script.as_deref();
        say(run.world.label().on(Written { file: &file, bytes, problem, script })?)?;
    } else {
        say(printable(&format!("{file}: {}", problem.heading)))?;
        say(run.world.label())?;
    }
    Ok(Status::Passed)
}

/// Writes the page of the recording in `file` to `output`, which must be free, whether or not its world has changed.
#[cfg(feature = "window")]
pub fn write_page(file: &Path, output: &Path, world: &doorstep_io::worlds::WorldArgs) -> Result<()> {
    let replay = ReplayArgs { changed_world: true };
    let (surroundings, no_geometry, force) = Default::default();
    let args = Args { file: file.into(), output: output.into(), surroundings, no_geometry, force, replay };
    write(&runs::open(file, world, replay.changed_world)?, None, &args).map(drop)
}

/// Writes the page. `imported` is the script that the run's file became, if that is a capture. Returns the report, and
/// its size in bytes.
fn write<'r>(run: &'r OpenRun, imported: Option<&Script>, args: &Args) -> Result<(Report<'r>, usize)> {
    let bar = output::progress(2 * u64::from(run.recording.ticks()), "ticks");
    let mut count = |tick: &mut Tick<'_>| {
        if tick.state().tick.is_multiple_of(1024) {
            bar.inc(1024);
        }
        Ok(Flow::Continue)
    };
    let report = Report::of(run, &mut count);
    bar.finish_and_clear();
    let report = report?;

    let origin = paths::origin_for_anywhere(&run.world.origin);
    let recording = match imported {
        Some(script) => runs::record_script(script, &run.world, &origin)?.0,
        None => shareable_recording(run, &args.file, &origin)?,
    };
    let is_enclosed = recording.len() <= MAX_ENCLOSED_BYTES;
    if !is_enclosed {
        let most = MAX_ENCLOSED_BYTES >> 20;
        note(format_args!("warning: {}: it is over {most} MiB, so the page does not hold it", run.name));
    }
    let path = args.file.to_string_lossy();
    let page = report.page(&Enclosures {
        // The name of a capture may be that of its player.
        name: if imported.is_some() { "capture" } else { paths::file_name(&path) },
        recording: is_enclosed.then_some(&recording),
        extent: extent(&run.world.origin, args),
    })?;
    let bytes = files::write_own(&args.output, files::Own::Report, &page, args.force)?;
    Ok((report, bytes))
}

/// How much of the world the page shows. The game's geometry is not the user's to publish, so by default a page holds
/// no more of it than the run needs. A world file that stands alone is in the recording anyway.
fn extent(origin: &WorldOrigin, args: &Args) -> Extent {
    let stands_alone = matches!(origin, WorldOrigin::File { text, .. } if WorldFile::base_of(text).is_none());
    if args.no_geometry {
        Extent::Nothing
    } else if args.surroundings || stands_alone {
        Extent::Surroundings
    } else {
        Extent::Touched
    }
}

/// The bytes of the run's recording. That of a script remembers `origin`, and any other its own world without a path.
fn shareable_recording(run: &OpenRun, file: &Path, origin: &WorldOrigin) -> Result<Vec<u8>> {
    if let RunFile::Script(script) = runs::read(file)? {
        return Ok(runs::record_script(&script, &run.world, origin)?.0);
    }
    let bytes = files::read_bytes(file, files::MAX_BYTES_IN_MEMORY)?;
    let own = recordings::located(&run.recording, file).unwrap_or_else(|| run.recording.origin().clone());
    Ok(Recording::relabel(&run.name, &bytes, &paths::origin_for_anywhere(&own))?)
}
