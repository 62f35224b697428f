//! `compare` and `resolve -` as a user runs them.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use doorstep_tests::sandbox::{Said, Sandbox};
use serde_json::{Value, json};

const DOORSTEP: &str = env!("CARGO_BIN_EXE_doorstep-under-test");
const UNRULY: &str = env!("CARGO_BIN_EXE_unruly-port");
const ROOM: &str = "version = 1\n[[room]]\nx = [10, 16]\ny = [10, 14]\n";
const HUT: &str = r#"version = 1
[[building]]
at = [60, 60]
room = [{ x = [-2, 2], y = [-2, 2] }]
doorway = [{ at = [0, -2], door = "South" }, { at = [0, 2], door = "North" }]
"#;

/// A small world, and a suite of 20 cases in it.
fn with_suite() -> Sandbox {
    let sandbox = doorstep_tests::sandbox!();
    sandbox.write("room.toml", ROOM);
    sandbox
        .run("compare --world room.toml --count 20 --save suite.jsonl")
        .with_status(0)
        .saying("suite.jsonl: 20 cases");
    sandbox
}

fn unruly(sandbox: &Sandbox, deeds: &str, flags: &str) -> Said {
    let mut command = sandbox.command(&format!("compare --world room.toml --cases suite.jsonl {flags} --with"));
    Said::by(command.arg(format!("'{UNRULY}' suite.jsonl {deeds}")))
}

/// The name, the count and the typical case of each group.
fn groups(report: &Value) -> Vec<(&str, u64, u64)> {
    let groups = report["groups"].as_array().unwrap().iter();
    groups.map(|it| (it["name"].as_str().unwrap(), it["count"].as_u64().unwrap(), it["id"].as_u64().unwrap())).collect()
}

