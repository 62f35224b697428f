//! `explore`, `shrink` and `--check`, as a user runs them.

use std::fs;
use std::sync::Arc;

use doorstep_formats::export_world;
use doorstep_sim::{Landblock, MemoryWorld};
use doorstep_tests::sandbox::{Said, Sandbox};
use doorstep_tests::town_folder;
use serde_json::Value;

use crate::{INTO_THE_SHAFT, SHAFT, YARD};

/// Runs the command at `sandbox`, checks its exit status, and gives its JSON, or its standard error if it refused.
#[track_caller]
pub fn doorstep(sandbox: &Sandbox, status: i32, words: &str, more: &[&str]) -> Value {
    let said = Said::by(sandbox.command(words).args(more).arg("--json")).with_status(status);
    if status == 2 { said.err.into() } else { said.json() }
}

pub fn sandbox_with(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = doorstep_tests::sandbox!();
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

#[test]
fn a_problem_goes_from_a_recording_to_a_script_that_needs_nothing_else() {
    let sandbox = sandbox_with(&[("shaft.toml", SHAFT), ("fall.walk", INTO_THE_SHAFT)]);
    let run = |status, words| doorstep(&sandbox, status, words, &[]);
    run(0, "run fall.walk --world shaft.toml --record fall.rec");
    fs::remove_file(sandbox.path("shaft.toml")).unwrap();
    run(0, "replay fall.rec");
    assert_eq!(run(1, "replay fall.rec --check")["recordings"][0]["findings"][0]["invariant"], "stuck");

    let shrunk = run(0, "shrink fall.rec -o out/small.walk");
    assert!(shrunk["ticks_before"].as_u64() > Some(500) && shrunk["ticks_after"].as_u64() < Some(60));
    assert_eq!(run(1, "run out/small.walk --check")["findings"][0]["tick"], shrunk["ticks_after"]);
    assert!(run(2, "shrink fall.rec -o out/small.walk").to_string().contains("exists already"));
    assert!(run(2, "shrink fall.rec -o fall.rec --force").to_string().contains("is needed"));
    assert_eq!(run(1, "shrink fall.rec -o none.walk --keep outdoors")["ok"], false);
    assert!(run(2, "shrink fall.rec -o none.walk --keep sideways").to_string().contains("is no condition"));
}

#[test]
fn with_world_writes_a_part_of_the_town_that_gives_the_same_states() {
    let (sandbox, town) = (sandbox_with(&[]), town_folder());
    let town = ["--world", town.to_str().unwrap()];
    doorstep(&sandbox, 0, "explore --record long.rec --ticks 900 --seed 1 --landblock A9B4", &town);
    doorstep(&sandbox, 0, "shrink long.rec -o part.walk --with-world", &["--keep", "blocked and indoors"]);
    let alone = doorstep(&sandbox, 0, "run part.walk --check", &[]);
    let in_town = doorstep(&sandbox, 0, "run part.walk --check", &town);
    assert!(["bodies", "hash", "findings"].iter().all(|key| alone[key] == in_town[key] && !alone[key].is_null()));
    let cells = sandbox.read("part.toml").matches("[[raw.landblock.cell]]").count();
    assert!((1..12).contains(&cells), "{cells}");
}

#[test]
fn the_number_of_threads_changes_nothing_and_the_seed_does() {
    let sandbox = sandbox_with(&[("yard.toml", YARD)]);
    let explore = |more| doorstep(&sandbox, 0, "explore --world yard.toml --ticks 4000 --out found", more);
    let at = "0xA9B40013 [70 48 10]";
    let (one, three, other) =
        (["--at", at, "--threads", "1"], ["--at", at, "--threads", "3"], ["--at", at, "--seed", "1"]);
    let found = explore(&one);
    assert_eq!(found, explore(&three));
    assert_ne!(found, explore(&other));
    assert_eq!((&found["ticks"], &found["cells_total"]), (&4000.into(), &68.into()));
    let missed = found["cells_unreachable"].as_array().unwrap().len() as u64;
    assert_eq!(found["cells_visited"], 68 - missed);
}

#[test]
fn each_finding_is_written_as_a_script_that_shows_it() {
    // A mistake in the raw form: the post's cell is one from which the room that it stands in cannot be seen.
    let rooms = "room = [{ x = [0, 3], y = [0, 3] }, { x = [5, 8], y = [0, 3] }]\nprop = [{ at = [5.5, 0.5], cylinder = [0.3, 2] }]";
    let sound = crate::world(rooms);
    let home = sound.landblock(sound.landblock_ids().unwrap()[0]).unwrap();
    let mut contents = home.contents().clone();
    contents.cells[0].objects = std::mem::take(&mut contents.cells[1].objects);
    Arc::make_mut(&mut contents.cells[0].objects[0].model).solid_throughout = false;
    let flawed = Landblock::new(home.id(), contents);
    let owners = flawed.solids().iter().map(|solid| solid.owner).collect();
    let text = export_world(&MemoryWorld::from_iter([flawed]), &[].into(), &owners, None);

    let sandbox = sandbox_with(&[("flawed.toml", &text)]);
    let explore = || doorstep(&sandbox, 1, "explore --world flawed.toml --ticks 3000 --out found", &[]);
    let found = explore();
    let [finding] = &found["findings"].as_array().unwrap()[..] else { panic!("{found}") };
    let again = doorstep(&sandbox, 1, "run --check", &[finding["script"].as_str().unwrap()]);
    assert_eq!((&again["ticks"], &again["findings"][0]["message"]), (&1.into(), &finding["message"]));
    assert_eq!(found, explore());
}
