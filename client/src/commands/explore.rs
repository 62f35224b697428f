//! `doorstep explore`.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use doorstep_io::output::{
    say, {self},
};
use doorstep_io::recordings::{
    RecordArgs, {self},
};
use doorstep_io::worlds::OpenWorld;
use doorstep_io::{files, json, warnings};
use doorstep_lab::audit::{Discovery, Expedition, Exploration, Finding, Watch};
use doorstep_lab::diagnose::counted;
use doorstep_lab::replay::{BodySettings, Driver, MAX_TICKS, Recorder};
use doorstep_physics::math::Hasher;
use doorstep_physics::probe::Rule;
use doorstep_physics::stream::printable;
use doorstep_sim::{BodySpec, CellId, LandblockId, Position, WorldSource};
use serde_json::{Value, json};

use crate::commands::shared::checking::script_text;
use crate::commands::shared::threads::Threads;
use crate::commands::shared::{Common, Status};

/// The most cells of one list that are named in the text report.
const CELLS_SHOWN: usize = 48;

/// Search a world for broken invariants, and write each distinct one as a shrunk script
#[derive(clap::Args)]
pub struct Args {
    /// How many ticks to walk in all
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    ticks: u64,
    /// Decides every choice: the same seed gives the same result
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The folder for the scripts of findings
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Start only here, not in every cell that has room
    #[arg(long, value_name = "LOC")]
    at: Option<Position>,
    /// Stay in this landblock, such as 0xA9B4
    #[arg(long, value_name = "ID", value_parser = landblock)]
    landblock: Option<LandblockId>,
    /// The walkers' kind of body, written as after `body` in a script: "scale 0.5 head none"
    #[arg(long, value_name = "SETTINGS")]
    body: Option<BodySettings>,
    /// Share the ticks with this many other kinds of body, drawn from the seed. What --body changes stays as given
    #[arg(long, value_name = "N", num_args = 0..=1, default_value_t = 0, default_missing_value = "7", hide_default_value = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=1000))]
    vary_bodies: u32,
    /// Make one unbroken walk of all the ticks, check it, and write it to this recording
    #[arg(long, value_name = "FILE", conflicts_with_all = ["out", "threads", "vary_bodies"])]
    record: Option<PathBuf>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

/// A landblock as four hex digits, or as the eight of anything in it.
fn landblock(text: &str) -> Result<LandblockId, String> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    let is_id = matches!(digits.len(), 4 | 8) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let id = is_id.then(|| u16::from_str_radix(&digits[..4], 16).ok()).flatten();
    id.map(LandblockId).ok_or_else(|| "a landblock is four hex digits, such as 0xA9B4".into())
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let world = common.world.open()?;
    let body = args.body.clone().unwrap_or_default();
    let spec = body.spec(&*world.source).map_err(|cause| anyhow!("--body: {cause}"))?;
    warnings::of_world(&world, [spec]);
    let plan = Expedition {
        seed: args.seed,
        ticks: args.ticks,
        gait: body.gait(&*world.source).map_err(|cause| anyhow!("--body: {cause}"))?,
        start: args.at,
        landblock: args.landblock,
        spec,
        varied_bodies: args.vary_bodies,
    };
    if let Some(path) = &args.record {
        return wander(
            &plan,
            &world,
            RecordArgs { record: Some(path.clone()), force: args.force, full: false },
            common,
        );
    }
    // Better to hear of a bad folder now than after the walking.
    fs::create_dir_all(&args.out).with_context(|| format!("{}: cannot be made a folder", args.out.display()))?;
    let bar = output::progress(args.ticks, "ticks");
    let source: Arc<dyn WorldSource> = world.source.clone();
    let mut executor = Threads::new(&source, args.threads.map(usize::from), bar.clone())?;
    let found = plan.run(&source, &mut executor);
    bar.finish_and_clear();
    let found = found?;

    let mut findings = Vec::new();
    for discovery in &found.discoveries {
        let (path, finding) = (write_script(discovery, &world, &args)?.display().to_string(), &discovery.finding);
        if !common.json {
            say(format_args!("{}: {finding} (walks that met it: {})", printable(&path), discovery.count))?;
        }
        let mut entry = json::finding(finding);
        (entry["count"], entry["script"]) = (discovery.count.into(), path.into());
        findings.push(entry);
    }
    if common.json {
        say(report_json(&found, findings))?;
    } else {
        report_text(&found)?;
    }
    Ok(Status::of(found.discoveries.is_empty()))
}

