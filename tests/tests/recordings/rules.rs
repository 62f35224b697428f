//! Rules as a value: what a release stored verifies for ever, and a run keeps the rules that it was made under.

use std::fs;
use std::path::Path;

use doorstep_io::runs;
use doorstep_sim::Rules;
use doorstep_tests::sandbox::Sandbox;
use doorstep_tests::{repository, sandbox};

use crate::commands::sandbox_with_hut;

#[test]
fn every_recording_of_a_release_verifies() {
    let mut verified = 0;
    for folder in [".", "release-1", "release-2", "release-3"] {
        for path in
            fs::read_dir(repository("tests/data/formats").join(folder)).unwrap().map(|entry| entry.unwrap().path())
        {
            if path.extension().is_some_and(|extension| extension == "rec") {
                let run = runs::open(&path, &Default::default(), false).unwrap();
                let (driver, divergence) = run.recording.replay(run.world.source.clone(), &mut []).unwrap();
                assert_eq!((divergence, &run.changed[..]), (None, &[][..]), "{}", path.display());
                assert_eq!(run.recording.stored_state(run.recording.ticks()).as_ref(), Some(driver.state()));
                verified += 1;
            }
        }
    }
    assert!(verified > 10);
}

#[test]
fn the_game_and_the_first_release_keep_the_faults_that_are_cured() {
    let sandbox = sandbox!();
    for folder in ["recordings/traps", "recordings/bodies"] {
        copy_folder(&repository(folder), &sandbox, ".");
    }
    let traps = [
        "cones",
        "glancing-landing",
        "half-pushed",
        "obstacle-overhead",
        "ramp-lip",
        "shaft",
        "sphere-and-wall",
        "stale-ground",
        "two-crates",
        "v-of-ramps",
    ];
    let bodies = [
        "deep-step-down",
        "floor-between-the-spheres",
        "one-sphere-ceiling",
        "shallow-step-on-a-slope",
        "slim",
        "small-foot-down-a-spire",
        "small-head-ceiling",
    ];
    for rules in ["1", "original"] {
        for name in traps.into_iter().chain(bodies) {
            sandbox.run(&format!("run {name}.walk --rules {rules}")).with_status(1);
        }
        for name in ["no-edge-slide-on-a-bank", "one-sphere-sill"] {
            sandbox.run(&format!("run {name}.walk --check --rules {rules}")).with_status(1).saying("overlap");
        }
    }
}

fn copy_folder(from: &Path, sandbox: &Sandbox, to: &str) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let name = format!("{to}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), sandbox, &name);
        } else {
            sandbox.write(&name, fs::read(entry.path()).unwrap());
        }
    }
}

#[test]
fn the_golden_runs_of_a_release_pass_until_they_are_updated() {
    let sandbox = sandbox!();
    copy_folder(&repository("tests/data/formats/release-1/goldens"), &sandbox, ".");
    sandbox.run("goldens").with_status(0).saying("0 of 4 golden runs changed");
    // That release's baselines are recordings, which still tell the first tick. Its rules have not changed.
    let script = sandbox.read("recordings/l-opening.walk");
    sandbox.write("recordings/l-opening.walk", script.replace("goto", "wait 3\ngoto"));
    let said = sandbox.run("goldens").with_status(1).saying("l-opening.walk: changed from tick 1, in position");
    assert!(!said.out.contains("under rules"), "{}", said.out);
    sandbox.write("recordings/l-opening.walk", script);
    fs::remove_dir_all(sandbox.path("snapshots/baselines")).unwrap();
    sandbox.run("goldens").with_status(0);

    sandbox.run("goldens --update").with_status(0);
    assert!(sandbox.read("snapshots/l-opening.walk.snap").contains(&format!("---\nrules {}\n", Rules::MENDED)));
    sandbox.run("goldens").with_status(0);
}

#[test]
fn the_golden_runs_of_the_second_rules_pass_and_their_baselines_are_read() {
    let sandbox = sandbox!();
    copy_folder(&repository("tests/data/formats/release-2/goldens"), &sandbox, ".");
    sandbox.run("goldens").with_status(0).saying("0 of 3 golden runs changed");
    sandbox.edit("recordings/world-files/l-opening.walk", "goto", "wait 3\ngoto");
    sandbox.run("goldens").with_status(1).saying("l-opening.walk: changed from tick 1, in position");
}

#[test]
fn the_golden_runs_of_the_third_rules_pass_and_their_baselines_are_read() {
    let sandbox = sandbox!();
    copy_folder(&repository("tests/data/formats/release-3/goldens"), &sandbox, ".");
    sandbox.run("goldens").with_status(0).saying("0 of 3 golden runs changed");
    sandbox.edit("recordings/traps/narrows.walk", "run for 1", "run for 1\nturn 90");
    sandbox.run("goldens").with_status(1).saying("narrows.walk: ");
}

