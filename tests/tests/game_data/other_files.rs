//! DAT files that are not the game's last ones: those of editors, of patched clients, and of earlier years.

use doorstep_formats::DatFile;
use doorstep_physics::math::Frame as Placement;
use doorstep_sim::{Fx, Rules, Vec3, WorldSource};
use doorstep_tests::dat::*;
use doorstep_tests::sandbox;
use doorstep_tests::sandbox::Said;

use crate::damage::{failures, problems};
use crate::{HOME_ID, assert_near, run_east};

const AT_THE_DOOR: &str = "0x1020000B [45 60 20]";

/// The files have nothing wrong with them, although version 2 of the rules refused them.
#[track_caller]
fn assert_read_since_rules_3(files: &Files) {
    assert_eq!(problems(&files.world()), []);
    assert!(!failures(&files.world().under(Rules::numbered(2).unwrap())).is_empty());
}

/// A dungeon of three rooms on blank terrain. Its LandBlock says that there is no LandBlockInfo.
fn editors_dungeon(has_info: bool) -> Files {
    let mut files = sample();
    files.cell.insert(HOME | 0xFFFF, land(HOME | 0xFFFF, false, |_, _| (0, 0)));
    let first = Cell { portals: vec![(1, 0x101)], ..corridor_cell(ROOMS, 0, 3) };
    files.cell.insert(HOME | 0x100, first.record(HOME | 0x100));
    files.cell.remove(&(HOME | 0xFFFE));
    let info = Info { cells: 3, objects: vec![(POST, at(100.0, 100.0, 0.0))], buildings: Vec::new() };
    files.cell.extend(has_info.then(|| (HOME | 0xFFFE, info.record(HOME | 0xFFFE))));
    files
}

#[test]
fn an_editors_dungeon_is_in_use_and_the_objects_that_the_game_would_not_load_are_not() {
    let landblock = editors_dungeon(true).world().landblock(HOME_ID).unwrap();
    assert_eq!((landblock.cells_with_bounds().count(), landblock.contents().objects.len()), (3, 0));
    let before = editors_dungeon(true).world().under(Rules::numbered(2).unwrap());
    assert_eq!(before.landblock(HOME_ID).unwrap().cells_with_bounds().count(), 0);

    let sandbox = sandbox!();
    editors_dungeon(true).save(sandbox.folder()).unwrap();
    sandbox.run("plot --world . -o plan.svg").with_status(0).saying("1 storey");
    sandbox.run("explore --world . --ticks 300 --json").saying("\"ticks\":300");
}

#[test]
fn a_cell_where_a_body_starts_is_in_use_with_all_that_it_leads_to() {
    for has_info in [true, false] {
        let sandbox = sandbox!();
        editors_dungeon(has_info).save(sandbox.folder()).unwrap();
        let start = "0x10200101 [64 60 20.02]";
        Said::by(sandbox.command("reach --world . --no-jump --strict --at").arg(start))
            .with_status(0)
            .saying("3 of 3 rooms");
        sandbox.write("a.walk", format!("world .\nspawn {start}\ntravel 0x10200102\nexpect cell 0x10200102"));
        sandbox.run("run a.walk").with_status(0);
    }
}

#[test]
fn a_region_from_before_2012_has_its_scenery() {
    let scenery = |sky_object_size| {
        let mut files = sample();
        files.cell.insert(HOME | 0xFFFF, land(HOME | 0xFFFF, true, |_, _| (grassland(0), GROUND_INDEX)));
        let region = region_with_sky("Dereth", |index| 2.0 * f32::from(index), &[vec![0x1200_0001]], sky_object_size);
        files.portal.extend([(REGION, region), (0x1200_0001, scene(0x1200_0001, &[SceneEntry::always(POST)]))]);
        let landblock = files.world().landblock(HOME_ID).unwrap();
        (files, landblock.scenery().map(|(_, it)| it.object.frame.origin).collect::<Vec<_>>())
    };
    let ((files, old), (_, new)) = (scenery(32), scenery(36));
    assert_read_since_rules_3(&files);
    assert!(!old.is_empty() && old == new);
}

#[test]
fn a_frame_with_no_valid_rotation_keeps_its_origin_and_is_not_turned() {
    for part in [0.0, f32::NAN, 3.0] {
        let (mut files, frame) = (sample(), [74.0, 60.0, 20.02, part, 0.0, 0.0, part]);
        let cell = Cell { frame, objects: vec![(CRATE, frame)], ..corridor_cell(ROOMS, 2, 3) };
        files.cell.insert(HOME | 0x102, cell.record(HOME | 0x102));
        assert_read_since_rules_3(&files);
        let landblock = files.world().landblock(HOME_ID).unwrap();
        let cell = landblock.cell(0x102).unwrap();
        assert_eq!([cell.frame, cell.objects[0].frame], [Placement::at(cell.frame.origin); 2]);
        assert_near(cell.frame.origin, [74.0, 60.0, 20.02], 1e-5);
    }
}

#[test]
fn a_cylinder_of_negative_height_is_a_disc_on_the_ground() {
    let mut files = sample();
    files.portal.insert(POST, Setup { cylinders: vec![[0.0, 0.0, 0.0, 0.5, -0.001]], ..Setup::default() }.record(POST));
    assert_read_since_rules_3(&files);
    assert!(run_east(files.world(), "0x10200025 [97 100 20]", 2).unwrap().origin.x > Fx::int(104));
}

#[test]
fn a_splitting_plane_need_not_be_of_unit_length() {
    let mut files = sample();
    for record in [CRATE, ROOMS] {
        let bytes = files.portal.get_mut(&record).unwrap();
        let splits: Vec<_> = (0..bytes.len())
            .filter(|&at| bytes[at..].starts_with(b"NnPB") || bytes[at..].starts_with(b"nnPB"))
            .collect();
        for part in splits.into_iter().flat_map(|at| [at + 4, at + 8, at + 12, at + 16]) {
            let scaled = 4.0 * f32::from_le_bytes(bytes[part..][..4].try_into().unwrap());
            bytes[part..][..4].copy_from_slice(&scaled.to_le_bytes());
        }
    }
    assert_read_since_rules_3(&files);
    let end = |files: &Files| run_east(files.world(), AT_THE_DOOR, 9).unwrap().origin;
    assert!((end(&files) - end(&sample())).length() < Fx::lit("0.001") && end(&files) != Vec3::ZERO);
}

#[test]
fn a_patched_client_lists_single_iterations() {
    let mut files = sample();
    files.cell.insert(0xFFFF_0001, [984, -982, 1, 10_000, 10_002].into_iter().flat_map(i32::to_le_bytes).collect());
    assert_eq!(problems(&files.world()), []);
    assert_eq!(files.world().census(DatFile::Cell).iteration, Some(984));
}

#[test]
fn files_from_before_2005_are_called_that_under_either_name() {
    let mut header = vec![0; 4096];
    header[0x12C..][..2].copy_from_slice(b"BT");
    for names in [["CELL.DAT", "portal.dat"], ["client_cell_1.dat", "client_portal.dat"]] {
        let sandbox = sandbox!();
        names.iter().for_each(|name| sandbox.write(name, &header));
        sandbox
            .run("info --world .")
            .with_status(2)
            .saying(&format!("{}: it is of the format before June 2005", names[0]));
    }
}
