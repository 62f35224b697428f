//! `doorstep info`: what a world or a recording holds.

mod facts;
mod recording;
mod world;

use std::path::PathBuf;

use anyhow::Result;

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
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let mut facts = facts::Facts::default();
    let status = match &args.recording {
        Some(path) => recording::describe(path, &common.world, args.check, &mut facts)?,
        None => world::describe(&common.world.open()?, args.check, &mut facts)?,
    };
    facts.print(common.json).map(|()| status)
}
