//! What `plot`, and the plan of `reach`, draw.

use doorstep_tests::{repository, sandbox};

/// The data of the paths of this class.
fn paths<'a>(svg: &'a str, class: &str) -> Vec<&'a str> {
    svg.split(&format!("<path class=\"{class}\" d=\"")).skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn the_height_chart_has_a_gap_while_a_player_is_away() {
    let sandbox = sandbox!();
    let steps = "hold forward for 10\nleave\nwait 30\njoin 0xA9B40025 [101 99 94]\nhold forward for 10\n";
    sandbox.write("a.walk", format!("world village\n{steps}"));
    sandbox.run("plot a.walk -o a.svg").with_status(0);
    assert_eq!(paths(&sandbox.read("a.svg"), "walk t0").last().unwrap().matches('M').count(), 2);
}

#[test]
fn a_body_that_never_stands_gets_the_plan_of_where_it_is_caught() {
    let (sandbox, trap) = (sandbox!(), repository("recordings/traps/v-of-ramps.walk"));
    let said = sandbox.run(&format!("plot {} --rules original -o a.svg --json", trap.display()));
    assert_eq!(said.with_status(0).json()["storeys"][0], "Dungeon, z = 0.4 m, in 0xA9B4");
    assert_eq!(paths(&sandbox.read("a.svg"), "steep-land")[0].matches('Z').count(), 2);
}

#[test]
fn objects_are_drawn_with_their_times_and_their_ways() {
    let (sandbox, run) = (sandbox!(), repository("tests/data/reports/objects.walk"));
    let plan = |ticks: &str| {
        sandbox.run(&format!("plot {} --ticks {ticks} -o a.svg", run.display())).with_status(0);
        sandbox.read("a.svg")
    };
    let whole = plan("0..");
    assert!(whole.contains(">Gate, ticks 11 to 81<") && whole.contains(">Parcel, from tick 72<"));
    assert_eq!(paths(&whole, "object-way").len(), 1);
    assert!(!plan("0..10").contains("Gate") && plan("20..60").contains(">Gate<"));
}

#[test]
fn the_plan_of_reach_tints_and_names_once_all_that_its_text_lists() {
    let sandbox = sandbox!();
    let world = r#"start = { at = [1, 1] }
room = [
  { name = "hall", x = [0, 5], y = [0, 2.5] },
  { name = "store", x = [0, 2.5], y = [2.8, 5], height = 1.6 },
  { name = "vault", x = [7, 9], y = [0, 2] },
]
doorway = [{ at = [1.2, 2.65], height = 1.5 }]
item = [{ name = "Gold", at = [8, 1] }]
"#;
    sandbox.write("keep.toml", world);
    sandbox.run("reach --world keep.toml --out out").saying("room \"store\"");
    let plan = sandbox.read("out/plan.svg");
    for name in ["store", "vault", "Gold"] {
        assert!(
            plan.contains(&format!(">{name}: unreached<")) && plan.matches(&format!(">{name}")).count() == 1,
            "{name}"
        );
    }
    let whole_rooms = paths(&plan, "unreached").into_iter().filter(|path| path.matches('M').count() == 1);
    assert!(whole_rooms.count() >= 2 && !plan.contains("incomplete"));
}
