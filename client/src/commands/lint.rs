//! `doorstep lint`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use doorstep_formats::content::{Content, Weenie, WeenieType};
use doorstep_io::output::{self, printable, say, say_json};
use doorstep_io::worlds::{self, OpenWorld, WorldLabel};
use doorstep_script::BodySettings;
use doorstep_sim::load::{WorldOrigin, game_folder};
use doorstep_sim::{Position, Rules};
use doorstep_tools::diagnose::counted;
use doorstep_tools::lint::{Finding, Kind, Linter, Severity, Stage};
use rayon::prelude::*;
use serde::Serialize;

use crate::commands::shared::accept::{self, Accepted, Kinds, Verdict};
use crate::commands::shared::{Common, Status, threads};

/// The checks that cannot be made without geometry.
const NEED_GEOMETRY: [&str; 3] = ["where objects spawn", "where portals land", "what a player can reach and leave"];

/// Check a server's SQL as the server would load it and a player would meet it
///
/// With no --world it uses the game's files if ACDREAM_DAT_DIR is set, and otherwise makes the checks that need no geometry.
#[derive(clap::Args)]
pub struct Args {
    /// The player also starts here, besides wherever portals lead in
    #[arg(long, value_name = "LOC")]
    at: Option<Position>,
    /// The player's body, written as after `body` in a script: "run-skill 200 jump-skill 100"
    #[arg(long, value_name = "SETTINGS")]
    body: Option<BodySettings>,
    /// A file of findings that are not to fail the check: a kind, a guid or a name a line
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,
    /// Exit with 1 on a warning too
    #[arg(long)]
    strict: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// The result. Its fields are those of the JSON.
#[derive(Serialize)]
struct Report {
    /// No finding fails the check.
    ok: bool,
    #[serde(flatten)]
    world: Option<WorldLabel>,
    /// The checks that were not made, for lack of a world.
    left_out: &'static [&'static str],
    counts: Counts,
    findings: Vec<Row>,
}

/// What stands after all files, the stock included.
#[derive(Serialize)]
struct Counts {
    files: usize,
    weenies: usize,
    instances: usize,
    links: usize,
    landblocks: usize,
    doors: usize,
    locked_doors: usize,
    portals: usize,
}

#[derive(Serialize)]
struct Row {
    kind: Kind,
    severity: Severity,
    guid: Option<String>,
    name: Option<String>,
    file: String,
    line: u32,
    text: String,
    /// The command that takes a player to the nearest sound position.
    teleloc: Option<String>,
    cuts_off: Vec<String>,
    accepted: bool,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let paths = common.world.content_paths();
    ensure!(!paths.own.is_empty(), "say which SQL to check, with --content and a file, a zip file or a folder");
    let accepted = Accepted::read(args.accept.as_deref(), Kinds::WithSubjects(Kind::NAMES))?;
    let name = common.world.name.as_deref().or(game_folder().map(|_| WorldOrigin::GAME));
    let rules = common.world.rules.unwrap_or(Rules::ORIGINAL);
    let world = name.map(|name| worlds::open_under(Some(name), None, rules)).transpose()?;
    ensure!(world.is_some() || args.at.is_none(), "--at needs a world; give --world");
    let stage = world.as_ref().map(|world| stage(world, &args)).transpose()?;

    let content = Arc::new(worlds::opener().read_content(&paths)?);
    let linter = Linter::new(content.clone(), stage);
    let (ids, pool) = (linter.landblocks(), threads::pool(args.threads.map(usize::from))?);
    let bar = output::progress(ids.len() as u64, "landblocks");
    let found = ids.par_iter().with_max_len(1).map(|&id| linter.check(id)).inspect(|_| bar.inc(1));
    let findings = linter.finish(pool.install(|| found.flatten().collect()));
    bar.finish_and_clear();

