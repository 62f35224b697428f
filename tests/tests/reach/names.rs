//! Rooms by name, and plans of a world with no run.

use doorstep_script::Script;

use crate::{KEEP, walk, with_world};

#[test]
fn a_spawn_takes_a_room_or_an_x_and_a_y() {
    let sandbox = with_world(KEEP);
    walk(&sandbox, "spawn \"Crypt\" heading 90\nexpect in crypt and z -7 and heading 90 and grounded").with_status(0);
    walk(&sandbox, "spawn 2.5 1.2\nexpect in hall and near 2.5 1.2 0").with_status(0);
    walk(&sandbox, "spawn 4 1.2\nexpect in crypt").with_status(0);
    walk(&sandbox, "spawn 30 30").with_status(2).saying("line 2: the body has no floor to stand on at 30 30");
    walk(&sandbox, "spawn attic").with_status(2).saying("line 2: no room is called `attic`");
    sandbox.write(
        "inn.walk",
        "spawn 101 130\nexpect in \"common room\"\nplayer 1\nspawn 101 99\nexpect outdoors and z 94",
    );
    sandbox.run("run inn.walk").with_status(0);
}

#[test]
fn a_failure_and_an_account_name_the_room() {
    let sandbox = with_world(KEEP);
    walk(&sandbox, "goto 2 1\nexpect in store").with_status(1).saying("but the cell is 0xA9B40100 \"hall\"");
    sandbox.run("explain test.walk --tick 2").with_status(0).saying("After: in 0xA9B40100 \"hall\" at");
    walk(&sandbox, "expect not in stor").with_status(2).saying("no room is called `stor`");
    walk(&sandbox, "start 0xA9B40100 [0.1 1 0.5] heading 0\nwait 1")
        .with_status(1)
        .saying("body 0 at 0xA9B40100 \"hall\"");
}

#[test]
fn the_new_steps_print_as_they_are_read() {
    let text = "spawn \"back room\" heading 90\ntravel 3 -4.5 in 0xA9B5\ntravel \"Key\"\ntravel 0xA9B40100 [1 2 3]\nexpect not in \"hall\"\n";
    assert_eq!(Script::parse("test", text).unwrap().to_string(), text);
}

#[test]
fn a_world_is_drawn_storey_by_storey_and_its_names_stay_text() {
    let sandbox = with_world(&KEEP.replace("\"hall\"", "\"<hall>\""));
    let storeys = sandbox.run("plot --world world.toml -o plan.svg --json").with_status(0).json()["storeys"].clone();
    assert_eq!(storeys, serde_json::json!(["Dungeon, z = 0.0 m, in 0xA9B4", "Dungeon, z = -7.0 m, in 0xA9B4"]));
    assert!(sandbox.read("plan.svg").contains("&lt;hall&gt; 0100"));
    sandbox
        .run("plot --world world.toml --landblock 0x0101 -o plan.svg")
        .with_status(2)
        .saying("has no landblock 0x0101");
}
