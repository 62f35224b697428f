//! The commands, as a user runs them.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use doorstep_tests::desk::Desk;
use doorstep_tests::{repository, town_folder};
use serde_json::{Value, json};

/// A desk with `hut.toml` on it.
pub fn desk_with_hut() -> Desk {
    let desk = doorstep_tests::desk!();
    fs::copy(repository("tests/data/formats/hut.toml"), desk.path("hut.toml")).unwrap();
    desk
}

/// Records a walk in the hut's world as `a.rec`.
fn record(desk: &Desk, steps: &str) -> Value {
    desk.write("a.walk", format!("world hut.toml\n{steps}"));
    desk.run("run a.walk --record a.rec --json").with_status(0).json()
}

#[test]
fn run_replay_and_trace_agree() {
    let desk = desk_with_hut();
    let ran = record(&desk, "goto 53 44\njump\nwait 5");
    assert_eq!((&ran["bodies"][0]["cell"], &ran["bodies"][0]["grounded"]), (&json!("0xA9B40012"), &json!(false)));
    fs::remove_file(desk.path("hut.toml")).unwrap();
    let replayed = desk.run("replay a.rec a.rec --json").with_status(0).json();
    let second = &replayed["recordings"][1];
    assert_eq!(
        [&replayed["ok"], &second["truncated"], &second["divergence"]],
        [&json!(true), &json!(false), &Value::Null]
    );
    let lines = desk.run("trace a.rec").with_status(0).json_lines();
    let last = &lines[lines.len() - 1];
    assert_eq!([&lines[0]["tick"], &ran["ticks"]], [&json!(0), &json!(lines.len() - 1)]);
    assert_eq!([&second["hash"], &last["hash"], &last["bodies"]], [&ran["hash"], &ran["hash"], &ran["bodies"]]);
}

#[test]
fn a_failed_expectation_is_status_1_and_bad_input_2() {
    let desk = desk_with_hut();
    desk.write("a.walk", "world hut.toml\nexpect z 12");
    for command in ["run a.walk --record a.rec", "replay a.walk", "trace a.walk"] {
        desk.run(command).with_status(1).saying("a.walk: line 2: at tick 0, expected z 12 within 0.05, but z is 10.0");
    }
    desk.run("run a.rec").with_status(2).saying("this is a recording");
    desk.run("replay a.rec gone.rec").with_status(2).saying("0 ticks agree").saying("gone.rec: cannot be read");
    desk.run("run hut.toml").with_status(2).saying("hut.toml: this is not a recording or a script");
}

#[test]
fn nothing_is_overwritten_unasked() {
    let desk = desk_with_hut();
    record(&desk, "wait 40");
    let before = fs::read(desk.path("a.rec")).unwrap();
    desk.run("run a.walk --full --record a.rec").with_status(2).saying("--force");
    desk.run("run a.walk --record ./a.walk --force").with_status(2).saying("would replace the script");
    desk.run("replay a.rec --record a.rec --force").with_status(2).saying("would replace its own inputs");
    for command in ["script", "plot"] {
        desk.run(&format!("{command} a.rec -o ./a.rec --force")).with_status(2).saying("a file that is needed");
    }
    desk.write("bad.walk", "world hut.toml\nspawn 0x01010100 [1 1 1]");
    desk.run("run bad.walk --record a.rec --force").with_status(2);
    assert_eq!(fs::read(desk.path("a.rec")).unwrap(), before);
    desk.run("run a.walk --full --record a.rec --force").with_status(0);
    assert_eq!(crate::read(&fs::read(desk.path("a.rec")).unwrap()).stored_ticks().len(), 41);
}

#[test]
fn a_changed_world_is_refused_by_name_or_played_on_request() {
    let desk = desk_with_hut();
    record(&desk, "goto 50 53");
    desk.edit("hut.toml", "at = [50, 50]", "at = [50, 51]");
    desk.run("replay a.rec").with_status(0);
    desk.run("replay a.rec --world hut.toml").with_status(2).saying("landblock 0xA9B4 differs");
    let repaired = desk.run("replay a.rec --world hut.toml --changed-world --record b.rec");
    repaired.with_status(1).saying("a.rec: differs from tick 6").saying("it ends 1.0");
    let diff = desk.run("diff a.rec b.rec --json").with_status(1).json();
    assert_eq!(
        (&diff["first_other_input"], &diff["divergence"]["values_tick"]),
        (&Value::Null, &diff["divergence"]["tick"])
    );
    assert_eq!(diff["divergence"]["values"][0]["field"], "position.y");
    assert!((diff["end_distance"].as_f64().unwrap() - 1.0).abs() < 0.1);
    assert_eq!(desk.run("diff a.rec a.rec --json").with_status(0).json()["divergence"], Value::Null);
}

