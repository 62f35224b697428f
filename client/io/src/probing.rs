//! Choosing probes and printing their lines, and what else the commands that diagnose a run share.

use std::fmt::Write as _;
use std::io::{self, Write};

use anyhow::{Result, bail};
use doorstep_audit::Inspector;
use doorstep_formats::Query;
use doorstep_sim::replay::{Driver, Flow, Observer, RunError, Tick, Verifier};
use doorstep_sim::{CellId, Simulation};
use doorstep_tools::diagnose::{Account, ProbeKind, ProbeLine, ProbeSet, Prober, Subject, counted, load_surroundings};
use serde_json::Value;

use crate::flags::Ticks;
use crate::output::{self, note, printable};
use crate::runs::{self, OpenRun};

/// The flags that choose probes and limit their lines.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Probes")]
pub struct ProbeArgs {
    /// Print these probes on standard error: `all`, or any of resolve, cell-transit, cell-cache, building, indoor-bsp,
    /// other-cells, indoor-walkable, cp-write, walk-miss and floor-polys
    #[arg(long, value_name = "LIST")]
    probe: Vec<ProbeSet>,
    /// Only in these ticks, such as 120, 100..150 or 100..
    #[arg(long, value_name = "RANGE")]
    probe_ticks: Option<Ticks>,
    /// Only about these cells
    #[arg(long, value_name = "CELLS", value_delimiter = ',')]
    probe_cell: Vec<CellId>,
    /// Only about the players with these numbers
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',')]
    probe_body: Vec<u32>,
    /// Print them as JSON lines
    #[arg(long)]
    probe_json: bool,
}

/// The probes whose variables are set to 1.
pub fn from_environment() -> ProbeSet {
    // `set X=1 && doorstep` leaves a space in the value on Windows.
    let is_on = |kind: &ProbeKind| std::env::var(kind.variable()).is_ok_and(|value| value.trim() == "1");
    ProbeKind::ALL.iter().copied().filter(is_on).collect()
}

/// Prints the chosen lines of one run on standard error.
pub struct ProbeLog {
    args: ProbeArgs,
    /// Makes the lines. The window's checkboxes change which probes are on in it.
    pub prober: Prober,
    /// A last field for every line, which tells the lines of several runs or cases apart.
    label: Option<(&'static str, Value)>,
}

impl Observer for ProbeLog {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        if !self.prober.set.is_empty() {
            load_surroundings(simulation);
        }
        if self.wants_probes(simulation.state().tick) {
            let lines = self.prober.loaded_cells(simulation.streamer(), simulation.state().tick);
            self.print(&lines);
        }
        Ok(Flow::Continue)
    }

    fn wants_probes(&self, tick: u32) -> bool {
        !self.prober.set.is_empty() && self.args.probe_ticks.is_none_or(|ticks| ticks.contains(tick))
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        if self.wants_probes(tick.state().tick) {
            let lines = self.prober.lines(tick.simulation, tick.probes);
            self.print(&lines);
        }
        Ok(Flow::Continue)
    }
}

impl ProbeLog {
    /// A log of the probes that the flags or the environment turn on.
    pub fn new(args: &ProbeArgs) -> Self {
        let set = args.probe.iter().copied().fold(from_environment(), ProbeSet::union);
        Self { args: args.clone(), prober: Prober::new(set), label: None }
    }

    /// Probes as `args` ask, with the name of a `file` on every line if there is one.
    pub fn of_file(args: &ProbeArgs, file: Option<&str>) -> Self {
        Self { label: file.map(|file| ("file", file.into())), ..Self::new(args) }
    }

