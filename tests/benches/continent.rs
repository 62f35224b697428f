//! Time to the first tick, and the peak memory of a long walk, on DAT files as large as the game's.
//!
//! It writes 1.25 GB to a temporary folder, and measures in processes of its own so that the writing does not count.

use std::error::Error;
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use doorstep_formats::DatFile;
use doorstep_sim::{Angle, BodySpec, Fx, InputEvent, InputFrame, LandblockId, Position, Simulation, Start, Vec3};
use doorstep_tests::dat::*;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const MESHES: u32 = 15_000;
const SETUPS: u32 = 6_000;
const ENVIRONMENTS: u32 = 800;
const IMAGES: u32 = 20_000;
const SCENES: u32 = 180;
/// The first of the Setups that are trees.
const TREES: u32 = 0x0200_4000;
const TREE_KINDS: u32 = 100;
/// The middle of the most crowded place: nine landblocks, each with the most cells that any has.
const CITY: (i32, i32) = (0xA9, 0xB4);

fn main() -> Outcome {
    let arguments: Vec<_> = std::env::args().collect();
    match &arguments[1..] {
        [mode, folder] if mode == "town" => {
            return first_tick(folder, landblocks().filter(|&id| cell_count(id) > 100).nth(1000));
        }
        [mode, folder] if mode == "city" => return first_tick(folder, LandblockId::at(CITY.0, CITY.1)),
        [mode, folder] if mode == "walk" => return long_walk(folder),
        given if !given.iter().any(|argument| argument == "--bench") => return Ok(()),
        _ => {}
    }
    let folder = tempfile::tempdir()?;
    write(folder.path(), DatFile::Cell, cell_records)?;
    write(folder.path(), DatFile::Portal, portal_records)?;
    for mode in ["town", "town", "town", "city", "city", "city", "walk"] {
        if !Command::new(std::env::current_exe()?).arg(mode).arg(folder.path()).status()?.success() {
            return Err(format!("the measurement `{mode}` failed").into());
        }
    }
    Ok(())
}

fn at_the_door(id: LandblockId) -> Position {
    Position { heading: Angle::from_degrees(Fx::int(90)), ..Position::new(id.cell(0x0B), Vec3::int(45, 60, 20)) }
}

fn spawn(folder: &str, at: Position) -> Outcome<Simulation> {
    let mut simulation = Simulation::new(doorstep_io::worlds::open(Some(folder), None)?.source);
    simulation.add_player(BodySpec::default(), Start::Spawn(at))?;
    Ok(simulation)
}

fn first_tick(folder: &str, id: Option<LandblockId>) -> Outcome {
    let started = Instant::now();
    let mut simulation = spawn(folder, at_the_door(id.ok_or("there is no such place")?))?;
    simulation.step(&[InputFrame::IDLE])?;
    let elapsed = started.elapsed();
    let cells: usize = simulation.streamer().world().loaded().map(|block| block.contents().cells.len()).sum();
    let scenery: usize = simulation.streamer().world().loaded().map(|block| block.contents().scenery.len()).sum();
    println!(
        "first tick, among {cells} indoor cells and {scenery} generated objects: {elapsed:.0?} ({} on a core), {}",
        core_time(),
        peak_memory()
    );
    Ok(())
}

