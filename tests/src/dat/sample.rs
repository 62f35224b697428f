//! A small world with every kind of record, and the parts from which larger ones are made.
//!
//! The ground is level at 20 m. In [`HOME`] a house of three 10 m rooms runs east from its door at (49, 60), with a
//! crate in the last. A post stands at (100, 100), a gate at (100, 130), and a pond lies in the north-east corner.

use super::*;

/// The sample's landblock, as the high half of an id.
pub const HOME: u32 = 0x1020_0000;
/// A solid GfxObj, 2 m each way.
pub const CRATE: u32 = 0x0100_0001;
/// A GfxObj that is only drawn.
pub const BANNER: u32 = 0x0100_0002;
/// The outside of the house.
pub const SHELL: u32 = 0x0100_0003;
/// A solid GfxObj that runs 40 m north from its origin.
pub const WALL: u32 = 0x0100_0004;
/// A Setup of two spheres.
pub const WALKER: u32 = 0x0200_0001;
/// A Setup of a cylinder.
pub const POST: u32 = 0x0200_0002;
/// A Setup of two crates, the second twice the size.
pub const GATE: u32 = 0x0200_0003;
/// The Environment of [`corridor`].
pub const ROOMS: u32 = 0x0D00_0001;
/// A plain Surface, and one with an image.
pub const SURFACES: [u32; 2] = [0x0800_0001, 0x0800_0002];
/// The index of the ground's height, which is twice this.
pub const GROUND_INDEX: u8 = 10;

/// The shapes of a corridor that runs east, 10 m a cell: key 1 is open at both ends, and key 2 only to the west.
pub fn corridor() -> Vec<(u32, Vec<Face>)> {
    let room = |openings: usize| {
        let faces = cuboid([-5.0, -5.0, 0.0], [5.0, 5.0, 4.0]).into_iter().map(Face::reversed).enumerate();
        faces
            .map(|(index, face)| Face { is_portal: index < openings, surfaces: [index as u16 % 2, 0], ..face })
            .collect()
    };
    vec![(1, room(2)), (2, room(1))]
}

/// Cell `number` of a corridor of `length` cells, whose first opens outdoors at (49, 60).
pub fn corridor_cell(environment: u32, number: u16, length: u16) -> Cell {
    let (index, is_last) = (0x100 + number, number + 1 == length);
    let west = (0, if number == 0 { u16::MAX } else { index - 1 });
    Cell {
        surfaces: SURFACES.into(),
        shape: (environment, 1 + u16::from(is_last)),
        frame: at(54.0 + 10.0 * f32::from(number), 60.0, 20.02),
        portals: if is_last { vec![west] } else { vec![west, (1, index + 1)] },
        visible: (index.max(0x102) - 2..(index + 3).min(0x100 + length)).rev().filter(|&seen| seen != index).collect(),
        objects: Vec::new(),
    }
}

/// The house's outside, and its way in. The second portal matches none, and must be ignored.
pub fn house() -> (u32, Frame, Vec<[u16; 2]>) {
    (SHELL, at(54.0, 60.0, 20.0), vec![[0x100, 0], [0x102, u16::MAX]])
}

/// The sample.
pub fn sample() -> Files {
    let mut files = Files { portal: portal_records().into(), ..Files::default() };
    let pond = |column, row| {
        (if column >= 6 && row >= 6 { 17 << 2 } else { 0xF800 | 1 << 2 | u16::from(row == 1) }, GROUND_INDEX)
    };
    let objects =
        vec![(POST, at(100.0, 100.0, 20.0)), (GATE, at(100.0, 130.0, 20.0)), (BANNER, at(110.0, 100.0, 20.0))];
    let info = Info { cells: 3, objects, buildings: vec![house()] };
    files.cell.insert(HOME | 0xFFFF, land(HOME | 0xFFFF, true, pond));
    files.cell.insert(HOME | 0xFFFE, info.record(HOME | 0xFFFE));
    for number in 0..3 {
        let objects = if number == 2 { vec![(CRATE, at(77.0, 60.0, 20.02))] } else { Vec::new() };
        let id = HOME | (0x100 + u32::from(number));
        files.cell.insert(id, Cell { objects, ..corridor_cell(ROOMS, number, 3) }.record(id));
    }
    // The landblock to the north is listed, but is not there.
    files.cell.extend([((HOME | 0xFFFF) + 0x1_0000, Vec::new()), (0xFFFF_0001, iteration(982))]);
    files
}

fn portal_records() -> [(u32, Vec<u8>); 16] {
    let cloth = |sides, stippling| Face { sides, stippling, surfaces: [0, 1], ..cuboid([0.0; 3], [1.0; 3]).remove(0) };
    let mut shell = cuboid([-5.0, -5.2, -1.0], [25.2, 5.2, 4.2]);
    shell[0].is_portal = true;
    shell.remove(4);
    let walker = Setup {
        spheres: vec![[0.0, 0.0, 0.5, 0.5], [0.0, 0.0, 1.25, 0.375]],
        steps: [0.625, 1.5],
        free_heading: true,
        ..Setup::default()
    };
    let post = Setup {
        parts: vec![(BANNER, [1.0, 1.0, 0.0])],
        cylinders: vec![[0.0, 0.0, 0.0, 0.5, 3.0]],
        ..Setup::default()
    };
    let (resting, unused) = (vec![at(0.0, -4.0, 0.0), at(0.0, 4.0, 0.0)], vec![[f32::NAN; 7]; 2]);
    let gate = Setup {
        parts: vec![(CRATE, [1.0; 3]), (CRATE, [3.0, 0.5, 2.0])],
        placements: vec![(7, unused), (101, resting), (0, vec![at(0.0, 0.0, 50.0); 2])],
        spheres: vec![[0.0, 0.0, 1.0, 1.0]],
        ..Setup::default()
    };
    [
        (CRATE, mesh(CRATE, &SURFACES, &cuboid([-1.0, -1.0, 0.0], [1.0, 1.0, 2.0]), true)),
        (BANNER, mesh(BANNER, &SURFACES, &[cloth(0, 0), cloth(1, 0), cloth(2, 0), cloth(2, 0xD), cloth(3, 0)], false)),
        (SHELL, mesh(SHELL, &SURFACES, &shell, true)),
        (WALL, mesh(WALL, &SURFACES, &cuboid([-0.5, 0.0, 0.0], [0.5, 40.0, 3.0]), true)),
        (WALKER, walker.record(WALKER)),
        (POST, post.record(POST)),
        (GATE, gate.record(GATE)),
        (0x0300_0001, b"an animation".into()),
        (0x0400_0001, palette(0x0400_0001, &[0xFF10_2030, 0xFF40_5060])),
        (0x0500_0001, surface_texture(0x0500_0001, &[0x0600_0001])),
        (0x0600_0001, image(0x0600_0001, [2, 1], 41, &[1, 0], Some(0x0400_0001))),
        (SURFACES[0], plain_surface(0xFFC0_8040, 0.5)),
        (SURFACES[1], image_surface(0x0500_0001, 0, false)),
        (ROOMS, environment(ROOMS, &corridor())),
        (0x1300_0000, region("Dereth", |index| 2.0 * f32::from(index))),
        (0xFFFF_0001, iteration(2072)),
    ]
}
