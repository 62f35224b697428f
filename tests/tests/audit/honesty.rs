//! The tools say no more than they know, and all say the same. The traps are those of rules 1.

use std::collections::BTreeSet;
use std::fs;

use doorstep_tests::repository;
use doorstep_tests::sandbox::Sandbox;
use serde_json::Value;

use crate::commands::{doorstep, sandbox_with};

/// A sandbox with `run.walk`, which takes these steps in one of the worlds of `recordings/traps`.
fn sandbox_in(world: &str, steps: &str) -> Sandbox {
    let world = fs::read_to_string(repository(&format!("recordings/traps/{world}.toml"))).unwrap();
    sandbox_with(&[("world.toml", &world), ("run.walk", &format!("world world.toml\nrules 1\n{steps}"))])
}

#[test]
fn a_place_that_one_exact_heading_leaves_is_a_near_trap_and_no_finding() {
    let sandbox =
        sandbox_in("attic", "spawn 0xA9B40100 [2.3 0.525 0.14] heading 87\nturn 59.777\nwait 1\nexpect not stuck");
    let checked = doorstep(&sandbox, 0, "run run.walk --check", &[]);
    let explained = doorstep(&sandbox, 0, "explain run.walk --tick 1", &[]);
    assert_eq!(explained["findings"], Value::Array(Vec::new()));
    assert_eq!(checked["near_traps"][0]["cell"], "0xA9B40100");
    assert_eq!(explained["near_traps"], checked["near_traps"]);
}

#[test]
fn check_explain_and_triage_give_the_same_finding() {
    let starts_stuck = "body gravity off\nstart 0xA9B40100 [1 1 2]";
    for steps in ["spawn 0xA9B40100 [6 5 2]\nwait 100", starts_stuck] {
        let sandbox = sandbox_in("v-of-ramps", steps);
        let findings = doorstep(&sandbox, 1, "run run.walk --check", &[])["findings"].clone();
        assert_eq!(findings[0]["invariant"], "stuck");
        let tick = findings[0]["tick"].to_string();
        assert_eq!(doorstep(&sandbox, 0, "explain run.walk --tick", &[&tick])["findings"], findings);
        assert_eq!(doorstep(&sandbox, 0, "triage run.walk", &[])["findings"], findings);
    }
}

#[test]
fn a_shrunk_script_ends_in_the_trap_and_not_in_the_jump_before_it() {
    let jump = "spawn 0xA9B40100 [1.3 5 0] heading 90\nwait 2\njump 1\nhold forward for 1\nwait 150";
    let sandbox = sandbox_in("v-of-ramps", jump);
    doorstep(&sandbox, 0, "shrink run.walk -o small.walk", &[]);
    sandbox.write("longer.walk", format!("{}wait 60\n", sandbox.read("small.walk")));
    let end_of = |script| doorstep(&sandbox, 1, "run --check", &[script])["bodies"][0]["pos"].clone();
    let (end, later) = (end_of("small.walk"), end_of("longer.walk"));
    assert!(
        (0..3).all(|axis| (end[axis].as_f64().unwrap() - later[axis].as_f64().unwrap()).abs() < 0.05),
        "{end} {later}"
    );
}

#[test]
fn each_finding_is_listed_once_where_its_script_shows_it() {
    let sandbox =
        sandbox_with(&[("warren.toml", &fs::read_to_string(repository("tests/data/worlds/warren.toml")).unwrap())]);
    let slim = "foot [0 0 0.35] 0.35 head [0 0 1.4] 0.35";
    let found = doorstep(&sandbox, 1, "explore --world warren.toml --rules 1 --ticks 300 --out found --body", &[slim]);
    let mut sites = BTreeSet::new();
    for finding in found["findings"].as_array().unwrap() {
        let shown = &doorstep(&sandbox, 1, "run --check", &[finding["script"].as_str().unwrap()])["findings"][0];
        assert!(["invariant", "tick", "cell", "message"].iter().all(|key| shown[key] == finding[key]), "{finding}");
        assert!(shown["world_fault"].is_null(), "{finding}");
        assert!(sites.insert(["invariant", "cell", "surface"].map(|key| finding[key].to_string())), "{finding}");
    }
}

#[test]
fn explore_varies_the_body_but_keeps_what_is_given() {
    let sandbox = sandbox_with(&[("room.toml", "room = [{ x = [0, 9], y = [0, 9], height = 6 }]")]);
    let explore = |status, more| doorstep(&sandbox, status, "explore --world room.toml --ticks 1200 --out found", more);
    let found = explore(0, &["--vary-bodies", "3", "--body", "step-down 0.2"]);
    let bodies: BTreeSet<_> = found["body_settings"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    assert!(bodies.len() == 4 && bodies.iter().all(|body| body.contains("step-down 0.2")), "{bodies:?}");
    assert!(explore(2, &["--body", "scale 99"]).to_string().contains("scale must be from"));
}

#[test]
fn explore_says_where_its_search_for_a_pit_gave_up() {
    let sewer = "room = [{ x = [0, 4], y = [0, 1.5] }, { x = [0, 60], y = [0, 1.5], floor = -6, height = 5.7 }]
        floor_opening = [{ x = [1.5, 4], y = [0, 1.5] }]";
    let sandbox = sandbox_with(&[("sewer.toml", sewer)]);
    let found = doorstep(&sandbox, 0, "explore --world sewer.toml --ticks 1500 --at", &["0xA9B40100 [0.7 0.7 0]"]);
    assert_eq!((&found["pit_search_gave_up"][0], &found["world_faults"][0]), (&"0xA9B40101".into(), &Value::Null));
}

#[test]
fn a_steep_hollow_at_the_edge_of_the_world_is_a_pocket_for_a_body_that_cannot_jump() {
    let world = "[terrain]\nheight = 80\nrings = 0\nrim = \"none\"\nheights = [{ at = [24, 192], rows = [[50]] }]\n";
    let walk = "world world.toml\nbody burden 2\nspawn 0xA9B40010 [24.01 191.99 50.1]\nwait 30\n";
    let sandbox = sandbox_with(&[("world.toml", world), ("run.walk", walk)]);
    let explained = doorstep(&sandbox, 0, "explain run.walk --tick 30", &[]);
    assert_eq!(explained["findings"][0]["world_fault"]["kind"], "pocket");
}
