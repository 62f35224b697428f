//! Worlds of an embedder's own polygons.

use std::sync::Arc;

use doorstep_sim::audit::Watch;
use doorstep_sim::replay::{Driver, Opening};
use doorstep_sim::{BodySpec, CellId, Fx, InputFrame, LandblockBuilder, LandblockId, MemoryWorld, Start, Vec3};

const ID: LandblockId = LandblockId(0x1020);

/// The faces of a box, facing inward: south, north, west, east, floor and ceiling.
fn inside([west, south, low]: [i32; 3], [east, north, high]: [i32; 3]) -> Vec<Vec<Vec3>> {
    let faces = [
        [[west, south, low], [west, south, high], [east, south, high], [east, south, low]],
        [[west, north, low], [east, north, low], [east, north, high], [west, north, high]],
        [[west, south, low], [west, north, low], [west, north, high], [west, south, high]],
        [[east, south, low], [east, south, high], [east, north, high], [east, north, low]],
        [[west, south, low], [east, south, low], [east, north, low], [west, north, low]],
        [[west, south, high], [west, north, high], [east, north, high], [east, south, high]],
    ];
    faces.map(|face| face.map(|[x, y, z]| Vec3::int(x, y, z)).to_vec()).to_vec()
}

fn outside(min: [i32; 3], max: [i32; 3]) -> Vec<Vec<Vec3>> {
    inside(min, max).into_iter().map(|face| face.into_iter().rev().collect()).collect()
}

#[test]
fn a_body_walks_from_the_terrain_through_two_rooms_up_to_their_furniture() {
    let mut builder = LandblockBuilder::new(ID);
    builder.terrain([Fx::ZERO; 81], [false; 81]).unwrap();
    let (porch, hall) = (inside([58, 56, 0], [62, 60, 3]), inside([58, 60, 0], [62, 66, 3]));
    builder.room(0x100, &porch[2..], &[(porch[0].clone(), None), (porch[1].clone(), Some(0x101))]).unwrap();
    builder.room(0x101, &hall[1..], &[(hall[0].clone(), Some(0x100))]).unwrap();
    builder.furniture(0x101, &outside([59, 64, 0], [61, 65, 2])).unwrap();
    builder.building(&outside([58, 56, 0], [62, 66, 3])[1..4], &[0x100, 0x101]).unwrap();
    let world = Arc::new(MemoryWorld::from_iter([builder.build().unwrap()]));

    let start = Start::Spawn("0x10200013 [60 52 0]".parse().unwrap());
    let mut driver = Driver::new(world.clone(), &Opening::solo(BodySpec::default(), start)).unwrap();
    let (mut watch, mut cells) = (Watch::new(world), Vec::new());
    driver.begin(&mut [&mut watch]).unwrap();
    for _ in 0..120 {
        let run = InputFrame { forward: InputFrame::FULL, run: true, ..InputFrame::IDLE };
        driver.step(&[run], &mut [&mut watch]).unwrap();
        cells.push(driver.state().players[0].body.position.cell);
    }
    cells.dedup();
    assert_eq!(cells, [0x1020_0013, 0x1020_0100, 0x1020_0101].map(CellId));
    let y = driver.state().players[0].body.position.origin.y.to_f64();
    assert!((63.35..63.53).contains(&y), "{y}");
    assert_eq!(watch.finish().unwrap(), None);
}

#[test]
fn mistakes_are_named_with_their_place() {
    let mut builder = LandblockBuilder::new(ID);
    let (room, solid) = (inside([1, 1, 0], [5, 5, 3]), outside([1, 1, 0], [5, 5, 3]));
    builder.room(0x100, &room[1..], &[(room[0].clone(), Some(0x105))]).unwrap();
    builder.building(&solid, &[]).unwrap();
    for (result, message) in [
        (builder.terrain([Fx::MAX; 81], [false; 81]), "terrain: height 0 is beyond"),
        (builder.object(&[]), "object 0: it has no faces"),
        (builder.object(&[vec![Vec3::ZERO; 3]]), "object 0, face 0: the polygon has no area"),
        (builder.object(&[vec![Vec3::splat(Fx::MAX); 3]]), "object 0, face 0: a vertex lies beyond"),
        (builder.object(&outside([-9, 1, 0], [-5, 5, 3])), "object 0: its middle is outside"),
        (builder.room(0x100, &room, &[]), "room 0x0100: the index must be"),
        (builder.room(0x40, &room, &[]), "room 0x0040: the index must be"),
        (builder.room(0x101, &[], &[]), "room 0x0101: it must have 4 to 256"),
        (builder.room(0x101, &solid, &[]), "room 0x0101: face 0 faces outward"),
        (builder.furniture(0x101, &solid), "furniture of room 0x0101: add the room first"),
        (builder.building(&solid, &[]), "building 1: another building"),
        (builder.building(&outside([31, 1, 0], [35, 5, 3]), &[0x101]), "building 1: add room 0x0101 first"),
        (builder.build().map(drop), "room 0x0100: it opens into room 0x0105"),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.starts_with(&format!("landblock 0x1020: {message}")), "{error}");
    }
}
