//! `doorstep goldens`, on small projects whose runs are then changed.

use std::fs;

use doorstep_tests::sandbox::{Said, Sandbox};
use doorstep_tests::{repository, sandbox};
use serde_json::json;

use crate::commands::sandbox_with_hut;

#[test]
fn changes_are_told_by_tick_and_accepted_on_request() {
    let sandbox = sandbox_with_hut();
    sandbox.write("recordings/jumps/a.walk", "world ../../hut.toml\nwait 7\njump 0.5\nwait 60");
    sandbox.run("run recordings/jumps/a.walk --record recordings/b.rec").with_status(0);
    sandbox.run("goldens").with_status(1).saying("b.rec: has no snapshot yet");
    sandbox.run("goldens --update").with_status(0);
    sandbox.run("goldens").with_status(0).saying("0 of 2 golden runs changed");

    sandbox.edit("recordings/jumps/a.walk", "jump 0.5", "jump 0.56");
    let changed =
        sandbox.run("goldens").with_status(1).saying("jumps/a.walk: changed from tick 8, in position, velocity");
    changed.saying("lands 3 ticks later").saying("1 of 2 golden runs changed");
    fs::remove_dir_all(sandbox.path("snapshots/baselines")).unwrap();
    sandbox.run("goldens").with_status(1).saying("changed by tick 8").saying("lands 3 ticks later");

    fs::rename(sandbox.path("recordings/jumps/a.walk"), sandbox.path("recordings/jumps/c.walk")).unwrap();
    sandbox.run("goldens").with_status(1).saying("jumps__a.walk.snap: its run is gone");
    sandbox.write("snapshots/other_test.snap", "---\nsource: src/lib.rs\n---\nnot a run\n");
    sandbox.run("goldens --update").with_status(0);
    assert!(
        sandbox.path("snapshots/other_test.snap").exists() && !sandbox.path("snapshots/jumps__a.walk.snap").exists()
    );
    sandbox.run("goldens").with_status(0);

    sandbox.edit("recordings/jumps/c.walk", "wait 60", "expect grounded");
    sandbox.run("goldens --update").with_status(1).saying("expected grounded");
    sandbox.run("goldens").with_status(1).saying("1 of 2 golden runs changed");
}

#[test]
fn a_recording_that_no_longer_replays_is_recorded_anew_only_by_force() {
    let sandbox = sandbox_with_hut();
    sandbox.write("a.walk", "world hut.toml\nwait 7\nhold forward for 20");
    sandbox.run("run a.walk --record a.rec").with_status(0);
    fs::create_dir(sandbox.path("recordings")).unwrap();
    fs::copy(sandbox.path("a.rec"), sandbox.path("recordings/a.rec")).unwrap();
    sandbox.run("goldens --update").with_status(0);

    let sound = crate::read(&fs::read(sandbox.path("a.rec")).unwrap());
    let of_other_physics = crate::replays::with_fault(&sound, 12, |state| {
        state.players[0].body.position.origin.x += doorstep_sim::Fx::ONE;
    });
    fs::write(sandbox.path("recordings/a.rec"), &of_other_physics).unwrap();
    sandbox.run("goldens").with_status(1).saying(
        "a.rec: changed from tick 12, in position; is at least 1.000 m off, at tick 27; ends 1.000 m from where it did",
    );
    sandbox.run("goldens --update").with_status(1).saying("--force");
    assert_eq!(fs::read(sandbox.path("recordings/a.rec")).unwrap(), of_other_physics);
    sandbox.run("goldens --update --force").with_status(0);
    sandbox.run("diff a.rec recordings/a.rec").with_status(0).saying("agree on all 27 ticks");
}

