//! The world of the golden runs in `recordings/oddities`: the sample, with one of each oddity that a switch is about,
//! and with objects that reach out of their own cells.

use std::fs;

use doorstep_tests::dat::*;
use doorstep_tests::{repository, sandbox};

/// The landblock east of the sample's, which holds a dungeon as an editor leaves it.
const DUNGEON: u32 = HOME + 0x100_0000;
/// Copies of the crate.
const CHILDLESS: u32 = 0x0100_0010;
const DETAILED: u32 = 0x0100_0012;
const CLOSE_UP: u32 = 0x0100_0013;
/// Setups.
const FLAT_POST: u32 = 0x0200_0010;
const UNBUILDABLE: u32 = 0x0200_0011;

fn crate_mesh(id: u32, west: f32) -> Vec<u8> {
    mesh(id, &SURFACES, &cuboid([west, -1.0, 0.0], [1.0, 1.0, 2.0]), true)
}

fn places_of(tags: [&[u8]; 2], record: &[u8]) -> Vec<usize> {
    (0..record.len()).filter(|&at| tags.iter().any(|tag| record[at..].starts_with(tag))).collect()
}

fn odd_models() -> [(u32, Vec<u8>); 8] {
    let mut childless = crate_mesh(CHILDLESS, -1.0);
    let tag = places_of([b"LFPB"; 2], &childless)[0];
    childless[tag..][..4].copy_from_slice(b"nIpB");
    let mut long_normals = environment(ROOMS, &corridor());
    for part in
        places_of([b"NnPB", b"nnPB"], &long_normals).into_iter().flat_map(|at| [at + 4, at + 8, at + 12, at + 16])
    {
        let scaled = 4.0 * f32::from_le_bytes(long_normals[part..][..4].try_into().unwrap());
        long_normals[part..][..4].copy_from_slice(&scaled.to_le_bytes());
    }
    let flat_post = Setup { cylinders: vec![[0.0, 0.0, 0.0, 0.5, -0.001]], ..Setup::default() };
    let unbuildable = Setup { parts: vec![(CRATE, [1.0; 3]), (0x0100_4E29, [1.0; 3])], ..Setup::default() };
    [
        (CHILDLESS, childless),
        (ROOMS, long_normals),
        (DETAILED, crate_mesh(DETAILED, -1.0)),
        (CLOSE_UP, crate_mesh(CLOSE_UP, -3.0)),
        detail_levels(DETAILED, &[(CLOSE_UP, 20.0), (DETAILED, 90.0), (0, f32::MAX)]),
        (FLAT_POST, flat_post.record(FLAT_POST)),
        (UNBUILDABLE, unbuildable.record(UNBUILDABLE)),
        (0x1200_0001, scene(0x1200_0001, &[SceneEntry::always(POST)])),
    ]
}

fn oddities() -> Files {
    let mut files = sample();
    files.portal.extend(odd_models());
    files.portal.insert(REGION, region_with_sky("Dereth", |index| 2.0 * f32::from(index), &[vec![0x1200_0001]], 32));
    // Only the vertex at (168, 24) grows scenery.
    let ground = |column, row| (if (column, row) == (7, 1) { grassland(0) } else { 0xF804 }, GROUND_INDEX);
    files.cell.insert(HOME | 0xFFFF, land(HOME | 0xFFFF, true, ground));

    let row = [CHILDLESS, DETAILED, FLAT_POST, UNBUILDABLE].into_iter().zip([110.0, 118.0, 122.0, 126.0]);
    let mut objects: Vec<_> = row.map(|(model, y)| (model, at(12.0, y, 20.0))).collect();
    objects.extend([(CRATE, [12.0, 130.0, 20.0, 0.0, 0.0, 0.0, 0.0]), (POST, at(180.0, 180.0, f32::NAN))]);
    objects.extend([(CRATE, at(48.6, 63.5, 20.0)), (POST, at(24.1, 150.0, 20.0))]);
    let hut = (CRATE, at(60.0, 70.0, 20.0), Vec::new());
    files.cell.insert(HOME | 0xFFFE, Info { cells: 3, objects, buildings: vec![house(), hut] }.record(HOME | 0xFFFE));
    let by_the_door = vec![(CRATE, at(49.4, 56.5, 20.02)), (POST, at(49.1, 58.6, 20.02))];
    for (number, objects) in [(0, by_the_door), (1, vec![(CRATE, at(59.5, 63.5, 20.02))])] {
        let id = HOME | (0x100 + u32::from(number));
        files.cell.insert(id, Cell { objects, ..corridor_cell(ROOMS, number, 3) }.record(id));
    }
    let objects = vec![(CRATE, at(62.0, 60.0, 20.02))];
    let leftover =
        Cell { frame: at(66.0, 60.0, 20.02), portals: vec![(0, 0x101)], objects, ..corridor_cell(ROOMS, 2, 3) };
    files.cell.insert(HOME | 0x103, leftover.record(HOME | 0x103));

    files.cell.insert(DUNGEON | 0xFFFF, land(DUNGEON | 0xFFFF, false, |_, _| (0, 0)));
    files.cell.insert(DUNGEON | 0xFFFE, Info { cells: 3, ..Info::default() }.record(DUNGEON | 0xFFFE));
    for number in 0..3 {
        let (id, mut cell) = (DUNGEON | (0x100 + u32::from(number)), corridor_cell(ROOMS, number, 3));
        cell.portals.retain(|&(_, to)| to != u16::MAX);
        files.cell.insert(id, cell.record(id));
    }
    files
}

/// To add an oddity, put it above, delete the world's folder, and run this test, which then writes that.
#[test]
fn the_golden_runs_world_of_oddities_is_the_one_made_here() {
    let (sandbox, folder) = (sandbox!(), repository("recordings/oddities/world"));
    if !folder.exists() {
        fs::create_dir(&folder).and_then(|()| oddities().save(&folder)).unwrap();
        panic!("{} was missing, and has been written", folder.display());
    }
    oddities().save(sandbox.folder()).unwrap();
    for name in ["client_cell_1.dat", "client_portal.dat"] {
        assert!(fs::read(sandbox.path(name)).unwrap() == fs::read(folder.join(name)).unwrap(), "{name} differs");
    }
}
