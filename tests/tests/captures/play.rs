//! What a session's messages become in a script.

use doorstep_sim::{Angle, Fx, Position};
use doorstep_tests::captures::{FORWARD, PLAYER, Session, TURN_RIGHT};
use doorstep_tests::{repository, sandbox};

use crate::{import, run_and_stop, street};

#[test]
fn a_run_becomes_a_readable_script_that_goes_where_the_client_went() {
    let imported = import(run_and_stop().message_lines(), "--within 0.001");
    let expected = "# Play of the original client, from a capture. Times count from its first report.
rules original
world village
body gait animated
spawn 0xA9B40025 [101 99 94.005] heading 0
with run-rate 2

hold forward run for 30
reported 0xA9B40025 [101 106.4331 94.005] heading 0    # 1.00 s, 0.00 m from ours
wait 30
reported 0xA9B40025 [101 107.2215 94.005] heading 0    # 2.00 s, 0.00 m from ours
wait 1
";
    assert_eq!(imported.script, expected);
    assert_eq!((imported.errors(), &imported.json["reports"]), (vec![None, Some(0), Some(0)], &3.into()));
    imported.sandbox.run("run a.walk").with_status(0).saying("[101.000000 107.221");
}

#[test]
fn where_we_part_is_marked_once_and_drawn_and_following_makes_up_for_it() {
    let session = run_and_stop().message_lines();
    let imported = import(&session, "--run-rate 1").having("mark \"4.00 m from the client\"");
    assert_eq!((imported.errors(), imported.script.matches("\nmark").count()), (vec![None, Some(400), Some(400)], 1));
    imported
        .sandbox
        .run("import capture -o b.walk --world village --run-rate 1 --within 1")
        .with_status(1)
        .saying("we part at tick 30");
    imported.sandbox.run("plot a.walk -o a.svg").with_status(0);
    let picture = imported.sandbox.read("a.svg");
    assert!(picture.contains("where the client said it was") && picture.contains("4.00 m apart"));
    assert_eq!(import(&session, "--run-rate 1 --follow").errors(), [None, Some(400), Some(0)]);
}

#[test]
fn the_position_is_taken_up_after_a_teleport_and_while_the_server_steers() {
    let mut session = run_and_stop();
    let mut report = |stamps, y, is_key: bool| {
        (session.time, session.stamps) = (session.time + 1.0, stamps);
        if is_key {
            session.keys(None, None, &street(y), 1)
        } else {
            session.position(&street(y))
        }
        if y == 111.0 && !is_key && stamps == [0, 1] {
            session.lead();
        }
    };
    for (stamps, y, is_key) in [
        ([0, 1], 111.0, false),
        ([0, 1], 112.0, false),
        ([0, 1], 113.0, true),
        ([0, 1], 113.0, false),
        ([1, 1], 115.0, false),
        ([1, 1], 115.0, false),
    ] {
        report(stamps, y, is_key);
    }
    let imported = import(session.message_lines(), "").having("teleport 0xA9B40025 [101 111 94.005]");
    assert_eq!(imported.errors()[3..], [None, None, None, Some(0), None, Some(0)]);
    assert_eq!(imported.script.matches("\ncorrect ").count(), 3);
}

#[test]
fn the_run_rate_is_the_players_own_and_is_guessed_if_the_server_is_silent() {
    let mut crowded = run_and_stop();
    for time in [5.0, 5.1, 6.0] {
        crowded.time = time;
        crowded.echo(PLAYER + 1, Some(3), 4.0);
    }
    import(crowded.message_lines(), "").having("with run-rate 2\n\nhold forward run for 30\nreported");

    let mut silent = run_and_stop();
    silent.messages.retain(|message| message.by_client);
    assert_eq!(import(silent.message_lines(), "").having("2.00 is a guess").errors(), [None, Some(0), Some(0)]);

    let mut hastened = run_and_stop();
    hastened.keys(Some(FORWARD), None, &street(107.2215), 1);
    hastened.echo(PLAYER, None, 3.5);
    import(hastened.message_lines(), "").having("with run-rate 2\n").having("run-rate 3.5\nhold forward run");
}

