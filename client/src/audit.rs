//! What the commands that apply the invariants share.

use doorstep_sim::audit::{Finding, WorldFault};
use serde_json::{Value, json};

use crate::json;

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
