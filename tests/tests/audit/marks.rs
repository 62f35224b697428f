//! `shrink` and `explain` start from a mark.

use doorstep_tests::sandbox::Sandbox;
use serde_json::{Value, json};

use crate::{INTO_THE_SHAFT, SHAFT, YARD};

/// Bumps into the post, the crate and the hut, in that order, and marks the first two.
const THREE_BUMPS: &str = r#"
world yard.toml
spawn 0xA9B40013 [70 47 10]
run
goto 70 50
mark
goto 70 47
goto 78 47
goto 78 50
wait 400
mark "the crate"
goto 78 46
goto 62 46
goto 62 60
"#;

fn sandbox_with(script: &str) -> Sandbox {
    let sandbox = doorstep_tests::sandbox!();
    [("yard.toml", YARD), ("shaft.toml", SHAFT), ("a.walk", script)]
        .iter()
        .for_each(|(name, text)| sandbox.write(name, text));
    sandbox.run("run a.walk --record a.rec").with_status(0);
    sandbox
}

/// What `shrink` says, and where its script ends.
fn shrink(sandbox: &Sandbox, flags: &str) -> (Value, [f64; 3]) {
    let said = sandbox.run(&format!("shrink a.rec -o small.walk --force --json {flags}")).with_status(0).json();
    let end = sandbox.run("run small.walk --json").with_status(0).json();
    (said, serde_json::from_value(end["bodies"][0]["pos"].clone()).unwrap())
}

#[test]
fn the_bump_at_the_mark_is_shrunk_and_not_the_first() {
    let sandbox = sandbox_with(THREE_BUMPS);
    for (flags, x) in [("--mark 0 --keep blocked", 70.0), ("--mark 1", 70.0), ("--keep blocked", 78.0), ("", 78.0)] {
        let (said, end) = shrink(&sandbox, flags);
        assert!((end[0] - x).abs() < 1.0 && said["ticks_after"].as_u64() < Some(10), "{flags}: {said} {end:?}");
    }
    assert!(sandbox.read("small.walk").starts_with("# the crate\n"));
    sandbox.run("shrink a.rec -o b.walk --mark 3").with_status(2).saying("it has no mark 3; it has 2 marks");
}

#[test]
fn a_mark_long_after_a_fall_into_a_trap_leads_back_to_the_fall() {
    let sandbox = sandbox_with(&format!("world shaft.toml\n{INTO_THE_SHAFT}\nwait 400\nmark"));
    let (marked, unmarked) = (shrink(&sandbox, "").0, shrink(&sandbox, "--mark 0").0);
    assert_eq!((&marked["finding"]["invariant"], &marked["mark"]["player"]), (&json!("stuck"), &json!(0)));
    assert_eq!(marked["problem_tick"], unmarked["problem_tick"]);
}

#[test]
fn with_nothing_at_the_mark_the_whole_run_is_searched() {
    let sandbox = sandbox_with(
        "world shaft.toml\nspawn 0xA9B40100 [1 1 0]\nmark\nwait 90\nteleport 0xA9B40100 [4 4 0.5]\nwait 120",
    );
    let (said, _) = shrink(&sandbox, "");
    assert_eq!((&said["finding"]["invariant"], &said["mark"]), (&json!("stuck"), &Value::Null));
}

#[test]
fn explain_tells_the_marked_tick_with_its_note() {
    let sandbox = sandbox_with(THREE_BUMPS);
    let [last, first] = ["", "--mark 1"].map(|flags| sandbox.run(&format!("explain a.rec --json {flags}")).json());
    assert_eq!(last["marks"], json!([{ "tick": last["tick"], "player": 0, "note": "the crate" }]));
    assert!(first["tick"].as_u64() < last["tick"].as_u64() && first["marks"][0]["note"].is_null());
    sandbox.run("explain a.rec").with_status(0).saying(": the crate\n");
}
