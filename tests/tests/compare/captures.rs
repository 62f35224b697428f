//! OpenAC's captures.

use std::fs;

use doorstep_formats::Query;
use doorstep_tests::sandbox::{Said, Sandbox};
use doorstep_tests::{repository, town_folder};
use serde_json::{Value, json};

fn sample(name: &str) -> String {
    fs::read_to_string(repository(&format!("tests/data/queries/{name}.jsonl"))).unwrap()
}

/// A step on level ground that agrees.
fn step() -> Value {
    sample("human-of-today").trim().parse().unwrap()
}

fn with_log(text: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = doorstep_tests::sandbox!();
    sandbox.write("log.jsonl", text);
    sandbox
}

fn in_town(sandbox: &Sandbox, words: &str) -> Said {
    Said::by(sandbox.command(words).arg("--world").arg(town_folder()))
}

fn resolved(text: impl AsRef<[u8]>) -> Said {
    in_town(&with_log(text), "resolve log.jsonl")
}

#[test]
fn todays_human_and_a_walk_over_a_border_agree() {
    let results = resolved(sample("human-of-today") + &sample("over-a-border")).with_status(0).json_lines();
    assert_eq!(Value::from_iter(results.iter().map(|result| result["differences"].clone())), json!([[], [], []]));
}

#[test]
fn the_body_afterwards_is_compared() {
    let mut record = step();
    record["bodyAfter"] = record["bodyBefore"].clone();
    resolved(record.to_string()).with_status(0);
    record["bodyAfter"]["contactPlane"]["d"] = json!(-3);
    record["bodyAfter"]["slidingNormal"]["x"] = json!(1);
    let ran = resolved(record.to_string()).with_status(1).saying("unexplained-contact: 1 case");
    assert_eq!(ran.json()["differences"], json!(["contact", "sliding_normal"]));
}

#[test]
fn a_line_that_is_cut_short_costs_only_itself() {
    let line = step().to_string();
    let ran = resolved(format!("{line}\n{line}\n{}", &line[..100])).with_status(0);
    assert_eq!(ran.saying("warning: log.jsonl: line 3, column 100: this is not valid JSON").json_lines().len(), 2);
}

#[test]
fn an_unknown_key_gets_one_warning() {
    let ran = resolved(sample("unknown-key").repeat(3)).with_status(0);
    let warnings: Vec<_> = ran.err.lines().filter(|line| line.starts_with("warning")).collect();
    assert_eq!(warnings, ["warning: log.jsonl: line 1: the key `radius` is unknown, and is ignored"]);
}

#[test]
fn the_flags_of_the_logged_body_are_read() {
    let read = |record: &Value| Query::parse("log", 1, &record.to_string()).unwrap().unwrap();
    let mut record = step();
    for (state, stall) in [(0x83, 0), (0x93, 1), (0xA3, 2)] {
        record["bodyBefore"]["transientState"] = state.into();
        assert_eq!(read(&record).body.stall, stall);
    }
    record["bodyBefore"]["contactPlane"]["normal"] = json!({ "x": 0.8, "y": 0, "z": 0.6 });
    assert_eq!(read(&record).body.contact.map(|contact| contact.walkable), Some(false));
    record["bodyBefore"] = Value::Null;
    resolved(record.to_string()).with_status(0);
}

#[test]
fn a_capture_gets_groups_and_a_plot() {
    let mut sunk = step();
    (sunk["tick"], sunk["result"]["position"]["z"]) = (json!(3), json!(93.9));
    let sandbox = with_log(format!("{}\n{sunk}\n", step()));
    let report = in_town(&sandbox, "compare --cases log.jsonl --json").with_status(1).json();
    assert_eq!((&report["agreed"], &report["groups"][0]["name"]), (&json!(1), &json!("unexplained-position")));
    assert!(report["groups"][0]["evidence"].to_string().contains("0.105 m inside the terrain"), "{report}");

    in_town(&sandbox, "plot log.jsonl -o log.svg").with_status(0);
    assert!(sandbox.read("log.svg").contains("line 2: pos"));
}
