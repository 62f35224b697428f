//! `doorstep explore`.

mod scripts;
mod summary;
mod threads;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use doorstep_io::output::{note, printable, say};
use doorstep_io::recordings::{self, RecordArgs};
use doorstep_io::worlds::OpenWorld;
use doorstep_io::{files, flags, interrupt, json, warnings};
use doorstep_script::BodySettings;
use doorstep_sim::audit::Watch;
use doorstep_sim::replay::{Driver, MAX_TICKS};
use doorstep_sim::{LandblockId, Position, WorldSource};
use doorstep_tools::diagnose::counted;
use doorstep_tools::explore::{ExploreError, ExploreOptions};
use serde::Serialize;

use self::scripts::Scripts;
use self::summary::{ListedFinding, Summary};
use self::threads::Threads;
use crate::commands::shared::shards::ShardArgs;
use crate::commands::shared::{Common, Status};

/// Search a world for broken invariants, and write each distinct one as a shrunk script
#[derive(clap::Args)]
pub struct Args {
    /// How many ticks to walk in all
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(1..))]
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
    #[arg(long, value_name = "ID", value_parser = flags::landblock)]
    landblock: Option<LandblockId>,
    /// The walkers' kind of body, written as after `body` in a script: "scale 0.5 head none"
    #[arg(long, value_name = "SETTINGS")]
    body: Option<BodySettings>,
    /// Share the ticks with this many other kinds of body, drawn from the seed. What --body changes stays as given
    #[arg(long, value_name = "N", num_args = 0..=1, default_value_t = 0, default_missing_value = "7", hide_default_value = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=1000))]
    vary_bodies: u32,
    /// Have a creature run after each walker, and arrows fly from it, and check those too
    #[arg(long, conflicts_with = "record")]
    company: bool,
    /// The most ticks of a part. Parts are explored apart from each other, and are what shards share out
    #[arg(long, value_name = "N", default_value_t = 10_000_000, value_parser = clap::value_parser!(u64).range(256..))]
    part_ticks: u64,
    #[command(flatten)]
    shards: ShardArgs,
    /// Make one unbroken walk of all the ticks, check it, and write it to this recording
    #[arg(long, value_name = "FILE", conflicts_with_all = ["out", "threads", "vary_bodies", "shard", "merge"])]
    record: Option<PathBuf>,
    /// Replace the recording if it exists, and the scripts of findings that have been edited
    #[arg(long)]
    force: bool,
}

/// What `--record` prints with `--json`.
#[derive(Serialize)]
struct Wander {
    ticks: u32,
    hash: String,
    findings: Vec<json::FindingJson>,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let world = common.world.open()?;
    let body = args.body.clone().unwrap_or_default();
    let spec = body.spec(&*world.source).map_err(|cause| anyhow!("--body: {cause}"))?;
    warnings::of_world(&*world.source, [spec]);
    let plan = ExploreOptions {
        seed: args.seed,
        ticks: args.ticks,
        company: args.company,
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
    let _deferral = args.shards.shard.is_none().then(interrupt::defer);
    let Some(summary) = explore(&plan, &world, &args, common.json)? else { return Ok(Status::Passed) };
    let interrupted = interrupt::is_requested();
    if summary.visited.is_empty() && !interrupted {
        return Err(ExploreError::NoRoom.into());
    }

    let (scripts, mut findings) = (Scripts::new(&world, &args.out, args.force), Vec::new());
    for found in &summary.findings {
        let path = scripts.write(found)?.display().to_string();
        if !common.json {
            say(printable(&format!("{path}: {} (walks that met it: {})", found.item.text, found.count)))?;
        }
        findings.push(ListedFinding { finding: &found.item.json, count: found.count, script: path });
    }
    if common.json {
        say(world.label().on(summary.json(findings, interrupted))?)?;
    } else {
        summary.print(&*world.source)?;
        say(world.label())?;
    }
    if interrupted {
        note("interrupted: this is what was found until then");
    }
    Ok(Status::of(summary.findings.is_empty()))
}

/// Explores the parts, or with `--merge` loads them, and gives what they found. A shard stores its parts, and gives nothing.
fn explore(plan: &ExploreOptions, world: &OpenWorld, args: &Args, as_json: bool) -> Result<Option<Summary>> {
    let source: Arc<dyn WorldSource> = world.source.clone();
    let parts = plan.parts(&*source, args.part_ticks)?;
    if plan.start.is_none() && plan.landblock.is_none() {
        let regions = parts.chunk_by(|one, next| one.region == next.region);
        let (chosen, all) = (regions.map(|parts| parts[0].region.len()).sum::<usize>(), source.landblock_ids()?.len());
        if chosen < all {
            note(format_args!("exploring {chosen} of {all} landblocks: the rest are sea, or need more --ticks"));
        }
    }
    let stored = || {
        let regions = parts.iter().map(|part| &*part.region).collect();
        args.shards.parts("explore", &format!("{plan:?} {}", args.part_ticks), &*source, regions)
    };
    let threads = |ticks, scripts| Threads::new(&source, args.threads.map(usize::from), ticks, scripts);
    if let Some(shard) = args.shards.shard {
        let stored = stored();
        let left = stored.left_for(shard)?;
        let mut threads = threads(left.iter().map(|&number| parts[number].ticks).sum(), None)?;
        for &number in &left {
            let summary = threads.explore(plan, &parts[number])?;
            // A part that was cut short must never pass for a whole one.
            ensure!(!interrupt::is_requested(), "interrupted; run the shard again, and it goes on from this part");
            stored.store(number, &summary)?;
        }
        drop(threads);
        return stored.report(shard, left.len(), as_json).map(|()| None);
    }
    files::prepare_folder(&args.out)?;
    if args.shards.merge {
        return Ok(Some(stored().load_all()?.into_iter().fold(Summary::default(), Summary::merged)));
    }
    let mut threads = threads(plan.ticks, Some(Scripts::new(world, &args.out, args.force)))?;
    let mut summary = Summary::default();
    for part in parts.iter().take_while(|_| !interrupt::is_requested()) {
        summary = summary.merged(threads.explore(plan, part)?);
    }
    Ok(Some(summary))
}

fn wander(plan: &ExploreOptions, world: &OpenWorld, recording: RecordArgs, common: &Common) -> Result<Status> {
    ensure!(plan.ticks <= u64::from(MAX_TICKS), "a recording holds at most {MAX_TICKS} ticks; lower --ticks");
    let (opening, mut wanderer) = plan.wander(&(world.source.clone() as _))?;
    let mut driver = Driver::new(world.source.clone(), &opening)?;
    let (mut recorder, mut watch) = (recording.begin(&world.origin, &driver)?, Watch::new(world.source.clone()));
    let mut stop = recording.stop_on_interrupt();
    let ran = driver.run(&mut wanderer, &mut [&mut recorder, &mut watch, &mut stop]);
    let finished = recorder.map(recordings::finish).transpose();
    ran?;
    finished?;
    let (state, finding) = (driver.state(), watch.finish()?);
    if common.json {
        let findings = finding.iter().map(json::finding).collect();
        say(world.label().on(Wander { ticks: state.tick, hash: state.hash().to_string(), findings })?)?;
    } else {
        say(format_args!("{}, hash {}", counted(state.tick, "tick"), state.hash()))?;
        finding.iter().try_for_each(say)?;
        say(world.label())?;
    }
    Ok(Status::of(finding.is_none()))
}
