//! The JSON forms of the simulation's values. Outside programs rely on these fields: add to them, but rename none.

use doorstep_sim::math::Vec3;
use doorstep_sim::tick::State;
use doorstep_sim::transition::{Body, Contact};
use serde_json::{Value, json};

/// `[x, y, z]`.
pub fn vector(vector: Vec3) -> Value {
    json!(vector.to_f64())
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

/// Every player's body, with whether it is present and what it has selected.
pub fn bodies(state: &State) -> Value {
    let players = state.players.iter().map(|player| {
        let mut entry = body(&player.body);
        entry["present"] = player.present.into();
        entry["selection"] = json!(player.selection.map(|entity| entity.to_string()));
        entry
    });
    players.collect()
}
