//! `doorstep resolve`: single moves from a file.

use std::path::PathBuf;

use anyhow::{Context, Result};
use doorstep_sim::load::{Query, Streamer};

use crate::cli::{Common, Status};
use crate::output::say;
use crate::{files, json, worlds};

/// Resolve one move for each line of a file, and print each result as a line of JSON
#[derive(clap::Args)]
pub struct Args {
    /// The queries, one JSON object a line
    cases: PathBuf,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let file = args.cases.display().to_string();
    let queries = Query::parse_all(&file, &files::read_text(&args.cases)?)?;
    let mut streamer = Streamer::new(worlds::open(common.world.as_deref(), None)?.source);
    for query in &queries {
        let (body, outcome) = query.resolve(&mut streamer).with_context(|| format!("{file}: line {}", query.line))?;
        let mut result = json::body(&body);
        result["id"] = query.id.clone();
        result["ok"] = outcome.ok.into();
        result["collision_normal"] = outcome.collision_normal.map(json::vector).into();
        say(result)?;
    }
    Ok(Status::Passed)
}
