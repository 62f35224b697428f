//! `doorstep pick`: what a click would select.

use anyhow::{Context, Result, ensure};
use doorstep_io::flags::coordinate;
use doorstep_io::json;
use doorstep_io::output::{note, printable, say};
use doorstep_physics::tick::{eye_ray, resolve_location};
use doorstep_sim::{Fx, MAX_SIGHT, Mover, Objects, PICK_RANGE, Position, Streamer, Vec3};
use doorstep_tools::diagnose::{kind_name, surface_name};
use serde::Serialize;

use crate::commands::shared::{Common, Status};

/// Say what a ray from someone's eyes selects, and how far it goes before it meets a wall
#[derive(clap::Args)]
pub struct Args {
    /// Where the feet are. The eyes are 1.5 m above them
    #[arg(long, value_name = "LOC")]
    at: Position,
    /// A point on the ray, in the coordinates of that landblock
    #[arg(long, required = true, num_args = 3, value_names = ["X", "Y", "Z"], allow_negative_numbers = true)]
    #[arg(action = clap::ArgAction::Set, value_parser = coordinate)]
    toward: Vec<Fx>,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Picked {
    #[serde(rename = "entity")]
    object: Option<String>,
    name: Option<String>,
    kind: Option<&'static str>,
    /// Metres from the eyes.
    wall_distance: Option<f64>,
    wall: Option<Wall>,
}

/// The first solid surface on the ray.
#[derive(Serialize)]
struct Wall {
    object: String,
    polygon: Option<String>,
    normal: [f64; 3],
    point: [f64; 3],
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let world = common.world.open()?;
    let mut streamer = Streamer::new(world.source.clone());
    let at = streamer.ask(|view| resolve_location(view, &Mover::HUMAN, &args.at))?;
    let at = at.context("--at: this world has no terrain there")?;
    let (cell, objects) = (at.cell, Objects::default());
    if cell.is_indoor() && cell != args.at.cell {
        note(format_args!("warning: --at is in cell {cell}, not {}; the cell was corrected", args.at.cell));
    }
    ensure!(streamer.with(|world| world.has_cell(cell))?, "--at: this world has no cell {cell}");
    let ray = eye_ray(&at, Vec3::from(<[Fx; 3]>::try_from(&args.toward[..])?));
    ensure!(ray.direction != Vec3::ZERO, "--toward is where the eyes are, {:.3}, so it gives no direction", ray.origin);
    let picked = streamer.with(|world| world.pick(&objects, cell, &ray, MAX_SIGHT))?;
    let object = match picked.object {
        Some(id) => streamer.world().object(&objects, id)?.map(|object| (id, object)),
        None => None,
    };

    if common.json {
        let wall = picked.wall.map(|wall| Wall {
            object: wall.hit.owner.to_string(),
            polygon: wall.hit.polygon.map(json::polygon),
            normal: json::vector(wall.hit.normal),
            point: json::vector(ray.at(wall.distance)),
        });
        say(world.label().on(Picked {
            object: object.as_ref().map(|(id, _)| id.to_string()),
            name: object.as_ref().map(|(_, object)| object.name().to_owned()),
            kind: object.as_ref().map(|(_, object)| kind_name(object.behaviour)),
            wall_distance: picked.wall.map(|wall| wall.distance.to_f64()),
            wall,
        })?)?;
        return Ok(Status::Passed);
    }
    say(match object {
        Some((id, object)) => {
            format!("Selected: the {} \"{}\" ({id})", kind_name(object.behaviour), printable(object.name()))
        }
        None if picked.wall.is_some_and(|wall| wall.distance < PICK_RANGE) => {
            "Selected: nothing before the wall".into()
        }
        None => format!("Selected: nothing within {PICK_RANGE} m"),
    })?;
    say(match picked.wall {
        Some(wall) => {
            let (point, surface) =
                (ray.at(wall.distance), surface_name(streamer.world(), &Objects::UNTOUCHED, &wall.hit));
            format!("Wall: {:.3} m away at {point:.3}, {surface}", wall.distance)
        }
        None => format!("Wall: none within {MAX_SIGHT} m"),
    })?;
    say(world.label())?;
    Ok(Status::Passed)
}
