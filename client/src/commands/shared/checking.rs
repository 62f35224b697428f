//! What the commands that apply the invariants share.

use anyhow::{Result, ensure};
use doorstep_io::runs;
use doorstep_io::worlds::OpenWorld;
use doorstep_sim::audit::{Finding, NearTrap, Watch};
use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_sim::{Rules, Simulation, State};
use doorstep_tools::shrink::Shrunk;

/// The flag of the commands that can apply the invariants.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct CheckArgs {
    /// Also test the invariants on every tick
    #[arg(long)]
    check: bool,
}

impl CheckArgs {
    /// The observer that the flag asks for, if any.
    pub fn begin(self, world: &OpenWorld) -> Option<Check> {
        self.check.then(|| Check { watch: Watch::new(world.source.clone()), ticks: None })
    }
}

/// Applies the invariants, and counts the ticks on which there was a body to apply them to.
pub struct Check {
    watch: Watch,
    /// `None` until a player or a moving object has been in the world.
    ticks: Option<u32>,
}

/// What a [`Check`] found. The default is that of a run that was not checked.
#[derive(Default)]
pub struct Checked {
    /// On how many ticks after the start a player or a moving object was in the world.
    pub ticks: Option<u32>,
    pub finding: Option<Finding>,
    pub near_trap: Option<NearTrap>,
}

impl Check {
    /// What `check` found in the run of the file `name`, which has ended. It is an error if nothing could be checked.
    pub fn conclude(check: Option<Self>, name: &str) -> Result<Checked> {
        let Some(Self { watch, ticks }) = check else { return Ok(Checked::default()) };
        ensure!(
            ticks.is_some(),
            "{name}: no player was ever in the world and no object moved, so there was nothing to check"
        );
        let (finding, near_trap) = watch.conclude().map_err(|error| runs::failed(name, error))?;
        Ok(Checked { ticks, finding, near_trap })
    }
}

impl Observer for Check {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        self.ticks = has_body(simulation.state()).then_some(0);
        self.watch.begin(simulation)
    }

    fn wants_probes(&self, tick: u32) -> bool {
        self.watch.wants_probes(tick)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        if has_body(tick.state()) {
            *self.ticks.get_or_insert(0) += 1;
        }
        self.watch.observe(tick)
    }
}

fn has_body(state: &State) -> bool {
    state.active().any(|object| object.present)
}

/// The text of a shrunk script in the world with this name, under a comment that says what it shows.
pub fn script_text(
    shrunk: &Shrunk,
    world: Option<String>,
    content: doorstep_sim::load::ContentPaths,
    rules: Rules,
) -> String {
    let mut script = shrunk.script();
    (script.world, script.content, script.rules) = (world, content, Some(rules));
    let comment = shrunk.after.finding.as_ref().map(|finding| format!("# Found at {finding}\n"));
    format!("{}{script}", comment.unwrap_or_default())
}
