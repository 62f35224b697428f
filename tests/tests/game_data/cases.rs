//! The town's reference cases, through the command, and the reading of queries.

use std::fs;

use doorstep_formats::{Answer, Query, Reply};
use doorstep_physics::stream::{Manner, bare_transition};
use doorstep_sim::{Objects, Streamer};
use doorstep_tests::sandbox::Said;
use doorstep_tests::{town, town_folder};
use doorstep_tools::compare::{Field, differences};
use serde_json::{Value, json};

use crate::assert_says;

fn answer(line: &str) -> (Option<String>, Answer) {
    let reply = Reply::parse("cases", 1, line).unwrap().unwrap();
    (reply.id, reply.answer.unwrap())
}

#[test]
fn every_case_of_the_town_agrees_with_the_reference() {
    let (sandbox, file) = (doorstep_tests::sandbox!(), town_folder().join("cases.jsonl"));
    let cases = fs::read_to_string(&file).unwrap();
    // The reference has one of the cures: a move that is refused on steep ground drops the sliding normal.
    let uncured = ["a-01962: sliding_normal", "a-01963: sliding_normal"];
    for (rules, expected) in [("mended", &[][..]), ("original", &uncured)] {
        let mut command = sandbox.command(&format!("resolve --rules {rules}"));
        let results = Said::by(command.arg(&file).arg("--world").arg(town_folder())).with_status(0).out;
        assert_eq!((results.lines().count(), cases.lines().count()), (3137, 3137));
        let mut wrong = Vec::new();
        for ((id, ours), (case, reference)) in results.lines().map(answer).zip(cases.lines().map(answer)) {
            assert_eq!(id, case);
            assert_eq!(Field::absent_from(&ours).chain(Field::absent_from(&reference)).next(), None, "{id:?}");
            let id = id.unwrap();
            wrong.extend(differences(&ours, &reference).iter().map(|it| format!("{id}: {}", it.field.name())));
        }
        assert_eq!(wrong, expected, "under {rules}");
    }
}

#[test]
fn the_comparison_sees_each_field_just_beyond_its_tolerance_and_tells_null_from_zero() {
    let right = json!({
        "ok": true, "cell": "0xA9B40001", "pos": [1, 2, 3], "velocity": [0, 0, 0], "stationary_fall": 0,
        "contact": { "normal": [0, 0, 1], "d": -3, "walkable": true, "water": false },
        "sliding_normal": [0, 0, 0], "collision_normal": [1, 0, 0],
    });
    let differing = |pointer: &str, value: Value| {
        let mut changed = right.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        let found = differences(&answer(&right.to_string()).1, &answer(&changed.to_string()).1);
        Vec::from_iter(found.iter().map(|difference| difference.field.name()))
    };
    for (pointer, within, beyond) in [
        ("/ok", json!(true), json!(false)),
        ("/cell", json!(0xA9B4_0001_u32), json!("0xA9B40002")),
        ("/pos/0", json!(1.0009), json!(1.0011)),
        ("/velocity/2", json!(0.019), json!(0.021)),
        ("/stationary_fall", json!(0.0), json!(1)),
        ("/contact/d", json!(-3.0019), json!(-3.0021)),
        ("/contact", json!({ "normal": [0.004, 0, 1], "d": -3.004 }), json!({ "normal": [0.006, 0, 1], "d": -3.006 })),
        ("/contact/walkable", json!(true), json!(false)),
        ("/contact/water", Value::Null, json!(true)),
        ("/contact", json!({ "normal": [0, 0, 1], "d": -3 }), Value::Null),
        ("/sliding_normal", json!([0.009, 0, 0]), Value::Null),
        ("/sliding_normal/1", json!(0.009), json!(0.011)),
        ("/collision_normal/1", json!(0.009), json!(0.011)),
    ] {
        assert_eq!(differing(pointer, within), [""; 0], "{pointer}");
        assert_eq!(differing(pointer, beyond), [pointer.split('/').nth(1).unwrap()]);
    }
    let null_velocity = r#"{"cell": "0xA9B40001", "pos": [1, 2, 3], "velocity": null}"#;
    assert!(Reply::parse("f", 1, null_velocity).unwrap().unwrap().answer.is_err());
}

#[test]
fn the_tests_that_are_skipped_without_probes_change_no_case() {
    let text = fs::read_to_string(town_folder().join("cases.jsonl")).unwrap();
    let mut streamer = Streamer::new(town());
    for (line, case) in Query::parse_all("cases", &text).unwrap().iter().enumerate() {
        let (mut quiet, mut probed) = (case.body, case.body);
        let short = streamer
            .with(|world| {
                bare_transition(world, &Objects::UNTOUCHED, &case.mover, &mut quiet, case.target, &mut Manner::Plain)
            })
            .unwrap();
        let long = streamer
            .with(|world| {
                bare_transition(
                    world,
                    &Objects::UNTOUCHED,
                    &case.mover,
                    &mut probed,
                    case.target,
                    &mut Manner::Probed(&mut Vec::new()),
                )
            })
            .unwrap();
        assert_eq!((quiet, short), (probed, long), "line {}", line + 1);
    }
}

const SHORTEST: &str = r#""cell": "0xA9B40001", "from": [1, 2, 3], "to": [1, 2.5, 3]"#;

#[test]
fn a_case_reads_alike_however_it_is_spelled() {
    let parse = |text: &str| Query::parse_all("f", text).unwrap();
    let whole = r#""id": 1, "velocity": [0, 0, 0], "contact": null, "sliding_normal": null, "stationary_fall": 0.0"#;
    for text in [
        format!(r#"{{{SHORTEST}, {whole}, "kind": "mine", "expect": 7}}"#),
        r#" {"To": {"x": 1, "y": 25e-1, "z": 3}, "CELL": 2847145985.0, "from": [1.0, 2, 3]} "#.to_owned()
            + "\n \n # a\n// b",
    ] {
        assert_eq!(parse(&text), parse(&format!("{{{SHORTEST}}}")));
    }
}

#[test]
fn a_bad_case_is_named_by_line_and_field() {
    for (extra, cause) in [
        (r#""velocty": [1, 0, 0]"#, "the key `velocty` is unknown"),
        (r#""velocity": [1, 0]"#, "`velocity`: expected 3 numbers"),
        (r#""velocity": [1, "0", 0]"#, "`velocity[1]`: expected a number"),
        (r#""velocity": [1e9, 0, 0]"#, "is not a number from -8192 to 8192"),
        (r#""stationary_fall": 3"#, "a whole number from 0 to 2"),
        (r#""contact": {"normal": [0, 0, 2], "d": 0}"#, "`contact.normal`: the normal"),
        (r#""contact": {"normal": [0, 0, 1]}"#, "`contact`: `d` is missing"),
        (r#""velocity": NaN"#, "column 74: this is not valid JSON"),
    ] {
        let text = format!("{{{SHORTEST}}}\n\n{{{SHORTEST}, {extra}}}");
        assert_says(Query::parse_all("f", &text).unwrap_err(), &["f: line 3", cause]);
    }
}
