//! `doorstep explain`: one tick of a run, in plain words.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use doorstep_io::other_rules::UnderMended;
use doorstep_io::output::say;
use doorstep_io::runs::{self, ReplayArgs};
use doorstep_io::{json, probing};
use doorstep_tools::diagnose::Explainer;
use serde_json::{Value, json};

use crate::commands::shared::marks::{MarkArgs, mark_json};
use crate::commands::shared::{Common, Status};

/// Tell one tick in plain words: what was asked, what answered, and why the body ended where it did
#[derive(clap::Args)]
pub struct Args {
    /// A recording, or a script
    #[arg(value_name = "REC")]
    file: PathBuf,
    /// The tick. Tick N is the step that leads to state N [default: that of the mark, or else the last]
    #[arg(long, value_name = "N", conflicts_with = "mark")]
    tick: Option<u32>,
    /// Only the player with this number
    #[arg(long, value_name = "NUMBER")]
    body: Option<u32>,
    #[command(flatten)]
    mark: MarkArgs,
    #[command(flatten)]
    replay: ReplayArgs,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let run = runs::open(&args.file, &common.world, args.replay.changed_world)?;
    let (name, last) = (&run.name, run.recording.ticks());
    let tick = args.tick.or(args.mark.choose(&run)?.map(|mark| mark.tick)).unwrap_or(last);
    let marks: Vec<_> = run.recording.noted_marks().filter(|mark| mark.tick == tick).collect();
    ensure!(tick <= last, "{name}: it has no tick {tick}; its last is {last}");
    let players = probing::players(&run, args.body.as_slice())?;
    let mut explainer = Explainer::new(tick);
    probing::replay(&run, &mut [&mut explainer])?;
    let accounts = players.iter().filter_map(|&number| Some((number, explainer.accounts().get(number as usize)?)));
    let finding = explainer.finding().filter(|finding| players.contains(&finding.player));
    let near_trap = explainer.near_trap().filter(|near_trap| players.contains(&near_trap.player));
    let under_mended = if explainer.finding().is_some() || near_trap.is_some() { UnderMended::of(&run)? } else { None };

    if common.json {
        let bodies = accounts.map(|(number, account)| {
            let mut entry = json::account(account);
            entry["body"] = number.into();
            entry
        });
        let findings = UnderMended::listed(finding.map(json::finding), under_mended.as_ref());
        let near_traps = UnderMended::listed(near_trap.as_ref().map(json::near_trap), under_mended.as_ref());
        say(json!({
            "tick": tick,
            "marks": marks.iter().map(mark_json).collect::<Value>(),
            "bodies": bodies.collect::<Value>(),
            "findings": findings,
            "near_traps": near_traps,
        }))?;
        return Ok(Status::Passed);
    }
    marks.iter().try_for_each(|mark| say(format_args!("{mark}\n")))?;
    for (number, account) in accounts {
        say(format_args!("Tick {tick}, player {number}\n{account}\n"))?;
    }
    match explainer.finding() {
        Some(finding) => say(format_args!("Broken invariant: {finding}"))?,
        None => say("Every invariant holds on this tick.")?,
    }
    if let Some(near_trap) = near_trap {
        say(format_args!("Player {} is in a {near_trap}.", near_trap.player))?;
    }
    under_mended.iter().try_for_each(say)?;
    Ok(Status::Passed)
}
