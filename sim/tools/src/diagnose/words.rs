//! Plain words for directions, surfaces and inputs.

use std::fmt::Display;

use doorstep_physics::math::{Angle, EPSILON, Fx, Vec3};
use doorstep_physics::stream::printable;
use doorstep_physics::tick::{InputEvent, InputFrame};
use doorstep_physics::world::{Behaviour, CellId, Flags, Hit, Objects, Owner, Shapes, WALKABLE_NORMAL_Z, World};

use super::fields::decimals;

use doorstep_physics::stream::named_cell;

/// A normal whose z is nearer to zero than this belongs to a wall.
const UPRIGHT: Fx = Fx::lit("0.0871557");

pub(crate) fn metres(length: Fx) -> String {
    format!("{} m", decimals(length))
}

/// "0.200 m above", or below.
pub(super) fn above(height: Fx) -> String {
    format!("{} {}", metres(height.abs()), if height < Fx::ZERO { "below" } else { "above" })
}

/// "a", "a and b", "a, b and c".
pub(super) fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let words: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// A cell's id, and its room's name if it has one.
pub fn cell_name(world: &World, cell: CellId) -> String {
    named_cell(
        cell,
        world.get(cell.landblock()).and_then(|home| home.contents().room_names.get(&cell)).map(String::as_str),
    )
}

/// "cell a", or "cells a and b".
pub(super) fn cells(ids: &[impl Display]) -> String {
    format!("{} {}", if ids.len() == 1 { "cell" } else { "cells" }, list(ids))
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// The nearest of the eight points of the compass.
pub(super) fn compass(direction: Vec3) -> &'static str {
    const POINTS: [&str; 8] =
        ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"];
    POINTS[(Angle::heading_of(direction).0.wrapping_add(1 << 28) >> 29) as usize]
}

/// "0.133 m south and 0.020 m up".
pub(crate) fn way(offset: Vec3) -> String {
    let (level, shows) = (offset.horizontal().length(), |length: Fx| length.abs() > Fx::lit("0.0005"));
    let across = shows(level).then(|| format!("{} {}", metres(level), compass(offset)));
    let vertical = if offset.z < Fx::ZERO { "down" } else { "up" };
    let parts: Vec<_> =
        across.into_iter().chain(shows(offset.z).then(|| format!("{} {vertical}", metres(offset.z.abs())))).collect();
    if parts.is_empty() { "less than 1 mm".to_owned() } else { list(parts) }
}

/// The tilt of a surface from the level, as "a 46° slope".
fn slope(normal: Vec3) -> String {
    let tilt = Angle::heading_of(Vec3::new(normal.horizontal().length(), normal.z.abs(), Fx::ZERO));
    let degrees = format!("{:.0}", tilt.to_degrees());
    let article = if degrees.starts_with('8') || ["11", "18"].contains(&degrees.as_str()) { "an" } else { "a" };
    format!("{article} {degrees}° slope")
}

/// What a surface with this normal is to a walker.
pub(super) fn describe_normal(normal: Vec3) -> String {
    match normal.z {
        z if z > Fx::ONE - EPSILON => "level".to_owned(),
        z if z >= WALKABLE_NORMAL_Z => slope(normal),
        z if z > UPRIGHT => format!("{}, too steep to walk", slope(normal)),
        z if z >= -UPRIGHT => format!("a wall facing {}", compass(normal)),
        z if z > EPSILON - Fx::ONE => format!("an overhang facing {}", compass(normal)),
        _ => "a ceiling".to_owned(),
    }
}

/// What a surface belongs to, as "cell 0xA9B40101" or "the door "Inn door" (0xA9B40002)".
#[deny(clippy::wildcard_enum_match_arm)]
pub fn owner_name(world: &World, objects: &Objects, owner: Owner) -> String {
    match owner {
        Owner::Cell(cell) => format!("cell {}", cell_name(world, cell)),
        Owner::Terrain(cell) => format!("the terrain of {cell}"),
        Owner::Building(landblock, index) => format!("the shell of building {landblock}/{index}"),
        Owner::Static(landblock, index) => match world.get(landblock).and_then(|home| home.scenery_object(owner)) {
            Some(scenery) => {
                let (model, [column, row]) = (scenery.object.model.id, scenery.vertex);
                let source =
                    format!("entry {} of Scene 0x{:08X} at vertex {column},{row}", scenery.entry, scenery.scene);
                format!("scenery object {landblock}/{index} (model 0x{model:08X}, {source})")
            }
            None => format!("object {landblock}/{index}"),
        },
        Owner::Object(id) => match (id.player(), world.object(objects, id).ok().flatten()) {
            (Some(number), _) => format!("player {number}"),
            (None, Some(object)) => {
                let is_thing = object.behaviour == Behaviour::None && !object.flags().contains(Flags::CREATURE);
                let kind = if is_thing { "object" } else { kind_name(object.behaviour) };
                match &object.name {
                    Some(name) => format!("the {kind} \"{}\" ({id})", printable(name)),
                    None => format!("the {kind} {id}"),
                }
            }
            (None, None) => format!("object {id}"),
        },
        _ => unreachable!("clippy checks that every kind is listed"),
    }
}

