//! What is derived from a file that has no mistake.

use std::sync::Arc;

use doorstep_formats::{DrawnWorld, decode_text};
use doorstep_sim::{Fx, LandblockId, Owner, Rules, Vec3, WorldFile, WorldSource};
use doorstep_tests::town;

use crate::{World, sample, walk, world};

const SAMPLE: &str = "tests/data/worlds/version-1.toml";
const HOME: LandblockId = LandblockId(0xA9B4);

fn digests(world: &World) -> Vec<u64> {
    let digest = |id| world.landblock(id).unwrap().digest_under(Rules::numbered(1).unwrap());
    world.landblock_ids().unwrap().into_iter().map(digest).collect()
}

/// If this fails, old recordings no longer replay. Put the change behind a new switch of the rules instead.
#[test]
fn version_1_derives_what_it_always_did() {
    let file = WorldFile::parse_under(SAMPLE, &sample(SAMPLE), Rules::numbered(1).unwrap(), |_| Err("it has no base"));
    let digests = digests(&(Arc::new(file.unwrap()) as World));
    let folded = digests.iter().fold(0_u64, |all, digest| all.rotate_left(7) ^ digest);
    assert_eq!((digests.len(), format!("{folded:016x}").as_str()), (25, "2adee1981b523493"));
}

#[test]
fn the_ways_that_people_save_and_spell_read_alike() {
    let clean = sample(SAMPLE);
    let windows = format!("\u{FEFF}{}", clean.replace('\n', "\r\n\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let respelt = clean.replace("colour", "Color").replace("floor_opening", "Floor-Opening").replace("north", "NORTH");
    for text in [decode_text("f", &utf16).unwrap(), respelt, clean.replace("[[room]]", "[room]")] {
        assert_eq!(digests(&world(&text)), digests(&world(&clean)));
    }
}

#[test]
fn the_examples_in_the_manual_load() {
    let page = sample("docs/worlds.md");
    let examples: Vec<_> = page.split("```toml").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 4);
    for example in examples {
        let no_game_here =
            |_: &str| doorstep_io::worlds::open(doorstep_tests::town_folder().to_str(), None).map(|town| town.source);
        WorldFile::parse_under("example", example, Rules::MENDED, no_game_here)
            .unwrap_or_else(|error| panic!("{error}\n{example}"));
    }
}

#[test]
fn rooms_that_meet_only_in_decimal_still_meet() {
    let dungeon = world(
        "room = [{ x = [0, 4], y = [0, 4], floor = 0.1, height = 2.2 }, { x = [0, 4], y = [0, 4], floor = 2.3 }]
         floor_opening = [{ x = [0, 2], y = [0, 2] }]",
    );
    let landblock = dungeon.landblock(HOME).unwrap();
    assert_eq!(landblock.contents().cells.len(), 2);
    assert!(landblock.terrain().is_none() && !landblock.has_way_out());
    walk(&dungeon, "spawn 0xA9B40101 [1 1 2.4]\nwait until grounded\nexpect cell 0xA9B40100 and z 0.105");
}

#[test]
fn a_doorway_is_a_cell_of_four_polygons_with_a_portal_each_way() {
    let hut = world("[[building]]\nat = [60, 60]\nroom = [{ x = [-3, 3], y = [-2, 2] }]\ndoorway = [{ at = [0, 2] }]");
    let landblock = hut.landblock(HOME).unwrap();
    let doorway = landblock.cell(0x101).unwrap();
    assert_eq!(doorway.shape.tree.as_ref().unwrap().polygons().len(), 4);
    assert_eq!(doorway.portals.iter().map(|portal| portal.to).collect::<Vec<_>>(), [Some(0x100), None]);
    assert_eq!((&doorway.visible[..], doorway.seen_outside), (&[0x100][..], true));
    assert_eq!(doorway.frame.origin.z, Fx::lit("0.02"));
    let way_in = landblock.contents().buildings[0].portals[0];
    assert_eq!((way_in.cell, way_in.portal), (0x101, 1));
}

#[test]
fn every_polygon_of_a_cell_faces_into_it() {
    for (world, id) in [(world(&sample(SAMPLE)), LandblockId(0x8080)), (crate::THE_VILLAGE.clone(), HOME)] {
        for cell in &world.landblock(id).unwrap().contents().cells {
            for polygon in cell.shape.tree.as_ref().unwrap().polygons() {
                let sum = polygon.vertices().iter().fold(Vec3::ZERO, |sum, &vertex| sum + vertex);
                let in_front = sum / polygon.vertices().len() as i32 + polygon.plane().normal / 200;
                assert!(cell.shape.volume.contains(in_front), "polygon {} of {}", polygon.id(), cell.id);
            }
        }
    }
}

#[test]
fn doors_windows_and_props_are_as_solid_as_they_say() {
    let yard = world(
        "prop = [{ at = [20, 20], box = [2, 2, 2] }, { at = [30, 20], cylinder = [1, 2] }, { at = [40, 20], sphere = 1 },
                 { at = [45, 20], box = [2, 2, 2], solid = false }]
         [[building]]
         at = [60, 60]
         room = [{ x = [-4, 4], y = [0, 4] }]
         doorway = [{ at = [0, 0], door = 'Door' }]
         window = [{ at = [-2.5, 0], width = 1.5, height = 2.5, sill = 0, glazed = true }]",
    );
    for (x, stops_at) in [("20", "18.52"), ("30", "18.52"), ("40", "18.56"), ("45", "25")] {
        walk(&yard, &format!("spawn 0xA9B40001 [{x} 17 0]\ngoto {x} 25\nexpect y {stops_at} within 0.09"));
    }
    walk(&yard, "spawn 0xA9B40013 [57.5 58 0]\ngoto 57.5 62\nexpect outdoors and y 59.22 within 0.09");
    walk(
        &yard,
        "spawn 0xA9B40013 [60 58 0]\ngoto 60 62\nexpect outdoors\nselect Door\nuse\ngoto 60 62\nexpect indoors",
    );
}