/// A script is named for what it holds, so that explorations can share a folder. A walk whose finding does not come
/// again when it is replayed, which is a fault in itself, is written whole.
fn write_script(discovery: &Discovery, world: &OpenWorld, args: &Args) -> Result<PathBuf> {
    let rules = world.rules();
    let text_in = |world: Option<String>| match &discovery.shrunk {
        Some(shrunk) => script_text(shrunk, world, rules),
        None => {
            let mut script = discovery.case.script();
            (script.world, script.rules) = (world, Some(rules));
            format!("# Found once, and not on a second run, at {}\n{script}", discovery.finding)
        }
    };
    let mut hasher = Hasher::default();
    text_in(Some(world.origin.name().into())).bytes().for_each(|byte| hasher.word(byte));
    let Finding { invariant, position, .. } = &discovery.finding;
    let path = args.out.join(format!("{invariant}-{}-{:08x}.walk", position.cell, hasher.finish() >> 32));
    let text = text_in(recordings::world_for_script(&world.origin, &path));
    if files::read_text(&path).ok().as_ref() != Some(&text) {
        files::write(&path, text, args.force)?;
    }
    Ok(path)
}

fn wander(plan: &Expedition, world: &OpenWorld, recording: RecordArgs, common: &Common) -> Result<Status> {
    ensure!(plan.ticks <= u64::from(MAX_TICKS), "a recording holds at most {MAX_TICKS} ticks; lower --ticks");
    let (opening, mut wanderer) = plan.wander(&(world.source.clone() as _))?;
    let mut driver = Driver::new(world.source.clone(), &opening)?;
    let (mut recorder, mut watch) = (recording.begin(&world.origin, &driver)?, Watch::new(world.source.clone()));
    let ran = driver.run(&mut wanderer, &mut [&mut recorder, &mut watch]);
    recorder.map(Recorder::finish).transpose()?;
    ran?;
    let (state, finding) = (driver.state(), watch.finish()?);
    if common.json {
        let findings: Value = finding.iter().map(json::finding).collect();
        say(json!({ "ticks": state.tick, "hash": state.hash().to_string(), "findings": findings }))?;
    } else {
        say(format_args!("{}, hash {}", counted(state.tick, "tick"), state.hash()))?;
        finding.iter().try_for_each(say)?;
    }
    Ok(Status::of(finding.is_none()))
}

/// The cells that no body was in, and those in which one only started.
fn cells_missed(found: &Exploration) -> [Vec<String>; 2] {
    let isolated = found.visited.difference(&found.entered).filter(|cell| cell.is_indoor());
    [names(found.cells.difference(&found.visited)), names(isolated)]
}

fn names<'a>(cells: impl Iterator<Item = &'a CellId>) -> Vec<String> {
    cells.map(CellId::to_string).collect()
}

fn report_json(found: &Exploration, findings: Vec<Value>) -> Value {
    let [unreachable, never_entered] = cells_missed(found);
    let near_traps = found.near_traps.iter().map(|(near_trap, spec)| {
        let mut entry = json::near_trap(near_trap);
        entry["settings"] = BodySettings::of(*spec).to_string().into();
        entry
    });
    json!({
        "ticks": found.ticks,
        "cells_visited": found.visited.len(),
        "cells_total": found.cells.len(),
        "cells_unreachable": unreachable,
        "cells_never_entered": never_entered,
        "rules": found.rules.iter().map(Rule::name).collect::<Vec<_>>(),
        "findings": findings,
        "findings_unlisted": found.unlisted,
        "world_faults": found.world_faults.iter().map(json::world_fault).collect::<Vec<_>>(),
        "pit_search_gave_up": names(found.possible_pits.iter()),
        "near_traps": near_traps.collect::<Vec<_>>(),
        "bodies": found.bodies.iter().map(|&spec| BodySettings::of(spec).to_string()).collect::<Vec<_>>(),
    })
}

fn report_text(found: &Exploration) -> Result<()> {
    if found.unlisted > 0 {
        say(format_args!("{} more walks broke an invariant elsewhere; fix these and explore again", found.unlisted))?;
    }
    for fault in &found.world_faults {
        say(format_args!("fault of the world: {}", printable(&fault.to_string())))?;
    }
    for (near_trap, spec) in &found.near_traps {
        let body =
            if *spec == BodySpec::default() { String::new() } else { format!(" (body {})", BodySettings::of(*spec)) };
        say(format_args!("{near_trap}{body}"))?;
    }
    let [unreachable, never_entered] = cells_missed(found);
    for (title, cells) in [
        (
            "dropped into, and the search for a pit gave up (`doorstep reach` goes further)",
            names(found.possible_pits.iter()),
        ),
        ("not reached", unreachable),
        ("started in, but never walked into", never_entered),
    ] {
        let (shown, rest) = cells.split_at(cells.len().min(CELLS_SHOWN));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more (see --json)", rest.len()) };
        if !shown.is_empty() {
            say(format_args!("{title}: {}{more}", shown.join(" ")))?;
        }
    }
    Ok(say(format_args!(
        "ticks: {}, cells: {} of {}, rules: {}, findings: {}, faults of the world: {}",
        found.ticks,
        found.visited.len(),
        found.cells.len(),
        found.rules.iter().count(),
        found.discoveries.len(),
        found.world_faults.len()
    ))?)
}
