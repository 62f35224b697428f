//! `doorstep resolve`: single moves from a file.

use std::path::PathBuf;

use anyhow::{Context, Result};
use doorstep_sim::load::{Captured, Difference, Query, Streamer, printable};
use serde_json::{Value, json};

use crate::cli::{Common, Status};
use crate::output::{note, say};
use crate::probing::{ProbeArgs, ProbeLog, account_json, one_word, examine_query};
use crate::{files, json, worlds};

/// Resolve one move for each line of a file, and print each result as a line of JSON
#[derive(clap::Args)]
pub struct Args {
    /// Cases, or queries captured from another client: one JSON object a line
    cases: PathBuf,
    /// Tell each move in plain words: on standard error, or with --json in each result
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    probes: ProbeArgs,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let file = args.cases.display().to_string();
    let queries = Query::parse_all(&file, &files::read_text(&args.cases)?)?;
    let mut streamer = Streamer::new(worlds::open(common.world.as_deref(), None)?.source);
    let mut log = ProbeLog::new(&args.probes);
    let mut disagreeing = Vec::new();
    for query in &queries {
        let (body, outcome) = query.resolve(&mut streamer).with_context(|| format!("{file}: line {}", query.line))?;
        let mut result = json::body(&body);
        result["id"] = query.id.clone();
        result["ok"] = outcome.ok.into();
        result["collision_normal"] = outcome.collision_normal.map(json::vector).into();
        match examine_query(&mut log, &mut streamer, query, args.explain)? {
            Some(account) if common.json => result["explanation"] = account_json(&account),
            Some(account) => note(format_args!("Case {}\n{account}\n", one_word(&query.id))),
            None => {}
        }
        if let Some(captured) = &query.captured {
            let differences = captured.differences(&body, &outcome);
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
