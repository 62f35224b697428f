//! `doorstep resolve`: single moves from a file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use doorstep_formats::{Captured, Difference, Query};
use doorstep_io::output::{note, say};
use doorstep_io::probing::{ProbeArgs, ProbeLog, examine_query, one_word};
use doorstep_io::worlds::OpenWorld;
use doorstep_io::{files, json, recordings};
use doorstep_lab::replay::Script;
use doorstep_physics::stream::printable;
use doorstep_physics::world::CellLookup;
use doorstep_sim::Streamer;
use serde_json::{Value, json};

use crate::commands::shared::{Common, Status};

/// Resolve one move for each line of a file, and print each result as a line of JSON
#[derive(clap::Args)]
pub struct Args {
    /// Cases, or queries captured from another client: one JSON object a line
    cases: PathBuf,
    /// Tell each move in plain words: on standard error, or with --json in each result
    #[arg(long)]
    explain: bool,
    /// Write the query with this id as a script that starts from its state, and resolve nothing
    #[arg(long, value_name = "ID", conflicts_with = "explain")]
    script: Option<String>,
    /// Write that script to this file, and not to standard output
    #[arg(short, long, value_name = "FILE", requires = "script")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    force: bool,
    #[command(flatten)]
    probes: ProbeArgs,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let file = args.cases.display().to_string();
    let queries = Query::parse_all(&file, &files::read_text(&args.cases)?)?;
    let world = common.world.open()?;
    if let Some(id) = &args.script {
        let query = queries.iter().find(|query| query.id.as_str().map_or(query.id.to_string(), str::to_owned) == *id);
        let query = query.with_context(|| format!("{file}: no query has the id {id}"))?;
        return write_script(query, &world, &args, common.json).map(|()| Status::Passed);
    }
    if queries.is_empty() {
        note(printable(&format!("warning: {file}: it holds no queries")));
    }
    let (mut streamer, mut warned) = (Streamer::new(world.source), false);
    let mut log = ProbeLog::new(&args.probes);
    let mut disagreeing = Vec::new();
    for query in &queries {
        let (body, outcome) = query.resolve(&mut streamer).with_context(|| format!("{file}: line {}", query.line))?;
        let cell = query.body.position.cell;
        // The likeliest cause is a forgotten --world.
        let absent = !outcome.ok && streamer.ask(|view| view.cell(cell).is_none())?;
        if absent && !warned {
            let place = printable(&format!("{file}: line {}", query.line));
            note(format_args!("warning: {place}: cell {cell} is not in the world {}", world.origin));
            warned = true;
        }
        let mut result = json::body(&body);
        result["id"] = query.id.clone();
        result["ok"] = outcome.ok.into();
        result["collision_normal"] = outcome.collision_normal.map(json::vector).into();
        match examine_query(&mut log, &mut streamer, query, args.explain)? {
            Some(account) if common.json => result["explanation"] = json::account(&account),
            Some(account) => note(format_args!("Case {}\n{account}\n", one_word(&query.id))),
            None => {}
        }
        if let Some(captured) = &query.captured {
            let differences =
                if absent { vec![Difference::of_absent(cell)] } else { captured.differences(&body, &outcome) };
            compare(&mut result, captured, &differences);
            disagreeing.extend((!differences.is_empty()).then_some((query, differences)));
        }
        say(result)?;
    }
    if let Some((first, differences)) = disagreeing.first() {
        let (count, total) = (disagreeing.len(), queries.iter().filter(|query| query.captured.is_some()).count());
        note(printable(&format!("{file}: line {}: query {} is the first to disagree:", first.line, first.id)));
        differences.iter().for_each(|difference| note(format_args!("  {difference}")));
        note(format_args!("{} of {total} captured queries agree", total - count));
    }
    Ok(Status::of(disagreeing.is_empty()))
}

fn write_script(query: &Query, world: &OpenWorld, args: &Args, as_json: bool) -> Result<()> {
    let mut script = Script::of_move(query.mover, query.start(&mut Streamer::new(world.source.clone()))?, query.target);
    script.rules = Some(world.rules());
    script.world = recordings::world_for_script(&world.origin, args.output.as_deref().unwrap_or(Path::new("-")));
    let heading = printable(&format!("Query {} of {}, and the second that follows.", query.id, args.cases.display()));
    let text = format!("# {heading}\n{script}");
    if let Some(path) = &args.output {
        files::ensure_distinct(&args.cases, path)?;
        files::write(path, &text, args.force)?;
    }
    if as_json {
        say(json!({ "script": text }))?;
    } else if args.output.is_none() {
        say(text.trim_end())?;
    }
    Ok(())
}

/// Puts the captured answer beside Doorstep's own.
fn compare(result: &mut Value, captured: &Captured, differences: &[Difference]) {
    result["captured"] = json!({
        "cell": captured.cell.to_string(),
        "pos": json::vector(captured.origin),
        "grounded": captured.grounded,
        "collision_normal": captured.collision_normal.map(json::vector),
    });
    result["agrees"] = differences.is_empty().into();
    result["differences"] = differences.iter().map(|difference| difference.field).collect();
}
