//! Every layout of a sound record, on files of the tests' own making.

use std::sync::Arc;

use doorstep_formats::{DatFile, DrawnWorld, RecordKind};
use doorstep_physics::bsp::Node;
use doorstep_sim::{Fx, LandblockId, Vec3, WorldSource};
use doorstep_tests::dat::*;

use crate::damage::problems;
use crate::{HOME_ID, assert_near, assert_says, run_east};

#[test]
fn the_sample_holds_every_kind_of_record_and_all_are_sound() {
    let world = sample().world();
    assert_eq!(problems(&world), []);
    let [cell, portal] = [DatFile::Cell, DatFile::Portal].map(|file| world.census(file));
    assert_eq!((cell.iteration, cell.understood.len(), cell.understood[&RecordKind::EnvCell]), (Some(982), 4, 3));
    assert_eq!((portal.iteration, portal.understood.len(), portal.others), (Some(2072), 9, 1));
}

#[test]
fn a_body_runs_in_at_the_door_and_stops_at_the_crate() {
    let end = run_east(sample().world(), "0x1020000B [45 60 20]", 9).unwrap();
    assert_eq!(end.cell, HOME_ID.cell(0x102));
    assert_near(end.origin, [75.46, 60.0, 20.025], 0.08);
}

#[test]
fn parts_stand_in_the_resting_pose_and_are_scaled_by_z() {
    let stop = |y| run_east(sample().world(), &format!("0x1020001E [94 {y} 20]"), 3).unwrap().origin;
    assert_near(stop(126), [98.46, 126.0, 20.005], 0.08);
    assert_near(stop(134), [97.46, 134.0, 20.005], 0.08);
    // With trees, its sphere is not solid.
    assert_near(stop(130), [106.0, 130.0, 20.005], 0.01);
}

#[test]
fn without_a_resting_pose_the_default_one_is_used() {
    let mut files = sample();
    let placements = vec![(0, vec![at(1.0, 2.0, 3.0)]), (52, vec![at(9.0, 9.0, 9.0)])];
    files.portal.insert(GATE, Setup { parts: vec![(CRATE, [1.0; 3])], placements, ..Setup::default() }.record(GATE));
    let landblock = files.world().landblock(HOME_ID).unwrap();
    assert_eq!(landblock.contents().objects[1].model.parts[0].frame.origin, Vec3::int(1, 2, 3));
}

#[test]
fn a_cylinder_blocks_and_a_mesh_that_is_only_drawn_does_not() {
    assert_near(run_east(sample().world(), "0x10200025 [97 100 20]", 2).unwrap().origin, [98.96, 100.0, 20.005], 0.08);
    assert_near(
        run_east(sample().world(), "0x10200025 [106 100.5 20]", 2).unwrap().origin,
        [114.0, 100.5, 20.005],
        0.01,
    );
}

#[test]
fn heights_come_from_the_table_and_a_body_wades_in_water() {
    let mut files = sample();
    files.portal.insert(0x1300_0000, region("A longer name", |index| 3.0 * f32::from(index) - 7.0));
    assert_near(run_east(files.world(), "0x10200001 [5 5 23]", 1).unwrap().origin, [9.0, 5.0, 23.005], 0.01);
    assert_near(run_east(sample().world(), "0x10200040 [170 170 20]", 1).unwrap().origin, [174.0, 170.0, 19.105], 0.01);
}

#[test]
fn a_stored_tree_is_kept_as_it_is() {
    let faces: Vec<_> = (0..30_u8).flat_map(|x| cuboid([x.into(), 0.0, 0.0], [f32::from(x) + 0.5, 1.0, 1.0])).collect();
    let mut files = sample();
    // These counts take four bytes and two.
    files.portal.insert(BANNER, mesh(BANNER, &[SURFACES[0]; 0x4321], &faces, true));
    let landblock = files.world().landblock(HOME_ID).unwrap();
    let (read, written) = (landblock.contents().objects[2].model.parts[0].tree.clone().unwrap(), Face::tree(&faces));
    assert_eq!(read.polygons(), written.polygons());
    let outline = |node: &Node| match node {
        Node::Split { plane, front, back, .. } => format!("{plane:?} {front:?} {back:?}"),
        Node::Leaf { solid, polygons, .. } => format!("{solid} {polygons:?}"),
    };
    assert!(written.nodes().len() > 50 && read.nodes().iter().map(outline).eq(written.nodes().iter().map(outline)));
}