#[test]
fn each_jump_takes_off_as_fast_as_it_was_sent_though_the_skill_changes() {
    let mut session = Session::default();
    session.keys(None, None, &street(99.0), 3);
    // Those of skills 75 and 40.
    for (time, power, rise) in [(0.5, 0.508_684_6, 3.545_636_7), (3.0, 0.912_008_7, 3.569_248_7)] {
        session.time = time;
        session.jump(power, rise, &street(99.0));
    }
    let imported = import(session.message_lines(), "").having("jump-skill 75").having("charge\nwait 15\n");
    let ticks = imported.sandbox.run("trace a.walk").json_lines();
    for (tick, rise) in [(16, 3.545_636_7), (91, 3.569_248_7)] {
        let found = ticks[tick]["bodies"][0]["velocity"][2].as_f64().unwrap() + 9.8 / 30.0;
        assert!((found - rise).abs() < 0.000_002, "{found}");
    }
}

#[test]
fn a_turn_ends_where_the_client_faced_and_one_by_the_mouse_is_spread_out() {
    let facing = |degrees| Position { heading: Angle::from_degrees(Fx::int(degrees)), ..street(99.0) };
    let mut session = Session::default();
    session.keys(None, Some(TURN_RIGHT), &facing(0), 1);
    session.time = 0.71;
    session.keys(Some(FORWARD), None, &facing(92), 1);
    session.time = 1.71;
    session.position(&facing(137));
    import(session.message_lines(), "")
        .having("hold turn-right run for 21")
        .having("face 92\ninput forward 32767 look 273 run for 30")
        .having("face 137");
}

#[test]
fn a_tap_that_is_shorter_than_a_tick_still_moves_the_body() {
    let mut session = Session::default();
    session.keys(Some(FORWARD), None, &street(99.0), 1);
    session.time = 0.01;
    session.keys(None, None, &street(99.0), 1);
    import(session.message_lines(), "").having("hold forward run for 1\n");
}

#[test]
fn a_capture_or_a_stretch_may_begin_in_the_middle_of_a_run() {
    let mut session = Session::default();
    session.position(&street(99.0));
    session.time = 1.0;
    session.keys(None, None, &street(107.0), 1);
    session.time = 2.0;
    session.position(&street(107.7884));
    assert_eq!(import(session.message_lines(), "--run-rate 2").errors(), [None, None, Some(0)]);

    let mut whole = run_and_stop();
    whole.time = 5.5;
    whole.position(&street(102.4331));
    whole.messages.last_mut().unwrap().bytes[4] = 1;
    let stretch = import(whole.message_lines(), "--from 0.4 --to 1.5").having("with gait command run 2");
    assert_eq!(stretch.errors(), [None, Some(0)]);
}

#[test]
fn following_keeps_a_start_in_full_stride() {
    let mut session = Session::default();
    for (time, y) in [(0.0, 99.0), (1.0, 107.0), (1.1, 107.8)] {
        session.time = time;
        session.keys(Some(FORWARD), None, &street(y), 1);
    }
    assert_eq!(import(session.message_lines(), "--run-rate 2 --follow").errors(), [None, Some(0), Some(0)]);
}

#[test]
fn a_client_that_stalls_and_catches_up_has_not_parted_from_us() {
    for (last, marks) in [(114.4331, 0), (113.4331, 1)] {
        let mut session = Session::default();
        session.keys(Some(FORWARD), None, &street(99.0), 1);
        for (time, y) in [(1.0, 105.4331), (2.0, last)] {
            session.time = time;
            session.position(&street(y));
        }
        for flags in ["--run-rate 2", "--run-rate 2 --follow"] {
            assert_eq!(import(session.message_lines(), flags).script.matches("\nmark").count(), marks, "{flags}");
        }
    }
}