/// An author's repository, with a script and a recording that go from one room to the next.
fn authors_sandbox() -> Sandbox {
    let sandbox = sandbox!();
    fs::create_dir(sandbox.path(".git")).unwrap();
    let rooms = "room = [\n{ x = [0, 6], y = [0, 4] },\n{ x = [0, 6], y = [4.3, 8] },\n]";
    sandbox.write("keep.toml", format!("start = {{ at = [3, 1] }}\n{rooms}\ndoorway = [{{ at = [3, 4] }}]\n"));
    sandbox.write("recordings/a.walk", "world ../keep.toml\ngoto 3 7\nhold forward for 20");
    sandbox.run("run recordings/a.walk --record recordings/b.rec").with_status(0);
    sandbox.run("goldens --update").with_status(0);
    sandbox
}

#[test]
fn a_recording_is_also_played_in_its_world_file_as_that_is_now() {
    let sandbox = authors_sandbox();
    assert!(sandbox.read("snapshots/b.rec.snap").starts_with("---\nsource: \"recordings/b.rec\"\n"));
    sandbox.edit("keep.toml", "doorway", "prop = [{ at = [0.5, 0.5], sphere = 0.2 }]\ndoorway");
    sandbox
        .run("goldens")
        .with_status(0)
        .saying("b.rec: keep.toml has changed since it was recorded, and it plays the same");
    sandbox.edit("keep.toml", "[0.5, 0.5], sphere = 0.2", "[3, 6], box = [2, 1, 2]");
    sandbox.run("goldens").with_status(1).saying("it plays differently there").saying("b.rec: changed from tick");
    sandbox.run("goldens --update").with_status(1).saying("--force");
    sandbox.run("goldens --update --force").with_status(0);
    assert!(!sandbox.run("goldens").with_status(0).out.contains("keep.toml"));

    sandbox.edit("keep.toml", "box", "bax");
    sandbox.run("goldens --json").with_status(1).saying("bax");
    fs::remove_file(sandbox.path("keep.toml")).unwrap();
    sandbox.run("goldens").saying("b.rec: keep.toml is not there");
}

#[test]
fn a_room_that_renumbers_cells_is_reported_as_that() {
    let sandbox = authors_sandbox();
    sandbox.edit("keep.toml", "room = [", "room = [{ x = [20, 26], y = [0, 4] },");
    let cells =
        "takes the same path, but cells were renumbered: 0xA9B40100 is now 0xA9B40101, 0xA9B40102 is now 0xA9B40103";
    sandbox.run("goldens").with_status(1).saying(&format!("a.walk: {cells}")).saying(&format!("b.rec: {cells}"));

    sandbox.edit("keep.toml", "[4.3, 8]", "[4.3, 9]");
    let said =
        sandbox.run("goldens").with_status(1).saying("ends 0.953 m from where it did").saying("cells were renumbered");
    assert!(!said.out.contains("enters") && !said.out.contains("same path"), "{}", said.out);
}

#[test]
fn a_change_is_told_by_its_largest_distance_and_by_what_the_body_met() {
    let sandbox = sandbox!();
    sandbox
        .write("room.toml", "room = [{ x = [0, 6], y = [0, 9] }]\nblock = [{ x = [0, 6], y = [4, 5], z = [0, 0.5] }]");
    // Each run goes over the step and back, so it ends where it began however high the step is.
    for (name, x) in [("a", 2), ("b", 3)] {
        sandbox.write(
            &format!("recordings/{name}.walk"),
            format!("world ../room.toml\nspawn {x} 1\ngoto {x} 8\ngoto {x} 1"),
        );
    }
    sandbox.write("recordings/c.walk", "world ../room.toml\nspawn 3 1\njump 0.1\nwait 30");
    sandbox.run("goldens --update").with_status(0);

    sandbox.edit("room.toml", "0.5]", "1.5]");
    let changed = sandbox.run("goldens --json").with_status(1).json();
    let (run, groups) = (&changed["runs"][0], changed["groups"].as_array().unwrap());
    assert!(run["max_distance"].as_f64().unwrap() > 4.0 && run["end_distance"].as_f64().unwrap() < 0.001, "{run}");
    let rules = |when: &str| run["divergence"][when]["rules"].to_string();
    assert!(rules("then").contains("rest-on-polygon") && rules("now").contains("slide-along-crease"), "{run}");
    assert_eq!((groups.len(), &groups[0]["runs"]), (1, &json!(["a.walk", "b.walk"])));
    let said = sandbox.run("goldens").saying("2 runs, first different when `").saying("then, the body met polygon");
    said.saying("now,  the body met polygon").saying("2 of 3 golden runs changed, by up to 6.");
}

