//! An adapter for `doorstep compare`: `adapter WORLD` reads a case a line, and prints a result a line.
//!
//! Doorstep stands in for your physics here, behind the 32-bit floats that yours would have.

use std::error::Error;
use std::io;

use doorstep_sim::{Body, Contact, Fx, Mover, Plane, Position, Rules, Streamer, Vec3, resolve};
use serde_json::{Value, from_value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let name = std::env::args().nth(1).ok_or("name a world")?;
    let mut world = Streamer::new(doorstep_io::worlds::open_under(Some(&name), None, Rules::ORIGINAL)?.source);
    for line in io::stdin().lines() {
        let case: Value = line?.parse()?;
        let mut body = Body {
            position: Position::new(
                case["cell"].as_str().ok_or("no cell")?.parse()?,
                vector(&case["from"]).ok_or("no start")?,
            ),
            velocity: vector(&case["velocity"]).unwrap_or_default(),
            contact: contact(&case["contact"]),
            sliding_normal: vector(&case["sliding_normal"]),
            stall: from_value(case["stationary_fall"].clone())?,
        };
        let target = vector(&case["to"]).ok_or("no target")?;

        let outcome = world.with(|world| resolve(world, &Mover::HUMAN, &mut body, target))?;

        let result = json!({
            "id": case["id"],
            "ok": outcome.ok,
            "cell": body.position.cell.to_string(),
            "pos": floats(body.position.origin),
            "velocity": floats(body.velocity),
            "contact": body.contact.map(|Contact { plane, cell, walkable, water }| json!({
                "normal": floats(plane.normal), "d": plane.d.to_f64() as f32,
                "cell": cell.to_string(), "walkable": walkable, "water": water,
            })),
            "sliding_normal": body.sliding_normal.map(floats),
            "collision_normal": outcome.collision_normal.map(floats),
            "stationary_fall": body.stall,
        });
        // Rust flushes its standard output at the end of each line.
        println!("{result}");
    }
    Ok(())
}

fn number(value: &Value) -> Option<Fx> {
    Fx::from_f64((value.as_f64()? as f32).into())
}

fn vector(value: &Value) -> Option<Vec3> {
    Some(Vec3::new(number(&value[0])?, number(&value[1])?, number(&value[2])?))
}

fn contact(value: &Value) -> Option<Contact> {
    Some(Contact {
        plane: Plane { normal: vector(&value["normal"])?, d: number(&value["d"])? },
        cell: value["cell"].as_str()?.parse().ok()?,
        walkable: value["walkable"].as_bool()?,
        water: value["water"].as_bool()?,
    })
}

fn floats(vector: Vec3) -> [f32; 3] {
    vector.to_f64().map(|part| part as f32)
}
