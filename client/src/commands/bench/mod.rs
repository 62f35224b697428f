//! `doorstep bench`.

pub mod timing;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use doorstep_formats::Query;
use doorstep_io::files;
use doorstep_io::output::{note, say};
use doorstep_sim::{Position, Start, TICKS_PER_SECOND};
use serde::Serialize;

use self::timing::{Move, Wanders, time_transitions};
use crate::commands::shared::{Common, Status};

/// How many ten-second wanders the ticks are timed on.
const WANDERS: usize = 64;

/// Time transitions and whole ticks, on one thread
#[derive(clap::Args)]
pub struct Args {
    /// Time these queries, and wander from their bodies [default: the moves of wanders from the world's start]
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Wander from here
    #[arg(long, value_name = "LOC", conflicts_with = "cases")]
    at: Option<Position>,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Timings {
    cases: usize,
    ns_per_transition: f64,
    ns_per_tick: f64,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let world = if args.cases.is_some() { common.world.with_place().open() } else { common.world.open() }?;
    let (label, world) = (world.label(), world.source);
    let (moves, mut wanders) = if let Some(path) = &args.cases {
        let queries = Query::parse_all(&path.display().to_string(), &files::read_text(path)?)?;
        ensure!(!queries.is_empty(), "{}: it has no cases to time", path.display());
        let starts = queries.iter().step_by(queries.len().div_ceil(WANDERS)).map(|query| Start::Body(query.body));
        let wanders = Wanders::new(world.clone(), starts)?;
        (queries.iter().map(Move::from).collect(), wanders)
    } else {
        let start = args.at.or(world.start()).context("this world has no start; pass --at LOC or --cases FILE")?;
        let mut wanders = Wanders::new(world.clone(), [Start::Spawn(start); WANDERS])?;
        (wanders.moves()?, wanders)
    };
    if cfg!(debug_assertions) {
        note("warning: this is a debug build, which is many times slower than one built with --release");
    }
    let (transition, tick) = (time_transitions(world, &moves)?, wanders.time_ticks()?);
    if common.json {
        say(label.on(Timings { cases: moves.len(), ns_per_transition: transition, ns_per_tick: tick })?)?;
    } else {
        say(format_args!("{transition:.0} ns a transition, over {} cases", moves.len()))?;
        say(format_args!(
            "{tick:.0} ns a tick with its hash, which is {:.0} times real time",
            1e9 / tick / f64::from(TICKS_PER_SECOND)
        ))?;
        say(label)?;
    }
    Ok(Status::Passed)
}
