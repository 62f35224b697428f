//! How cost grows with the number of bodies and the size of the world.

use std::sync::Arc;
use std::time::Instant;

use doorstep::timing::{Wanders, nanoseconds_each, wandering};
use doorstep_physics::world::Contents;
use doorstep_sim::{
    Angle, BodySpec, Command, Fx, InputFrame, Landblock, LandblockId, MemoryWorld, Object, ObjectId, Placement,
    Position, Shape, Simulation, Start, Vec3, World, WorldFile, WorldSource,
};
use doorstep_tests::town;

/// The town's main landblock, with its cottage, inn and street.
const PATTERN: LandblockId = LandblockId(0xA9B4);
const BODIES: usize = 10_000;
const CROWDS: [usize; 4] = [10, 100, 1000, BODIES];
const ROUNDS: usize = 11;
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

/// Times one set of bodies as they make the same moves, in simulations of ten at a time, of a hundred and so on.
pub fn crowds() {
    let pattern = town().landblock(PATTERN).unwrap();
    let mut simulation = Simulation::new(Arc::new(tiled(pattern.contents(), tiles(40, 40))));
    simulation.streamer_mut().make_room_for(usize::MAX);
    for (number, landblock) in tiles(40, 40).cycle().step_by(37).take(BODIES).enumerate() {
        simulation.add_player(BodySpec::default(), start(landblock, number)).unwrap();
    }
    let players = simulation.state().players.clone();
    let inputs = CROWDS.map(|count| {
        let frames = |first: usize, tick| (first..first + count).map(|number| wandering(number, tick)).collect();
        let group = |first| (0..TICKS).map(|tick| frames(first, tick)).collect::<Vec<Vec<_>>>();
        (0..BODIES).step_by(count).map(group).collect::<Vec<_>>()
    });
    let times = in_turns::<4>(|size| {
        let start = Instant::now();
        for (group, ticks) in players.chunks(CROWDS[size]).zip(&inputs[size]) {
            group.clone_into(&mut simulation.state_mut().players);
            ticks.iter().for_each(|frames| simulation.step(frames).unwrap());
        }
        start.elapsed().as_secs_f64() * 1e9 / BODIES as f64 / f64::from(TICKS)
    });
    for (count, each) in CROWDS.into_iter().zip(times) {
        let growth = each / times[0];
        println!(
            "  {count:>6} bodies at a time, over 1,600 landblocks: {each:.0} ns a body and tick, {growth:.2} times"
        );
    }
}

/// Solid players who start 2 m apart in a square on level ground, and wander into each other.
pub fn solid_players() {
    solid_crowds("who turn back at the edge of their square", true);
    solid_crowds("who stray, so that the small crowd thins out", false);
}

fn solid_crowds(name: &str, turn_back: bool) {
    const SIDES: [i32; 2] = [5, 16];
    let ground = Arc::new(WorldFile::parse("level ground", "[terrain]").unwrap());
    let mut crowds = SIDES.map(|side| {
        let mut simulation = Simulation::new(ground.clone());
        simulation.state_mut().solid_players = true;
        for number in 0..side * side {
            let feet = Vec3::int(80 + 2 * (number % side), 80 + 2 * (number / side), 0);
            simulation.add_player(BodySpec::default(), Start::Spawn(Position::new(PATTERN.cell(1), feet))).unwrap();
        }
        let (start, mut inputs) = (simulation.state().clone(), Vec::new());
        for tick in 0..TICKS {
            let frame = |(number, player): (usize, &Object)| {
                let (at, mut frame) = (player.body.position, wandering(number, tick));
                let inward = Vec3::int(79 + side, 79 + side, 0) - at.origin.horizontal();
                if turn_back && inward.max_abs() > Fx::int(side) {
                    frame.look = InputFrame::look_between(at.heading, Angle::heading_of(inward));
                }
                frame
            };
            let frames: Vec<_> = simulation.state().players.iter().enumerate().map(frame).collect();
            simulation.step(&frames).unwrap();
            inputs.push(frames);
        }
        (simulation, start, inputs)
    });
    let [few, many] = in_turns::<2>(|size| {
        let (simulation, start, inputs) = &mut crowds[size];
        nanoseconds_each(TICKS as usize, || {
            simulation.state_mut().clone_from(start);
            inputs.iter().for_each(|frames| simulation.step(frames).unwrap());
        })
    });
    println!("  25 solid players {name}: {few:.0} ns a tick; 256: {many:.0} ns, {:.1} times as much", many / few);
}

