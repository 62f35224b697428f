//! Where objects come to stand, and how runs find their content again.

use std::sync::Arc;

use doorstep_formats::content::{ContentPaths, ContentWorld};
use doorstep_formats::{Opener, WorldOrigin};
use doorstep_sim::{ObjectId, Rules, WorldSource};
use doorstep_tests::town_folder;
use serde_json::Value;

use crate::*;

#[test]
fn every_instance_of_the_town_pack_spawns_where_the_reference_has_it() {
    let (opener, path) = (Opener::default(), town_folder().display().to_string());
    let paths =
        ContentPaths { stock: Vec::new(), own: vec![repository("tests/data/town-pack/sql").display().to_string()] };
    let town = opener.open(&WorldOrigin::Dat { path }, Rules::ORIGINAL).unwrap();
    let world = ContentWorld::new(town, Arc::new(opener.read_content(&paths).unwrap()));
    let expected: Value = serde_json::from_str(&read("tests/data/town-pack/expected.json")).unwrap();
    let is_at = |at: &doorstep_sim::Position, wanted: &Value, reach: f64| {
        let is_near = |(axis, part): (usize, f64)| (part - wanted["pos"][axis].as_f64().unwrap()).abs() < reach;
        assert!(
            at.cell.to_string() == wanted["cell"] && at.origin.to_f64().into_iter().enumerate().all(is_near),
            "{at} {wanted}"
        );
    };
    let landblocks: Vec<_> = world.content().landblocks().into_iter().filter_map(|id| world.landblock(id)).collect();
    for wanted in expected["instances"].as_array().unwrap().iter().filter(|it| it["wcid"] != 10762) {
        let id = ObjectId(u32::from_str_radix(&wanted["guid"].as_str().unwrap()[2..], 16).unwrap());
        let first = landblocks.iter().find(|it| it.id() == world.homes().of(id)).unwrap().first_object(id);
        assert_eq!(first.is_some(), wanted["spawns"], "{wanted}");
        let Some(first) = first else { continue };
        is_at(&first.object.body.position, wanted, 0.011);
        let destination = first.mechanism.as_ref().unwrap().destination;
        assert_eq!(destination.is_some(), wanted["lands"].is_object(), "{wanted}");
        destination.iter().for_each(|at| is_at(at, &wanted["lands"], 0.011));
    }
}

#[test]
fn a_creature_falls_and_a_solid_one_pushes_the_next_aside_but_an_ethereal_one_does_not() {
    let ghost = weenie(2, 10, "Ghost") + &property(2, "bool", 13, "True");
    let rows = [(0x10, 1, "5, 2, 1.1"), (0x11, 2, "5, 8, 0.005"), (0x12, 3, "5.2, 8, 0.005")];
    let rows = rows.map(|(guid, weenie, at)| instance(0x7020_0000 + guid, weenie, &format!("0x02000100, {at}"), false));
    let small = weenie(1, 10, "Imp") + &property(1, "float", 39, "0.5");
    let sandbox = crypt(&(small + &ghost + &weenie(3, 10, "Twin") + &rows.concat()));
    walk(&sandbox, "goto 5 2.8\nexpect near \"Imp\" within 0.85").with_status(0);
    let said = sandbox.run("lint --world crypt.toml --content sql").with_status(0);
    assert_eq!(said.out.matches("[pushed]").count(), 1);
    said.saying("\"Twin\" 0x70200012 overlaps an object that spawned before it");
}

#[test]
fn a_guid_need_not_name_its_landblock() {
    let sandbox = crypt(&instance(7, 800_004, "0x02000100, 2.5, 5, 0.005", false));
    walk(&sandbox, "select 0x00000007\nuse\nexpect holding 0x00000007").with_status(0);
}

#[test]
fn a_recording_remembers_its_content_with_no_path_of_the_machine_and_notices_a_change() {
    let sandbox = crypt("");
    sandbox.write("test.walk", "spawn 0x02000100 [8 2.5 0.005]\nselect \"Sexton's Key\"\nuse\ngoto 9.4 5\nselect \"Chapel Door\"\nuse\nwait 20");
    let content = sandbox.path("sql").display().to_string();
    sandbox.run(&format!("run test.walk --world crypt.toml --content {content} --record a.rec --full")).with_status(0);
    let bytes = fs::read(sandbox.path("a.rec")).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains(&*sandbox.folder().to_string_lossy()));
    let hash = sandbox.run("replay a.rec --json").with_status(0).json()["recordings"][0]["hash"].clone();

    sandbox.run("script a.rec -o again.walk").with_status(0);
    assert!(sandbox.read("again.walk").contains("content ./sql\n"));
    assert_eq!(sandbox.run("run again.walk --json").with_status(0).json()["hash"], hash);
    // From the middle of the run, the door is unlocked and its clock is running.
    let ticks = sandbox.run("replay a.rec --json").json()["recordings"][0]["ticks"].as_u64().unwrap();
    sandbox.run(&format!("script a.rec --ticks {}..{ticks} -o end.walk", ticks - 5)).with_status(0);
    sandbox
        .write("end.walk", sandbox.read("end.walk") + "expect open 0x70200001\nwait until closed 0x70200001 limit 890");
    assert!(sandbox.read("end.walk").contains(" unlocked uses 0"));
    sandbox.run("run end.walk").with_status(0);

    sandbox.edit("sql/1 weenies.sql", "13, 'chapel'", "13, 'other'");
    sandbox.run("replay a.rec").with_status(2).saying("recorded in another world");
}

#[test]
fn a_file_that_is_left_out_of_a_run_is_warned_of() {
    walk(&crypt("INSERT oops"), "wait 1").with_status(0).saying("3 more.sql: line 1: expected");
}
