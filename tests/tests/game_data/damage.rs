//! Damaged DAT files: what is said of them, and what still works.

use doorstep_formats::{DatFile, RecordKind, Severity};
use doorstep_sim::{DatWorld, WorldSource};
use doorstep_tests::dat::*;

use crate::{HOME_ID, assert_near, assert_says, run_east};

/// All that a check of every record reports.
pub fn problems(world: &DatWorld) -> Vec<(Severity, String)> {
    let mut problems = Vec::new();
    world.check(&mut || {}, &mut |severity, message| problems.push((severity, message.to_owned())));
    problems
}

/// The problems of `world` that a body can meet.
pub fn failures(world: &DatWorld) -> Vec<String> {
    problems(world).into_iter().filter(|problem| problem.0 == Severity::Failure).map(|problem| problem.1).collect()
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(bytes[at..][..4].try_into().unwrap())
}

fn put(bytes: &mut [u8], at: usize, value: u32) {
    bytes[at..][..4].copy_from_slice(&value.to_le_bytes());
}

/// The sample with one word of one record changed.
fn patched(id: u32, at: usize, value: u32) -> Files {
    let mut files = sample();
    put(files.cell.get_mut(&id).or(files.portal.get_mut(&id)).unwrap(), at, value);
    files
}

fn without(id: u32) -> Files {
    let mut files = sample();
    files.cell.remove(&id).or(files.portal.remove(&id)).unwrap();
    files
}

fn with_gate(part: (u32, [f32; 3])) -> Files {
    let mut files = sample();
    files.portal.insert(GATE, Setup { parts: vec![part], ..Setup::default() }.record(GATE));
    files
}

#[test]
fn a_broken_record_faults_only_the_cells_that_need_it() {
    const NAN: u32 = f32::NAN.to_bits();
    let (outdoors, rooms): (Vec<u16>, _) = ((1..=64).collect(), vec![0x100, 0x101, 0x102]);
    let (last_room, info, gate_cell) = (HOME | 0x102, HOME | 0xFFFE, vec![0x26]);
    for (files, cells, said) in [
        (without(last_room), vec![0x102], "cell: record 0x10200102: it is missing"),
        (without(CRATE), vec![0x102], "portal: record 0x01000001: it is missing"),
        (patched(CRATE, 17, 2), vec![0x26, 0x102], "record 0x01000001: byte 17: its vertices are of kind 2"),
        (
            patched(REGION, 52 + 1024 + 28, u32::MAX),
            outdoors.clone(),
            "scenery tables: byte 1108: it counts 4294967295 times",
        ),
        (without(SHELL), vec![0x13], "portal: record 0x01000003: it is missing"),
        (without(ROOMS), rooms.clone(), "portal: record 0x0D000001: it is missing"),
        (without(info), outdoors.clone(), "cell: record 0x1020FFFE: it is missing"),
        (without(HOME | 0xFFFF), outdoors.clone(), "cell: record 0x1020FFFF: it is missing"),
        (without(0x1300_0000), outdoors.clone(), "portal: record 0x13000000: it is missing"),
        (patched(0x1300_0000, 52 + 40, NAN), outdoors.clone(), "land height 10: NaN is not a number"),
        (patched(info, 4, u32::MAX), outdoors.clone(), "byte 4: it counts 4294967295 cells"),
        (patched(info, 8, 0x7FFF_FFFF), outdoors, "it counts 2147483647 objects, but only"),
        (patched(info, 12, 0x0600_0001), vec![0x25], "neither a GfxObj nor a Setup"),
        (patched(last_room, 0, 7), vec![0x102], "byte 0: it calls itself 0x00000007"),
        (patched(last_room, 20, 0x0009_0001), vec![0x102], "record 0x0D000001: it has no cell shape 9"),
        (patched(last_room, 24, NAN), vec![0x102], "byte 24: NaN is not a number from -8192 to 8192"),
        (patched(last_room, 24, 9000_f32.to_bits()), vec![0x102], "9000.0 is not a number from"),
        (patched(last_room, 52, 0x0009_0003), vec![0x102], "portal 0: cell shape 2 of Environment 0x0D000001"),
        (patched(ROOMS, 4, u32::MAX), rooms, "it counts 4294967295 cell shapes"),
        (patched(ROOMS, 32 + 44 * 8 + 4, NAN), vec![0x100, 0x101], "cell shape 1: vertex 65527: NaN"),
        (patched(SHELL, 17, 2), vec![0x13], "its vertices are of kind 2"),
        (with_gate((CRATE, [1.0, 1.0, 0.0])), gate_cell.clone(), "part 0: scale: 0.0 is not a number from 0.001"),
        (with_gate((GATE, [1.0; 3])), gate_cell, "part 0: 0x02000003 is no GfxObj"),
    ] {
        let world = files.world();
        let faults = world.landblock(HOME_ID).unwrap().contents().faults.clone();
        assert_eq!(faults.iter().map(|fault| fault.cell.unwrap().index()).collect::<Vec<_>>(), cells, "{said}");
        assert_says(&faults[0].message, &[said]);
        assert_eq!(failures(&world).iter().filter(|failure| failure.contains(said)).count(), 1, "{said}");
    }
}

