//! What the commands that apply the invariants share.

use doorstep_io::worlds::OpenWorld;
use doorstep_sim::Rules;
use doorstep_sim::audit::Watch;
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
    pub fn watch(self, world: &OpenWorld) -> Option<Watch> {
        self.check.then(|| Watch::new(world.source.clone()))
    }
}

/// The text of a shrunk script in the world with this name, under a comment that says what it shows.
pub fn script_text(shrunk: &Shrunk, world: Option<String>, rules: Rules) -> String {
    let mut script = shrunk.script();
    (script.world, script.rules) = (world, Some(rules));
    let comment = shrunk.after.finding.as_ref().map(|finding| format!("# Found at {finding}\n"));
    format!("{}{script}", comment.unwrap_or_default())
}