pub fn worlds() {
    let pattern = town().landblock(PATTERN).unwrap();
    let mut worlds = [8, 80].map(|columns| {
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
        (ids.count(), milliseconds, megabytes, wanders)
    });
    let ticks = in_turns::<2>(|size| worlds[size].3.time_ticks().unwrap());
    for ((count, milliseconds, megabytes, _), tick) in worlds.iter().zip(ticks) {
        println!(
            "  {count:>5} landblocks, all loaded: {tick:.0} ns a tick, {milliseconds:.0} ms to load, {megabytes:.1} MB"
        );
    }
}

/// The median of each of `N` timings. They take turns, so that a change in the machine's load falls on all.
pub fn in_turns<const N: usize>(mut time: impl FnMut(usize) -> f64) -> [f64; N] {
    let mut rounds: Vec<[f64; N]> = (0..ROUNDS).map(|_| std::array::from_fn(&mut time)).collect();
    std::array::from_fn(|which| {
        rounds.select_nth_unstable_by(ROUNDS / 2, |a, b| a[which].total_cmp(&b[which])).1[which]
    })
}

/// Times the same ticks of one walker and of thirty, in a world with no objects and in one where commands have put
/// 100,000 boxes, 62 or 63 in each landblock. The boxes hang 100 m up, so that they share the walkers' cells and change
/// no path.
pub fn resting_objects() {
    const OBJECTS: usize = 100_000;
    let pattern = town().landblock(PATTERN).unwrap();
    let mut empty = Simulation::new(Arc::new(tiled(pattern.contents(), tiles(40, 40))));
    empty.streamer_mut().make_room_for(usize::MAX);
    let (mut full, began) = (empty.clone(), Instant::now());
    for (number, landblock) in tiles(40, 40).cycle().take(OBJECTS).enumerate() {
        let square = (number / 1600) as i32;
        let at = Position::new(landblock.cell(1), Vec3::int(square % 8 * 24 + 12, square / 8 * 24 + 12, 200));
        let object =
            full.streamer_mut().new_object(ObjectId(number as u32), Shape::Box(Vec3::int(1, 1, 1)), Fx::ONE, at, None);
        full.apply(&Command::Add(object.unwrap(), Placement::Forced)).unwrap();
    }
    println!("  adding {OBJECTS} objects, and loading their landblocks: {:.2} s", began.elapsed().as_secs_f64());
    for walkers in [1, 30] {
        let mut simulations = [empty.clone(), full.clone()];
        for simulation in &mut simulations {
            for (number, landblock) in tiles(40, 40).step_by(37).take(walkers).enumerate() {
                simulation.add_player(BodySpec::default(), start(landblock, number + 1)).unwrap();
            }
        }
        let ticks: Vec<Vec<_>> =
            (0..3000).map(|tick| (0..walkers).map(|number| wandering(number, tick % 300)).collect()).collect();
        let starts = simulations.each_ref().map(|simulation| simulation.state().clone());
        let [without, with] = in_turns::<2>(|which| {
            let (simulation, began) = (&mut simulations[which], Instant::now());
            for part in ticks.chunks(300) {
                simulation.state_mut().clone_from(&starts[which]);
                for frames in part {
                    simulation.step(frames).unwrap();
                    std::hint::black_box(simulation.state().hash());
                }
            }
            began.elapsed().as_secs_f64() * 1e9 / ticks.len() as f64
        });
        assert_eq!(simulations[0].state().players, simulations[1].state().players);
        println!(
            "  a hashed tick of {walkers:>2}: {without:.0} ns with none, {with:.0} ns with all, {:.2} times",
            with / without
        );
    }
}
