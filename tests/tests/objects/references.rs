//! `resolve` agrees with the reference flights and orders, within the tolerances that come with them.

use doorstep_sim::CellId;
use doorstep_tests::{repository, sandbox, town_folder};
use serde_json::Value;

/// Each line of a file of references, with the answer to it.
fn resolved(name: &str) -> Vec<(Value, Value)> {
    let (sandbox, text) = (sandbox!(), std::fs::read_to_string(repository("tests/data/movers").join(name)).unwrap());
    let mut cases: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let expected: Vec<_> = cases.iter_mut().map(|case| case["expect"].take()).collect();
    sandbox.write("cases.jsonl", cases.iter().map(|case| format!("{case}\n")).collect::<String>());
    let said = sandbox.run(&format!("resolve cases.jsonl --rules original --world {}", town_folder().display()));
    let answers = said.with_status(0).json_lines();
    assert!(answers.iter().map(|answer| &answer["id"]).eq(cases.iter().map(|case| &case["id"])));
    expected.into_iter().zip(answers).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The distance between two vectors, the first of which is moved by `offset`.
fn distance(first: &Value, second: &Value, offset: [f64; 3]) -> f64 {
    let apart = |axis: usize| first[axis].as_f64().unwrap() + offset[axis] - second[axis].as_f64().unwrap();
    apart(0).hypot(apart(1)).hypot(apart(2))
}

fn distance_between_places(first: &Value, second: &Value) -> f64 {
    let [from, to] = [first, second].map(|place| place["cell"].as_str().unwrap().parse::<CellId>().unwrap());
    distance(&first["pos"], &second["pos"], to.offset_of(from).to_f64())
}

#[test]
fn every_flight_agrees() {
    let flights = resolved("missiles.jsonl");
    assert_eq!(flights.len(), 42);
    for (theirs, ours) in flights {
        let id = &ours["id"];
        assert_eq!(list(&ours["ticks"]).len(), list(&theirs["ticks"]).len(), "{id}");
        for (ours, theirs) in list(&ours["ticks"]).iter().zip(list(&theirs["ticks"])) {
            assert!(ours["cell"] == theirs["cell"] && distance_between_places(ours, theirs) <= 0.002, "{id}: {ours}");
        }
        assert_eq!(list(&ours["reports"]).len(), list(&theirs["reports"]).len(), "{id}");
        for (ours, theirs) in list(&ours["reports"]).iter().zip(list(&theirs["reports"])) {
            assert!(["tick", "kind", "creature"].iter().all(|key| ours[key] == theirs[key]), "{id}: {ours}");
            assert!(distance(&ours["velocity"], &theirs["velocity"], [0.0; 3]) <= 0.05, "{id}: {ours}");
        }
        assert!(distance(&ours["velocity"], &theirs["velocity"], [0.0; 3]) <= 0.05, "{id}");
        assert!(ours["in_contact"] == theirs["in_contact"] && ours["spent"] == theirs["spent"], "{id}");
        match [&ours["collision_normal"], &theirs["collision_normal"]] {
            [Value::Null, other] | [other, Value::Null] => assert!(other.is_null(), "{id}"),
            [ours, theirs] => assert!(distance(ours, theirs, [0.0; 3]) <= 0.01, "{id}"),
        }
    }
}

#[test]
fn every_order_agrees() {
    let orders = resolved("orders.jsonl");
    assert_eq!(orders.len(), 22);
    for (theirs, ours) in orders {
        let id = &ours["id"];
        assert_eq!((list(&ours["ticks"]).len(), &ours["end"]), (250, &theirs["end"]), "{id}");
        for ((ours, theirs), tick) in list(&ours["ticks"]).iter().zip(list(&theirs["ticks"])).zip(1..) {
            let turned = ours["heading"].as_f64().unwrap() - theirs["heading"].as_f64().unwrap();
            let is_near = |ours, theirs| distance_between_places(ours, theirs) <= 0.005;
            assert!(((turned + 180.0).rem_euclid(360.0) - 180.0).abs() <= 0.1, "{id}, tick {tick}: {ours}");
            assert!(is_near(ours, theirs), "{id}, tick {tick}: {ours}");
            assert!(theirs["object"].is_null() || is_near(&ours["object"], &theirs["object"]), "{id}, tick {tick}");
        }
    }
}

#[test]
fn a_flight_or_an_order_with_a_mistake_names_its_line_and_spares_the_others() {
    let (sandbox, at) = (sandbox!(), r#""cell": "0xA9B40025", "pos": [101, 99, 95]"#);
    let flight = |rest: &str| format!(r#"{{{at}, "velocity": [0, 9, 0], "creatures": [], {rest}}}"#);
    let order = |rest: &str| format!(r#"{{"creature": {{{at}}}, "order": {{{rest}}}}}"#);
    let mistakes = [
        (flight(r#""radius": 0"#), "radius, once scaled, must be from"),
        (flight(r#""radius": 0.1, "target": 0"#), "`target`: there are no creatures"),
        (order(r#""type": "move to object""#), "`object` is missing"),
        (order(r#""type": "dance""#), "`order.type`: expected"),
        (order(r#""type": "turn to heading", "heading": 5, "speed": 0"#), "its speed above 0"),
        (order(r#""type": "turn to heading", "heading": 5, "stiky": true"#), "did you mean `sticky`"),
    ];
    for (line, cause) in mistakes {
        sandbox.write("cases.jsonl", format!("{}\n{line}\n", flight(r#""radius": 0.1"#)));
        let said = sandbox.run("resolve cases.jsonl --world village").with_status(2).saying("line 2").saying(cause);
        assert_eq!(said.json_lines().len(), 1);
    }
}
