//! The commands, as a user runs them.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// Into the town's cottage, a jump, and then at a wall. It marks the last tick.
const WALK: &str =
    "spawn 0xA9B40018 [57.435 187 94.005]\nrun\ngoto 57.435 182.83\njump 0.3\nwait 40\ngoto 50 182.83\nmark\n";
/// From the back room down to the cellar.
const CELLAR: &str = "spawn 0xA9B40103 [54.855 179.25 94.025]\nrun\ngoto 54.855 175.97\ngoto 61.8 175.97\n";

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.script("a.walk", WALK);
        desk
    }

    fn script(&self, name: &str, steps: &str) {
        fs::write(self.0.path().join(name), format!("world {}\n{steps}", doorstep_tests::town_folder().display()))
            .unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_doorstep-under-test"));
        for kind in doorstep_sim::diagnose::ProbeKind::ALL {
            command.env_remove(kind.variable());
        }
        command.current_dir(self.0.path()).args(words.split(' '));
        command
    }

    /// Standard output and standard error of a command that succeeds.
    fn run(&self, words: &str) -> (String, String) {
        texts(self.command(words).output().unwrap(), 0)
    }

    fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{words} --json")).0).unwrap()
    }

    fn refusal(&self, words: &str) -> String {
        texts(self.command(words).output().unwrap(), 2).1
    }
}

#[track_caller]
fn texts(output: Output, status: i32) -> (String, String) {
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{errors}");
    (out, errors)
}

#[test]
fn probes_go_to_standard_error_alike_from_run_and_replay_and_change_no_result() {
    let desk = Desk::new();
    let (quiet, probed) = (desk.run("run a.walk --record a.rec --json"), desk.run("run a.walk --probe all --json"));
    assert_eq!((&*quiet.0, &*quiet.1), (&*probed.0, ""));
    assert!(probed.1.lines().all(|line| line.starts_with('[') && line.contains("] tick=")));
    let about_bodies =
        |log: &str| log.lines().filter(|line| line.ends_with("body=0")).map(str::to_owned).collect::<Vec<_>>();
    assert_eq!(about_bodies(&desk.run("replay a.rec --probe all").1), about_bodies(&probed.1));
    assert!(about_bodies(&probed.1).len() > 100);
}

#[test]
fn variables_turn_probes_on_only_when_set_to_one() {
    let desk = Desk::new();
    let log = |value| texts(desk.command("run a.walk").env("ACDREAM_PROBE_CELL", value).output().unwrap(), 0).1;
    assert_eq!(log("1"), desk.run("run a.walk --probe cell-transit").1);
    assert_eq!([log("1").lines().count(), log("0").lines().count()], [2, 0]);
}

