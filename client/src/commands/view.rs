//! `doorstep view`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use doorstep_io::output::{note, say_json};
use doorstep_io::probing::{ProbeArgs, ProbeLog};
use doorstep_io::recordings::RecordArgs;
use doorstep_io::runs::{OpenRun, ReplayArgs};
use doorstep_window::{Review, Run, WindowArgs};

use crate::capture;
use crate::commands::desktop;
use crate::commands::shared::{Common, Status};

/// Watch a recording in a window, with a timeline. --record is for a run that you take over
#[derive(clap::Args)]
pub struct Args {
    /// A recording, a script or a packet capture
    #[arg(value_name = "REC")]
    file: PathBuf,
    /// Start paused at this tick
    #[arg(long, value_name = "N")]
    tick: Option<u32>,
    #[command(flatten)]
    replay: ReplayArgs,
    #[command(flatten)]
    record: RecordArgs,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    probes: ProbeArgs,
}

/// What `--json` prints if the user never took over, and so nothing was recorded.
#[derive(Default, serde::Serialize)]
struct NothingRecorded {
    recording: (),
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let (run, _) = capture::open_run(&args.file, &common.world, args.replay.changed_world)?;
    args.record.record.iter().try_for_each(|path| doorstep_io::files::check_writable(path, args.record.force))?;
    let review = review(&run, &args.file, args.tick, args.record)?;
    let desktop = desktop::connect(&args.window, common)?;
    match desktop.show(
        run.world.source.clone(),
        Run::Review(Box::new(review)),
        ProbeLog::new(&args.probes),
        args.tick,
    )? {
        Some(recorded) => recorded.report(common.json)?,
        None if common.json => say_json(&NothingRecorded::default())?,
        None => {}
    }
    Ok(Status::Passed)
}

/// Opens the viewer on a run, or says why it cannot, which is no error.
pub fn show_if_possible(run: &OpenRun, path: &Path, common: &Common) -> Result<()> {
    match desktop::connect(&WindowArgs::default(), common) {
        Ok(desktop) => {
            let review = Run::Review(Box::new(review(run, path, None, RecordArgs::default())?));
            let recorded =
                desktop.show(run.world.source.clone(), review, ProbeLog::new(&ProbeArgs::default()), None)?;
            recorded.iter().try_for_each(|recorded| recorded.report(false))?;
        }
        Err(error) => {
            note(format_args!("The viewer stays closed: {}", error.to_string().lines().next().unwrap_or_default()))
        }
    }
    Ok(())
}

/// Plays a run through, and warns of what may mislead someone who looks at it. It must have `tick`, if one is given.
pub fn review(run: &OpenRun, path: &Path, tick: Option<u32>, record: RecordArgs) -> Result<Review> {
    let last = run.recording.ticks();
    ensure!(tick.is_none_or(|tick| tick <= last), "{}: --tick is beyond its last tick, {last}", run.name);
    run.warn();
    let review = Review::new(run, path, record)?;
    if let Some(divergence) = review.playback.divergence() {
        note(format_args!("warning: {}: what is shown differs from what was recorded from {divergence}", run.name));
    }
    Ok(review)
}
