//! Warnings about a run that goes ahead all the same: its world, and where its bodies are put.

use doorstep_sim::load::DrawnWorld;
use doorstep_sim::replay::{Driver, Flow, Observer, Tick};
use doorstep_sim::{BodySpec, InputEvent, Position, Start};

use crate::output::note;

/// The most warnings of one kind that are printed.
const MAX_SHOWN: usize = 10;

/// Warns of what is suspect in a world for these bodies, such as a doorway that is too small.
pub fn of_world(world: &dyn DrawnWorld, bodies: impl IntoIterator<Item = BodySpec>) {
    let (mut movers, mut warnings) = (Vec::new(), Vec::new());
    for mover in bodies.into_iter().map(|body| body.scaled_mover()) {
        if !movers.contains(&mover) {
            movers.push(mover);
            let mut more = world.warnings(&mover);
            more.retain(|warning| !warnings.contains(warning));
            warnings.append(&mut more);
        }
    }
    print(&warnings);
}

/// Warns [of the world](of_world) of the run called `name`, which is at tick 0, and of bodies that are not where they asked.
pub fn of_start(name: &str, world: &dyn DrawnWorld, driver: &Driver) {
    of_world(world, driver.opening().players.iter().map(|entrant| entrant.spec));
    let mut warnings = Vec::new();
    for (number, (entrant, player)) in driver.opening().players.iter().zip(&driver.state().players).enumerate() {
        let (Start::Spawn(asked), found) = (entrant.start, player.body.position) else { continue };
        let (named, room) = (asked.cell, found.cell);
        if room.is_indoor() && room != named {
            warnings
                .push(format!("{name}: player {number} spawns in cell {room}, not {named}; the cell was corrected"));
        }
    }
    print(&warnings);
}

fn print(warnings: &[String]) {
    warnings.iter().take(MAX_SHOWN).for_each(|warning| note(format_args!("warning: {warning}")));
    if warnings.len() > MAX_SHOWN {
        note(format_args!("warning: and {} more of that kind", warnings.len() - MAX_SHOWN));
    }
}

/// Warns of a `teleport` or a `join` that finds no room, and of one that names the wrong cell. Only the first of each is
/// told, since a loop may repeat it.
pub fn of_teleports(name: &str) -> impl Observer {
    let (mut told_of_refusal, mut told_of_correction) = (false, false);
    move |tick: &mut Tick<'_>| {
        let when = tick.state().tick;
        for (number, (report, input)) in tick.simulation.reports().iter().zip(tick.inputs).enumerate() {
            if report.placed == Some(false) && !told_of_refusal {
                told_of_refusal = true;
                note(format_args!(
                    "warning: {name}: tick {when}: no cell has room where player {number} asks to be put"
                ));
            }
            if let Some(room) = report.corrected_cell
                && !told_of_correction
                && let Some(Position { cell: named, .. }) = input.events.iter().rev().find_map(destination)
            {
                told_of_correction = true;
                note(format_args!(
                    "warning: {name}: tick {when}: player {number} is put in cell {room}, not {named}; the cell was corrected"
                ));
            }
        }
        Ok(Flow::Continue)
    }
}

fn destination(event: &InputEvent) -> Option<Position> {
    match *event {
        InputEvent::Join(to) | InputEvent::Teleport(to) => Some(to),
        _ => None,
    }
}
