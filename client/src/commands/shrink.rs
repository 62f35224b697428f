//! `doorstep shrink`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use doorstep_io::output::{note, printable, say};
use doorstep_io::runs::{self, ReplayArgs};
use doorstep_io::{files, json};
use doorstep_script::Condition;
use doorstep_sim::WorldSource;
use doorstep_tools::shrink::{Case, Problem, shrink, shrink_at_mark};
use serde::Serialize;

use crate::commands::shared::checking::script_text;
use crate::commands::shared::marks::{MarkArgs, MarkJson, mark_json};
use crate::commands::shared::script_file::ScriptFile;
use crate::commands::shared::{Common, Status};

/// Reduce a recording to the shortest, simplest script that still shows its problem, or the one at its last mark
#[derive(clap::Args)]
pub struct Args {
    /// A recording, or a script
    #[arg(value_name = "REC")]
    file: PathBuf,
    /// The script to write
    #[arg(short, long, value_name = "F.walk")]
    output: PathBuf,
    /// Keep this condition going from false to true, in place of a broken invariant: `stuck`, `cell 0xA9B40143`
    #[arg(long, value_name = "CONDITION")]
    keep: Option<Condition>,
    /// Also write the geometry that the script touches, as a world file beside it
    #[arg(long)]
    with_world: bool,
    /// Replace the files if they exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    mark: MarkArgs,
    #[command(flatten)]
    replay: ReplayArgs,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Outcome<'a> {
    ok: bool,
    ticks_before: u32,
    ticks_after: Option<u32>,
    #[serde(flatten)]
    shrunk: Option<ShrunkJson<'a>>,
}

/// The fields that there are only if the problem showed.
#[derive(Serialize)]
struct ShrunkJson<'a> {
    /// The tick of the problem in the run as it was.
    problem_tick: u32,
    finding: Option<json::FindingJson>,
    mark: Option<MarkJson<'a>>,
    script: String,
    /// The world file that was written beside the script, if any.
    world_file: Option<String>,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let run = runs::open(&args.file, &common.world, args.replay.changed_world)?;
    run.warn();
    files::check_writable(&args.output, args.force)?;
    let (name, world, ticks_before) = (&run.name, &run.world, run.recording.ticks());
    let failed = |error| runs::failed(name, error);
    let problem = args.keep.clone().map_or(Problem::Invariant, Problem::Condition);
    let source: Arc<dyn WorldSource> = run.world.source.clone();
    let (mut mark, mut shrunk) = (args.mark.choose(&run)?, None);
    if let Some(chosen) = &mark {
        shrunk = shrink_at_mark(&source, &run.recording, chosen, args.keep.clone()).map_err(failed)?;
        if shrunk.is_none() {
            note(format_args!(
                "{name}: nothing shows at the mark at tick {}, so the whole run is searched",
                chosen.tick
            ));
        }
    }
    if shrunk.is_none() {
        (mark, shrunk) = (None, shrink(&source, Case::of(&run.recording)?, problem).map_err(failed)?);
    }
    let Some(shrunk) = shrunk else {
        note(match &args.keep {
            Some(condition) => format!("{name}: `{}` never goes from false to true", printable(&condition.to_string())),
            None => format!("{name}: no invariant is broken; say what to keep with --keep"),
        });
        if common.json {
            say(world.label().on(Outcome { ok: false, ticks_before, ticks_after: None, shrunk: None })?)?;
        } else {
            say(world.label())?;
        }
        return Ok(Status::Failed);
    };

    let excerpt = || {
        shrunk.excerpt(&source).map_err(failed)?.with_context(|| {
            format!("{name}: the problem depends on more of the world than is near it; leave out --with-world")
        })
    };
    let file = ScriptFile { path: &args.output, origin: &world.origin, force: args.force };
    let comment = mark.and_then(|mark| mark.note).map(|note| format!("# {}\n", printable(note))).unwrap_or_default();
    let text = |named, content| format!("{comment}{}", script_text(&shrunk, named, content, world.rules()));
    let world_path = file.write(args.with_world.then(excerpt).transpose()?, text)?;

    let (script, ticks_after) = (args.output.display().to_string(), shrunk.case.ticks());
    if common.json {
        let written = ShrunkJson {
            problem_tick: shrunk.before.tick,
            finding: shrunk.after.finding.as_ref().map(json::finding),
            mark: mark.as_ref().map(mark_json),
            script,
            world_file: world_path.map(|path| path.display().to_string()),
        };
        say(world.label().on(Outcome {
            ok: true,
            ticks_before,
            ticks_after: Some(ticks_after),
            shrunk: Some(written),
        })?)?;
        return Ok(Status::Passed);
    }
    mark.iter().try_for_each(say)?;
    if let Some(finding) = &shrunk.before.finding {
        say(format_args!("{name}: {finding}"))?;
    } else if let Problem::Condition(condition) = &shrunk.problem {
        say(format_args!("{name}: tick {}: `{}` comes true", shrunk.before.tick, printable(&condition.to_string())))?;
    }
    say(format_args!("{}: {ticks_before} ticks shrunk to {ticks_after}", printable(&script)))?;
    if let Some(path) = world_path {
        say(format_args!("{}: its world", printable(&path.display().to_string())))?;
    }
    say(world.label())?;
    Ok(Status::Passed)
}
