//! `doorstep demo`.

use anyhow::{Result, bail};
use doorstep_formats::VILLAGE_TOUR;
use doorstep_io::output::{note, printable, say};
use doorstep_io::recordings::RecordArgs;
use doorstep_io::{json, recordings, runs};
use doorstep_replay::{TrackEventKind, Tracker};
use doorstep_script::{Runner, Script};
use doorstep_sim::TICKS_PER_SECOND;
use doorstep_sim::load::WorldOrigin;
use serde::Serialize;

use crate::commands::shared::{Common, Status};

/// Walk a tour of the village, record it, replay it, say whether the two agree, and show it if there is a display
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    recording: RecordArgs,
    /// Do not open the viewer. Nor does it open with --json
    #[arg(long)]
    no_window: bool,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Outcome {
    ok: bool,
    /// The replay was the same as the walk on every tick.
    agree: bool,
    ticks: u32,
    hash: String,
    replay_hash: String,
    divergence: Option<json::DivergenceJson>,
    recording: String,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    if common.world.name.as_ref().is_some_and(|world| !world.eq_ignore_ascii_case(WorldOrigin::VILLAGE)) {
        bail!("the tour is of the village, so --world does not apply; `doorstep play` and `doorstep run` go anywhere");
    }
    let (script, world) = (Script::parse("the tour", VILLAGE_TOUR)?, common.world.open()?);
    let mut driver = script.start(world.source)?;
    let file = args.recording.file_or_fresh("demo")?;
    let path = file.path().to_owned();
    let mut recorder = file.begin(&world.origin, &driver, args.recording.full)?;
    let (mut runner, mut tracker) = (Runner::new(&script), Tracker::of_events());
    driver.run(&mut runner, &mut [&mut recorder, &mut tracker])?;
    recordings::finish(recorder)?;
    runner.failures().iter().for_each(|failure| note(format_args!("the tour: {failure}")));

    // From the file alone, as anyone else would.
    let run = runs::open(&path, &Default::default(), false)?;
    let (replayed, divergence) = run.recording.replay(run.world.source.clone(), &mut [])?;
    let (walked, replayed) = (driver.state(), replayed.state());
    let agree = divergence.is_none() && walked == replayed;
    let ok = agree && runner.failures().is_empty();
    if common.json {
        say(run.world.label().on(Outcome {
            ok,
            agree,
            ticks: walked.tick,
            hash: walked.hash().to_string(),
            replay_hash: replayed.hash().to_string(),
            divergence: json::divergence(divergence.as_ref()),
            recording: path.display().to_string(),
        })?)?;
        return Ok(Status::of(ok));
    }
    let entered = tracker.events().iter().filter(|it| matches!(it.kind, TrackEventKind::ChangedCell(_))).count();
    let (ticks, seconds) = (walked.tick, walked.tick / TICKS_PER_SECOND);
    say(format_args!("walked    {ticks} ticks ({seconds} s) and {entered} changes of cell, hash {}", walked.hash()))?;
    say(format_args!("recorded  {}", printable(&path.display().to_string())))?;
    say(format_args!("replayed  {} ticks, hash {}", replayed.tick, replayed.hash()))?;
    say(format_args!("in        {}", run.world.label()))?;
    match divergence {
        None if agree => say("The walk and its replay agree on every tick.")?,
        None => say("The replay ends in another state than the walk.")?,
        Some(divergence) => say(format_args!("The replay differs from {divergence}."))?,
    }
    if !args.no_window {
        #[cfg(feature = "window")]
        super::view::show_if_possible(&run, &path, common)?;
    }
    Ok(Status::of(ok))
}
