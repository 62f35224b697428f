//! `doorstep play`.

use anyhow::Result;
use doorstep_io::flags::GaitName;
use doorstep_io::probing::{ProbeArgs, ProbeLog};
use doorstep_io::recordings::RecordArgs;
use doorstep_sim::{BodySpec, Position};
use doorstep_window::{Run, Solo, WindowArgs};

use crate::commands::desktop;
use crate::commands::shared::{Common, Status};

/// Walk through a world in a window. Every session is recorded, to your data folder unless --record says where
#[derive(clap::Args)]
pub struct Args {
    /// Where to start, as the game's /loc prints it [default: the world's own start]
    #[arg(long, value_name = "LOC")]
    at: Option<Position>,
    /// The body's run skill, which sets how fast it runs
    #[arg(long, value_name = "SKILL", default_value_t = BodySpec::default().run_skill)]
    run_skill: u16,
    /// The body's jump skill
    #[arg(long, value_name = "SKILL", default_value_t = BodySpec::default().jump_skill)]
    jump_skill: u16,
    /// How the body starts and stops
    #[arg(long, default_value = "animated")]
    gait: GaitName,
    #[command(flatten)]
    record: RecordArgs,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    probes: ProbeArgs,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let world = common.world.open()?;
    let spec = BodySpec { run_skill: args.run_skill, jump_skill: args.jump_skill, ..BodySpec::default() };
    let driver = world.spawn(BodySpec { gait: args.gait.into(), ..spec }, args.at)?;
    let desktop = desktop::connect(&args.window, common)?;
    let solo = Solo::new(driver, &world.origin, &args.record)?;
    let recorded = desktop.show(world.source, Run::Solo(Box::new(solo)), ProbeLog::new(&args.probes), None)?;
    recorded.iter().try_for_each(|recorded| recorded.report(common.json))?;
    Ok(Status::Passed)
}