/// Sprints from coast to coast, and then into the house of every landblock that has one.
fn long_walk(folder: &str) -> Outcome {
    let west = Position {
        cell: LandblockId(CITY.1 as u16).cell(8),
        origin: Vec3::int(1, 191, 20),
        ..at_the_door(LandblockId(0))
    };
    let mut simulation = spawn(folder, west)?;
    let mut sprint = |first: InputEvent, ticks: u32| -> Outcome<Position> {
        let mut frame = [InputFrame { forward: InputFrame::FULL, run: true, events: vec![first], ..InputFrame::IDLE }];
        for _ in 0..ticks {
            simulation.step(&frame)?;
            frame[0].events.clear();
        }
        Ok(simulation.state().players[0].body.position)
    };
    assert_eq!(sprint(InputEvent::RunRate(Fx::int(3)), 122_300)?.cell.landblock().grid(), (254, CITY.1));
    for id in landblocks().filter(|&id| cell_count(id) > 0) {
        assert_eq!(sprint(InputEvent::Teleport(at_the_door(id)), 45)?.cell, id.cell(0x101));
    }
    let (ticks, used) = (simulation.state().tick, simulation.streamer().used().len());
    println!("walk of {ticks} ticks that loaded {used} landblocks: {} on a core, {}", core_time(), peak_memory());
    Ok(())
}

fn peak_memory() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    kibibytes.map_or("peak memory is measured on Linux only".into(), |peak: u64| {
        format!("peak {} MB", peak * 1024 / 1_000_000)
    })
}

/// Unlike the clock, this leaves out the time spent waiting for other programs.
fn core_time() -> String {
    let counters = fs::read_to_string("/proc/self/schedstat").unwrap_or_default();
    let nanoseconds = counters.split(' ').next().and_then(|first| first.parse().ok());
    nanoseconds.map_or("unknown".into(), |nanoseconds: u64| format!("{} ms", nanoseconds / 1_000_000))
}

fn landblocks() -> impl Iterator<Item = LandblockId> {
    (0..255).flat_map(|column| (0..255).filter_map(move |row| LandblockId::at(column, row)))
}

fn scatter(seed: u32) -> u32 {
    (seed ^ seed >> 15).wrapping_mul(0x9E37_79B1) >> 8
}

fn cell_count(id: LandblockId) -> u16 {
    let ((column, row), luck) = (id.grid(), scatter(id.0.into()));
    match (column.abs_diff(CITY.0).max(row.abs_diff(CITY.1)), luck % 12, luck % 13) {
        (0..=1, ..) => 800,
        (_, 0, 0) => 800,
        (_, 0, other) => 14 + 10 * other as u16,
        _ => 0,
    }
}

type Add<'a> = &'a mut dyn FnMut(u32, &[u8]) -> Outcome;