    let (findings, least) =
        (rows(&content, findings, &accepted), if args.strict { Severity::Warning } else { Severity::Error });
    let report = Report {
        ok: findings.iter().all(|row| row.accepted || row.severity < least),
        left_out: if world.is_some() { &[] } else { &NEED_GEOMETRY },
        world: world.map(|world| world.label()),
        counts: Counts::of(&content),
        findings,
    };
    if common.json { say_json(&report) } else { report.lines().try_for_each(|line| say(printable(&line))) }?;
    Ok(Status::of(report.ok))
}

fn stage(world: &OpenWorld, args: &Args) -> Result<Stage> {
    let spec =
        args.body.clone().unwrap_or_default().spec(&*world.source).map_err(|cause| anyhow!("--body: {cause}"))?;
    let start = args.at.map(|at| world.spawn(spec, Some(at))).transpose()?;
    Ok(Stage { world: world.source.clone(), spec, start: start.map(|driver| driver.state().players[0].body.position) })
}

fn rows(content: &Content, findings: Vec<Finding>, accepted: &Accepted) -> Vec<Row> {
    let row = |finding: Finding| Row {
        kind: finding.kind,
        severity: finding.severity,
        guid: finding.guid.map(|guid| format!("0x{guid:08X}")),
        name: finding.name,
        file: content.file_name(finding.source.file).into(),
        line: finding.source.line,
        text: finding.text,
        teleloc: finding.sound_position.map(|at| format!("@teleloc {at}")),
        cuts_off: finding.cuts_off,
        accepted: false,
    };
    let mut rows: Vec<_> = findings.into_iter().map(row).collect();
    let names = |row: &Row| row.guid.iter().chain(&row.name).cloned().collect();
    let judged: Vec<_> =
        rows.iter().map(|row| accept::Finding { kind: row.kind.name(), names: names(row), count: 1 }).collect();
    rows.iter_mut().zip(accepted.judge(&judged)).for_each(|(row, verdict)| row.accepted = verdict == Verdict::Accepted);
    rows
}

impl Counts {
    fn of(content: &Content) -> Self {
        let count = |is_wanted: fn(&Weenie) -> bool| {
            content.weenies().filter(|it| is_wanted(it)).map(|it| content.instances_of(it.class_id).count()).sum()
        };
        Self {
            files: content.file_count(),
            weenies: content.weenies().len(),
            instances: content.instances().len(),
            links: content.link_count(),
            landblocks: content.landblocks().len(),
            doors: count(|weenie| weenie.kind() == WeenieType::Door),
            locked_doors: count(|weenie| weenie.kind() == WeenieType::Door && weenie.is_locked()),
            portals: count(|weenie| weenie.kind() == WeenieType::Portal),
        }
    }
}

impl Report {
    /// Each finding as a compiler prints it, and then what was checked.
    fn lines(&self) -> impl Iterator<Item = String> {
        let open = || self.findings.iter().filter(|row| !row.accepted);
        let count =
            |severity: Severity| counted(open().filter(|row| row.severity == severity).count() as u64, severity.name());
        let mut totals = [Severity::Error, Severity::Warning, Severity::Note].map(count).join(", ");
        totals.extend(
            Some(self.findings.len() - open().count())
                .filter(|&count| count > 0)
                .map(|count| format!(", {count} accepted")),
        );
        let Counts { files, weenies, instances, links, .. } = self.counts;
        let read = [(weenies, "weenie"), (instances, "instance"), (links, "link")]
            .map(|(count, noun)| counted(count as u64, noun));
        let summary = format!("{totals}; {} in {}", read.join(", "), counted(files as u64, "file"));
        let world = self.world.as_ref().map_or_else(
            || {
                format!(
                    "not checked, since there is no --world and ACDREAM_DAT_DIR is not set: {}",
                    self.left_out.join("; ")
                )
            },
            ToString::to_string,
        );
        let line = |row: &Row| {
            format!("{}:{}: {}: {} [{}]", row.file, row.line, row.severity.name(), row.text, row.kind.name())
        };
        open().map(line).chain([summary, world])
    }
}
