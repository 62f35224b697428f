//! `doorstep resolve`: single moves from a file.

use std::path::PathBuf;

use anyhow::{Context, Result};
use doorstep_sim::load::{Query, Streamer};

use crate::cli::{Common, Status};
use crate::output::{note, say};
use crate::probing::{ProbeArgs, ProbeLog, account_json, case_name, examine_query};
use crate::{files, json, worlds};

/// Resolve one move for each line of a file, and print each result as a line of JSON
#[derive(clap::Args)]
pub struct Args {
    /// The queries, one JSON object a line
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
    for query in &queries {
        let (body, outcome) = query.resolve(&mut streamer).with_context(|| format!("{file}: line {}", query.line))?;
        let mut result = json::body(&body);
        result["id"] = query.id.clone();
        result["ok"] = outcome.ok.into();
        result["collision_normal"] = outcome.collision_normal.map(json::vector).into();
        match examine_query(&mut log, &mut streamer, query, args.explain)? {
            Some(account) if common.json => result["explanation"] = account_json(&account),
            Some(account) => note(format_args!("Case {}\n{account}\n", case_name(&query.id))),
            None => {}
        }
        say(result)?;
    }
    Ok(Status::Passed)
}
