//! `doorstep trace`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use doorstep_io::json::{self, PlayerJson, Text};
use doorstep_io::output::{note, unless_closed};
use doorstep_io::runs::{self, ReplayArgs};
use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_sim::{Simulation, StateHash};
use serde::Serialize;

use crate::commands::shared::{Common, Status};

/// Replay a recording, and print a line of JSON for every tick
#[derive(clap::Args)]
pub struct Args {
    /// A recording, or a script
    #[arg(value_name = "REC")]
    file: PathBuf,
    #[command(flatten)]
    replay: ReplayArgs,
}

/// The line of one tick.
#[derive(Serialize)]
struct Line {
    tick: u32,
    hash: Text<StateHash>,
    bodies: Vec<PlayerJson>,
}

/// Lines are written to standard output this many bytes at a time.
const BATCH_BYTES: usize = 64 << 10;

/// Prints a line for each tick. If the reader goes away, the replay still goes on to its verdict.
#[derive(Default)]
struct Tracer {
    batch: Vec<u8>,
    is_reader_gone: bool,
}

impl Tracer {
    fn flush(&mut self) -> io::Result<()> {
        let written = io::stdout().write_all(&self.batch);
        self.batch.clear();
        self.is_reader_gone |= written.is_err();
        unless_closed(written)
    }
}

impl Observer for Tracer {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        if !self.is_reader_gone {
            let state = simulation.state();
            let line = Line { tick: state.tick, hash: Text(state.hash()), bodies: json::bodies(state) };
            serde_json::to_writer(&mut self.batch, &line).map_err(io::Error::from)?;
            self.batch.push(b'\n');
        }
        if self.batch.len() >= BATCH_BYTES {
            self.flush()?;
        }
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.begin(tick.simulation)
    }
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let run = runs::open(&args.file, &common.world, args.replay.changed_world)?;
    run.warn();
    let mut tracer = Tracer::default();
    let replayed = run.recording.replay(run.world.source.clone(), &mut [&mut tracer]);
    tracer.flush()?;
    let (_, divergence) = replayed.map_err(|error| runs::failed(&run.name, error))?;
    if let Some(divergence) = &divergence {
        note(format_args!("{}: these states differ from the recorded ones from {divergence}", run.name));
    }
    run.failures.iter().for_each(|failure| note(format_args!("{}: {failure}", run.name)));
    note(run.world.label());
    Ok(Status::of(divergence.is_none() && run.failures.is_empty()))
}
