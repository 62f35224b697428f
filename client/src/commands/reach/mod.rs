//! `doorstep reach`.

mod report;
mod text;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use doorstep_io::output::{self, note, printable, say};
use doorstep_io::worlds::OpenWorld;
use doorstep_io::{files, paths, recordings};
use doorstep_script::BodySettings;
use doorstep_script::navigate::Chart;
use doorstep_sim::{Gait, Landblock, LandblockId, Position, Rules};
use doorstep_tools::reach::{Entry, Reach, Search};
use rayon::prelude::*;

use self::report::{Coverage, Report, Written};
use crate::commands::shared::accept::{Accepted, Kinds};
use crate::commands::shared::shards::{Parts, Shard, ShardArgs};
use crate::commands::shared::{Common, Status, threads};
use crate::plot;

/// Before charting more landblocks than this in one go, it says that there are other ways.
const MANY_LANDBLOCKS: usize = 2000;

/// Find where a player can get from the start, and whether they can get back
#[derive(clap::Args)]
pub struct Args {
    /// Start here, not at the world's start
    #[arg(long, value_name = "LOC")]
    at: Option<Position>,
    /// The kind of body, written as after `body` in a script: "jump-skill 100 scale 1.2"
    #[arg(long, value_name = "SETTINGS")]
    body: Option<BodySettings>,
    /// Stay on foot
    #[arg(long)]
    no_jump: bool,
    /// Search only this many landblocks each way from the start
    #[arg(long, value_name = "N")]
    landblocks: Option<u8>,
    /// Exit with 1 if anything is unreached or one-way, or the search is incomplete
    #[arg(long)]
    strict: bool,
    /// A file of what --strict is to let pass: a name, a cell or an object's id a line
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,
    /// Write the floor plan, and a script for everything that can be reached, to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    shards: ShardArgs,
    /// Replace files that this command did not write, or that have been edited since
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let world = common.world.or_rules(Rules::ORIGINAL).open()?;
    let accepted = Accepted::read(args.accept.as_deref(), Kinds::WithSubjects(&report::FINDING_KINDS))?;
    let body = args.body.clone().unwrap_or_default();
    let spec = body.spec(&*world.source).map_err(|cause| anyhow!("--body: {cause}"))?;
    ensure!(spec.gait == Gait::Steady, "--body: reach walks with the steady gait only; leave out `gait animated`");
    // This warns of doorways that are too small, and of a start that had to be moved.
    let driver = world.spawn(spec, args.at)?;
    let spawn = driver.opening().players[0].start.position().filter(|at| at.height().is_some());
    let spawn = spawn.unwrap_or(driver.state().players[0].body.position);
    let search = Search::new(world.source.clone(), spec, spawn, !args.no_jump, args.landblocks)?;
    let search = if args.at.is_none() { search.from_every_entrance() } else { search };
    if let Some(folder) = args.out.as_deref()
        && args.shards.shard.is_none()
    {
        // Better to hear of a bad folder now than after the search.
        files::prepare_folder(folder)?;
    }
    if let Some(shard) = args.shards.shard {
        return chart_share(&search, &world, &args, shard, common.json).map(|()| Status::Passed);
    }
    let landblocks = search.landblocks();
    let charts = if args.shards.merge {
        load_charts(&search, &world, &args, &landblocks)
    } else {
        chart_all(&search, &args, &landblocks)
    }?;

    let mut not_searched = world.source.landblock_ids()?;
    not_searched.retain(|id| landblocks.binary_search(id).is_err());
    if not_searched.len() <= MANY_LANDBLOCKS {
        let is_sea = |landblock: &Landblock| !landblock.has_land() && landblock.contents().cells.is_empty();
        not_searched.retain(|&id| world.source.landblock(id).is_some_and(|landblock| !is_sea(&landblock)));
    }
    let coverage = Coverage::new(&search, &*world.source, landblocks.len(), &not_searched);
    let reach = search.finish(&charts);
    let mut written = Written::default();
    if let Some(folder) = &args.out {
        written.scripts = write_scripts(&reach, &world, folder, args.force)?;
        written.plan = Some(write_plan(&reach, &world, spawn, folder, args.force)?);
    }
    let report = Report::new(&reach, &world, coverage, &written, &accepted);
    if common.json {
        say(serde_json::to_string(&report)?)?;
    } else {
        text::lines(&report).iter().try_for_each(|line| say(printable(line)))?;
    }
    Ok(Status::of(report.ok || !args.strict))
}

fn chart_all(search: &Search, args: &Args, ids: &[LandblockId]) -> Result<Vec<Chart>> {
    if ids.len() > MANY_LANDBLOCKS {
        note(format_args!(
            "charting {} landblocks; --landblocks searches fewer, and --shard shares them out",
            ids.len()
        ));
    }
    let (pool, bar) = (threads::pool(args.threads.map(usize::from))?, output::progress(ids.len() as u64, "landblocks"));
    let all = ids.par_iter().with_max_len(1).map(|&id| search.chart(id)).inspect(|_| bar.inc(1));
    let charts = pool.install(|| all.collect());
    bar.finish_and_clear();
    Ok(charts)
}