#[test]
fn rules_are_named_in_any_case_and_print_with_their_version() {
    let (newest, original) = (Rules::MENDED.version().to_string(), format!("original-{}", Rules::MENDED.version()));
    for (text, printed) in [("Mended", &*newest), ("ORIGINAL", &original), (" 1", "1"), ("original-2", "original-2")] {
        let rules: Rules = text.parse().unwrap();
        assert_eq!((rules.to_string().as_str(), printed.parse()), (printed, Ok(rules)));
    }
    for text in ["", "0", "99", "original-1", "original-", "-1", "game"] {
        assert!(text.parse::<Rules>().is_err(), "{text}");
    }
}

#[test]
fn a_run_keeps_its_rules_through_recordings_and_scripts() {
    let sandbox = sandbox_with_hut();
    sandbox.write("a.walk", "world hut.toml\nrules original\nhold forward for 90");
    let rules_of = |file: &str| sandbox.run(&format!("info {file} --json")).json()["rules"].clone();
    sandbox.run("run a.walk --record a.rec").with_status(0);
    sandbox.run("run a.walk --rules 1 --record b.rec").with_status(0);
    sandbox.run("replay a.rec --record c.rec").with_status(0);
    sandbox.run("script a.rec -o d.walk").with_status(0);
    sandbox.run("shrink b.rec --keep blocked -o e.walk").with_status(0);
    let found = ["a.rec", "b.rec", "c.rec", "d.walk", "e.walk"].map(rules_of);
    let original = &*Rules::ORIGINAL.to_string();
    assert_eq!(found, [original, "1", original, original, "1"]);
}

#[test]
fn mistakes_in_the_rules_are_named() {
    let sandbox = sandbox!();
    let newest = Rules::MENDED.version();
    let choices = format!("the rules are `mended`, `original`, a version from 1 to {newest}, or `original-{newest}`");
    for (script, said) in [
        ("rules newest", &*format!("line 1: {choices}, not `newest`")),
        ("rules", "line 1: the name or version of the rules is missing"),
        ("rules 1\nrules 2", "line 2: the script has named its rules already"),
        ("wait 1\nrules 2", "line 2: `rules` must come before the first step"),
    ] {
        sandbox.write("a.walk", script);
        sandbox.run("run a.walk").with_status(2).saying(said);
    }
    sandbox.run(&format!("info --rules {}", newest + 1)).with_status(2).saying(&choices);
}

/// A walker pushes squarely at a door, and then opens it.
const DOOR_PUSH: &str = "world gate.toml\nbody gait steady\nspawn 0xA9B40100 [3 2.5 0]\nhold forward for 30\nselect Gate\nuse\nhold forward for 30";

fn sandbox_with_gate() -> Sandbox {
    let sandbox = sandbox!();
    sandbox.write("gate.toml", fs::read(repository("recordings/doors/gate.toml")).unwrap());
    sandbox.write("a.walk", DOOR_PUSH);
    sandbox
}

#[test]
fn a_fault_of_the_game_is_called_one() {
    let sandbox = sandbox_with_gate();
    assert!(!sandbox.run("run a.walk --check").with_status(0).err.contains("The game itself"));
    let checked = sandbox.run("run a.walk --rules original --check --record a.rec --json").with_status(1);
    let finding = checked.json()["findings"][0].clone();
    assert_eq!((&finding["in_the_game"], &finding["mended_gets_away"]), (&true.into(), &true.into()));
    let explained = sandbox.run(&format!("explain a.rec --tick {}", finding["tick"]));
    for said in [checked, sandbox.run("replay a.rec --check").with_status(1), explained] {
        said.saying("The game itself does this").saying("Under `mended` the body gets away");
    }

    sandbox.write("cell.toml", "room = [{ x = [0, 1], y = [0, 1], height = 2 }]");
    sandbox.write("b.walk", "world cell.toml\nrules original\nhold forward for 5");
    sandbox.run("run b.walk --check").with_status(1).saying("does not get away either");
}

#[test]
fn a_replay_says_from_which_tick_and_by_how_much_other_rules_differ() {
    let sandbox = sandbox_with_gate();
    let stopped =
        sandbox.run("run a.walk --rules original --record a.rec --json").json()["bodies"][0]["pos"][1].as_f64();
    let replayed = sandbox.run("replay a.rec --rules mended --json").with_status(1).json()["recordings"][0].clone();
    let (gap, went_on) = (&replayed["other_rules"], replayed["bodies"][0]["pos"][1].as_f64().unwrap());
    assert_eq!(gap["tick"], replayed["divergence"]["tick"]);
    assert!(went_on > 6.0 && (gap["end_distance"].as_f64().unwrap() - (went_on - stopped.unwrap())).abs() < 1e-6);
    let against = format!("rules {} against {}:", Rules::ORIGINAL, Rules::MENDED);
    sandbox.run("replay a.rec --rules mended").saying(&against).saying("at tick 60, and ends 2.");
    sandbox.run("replay a.rec --rules original").with_status(0);
}

#[test]
fn an_excerpt_of_a_world_keeps_the_rules_of_its_run() {
    let sandbox = sandbox_with_gate();
    sandbox.run("shrink a.walk --rules original --with-world -o b.walk").with_status(0);
    assert!(sandbox.read("b.toml").contains("[raw]"));
    sandbox.run("run b.walk --check").with_status(1);
}
