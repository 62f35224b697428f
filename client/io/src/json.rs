//! The JSON forms of the simulation's values. Outside programs rely on these fields: add to them, but rename none.

use doorstep_audit::NearTrap;
use doorstep_script::Failure;
use doorstep_sim::audit::{Finding, WorldFault};
use doorstep_sim::replay::Divergence;
use doorstep_sim::{Body, Contact, State, Vec3};
use doorstep_tools::diagnose::Account;
use serde_json::{Value, json};

/// `[x, y, z]`.
pub fn vector(vector: Vec3) -> Value {
    json!(vector.to_f64())
}

/// A polygon's id.
pub fn polygon(id: u16) -> Value {
    format!("0x{id:04X}").into()
}

/// A contact plane.
pub fn contact(contact: Contact) -> Value {
    json!({
        "normal": vector(contact.plane.normal),
        "d": contact.plane.d.to_f64(),
        "cell": contact.cell.to_string(),
        "walkable": contact.walkable,
        "water": contact.water,
    })
}

/// A body.
pub fn body(body: &Body) -> Value {
    json!({
        "cell": body.position.cell.to_string(),
        "pos": vector(body.position.origin),
        "heading": body.position.heading.to_degrees().to_f64(),
        "velocity": vector(body.velocity),
        "grounded": body.is_grounded(),
        "contact": body.contact.map(contact),
        "sliding_normal": body.sliding_normal.map(vector),
        "stationary_fall": body.stall,
    })
}

/// Every player's body, with its gait, whether it is present and what it has selected.
pub fn bodies(state: &State) -> Value {
    let players = state.players.iter().map(|player| {
        let mut entry = body(&player.body);
        entry["gait"] = player.gait.to_string().into();
        entry["present"] = player.present.into();
        entry["selection"] = json!(player.selection.map(|entity| entity.to_string()));
        entry
    });
    players.collect()
}

/// A broken invariant.
pub fn finding(finding: &Finding) -> Value {
    json!({
        "invariant": finding.invariant.name(),
        "tick": finding.tick,
        "body": finding.player,
        "cell": finding.position.cell.to_string(),
        "room": finding.room,
        "pos": vector(finding.position.origin),
        "surface": finding.surface.map(|surface| json!({
            "owner": surface.owner.to_string(),
            "part": surface.part,
            "polygon": surface.polygon.map(polygon),
        })),
        "message": finding.message,
        "world_fault": finding.world_fault.as_ref().map(world_fault),
    })
}

/// A place that is hard to leave.
pub fn near_trap(near_trap: &NearTrap) -> Value {
    json!({
        "tick": near_trap.tick,
        "body": near_trap.player,
        "cell": near_trap.position.cell.to_string(),
        "pos": vector(near_trap.position.origin),
    })
}

/// A fault of the world.
pub fn world_fault(fault: &WorldFault) -> Value {
    json!({
        "kind": fault.kind.name(),
        "cell": fault.position.cell.to_string(),
        "room": fault.room,
        "pos": vector(fault.position.origin),
        "evidence": fault.evidence,
    })
}

/// `{ tick, fields, rules, rules_versions }`, or null.
pub fn divergence(divergence: Option<&Divergence>) -> Value {
    divergence.map_or(Value::Null, |divergence| {
        let fields: Vec<_> = divergence.parts.iter().map(|part| part.name()).collect();
        json!({
            "tick": divergence.tick,
            "fields": fields,
            "rules": divergence.rules.map(|rules| rules.to_string()),
            "rules_versions": divergence.rules.map(|rules| rules.version()),
        })
    })
}

/// The account of a move.
pub fn account(account: &Account) -> Value {
    let wrong = account.doubts.iter().map(|(name, evidence)| json!({ "kind": name, "evidence": evidence }));
    json!({
        "before": account.before,
        "input": account.input,
        "steps": account.steps,
        "after": account.after,
        "why": account.why,
        "wrong": wrong.collect::<Value>(),
    })
}

/// The failed expectations of a script, as a list.
pub fn failures(failures: &[Failure]) -> Value {
    let entry = |Failure { line, tick, player, expected, actual, .. }: &Failure| json!({ "line": line, "tick": tick, "player": player, "expected": expected, "actual": actual });
    failures.iter().map(entry).collect()
}