/// "character", "item" or "door".
pub fn kind_name(kind: Behaviour) -> &'static str {
    match kind {
        Behaviour::None => "character",
        Behaviour::Item => "item",
        Behaviour::Door { .. } => "door",
    }
}

/// A surface, as "polygon 0x0003 of cell 0xA9B40101 (a wall facing south)".
pub fn surface_name(world: &World, objects: &Objects, hit: &Hit) -> String {
    let label = surface_label(world, objects, hit);
    let is_flat = hit.polygon.is_some() || matches!(hit.owner, Owner::Terrain(_));
    if is_flat { format!("{label} ({})", describe_normal(hit.normal)) } else { label }
}

/// A surface without its slope, as "polygon 0x0003 of cell 0xA9B40101".
pub fn surface_label(world: &World, objects: &Objects, hit: &Hit) -> String {
    let owner = owner_name(world, objects, hit.owner);
    let solid = world.ask(|view| view.solid(objects, hit.owner)).ok().flatten();
    match (hit.polygon, solid.as_ref().map(|solid| &solid.shapes)) {
        (Some(id), Some(Shapes::Trees(parts))) if parts.len() > 1 => {
            format!("polygon 0x{id:04X} of part {} of {owner}", hit.part)
        }
        (Some(id), _) => format!("polygon 0x{id:04X} of {owner}"),
        (None, Some(Shapes::Cylinders(_))) => format!("a cylinder of {owner}"),
        (None, Some(_)) => format!("a sphere of {owner}"),
        (None, None) => owner,
    }
}

/// What an input frame asks for.
pub(super) fn input(frame: &InputFrame) -> String {
    let axis = |value: i16, positive: &str, negative: &str| {
        let (name, percent) =
            (if value > 0 { positive } else { negative }, (i32::from(value).abs() * 100 + 16383) / 32767);
        (value != 0).then(|| if percent == 100 { name.to_owned() } else { format!("{name} at {percent}%") })
    };
    let gait = if frame.run { "run" } else { "walk" };
    let degrees = Fx::int(i32::from(frame.look).abs()) / 8192 * 45;
    let look =
        (frame.look != 0).then(|| format!("look {degrees:.2}° {}", if frame.look > 0 { "right" } else { "left" }));
    let axes = [
        look,
        axis(frame.forward, "forward", "backward").map(|way| format!("{gait} {way}")),
        axis(frame.sidestep, "sidestep right", "sidestep left"),
        axis(frame.turn, "turn right", "turn left"),
    ];
    let parts: Vec<_> = frame.events.iter().map(event).chain(axes.into_iter().flatten()).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn event(event: &InputEvent) -> String {
    match event {
        InputEvent::Join(at) => format!("join in {} at {:.3}", at.cell, at.origin),
        InputEvent::Leave => "leave".to_owned(),
        InputEvent::Teleport(at) => format!("teleport to {} at {:.3}", at.cell, at.origin),
        InputEvent::Correct(at) => format!("correct the position to {} at {:.3}", at.cell, at.origin),
        InputEvent::Reported(at) => format!("note that another client was in {} at {:.3}", at.cell, at.origin),
        InputEvent::Door(id, open) => format!("{} the door {id}", if *open { "open" } else { "close" }),
        InputEvent::Charge(down) => if *down { "begin to charge a jump" } else { "stop charging a jump" }.to_owned(),
        InputEvent::Jump(power) => format!("jump with power {power:.2}"),
        InputEvent::RunRate(rate) => format!("set the run rate to {rate:.2}"),
        InputEvent::Select(object) => object.map_or("select nothing".to_owned(), |id| format!("select {id}")),
        InputEvent::Pick(toward) => format!("pick toward {toward:.3}"),
        InputEvent::Use => "use the selection".to_owned(),
        InputEvent::Mark => "mark this tick".to_owned(),
        _ => unreachable!("clippy checks that every kind is listed"),
    }
}
