//! What other projects have found in the game's own files, each on records of the tests' own making.

use doorstep_formats::{DatFile, RecordKind, Severity};
use doorstep_physics::geometry::Ray;
use doorstep_physics::world::Contents;
use doorstep_sim::{Fx, Landblock, Objects, Owner, Rules, Streamer, Vec3, WorldSource};
use doorstep_tests::dat::*;
use serde_json::json;

use crate::damage::{failures, problems};
use crate::{HOME_ID, assert_near, assert_says, run_east};

const INFO: u32 = HOME | 0xFFFE;
const AT_THE_DOOR: &str = "0x1020000B [45 60 20]";

fn release() -> Rules {
    Rules::numbered(1).unwrap()
}

fn position_of(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).position(|found| found == part).unwrap()
}

fn with_info(info: Info) -> Files {
    let mut files = sample();
    files.cell.insert(INFO, info.record(INFO));
    files
}

/// The sample with a fourth cell that it does not count. That lies over the second room and opens into it, and has a
/// crate in the way. `third` is the third room.
fn with_uncounted_cell(third: Cell) -> Files {
    let mut files = sample();
    let objects = vec![(CRATE, at(62.0, 60.0, 20.02))];
    let fourth =
        Cell { frame: at(66.0, 60.0, 20.02), portals: vec![(0, 0x101)], objects, ..corridor_cell(ROOMS, 2, 3) };
    files.cell.extend([(0x102, third), (0x103, fourth)].map(|(index, cell)| (HOME | index, cell.record(HOME | index))));
    files
}

#[test]
fn childless_tags_are_read() {
    for tag in [b"nIpB", b"LOPB", b"????"] {
        let mut files = sample();
        let record = files.portal.get_mut(&CRATE).unwrap();
        let childless = position_of(record, b"LFPB");
        record[childless..][..4].copy_from_slice(tag);
        assert_eq!(problems(&files.world()), []);
        assert_near(run_east(files.world(), AT_THE_DOOR, 9).unwrap().origin, [75.46, 60.0, 20.025], 0.08);
        assert_eq!(failures(&files.world().under(release())).is_empty(), tag == b"LOPB");
    }
}

#[test]
fn the_plane_of_the_childless_node_that_ends_a_cell_tree_counts() {
    assert!(sample().portal[&ROOMS].windows(4).any(|tag| tag == b"LFPB"));
    let landblock = sample().world().landblock(HOME_ID).unwrap();
    let cell_at = |z| landblock.cell_around(Vec3::int(54, 60, z)).map(|cell| cell.id.index());
    assert_eq!(landblock.cell(0x100).unwrap().shape.volume.planes.len(), 6);
    assert_eq!([cell_at(23), cell_at(25)], [Some(0x100), None]);
}

#[test]
fn a_leftover_cell_matters_only_to_a_body_that_is_in_it() {
    let files = with_uncounted_cell(corridor_cell(ROOMS, 2, 3));
    let landblock = files.world().landblock(HOME_ID).unwrap();
    assert_eq!(Vec::from_iter(&landblock.contents().leftover_cells), [&HOME_ID.cell(0x103)]);
    assert_eq!(landblock.cells_with_bounds().count(), 3);

    assert_near(run_east(files.world(), AT_THE_DOOR, 6).unwrap().origin, [69.0, 60.0, 20.025], 0.01);
    assert!(run_east(files.world().under(release()), AT_THE_DOOR, 6).unwrap().origin.x < Fx::int(61));
    let inside = run_east(files.world(), "0x10200103 [66 60 20.02]", 3).unwrap();
    assert_eq!(inside.cell, HOME_ID.cell(0x103));
    assert_near(inside.origin, [70.46, 60.0, 20.025], 0.08);

    let mut streamer = Streamer::new(std::sync::Arc::new(files.world()));
    let mut wall_from = |index| {
        let ray = Ray { origin: Vec3::int(65, 60, 21), direction: Vec3::int(1, 0, 0) };
        let wall = streamer.ask(|view| view.wall_distance(&Objects::default(), HOME_ID.cell(index), &ray, Fx::int(50)));
        wall.unwrap().unwrap().hit.owner
    };
    assert_eq!([wall_from(0x101), wall_from(0x103)], [0x102, 0x103].map(|index| Owner::Cell(HOME_ID.cell(index))));
}

#[test]
fn an_uncounted_cell_that_a_live_one_lists_is_in_use() {
    let files = with_uncounted_cell(Cell { visible: vec![0x101, 0x103], ..corridor_cell(ROOMS, 2, 3) });
    assert!(files.world().landblock(HOME_ID).unwrap().contents().leftover_cells.is_empty());
    // The building leads to all three rooms, although none is counted.
    let files = with_info(Info { buildings: vec![house()], ..Info::default() });
    assert_eq!(run_east(files.world(), AT_THE_DOOR, 9).unwrap().cell, HOME_ID.cell(0x102));
}

