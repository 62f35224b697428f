//! What the commands that apply the invariants share.

use doorstep_sim::audit::{Finding, Shrunk, Watch, WorldFault};
use serde_json::{Value, json};

use crate::json;
use crate::worlds::OpenWorld;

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
pub fn script_text(shrunk: &Shrunk, world: Option<String>) -> String {
    let mut script = shrunk.script();
    script.world = world;
    let comment = shrunk.after.finding.as_ref().map(|finding| format!("# Found at {finding}\n"));
    format!("{}{script}", comment.unwrap_or_default())
}

/// A broken invariant, as JSON.
pub fn finding_json(finding: &Finding) -> Value {
    json!({
        "invariant": finding.invariant.name(),
        "tick": finding.tick,
        "body": finding.player,
        "cell": finding.position.cell.to_string(),
        "pos": json::vector(finding.position.origin),
        "surface": finding.surface.map(|surface| json!({
            "owner": surface.owner.to_string(),
            "part": surface.part,
            "polygon": surface.polygon.map(|polygon| format!("0x{polygon:04X}")),
        })),
        "message": finding.message,
        "world_fault": finding.world_fault.as_ref().map(world_fault_json),
    })
}

/// A fault of the world, as JSON.
pub fn world_fault_json(fault: &WorldFault) -> Value {
    json!({
        "kind": fault.kind.name(),
        "cell": fault.position.cell.to_string(),
        "pos": json::vector(fault.position.origin),
        "evidence": fault.evidence,
    })
}
