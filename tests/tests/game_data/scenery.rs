//! Generated scenery: where it stands, and that every tool knows of it.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use doorstep_formats::{DrawnWorld, Severity};
use doorstep_sim::{LandblockId, Rules, WorldFile, WorldSource};
use doorstep_tests::dat::*;
use doorstep_tests::sandbox::Sandbox;
use doorstep_tests::{repository, sandbox};
use serde_json::Value;

use crate::damage::problems;
use crate::{HOME_ID, assert_near, assert_says, run_east};

const SCENE: u32 = 0x1200_0001;

fn sandbox_with_woods() -> Sandbox {
    let sandbox = sandbox!();
    for name in ["client_cell_1.dat", "client_portal.dat"] {
        sandbox.write(&format!("woods/{name}"), fs::read(repository("tests/data/woods").join(name)).unwrap());
    }
    sandbox
}

/// The sample, with the Scene `entries` at the vertex (1, 1) alone.
fn planted(entries: &[SceneEntry]) -> Files {
    let mut files = sample();
    let vertex = |column, row| (grassland(u16::from((column, row) == (1, 1))), GROUND_INDEX);
    files.cell.insert(HOME | 0xFFFF, land(HOME | 0xFFFF, true, vertex));
    files.portal.insert(REGION, region_with_scenes("Dereth", |index| 2.0 * f32::from(index), &[vec![], vec![SCENE]]));
    files.portal.insert(SCENE, scene(SCENE, entries));
    files
}

/// `model` on that vertex, at (24, 24).
fn on_the_vertex(model: u32, scale: f32) -> SceneEntry {
    SceneEntry { base: at(0.0, 0.0, 0.0), scales: [scale; 2], ..SceneEntry::always(model) }
}

/// The greatest difference between two numbers or two lists of them, with the second multiplied by `sign`.
fn gap(a: &Value, b: &Value, sign: f64) -> f64 {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => a.iter().zip(b).map(|(a, b)| gap(a, b, sign)).fold(0.0, f64::max),
        _ => (a.as_f64().unwrap() - sign * b.as_f64().unwrap()).abs(),
    }
}

#[test]
fn every_object_of_the_woods_agrees_with_the_reference() {
    let (sandbox, mut expected) = (sandbox_with_woods(), BTreeMap::<_, Vec<Value>>::new());
    for line in fs::read_to_string(repository("tests/data/woods/scenery.jsonl")).unwrap().lines() {
        let object: Value = serde_json::from_str(line).unwrap();
        expected.entry(object["landblock"].as_str().unwrap().to_owned()).or_default().push(object);
    }
    assert_eq!(expected.values().map(Vec::len).sum::<usize>(), 3651);
    for (landblock, objects) in expected {
        let found = sandbox.run(&format!("info --world woods --scenery {landblock} --json")).with_status(0).json();
        let found = found["scenery"].as_array().unwrap();
        assert_eq!(found.len(), objects.len(), "{landblock}");
        for (found, object) in found.iter().zip(&objects) {
            let equal =
                ["vertex", "scene", "entry", "model", "cell", "shape", "cells"].map(|key| found[key] == object[key]);
            let off = |key: &str, sign| gap(&found[key], &object[key], sign);
            let turned = off("rotation", 1.0).min(off("rotation", -1.0));
            let near = off("origin", 1.0) < 1e-4 && off("scale", 1.0) < 1e-5 && turned < 1e-5;
            assert!(equal == [true; 7] && near, "{found}\n{object}");
        }
    }
    sandbox.run("info --world woods --check").with_status(0).saying("generated scenery  3651");
}

#[test]
fn scenery_is_solid_at_its_scale_and_absent_under_version_1() {
    let stop =
        |entry, rules| run_east(planted(&[entry]).world().under(rules), "0x10200002 [16 24 20]", 3).unwrap().origin;
    assert_near(stop(on_the_vertex(POST, 4.0), Rules::MENDED), [21.46, 24.0, 20.005], 0.08);
    assert_near(stop(on_the_vertex(CRATE, 3.0), Rules::ORIGINAL), [20.46, 24.0, 20.005], 0.08);
    assert_near(stop(on_the_vertex(BANNER, 3.0), Rules::MENDED), [28.0, 24.0, 20.005], 0.01);
    assert_near(stop(on_the_vertex(POST, 4.0), Rules::numbered(1).unwrap()), [28.0, 24.0, 20.005], 0.01);
}

#[test]
fn only_the_games_own_rules_let_a_body_into_the_edge_of_an_enlarged_rock() {
    // The crate stands 2 m east of a cell's border, and reaches 1 m over it only once it is enlarged.
    let mut files = planted(&[on_the_vertex(GATE, 3.0)]);
    let (parts, placements) = (vec![(CRATE, [1.0; 3])], vec![(0, vec![at(2.0, 12.0, 0.0)])]);
    let rock = Setup { parts, placements, sorting_sphere: Some([2.0, 12.0, 1.0, 2.0]), ..Setup::default() };
    files.portal.insert(GATE, rock.record(GATE));
    let stop = |rules| run_east(files.world().under(rules), "0x10200002 [16 36 20]", 3).unwrap().origin;
    assert_near(stop(Rules::MENDED), [22.46, 36.0, 20.005], 0.08);
    assert!(stop(Rules::ORIGINAL).x.to_f64() > 23.3, "{}", stop(Rules::ORIGINAL));
}