#[test]
fn a_broken_record_stops_only_the_walk_that_reaches_it() {
    for broken in [HOME | 0x102, CRATE] {
        let walk = |seconds| run_east(without(broken).world(), "0x1020000B [45 60 20]", seconds);
        assert_near(walk(5).unwrap().origin, [65.0, 60.0, 20.025], 0.01);
        assert_says(walk(7).unwrap_err(), &[&format!("record 0x{broken:08X}"), "needed for cell 0x10200102"]);
    }
    assert!(run_east(without(HOME | 0xFFFF).world(), "0x10200101 [60 60 20.02]", 5).is_ok());
}

#[test]
fn bad_trees_and_hooks_are_named() {
    let files = sample();
    let check = |id, change: &dyn Fn(&mut Vec<u8>)| {
        let mut bytes = files.portal[&id].clone();
        change(&mut bytes);
        RecordKind::of(DatFile::Portal, id).unwrap().check(id, &bytes).unwrap_err()
    };
    let find = |bytes: &[u8], part: &[u8]| bytes.windows(part.len()).position(|found| found == part).unwrap();
    let root = find(&files.portal[&CRATE], b"NIPB");
    assert_says(check(CRATE, &|bytes| put(bytes, root, 0x504F_5254)), &["\"PORT\" is no tag of this kind of tree"]);
    assert_says(
        check(CRATE, &|bytes| put(bytes, root + 4, f32::NAN.to_bits())),
        &["node 0 of the physics tree: the normal"],
    );
    assert_says(check(CRATE, &|bytes| bytes.push(0)), &["1 more bytes follow"]);
    let deepen = |bytes: &mut Vec<u8>| {
        let chain = [b"nnPB".as_slice(), &[0; 8], &1_f32.to_le_bytes(), &[0; 4]].concat().repeat(100_000);
        let end = find(bytes, b"TROP") - 12 - 1 - 6 * 24;
        bytes.splice(end..end, vec![0; 16 * 100_000]);
        bytes.splice(root..root, chain);
    };
    assert_says(check(CRATE, &deepen), &["the tree is deeper than 256"]);
    let hook = find(&files.portal[&GATE], &[0x55; 4]) - 8;
    assert_says(check(GATE, &|bytes| put(bytes, hook, 27)), &["hook of kind 27"]);
}

#[test]
fn no_cut_or_changed_record_panics() {
    let files = sample();
    let records = [(DatFile::Cell, &files.cell), (DatFile::Portal, &files.portal)];
    for (file, (&id, record)) in records.into_iter().flat_map(|(file, all)| all.iter().map(move |it| (file, it))) {
        let Some(kind) = RecordKind::of(file, id) else { continue };
        for at in (1..record.len()).step_by(1 + record.len() / 80) {
            assert!(kind.check(id, &record[..at]).is_err() || kind == RecordKind::Region, "0x{id:08X} cut at {at}");
            let mut changed = record.clone();
            changed[at] = !changed[at];
            let _ = kind.check(id, &changed);
        }
    }
}

