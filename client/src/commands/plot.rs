//! `doorstep plot`: runs as a picture.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use doorstep_io::bodies::{FirstMovers, body_name};
use doorstep_io::flags::Ticks;
use doorstep_io::output::{note, printable, say};
use doorstep_io::probing;
use doorstep_io::queries::Referees;
use doorstep_io::runs::{self, OpenRun, ReplayArgs};
use doorstep_io::worlds::WorldLabel;
use doorstep_io::{files, flags, paths};
use doorstep_replay::{Followed, ObjectTracker, Tracker};
use doorstep_script::ObjectName;
use doorstep_sim::{LandblockId, ObjectId, Rules, Start};
use doorstep_tools::diagnose::counted;
use serde::Serialize;

use crate::capture;
use crate::commands::shared::{Common, Status};
use crate::plot::{self, LiveObjects, MAX_TRACKS, Plot};

/// With no run, rooms are sought in this many landblocks, the nearest to the start first.
const MAX_SEARCHED: usize = 121;
/// The tracks of a long run are thinned to about this many samples in all.
const MAX_SAMPLES: u64 = 250_000;

/// Draw the path of a run over the floor plan, storey by storey, and its height against time; or with no run, the plan alone
#[derive(clap::Args)]
pub struct Args {
    /// A recording, a script, a packet capture or a log of queries (`.jsonl`), and optionally a second one to draw over the same plan
    #[arg(num_args = 0..=2, value_name = "REC")]
    files: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "F.svg")]
    output: PathBuf,
    /// With no run, draw this landblock [default: those that have rooms, near the world's start]
    #[arg(long, value_name = "ID", value_parser = flags::landblock, conflicts_with = "files")]
    landblock: Option<LandblockId>,
    /// Only these ticks, such as 100..400, or the first so many
    #[arg(long, value_name = "RANGE", value_parser = flags::ticks, requires = "files")]
    ticks: Option<Ticks>,
    /// Only the players with these numbers
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',', requires = "files")]
    player: Vec<u32>,
    /// Only the moving objects with this name or id. It may be repeated [default: with no player, the first that move]
    #[arg(long, value_name = "NAME", requires = "files")]
    object: Vec<ObjectName>,
    /// Replace the file even if it is not an earlier plot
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
    /// The title of each plan.
    storeys: &'a [String],
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let (picture, world) = if args.files.is_empty() { draw_world(&args, common)? } else { draw_runs(&args, common)? };
    let bytes = files::write_own(&args.output, files::Own::Plot, &picture.svg, args.force)?;
    let name = args.output.display().to_string();
    if args.output.extension().is_some() && !files::has_extension(&args.output, "svg") {
        note(format_args!("warning: {}: it is an SVG, whatever its name says", printable(&name)));
    }
    if common.json {
        say(world.on(Written { file: &name, bytes, storeys: &picture.storeys })?)?;
    } else {
        say(format_args!("{}: {}", printable(&name), counted(picture.storeys.len() as u64, "storey")))?;
        say(world)?;
    }
    Ok(Status::Passed)
}

