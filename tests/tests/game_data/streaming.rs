//! What is loaded never changes a result, and little is loaded.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use doorstep_formats::DatFile;
use doorstep_sim::{
    Angle, BodySpec, ByteSource, DatWorld, Fx, InputEvent, InputFrame, LandblockId, Position, Simulation, Start, Vec3,
    WorldSource,
};
use doorstep_tests::dat::*;

use crate::{RUNNING, assert_near};

/// 30 × 6 landblocks of gentle waves. In column 7 a wall reaches 20 m north over each border.
fn plain() -> Files {
    let mut files = Files { portal: sample().portal, ..Files::default() };
    for (column, row) in (0..30).flat_map(|column| (0..6).map(move |row| (column, row))) {
        let id = column << 24 | row << 16;
        let height = |x, y| GROUND_INDEX + u8::from(column != 7 && (x + y) % 4 == 1 && x % 8 != 0);
        files.cell.insert(id | 0xFFFF, land(id | 0xFFFF, column == 7, |x, y| (4, height(x, y))));
        if column == 7 {
            let info = Info { objects: vec![(WALL, at(100.0, 172.0, 20.0))], ..Info::default() };
            files.cell.insert(id | 0xFFFE, info.record(id | 0xFFFE));
        }
    }
    files
}

fn facing_east(column: i32, row: i32, x: i32, y: i32) -> Position {
    let outdoors = Position::new(LandblockId::at(column, row).unwrap().cell(1), Vec3::int(x, y, 21));
    Position { heading: Angle::from_degrees(Fx::int(90)), ..outdoors.rehomed().unwrap() }
}

#[test]
fn evicting_everything_on_every_tick_changes_no_hash() {
    let world = Arc::new(plain().world());
    let [mut loaded, mut evicted] = [(); 2].map(|()| Simulation::new(world.clone()));
    for id in world.landblock_ids().unwrap() {
        loaded
            .streamer_mut()
            .ask(|view| doorstep_physics::world::CellLookup::cell(view, id.cell(1)).is_some())
            .unwrap();
    }
    assert_eq!(loaded.streamer().world().loaded().len(), 180);
    for simulation in [&mut loaded, &mut evicted] {
        simulation.add_player(BodySpec::default(), Start::Spawn(facing_east(0, 0, 150, 5))).unwrap();
    }
    // Each leg teleports, and runs over a border. The last runs into a wall of the landblock to the south.
    let legs = (0..12).map(|leg| facing_east(2 * leg + leg % 2, leg % 5, 186, if leg % 3 == 0 { 0 } else { 60 }));
    let mut visited = BTreeSet::new();
    for start in legs.chain([facing_east(7, 3, 94, 15)]) {
        for tick in 0..7 {
            let events = [InputEvent::RunRate(Fx::int(10)), InputEvent::Teleport(start)];
            let frame = [InputFrame { events: if tick == 0 { events.into() } else { Vec::new() }, ..RUNNING }];
            evicted.streamer_mut().evict_all();
            assert_eq!(evicted.streamer().world().loaded().len(), 0);
            loaded.step(&frame).and(evicted.step(&frame)).unwrap();
            assert_eq!(loaded.state().hash(), evicted.state().hash());
            visited.insert(evicted.state().players[0].body.position.cell.landblock());
        }
    }
    assert!(visited.len() >= 24, "{visited:?}");
    assert_near(evicted.state().players[0].body.position.origin, [98.8, 15.0, 20.005], 0.25);
}

struct Counted(Vec<u8>, Arc<AtomicUsize>);

impl ByteSource for Counted {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.1.fetch_add(buffer.len(), Ordering::Relaxed);
        self.0.read_at(offset, buffer)
    }
}

#[test]
fn little_is_read_and_what_is_far_is_dropped() {
    let (files, read) = (plain(), Arc::new(AtomicUsize::new(0)));
    let [cell, portal] = [DatFile::Cell, DatFile::Portal].map(|file| Counted(files.bytes(file), read.clone()));
    let size = cell.0.len() + portal.0.len();
    let mut simulation = Simulation::new(Arc::new(DatWorld::open(("cell", cell), ("portal", portal)).unwrap()));
    simulation.add_player(BodySpec::default(), Start::Spawn(facing_east(1, 1, 50, 50))).unwrap();
    assert!(read.load(Ordering::Relaxed) < size / 5);
    for column in 0..30 {
        let events = vec![InputEvent::Teleport(facing_east(column, 1, 50, 50))];
        simulation.step(&[InputFrame { events, ..RUNNING }]).unwrap();
        assert!(simulation.streamer().world().loaded().len() < 60);
    }
    assert!(simulation.streamer().used().len() >= 90);
}