#[test]
fn a_stretch_in_a_combat_stance_is_named_and_left_out_of_the_figures() {
    let mut session = run_and_stop();
    for (time, key, y) in [(8.0, Some(FORWARD), 107.2215), (9.0, None, 113.0)] {
        session.time = time;
        session.keys_in_magic_stance(key, &street(y));
    }
    let imported = import(session.message_lines(), "--within 0.001");
    assert_eq!(imported.errors()[3..], [None, None]);
    let said = imported.sandbox.run("import capture -o b.walk --world village").with_status(0);
    assert!(!said.saying("from 3.00 s to 4.00 s the client is in the magic stance").out.contains("we part"));
}

#[test]
fn an_order_from_the_server_stops_the_run_and_the_next_press_starts_it_from_rest() {
    let mut session = Session::default();
    session.keys(Some(FORWARD), None, &street(99.0), 1);
    session.echo(PLAYER, None, 2.0);
    session.time = 1.0;
    session.lead();
    (session.time, session.stamps) = (2.0, [1, 0]);
    session.keys(Some(FORWARD), None, &street(107.2215), 1);
    session.time = 3.0;
    session.position(&street(114.6546));
    let imported = import(session.message_lines(), "--run-rate 2").having("hold forward run for 30\nwait 30\n");
    assert_eq!(imported.errors(), [None, None, Some(0)]);
}

#[test]
fn an_order_steers_our_body_too_and_counts_unless_it_is_about_an_object() {
    for object in [None, Some(0x8000_0001)] {
        let mut session = run_and_stop();
        session.order(object, &street(120.0));
        (session.time, session.stamps) = (8.0, [1, 0]);
        session.position(&street(114.6546));
        session.time = 10.0;
        session.keys(None, None, &street(120.4), 1);
        let imported = import(session.message_lines(), "").having("stop-distance 0.5 charge on use-sizes off goto");
        assert!(!imported.script.contains("mark") && imported.script.matches("\nreported").count() == 4);
        let counted: Vec<_> = imported.errors()[3..].iter().flatten().copied().collect();
        assert!(
            counted.len() == if object.is_some() { 0 } else { 2 } && counted.iter().all(|&error| error < 30),
            "{counted:?}"
        );
        assert_eq!(imported.sandbox.run("run a.walk --json").json()["ticks"], 151);
    }
}

#[test]
fn a_door_opens_when_the_server_says_so() {
    let before_the_hut = |y: f64| format!("0xA9B40012 [50 {y} 10.005]").parse::<Position>().unwrap();
    let mut session = Session::default();
    session.door(0x7000_0001, &"0xA9B40013 [50 50 10]".parse().unwrap());
    session.door(0x7000_0002, &before_the_hut(30.0));
    session.keys(Some(FORWARD), None, &before_the_hut(44.0), 1);
    session.echo(PLAYER, None, 2.0);
    session.time = 0.2;
    session.swing(0x7000_0001, true);
    session.time = 1.0;
    session.position(&"0xA9B40100 [50 51.4331 10.025]".parse().unwrap());
    let sandbox = sandbox!();
    sandbox.write("capture", session.message_lines());
    sandbox.write("hut.toml", std::fs::read(repository("tests/data/formats/hut.toml")).unwrap());
    sandbox
        .run("import capture -o a.walk --world hut.toml --within 0.15")
        .with_status(0)
        .saying("doors of the capture that this world does not have: 1");
    assert!(sandbox.read("a.walk").contains(" open\nhold forward run for 24\n"), "{}", sandbox.read("a.walk"));
}

#[test]
fn a_world_without_the_place_still_gets_its_script() {
    let mut session = Session::default();
    for time in [0.0, 4000.0] {
        session.time = time;
        session.position(&"0x860201AD [10 -28 0]".parse().unwrap());
    }
    let imported = import(session.message_lines(), "").having("cannot be run to its end").having("wait 18000\n");
    assert!(imported.json["mean_error"].is_null());
}