#[test]
fn a_bad_header_is_refused_at_once() {
    let (cell, portal) = (sample().bytes(DatFile::Cell), sample().bytes(DatFile::Portal));
    let refusal = |cell: &[u8]| Files::open(cell.into(), portal.clone()).err().unwrap();
    assert_says(refusal(&cell[..399]), &["cell: it is cut short: it has 399 bytes"]);
    assert_says(refusal(&cell[..2000]), &["directory node at byte", "cut short, to 2000 of its"]);
    assert_says(refusal(&portal), &["byte 332: it is a DAT file of kind 1, and client_cell_1.dat is of kind 2"]);
    for (at, value, said) in
        [(0x140, 1, "no DAT file"), (0x144, 4, "its block size is 4"), (0x160, 8, "within the header")]
    {
        let mut changed = cell.clone();
        put(&mut changed, at, value);
        assert_says(refusal(&changed), &[said]);
    }
}

#[test]
fn a_bad_chain_or_size_is_named() {
    let files = sample();
    for compress in [false, true] {
        let (portal, offsets) = files.bytes_with(DatFile::Portal, |writer| writer.compress = compress);
        let (first, entry) = (offsets[&CRATE], word(&portal, 0x160) as usize + 4 + 252);
        let plain = [
            (first as usize, first, "loops back to byte"),
            (first as usize, 0, "its chain of blocks ends after 1020 of"),
            (first as usize, u32::MAX, "its block at byte 4294967295 lies beyond the end"),
            (entry + 12, u32::MAX, "it claims 4294967295 bytes, and the limit is 4 MiB"),
        ];
        let packed =
            [(4, u32::MAX, "the limit is 4 MiB"), (4, 10, "does not unpack to the 10"), (20, 0, "does not unpack")];
        let packed = packed.map(|(at, value, said)| (first as usize + at, value, said));
        for &(at, value, said) in if compress { &packed[..] } else { &plain[..] } {
            let mut changed = portal.clone();
            put(&mut changed, at, value);
            let world = Files::open(files.bytes(DatFile::Cell), changed).unwrap();
            assert_says(failures(&world).join("\n"), &["portal: record 0x01000001", said]);
        }
    }
}

#[test]
fn a_bad_directory_node_loses_only_what_is_under_it() {
    let files = sample();
    let (portal, _) = files.bytes_with(DatFile::Portal, |writer| writer.node_entries = 4);
    let root = word(&portal, 0x160);
    let [first, second] = [4, 8].map(|at| word(&portal, root as usize + at));
    for (at, value, said) in [
        (root + 4, root, "the directory loops"),
        (root + 4, second, "belongs elsewhere in the directory"),
        (first + 4 + 248, 62, "it counts 62 entries"),
        (first + 4 + 256, SHELL, "its entries are out of order"),
    ] {
        let mut changed = portal.clone();
        put(&mut changed, at as usize, value);
        let world = Files::open(files.bytes(DatFile::Cell), changed).unwrap();
        assert_says(failures(&world).join("\n"), &["portal: directory node at byte", said]);
        assert_says(
            &world.landblock(HOME_ID).unwrap().fault(HOME_ID.cell(0x102)).unwrap().message,
            &["0x01000001", said],
        );
        assert!(run_east(world, "0x10200100 [52 60 20.02]", 2).is_ok());
    }
}

#[test]
fn a_landblock_under_a_bad_directory_node_is_not_taken_for_absent() {
    let files = sample();
    let (mut cell, _) = files.bytes_with(DatFile::Cell, |writer| writer.node_entries = 2);
    let root = word(&cell, 0x160);
    put(&mut cell, root as usize + 4, root);
    let world = Files::open(cell, files.bytes(DatFile::Portal)).unwrap();
    assert_says(world.landblock_ids().unwrap_err(), &["the directory loops"]);
    assert_says(run_east(world, "0x05050001 [5 5 20]", 1).unwrap_err(), &["record 0x0505FFFF", "the directory loops"]);
}

#[test]
fn a_landblock_of_too_many_shapes_is_refused() {
    let mut files = sample();
    files.portal.insert(POST, Setup { spheres: vec![[1.0; 4]; 1024], ..Setup::default() }.record(POST));
    let info = Info { objects: vec![(POST, at(9.0, 9.0, 20.0)); 200], ..Info::default() };
    files.cell.insert(HOME | 0xFFFE, info.record(HOME | 0xFFFE));
    assert_says(failures(&files.world()).join("\n"), &["record 0x1020FFFE", "the limit of 131072"]);
}
