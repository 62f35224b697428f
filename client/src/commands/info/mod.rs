//! `doorstep info`: what a world or a recording holds.

mod check;
mod facts;
mod recording;
mod scenery;
mod world;

use std::path::PathBuf;

use anyhow::Result;
use doorstep_io::warnings;
use doorstep_sim::{BodySpec, LandblockId};

use crate::commands::shared::{Common, Status};

/// Describe a recording or, without one, the world
#[derive(clap::Args)]
pub struct Args {
    /// A recording, or a script
    #[arg(value_name = "REC")]
    recording: Option<PathBuf>,
    /// Also read every record of the world and report those that fail, or see that the recording replays
    #[arg(long)]
    check: bool,
    /// List the trees, rocks and plants that a landblock generates, such as 0xA9B4
    #[arg(long, value_name = "LANDBLOCK", value_parser = doorstep_io::flags::landblock, conflicts_with_all = ["recording", "check"])]
    scenery: Option<LandblockId>,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let mut facts = facts::Facts::default();
    let status = match (&args.recording, args.scenery) {
        (_, Some(id)) => scenery::describe(&common.world.open()?, id, &mut facts).map(|()| Status::Passed)?,
        (Some(path), None) => recording::describe(path, &common.world, args.check, &mut facts)?,
        (None, None) => {
            let world = common.world.open()?;
            warnings::of_world(&*world.source, [BodySpec::default()]);
            world::describe(&world, args.check, &mut facts)?
        }
    };
    facts.print(common.json).map(|()| status)
}
