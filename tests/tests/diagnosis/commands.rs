//! The commands, as a user runs them.

use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_tests::sandbox::{Said, Sandbox};
use doorstep_tests::town_folder;
use doorstep_tools::diagnose::Narrator;
use serde_json::Value;

/// Into the town's cottage, a jump, and then at a wall. It marks the last tick.
const WALK: &str =
    "spawn 0xA9B40018 [57.435 187 94.005]\nrun\ngoto 57.435 182.83\njump 0.3\nwait 40\ngoto 50 182.83\nmark\n";
/// From the back room down to the cellar.
const CELLAR: &str = "spawn 0xA9B40103 [54.855 179.25 94.025]\nrun\ngoto 54.855 175.97\ngoto 61.8 175.97\n";

/// A sandbox with [`WALK`] on it as `a.walk`.
fn sandbox_with_walk() -> Sandbox {
    let sandbox = doorstep_tests::sandbox!();
    write_script(&sandbox, "a.walk", WALK);
    sandbox
}

fn write_script(sandbox: &Sandbox, name: &str, steps: &str) {
    sandbox.write(name, format!("world {}\n{steps}", town_folder().display()));
}

#[test]
fn probes_go_to_standard_error_alike_from_run_and_replay_and_change_no_result() {
    let sandbox = sandbox_with_walk();
    let (quiet, probed) = (
        sandbox.run("run a.walk --record a.rec --json").with_status(0),
        sandbox.run("run a.walk --probe all --json").with_status(0),
    );
    assert_eq!((&*quiet.out, &*quiet.err), (&*probed.out, ""));
    assert!(probed.err.lines().all(|line| line.starts_with('[') && line.contains("] tick=")));
    let about_bodies =
        |log: &str| log.lines().filter(|line| line.ends_with("body=0")).map(str::to_owned).collect::<Vec<_>>();
    assert_eq!(about_bodies(&sandbox.run("replay a.rec --probe all").with_status(0).err), about_bodies(&probed.err));
    assert!(about_bodies(&probed.err).len() > 100);
}

#[test]
fn variables_turn_probes_on_only_when_set_to_one() {
    let sandbox = sandbox_with_walk();
    let log = |value| Said::by(sandbox.command("run a.walk").env("ACDREAM_PROBE_CELL", value)).with_status(0).err;
    assert_eq!(log("1"), sandbox.run("run a.walk --probe cell-transit").with_status(0).err);
    assert_eq!([log("1").lines().count(), log("0").lines().count()], [2, 0]);
}