fn draw_runs(args: &Args, common: &Common) -> Result<(Plot, WorldLabel)> {
    let (mut tracks, mut titles, mut world) = (Vec::new(), Vec::new(), None);
    // The plan is that of the first run, with its objects.
    let (ticks, mut objects) = (args.ticks.unwrap_or(Ticks::ALL), None);
    for path in &args.files {
        let is_capture = capture::is_capture(path);
        // The name of a capture may be that of its player.
        let label = if is_capture { "capture".to_owned() } else { label(path, &args.files) };
        if files::has_extension(path, "jsonl") && !is_capture {
            let mut referees = Referees::open(&common.world, Rules::ORIGINAL)?;
            let track = plot::track_of_queries(path, &mut referees, ticks)?;
            tracks.extend(track.map(|track| (format!("{label}, our results"), track)));
            titles.push(label);
            world.get_or_insert(referees.world);
            continue;
        }
        let (run, _) = capture::open_run(path, &common.world, args.replay.changed_world)?;
        let bodies = followed(args, &run, MAX_TRACKS / args.files.len())?;
        let length = ticks.last.min(run.recording.ticks()).saturating_sub(ticks.first);
        let interval = (u64::from(length) * bodies.len() as u64).div_ceil(MAX_SAMPLES) as u32;
        let mut object_tracker = ObjectTracker::near(&bodies);
        let mut tracker = Tracker::of_bodies(&bodies).during(ticks.first..=ticks.last).thinned(interval, []);
        probing::replay(&run, &mut [&mut tracker, &mut object_tracker])?;
        objects.get_or_insert(object_tracker.finish());
        let found = tracker.finish();
        let is_alone = matches!(&found[..], [track] if track.id.player() == Some(0));
        tracks.extend(found.into_iter().map(|track| match track.id.player() {
            _ if is_alone => (label.clone(), track),
            Some(number) if run.recording.captions().name(number).is_none() => {
                (format!("{label}, player {number}"), track)
            }
            _ => (format!("{label}, {}", body_name(&run.recording, track.id, track.name.as_deref())), track),
        }));
        let ground = if capture::is_on_stand_in(&run.world) { ", on stand-in ground with no walls" } else { "" };
        titles.push(format!("{label}, {}{ground}", counted(run.recording.ticks(), "tick")));
        world.get_or_insert(run.world);
    }
    let title = titles.join(" and ");
    ensure!(
        !tracks.is_empty(),
        "{title}: there is nothing to draw: those ticks are past the end, or have nothing that moves"
    );
    let objects = LiveObjects { tracks: &objects.unwrap_or_default(), ticks: ticks.first..=ticks.last };
    let world = world.context("nothing to draw")?;
    Ok((plot::draw(&*world.source, &title, &tracks, objects), world.label()))
}

/// The players and the objects of `run` that get a path, of which there is `room` for so many.
fn followed(args: &Args, run: &OpenRun, room: usize) -> Result<Vec<Followed>> {
    let players = probing::players(run, &args.player)?.into_iter().map(|number| ObjectId::of_player(number).into());
    let mut bodies: Vec<_> = players.filter(|_| args.object.is_empty() || !args.player.is_empty()).collect();
    let begins_empty =
        run.recording.opening().players.iter().all(|entrant| entrant.start == Start::Absent || entrant.left);
    if begins_empty || !args.object.is_empty() {
        let mut movers = FirstMovers::new(&args.object, room + 1);
        let replayed = run.recording.replay(run.world.source.clone(), &mut [&mut movers]);
        replayed.map_err(|error| runs::failed(&run.name, error))?;
        if let Some(name) = movers.unknown.first() {
            bail!("{}: it has no moving object {}", run.name, printable(&name.to_string()));
        }
        bodies.retain(|_| movers.has_player);
        bodies.extend(movers.found.into_iter().filter(|_| !movers.has_player || !args.object.is_empty()));
    }
    if bodies.len() > room {
        let name = &run.name;
        note(format_args!(
            "warning: {name}: only {room} of its bodies get a path; choose them with --player or --object"
        ));
        bodies.truncate(room);
    }
    Ok(bodies)
}

fn draw_world(args: &Args, common: &Common) -> Result<(Plot, WorldLabel)> {
    let world = common.world.open()?;
    let (mut ids, home) = (world.source.landblock_ids()?, world.source.start().map(|start| start.cell.landblock()));
    if let Some(id) = args.landblock {
        ensure!(ids.contains(&id), "{} has no landblock {id}", world.origin);
        ids = vec![id];
    } else {
        let home = home.or(ids.first().copied()).with_context(|| format!("{} is empty", world.origin))?;
        ids.sort_by_key(|&id| home.offset_of(id).max_abs());
        ids.truncate(MAX_SEARCHED);
        ids.retain(|&id| id == home || world.source.landblock(id).is_some_and(|it| !it.contents().cells.is_empty()));
    }
    let picture = plot::draw_world(&*world.source, &paths::title(&world.origin), &ids, None);
    ensure!(!picture.storeys.is_empty(), "{}: there is no floor to draw", world.origin);
    Ok((picture, world.label()))
}

/// A file's name, with the name of its folder only if another file has the same name.
fn label(path: &Path, all: &[PathBuf]) -> String {
    let is_unique = all.iter().filter(|other| other.file_name() == path.file_name()).count() == 1;
    let [folder, name] =
        [path.parent().unwrap_or(path), path].map(|path| paths::file_name(&path.to_string_lossy()).to_owned());
    if is_unique || folder.is_empty() { name } else { format!("{folder}/{name}") }
}