    /// Prints those of `lines` that pass the filters.
    pub fn print(&mut self, lines: &[ProbeLine]) {
        let ProbeArgs { probe_cell: cells, probe_body: bodies, .. } = &self.args;
        let passes = |line: &&ProbeLine| {
            (cells.is_empty() || cells.iter().any(|&cell| line.concerns(cell)))
                && (bodies.is_empty() || line.body.is_none_or(|body| bodies.contains(&body)))
        };
        let mut text = String::new();
        for line in lines.iter().filter(passes) {
            let _ = match (self.args.probe_json, &self.label) {
                (false, None) => writeln!(text, "{line}"),
                (false, Some((key, value))) => writeln!(text, "{line} {key}={}", one_word(value)),
                (true, label) => {
                    let mut object = line.to_json();
                    label.iter().for_each(|(key, value)| object[key] = value.clone());
                    writeln!(text, "{}", output::escaped(&object.to_string()))
                }
            };
        }
        // Whoever reads the lines may have had enough, but the run and its recording must still be finished.
        if io::stderr().lock().write_all(text.as_bytes()).is_err() {
            self.prober.set = ProbeSet::NONE;
        }
    }
}

/// The id of a case, or the name of a file, as one word.
pub fn one_word(id: &Value) -> String {
    printable(&id.as_str().map_or_else(|| id.to_string(), str::to_owned)).replace(char::is_whitespace, "_")
}

/// Probes one move of `doorstep resolve`, and gives its account in plain words if `explain`.
pub fn examine_query(
    log: &mut ProbeLog,
    simulation: &mut Simulation,
    query: &Query,
    explain: bool,
) -> Result<Option<Account>> {
    if !explain && !log.wants_probes(0) {
        return Ok(None);
    }
    let (body, _, events) = query.resolve_probed(simulation)?;
    let (streamer, objects) = (simulation.streamer(), &simulation.state().objects);
    if log.wants_probes(0) {
        let lines = log.prober.lines_of_move(streamer, &query.mover, &body, &events);
        log.label = Some(("case", query.id.clone()));
        log.print(&lines);
    }
    let subject = Subject { world: streamer.world(), objects, mover: query.mover, body };
    Ok(explain
        .then(|| Account::of_move(&mut Inspector::new(streamer.source().clone()), &subject, &query.body, &events)))
}

/// Replays `run` for `observers`, with a warning if what they see is not what was recorded.
pub fn replay(run: &OpenRun, observers: &mut [&mut dyn Observer]) -> Result<()> {
    run.warn();
    let replayed = run.recording.replay(run.world.source.clone(), observers);
    if let (_, Some(divergence)) = replayed.map_err(|error| runs::failed(&run.name, error))? {
        note(format_args!("warning: {}: this replay differs from what was recorded, from {divergence}", run.name));
    }
    Ok(())
}

/// Replays `run` for `observer` from the state that it stores for tick `start`. It says whether that went as recorded,
/// in the recorded world and under the recorded rules. If not, the stored state is no guide to what a whole replay does.
pub fn replay_from(run: &OpenRun, start: u32, observer: &mut dyn Observer) -> bool {
    let (recording, world) = (&*run.recording, &run.world.source);
    let is_as_recorded = run.changed.is_empty()
        && world.rules() == recording.rules()
        && recording.changed_motion_table(&**world).is_none();
    let Some(state) = recording.stored_state(start).filter(|_| is_as_recorded) else { return false };
    let Ok(mut driver) = Driver::new(world.clone(), recording.opening()) else { return false };
    driver.restore(&state);
    let mut verifier = Verifier::new(recording);
    driver.run(&mut recording.source(), &mut [&mut verifier, observer]).is_ok() && verifier.divergence().is_none()
}

/// The numbers of the players of `run` who are `chosen`, or of all if none is.
pub fn players(run: &OpenRun, chosen: &[u32]) -> Result<Vec<u32>> {
    let count = run.recording.opening().players.len() as u32;
    if let Some(missing) = chosen.iter().find(|&&number| number >= count) {
        bail!("{}: it has no player {missing}; it has {}, numbered from 0", run.name, counted(count, "player"));
    }
    Ok((0..count).filter(|number| chosen.is_empty() || chosen.contains(number)).collect())
}
