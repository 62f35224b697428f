//! Which faces of the game's files are drawn, and how.

use doorstep_formats::{Appearance, DrawnWorld, Piece, Surface};
use doorstep_sim::{Owner, Vec3, WorldSource};
use doorstep_tests::dat::*;

use crate::HOME_ID;

const BANNER_OBJECT: Owner = Owner::Static(HOME_ID, 2);

fn appearance(files: &Files) -> Appearance {
    let world = files.world();
    world.appearance(&world.landblock(HOME_ID).unwrap())
}

fn piece(files: &Files, owner: Owner) -> Piece {
    appearance(files).pieces.into_iter().find(|piece| piece.owner == owner).unwrap()
}

/// The surface numbers of the faces that are seen.
fn shown(files: &Files, owner: Owner) -> Vec<u16> {
    let piece = piece(files, owner);
    let surfaces = piece.drawing.faces.iter().map(|face| face.surface);
    surfaces.filter(|&surface| piece.surfaces[usize::from(surface)] != Surface::Hidden).collect()
}

#[test]
fn cells_and_buildings_leave_out_the_faces_without_an_image_and_objects_do_not() {
    // Every other face of the room has an image, its eastern portal among them. The shell has none.
    let mut files = sample();
    let info = Info { cells: 3, objects: vec![(SHELL, at(9.0, 9.0, 20.0))], buildings: vec![house()] };
    files.cell.insert(HOME | 0xFFFE, info.record(HOME | 0xFFFE));
    assert_eq!(shown(&files, Owner::Cell(HOME_ID.cell(0x100))), [1, 1, 1]);
    assert_eq!(shown(&files, Owner::Building(HOME_ID, 0)), [0; 0]);
    assert_eq!(shown(&files, Owner::Static(HOME_ID, 0)), [0; 5]);
}

#[test]
fn a_cell_shape_without_a_drawing_tree_is_not_drawn() {
    assert_eq!(shown(&sample(), Owner::Cell(HOME_ID.cell(0x102))), [0; 0]);
}

#[test]
fn a_world_without_textures_draws_all_but_its_portals() {
    let mut files = sample();
    files.portal.retain(|id, _| !matches!(id >> 24, 4..=6));
    files.portal.insert(SURFACES[1], plain_surface(0xFF10_2030, 0.0));
    let owners = [Owner::Cell(HOME_ID.cell(0x100)), Owner::Cell(HOME_ID.cell(0x102)), Owner::Building(HOME_ID, 0)];
    assert_eq!(owners.map(|owner| shown(&files, owner).len()), [4, 5, 4]);
}

#[test]
fn a_mesh_is_drawn_as_its_first_detail_level_and_a_marker_not_at_all() {
    let faces = |levels: &[(u32, f32)]| {
        let mut files = sample();
        files.portal.extend([detail_levels(BANNER, levels)]);
        shown(&files, BANNER_OBJECT).len()
    };
    assert_eq!(faces(&[(CRATE, 30.0), (BANNER, 80.0), (0, f32::MAX)]), 6);
    assert_eq!(faces(&[(BANNER, 30.0), (CRATE, 80.0), (0, f32::MAX)]), 8);
    assert_eq!(faces(&[(BANNER, 0.0), (0, f32::MAX)]), 0);
    assert_eq!(faces(&[(0x0100_0999, 30.0)]), 8, "a level that is missing gives way to the mesh itself");
}

#[test]
fn an_additive_surface_is_told_apart() {
    let mut files = sample();
    files.portal.get_mut(&SURFACES[1]).unwrap()[2] |= 1;
    assert_eq!(piece(&files, BANNER_OBJECT).surfaces[1], Surface::Additive { id: SURFACES[1], opacity: 255 });
}

#[test]
fn a_texture_coordinate_that_a_vertex_lacks_is_the_origin() {
    let mut files = sample();
    let record = files.portal.get_mut(&CRATE).unwrap();
    // The last drawn polygon's last index comes just before the drawing tree.
    let tree = record.windows(4).position(|tag| tag == b"TROP").unwrap();
    record[tree - 1] = 9;
    let uvs = piece(&files, Owner::Static(HOME_ID, 3)).drawing.faces[5].uvs.clone();
    assert_eq!(uvs, [[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [0.0, 0.0]]);
}

#[test]
fn faces_have_both_sides_and_parts_their_pose() {
    let appearance = appearance(&sample());
    let of = |owner| appearance.pieces.iter().filter(|piece| piece.owner == owner).collect::<Vec<_>>();
    let banner = of(BANNER_OBJECT)[0];
    let faces = &banner.drawing.faces;
    let sides: Vec<_> = faces.iter().map(|face| (face.surface, face.uvs[0])).collect();
    let (front, bare) = ((0, [0.0, 0.0]), (0, [0.0, 1.0]));
    assert_eq!(sides, [front, front, (0, [3.0, 0.0]), front, (1, [3.0, 1.0]), bare, (1, [3.0, 1.0]), front]);
    assert!(faces[1].vertices.iter().eq(faces[2].vertices.iter().rev()));
    assert_eq!(
        *banner.surfaces,
        [Surface::Plain([0xC0, 0x80, 0x40, 128]), Surface::Image { id: SURFACES[1], opacity: 255 }]
    );

    let large = of(Owner::Static(HOME_ID, 1))[1];
    assert_eq!((large.frame.origin, large.scale.to_f64()), (Vec3::int(100, 134, 20), [3.0, 0.5, 2.0]));
    assert_eq!(of(Owner::Static(HOME_ID, 3))[0].home, HOME_ID.cell(0x102));

    let [grass, road, pond] = [0, 1, 80].map(|vertex| appearance.ground.as_ref().unwrap()[vertex]);
    assert!(grass[1] > grass[0] && road[0] > road[1] && pond[2] > pond[1]);
}
