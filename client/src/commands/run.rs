//! `doorstep run`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use doorstep_sim::audit::Watch;
use doorstep_sim::load::printable;
use doorstep_sim::replay::{Recorder, Runner};
use doorstep_sim::tick::State;
use serde_json::json;

use crate::audit::CheckArgs;
use crate::cli::{Common, Status};
use crate::output::{note, say};
use crate::probing::{ProbeArgs, ProbeLog};
use crate::recordings::RecordArgs;
use crate::{json, runs};

/// Run a walk script with no window
#[derive(clap::Args)]
pub struct Args {
    /// The script
    script: PathBuf,
    #[command(flatten)]
    recording: RecordArgs,
    #[command(flatten)]
    probes: ProbeArgs,
    #[command(flatten)]
    check: CheckArgs,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let name = printable(&args.script.display().to_string());
    let (script, world) = runs::open_script(&args.script, common.world.as_deref())?;
    if args.recording.is_over(&args.script) {
        bail!("{name}: the recording would replace the script; choose another name");
    }
    let mut watch = args.check.watch(&world);
    let mut driver = script.start(world.source)?;
    let mut recorder = args.recording.begin(&world.origin, &driver)?;
    let mut runner = Runner::new(&script);
    let ran = driver.run(&mut runner, &mut [&mut ProbeLog::new(&args.probes), &mut recorder, &mut watch]);
    // The ticks up to an error are worth keeping.
    let finished = recorder.map(Recorder::finish).transpose();
    ran.map_err(|error| runs::failed(&name, error))?;
    finished?;
    let finding = watch.map_or(Ok(None), Watch::finish).map_err(|error| runs::failed(&name, error))?;

    let (state, failures) = (driver.state(), runner.failures());
    failures.iter().for_each(|failure| note(format_args!("{name}: {failure}")));
    finding.iter().for_each(|finding| note(format_args!("{name}: {finding}")));
    let ok = failures.is_empty() && finding.is_none();
    if common.json {
        say(json!({
            "ok": ok,
            "ticks": state.tick,
            "hash": state.hash().to_string(),
            "bodies": json::bodies(state),
            "findings": finding.iter().map(json::finding).collect::<Vec<_>>(),
            "failures": json::failures(failures),
        }))?;
    } else {
        say(format_args!("{} ticks, hash {}", state.tick, state.hash()))?;
        describe_bodies(state).try_for_each(say)?;
    }
    Ok(Status::of(ok))
}

/// A line for each player, with a location that can be pasted.
fn describe_bodies(state: &State) -> impl Iterator<Item = String> {
    state.players.iter().enumerate().map(|(number, player)| match (player.present, player.body.is_grounded()) {
        (false, _) => format!("player {number}: not in the world"),
        (true, true) => format!("player {number}: grounded at {}", player.body.position),
        (true, false) => format!("player {number}: airborne at {}", player.body.position),
    })
}