#[test]
fn the_parts_of_scenery_grow_where_they_are() {
    let mut files = planted(&[on_the_vertex(GATE, 2.0)]);
    let (parts, placements) = (vec![(CRATE, [1.0; 3])], vec![(0, vec![at(5.0, 0.0, 0.0)])]);
    files.portal.insert(
        GATE,
        Setup { parts, placements, sorting_sphere: Some([5.0, 0.0, 1.0, 2.0]), ..Setup::default() }.record(GATE),
    );
    assert_near(run_east(files.world(), "0x1020000A [25 25 20]", 3).unwrap().origin, [26.46, 25.0, 20.005], 0.08);
}

#[test]
fn an_entry_that_cannot_be_placed_is_noted_and_a_damaged_scene_spoils_the_cells_at_its_vertex() {
    let entries = [
        on_the_vertex(0x0100_0999, 1.0),
        on_the_vertex(POST, 5000.0),
        on_the_vertex(POST, 0.0),
        on_the_vertex(POST, 1.0),
    ];
    let mut files = planted(&entries);
    let landblock = files.world().landblock(HOME_ID).unwrap();
    assert_eq!(Vec::from_iter(landblock.scenery().map(|(_, scenery)| scenery.entry)), [3]);
    assert_eq!(Vec::from_iter(problems(&files.world()).into_iter().map(|(severity, _)| severity)), [Severity::Note; 2]);

    files.portal.get_mut(&SCENE).unwrap().truncate(100);
    let faults = files.world().landblock(HOME_ID).unwrap().contents().faults.clone();
    assert_eq!(Vec::from_iter(faults.iter().map(|fault| fault.cell.unwrap().index())), [1, 2, 9, 10]);
    assert_says(&faults[0].message, &["record 0x12000001", "it counts 4 entries"]);
}

#[test]
fn the_digest_covers_scenery() {
    let digest =
        |scale| planted(&[on_the_vertex(POST, scale)]).world().landblock(HOME_ID).unwrap().digest_under(Rules::MENDED);
    assert_ne!(digest(1.0), digest(1.001));
}

#[test]
fn a_world_file_keeps_the_scenery_of_its_base_and_its_looks() {
    let base: Arc<dyn DrawnWorld> = Arc::new(planted(&[on_the_vertex(POST, 2.0)]).world());
    let text = "version = 1\nbase = \"base\"\n[[prop]]\nat = \"0x10200001 [5 5 20]\"\nbox = [1, 1, 1]\n";
    let world = WorldFile::parse_under("over", text, Rules::MENDED, |_| Ok::<_, String>(base)).unwrap();
    let landblock = world.landblock(HOME_ID).unwrap();
    assert_eq!(Vec::from_iter(world.appearance(&landblock).scenery_models.into_keys()), [POST]);
    assert_near(run_east(world, "0x10200002 [16 24 20]", 3).unwrap().origin, [22.46, 24.0, 20.005], 0.08);
}

#[test]
fn a_walk_into_a_tree_is_replayed_explained_probed_plotted_and_exported() {
    let sandbox = sandbox_with_woods();
    let script = fs::read_to_string(repository("recordings/woods.walk")).unwrap();
    sandbox.write("a.walk", script.replace("../tests/data/woods", "woods"));
    let ticks = sandbox.run("run a.walk --record a.rec --json").with_status(0).json()["ticks"].clone();
    sandbox.run("replay a.rec --check").with_status(0);
    sandbox.run("replay a.rec --probe building").with_status(0).saying("object=object:0x80C3/53 poly=n/a");
    sandbox.run(&format!("explain a.rec --tick {ticks}")).saying("scenery object 0x80C3/53 (model 0x02000006");
    sandbox.run("plot a.rec -o a.svg").with_status(0);
    assert!(sandbox.read("a.svg").contains("<circle class=\"object\""));

    sandbox.run("shrink a.rec --keep blocked --with-world -o b.walk").with_status(0);
    assert!(sandbox.read("b.toml").contains("scenery = ["));
    fs::remove_dir_all(sandbox.path("woods")).unwrap();
    sandbox.run("run b.walk").with_status(0);
}

#[test]
fn a_ray_stops_at_a_rock_and_names_it() {
    let sandbox = sandbox!();
    planted(&[on_the_vertex(CRATE, 2.0)]).save(sandbox.folder()).unwrap();
    let mut pick = sandbox.command("pick --world . --toward 24 24 21.5 --at");
    let said = doorstep_tests::sandbox::Said::by(pick.arg("0x10200002 [16 24 20]")).with_status(0);
    assert_says(said.out, &["6.000 m away", "scenery object 0x1020/4 (model 0x01000001, entry 0 of Scene 0x12000001"]);
}

#[test]
fn the_landblock_to_list_is_named_in_any_usual_way() {
    let sandbox = sandbox_with_woods();
    let id = LandblockId(0x7EC1);
    for name in ["0x7EC1", "7ec1", "0x7EC1FFFF", "0x7EC1002A"] {
        sandbox.run(&format!("info --world woods --scenery {name}")).with_status(0).saying(&format!("object:{id}/0 "));
    }
    sandbox.run("info --world woods --scenery 0x1234").with_status(2).saying("has no landblock 0x1234");
    sandbox.run("info --world woods --scenery Holtburg").with_status(2).saying("give a landblock such as 0xA9B4");
}
