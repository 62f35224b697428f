//! The script step `travel`.

use crate::{KEEP, walk, with_world};

#[test]
fn it_opens_doors_on_the_way_to_a_room_an_object_or_a_location() {
    let sandbox = with_world(KEEP);
    let steps = "travel \"store\"\nexpect in store and open \"Store door\"\ntravel 0xA9B40100 [2.5 0.8 0]\nexpect near 2.5 0.8 0
        travel Rope\nselect Rope\nuse\nexpect holding Rope\ntravel 1 1\nexpect in hall\ntravel 0xA9B40101\nexpect in store";
    walk(&sandbox, steps).with_status(0);
    // It leaves nothing in a recording but input frames.
    sandbox.run("run test.walk --record test.rec").with_status(0);
    assert!(!sandbox.run("script test.rec").with_status(0).out.contains("teleport"));
    sandbox.run("replay test.rec").with_status(0);
}

#[test]
fn it_jumps_where_it_must_and_with_no_way_says_how_near_it_gets() {
    let said = walk(&with_world(KEEP), "travel crypt\nexpect in crypt\ntravel hall\nexpect in crypt");
    let said = said
        .with_status(1)
        .saying("line 4:")
        .saying("a way to \"hall\"")
        .saying("0xA9B40102 \"crypt\"")
        .saying(" m away");
    assert_eq!(said.err.lines().count(), 1, "{}", said.err);
}

#[test]
fn it_finds_a_new_way_when_a_door_is_shut_on_it() {
    let steps = "player walker\nspawn 2.6 0.6\nwith open \"Store door\"\ntravel store\nexpect in store
        player porter\nspawn 0.6 0.6\nwait 2\nselect \"Store door\"\nuse\nexpect closed \"Store door\"";
    walk(&with_world(KEEP), steps).with_status(0);
}

#[test]
fn an_unknown_name_is_a_mistake_that_lists_the_rooms() {
    walk(&with_world(KEEP), "travel attic")
        .with_status(2)
        .saying("line 2: no room is called `attic`; there are `hall`");
}

#[test]
fn a_million_rounds_that_fail_or_go_nowhere_take_a_few_searches() {
    let sandbox = with_world(KEEP);
    let said =
        walk(&sandbox, "repeat 1000000\ntravel vault\ntravel 1 1\nend").with_status(1).saying("a way to \"vault\"");
    assert_eq!(said.err.lines().count(), 1, "{}", said.err);
    walk(&sandbox, "repeat 5000\ntravel vault\nwait 1\nend").with_status(1).saying("5000 ticks");
}

#[test]
fn it_goes_by_the_objects_that_a_script_has_added_and_removed() {
    let guarded = with_world(
        &format!("{KEEP}character = [{{ name = \"Guard\", at = [1.2, 2.2] }}]").replace("[1, 1]", "[2.5, 0.6]"),
    );
    walk(&guarded, "travel store").with_status(1);
    walk(&guarded, "travel 1 0.6\nremove Guard\ntravel store\nexpect in store").with_status(0);

    let steps = "spawn 50 50\ntravel 50 52\nadd \"Wall\" box 30 1 9 exactly at 0xA9B40013 [50 54 0]
        add \"Key\" box 0.3 0.3 0.3 item exactly at 0xA9B40013 [50 58 0]
        travel Key\nselect Key\nuse\nexpect holding Key and y above 54";
    walk(&with_world("terrain = { height = 0 }"), steps).with_status(0);
}