#[test]
fn resolve_is_a_port_that_agrees_on_moves_and_ticks_among_doors() {
    let sandbox = doorstep_tests::sandbox!();
    for flags in ["", "--whole-ticks", "--placements"] {
        let mut command =
            sandbox.command(&format!("compare --count 400 --landblock A9B4 --json --save s.jsonl --force {flags}"));
        let report = Said::by(command.arg("--with").arg(format!("'{DOORSTEP}' resolve -"))).with_status(0).json();
        assert_eq!((&report["cases"], &report["agreed"], &report["groups"]), (&json!(400), &json!(400), &json!([])));
        let wanted = if flags == "--placements" { r#""place":true"# } else { r#""open":true"# };
        assert!(sandbox.read("s.jsonl").contains(wanted) && !sandbox.path("disagreements").exists());
    }
}

#[test]
fn resolve_answers_each_line_before_the_next_comes_and_outlives_a_bad_one() {
    let mut command = doorstep_tests::sandbox!().command("resolve -");
    let mut child =
        command.current_dir(".").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |line: &str| {
        writeln!(input, "{line}").unwrap();
        output.next().unwrap().unwrap().parse::<Value>().unwrap()
    };
    let case = r#"{"id": "a", "cell": "0xA9B40025", "from": [100, 100, 99], "to": [100, 100, 98.5]}"#;
    assert_eq!(ask(case)["pos"], json!([100.0, 100.0, 98.5]));
    assert!(ask(r#"{"cell": 7"#)["error"].as_str().unwrap().starts_with("standard input: line 2"));
    assert_eq!(ask(case)["id"], "a");
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn each_mishap_costs_its_case_and_is_named_with_it() {
    let sandbox = with_suite();
    let ran = unruly(&sandbox, "2=crash 4=hang 6=noise 8=nan 10=error", "--json --timeout 2").with_status(1);
    let report = ran.json();
    assert_eq!(
        groups(&report),
        [("crashed", 1, 2), ("hung", 1, 4), ("noise", 1, 6), ("nonsense", 1, 8), ("declined", 1, 10)]
    );
    assert_eq!((&report["cases"], &report["agreed"]), (&json!(20), &json!(15)));
    let kept: Value = sandbox.read(report["groups"][0]["case"].as_str().unwrap()).parse().unwrap();
    assert_eq!(kept["id"], 2);

    let told = unruly(&sandbox, "2=crash 3=null", "").saying("134").saying(r"Unhandled exception \u{1b}[2J");
    told.saying("`pos` is missing");
    unruly(&sandbox, "3=other-id", "").with_status(1).saying("It answered case other instead.");
}

#[test]
fn a_crash_keeps_the_whole_message_above_a_deep_stack_trace() {
    let said = unruly(&with_suite(), "2=throw", "").with_status(1);
    said.saying(&format!("System.InvalidOperationException: {}end", "word ".repeat(200))).saying("at Frame0()");
}

#[test]
fn keys_are_read_in_any_spelling_and_unknown_ones_are_named() {
    let sandbox = doorstep_tests::sandbox!();
    sandbox.write("case.jsonl", r#"{"id": 1, "cell": "0xA9B40025", "from": [100, 100, 99], "to": [100, 100, 98.5]}"#);
    let with_answer = |rest: &str| {
        sandbox.write("answer.jsonl", format!(r#"{{"Id": 1, "Cell": "0xA9B40025", "Pos": [100, 100, 98.5], {rest}}}"#));
        sandbox.run("compare --world village --cases case.jsonl --answers answer.jsonl")
    };
    with_answer(r#""SlidingNormal": null, "collisionNormal": null"#).with_status(0);
    let wrong = with_answer(r#""SlidingNormal": [1, 0, 0], "collisionNormal": [1, 0, 0]"#).with_status(1);
    wrong.saying("in collision_normal, sliding_normal");
    with_answer(r#""wallNormal": [1, 0, 0]"#).saying("Unknown keys in the answers, which are ignored: `wallNormal`");
    with_answer(r#""colision_normal": [1, 0, 0]"#).with_status(1).saying("did you mean `collision_normal`?");
}

#[test]
fn a_run_that_compared_nothing_is_no_pass() {
    let sandbox = with_suite();
    sandbox.write("accepted.txt", "declined");
    unruly(&sandbox, "2=error", "--accept accepted.txt").with_status(0);
    unruly(&sandbox, "*=error", "--accept accepted.txt").with_status(1).saying("so this is no pass");
}

#[test]
fn a_port_is_started_a_bounded_number_of_times() {
    let sandbox = with_suite();
    sandbox.write("accepted.txt", "crashed");
    let report = unruly(&sandbox, "*=crash", "--json --accept accepted.txt").with_status(1).json();
    assert_eq!((&report["cases"], &report["stopped"]), (&json!(3), &json!("it answered nothing in 3 starts")));
    assert_eq!(unruly(&sandbox, "2=crash 4=crash 6=crash", "--json --restarts 1").json()["cases"], 4);
    sandbox.run("compare --with no-such-port").with_status(2).saying("`no-such-port` cannot be started");
}

#[test]
fn what_a_port_leaves_out_is_listed_and_not_blamed() {
    let said = unruly(&with_suite(), "*=terse", "").with_status(0);
    said.saying("Not compared, since no answer gave them: ok, contact, collision_normal, sliding_normal, velocity");
}

#[test]
fn an_accepted_group_passes_until_it_grows() {
    let sandbox = with_suite();
    let with_list = |list: &str| {
        sandbox.write("accepted.txt", list);
        unruly(&sandbox, "*=fast", "--accept accepted.txt")
    };
    with_list("hung").with_status(1).saying("line 1: `hung` matches nothing");
    with_list("\u{FEFF}# ours\r\n\r\nUnexplained-Response # soon\r\n").with_status(0).saying(", accepted");
    with_list("unexplained-response 20").with_status(0);
    with_list("unexplained-response at most 5").with_status(1).saying("Only 5 are accepted.");
    with_list("\nunexplained-response many").with_status(2).saying("accepted.txt: line 2: expected a group's name");
}

#[test]
fn answers_may_come_in_a_file_in_any_order() {
    let sandbox = with_suite();
    let answers = sandbox.run("resolve suite.jsonl --world room.toml").with_status(0).out;
    sandbox.write("answers.jsonl", Vec::from_iter(answers.lines().rev().skip(1)).join("\n"));
    let ran =
        sandbox.run("compare --world room.toml --cases suite.jsonl --answers answers.jsonl --json").with_status(1);
    assert_eq!((groups(&ran.json()), &ran.json()["agreed"]), (vec![("unanswered", 1, 20)], &json!(19)));
    sandbox.run("compare --world room.toml --cases suite.jsonl").with_status(2).saying("it is no capture");
    sandbox.run("compare --world room.toml --save suite.jsonl").with_status(2).saying("exists already");
}

#[test]
fn a_case_can_set_the_body_and_the_doors() {
    let sandbox = doorstep_tests::sandbox!();
    sandbox.write("hut.toml", HUT);
    let run = |words: &str| sandbox.run(&format!("{words} --world hut.toml"));
    run("compare --count 1000 --save suite.jsonl").with_status(0);
    let suite: Vec<Value> = sandbox.read("suite.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    let write = |name, change: &dyn Fn(&mut Value)| {
        let mut cases = suite.clone();
        cases.iter_mut().for_each(change);
        sandbox.write(name, String::from_iter(cases.iter().map(|case| format!("{case}\n"))));
    };
    write("small.jsonl", &|case| case["body"] = json!({ "scale": 0.5 }));
    write("shut.jsonl", &|case| case["doors"] = Value::Null);
    sandbox.write("shut-answers.jsonl", run("resolve shut.jsonl").out);
    for (words, name) in [
        ("small.jsonl --answers suite.jsonl", "ignores-body"),
        ("suite.jsonl --answers shut-answers.jsonl", "ignores-doors"),
    ] {
        let report = run(&format!("compare --json --cases {words}")).with_status(1).json();
        assert_eq!(Vec::from_iter(groups(&report).iter().map(|group| group.0)), [name]);
        let group = &report["groups"][0];
        assert_eq!(
            (&group["proved"], json!(group["ids"].as_array().unwrap().len())),
            (&json!(true), group["count"].clone())
        );
    }
    write("odd.jsonl", &|case| case["doors"] = json!([{ "id": "0xA9B4FFFF", "open": true }]));
    run("resolve odd.jsonl").with_status(2).saying("line 1: `doors`: this world has no door 0xA9B4FFFF");
}
