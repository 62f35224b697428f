//! `doorstep triage`: the floor misses of a run, by cause and by place.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use anyhow::Result;
use doorstep_io::other_rules::ChecksJson;
use doorstep_io::output::say;
use doorstep_io::runs::{self, ReplayArgs};
use doorstep_io::{json, probing};
use doorstep_sim::audit::{Finding, NearTrap};
use doorstep_tools::diagnose::{Cause, Footing, MissGroup, Suspect, SuspectCount, Triage, counted};
use serde::Serialize;

use crate::commands::shared::{Common, Status};

/// How many places are listed without `--all`.
const PLACES_SHOWN: usize = 12;

/// Count and explain the ticks on which a body indoors had no floor of its cell under it
#[derive(clap::Args)]
pub struct Args {
    /// A recording, or a script
    #[arg(value_name = "REC")]
    file: PathBuf,
    /// List every place, and the jumps too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    replay: ReplayArgs,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Outcome {
    ticks: u32,
    /// How often the floor query ran.
    queries: u64,
    misses: u64,
    by_cause: BTreeMap<&'static str, u64>,
    places: Vec<PlaceJson>,
    wrong: Vec<MistakeJson>,
    #[serde(flatten)]
    checks: ChecksJson,
}

/// The misses of one cause in one cell.
#[derive(Serialize)]
struct PlaceJson {
    cause: &'static str,
    cell: String,
    misses: u64,
    first_tick: u32,
    last_tick: u32,
    /// The number of the player who missed first.
    body: u32,
    pos: [f64; 3],
    min: [f64; 3],
    max: [f64; 3],
    footing: &'static str,
    /// What the body stood on.
    support: Option<String>,
    harmless: bool,
    note: String,
}

/// One kind of thing that the physics did wrong, and its first case.
#[derive(Serialize)]
struct MistakeJson {
    kind: &'static str,
    count: u64,
    first_tick: u32,
    body: u32,
    #[serde(flatten)]
    point: json::PointJson,
    evidence: String,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let run = runs::open(&args.file, &common.world, args.replay.changed_world)?;
    let mut triage = Triage::new(run.world.source.clone());
    probing::replay(&run, &mut [&mut triage])?;
    let (finding, near_trap) = triage.conclude().map_err(|error| runs::failed(&run.name, error))?;
    let misses: u64 = Cause::ALL.into_iter().map(|cause| triage.misses(cause)).sum();
    if common.json {
        say(run.world.label().on(Outcome {
            ticks: run.recording.ticks(),
            queries: triage.queries(),
            misses,
            by_cause: Cause::ALL.into_iter().map(|cause| (cause.name(), triage.misses(cause))).collect(),
            places: triage.groups().into_iter().map(place_json).collect(),
            wrong: triage.suspects().iter().map(mistake_json).collect(),
            checks: ChecksJson::new(finding.as_ref(), near_trap.as_ref(), None),
        })?)?;
        return Ok(Status::Passed);
    }
    let (ticks, queries) = (counted(run.recording.ticks(), "tick"), triage.queries());
    say(format_args!("{}: {ticks}; the floor query ran {}, and missed {misses}", run.name, counted(queries, "time")))?;
    say(run.world.label())?;
    if misses > 0 {
        say("")?;
        for cause in Cause::ALL {
            say(format_args!("{:<13}{:>7}  {}", cause.name(), triage.misses(cause), cause.meaning()))?;
        }
    }
    list_places(&triage, args.all)?;
    conclude(&triage, finding.as_ref(), near_trap, &run.name)?;
    Ok(Status::Passed)
}

fn list_places(triage: &Triage, all: bool) -> io::Result<()> {
    let mut places = triage.groups();
    places.retain(|place| all || place.cause != Cause::Airborne);
    let hidden = places.split_off(if all { places.len() } else { places.len().min(PLACES_SHOWN) });
    if !places.is_empty() {
        say("")?;
    }
    for MissGroup { cause, misses, ticks: (first, last), first: miss, harmless, note, body, .. } in places {
        let ticks = if first == last { format!("tick {first}") } else { format!("ticks {first} to {last}") };
        let (count, verdict) = (counted(*misses, "miss"), if *harmless { "harmless" } else { "SUSPECT" });
        say(format_args!(
            "{} {}: {count}, {ticks}, first by player {body} at {:.3}",
            miss.cell,
            cause.name(),
            miss.foot
        ))?;
        say(format_args!("  {verdict}: {note}"))?;
    }
    if hidden.is_empty() {
        Ok(())
    } else {
        say(format_args!("and {}; --all lists them", counted(hidden.len() as u64, "more place")))
    }
}

fn conclude(triage: &Triage, finding: Option<&Finding>, near_trap: Option<NearTrap>, name: &str) -> io::Result<()> {
    say("")?;
    for SuspectCount { first: Suspect { kind: name, evidence }, count, tick, body, .. } in triage.suspects() {
        say(format_args!(
            "Wrong ({name}) {}, first at tick {tick} for player {body}:\n  {evidence}",
            counted(*count, "time")
        ))?;
    }
    if let Some(finding) = finding {
        say(format_args!("Broken invariant: {finding}"))?;
    }
    if let Some(near_trap) = near_trap {
        say(format_args!("At tick {}, body {} is in a {near_trap}.", near_trap.tick, near_trap.player))?;
    }
    let harmful_miss = || triage.groups().iter().filter(|place| !place.harmless).map(|place| place.ticks.0).min();
    let wrong_ticks = [triage.suspects().first().map(|suspect| suspect.tick), finding.map(|finding| finding.tick)];
    match wrong_ticks.into_iter().flatten().min().or(near_trap.map(|near_trap| near_trap.tick)).or_else(harmful_miss) {
        Some(tick) => say(format_args!("Next: doorstep explain {name} --tick {tick}")),
        None => say("Nothing is suspect, and every move agrees with the geometry."),
    }
}

fn place_json(place: &MissGroup) -> PlaceJson {
    let (footing, support) = match place.footing {
        Footing::Jumping => ("jumping", None),
        Footing::Falling => ("falling", None),
        Footing::Sliding => ("sliding", None),
        Footing::Standing(owner) => ("standing", Some(owner.to_string())),
        Footing::Unsupported => ("unsupported", None),
    };
    PlaceJson {
        cause: place.cause.name(),
        cell: place.first.cell.to_string(),
        misses: place.misses,
        first_tick: place.ticks.0,
        last_tick: place.ticks.1,
        body: place.body,
        pos: json::vector(place.first.foot),
        min: json::vector(place.bounds.min),
        max: json::vector(place.bounds.max),
        footing,
        support,
        harmless: place.harmless,
        note: place.note.clone(),
    }
}

fn mistake_json(mistake: &SuspectCount) -> MistakeJson {
    MistakeJson {
        kind: mistake.first.kind,
        count: mistake.count,
        first_tick: mistake.tick,
        body: mistake.body,
        point: json::point(&mistake.position),
        evidence: mistake.first.evidence.clone(),
    }
}
