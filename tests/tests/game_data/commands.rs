//! `resolve`, `info` and `--world`, as a user meets them.

use std::fs;

use doorstep_formats::DatFile;
use doorstep_sim::Vec3;
use doorstep_tests::dat::*;
use doorstep_tests::sandbox::{Said, Sandbox};
use serde_json::{Value, json};

use crate::{assert_near, assert_says};

fn saved(files: &Files) -> Sandbox {
    let sandbox = doorstep_tests::sandbox!();
    files.save(sandbox.folder()).unwrap();
    sandbox
}

/// A folder with the corridor's dumps in `dumps`, saved as PowerShell would, and beside it a capture.
fn with_capture(records: &[Value]) -> Sandbox {
    let sandbox = doorstep_tests::sandbox!();
    fs::create_dir(sandbox.path("dumps")).unwrap();
    for (name, value) in crate::dumps::folder() {
        let text = format!("\u{FEFF}{value:#}").replace('\n', "\r\n");
        fs::write(sandbox.path("dumps").join(name), Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)))
            .unwrap();
    }
    fs::write(sandbox.path("dumps/._0x10200100.json"), [0, 5, 0x16, 7]).unwrap();
    fs::write(sandbox.path("log.jsonl"), records.iter().map(|record| format!("{record}\n")).collect::<String>())
        .unwrap();
    sandbox
}

/// A body of radius 0.5 that rests on the corridor's ramp at x = 63, and wants to go `ahead` to the east. Its client
/// says that it stayed where it was.
fn logged(tick: u32, ahead: f64, velocity: f64, has_plane: bool) -> Value {
    let (root, xyz) = (5_f64.sqrt(), |x, y, z| json!({ "x": x, "y": y, "z": z }));
    let feet = |x| xyz(x, 60.0, 20.0 + root / 4.0);
    json!({
        "tick": tick,
        "input": {
            "currentPos": feet(63.0), "targetPos": feet(63.0 + ahead), "cellId": 0x1020_0101, "isOnGround": true,
            "sphereRadius": 0.5, "sphereHeight": 1.5, "stepUpHeight": 0.6, "stepDownHeight": 1.5, "moverFlags": 768,
        },
        "bodyBefore": {
            "position": feet(63.0 + ahead), "velocity": xyz(velocity, 0.0, 0.0), "state": 1040, "transientState": 131,
            "contactPlaneValid": has_plane, "contactPlane": { "normal": xyz(-1.0 / root, 0.0, 2.0 / root), "d": 22.0 / root },
        },
        "result": { "position": feet(63.0), "cellId": 0x1020_0101, "isOnGround": true, "collisionNormalValid": false },
    })
}

fn position(body: &Value) -> Vec3 {
    Vec3::from_f64([0, 1, 2].map(|axis| body["pos"][axis].as_f64().unwrap())).unwrap()
}

#[test]
fn the_first_captured_query_that_disagrees_is_reported() {
    // On the ground without a plane, with a pace that points off the slope, and then twice going up.
    let records = [
        logged(5, 0.0, 0.0, false),
        logged(6, 0.0, -12.0, true),
        logged(7, 0.4, 12.0, true),
        logged(8, 0.4, 12.0, false),
    ];
    let ran = with_capture(&records).run("resolve log.jsonl --world dumps");
    let results = ran.json_lines();
    assert_eq!(
        Value::from_iter(results.iter().map(|result| result["agrees"].clone())),
        json!([true, true, false, false])
    );
    assert_eq!(
        (ran.status, &results[2]["differences"], &results[2]["captured"]["pos"][0]),
        (1, &json!(["pos"]), &json!(63.0))
    );
    assert_says(ran.err, &["log.jsonl: line 3: query 7 is the first to disagree", "2 of 4 captured queries agree"]);
    results[2..].iter().for_each(|result| assert_near(position(result), [63.32, 60.0, 20.719], 0.001));
    assert_eq!(with_capture(&records[..2]).run("resolve log.jsonl --world dumps").status, 0);
}

