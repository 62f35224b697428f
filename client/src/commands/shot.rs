//! `doorstep shot`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use doorstep_io::output::{printable, say};
use doorstep_io::runs::{self, ReplayArgs};
use doorstep_io::worlds::OpenWorld;
use doorstep_io::{files, json};
use doorstep_sim::{BodySpec, Position, State};
use doorstep_window::{Framing, History, Moment, Overlay, Quality, Size, still};
use serde::Serialize;

use super::view;
use crate::commands::shared::{Common, Status};

/// Render one frame to a PNG file, with no display
#[derive(clap::Args)]
pub struct Args {
    /// A recording, or a script
    #[arg(value_name = "REC")]
    file: Option<PathBuf>,
    /// Its tick to show [default: the last]
    #[arg(long, value_name = "N", requires = "file")]
    tick: Option<u32>,
    /// Its player to follow
    #[arg(long, value_name = "NUMBER", default_value_t = 0, requires = "file")]
    player: usize,
    /// In place of a recording, where a player stands [default: the world's own start]
    #[arg(long, value_name = "LOC", conflicts_with = "file")]
    at: Option<Position>,
    /// The file to write
    #[arg(short, long, value_name = "F.png")]
    output: PathBuf,
    /// Replace that file even if it is not an earlier shot
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    replay: ReplayArgs,
    /// The picture's width and height
    #[arg(long, value_name = "WxH", default_value = "1280x720")]
    size: Size,
    /// How much work it may take
    #[arg(long, value_enum, ignore_case = true, default_value = "high")]
    quality: Quality,
    /// What to draw over the scene
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',', value_name = "LIST")]
    overlay: Vec<Overlay>,
    #[command(flatten)]
    framing: Framing,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Shot {
    file: String,
    /// The width and height in pixels.
    size: [u32; 2],
    tick: u32,
    bodies: Vec<json::PlayerJson>,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let (world, [previous, current], history) = match &args.file {
        Some(file) => recorded(file, &args, common)?,
        None => {
            let world = common.world.open()?;
            let state = world.spawn(BodySpec::default(), args.at)?.state().clone();
            (world, [state.clone(), state], History::default())
        }
    };
    let moment = Moment { previous: &previous, ..Moment::still(&current, args.player) };
    ensure!(moment.player().is_some(), "player {} is not in the world at tick {}", args.player, current.tick);
    let annotations = history.annotations(args.player, current.tick, args.overlay.into_iter().collect());
    let png = still(world.source.clone(), moment, &annotations, &args.framing, args.size, args.quality)?;

    let name = args.output.display().to_string();
    files::write_own(&args.output, files::Own::Shot, &png, args.force)?;
    let Size([width, height]) = args.size;
    if common.json {
        say(world.label().on(Shot {
            file: name,
            size: [width, height],
            tick: current.tick,
            bodies: json::bodies(&current),
        })?)?;
    } else {
        say(format_args!("wrote {}, {width} by {height}", printable(&name)))?;
        say(world.label())?;
    }
    Ok(Status::Passed)
}

/// The states of the tick asked for and of the one before, which tells a figure's stride.
fn recorded(file: &Path, args: &Args, common: &Common) -> Result<(OpenWorld, [State; 2], History)> {
    let run = runs::open(file, &common.world, args.replay.changed_world)?;
    let mut review = view::review(&run, file, args.tick, Default::default())?;
    let tick = args.tick.unwrap_or(review.timeline.end);
    let mut state_at = |tick| review.playback.seek(tick, &mut []).map(|()| review.playback.state().clone());
    let states = [state_at(tick.saturating_sub(1))?, state_at(tick)?];
    Ok((run.world, states, review.history))
}