#[test]
fn neither_rim_lets_a_body_out() {
    for rim in ["sea", "cliff"] {
        let island = world(&format!("terrain = {{ rim = '{rim}' }}"));
        for heading in [270, 225] {
            let leap = "hold forward 10\njump 1\nhold forward 90\n".repeat(3);
            let script =
                format!("spawn 0xA9B4000A [30 30 0] heading {heading}\nalways x above 0 and y above 0\nrun 4\n");
            walk(&island, &format!("{script}{leap}stop\ngoto 40 40\nexpect near 40 40 and grounded"));
        }
    }
}

#[test]
fn things_stand_on_a_base_world_in_the_cells_that_hold_them() {
    let text = "base = 'town'
        character = [{ name = 'Guest', at = [57.435, 182.83] }]
        prop = [{ at = '0xA9B40018 [57.435 187 94]', box = [3, 0.5, 2] }]";
    let base = doorstep_io::worlds::open(Some("tests/data/town"), Some(&doorstep_tests::repository(""))).unwrap();
    let file = WorldFile::parse_under("over.toml", text, Rules::MENDED, |_| Ok::<_, String>(base.source));
    let drawn = Arc::new(file.unwrap());
    let over: World = drawn.clone();
    assert_eq!(over.landblock_ids(), town().landblock_ids());
    let landblock = over.landblock(HOME).unwrap();
    assert_eq!(landblock.contents().first_objects[0].object.cell(), HOME.cell(0x101));
    let to_the_cottage = "spawn 0xA9B40018 [57.435 188.83 94]\ngoto 57.435 184\n";
    walk(&town(), &format!("{to_the_cottage}expect indoors"));
    walk(&over, &format!("{to_the_cottage}expect y 187.73 within 0.09"));
    // The added prop moves the numbers of the base's indoor objects, and their meshes must move with them.
    for piece in drawn.appearance(&landblock).pieces.iter().filter(|piece| matches!(piece.owner, Owner::Static(..))) {
        assert!(landblock.solid(piece.owner).is_none_or(|solid| solid.home == piece.home), "{}", piece.owner);
    }
}

#[test]
fn a_room_is_drawn_in_its_colours_and_they_do_not_bear_on_the_physics() {
    let [red, blue] =
        ["#ff0000", "#0000ff"].map(|colour| format!("[room]\nx = [0, 4]\ny = [0, 4]\ncolour = '{colour}'"));
    assert_eq!(digests(&world(&red)), digests(&world(&blue)));
    let red = WorldFile::parse("red.toml", &red).unwrap();
    let surfaces = &red.appearance(&red.landblock(HOME).unwrap()).pieces[0].surfaces;
    assert!(surfaces.contains(&doorstep_formats::Surface::Plain([255, 0, 0, 255])));
}

#[test]
fn a_fixture_is_solid_wherever_it_reaches() {
    let yard = world(
        "block = [{ x = [61, 63], y = [62, 62.5], z = [0, 2] }]
         [[building]]
         at = [60, 60]
         room = [{ x = [-4, 4], y = [0, 4] }]
         block = [{ x = [-8, -2], y = [2, 2.5], z = [0, 2] }]",
    );
    for (cell, x) in [("0xA9B40013", 54), ("0xA9B40100", 57), ("0xA9B40100", 62)] {
        walk(&yard, &format!("spawn {cell} [{x} 60.6 0.02]\ngoto {x} 63.5\nexpect blocked and y 61.52 within 0.09"));
    }
}

#[test]
fn land_is_dry_right_up_to_the_sea() {
    walk(&world("version = 1"), "spawn 0xA9B40001 [3 3 0]\ngoto -3 3\nexpect blocked and z 0.005 within 0.001");
}