#[test]
fn a_query_becomes_a_script_whose_first_tick_is_that_move() {
    let sandbox = with_capture(&[logged(5, 0.0, 0.0, false), logged(7, 0.1, 3.0, false)]);
    let run = |words| sandbox.run(words);
    assert_eq!(run("resolve log.jsonl --world dumps --script 7 -o walks/seven.walk").status, 0);
    let (ticks, resolved) =
        (run("trace walks/seven.walk").json_lines(), run("resolve log.jsonl --world dumps").json_lines());
    assert_near(position(&ticks[1]["bodies"][0]), position(&resolved[1]).to_f64(), 0.000_01);
    assert_near(position(&ticks[30]["bodies"][0]), [65.4, 60.0, 21.759], 0.001);
    assert_says(run("resolve log.jsonl --world dumps --script 7 -o walks/seven.walk").err, &["exists already"]);
    assert_says(run("resolve log.jsonl --world dumps --script 9").err, &["no query has the id 9"]);
}

#[test]
fn dat_files_are_found_in_any_letter_case_and_by_the_variable() {
    let sandbox = saved(&sample());
    let (path, capitals) = (sandbox.folder(), sandbox.path("Client_Portal.DAT"));
    fs::rename(path.join(DatFile::Portal.name()), &capitals).unwrap();
    let ran = Said::by(sandbox.command("info --world game --json").env("ACDREAM_DAT_DIR", path));
    let facts = &ran.json_lines()[0];
    assert_eq!((&facts["landblocks"], &facts["files"][1]["records"]["Setup"]), (&json!(1), &json!(3)));
    assert_eq!(sandbox.run("info --world Client_Portal.DAT").status, 0);

    fs::remove_file(capitals).unwrap();
    for (world, said) in [
        (".", "client_portal.dat is missing"),
        ("game", "ACDREAM_DAT_DIR, which is not set"),
        ("nowhere", "no world is there"),
    ] {
        let ran = sandbox.run(&format!("info --world {world}"));
        assert_eq!(ran.status, 2);
        assert_says(ran.err, &[said]);
    }
}

#[test]
fn info_check_reports_what_fails() {
    let mut files = sample();
    let sound = saved(&files).run("info --check --json --world .");
    assert_eq!((sound.status, &sound.json_lines()[0]["checked"]), (0, &json!(22)));
    files.portal.get_mut(&WALL).unwrap().truncate(100);
    let unused = saved(&files).run("info --check --json --world .").with_status(0).json();
    assert_eq!((&unused["failed"], &unused["noted"]), (&json!(0), &json!(1)));
    assert_says(&unused["notes"][0], &["client_portal.dat: record 0x01000004"]);
    files.portal.get_mut(&SHELL).unwrap().truncate(100);
    let broken = saved(&files).run("info --check --world .");
    assert_eq!(broken.status, 1);
    assert_says(
        broken.out,
        &["failed             1\n", "client_portal.dat: record 0x01000003: byte 25: it counts 20 vertices"],
    );
}

#[test]
fn info_describes_a_recording_and_names_a_landblock_that_changed() {
    let mut files = sample();
    let sandbox = saved(&files);
    let (path, run) = (sandbox.folder(), |words| sandbox.run(words));
    fs::write(path.join("a.walk"), "body jump-skill 55\nspawn 0x10200001 [5 5 20]\nwait 9\nmark\nwait 91\n").unwrap();
    assert_eq!(run("run a.walk --world . --record a.rec").status, 0);
    let facts = &run("info a.rec --check --json").json_lines()[0];
    let found = [
        &facts["ok"],
        &facts["ticks"],
        &facts["marks"],
        &facts["players"][0]["jump_skill"],
        &facts["landblocks"][0]["id"],
    ];
    assert_eq!(json!(found), json!([true, 100, [10], 55, "0x1020"]));

    files.portal.insert(CRATE, mesh(CRATE, &SURFACES, &cuboid([0.0; 3], [1.0; 3]), true));
    files.save(path).unwrap();
    let changed = run("info a.rec --check");
    assert_eq!(changed.status, 1);
    assert_says(changed.out, &["landblock 0x1020 differs"]);

    let bytes = fs::read(path.join("a.rec")).unwrap();
    fs::write(path.join("cut.rec"), &bytes[..bytes.len() - 3]).unwrap();
    fs::remove_file(path.join(DatFile::Cell.name())).unwrap();
    assert_says(run("info cut.rec").out, &["DAT files", "it was cut short"]);
}