#[test]
fn damage_in_a_leftover_cell_is_only_noted() {
    let mut files = sample();
    let lost = Cell {
        portals: vec![(0, 0x555)],
        objects: vec![(0x0100_0999, at(1.0, 1.0, 1.0))],
        ..corridor_cell(ROOMS, 2, 3)
    };
    files.cell.insert(HOME | 0x110, lost.record(HOME | 0x110));
    let missing = "portal: record 0x01000999: it is missing from the file";
    assert_eq!(problems(&files.world()), [(Severity::Note, missing.into())]);
}

#[test]
fn the_first_building_in_a_land_cell_counts() {
    let hut = (CRATE, at(60.0, 70.0, 20.0), Vec::new());
    let enters = |buildings: [_; 2], rules| {
        let files = with_info(Info { cells: 3, buildings: buildings.into(), ..Info::default() });
        run_east(files.world().under(rules), AT_THE_DOOR, 2).unwrap().cell.is_indoor()
    };
    assert!(enters([house(), hut.clone()], Rules::MENDED) && !enters([hut.clone(), house()], Rules::ORIGINAL));
    assert!(enters([hut, house()], release()));
}

#[test]
fn an_object_with_a_bad_frame_spoils_only_its_own_cell() {
    let objects = vec![(POST, at(100.0, 100.0, f32::NAN)), (CRATE, at(10.0, 10.0, 20.0))];
    let files = with_info(Info { cells: 3, objects, buildings: vec![house()] });
    let spoiled = |rules| {
        let landblock = files.world().under(rules).landblock(HOME_ID).unwrap();
        Vec::from_iter(landblock.contents().faults.iter().map(|fault| fault.cell.unwrap().index()))
    };
    assert_eq!((spoiled(Rules::MENDED), spoiled(release()).len()), (vec![0x25], 64));
    assert_says(failures(&files.world()).concat(), &["record 0x1020FFFE", "NaN is not a number"]);
    assert_eq!(run_east(files.world(), "0x10200001 [5 10 20]", 2).unwrap().origin.x.floor(), 8);
}

#[test]
fn a_setup_with_a_part_that_does_not_exist_is_left_out_whole() {
    for absent in [0, 0x0100_4E29] {
        let mut files = sample();
        let parts = vec![(CRATE, [1.0; 3]), (absent, [1.0; 3])];
        files.portal.insert(GATE, Setup { parts, ..Setup::default() }.record(GATE));
        let note = format!("portal: record 0x02000003: its part 0x{absent:08X} does not exist, so it is left out");
        assert_eq!(problems(&files.world()), [(Severity::Note, note)]);
        assert_near(run_east(files.world(), "0x1020001E [94 130 20]", 3).unwrap().origin, [106.0, 130.0, 20.005], 0.01);
    }
}

#[test]
fn a_mesh_as_large_as_the_sky_is_only_noted() {
    let (mut files, clouds) = (sample(), 0x0100_0050);
    let face = Face { corners: vec![[-1e4, -1e4, 750.0], [1e4, 1e4, 750.0], [1e4, -1e4, 750.0]], ..Face::default() };
    files.portal.insert(clouds, mesh(clouds, &SURFACES, &[face], false));
    let found = problems(&files.world());
    assert_eq!((found.len(), found[0].0), (1, Severity::Note));
    assert_says(&found[0].1, &["record 0x01000050", "10000.0 is not a number from"]);
}

#[test]
fn a_mesh_collides_as_its_first_detail_level() {
    let (mut files, close_up) = (sample(), 0x0100_0050);
    files.portal.insert(close_up, mesh(close_up, &SURFACES, &cuboid([-3.0, -1.0, 0.0], [1.0, 1.0, 2.0]), true));
    files.portal.extend([detail_levels(CRATE, &[(close_up, 20.0), (CRATE, 90.0), (0, f32::MAX)])]);
    let stop = |rules| run_east(files.world().under(rules), AT_THE_DOOR, 9).unwrap().origin.x.floor();
    assert_eq!([stop(Rules::MENDED), stop(release())], [73, 75]);
    assert_eq!(problems(&files.world()), []);
}

#[test]
fn portals_need_not_answer_each_other_or_exist() {
    let mut files = sample();
    // The second room's portals name portal 9 of their neighbours, and the first's way out has the flag 0x4.
    let second = files.cell.get_mut(&(HOME | 0x101)).unwrap();
    (second[58], second[66]) = (9, 9);
    files.cell.get_mut(&(HOME | 0x100)).unwrap()[52] |= 0x4;
    let closet = Cell { portals: Vec::new(), visible: Vec::new(), ..corridor_cell(ROOMS, 8, 9) };
    files.cell.insert(HOME | 0x103, closet.record(HOME | 0x103));
    let (shell, frame, _) = house();
    let buildings = vec![(shell, frame, vec![[0x100, 7]])];
    files.cell.insert(INFO, Info { cells: 4, buildings, ..Info::default() }.record(INFO));
    assert_eq!(problems(&files.world()), []);
    assert_eq!(run_east(files.world(), AT_THE_DOOR, 9).unwrap().cell, HOME_ID.cell(0x102));
    assert_eq!(run_east(files.world(), "0x10200103 [134 60 20.02]", 3).unwrap().cell, HOME_ID.cell(0x103));
}