fn write(folder: &Path, file: DatFile, records: fn(Add<'_>) -> Outcome) -> Outcome {
    let path = folder.join(file.name());
    let (mut writer, mut count) = (Writer::new(BufWriter::with_capacity(1 << 20, File::create(&path)?), file)?, 0);
    records(&mut |id, record| {
        count += 1;
        Ok(writer.add(id, record).map(drop)?)
    })?;
    writer.finish()?;
    println!("{}: {} MB, {count} records", file.name(), fs::metadata(path)?.len() / 1_000_000);
    Ok(())
}

fn cell_records(add: Add<'_>) -> Outcome {
    for id in landblocks() {
        let (cells, base) = (cell_count(id), id.cell(0).0);
        // Roads keep the scenery off the borders, where the long walk runs, and off the way to the door.
        let vertex = |column, row| {
            let is_road = row % 8 == 0 || (column == 2 && matches!(row, 2 | 3));
            (grassland(scatter(base | (9 * column + row)) as u16 % 4) | u16::from(is_road), GROUND_INDEX)
        };
        add(base | 0xFFFF, &land(base | 0xFFFF, cells > 0, vertex))?;
        if cells == 0 {
            continue;
        }
        // Each landblock draws on a hundred models of its own choosing.
        let model = |seed: u32| match scatter(base | (scatter(seed) % 100)) {
            luck if luck % 2 == 0 => 0x0100_0100 + luck / 2 % MESHES,
            luck => 0x0200_0100 + luck / 2 % SETUPS,
        };
        let objects = (0..30_u8).map(|index| (model(index.into()), at(6.0 * f32::from(index) + 5.0, 120.0, 20.0)));
        add(
            base | 0xFFFE,
            &Info { cells: cells.into(), objects: objects.collect(), buildings: vec![house()] }.record(base | 0xFFFE),
        )?;
        for number in 0..cells {
            let index = base | (0x100 + u32::from(number));
            let mut cell = corridor_cell(ROOMS + scatter(base | u32::from(number % 20)) % ENVIRONMENTS, number, cells);
            cell.visible = (0x100..0x100 + cells.min(if number % 5 < 3 { 110 } else { 40 })).collect();
            cell.objects.extend((number % 2 == 1).then(|| (model(index), at(cell.frame[0], 63.0, 20.02))));
            add(index, &cell.record(index))?;
        }
    }
    Ok(())
}

fn portal_records(add: Add<'_>) -> Outcome {
    sample()
        .portal
        .iter()
        .filter(|(id, _)| ![ROOMS, REGION].contains(id))
        .try_for_each(|(&id, record)| add(id, record))?;
    scenery_records(add)?;
    let mut copies = |first: u32, count: u32, mut variants: Vec<Vec<u8>>| {
        (first..first + count).try_for_each(|id| {
            let chosen = scatter(id) as usize % variants.len();
            variants[chosen][..4].copy_from_slice(&id.to_le_bytes());
            add(id, &variants[chosen])
        })
    };
    let stack = |boxes: u8| {
        (0..boxes).map(f32::from).flat_map(|z| cuboid([-0.5, -0.5, z / 8.0], [0.5 + z / 40.0, 0.5, z / 8.0 + 0.1]))
    };
    let meshes = [1, 2, 2, 3, 4, 6, 8, 20].map(|boxes| mesh(0, &SURFACES, &Vec::from_iter(stack(boxes)), true));
    copies(0x0100_0100, MESHES, meshes.into())?;
    let shapes: Vec<_> =
        (0..4).flat_map(|pair| corridor().into_iter().map(move |(key, faces)| (2 * pair + key, faces))).collect();
    copies(ROOMS, ENVIRONMENTS, vec![environment(0, &shapes)])?;
    copies(
        0x0600_0100,
        IMAGES,
        [64, 64, 128].map(|side| image(0, [side, 100], 21, &vec![7; 400 * side as usize], None)).into(),
    )?;
    copies(0x0300_0100, 38_000, vec![vec![0; 900]])?;
    (0x0200_0100..0x0200_0100 + SETUPS).try_for_each(|id| {
        let parts = (0..1 + id % 4).map(|part| (0x0100_0100 + scatter(id << 2 | part) % MESHES, [1.0; 3]));
        add(id, &Setup { parts: parts.collect(), ..Setup::default() }.record(id))
    })
}

/// Scenery as dense as the game's, which has 58 objects to a landblock: trees, and rocks with a mesh.
fn scenery_records(add: Add<'_>) -> Outcome {
    let groups: Vec<Vec<_>> =
        (0..4).map(|group| (0x1200_0000 + group..0x1200_0000 + SCENES).step_by(4).collect()).collect();
    add(REGION, &region_with_scenes("Dereth", |index| 2.0 * f32::from(index), &groups))?;
    for id in 0x1200_0000..0x1200_0000 + SCENES {
        let entry = |number: u32| {
            let kind = scatter(id << 2 | number) % TREE_KINDS;
            let model = if number == 0 { 0x0100_0100 + kind } else { TREES + kind };
            let (base, spread) = (at(1.0, 1.0, 0.0), [22.0; 2]);
            SceneEntry { model, base, spread, frequency: 0.245, scales: [0.7, 1.5], greatest_heading: 360.0 }
        };
        add(id, &scene(id, &[0, 1, 2, 3].map(entry)))?;
    }
    let tree =
        Setup { parts: vec![(BANNER, [1.0; 3])], cylinders: vec![[0.0, 0.0, 0.0, 0.5, 9.0]], ..Setup::default() };
    (TREES..TREES + TREE_KINDS).try_for_each(|id| add(id, &tree.record(id)))
}
