//! `doorstep trace`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use doorstep_io::json;
use doorstep_io::output::{note, unless_closed};
use doorstep_io::runs::{self, ReplayArgs};
use doorstep_sim::Simulation;
use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use serde_json::json;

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

/// It gives up its output once the reader has gone away, and the replay goes on to its verdict.
struct Tracer<W>(Option<W>);

impl<W: Write> Observer for Tracer<W> {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        let (Some(output), state) = (&mut self.0, simulation.state()) else { return Ok(Flow::Continue) };
        let line = json!({ "tick": state.tick, "hash": state.hash().to_string(), "bodies": json::bodies(state) });
        unless_closed(writeln!(output, "{line}").inspect_err(|_| self.0 = None))?;
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.begin(tick.simulation)
    }
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let run = runs::open(&args.file, &common.world, args.replay.changed_world)?;
    run.warn();
    let mut tracer = Tracer(Some(BufWriter::new(io::stdout().lock())));
    let replayed = run.recording.replay(run.world.source.clone(), &mut [&mut tracer]);
    unless_closed(tracer.0.map_or(Ok(()), |mut output| output.flush()))?;
    let (_, divergence) = replayed.map_err(|error| runs::failed(&run.name, error))?;
    if let Some(divergence) = &divergence {
        note(format_args!("{}: these states differ from the recorded ones from {divergence}", run.name));
    }
    run.failures.iter().for_each(|failure| note(format_args!("{}: {failure}", run.name)));
    Ok(Status::of(divergence.is_none() && run.failures.is_empty()))
}
