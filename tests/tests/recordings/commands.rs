//! The commands, as a user runs them.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use doorstep_tests::sandbox::Sandbox;
use doorstep_tests::{repository, town_folder};
use serde_json::{Value, json};

/// A sandbox with `hut.toml` on it.
pub fn sandbox_with_hut() -> Sandbox {
    let sandbox = doorstep_tests::sandbox!();
    fs::copy(repository("tests/data/formats/hut.toml"), sandbox.path("hut.toml")).unwrap();
    sandbox
}

/// Records a walk in the hut's world as `a.rec`.
fn record(sandbox: &Sandbox, steps: &str) -> Value {
    sandbox.write("a.walk", format!("world hut.toml\n{steps}"));
    sandbox.run("run a.walk --record a.rec --json").with_status(0).json()
}

#[test]
fn run_replay_and_trace_agree() {
    let sandbox = sandbox_with_hut();
    let ran = record(&sandbox, "goto 53 44\njump\nwait 5");
    assert_eq!((&ran["bodies"][0]["cell"], &ran["bodies"][0]["grounded"]), (&json!("0xA9B40012"), &json!(false)));
    fs::remove_file(sandbox.path("hut.toml")).unwrap();
    let replayed = sandbox.run("replay a.rec a.rec --json").with_status(0).json();
    let second = &replayed["recordings"][1];
    assert_eq!(
        [&replayed["ok"], &second["truncated"], &second["divergence"]],
        [&json!(true), &json!(false), &Value::Null]
    );
    let lines = sandbox.run("trace a.rec").with_status(0).json_lines();
    let last = &lines[lines.len() - 1];
    assert_eq!([&lines[0]["tick"], &ran["ticks"]], [&json!(0), &json!(lines.len() - 1)]);
    assert_eq!([&second["hash"], &last["hash"], &last["bodies"]], [&ran["hash"], &ran["hash"], &ran["bodies"]]);
}

#[test]
fn a_failed_expectation_is_status_1_and_bad_input_2() {
    let sandbox = sandbox_with_hut();
    sandbox.write("a.walk", "world hut.toml\nexpect z 12");
    for command in ["run a.walk --record a.rec", "replay a.walk", "trace a.walk"] {
        sandbox
            .run(command)
            .with_status(1)
            .saying("a.walk: line 2: at tick 0, expected z 12 within 0.05, but z is 10.0");
    }
    sandbox.run("run a.rec").with_status(2).saying("this is a recording");
    sandbox.run("replay a.rec gone.rec").with_status(2).saying("0 ticks agree").saying("gone.rec: cannot be read");
    sandbox.run("run hut.toml").with_status(2).saying("hut.toml: this is not a recording or a script");
}

#[test]
fn nothing_is_overwritten_unasked() {
    let sandbox = sandbox_with_hut();
    record(&sandbox, "wait 40");
    let before = fs::read(sandbox.path("a.rec")).unwrap();
    sandbox.run("run a.walk --full --record a.rec").with_status(2).saying("--force");
    sandbox.run("run a.walk --record ./a.walk --force").with_status(2).saying("a file that is needed");
    sandbox.run("replay a.rec --record a.rec --force").with_status(2).saying("a file that is needed");
    for command in ["script", "plot"] {
        sandbox.run(&format!("{command} a.rec -o ./a.rec --force")).with_status(2).saying("a file that is needed");
    }
    sandbox.write("bad.walk", "world hut.toml\nspawn 0x01010100 [1 1 1]");
    sandbox.run("run bad.walk --record a.rec --force").with_status(2);
    assert_eq!(fs::read(sandbox.path("a.rec")).unwrap(), before);
    sandbox.run("run a.walk --full --record a.rec --force").with_status(0);
    assert_eq!(crate::read(&fs::read(sandbox.path("a.rec")).unwrap()).stored_ticks().len(), 41);
}

#[test]
fn a_changed_world_is_refused_by_name_or_played_on_request() {
    let sandbox = sandbox_with_hut();
    record(&sandbox, "goto 50 53");
    sandbox.edit("hut.toml", "at = [50, 50]", "at = [50, 51]");
    sandbox.run("replay a.rec").with_status(0);
    sandbox.run("replay a.rec --world hut.toml").with_status(2).saying("landblock 0xA9B4 differs");
    let repaired = sandbox.run("replay a.rec --world hut.toml --changed-world --record b.rec");
    repaired.with_status(1).saying("a.rec: differs from tick 6").saying("it ends 1.0");
    let diff = sandbox.run("diff a.rec b.rec --json").with_status(1).json();
    assert_eq!(
        (&diff["first_other_input"], &diff["divergence"]["values_tick"]),
        (&Value::Null, &diff["divergence"]["tick"])
    );
    assert_eq!(diff["divergence"]["values"][0]["field"], "position.y");
    assert!((diff["end_distance"].as_f64().unwrap() - 1.0).abs() < 0.1);
    assert_eq!(sandbox.run("diff a.rec a.rec --json").with_status(0).json()["divergence"], Value::Null);
}

