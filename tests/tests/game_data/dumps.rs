//! Folders of cell dumps, on a corridor of the tests' own making.

use doorstep_sim::{CellId, Dumps, LandblockId, LoadError, MemoryWorld, Owner, WorldSource};
use doorstep_tests::dat::{Face, corridor, cuboid};
use serde_json::{Value, json};

use crate::{assert_near, assert_says, run_east};

pub type Folder = Vec<(&'static str, Value)>;

fn polygons<'f>(faces: impl IntoIterator<Item = &'f Face>) -> Value {
    let polygon = |(id, face): (usize, &Face)| {
        let vertices: Vec<_> = face.corners.iter().map(|[x, y, z]| json!({ "X": x, "Y": y, "Z": z })).collect();
        json!({ "Id": id, "NumPoints": vertices.len(), "SidesType": 0, "Vertices": vertices })
    };
    faces.into_iter().enumerate().map(polygon).collect()
}

/// A 10 m cell, open at both ends, whose own +x is turned to `axis`.
fn cell(id: u32, axis: [i32; 2], x: i32, beyond: [u16; 2]) -> Value {
    let mut faces = corridor().remove(0).1;
    faces[1] = faces[1].clone().reversed();
    let rows = [[axis[0], axis[1], 0, 0], [-axis[1], axis[0], 0, 0], [0, 0, 1, 0], [x, 60, 20, 1]];
    let matrix = (0..16).map(|at| (format!("M{}{}", at / 4 + 1, at % 4 + 1), rows[at / 4][at % 4]));
    json!({
        "CellId": id,
        "WorldTransform": matrix.collect::<Value>(),
        "ResolvedPolygons": polygons(&faces[2..]),
        "PortalPolygons": polygons(&faces),
        "Portals": [
            { "OtherCellId": beyond[0], "PolygonId": 0, "Flags": 3 },
            { "OtherCellId": beyond[1], "PolygonId": 1, "Flags": 1 },
        ],
        "VisibleCellIds": [0x1020_0100, 0x1020_0101, 0x1020_0102],
    })
}

/// Two cells from x = 50 to 70 whose neighbour is absent, a ramp of 1 in 2 from x = 62 to 66, and a slab outdoors.
pub fn folder() -> Folder {
    let ramp = json!({ "owner": "0x10200101", "vertices": [[62, 59, 20], [66, 59, 22], [66, 61, 22], [62, 61, 20]] });
    let slab = json!({ "gfxobj": "0x01000001", "origin": [100, 100, 5], "yaw_degrees": 90 });
    vec![
        ("0x10200100.json", cell(0x1020_0100, [1, 0], 55, [0xFFFF, 0x101])),
        ("0X10200101.JSON", cell(0x1020_0101, [-1, 0], 65, [0x102, 0x100])),
        (
            "0x01000001.gfxobj.json",
            json!({ "GfxObjId": 0x0100_0001, "ResolvedPolygons": polygons(&cuboid([0.0; 3], [20.0, 8.0, 1.0])) }),
        ),
        ("objects.json", json!({ "placements": [slab], "surfaces": [ramp] })),
        ("routes.json", json!({ "routes": [] })),
    ]
}

fn world(folder: &Folder) -> Result<MemoryWorld, LoadError> {
    let mut dumps = Dumps::default();
    folder.iter().try_for_each(|(name, value)| dumps.add(&format!("here/{name}"), &format!("{value:#}")))?;
    dumps.finish("here")
}

#[test]
fn a_body_crosses_portals_and_stops_where_the_cells_end() {
    let end = run_east(world(&folder()).unwrap(), "0x10200100 [52 57 20]", 6).unwrap();
    assert_eq!(end.cell, CellId(0x1020_0101));
    assert_near(end.origin, [69.9, 57.0, 20.005], 0.15);
}

#[test]
fn a_surface_is_an_object_of_its_owner() {
    let end = run_east(world(&folder()).unwrap(), "0x10200101 [61 60 20]", 1).unwrap();
    assert!((1.0..1.7).contains(&(end.origin.z.to_f64() - 20.0)), "{end}");
}

