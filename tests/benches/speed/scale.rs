//! How cost grows with the number of bodies and the size of the world.

use std::sync::Arc;

use doorstep::timing::{Wanders, nanoseconds_each, wandering};
use doorstep_sim::load::{MemoryWorld, Simulation, WorldSource};
use doorstep_sim::math::Vec3;
use doorstep_sim::tick::{BodySpec, Start};
use doorstep_sim::world::{Contents, Landblock, LandblockId, Position, World};
use doorstep_tests::town;

/// The town's main landblock, with its cottage, inn and street.
const PATTERN: LandblockId = LandblockId(0xA9B4);
const BODIES: usize = 10_000;
/// Ticks in a pass over a crowd.
const TICKS: u32 = 60;

fn tiles(columns: i32, rows: i32) -> impl Iterator<Item = LandblockId> + Clone {
    (0..columns).flat_map(move |column| (0..rows).filter_map(move |row| LandblockId::at(10 + column, 10 + row)))
}

/// Copies of the pattern, which share its meshes as the game's landblocks do.
fn tiled(pattern: &Contents, ids: impl Iterator<Item = LandblockId>) -> MemoryWorld {
    let copy = |id: LandblockId| {
        let mut contents = pattern.clone();
        contents.cells.iter_mut().for_each(|cell| cell.id = id.cell(cell.id.index()));
        Landblock::new(id, contents)
    };
    ids.map(copy).collect()
}

/// In the cottage's front room, in its yard, or on the street.
fn start(landblock: LandblockId, number: usize) -> Start {
    let (cell, x, y) = [(0x0101, 57, 182), (0x0018, 57, 188), (0x0020, 84, 170)][number % 3];
    Start::Spawn(Position::new(landblock.cell(cell), Vec3::int(x, y, 94)))
}

/// The same bodies make the same moves, in simulations of ten at a time, of a hundred and so on.
pub fn crowds() {
    let pattern = town().landblock(PATTERN).unwrap();
    let mut simulation = Simulation::new(Arc::new(tiled(pattern.contents(), tiles(40, 40))));
    simulation.streamer_mut().make_room_for(usize::MAX);
    for (number, landblock) in tiles(40, 40).cycle().step_by(37).take(BODIES).enumerate() {
        simulation.add_player(BodySpec::default(), start(landblock, number)).unwrap();
    }
    let players = simulation.state().players.clone();
    for count in [10, 100, 1000, BODIES] {
        let frames = |first: usize, tick| (first..first + count).map(|number| wandering(number, tick)).collect();
        let inputs: Vec<Vec<Vec<_>>> =
            (0..BODIES).step_by(count).map(|first| (0..TICKS).map(|tick| frames(first, tick)).collect()).collect();
        let each = nanoseconds_each(BODIES * TICKS as usize, || {
            for (group, ticks) in players.chunks(count).zip(&inputs) {
                group.clone_into(&mut simulation.state_mut().players);
                ticks.iter().for_each(|frames| simulation.step(frames).unwrap());
            }
        });
        println!("  {count:>6} bodies at a time, over 1,600 landblocks: {each:.0} ns a body and tick");
    }
}

pub fn worlds() {
    let pattern = town().landblock(PATTERN).unwrap();
    for columns in [8, 80] {
        let ids = tiles(columns, 20);
        let load = || {
            let (source, mut world) = (tiled(pattern.contents(), ids.clone()), World::default());
            ids.clone().flat_map(|id| id.around(1)).for_each(|id| world.insert(id, source.landblock(id)));
            (source, world)
        };
        let milliseconds = nanoseconds_each(1_000_000, || drop(load()));
        let megabytes = allocation_counter::measure(|| drop(load())).bytes_max as f64 / 1e6;
        let middle = LandblockId::at(14, 20).unwrap();
        let mut wanders = Wanders::new(Arc::new(load().0), (0..30).map(|number| start(middle, number))).unwrap();
        wanders.load(ids.clone()).unwrap();
        let tick = wanders.time_ticks().unwrap();
        println!(
            "  {:>5} landblocks, all loaded: {tick:.0} ns a tick, {milliseconds:.0} ms to load, {megabytes:.1} MB",
            ids.count()
        );
    }
}
