//! The town's reference cases, through the command, and the reading of queries.

use std::collections::BTreeMap;
use std::fs;

use doorstep_formats::Query;
use doorstep_physics::transition::resolve_probed;
use doorstep_sim::{Streamer, resolve};
use doorstep_tests::desk::Said;
use doorstep_tests::{town, town_folder};
use serde_json::Value;

use crate::assert_says;

fn triple(value: &Value) -> [f64; 3] {
    [0, 1, 2].map(|axis| value[axis].as_f64().unwrap_or(0.0))
}

fn apart(a: &Value, b: &Value) -> f64 {
    triple(a).into_iter().zip(triple(b)).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

fn height_above(contact: &Value, body: &Value) -> f64 {
    let block =
        |of: &Value, at: usize| f64::from(u8::from_str_radix(&of["cell"].as_str().unwrap()[at..][..2], 16).unwrap());
    let shift = [2, 4].map(|at| 192.0 * (block(body, at) - block(contact, at)));
    let ([x, y, z], normal) = (triple(&body["pos"]), triple(&contact["normal"]));
    normal[0] * (x + shift[0]) + normal[1] * (y + shift[1]) + normal[2] * z + contact["d"].as_f64().unwrap()
}

/// The first field in which a result is not as the reference has it.
fn fault(got: &Value, expect: &Value) -> Option<&'static str> {
    let (ours, theirs) = (&got["contact"], &expect["contact"]);
    let contact_differs = ours["walkable"] != theirs["walkable"]
        || apart(&ours["normal"], &theirs["normal"]) > 0.005
        || ours.is_object() && (height_above(ours, expect) - height_above(theirs, expect)).abs() > 0.002;
    let unequal = ["ok", "cell", "stationary_fall"].into_iter().find(|&key| got[key] != expect[key]);
    let measures = [("pos", 0.001), ("sliding_normal", 0.01), ("velocity", 0.02)];
    let distant = measures.into_iter().find(|&(key, most)| apart(&got[key], &expect[key]) > most);
    unequal.or(distant.map(|(key, _)| key)).or(contact_differs.then_some("contact"))
}

#[test]
fn the_towns_cases_agree_with_the_reference() {
    let file = town_folder().join("cases.jsonl");
    let cases: Vec<Value> = fs::read_to_string(&file).unwrap().lines().map(|line| line.parse().unwrap()).collect();
    let ran = Said::by(doorstep_tests::desk!().command("resolve").arg(&file).arg("--world").arg(town_folder()));
    let results = ran.json_lines();
    assert_eq!((ran.status, results.len(), cases.len()), (0, 3137, 3137), "{}", ran.err);

    let mut kinds = BTreeMap::<_, (usize, Vec<String>)>::new();
    for (case, result) in cases.iter().zip(&results) {
        assert_eq!(result["id"], case["id"]);
        let (total, wrong) = kinds.entry(case["kind"].as_str().unwrap()).or_default();
        *total += 1;
        wrong.extend(fault(result, &case["expect"]).map(|field| format!("{}: {field}", case["id"])));
    }
    for (kind, (total, wrong)) in &kinds {
        assert!(wrong.len() * 20 <= *total, "fewer than 95% of the kind {kind} agree: {wrong:#?}");
    }
    let wrong: Vec<_> = kinds.values().flat_map(|(_, wrong)| wrong).collect();
    assert!(wrong.len() * 100 <= cases.len(), "fewer than 99% agree: {wrong:#?}");
}

#[test]
fn the_tests_that_are_skipped_without_probes_change_no_case() {
    let text = fs::read_to_string(town_folder().join("cases.jsonl")).unwrap();
    let mut streamer = Streamer::new(town());
    for (line, case) in Query::parse_all("cases", &text).unwrap().iter().enumerate() {
        let (mut quiet, mut probed) = (case.body, case.body);
        let short = streamer.with(|world| resolve(world, &case.mover, &mut quiet, case.target)).unwrap();
        let (long, _) = streamer.with(|world| resolve_probed(world, &case.mover, &mut probed, case.target)).unwrap();
        assert_eq!((quiet, short), (probed, long), "line {}", line + 1);
    }
}

const SHORTEST: &str = r#""cell": "0xA9B40001", "from": [1, 2, 3], "to": [1, 2.5, 3]"#;

#[test]
fn a_case_reads_alike_however_it_is_spelled() {
    let parse = |text: &str| Query::parse_all("f", text).unwrap();
    let whole = r#""id": 1, "velocity": [0, 0, 0], "contact": null, "sliding_normal": null, "stationary_fall": 0.0"#;
    for text in [
        format!(r#"{{{SHORTEST}, {whole}, "note": "mine", "expect": 7}}"#),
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