#[test]
fn a_placement_turns_anticlockwise() {
    let landblock = world(&folder()).unwrap().landblock(LandblockId(0x1020)).unwrap();
    let slab = landblock.solid(Owner::Static(landblock.id(), 0)).unwrap();
    assert_near(slab.bounds.min, [92.0, 100.0, 5.0], 0.001);
    assert_near(slab.bounds.max, [100.0, 120.0, 6.0], 0.001);
}

#[test]
fn a_cell_turns_as_its_matrix_says() {
    let turned = world(&vec![("a.json", cell(0x1020_0100, [0, 1], 55, [0xFFFF; 2]))]).unwrap();
    let frame = turned.landblock(LandblockId(0x1020)).unwrap().contents().cells[0].frame;
    assert_near(frame.to_parent(doorstep_sim::Vec3::int(2, 1, 0)), [54.0, 62.0, 20.0], 0.0);
}

#[test]
fn a_building_that_is_measured_from_another_landblock_is_moved_into_its_own() {
    let cells = vec![
        ("a.json", cell(0x1020_0100, [1, 0], 55 - 384, [0xFFFF, 0x101])),
        ("b.json", cell(0x1020_0101, [-1, 0], 65 - 384, [0x102, 0x100])),
    ];
    assert_eq!(run_east(world(&cells).unwrap(), "0x10200100 [52 57 20]", 3).unwrap().cell, CellId(0x1020_0101));
}

#[test]
fn a_world_may_have_no_cells() {
    let mut folder = folder().split_off(2);
    let floor = json!({ "owner": "0x1020003A", "vertices": [[180, 20, 3], [200, 20, 3], [200, 40, 3], [180, 40, 3]] });
    folder[1].1["surfaces"] = json!([floor]);
    let world = world(&folder).unwrap();
    assert_eq!(world.landblock(LandblockId(0x1020)).unwrap().solids()[1].home, CellId(0x1020_003A));
    let end = run_east(world.clone(), &world.start().unwrap().to_string(), 2).unwrap();
    assert_eq!(end.cell, CellId(0x1120_0002));
    assert_near(end.origin, [6.0, 30.0, 3.005], 0.01);
}

#[test]
fn mistakes_are_named_by_file_and_field() {
    for (file, pointer, value, said) in [
        (0, "/CellId", json!(0x1020_0001), "`CellId`: 0x10200001 is not an indoor cell"),
        (1, "/CellId", json!(0x1020_0100), "it has the same id as here/0x10200100.json"),
        (0, "/WorldTransform/M11", json!(2), "scales, shears or mirrors"),
        (0, "/WorldTransform/M33", json!(-1), "scales, shears or mirrors"),
        (0, "/ResolvedPolygons/2/Vertices/1/Y", json!(1e7), "`ResolvedPolygons[2].Vertices[1]`: 10000000.0 is not"),
        (0, "/ResolvedPolygons/0/NumPoints", json!(5), "`NumPoints` is 5, but it has 4"),
        (0, "/Portals/1/PolygonId", json!(77), "`Portals[1]`: its polygon 77 is not among"),
        (2, "/ResolvedPolygons", json!(null), "`ResolvedPolygons` is missing"),
        (3, "/placements/0/gfxobj", json!("0x01000002"), "0x01000002.gfxobj.json is missing"),
        (3, "/placements/0", json!({ "gfxobj": 1, "origin": [0, 0, 0], "yaw": 9 }), "the key `yaw` is unknown"),
        (3, "/surfaces/0/owner", json!("0x10200102"), "its cell 0x10200102 has no dump"),
        (3, "/surfaces/0/vertices/0/2", json!(21), "flat, convex"),
    ] {
        let mut folder = folder();
        *folder[file].1.pointer_mut(pointer).unwrap() = value;
        assert_says(world(&folder).unwrap_err(), &[&format!("here/{}: ", folder[file].0), said]);
    }
    assert_says(Dumps::default().add("0x10200100.json", "{\n\"CellId\": ").unwrap_err(), &["line 2, column 10"]);
    assert_says(world(&Vec::new()).unwrap_err(), &["here: it holds no world"]);
}
