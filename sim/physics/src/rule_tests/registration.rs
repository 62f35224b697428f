//! Which cells an object is an obstacle in, and in what order.

use std::sync::Arc;

use super::scene::*;
use crate::math::{Frame, Rotation};
use crate::world::{
    Building, BuildingPortal, CellId, CellLookup, Contents, EnvCell, LandblockId, Model, Owner, Part, Shape,
    StaticObject, World,
};

const WEST: LandblockId = LandblockId(0xA8B4);
const EAST: LandblockId = LandblockId(0xAAB4);

fn owners(world: &World, cell: CellId) -> Vec<Owner> {
    world
        .ask(|view| view.obstacles(&view.cell(cell).unwrap()).iter().map(|obstacle| obstacle.solid.owner).collect())
        .unwrap()
}

/// A room from x = 12 to 17 that opens to the west, with `outside` in the yard and `inside` in the room.
fn house(outside: Vec<StaticObject>, inside: Vec<StaticObject>) -> World {
    let cell = EnvCell { objects: inside, ..room(ROOM, [12.0, 5.0, 0.0], [17.0, 15.0, 5.0], &[(0, None)]) };
    let building = Building {
        shell: object(Model::default(), [14.0, 10.0, 0.0]),
        portals: vec![BuildingPortal { cell: ROOM.index(), portal: 0 }],
    };
    world(Contents { cells: vec![cell], buildings: vec![building], ..yard(HOME, outside) })
}

#[test]
fn objects_come_by_landblock_then_by_list_whatever_was_loaded_first() {
    let crate_at = |x| block([x, 10.0, 0.0], [-2.0, -1.0, 0.0], [2.0, 1.0, 1.0]);
    let mut landblocks = vec![
        (HOME, yard(HOME, vec![crate_at(5.0), crate_at(9.0)])),
        (WEST, yard(WEST, vec![crate_at(100.0), crate_at(191.0)])),
    ];
    for _ in 0..2 {
        assert_eq!(
            owners(&world_of(landblocks.clone()), YARD),
            [Owner::Static(WEST, 1), Owner::Static(HOME, 0), Owner::Static(HOME, 1)]
        );
        landblocks.reverse();
    }
}

#[test]
fn an_object_blocks_across_a_landblocks_border() {
    let wall = block([1.0, 10.0, 0.0], [-3.0, -2.0, 0.0], [1.0, 2.0, 3.0]);
    let world = world_of(vec![(HOME, yard(HOME, vec![])), (EAST, yard(EAST, vec![wall]))]);
    let mut body = standing(HOME.cell(57), [189.4, 10.0, 0.0]);
    assert_eq!(shove(&world, &mut body, [0.3, 0.0, 0.0]).0.hit.map(|hit| hit.owner), Some(Owner::Static(EAST, 0)));
    assert_near(body.position.origin, [189.4, 10.0, 0.005]);
}

#[test]
fn an_outdoor_object_is_in_the_room_only_if_it_reaches_through_the_door() {
    let crate_at = |x| block([x, 10.0, 0.0], [-1.0, -1.0, 0.0], [1.0, 1.0, 1.0]);
    let world = house(vec![crate_at(10.9), crate_at(11.5), crate_at(14.0)], vec![]);
    assert_eq!(owners(&world, ROOM), [Owner::Static(HOME, 1), Owner::Static(HOME, 2)]);
}

#[test]
fn an_indoor_box_reaches_outdoors_but_an_indoor_cylinder_does_not() {
    let world = house(
        vec![],
        vec![post([12.2, 8.0, 0.0], 0.5, 1.0), block([12.2, 12.0, 0.0], [-0.5, -0.5, 0.0], [0.5, 0.5, 1.0])],
    );
    assert_eq!(owners(&world, ROOM).len(), 2);
    assert_eq!(owners(&world, YARD), [Owner::Static(HOME, 1)]);
}

#[test]
fn the_land_rectangle_starts_from_the_first_part_alone() {
    // The second part's origin is a cell further east than any of its vertices.
    let cube = Part::solid(tree(box_faces([-1.0, -1.0, 0.0], [1.0, 1.0, 1.0])));
    let far = Part {
        frame: Frame::at(v([30.0, 0.0, 0.0])),
        ..Part::solid(tree(box_faces([-29.0, -1.0, 0.0], [-28.0, 1.0, 1.0])))
    };
    let world =
        world(yard(HOME, vec![object(Model { parts: vec![cube, far], ..Model::default() }, [10.0, 10.0, 0.0])]));
    assert_eq!([owners(&world, YARD).len(), owners(&world, HOME.cell(9)).len()], [1, 0]);
}

#[test]
fn every_corner_of_a_tilted_box_counts() {
    // Turned 45° about y, only the box's upper eastern edge is over the border at x = 24.
    let rotation = Rotation::from_quaternion([0.923_88, 0.0, 0.382_683, 0.0].map(fx));
    let model = Arc::new(Model::of_tree(0, tree(box_faces([0.0, -1.0, 0.0], [1.0, 1.0, 1.0]))));
    let world =
        world(yard(HOME, vec![StaticObject { model, frame: Frame { origin: v([22.8, 10.0, 1.0]), rotation } }]));
    assert_eq!(owners(&world, HOME.cell(9)), [Owner::Static(HOME, 0)]);
}

#[test]
fn a_cylinder_indoors_reaches_only_into_a_room_that_is_visible_from_its_own() {
    for (visible, expected) in [(vec![NEXT_ROOM.index()], vec![Owner::Static(HOME, 0)]), (vec![], vec![])] {
        let first = room(ROOM, [0.0, 0.0, 0.0], [5.0, 5.0, 3.0], &[(1, Some(NEXT_ROOM))]);
        let first = EnvCell { objects: vec![post([4.8, 2.0, 0.5], 0.5, 1.0)], visible, ..first };
        let second = room(NEXT_ROOM, [5.0, 0.0, 0.0], [10.0, 5.0, 3.0], &[(0, Some(ROOM))]);
        assert_eq!(owners(&world(indoors(vec![first, second])), NEXT_ROOM), expected);
    }
}

#[test]
fn a_cylinder_that_stands_in_for_a_setup_reaches_across_a_landblocks_border() {
    let pillar = object(Shape::Cylinder { radius: fx(2.0), height: fx(1.0) }.build().unwrap(), [191.0, 10.0, 0.0]);
    // The bounds of its part are in the digest of its landblock.
    assert_eq!(
        [pillar.model.parts[0].bounds.min, pillar.model.parts[0].bounds.max],
        [[-2.0, -2.0, 0.0], [2.0, 2.0, 1.0]].map(v)
    );
    let world = world_of(vec![(HOME, yard(HOME, vec![])), (WEST, yard(WEST, vec![pillar]))]);
    assert_eq!(owners(&world, YARD), [Owner::Static(WEST, 0)]);
}
