//! Which world a command runs in.

use doorstep_tests::sandbox::{Said, Sandbox};
use doorstep_tests::{sandbox, town_folder};

const IN_HOLTBURG: &str = "0xA9B40025,101,99,94";
const CASE: &str = r#"{"id":1,"cell":"0xA9B40025","from":[101,99,94],"to":[101,99.1,94]}"#;

/// Runs a command as someone does who has the game's files.
fn with_game(sandbox: &Sandbox, line: &str) -> Said {
    Said::by(sandbox.command(line).env("ACDREAM_DAT_DIR", town_folder()))
}

#[test]
fn a_place_with_no_world_is_refused_where_it_could_be_in_the_game() {
    let sandbox = sandbox!();
    sandbox.write("loc.walk", format!("spawn {IN_HOLTBURG}\nwait 1"));
    sandbox.write("map.walk", "wait 1\nteleport 42.1N, 33.6E");
    sandbox.write("cases.jsonl", CASE);
    for line in [
        "run loc.walk",
        "explain map.walk",
        "resolve cases.jsonl",
        "compare --count 1 --save suite.jsonl",
        "bench --cases cases.jsonl",
        "plot --landblock 0xA9B4 -o plan.svg",
        "info --scenery 0xA9B4",
        &format!("reach --at {IN_HOLTBURG}"),
        &format!("explore --at {IN_HOLTBURG}"),
        &format!("pick --at {IN_HOLTBURG} --toward 0 0 0"),
    ] {
        with_game(&sandbox, line).with_status(2).saying("ambiguous").saying("world game`").saying("world village`");
    }
    with_game(&sandbox, "run loc.walk --world village").with_status(0);
    sandbox.run("run loc.walk").with_status(0);
}

#[test]
fn what_names_no_place_or_has_been_recorded_or_accepted_keeps_the_village() {
    let sandbox = sandbox!();
    sandbox.write("named.walk", "spawn cellar # not 0xA9B40147\nwait 1");
    with_game(&sandbox, "run named.walk").with_status(0);

    sandbox.write("recordings/old.walk", format!("spawn {IN_HOLTBURG}\nwait 1"));
    with_game(&sandbox, "goldens --update").saying("ambiguous");
    sandbox.run("goldens --update").with_status(0);
    with_game(&sandbox, "goldens").with_status(0);
    sandbox.run("run recordings/old.walk --record old.rec").with_status(0);
    with_game(&sandbox, "replay old.rec").with_status(0);
}

#[test]
fn a_case_in_a_cell_that_the_world_lacks_is_an_error_of_its_line() {
    let sandbox = sandbox!();
    sandbox.write("cases.jsonl", format!("{}\n{CASE}", CASE.replace("0xA9B40025", "0x01630111")));
    let said =
        sandbox.run("resolve cases.jsonl").with_status(2).saying("line 1: cell 0x01630111 is not in the world village");
    assert_eq!(said.json_lines().len(), 1);
    sandbox.write("answers.jsonl", r#"{"id":1,"ok":false,"cell":"0x01630111","pos":[101,99,94]}"#);
    sandbox.run("compare --cases cases.jsonl --answers answers.jsonl").with_status(2).saying("is not in the world");
}

#[test]
fn every_result_names_its_world_and_rules() {
    let sandbox = sandbox!();
    sandbox.write("field.toml", "terrain = { height = 0 }\nstart = { at = [50, 50] }");
    sandbox.write("a.walk", "hold forward 10");
    sandbox.write("cases.jsonl", r#"{"id":1,"cell":"0xA9B40013","from":[50,50,0],"to":[50,50.1,0]}"#);
    let run = |line: &str| sandbox.run(&format!("{line} --world field.toml --rules 2"));
    for line in [
        "run a.walk",
        "explain a.walk",
        "triage a.walk",
        "shrink a.walk -o b.walk --force --keep blocked",
        "pick --at 0xA9B40013,50,50,0 --toward 0 0 0",
        "explore --ticks 10",
        "explore --ticks 10 --record c.rec --force",
        "reach --no-jump",
        "plot a.walk -o a.svg",
        "report a.walk -o a.html",
    ] {
        run(line).saying("world field.toml, rules 2");
        let result = run(&format!("{line} --json")).json();
        assert_eq!([&result["world"], &result["rules"]], ["field.toml", "2"], "{line}");
    }
    for line in ["replay a.walk", "diff a.walk a.walk", "trace a.walk", "resolve cases.jsonl"] {
        run(line).saying("world field.toml, rules 2");
    }
    for line in ["info", "info --scenery 0xA9B4", "script a.walk"] {
        assert_eq!(run(&format!("{line} --json")).json()["rules"], "2", "{line}");
    }
    run("run a.walk --record a.rec").with_status(0);
    sandbox.run("diff a.rec a.walk").saying("a.rec: world field.toml").saying("a.walk: world village (built in");
}