#[test]
fn probe_lines_are_limited_by_tick_cell_and_body() {
    let sandbox = sandbox_with_walk();
    let lines = |flags: &str| -> Vec<Value> {
        let log = sandbox.run(&format!("run a.walk --probe-json {flags}")).with_status(0).err;
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let ticks: Vec<_> = lines("--probe resolve --probe-ticks 3..5").iter().map(|line| line["tick"].clone()).collect();
    assert_eq!(ticks, [3, 4, 5]);
    let in_doorway = lines("--probe indoor-bsp,cell-cache --probe-cell 0xa9b40100");
    assert!(in_doorway.len() > 1 && in_doorway.iter().all(|line| line["cell"] == "0xA9B40100"));
    assert!(lines("--probe resolve --probe-body 1").is_empty());
    sandbox.run("run a.walk --probe-ticks 9..3").with_status(2).saying("ends before it starts");
    sandbox.run("run a.walk --probe nonsense").with_status(2).saying("is no probe");
}

#[test]
fn triage_counts_the_misses_that_the_probe_shows() {
    let sandbox = sandbox_with_walk();
    let (triage, lines) = (
        sandbox.run("triage a.walk --json").with_status(0).json(),
        sandbox.run("run a.walk --probe walk-miss").with_status(0).err.lines().count(),
    );
    assert!(lines > 0);
    assert_eq!(
        [&triage["misses"], &triage["by_cause"]["airborne"], &triage["by_cause"]["no-floor"]],
        [lines, lines, 0]
    );
    assert!(
        sandbox
            .run("triage a.walk")
            .with_status(0)
            .out
            .ends_with("Nothing is suspect, and every move agrees with the geometry.\n")
    );
}

#[test]
fn explain_tells_the_marked_tick_the_first_and_none_past_the_end() {
    let sandbox = sandbox_with_walk();
    let ticks = sandbox.run("run a.walk --json").with_status(0).json()["ticks"].as_u64().unwrap();
    let marked = sandbox.run("explain a.walk --json").with_status(0).json();
    assert_eq!(marked["tick"], ticks);
    assert!(marked["bodies"][0]["why"].as_str().unwrap().contains("Its last move was held back"), "{marked}");
    let pushing = sandbox.run(&format!("explain a.walk --tick {}", ticks - 2)).with_status(0).out;
    assert!(pushing.contains("of cell 0xA9B40101 (a wall facing east)"), "{pushing}");
    assert!(pushing.contains("Every invariant holds on this tick.\n"), "{pushing}");
    assert!(
        sandbox.run("explain a.walk --tick 0").with_status(0).out.contains("standing on the terrain of 0xA9B40018")
    );
    sandbox.run("explain a.walk --tick 9999").with_status(2).saying(&format!("its last is {ticks}"));
    sandbox.run("explain a.walk --player 1").with_status(2).saying("no player 1");
}

#[test]
fn explain_adds_the_invariant_that_a_tick_breaks() {
    let sandbox = sandbox_with_walk();
    write_script(
        &sandbox,
        "local.walk",
        "start 0xA9B40101 [57.435 182.83 94.025]\nwith contact 0xA9B40101 0 0 1 -0.02\nwait 2\n",
    );
    let told = sandbox.run("explain local.walk --tick 2 --json").with_status(0).json();
    assert_eq!([&told["findings"][0]["invariant"], &told["bodies"][0]["wrong"][0]["kind"]], ["contact", "local-plane"]);
}

#[test]
fn resolve_explains_and_probes_without_disturbing_its_results() {
    let sandbox = sandbox_with_walk();
    let case =
        r#"{"id":"my case","cell":"0xA9B40101","from":[57.4,182.8,94.1],"to":[57.4,182.8,93.9],"velocity":[0,0,-6]}"#;
    sandbox.write("cases.jsonl", case);
    let run = |words| Said::by(sandbox.command(words).arg("--world").arg(town_folder())).with_status(0);
    let (plain, told) = (run("resolve cases.jsonl"), run("resolve cases.jsonl --explain --probe resolve"));
    assert_eq!(plain.out, told.out);
    assert!(told.err.contains(" case=my_case\n") && told.err.contains("It has landed at z = 94.025."), "{}", told.err);
}

#[test]
fn plot_draws_each_storey_and_both_runs_with_their_names_as_text() {
    let sandbox = sandbox_with_walk();
    write_script(&sandbox, "b&c.walk", CELLAR);
    let storeys = &sandbox.run("plot a.walk b&c.walk -o out.svg --json").with_status(0).json()["storeys"];
    assert_eq!(storeys[0], "Ground level, z = 94.0 m, in 0xA9B4");
    assert_eq!(storeys[1], "Below ground, z = 91.0 m, in 0xA9B4");
    let svg = sandbox.read("out.svg");
    assert!(svg.contains("b&amp;c.walk") && !svg.contains("b&c"));
    // The legend has one of each.
    for class in ["walk t0", "walk t1", "air t0", "wall", "block", "contact", "mark", "transit t0"] {
        assert!(svg.matches(&format!("class=\"{class}")).count() > 1, "no {class}");
    }
}

#[test]
fn plot_replaces_a_picture_but_nothing_else() {
    let sandbox = sandbox_with_walk();
    sandbox.run("plot a.walk -o out.svg").with_status(0);
    sandbox.run("plot a.walk -o out.svg --ticks 5").with_status(0);
    assert!(!sandbox.read("out.svg").contains("NaN") && !sandbox.read("out.svg").contains("inf"));
    sandbox.write("notes.txt", "precious");
    sandbox.run("plot a.walk -o notes.txt").with_status(2).saying("exists already");
    sandbox.run("plot a.walk -o out.svg --ticks 9000..").with_status(2).saying("those ticks are past the end");
}

#[test]
fn plot_of_a_long_run_stays_small() {
    let sandbox = sandbox_with_walk();
    write_script(
        &sandbox,
        "long.walk",
        "spawn 0xA9B40020 [85 186 94.005]\nrun 2\nrepeat 10000\nturn 137.5\nhold forward for 3\nend\n",
    );
    let bytes = sandbox.run("plot long.walk -o long.svg --json").with_status(0).json()["bytes"].as_u64().unwrap();
    assert!(bytes < 300_000, "{bytes}");
}

#[test]
fn pick_gives_the_object_and_the_wall_in_metres() {
    let sandbox = sandbox_with_walk();
    let pick = |at: &str, words: &str| Said::by(sandbox.command(&format!("pick --json {words}")).args(["--at", at]));
    let json = |said: Said| said.with_status(0).json();
    let down = json(pick("0xA9B40025 [101 99 94]", "--toward 101 99 -500"));
    assert_eq!((&down["entity"], &down["wall_distance"]), (&Value::Null, &Value::from(1.5)));
    assert_eq!(json(pick("0xA9B40025 [101 99 94]", "--toward 101 99 500"))["wall_distance"], Value::Null);
    assert_eq!(json(pick("0xA9B40025 [101 99 94]", "--toward 104 116 95"))["name"], "Farmer");
    pick("0xA9B40025 [101 99 94]", "--toward 101 99 95.5").with_status(2).saying("no direction");
    pick("0x11110100 [1 1 1]", "--toward 1 2 3").with_status(2).saying("no cell 0x11110100");
}

#[test]
fn explain_from_a_stored_state_says_what_following_the_whole_run_does() {
    let sandbox = doorstep_tests::sandbox!();
    sandbox.write("room.toml", "room = [{ x = [0, 8], y = [0, 8] }]");
    // Ann pushes at a wall and then rests there, each for longer than states are apart. Bob meets it when she does, and leaves.
    let ann = "player Ann\nspawn 2 6\nwait 6000\nhold forward for 700\nwait 700";
    let bob = "player Bob\nspawn 6 6\nwait 6000\nhold forward for 100\nhold back for 10\nwait 1290";
    sandbox.write("a.walk", format!("world room.toml\n{ann}\n{bob}"));
    sandbox.run("run a.walk --record a.rec").with_status(0);
    let run = doorstep_io::runs::open(&sandbox.path("a.rec"), &Default::default(), false).unwrap();
    let mut narrator = Narrating::default();
    run.recording.replay(run.world.source.clone(), &mut [&mut narrator]).unwrap();
    for tick in [5999, 6005, 6105, 6300, 6301, 6650, 7400] {
        let told = sandbox.run(&format!("explain a.rec --tick {tick} --json")).with_status(0).json();
        assert_eq!(
            [0, 1].map(|player| told["bodies"][player]["why"].as_str().unwrap()),
            narrator.reasons[tick - 1][..],
            "{tick}"
        );
    }
    let last = &narrator.reasons[7399];
    assert!(last[0].contains("held back, at tick 6") && !last[1].contains("held back"), "{last:?}");
}

/// Follows every tick with its probes, and keeps why each player ended where it did.
#[derive(Default)]
struct Narrating {
    narrator: Narrator,
    reasons: Vec<Vec<String>>,
}

impl Observer for Narrating {
    fn wants_probes(&self, _tick: u32) -> bool {
        true
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.reasons.push(tick.state().players.iter().map(|player| self.narrator.tell(tick, player.id).why).collect());
        self.narrator.follow(tick);
        Ok(Flow::Continue)
    }
}