/// One part for each of the search's `candidates`.
fn parts<'a>(search: &Search, world: &'a OpenWorld, args: &Args, candidates: &'a [LandblockId]) -> Parts<'a> {
    args.shards.parts("reach", &format!("{:?}", search.surveyor), &*world.source, candidates.chunks(1).collect())
}

/// Charts and stores the parts of a shard that are not done yet.
fn chart_share(search: &Search, world: &OpenWorld, args: &Args, shard: Shard, as_json: bool) -> Result<()> {
    let (ids, pool) = (search.candidates()?, threads::pool(args.threads.map(usize::from))?);
    let parts = parts(search, world, args, &ids);
    let left = parts.left_for(shard)?;
    let bar = output::progress(left.len() as u64, "landblocks");
    let make = |&part: &usize| parts.store(part, &search.chart(ids[part])).inspect(|()| bar.inc(1));
    let made = pool.install(|| left.par_iter().with_max_len(1).try_for_each(make));
    bar.finish_and_clear();
    made?;
    parts.report(shard, left.len(), as_json)
}

/// The charts of the `wanted` landblocks, as the shards have stored them.
fn load_charts(search: &Search, world: &OpenWorld, args: &Args, wanted: &[LandblockId]) -> Result<Vec<Chart>> {
    let ids = search.candidates()?;
    let mut charts: Vec<Chart> = parts(search, world, args, &ids).load_all()?;
    for (chart, id) in charts.iter().zip(&ids) {
        ensure!(
            chart.id() == *id && chart.is_whole(),
            "the part for landblock {id} is damaged; delete it, and run its shard again"
        );
    }
    charts.retain(|chart| wanted.binary_search(&chart.id()).is_ok());
    Ok(charts)
}

/// Where there is no room for all, the landblocks with something wrong come first, and then those near the start.
fn write_plan(reach: &Reach, world: &OpenWorld, spawn: Position, folder: &Path, force: bool) -> Result<PathBuf> {
    let wrong: BTreeSet<_> =
        reach.unreached.iter().chain(&reach.one_way).map(|it| it.position.cell.landblock()).collect();
    let charted: BTreeSet<_> = reach.floors.iter().map(|floor| floor.corner.cell.landblock()).collect();
    let mut ids: Vec<_> = charted.union(&wrong).copied().collect();
    ids.sort_by_key(|id| (!wrong.contains(id), spawn.cell.landblock().offset_of(*id).max_abs()));
    let title = format!("Where a player can get in {}", paths::title(&world.origin));
    let (picture, path) =
        (plot::draw_world(&*world.source, &title, &ids, Some((reach, spawn))), folder.join("plan.svg"));
    files::write_own(&path, files::Own::Plot, picture.svg, force).map(|_| path)
}

/// Gives the path of each entry's script: those that are reached, and then those that are one-way.
fn write_scripts(reach: &Reach, world: &OpenWorld, folder: &Path, force: bool) -> Result<Vec<PathBuf>> {
    let world_name = recordings::world_for_script(&world.origin, &folder.join("script.walk"));
    let content = recordings::content_for_script(&world.origin, &folder.join("script.walk"));
    let entries =
        reach.reached.iter().map(|entry| ("reach", entry)).chain(reach.one_way.iter().map(|entry| ("one-way", entry)));
    let write = |(list, entry): (&str, &Entry)| {
        let mut script = reach.script(entry).ok_or_else(|| anyhow!("{} has no script", entry.position.cell))?;
        (script.world, script.rules) = (world_name.clone(), Some(world.rules()));
        script.content = content.clone();
        let path = folder.join(format!("{list}-{}.walk", file_stem(entry)));
        let what = printable(&text::title(entry.kind, entry.name.as_deref()));
        files::write_own(&path, files::Own::Script, format!("# doorstep reach: the way to {what}\n{script}"), force)?;
        Ok(path)
    };
    entries.map(write).collect()
}

/// Safe on any file system, and different for every entry of a list.
fn file_stem(entry: &Entry) -> String {
    let name = entry.name.iter().flat_map(|name| name.chars()).take(32);
    let name: String = name.map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' }).collect();
    let (kind, cell) = (entry.kind.name(), entry.position.cell);
    let id = match entry.object {
        Some(id) => id.to_string(),
        None if kind == "room" => cell.to_string(),
        None => {
            format!("{cell}-{}", entry.position.origin.to_array().map(|part| (part * 10).floor().to_string()).join("_"))
        }
    };
    let words = [kind].into_iter().chain(name.split('-').filter(|word| !word.is_empty())).chain([id.as_str()]);
    words.collect::<Vec<_>>().join("-")
}
