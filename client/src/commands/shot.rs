//! `doorstep shot`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use doorstep_sim::load::Simulation;
use doorstep_sim::tick::{BodySpec, Start};
use doorstep_sim::world::Position;

use crate::cli::{Common, Status};
use crate::window::{Findings, Framing, Moment, Overlay, Quality, Size, still};
use crate::{files, worlds};

/// Render one frame to a PNG file, with no display
#[derive(clap::Args)]
pub struct Args {
    /// Where the player stands [default: where the world starts]
    #[arg(long, value_name = "LOC")]
    at: Option<Position>,
    /// The file to write
    #[arg(short, long, value_name = "F.png")]
    output: PathBuf,
    /// The picture's width and height
    #[arg(long, value_name = "WxH", default_value = "1280x720")]
    size: Size,
    #[arg(long, value_enum, ignore_case = true, default_value = "high")]
    quality: Quality,
    /// What to draw over the scene
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',', value_name = "LIST")]
    overlay: Vec<Overlay>,
    #[command(flatten)]
    framing: Framing,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let world = worlds::open(common.world.as_deref(), None)?;
    let at = args.at.or(world.source.start()).context("this world has no start; pass --at")?;
    let mut simulation = Simulation::new(world.source.clone());
    simulation.add_player(BodySpec::default(), Start::Spawn(at))?;
    let findings = Findings { shown: args.overlay.into_iter().collect(), ..Findings::default() };
    let png = still(world.source, Moment::still(simulation.state(), 0), &findings, &args.framing, args.size, args.quality)?;
    files::create(&args.output, true)?.write_all(&png)?;
    Ok(Status::Passed)
}