#[test]
fn a_solid_that_is_only_renumbered_is_reported_as_that() {
    let sandbox = sandbox!();
    sandbox.write("room.toml", "room = [{ x = [0, 6], y = [0, 9] }]\nprop = [{ at = [3, 5], box = [2, 1, 2] }]");
    sandbox.write("recordings/a.walk", "world ../room.toml\nspawn 3 1\ngoto 3 8");
    sandbox.run("goldens --update").with_status(0);
    sandbox.edit("room.toml", "prop = [", "prop = [{ at = [1, 8], sphere = 0.2 }, ");
    sandbox.run("goldens").with_status(1).saying("a.walk: has the same state on every tick");
}

#[test]
fn a_run_that_cannot_start_counts_and_no_runs_are_no_pass() {
    let sandbox = authors_sandbox();
    sandbox.edit("recordings/a.walk", "goto", "spawn 0xA9B40177 [30 1 0]\ngoto");
    sandbox.run("goldens").with_status(1).saying("1 run, cannot be played").saying("1 of 2 golden runs changed");

    fs::remove_file(sandbox.path("recordings/a.walk")).unwrap();
    fs::remove_file(sandbox.path("recordings/b.rec")).unwrap();
    for command in ["goldens", "goldens --update"] {
        sandbox.run(command).with_status(2).saying("there is no golden run here");
    }
    assert!(sandbox.path("snapshots/a.walk.snap").exists());
}

#[test]
fn the_rules_are_blamed_only_for_what_they_change() {
    let sandbox = sandbox!();
    sandbox.write("recordings/heavy.walk", "world village\nbody burden 2\njump\nwait 20");
    sandbox.write("recordings/light.walk", "world village\nwait 5\nhold forward for 10");
    sandbox.run("goldens --update --rules 1").with_status(0);
    sandbox.edit("recordings/light.walk", "wait 5", "wait 6");
    let runs = sandbox.run("goldens --rules mended --json").with_status(1).json()["runs"].clone();
    assert_eq!([&runs[0]["caused_by_rules"], &runs[1]["caused_by_rules"]], [true, false]);
    assert!(!sandbox.run("goldens").with_status(1).out.contains("under rules"));
}

#[test]
fn a_fault_of_the_game_is_kept_only_where_it_is_marked() {
    let sandbox = sandbox!();
    sandbox.write("cell.toml", "room = [{ x = [0, 1], y = [0, 1], height = 2 }]");
    sandbox.write("recordings/a.walk", "world ../cell.toml\nrules original\nhold forward for 5");
    sandbox.run("goldens --update").with_status(1);
    sandbox.edit("recordings/a.walk", "hold", "mark\nhold");
    sandbox.run("goldens --update").with_status(0).saying("a.walk: as in the game, ");
    sandbox.run("goldens --update --rules mended").with_status(1);
}

#[test]
fn a_damaged_baseline_costs_only_the_detail() {
    let sandbox = authors_sandbox();
    sandbox.edit("recordings/a.walk", "goto 3 7", "goto 3 6");
    let path = sandbox.path("snapshots/baselines/a.walk.baseline");
    let mut bytes = fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(path, bytes).unwrap();
    sandbox.run("goldens").with_status(1).saying("a.walk: changed by tick").saying("is at least");
}

/// The golden test leaves the invariants out, to be quick.
#[test]
fn the_projects_own_golden_runs_keep_the_invariants_and_have_baselines() {
    let sandbox = sandbox!();
    let said = Said::by(sandbox.command("goldens --json").arg(repository(""))).json();
    for run in said["runs"].as_array().unwrap() {
        assert_eq!((&run["faults"], &run["has_baseline"]), (&json!([]), &json!(true)), "{}", run["name"]);
    }
}