#[test]
fn probe_lines_are_limited_by_tick_cell_and_body() {
    let desk = Desk::new();
    let lines = |flags: &str| -> Vec<Value> {
        let log = desk.run(&format!("run a.walk --probe-json {flags}")).1;
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let ticks: Vec<_> = lines("--probe resolve --probe-ticks 3..5").iter().map(|line| line["tick"].clone()).collect();
    assert_eq!(ticks, [3, 4, 5]);
    let in_doorway = lines("--probe indoor-bsp,cell-cache --probe-cell 0xa9b40100");
    assert!(in_doorway.len() > 1 && in_doorway.iter().all(|line| line["cell"] == "0xA9B40100"));
    assert!(lines("--probe resolve --probe-body 1").is_empty());
    assert!(desk.refusal("run a.walk --probe-ticks 9..3").contains("ends before it starts"));
    assert!(desk.refusal("run a.walk --probe nonsense").contains("is no probe"));
}

#[test]
fn triage_counts_the_misses_that_the_probe_shows() {
    let desk = Desk::new();
    let (triage, lines) = (desk.json("triage a.walk"), desk.run("run a.walk --probe walk-miss").1.lines().count());
    assert!(lines > 0);
    assert_eq!(
        [&triage["misses"], &triage["by_cause"]["airborne"], &triage["by_cause"]["no-floor"]],
        [lines, lines, 0]
    );
    assert!(desk.run("triage a.walk").0.ends_with("Nothing is suspect, and every move agrees with the geometry.\n"));
}

#[test]
fn explain_tells_the_marked_tick_the_first_and_none_past_the_end() {
    let desk = Desk::new();
    let ticks = desk.json("run a.walk")["ticks"].as_u64().unwrap();
    let marked = desk.json("explain a.walk");
    assert_eq!(marked["tick"], ticks);
    assert!(marked["bodies"][0]["why"].as_str().unwrap().contains("Its last move was held back"), "{marked}");
    let pushing = desk.run(&format!("explain a.walk --tick {}", ticks - 2)).0;
    assert!(pushing.contains("of cell 0xA9B40101 (a wall facing east)"), "{pushing}");
    assert!(pushing.ends_with("Every invariant holds on this tick.\n"), "{pushing}");
    assert!(desk.run("explain a.walk --tick 0").0.contains("standing on the terrain of 0xA9B40018"));
    assert!(desk.refusal("explain a.walk --tick 9999").contains(&format!("its last is {ticks}")));
    assert!(desk.refusal("explain a.walk --body 1").contains("no player 1"));
}

#[test]
fn explain_adds_the_invariant_that_a_tick_breaks() {
    let desk = Desk::new();
    desk.script("local.walk", "start 0xA9B40101 [57.435 182.83 94.025]\nwith contact 0xA9B40101 0 0 1 -0.02\nwait 2\n");
    let told = desk.json("explain local.walk --tick 2");
    assert_eq!([&told["findings"][0]["invariant"], &told["bodies"][0]["wrong"][0]["kind"]], ["contact", "local-plane"]);
}

#[test]
fn resolve_explains_and_probes_without_disturbing_its_results() {
    let desk = Desk::new();
    let case =
        r#"{"id":"my case","cell":"0xA9B40101","from":[57.4,182.8,94.1],"to":[57.4,182.8,93.9],"velocity":[0,0,-6]}"#;
    fs::write(desk.0.path().join("cases.jsonl"), case).unwrap();
    let run = |words| texts(desk.command(words).arg("--world").arg(doorstep_tests::town_folder()).output().unwrap(), 0);
    let (plain, told) = (run("resolve cases.jsonl"), run("resolve cases.jsonl --explain --probe resolve"));
    assert_eq!(plain.0, told.0);
    assert!(told.1.contains(" case=my_case\n") && told.1.contains("It has landed at z = 94.025."), "{}", told.1);
}

#[test]
fn plot_draws_each_storey_and_both_runs_with_their_names_as_text() {
    let desk = Desk::new();
    desk.script("b&c.walk", CELLAR);
    let storeys = &desk.json("plot a.walk b&c.walk -o out.svg")["storeys"];
    assert_eq!(storeys[0], "Ground level, z = 94.0 m, in 0xA9B4");
    assert_eq!(storeys[1], "Below ground, z = 91.0 m, in 0xA9B4");
    let svg = desk.read("out.svg");
    assert!(svg.contains("b&amp;c.walk") && !svg.contains("b&c"));
    // The legend has one of each.
    for class in ["walk t0", "walk t1", "air t0", "wall", "block", "contact", "mark", "transit t0"] {
        assert!(svg.matches(&format!("class=\"{class}")).count() > 1, "no {class}");
    }
}

#[test]
fn plot_replaces_a_picture_but_nothing_else() {
    let desk = Desk::new();
    desk.run("plot a.walk -o out.svg");
    desk.run("plot a.walk -o out.svg --ticks 5");
    assert!(!desk.read("out.svg").contains("NaN") && !desk.read("out.svg").contains("inf"));
    assert!(desk.refusal("plot a.walk -o a.walk").contains("exists already"));
    assert!(desk.refusal("plot a.walk -o out.svg --ticks 9000..").contains("no player is in the world"));
}

#[test]
fn plot_of_a_long_run_stays_small() {
    let desk = Desk::new();
    desk.script(
        "long.walk",
        "spawn 0xA9B40020 [85 186 94.005]\nrun 2\nrepeat 10000\nturn 137.5\nhold forward for 3\nend\n",
    );
    let bytes = desk.json("plot long.walk -o long.svg")["bytes"].as_u64().unwrap();
    assert!(bytes < 300_000, "{bytes}");
}

#[test]
fn pick_gives_the_entity_and_the_wall_in_metres() {
    let desk = Desk::new();
    let pick =
        |at: &str, words: &str| desk.command(&format!("pick --json {words}")).args(["--at", at]).output().unwrap();
    let json = |output| serde_json::from_str::<Value>(&texts(output, 0).0).unwrap();
    let down = json(pick("0xA9B40025 [101 99 94]", "--toward 101 99 -500"));
    assert_eq!((&down["entity"], &down["wall_distance"]), (&Value::Null, &Value::from(1.5)));
    assert_eq!(json(pick("0xA9B40025 [101 99 94]", "--toward 101 99 500"))["wall_distance"], Value::Null);
    assert_eq!(json(pick("0xA9B40025 [101 99 94]", "--toward 104 116 95"))["name"], "Farmer");
    assert!(texts(pick("0xA9B40025 [101 99 94]", "--toward 101 99 95.5"), 2).1.contains("no direction"));
    assert!(texts(pick("0x11110100 [1 1 1]", "--toward 1 2 3"), 2).1.contains("no cell 0x11110100"));
}
