//! Locks, keys, levers, plates and portals, of server content and of world files.

use crate::*;

const TAKE_KEY: &str = "goto 8 3\nselect \"Sexton's Key\"\nuse\n";
const USE_DOOR: &str = "goto 9.3 5\nselect \"Chapel Door\"\nuse\n";
const IN_CHAPEL: &str = "teleport 0x02000101 [18 7 0.005]\n";

#[test]
fn a_lock_takes_its_key_in_any_letter_case_and_locks_again_when_the_door_resets() {
    let sandbox = crypt(&property(800_004, "int", 92, "1"));
    sandbox.edit("sql/1 weenies.sql", "13, 'chapel'", "13, 'CHAPEL'");
    let steps = format!(
        "{USE_DOOR}expect closed \"Chapel Door\"\n{TAKE_KEY}{USE_DOOR}expect open \"Chapel Door\" and holding nothing\n\
         wait 890\nexpect open \"Chapel Door\"\nwait 11\nexpect closed \"Chapel Door\"\nuse\nexpect closed \"Chapel Door\""
    );
    walk(&sandbox, &steps).with_status(0);
}

#[test]
fn a_locked_door_opens_from_behind_and_stays_locked() {
    let steps = format!(
        "{IN_CHAPEL}goto 11 5\nselect \"Chapel Door\"\nuse\nexpect open \"Chapel Door\"\nuse\nexpect closed \"Chapel Door\"\n\
         teleport 0x02000100 [9.3 5 0.005]\nuse\nexpect closed \"Chapel Door\""
    );
    walk(&crypt(""), &steps).with_status(0);
}

#[test]
fn a_use_goes_by_the_servers_distance_and_through_walls() {
    // The key's stand-in has a radius of 0.5, and the human one of 0.679.
    let sandbox = crypt(&property(800_004, "float", 54, "2"));
    let take = |x: f64| format!("teleport 0x02000101 [{x} 2 0.005]\nselect \"Sexton's Key\"\nuse\n");
    let steps = format!("{}expect holding nothing\n{}expect holding \"Sexton's Key\"", take(11.19), take(11.17));
    walk(&sandbox, &steps).with_status(0);
}

#[test]
fn a_lever_works_a_chain_once_and_then_rests() {
    let second = weenie(1, 26, "Button") + &property(1, "int", 93, "20") + &property(1, "float", 11, "2");
    // The two switches are each other's parents.
    let rows = instance(0x7020_0010, 1, "0x02000101, 17, 7, 1", true)
        + &link(0x7020_0004, 0x7020_0010)
        + &link(0x7020_0010, 0x7020_0004);
    let steps = format!(
        "{IN_CHAPEL}select \"Button\"\nuse\nexpect open \"Tomb Gate\"\nuse\nexpect open \"Tomb Gate\"\nwait 60\nuse\n\
         expect closed \"Tomb Gate\"\ngoto 19.4 5\nselect \"Tomb Gate\"\nuse\nexpect closed \"Tomb Gate\""
    );
    walk(&crypt(&(second + &rows)), &steps).with_status(0);
}

#[test]
fn a_plate_works_when_it_is_stepped_on_and_not_while_it_is_stood_on() {
    let plate = weenie(1, 24, "Plate")
        + &property(1, "int", 93, "12")
        + &instance(0x7020_0010, 1, "0x02000101, 15, 7, 0", true);
    let steps = format!(
        "{IN_CHAPEL}goto 15.6 7\nalways open \"Tomb Gate\"\ngoto 15 7\nwait 5\ngoto 13 7\nalways off\ngoto 15 7\nexpect closed \"Tomb Gate\""
    );
    walk(&crypt(&(plate + &link(0x7020_0003, 0x7020_0010))), &steps).with_status(0);
}

#[test]
fn a_chest_hands_over_its_key() {
    let sandbox = crypt("");
    sandbox.edit("sql/2 0200.sql", "800004, 0x02000100, 8, 2", "1, 0x02000100, 8, 2");
    let holds = "INSERT INTO weenie_properties_create_list VALUES (NULL, 1, 1, 800004, 1, 0, 0, False);";
    sandbox.write("sql/3 more.sql", weenie(1, 20, "Chest") + holds);
    walk(&sandbox, &format!("goto 8 3\nselect \"Chest\"\nuse\n{USE_DOOR}expect open \"Chapel Door\"")).with_status(0);
}

#[test]
fn a_portal_works_by_touch_or_by_use_and_then_not_for_three_and_a_half_seconds() {
    let portal = instance(0x7020_0010, 800_001, "0x02000100, 4, 5, 0", false);
    let steps = "goto 4 5\nexpect x 2\ngoto 4 5\nexpect x 4\ngoto 3 3\nwait 105\ngoto 4 3.5\nselect \"Crypt\"\nuse\nexpect near 2 5";
    walk(&crypt(&portal), steps).with_status(0);
    walk(&crypt(&(portal + &property(800_001, "bool", 12, "False"))), "goto 4 5\nexpect x 4").with_status(0);
}

#[test]
fn a_world_file_names_its_mistakes_in_mechanisms() {
    for (from, to, cause) in [
        ("activates = \"Gate\"", "activates = \"Gait\"", "line 14: nothing in landblock 0xA9B4 is called \"Gait\""),
        (", to = [33, 3]", "", "a portal needs `to`"),
        ("door = \"Gate\", ", "", "`by_hand` is for a doorway with a `door`"),
        ("lock = \"iron\", ", "", "`opens_from` is for a door with a `lock`"),
        ("resets_after = 10", "resets_after = 0", "resets_after"),
    ] {
        let sandbox = sandbox!();
        sandbox.write("keep.toml", read("recordings/mechanisms/keep.toml"));
        sandbox.edit("keep.toml", from, to);
        sandbox.run("info --world keep.toml").with_status(2).saying(cause);
    }
}

#[test]
fn a_portal_that_has_been_moved_works_where_it_now_is() {
    let portal = instance(0x7020_0010, 800_001, "0x02000100, 4, 5, 0", false);
    walk(&crypt(&portal), "place 0x70200010 at 0x02000100 [6 5 0]\ngoto 4 5\nexpect x 4\ngoto 6 5\nexpect x 2")
        .with_status(0);
}

#[test]
fn a_key_of_two_uses_is_gone_after_its_second_lock() {
    let steps = format!(
        "{TAKE_KEY}{USE_DOOR}expect open \"Chapel Door\" and holding \"Sexton's Key\"\nwait 901\nuse\n\
         expect open \"Chapel Door\" and holding nothing"
    );
    walk(&crypt(&property(800_004, "int", 92, "2")), &steps).with_status(0);
}

#[test]
fn a_door_with_a_guid_that_is_closed_on_a_player_lets_that_player_out() {
    let steps = format!(
        "{TAKE_KEY}{USE_DOOR}goto 10.15 5\nuse\nexpect closed \"Chapel Door\"\nalways not blocked\ngoto 12 5\nexpect x 12"
    );
    walk(&crypt(""), &steps).with_status(0);
}
