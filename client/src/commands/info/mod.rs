//! `doorstep info`: what a world or a recording holds.

mod facts;
mod world;

use anyhow::Result;

use crate::cli::{Common, Status};
use crate::worlds;

/// Describe a recording or, without one, the world
#[derive(clap::Args)]
pub struct Args {
    /// Also read every record of the world, and report those that fail
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let mut facts = facts::Facts::default();
    let status = world::describe(&worlds::open(common.world.as_deref(), None)?, args.check, &mut facts)?;
    facts.print(common.json).map(|()| status)
}
