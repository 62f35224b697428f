//! `doorstep goldens`, on small projects whose runs are then changed.

use std::fs;

use crate::commands::desk_with_hut;

#[test]
fn changes_are_told_by_tick_and_accepted_on_request() {
    let desk = desk_with_hut();
    desk.write("recordings/jumps/a.walk", "world ../../hut.toml\nwait 7\njump 0.5\nwait 60");
    desk.run("run recordings/jumps/a.walk --record recordings/b.rec").with_status(0);
    desk.run("goldens").with_status(1).saying("b.rec: has no snapshot yet");
    desk.run("goldens --update").with_status(0);
    desk.run("goldens").with_status(0).saying("0 of 2 golden runs changed");

    desk.edit("recordings/jumps/a.walk", "jump 0.5", "jump 0.56");
    let changed = desk.run("goldens").with_status(1).saying("jumps/a.walk: changed from tick 8, in position, velocity");
    changed.saying("lands 3 ticks later").saying("1 of 2 golden runs changed");
    fs::remove_dir_all(desk.path("snapshots/baselines")).unwrap();
    desk.run("goldens").with_status(1).saying("changed by tick 8").saying("lands 3 ticks later");

    fs::rename(desk.path("recordings/jumps/a.walk"), desk.path("recordings/jumps/c.walk")).unwrap();
    desk.run("goldens").with_status(1).saying("jumps__a.walk.snap: its run is gone");
    desk.run("goldens --update").with_status(0);
    desk.run("goldens").with_status(0);

    desk.edit("recordings/jumps/c.walk", "wait 60", "expect grounded");
    desk.run("goldens --update").with_status(1).saying("expected grounded");
    desk.run("goldens").with_status(1).saying("1 of 2 golden runs changed");
}

#[test]
fn a_recording_that_no_longer_replays_is_recorded_anew_only_by_force() {
    let desk = desk_with_hut();
    desk.write("a.walk", "world hut.toml\nwait 7\nhold forward for 20");
    desk.run("run a.walk --record a.rec").with_status(0);
    fs::create_dir(desk.path("recordings")).unwrap();
    fs::copy(desk.path("a.rec"), desk.path("recordings/a.rec")).unwrap();
    desk.run("goldens --update").with_status(0);

    let sound = crate::read(&fs::read(desk.path("a.rec")).unwrap());
    let of_other_physics = crate::replays::with_fault(&sound, 12, |state| {
        state.players[0].body.position.origin.x += doorstep_sim::Fx::ONE;
    });
    fs::write(desk.path("recordings/a.rec"), &of_other_physics).unwrap();
    desk.run("goldens")
        .with_status(1)
        .saying("a.rec: changed from tick 12, in position; ends 1.000 m from where it did");
    desk.run("goldens --update").with_status(1).saying("--force");
    assert_eq!(fs::read(desk.path("recordings/a.rec")).unwrap(), of_other_physics);
    desk.run("goldens --update --force").with_status(0);
    desk.run("diff a.rec recordings/a.rec").with_status(0).saying("agree on all 27 ticks");
}