#[test]
fn a_physics_tree_may_be_193_deep_and_leave_a_polygon_out() {
    let mut files = sample();
    let record = files.portal.get_mut(&CRATE).unwrap();
    let (root, end) = (position_of(record, b"NIPB"), position_of(record, b"TROP") - 12 - 1 - 6 * 24);
    let floats = |values: [f32; 4]| values.map(f32::to_le_bytes).concat();
    let (split, bound) = ([b"nnPB".to_vec(), floats([0.0, 0.0, 1.0, 50.0])].concat(), floats([0.0, 0.0, 1.0, 2.0]));
    // One leaf, which lists only the west face.
    let leaf = [&b"FAEL"[..], &[0; 8], &bound, &[1, 0, 0, 0, 0xFF, 0xFF]].concat();
    record.splice(root..end, [split.repeat(192), leaf, bound.repeat(192)].concat());
    assert_eq!(problems(&files.world()), []);
    assert_near(run_east(files.world(), AT_THE_DOOR, 9).unwrap().origin, [75.46, 60.0, 20.025], 0.08);
}

#[test]
fn a_landblock_may_have_thousands_of_cells() {
    let (mut files, last) = (with_info(Info { cells: 4213, ..Info::default() }), HOME | 0x1174);
    let closet = Cell { portals: Vec::new(), visible: Vec::new(), ..corridor_cell(ROOMS, 2, 3) };
    files.cell.extend((HOME | 0x100..=last).map(|id| (id, closet.record(id))));
    let landblock = files.world().landblock(HOME_ID).unwrap();
    assert_eq!((landblock.cells_with_bounds().count(), landblock.contents().faults.len()), (4213, 0));
}

#[test]
fn the_header_may_hold_uninitialised_memory() {
    let mut cell = sample().bytes(DatFile::Cell);
    cell[0x164..0x170].fill(0xCD);
    assert_eq!(problems(&Files::open(cell, sample().bytes(DatFile::Portal)).unwrap()), []);
    assert_eq!(RecordKind::of(DatFile::Cell, 0xFFFF_0001), Some(RecordKind::Iteration));
}

#[test]
fn a_parts_bound_is_in_the_digest_from_version_2_on() {
    let original = sample().world().landblock(HOME_ID).unwrap();
    let mut contents: Contents = original.contents().clone();
    std::sync::Arc::make_mut(&mut contents.objects[2].model).parts[0].bound.radius += Fx::ONE;
    let changed = Landblock::new(HOME_ID, contents);
    let differs = |rules| original.digest_under(rules) != changed.digest_under(rules);
    assert_eq!([release(), Rules::MENDED, Rules::ORIGINAL].map(differs), [false, true, true]);
}

#[test]
fn files_with_the_last_iterations_are_set_beside_the_census() {
    let (mut files, sandbox) = (sample(), doorstep_tests::sandbox!());
    files.save(sandbox.folder()).unwrap();
    let facts = sandbox.run("info --check --json --world .").with_status(0).json();
    let row = |what: &str| facts["census"].as_array().unwrap().iter().find(|row| row["what"] == what).unwrap().clone();
    assert_eq!(row("EnvCell"), json!({ "what": "EnvCell", "found": 3, "census": 734_976 }));
    assert_eq!([&row("buildings")["found"], &row("listed outdoor objects")["found"]], [1, 3]);
    sandbox.run("info --check --world .").saying("the game's end-of-life files; 0 of 26 counts agree");

    // The same landblock, where Holtburg is.
    let moved = |(id, mut record): (u32, Vec<u8>)| {
        let id = if id & !0xFFFF == HOME { id ^ HOME | 0xA9B4_0000 } else { id };
        if id >> 16 == 0xA9B4 {
            record[..4].copy_from_slice(&id.to_le_bytes());
        }
        (id, record)
    };
    files.cell = files.cell.into_iter().map(moved).collect();
    let totals = files.world().check(&mut || {}, &mut |_, _| {});
    let holtburg = totals.beside_census().into_iter().filter(|row| row.what.starts_with("Holtburg"));
    assert_eq!(Vec::from_iter(holtburg.map(|row| row.found)), [3, 1, 3, 3]);

    files.portal.insert(0xFFFF_0001, iteration(2071));
    files.save(sandbox.folder()).unwrap();
    let facts = sandbox.run("info --check --json --world .").with_status(0).json();
    assert_eq!((&facts["end_of_life"], &facts["census"]), (&json!(false), &json!(null)));
}