#[test]
fn a_world_file_on_a_base_is_held_to_that_base() {
    let sandbox = sandbox_with_hut();
    fs::create_dir(sandbox.path("town")).unwrap();
    for name in ["client_cell_1.dat", "client_portal.dat"] {
        fs::copy(town_folder().join(name), sandbox.path("town").join(name)).unwrap();
    }
    sandbox
        .write("over.toml", "landblock = 0xA9B4\nbase = \"town\"\ncharacter = [{ name = \"Guard\", at = [84, 185] }]");
    sandbox.write("a.walk", "world over.toml\nspawn 0xA9B40020 [84 183 94.005]\ngoto 84 190\nexpect blocked");
    sandbox.run("run a.walk --record sub/a.rec").with_status(0);
    fs::remove_file(sandbox.path("over.toml")).unwrap();
    sandbox.run("replay sub/a.rec").with_status(0);
    fs::remove_dir_all(sandbox.path("town")).unwrap();
    sandbox.run("replay sub/a.rec").with_status(2).saying("cannot open the base");
}

#[test]
fn a_stretch_of_a_recording_becomes_a_script() {
    let sandbox = sandbox_with_hut();
    let ran = record(&sandbox, "run 2\ngoto 55 47\njump\ngoto 60 40");
    sandbox.run("script a.rec --ticks 30.. -o part/b.walk").with_status(0);
    let again = sandbox.run("run part/b.walk --json").with_status(0).json();
    assert_eq!(
        (&again["bodies"], again["ticks"].as_u64()),
        (&ran["bodies"], ran["ticks"].as_u64().map(|all| all - 30))
    );
    sandbox.run("script a.rec --ticks 9999").with_status(2).saying("no stretch from 0 to 9999");
}

#[test]
fn a_recording_finds_its_world_after_a_move() {
    for in_repository in [false, true] {
        let sandbox = sandbox_with_hut();
        sandbox.write("old/walks/a.walk", "world ../data/town\nspawn 0x01630111 [10 -10 0.005]\nwait 1");
        fs::create_dir_all(sandbox.path(if in_repository { "old/.git" } else { "old" })).unwrap();
        fs::create_dir_all(sandbox.path("old/data/town")).unwrap();
        for name in ["client_cell_1.dat", "client_portal.dat"] {
            fs::copy(town_folder().join(name), sandbox.path("old/data/town").join(name)).unwrap();
        }
        sandbox.run("run old/walks/a.walk --record old/walks/a.rec").with_status(0);
        let remembered = crate::read(&fs::read(sandbox.path("old/walks/a.rec")).unwrap()).origin().name().to_owned();
        assert!(if in_repository { remembered == "data/town" } else { remembered.starts_with("town@") });
        fs::rename(sandbox.path("old"), sandbox.path("new")).unwrap();
        sandbox.run("replay new/walks/a.rec").with_status(0);
        fs::rename(sandbox.path("new/data"), sandbox.path("elsewhere")).unwrap();
        sandbox.run("replay new/walks/a.rec").with_status(2).saying("say where it is with --world");
        sandbox.run("replay new/walks/a.rec --world elsewhere/town").with_status(0);
    }
}

#[test]
fn a_killed_run_replays_up_to_its_lost_tail() {
    let sandbox = sandbox_with_hut();
    sandbox.write("long.walk", "world hut.toml\nhold forward turn-left for 9000000");
    let mut child = sandbox.command("run long.walk --record a.rec").stdout(Stdio::null()).spawn().unwrap();
    while fs::metadata(sandbox.path("a.rec")).map_or(0, |file| file.len()) < 3000 && child.try_wait().unwrap().is_none()
    {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let replayed = sandbox.run("replay a.rec --json").with_status(0).saying("was cut short after tick").json();
    let recording = &replayed["recordings"][0];
    assert!(recording["truncated"] == true && recording["ticks"].as_u64().unwrap() >= 200);
}

#[test]
fn the_demo_agrees_twice_even_without_a_data_folder() {
    let sandbox = sandbox_with_hut();
    let first = sandbox.run("demo --json").with_status(0).json();
    assert!(first["agree"] == true && first["recording"].as_str().unwrap().contains("home"));
    fs::remove_dir_all(sandbox.path("home")).unwrap();
    sandbox.write("home", "not a folder");
    sandbox
        .run("demo --no-window")
        .with_status(0)
        .saying("agree on every tick")
        .saying(first["hash"].as_str().unwrap());
}
