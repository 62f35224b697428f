//! `travel` among solid players.

use crate::{walk, with_world};

const TWO_ROOMS: &str = r#"room = [{ name = "west", x = [0, 6], y = [0, 5] }, { name = "east", x = [6.3, 12], y = [0, 5] }]
    doorway = [{ at = [6.15, 2.5] }]"#;
/// A corridor that is too narrow for two, with a room at each end.
const CORRIDOR: &str = r#"room = [{ x = [0, 4], y = [0, 4] }, { x = [4.3, 12], y = [1.3, 2.7] }, { x = [12.3, 16], y = [0, 4] }]
    doorway = [{ at = [4.15, 2] }, { at = [12.15, 2] }]"#;

/// Each player goes from the first two numbers to the other two.
#[track_caller]
fn all_arrive(world: &str, trips: &[[f32; 4]]) {
    let part = |(number, [x, y, to_x, to_y]): (usize, &[f32; 4])| {
        format!("player {number}\nspawn {x} {y}\ntravel {to_x} {to_y}\nexpect near {to_x} {to_y} within 0.1\n")
    };
    let script: String = trips.iter().enumerate().map(part).collect();
    walk(&with_world(world), &format!("solid-players\n{script}")).with_status(0);
}

#[test]
fn two_take_turns_at_a_doorway() {
    all_arrive(TWO_ROOMS, &[[2.0, 1.5, 10.0, 1.5], [2.0, 3.5, 10.0, 3.5]]);
}

#[test]
fn two_pass_head_on_in_a_room_a_doorway_and_a_corridor() {
    all_arrive(TWO_ROOMS, &[[1.0, 2.5, 5.0, 2.5], [5.0, 2.5, 1.0, 2.5]]);
    all_arrive(TWO_ROOMS, &[[2.0, 2.5, 10.0, 2.5], [10.0, 2.5, 2.0, 2.5]]);
    all_arrive(CORRIDOR, &[[1.0, 2.0, 15.0, 2.0], [15.0, 2.0, 1.0, 2.0]]);
}

#[test]
fn a_queue_backs_out_of_a_corridor_from_its_tail() {
    all_arrive(CORRIDOR, &[[3.0, 2.0, 15.0, 3.0], [13.0, 2.0, 1.0, 1.0], [14.5, 2.0, 1.0, 3.0], [15.0, 1.0, 2.5, 0.8]]);
}

#[test]
fn the_first_backs_out_if_the_second_is_in_a_dead_end() {
    let dead_end =
        "room = [{ x = [0, 4], y = [0, 4] }, { x = [4.3, 12], y = [1.3, 2.7] }]\ndoorway = [{ at = [4.15, 2] }]";
    all_arrive(dead_end, &[[2.0, 2.0, 11.4, 2.0], [11.0, 2.0, 1.0, 1.0]]);
}

#[test]
fn two_groups_change_rooms_through_a_door_that_is_shut() {
    let trips = [1.0, 2.5, 4.0].map(|y| [[1.0, y, 11.0, 5.0 - y], [11.0, y, 1.0, y]]);
    all_arrive(&TWO_ROOMS.replace("2.5] }", "2.5], door = \"Door\" }"), trips.as_flattened());
}

#[test]
fn several_find_room_in_one_room() {
    let part = |y: u32| format!("player p{y}\nspawn 2 {}\ntravel east\nexpect in east\n", 0.7 + 1.2 * y as f32);
    walk(&with_world(TWO_ROOMS), &format!("solid-players\n{}", (0..4).map(part).collect::<String>())).with_status(0);
}

#[test]
fn it_waits_for_someone_who_stands_in_the_way_and_names_one_who_stays() {
    let sandbox = with_world(TWO_ROOMS);
    let script = "solid-players\nplayer guest\nspawn 2 1\ntravel east\nexpect in east\nplayer porter\nspawn 6.15 2.5\n";
    walk(&sandbox, &format!("{script}wait 400\ngoto 8 2.5\ngoto 11 4")).with_status(0);
    walk(&sandbox, script)
        .with_status(1)
        .saying("line 5:")
        .saying("but player 1 \"porter\" is in the way, at 0xA9B40102");
}

#[test]
fn it_brushes_between_two_who_stand() {
    let standing = "player a\nspawn 2.908 1.274\nplayer b\nspawn 3.49 3.68";
    walk(&with_world(TWO_ROOMS), &format!("solid-players\n{standing}\nplayer c\nspawn 1.753 0.7\ntravel 10.89 3.99"))
        .with_status(0);
}
