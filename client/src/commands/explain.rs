//! `doorstep explain`: one tick of a run, in plain words.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use doorstep_io::bodies::object_label;
use doorstep_io::other_rules::{ChecksJson, UnderMended};
use doorstep_io::output::{printable, say};
use doorstep_io::runs::{self, OpenRun, ReplayArgs};
use doorstep_io::{json, probing};
use doorstep_script::ObjectName;
use doorstep_tools::diagnose::Explainer;
use serde::Serialize;

use crate::commands::shared::marks::{MarkArgs, MarkJson, mark_json};
use crate::commands::shared::{Common, Status};

/// Each attempt begins this many times as far back as the last. All that fail then cost little beside the one that does not.
const LEAD_GROWTH: u32 = 16;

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
    player: Option<u32>,
    /// Only the added objects with this name or id. It may be repeated
    #[arg(long, value_name = "NAME")]
    object: Vec<ObjectName>,
    #[command(flatten)]
    mark: MarkArgs,
    #[command(flatten)]
    replay: ReplayArgs,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Explanation<'a> {
    tick: u32,
    marks: Vec<MarkJson<'a>>,
    bodies: Vec<PlayerAccount>,
    objects: Vec<ObjectAccount<'a>>,
    #[serde(flatten)]
    checks: ChecksJson,
}

/// What the tick did to one player.
#[derive(Serialize)]
struct PlayerAccount {
    /// The player's number.
    body: u32,
    #[serde(flatten)]
    account: json::AccountJson,
}

/// What the tick did to one added object.
#[derive(Serialize)]
struct ObjectAccount<'a> {
    id: String,
    name: &'a str,
    #[serde(flatten)]
    account: json::AccountJson,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let run = runs::open(&args.file, &common.world, args.replay.changed_world)?;
    let (name, last) = (&run.name, run.recording.ticks());
    let tick = args.tick.or(args.mark.choose(&run)?.map(|mark| mark.tick)).unwrap_or(last);
    let marks: Vec<_> = run.recording.noted_marks().filter(|mark| mark.tick == tick).collect();
    ensure!(tick <= last, "{name}: it has no tick {tick}; its last is {last}");
    let mut players = probing::players(&run, args.player.as_slice())?;
    players.retain(|_| args.player.is_some() || args.object.is_empty());
    let explainer = explain(&run, tick, &players, &Explainer::new(tick).with_objects(args.object.clone()))?;
    let objects = explainer.object_accounts();
    for wanted in &args.object {
        let is_told = objects.iter().any(|(object, _)| wanted.means(object));
        ensure!(is_told, "{name}: at tick {tick} it has no added object {}", printable(&wanted.to_string()));
    }
    let accounts = players.iter().filter_map(|&number| Some((number, explainer.accounts().get(number as usize)?)));
    let finding = explainer.finding().filter(|finding| finding.object.is_some() || players.contains(&finding.player));
    let near_trap = explainer.near_trap().filter(|near_trap| players.contains(&near_trap.player));
    let under_mended = if explainer.finding().is_some() || near_trap.is_some() { UnderMended::of(&run)? } else { None };

    if common.json {
        say(run.world.label().on(Explanation {
            tick,
            marks: marks.iter().map(mark_json).collect(),
            bodies: accounts.map(|(body, account)| PlayerAccount { body, account: json::account(account) }).collect(),
            objects: objects
                .iter()
                .map(|(object, account)| ObjectAccount {
                    id: object.id.to_string(),
                    name: object.name(),
                    account: json::account(account),
                })
                .collect(),
            checks: ChecksJson::new(finding, near_trap.as_ref(), under_mended.as_ref()),
        })?)?;
        return Ok(Status::Passed);
    }
    marks.iter().try_for_each(|mark| say(format_args!("{mark}\n")))?;
    for (number, account) in accounts {
        say(format_args!("Tick {tick}, player {number}\n{account}\n"))?;
    }
    for (object, account) in objects {
        say(format_args!("Tick {tick}, {}\n{account}\n", object_label(object.id, object.name.as_deref())))?;
    }
    match explainer.finding() {
        Some(finding) => say(format_args!("Broken invariant: {finding}"))?,
        None => say("Every invariant holds on this tick.")?,
    }
    if let Some(near_trap) = near_trap {
        say(format_args!("Player {} is in a {near_trap}.", near_trap.player))?;
    }
    under_mended.iter().try_for_each(say)?;
    say(run.world.label())?;
    Ok(Status::Passed)
}

/// Plays up to `tick` from a stored state shortly before it, if that explains `players` as playing from the start would.
fn explain(run: &OpenRun, tick: u32, players: &[u32], fresh: &Explainer) -> Result<Explainer> {
    // A body at rest is explained by its last move, however long ago that was. So each attempt begins further back.
    let mut lead = 1;
    while lead <= tick / LEAD_GROWTH
        && let Some(start) = run.recording.stored_ticks().rfind(|stored| (1..=tick - lead).contains(stored))
    {
        let mut explainer = fresh.clone();
        if !probing::replay_from(run, start, &mut explainer) {
            break;
        } else if !players.iter().any(|&player| explainer.needs_earlier_ticks(player)) {
            run.warn();
            return Ok(explainer);
        }
        lead = (tick - start).saturating_mul(LEAD_GROWTH);
    }
    let mut explainer = fresh.clone();
    probing::replay(run, &mut [&mut explainer])?;
    Ok(explainer)
}
