//! `doorstep goldens`, on small projects whose runs are then changed.

use std::fs;

use doorstep_tests::sandbox;
use doorstep_tests::sandbox::Sandbox;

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
    sandbox.run("goldens --update").with_status(0);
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
    sandbox
        .run("goldens")
        .with_status(1)
        .saying("a.rec: changed from tick 12, in position; ends 1.000 m from where it did");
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