#[test]
fn a_world_file_on_a_base_is_held_to_that_base() {
    let desk = desk_with_hut();
    fs::create_dir(desk.path("town")).unwrap();
    for name in ["client_cell_1.dat", "client_portal.dat"] {
        fs::copy(town_folder().join(name), desk.path("town").join(name)).unwrap();
    }
    desk.write("over.toml", "landblock = 0xA9B4\nbase = \"town\"\ncharacter = [{ name = \"Guard\", at = [84, 185] }]");
    desk.write("a.walk", "world over.toml\nspawn 0xA9B40020 [84 183 94.005]\ngoto 84 190\nexpect blocked");
    desk.run("run a.walk --record sub/a.rec").with_status(0);
    fs::remove_file(desk.path("over.toml")).unwrap();
    desk.run("replay sub/a.rec").with_status(0);
    fs::remove_dir_all(desk.path("town")).unwrap();
    desk.run("replay sub/a.rec").with_status(2).saying("cannot open the base");
}

#[test]
fn a_stretch_of_a_recording_becomes_a_script() {
    let desk = desk_with_hut();
    let ran = record(&desk, "run 2\ngoto 55 47\njump\ngoto 60 40");
    desk.run("script a.rec --from 30 -o part/b.walk").with_status(0);
    let again = desk.run("run part/b.walk --json").with_status(0).json();
    assert_eq!(
        (&again["bodies"], again["ticks"].as_u64()),
        (&ran["bodies"], ran["ticks"].as_u64().map(|all| all - 30))
    );
    desk.run("script a.rec --to 9999").with_status(2).saying("no stretch from 0 to 9999");
}

#[test]
fn a_recording_finds_its_world_after_a_move() {
    for in_repository in [false, true] {
        let desk = desk_with_hut();
        desk.write("old/walks/a.walk", "world ../data/town\nspawn 0x01630111 [10 -10 0.005]\nwait 1");
        fs::create_dir_all(desk.path(if in_repository { "old/.git" } else { "old" })).unwrap();
        fs::create_dir_all(desk.path("old/data/town")).unwrap();
        for name in ["client_cell_1.dat", "client_portal.dat"] {
            fs::copy(town_folder().join(name), desk.path("old/data/town").join(name)).unwrap();
        }
        desk.run("run old/walks/a.walk --record old/walks/a.rec").with_status(0);
        let remembered = crate::read(&fs::read(desk.path("old/walks/a.rec")).unwrap()).origin().name().to_owned();
        assert!(if in_repository { remembered == "data/town" } else { Path::new(&remembered).is_absolute() });
        fs::rename(desk.path("old"), desk.path("new")).unwrap();
        desk.run("replay new/walks/a.rec").with_status(0);
        fs::rename(desk.path("new/data"), desk.path("elsewhere")).unwrap();
        desk.run("replay new/walks/a.rec").with_status(2).saying("say where it is with --world");
        desk.run("replay new/walks/a.rec --world elsewhere/town").with_status(0);
    }
}

#[test]
fn a_killed_run_replays_up_to_its_lost_tail() {
    let desk = desk_with_hut();
    desk.write("long.walk", "world hut.toml\nhold forward turn-left for 9000000");
    let mut child = desk.command("run long.walk --record a.rec").stdout(Stdio::null()).spawn().unwrap();
    while fs::metadata(desk.path("a.rec")).map_or(0, |file| file.len()) < 3000 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let replayed = desk.run("replay a.rec --json").with_status(0).saying("was cut short after tick").json();
    let recording = &replayed["recordings"][0];
    assert!(recording["truncated"] == true && recording["ticks"].as_u64().unwrap() >= 200);
}

#[test]
fn the_demo_agrees_twice_even_without_a_data_folder() {
    let desk = desk_with_hut();
    let first = desk.run("demo --json").with_status(0).json();
    assert!(first["agree"] == true && first["recording"].as_str().unwrap().contains("home"));
    fs::remove_dir_all(desk.path("home")).unwrap();
    desk.write("home", "not a folder");
    desk.run("demo --no-window").with_status(0).saying("agree on every tick").saying(first["hash"].as_str().unwrap());
}