#[test]
fn a_physics_polygon_without_area_is_left_out() {
    let mut faces = cuboid([-1.0, -1.0, 0.0], [1.0, 1.0, 2.0]);
    faces.insert(0, Face { corners: vec![[0.0; 3], [1.0, 0.0, 0.0], [0.5, 0.0, 0.0]], ..Face::default() });
    let mut files = sample();
    files.portal.insert(CRATE, mesh(CRATE, &SURFACES, &faces, true));
    assert_near(run_east(files.world(), "0x10200102 [72 60 20.02]", 2).unwrap().origin, [75.46, 60.0, 20.025], 0.08);
}

#[test]
fn the_layout_of_the_container_changes_nothing() {
    let (files, digest) =
        (sample(), sample().world().landblock(HOME_ID).unwrap().digest_under(doorstep_sim::Rules::MENDED));
    for (node_entries, compress, backwards) in [(2, false, true), (3, true, false), (61, true, true)] {
        let [cell, portal] = [DatFile::Cell, DatFile::Portal].map(|file| {
            files
                .bytes_with(file, |it| {
                    (it.node_entries, it.compress, it.backwards) = (node_entries, compress, backwards)
                })
                .0
        });
        let world = Files::open(cell, portal).unwrap();
        assert_eq!(
            (world.landblock(HOME_ID).unwrap().digest_under(doorstep_sim::Rules::MENDED), problems(&world)),
            (digest, vec![])
        );
    }
}

#[test]
fn the_digest_follows_the_models_and_not_the_colours() {
    let digest = |id, record| {
        let mut files = sample();
        files.portal.insert(id, record);
        files.world().landblock(HOME_ID).unwrap().digest_under(doorstep_sim::Rules::MENDED)
    };
    let usual = digest(0, Vec::new());
    assert_eq!(digest(SURFACES[0], plain_surface(0, 0.0)), usual);
    assert_ne!(digest(CRATE, mesh(CRATE, &SURFACES, &cuboid([-1.0, -1.0, 0.0], [1.0, 1.0, 2.001]), true)), usual);
}

#[test]
fn a_landblock_of_no_size_is_absent() {
    let world = sample().world();
    assert_eq!(world.landblock_ids(), Ok(vec![HOME_ID]));
    assert!([HOME_ID.0 + 1, 0, 0xFFFF].into_iter().all(|id| world.landblock(LandblockId(id)).is_none()));
}

#[test]
fn geometry_is_shared() {
    let world = sample().world();
    let [first, again] = [(); 2].map(|()| world.landblock(HOME_ID).unwrap());
    let (cells, gate) = (&first.contents().cells, &again.contents().objects[1].model);
    assert!(Arc::ptr_eq(&cells[0].shape, &again.contents().cells[1].shape));
    assert!(Arc::ptr_eq(
        cells[2].objects[0].model.parts[0].tree.as_ref().unwrap(),
        gate.parts[1].tree.as_ref().unwrap()
    ));
    let pieces = world.appearance(&first).pieces;
    assert!(Arc::ptr_eq(&pieces[0].drawing, &pieces[1].drawing));
}

#[test]
fn a_setup_gives_a_mover() {
    let world = sample().world();
    let mover = world.mover(WALKER).unwrap();
    let found = [mover.foot.radius, mover.head.unwrap().centre.z, mover.step_up, mover.step_down];
    assert_eq!((found, mover.free_rotation), (["0.5", "1.25", "0.625", "1.5"].map(Fx::lit), true));
    assert!(!world.mover(GATE).unwrap().free_rotation);
    assert_says(world.mover(POST).unwrap_err(), &["portal: record 0x02000002", "no sphere"]);
    assert_says(world.mover(CRATE).unwrap_err(), &["it is no Setup"]);
}

#[test]
fn the_start_is_on_open_ground_or_in_a_dungeon() {
    let start = sample().world().start().unwrap();
    assert!(!start.cell.is_indoor() && start.origin.z == Fx::int(20));
    let mut files = sample();
    let sealed = Cell { portals: vec![(1, 0x101)], ..corridor_cell(ROOMS, 0, 3) };
    files.cell.insert(HOME | 0x100, sealed.record(HOME | 0x100));
    assert_eq!(files.world().start().unwrap().cell, HOME_ID.cell(0x101));
}
