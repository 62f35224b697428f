//! What each line of a script does, and what is said of each mistake.

use doorstep_formats::decode_text;
use doorstep_replay::Driver;
use doorstep_script::{Condition, Runner, Script};
use doorstep_sim::{Fx, State};

use crate::{HUT, SAMPLE};

fn attempt(text: &str) -> Result<(Driver, Vec<String>), String> {
    let script = Script::parse("test", text).map_err(|error| error.to_string())?;
    let mut driver = script.start(HUT.source.clone()).map_err(|error| error.to_string())?;
    let mut runner = Runner::new(&script);
    driver.run(&mut runner, &mut []).map_err(|error| error.to_string())?;
    Ok((driver, runner.failures().iter().map(ToString::to_string).collect()))
}

/// Runs a script whose lines are apart by `;`. It must hold, and do the same once it has been written and read again.
#[track_caller]
fn check(text: &str) -> State {
    let text = text.replace(';', "\n");
    let (driver, failures) = attempt(&text).unwrap();
    assert_eq!(failures, [""; 0]);
    let (again, failures) = attempt(&Script::parse("test", &text).unwrap().to_string()).unwrap();
    assert_eq!((again.state(), failures.len()), (driver.state(), 0));
    driver.state().clone()
}

#[test]
fn goto_eases_off_and_needs_no_tick_to_turn() {
    // 10 m at 2.6 m/s and at 12 m/s. The walker is near enough one tick before it would arrive.
    assert_eq!(check("goto 60 44; expect near 60 44; expect heading 90").tick, 115);
    assert_eq!(check("run 3; goto 40 44.1; expect near 40 44.1 within 0.001").tick, 25);
    assert_eq!(check("body scale 2; run 3; goto 41 44; expect near 41 44 within 0.001").tick, 12);
    assert_eq!(check("goto 50.03 44").tick, 0);
}

#[test]
fn goto_gives_up_after_a_second_without_progress() {
    let at_the_door = check("hold forward until blocked").tick;
    assert!(check("goto 50 53; expect blocked and outdoors").tick.abs_diff(at_the_door + 30) <= 1);
    assert_eq!(check("run 0; goto 60 44").tick, 30);
}

#[test]
fn run_without_a_rate_is_the_bodys_own() {
    check("face east; run 3; run; hold forward for 30; expect x 54 within 0.001");
    check("body run-skill 200; face east; run; hold forward for 30; expect x 59.5 within 0.001");
    check("run 3; face west; hold forward walk 30; expect x 47.4 within 0.001");
}

#[test]
fn events_and_turns_take_no_tick_unless_their_outcome_is_asked_for() {
    assert_eq!(check("run 3; turn left 90; jump 0.5; mark; wait 30; expect heading 270").tick, 30);
    assert_eq!(check("jump; expect airborne").tick, 1);
    assert_eq!(check("run 3; mark; expect grounded; wait 2").tick, 2);
    assert_eq!(check("face 60 54").tick, 1);
}

#[test]
fn a_jump_takes_the_speed_of_the_step_after_it() {
    check("face east; jump; wait until grounded; expect x 50 within 0.001");
    check("face east; jump; hold forward until grounded; expect x above 55");
    check("run; jump; goto 54 44; expect airborne; stop; expect resting");
}

#[test]
fn points_are_in_the_frame_of_the_last_spawn_or_teleport() {
    check("teleport 0xA9B50001 [5 5 10]; goto 5 -3; expect cell 0xA9B40008 and y -3 and y 189 in 0xA9B4");
    check("spawn 0xA9B40008 [5 190 10]; goto 5 2 in 0xA9B5; expect cell 0xA9B50001 and near 5 194 10");
}

#[test]
fn objects_go_by_name_in_any_case_or_by_id() {
    let state = check(
        "goto 50 48; pick 50 54.2 11; expect not selected Keeper; select \"FRONT door\"; use
         expect door \"Front door\" open; goto 50 52; expect indoors; pick 50 54.2 11; expect selected keeper
         select \"Key #1\" # not the first comment sign
         use; expect holding \"Key #1\" and selected nothing and not holding nothing",
    );
    let door = state.objects.toggled[0];
    check(&format!("goto 50 48; expect closed {door}; select {door}; use; expect open {door}; select nothing"));
    check("with open \"Front door\"; with holding \"Key #1\"; goto 50 52; expect indoors and holding \"Key #1\"");
}

#[test]
fn players_go_side_by_side_and_meet_at_a_sync() {
    let state = check(
        "player a; wait 40; sync; wait 5
         player b; absent; run 3; expect not present; wait 10; join 0xA9B40012 [60 44 10]; sync; goto 72 44
         player a; leave",
    );
    assert_eq!((state.tick, state.players[0].present, state.players[1].run_rate), (70, false, Fx::int(3)));
    let meeting = "player 1; spawn 0xA9B40012 [55 44 10]; player 2; goto 58 44";
    check(&format!("{meeting}; expect x 58"));
    check(&format!("solid-players; {meeting}; expect x above 53.9 and x below 54.05 and blocked"));
}

#[test]
fn repeats_nest() {
    assert_eq!(check("repeat 3; wait 1; repeat 4; wait 2; end; end; wait 100").tick, 127);
}

#[test]
fn a_whole_state_is_taken_as_it_is() {
    let state = check(
        "start 0xA9B40012 [50 44 -9000.0000000002] heading 12.0000001; with velocity 1 2 -3; with stall 2
         with contact 0xA9B40011 [0 0.8 0.6] -10 steep water; with sliding [1 0 0]; with run-rate 2.5",
    );
    let (body, contact) = (state.players[0].body, state.players[0].body.contact.unwrap());
    assert_eq!(body.position.origin.z, Fx::int(-9000) - Fx::from_bits(1));
    assert_eq!((body.velocity.z, body.stall, contact.walkable, contact.water), (Fx::int(-3), 2, false, true));
}

#[test]
fn a_body_is_stuck_only_if_nothing_frees_it() {
    check("goto 50 53; expect blocked and not stuck");
    check("body gravity off; start 0xA9B40012 [50 44 20]; expect stuck");
}

#[test]
fn a_failed_line_is_told_once_with_what_was_so() {
    let text = "always grounded\nrepeat 3\nexpect z 11 within 0.5\nend\nwait 4\njump\nwait until blocked limit 5
                expect selected Keeper\nexpect not cell 0xA9B40012\nalways off\nexpect near 53 48";
    let failures = attempt(text).unwrap().1;
    let beginnings = [
        "line 1: at tick 5, expected grounded, but the body is not grounded, at 0xA9B40012 [50.000 44.000 10.",
        "line 3: at tick 0, expected z 11 within 0.5, but z is 10.0",
        "line 7: at tick 10, expected blocked, but the body is not blocked",
        "line 8: at tick 10, expected selected \"Keeper\", but nothing is selected",
        "line 9: at tick 10, expected not cell 0xA9B40012, but the cell is 0xA9B40012",
        "line 11: at tick 10, expected near 53 48 within 0.05, but the body is at [50.000 44.000 ",
    ];
    assert_eq!(failures.len(), beginnings.len(), "{failures:#?}");
    for (failure, beginning) in failures.iter().zip(beginnings) {
        assert!(failure.starts_with(beginning), "{failure}");
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    let deep = "repeat 1;".repeat(17);
    let crowd: String = (0..32_769).map(|number| format!("player {number};")).collect();
    for (text, told) in [
        ("# nothing", "test: the script is empty"),
        ("wait 1;;gotoo 1 2", "line 3: `gotoo` is no step"),
        ("goto 1", "line 1: y is missing"),
        ("goto 1 2 3 4", "line 1: `4` is one word too many"),
        ("goto 1,5 2", "line 1: `1,5` has a comma"),
        ("goto nan 2", "line 1: a location looks like"),
        ("jump 1.5", "line 1: a jump's power must be from 0 to 1"),
        ("wait 1.5", "line 1: the number of ticks must be a whole number"),
        ("wait -1", "line 1: the number of ticks must be from 0"),
        ("hold forward", "line 1: say how long"),
        ("hold forward back 3", "line 1: `back` goes against"),
        ("input look 40000", "line 1: look must be from -32768 to 32767"),
        ("expect flying", "line 1: `flying` is no condition"),
        ("expect cell 0xA9B40050", "line 1: 0xA9B40050 is no cell"),
        ("select \"Front", "line 1: a quotation mark is not closed"),
        ("wait 1;select Kepper", "line 2: no object near the body is called `Kepper`; the nearest are `Front door`"),
        ("expect open Keeper", "line 1: \"Keeper\" is not a door"),
        ("walk;body scale 100", "line 2: a body's scale must be from"),
        ("body height 2", "line 1: a body has no `height`"),
        ("body setup 0x02000002", "line 1: Setup 0x02000002"),
        ("wait 1;spawn 0xA9B40012 [50 44 10]", "line 2: `spawn` must come before"),
        ("spawn 0xA9B40012 [50 44 10];spawn 0xA9B40012 [50 44 10]", "line 2: this player begins on line 1 already"),
        ("world \"\"", "line 1: the world's name or path is missing between the quotation marks"),
        (";spawn 0x01010100 [1 1 1]", "line 2: cell 0x01010100 is not in this world"),
        ("with stall 1", "line 1: `with stall` follows `start`"),
        ("end", "line 1: this `end` has no `repeat`"),
        ("wait 1;repeat 2;wait 1", "line 2: this `repeat` has no `end`"),
        ("repeat 2;player b", "line 2: the `repeat` on line 1 needs its `end` first"),
        ("repeat 1000000;repeat 1000000;walk;end;end", "line 3: a script has at most 50000000 steps"),
        ("repeat 1000;wait 10001;end", "line 2: a script lasts at most 10000000 ticks"),
        (&deep, "line 17: at most 16"),
        (&crowd, "line 32769: a script has at most 32768 players"),
        ("\x1b[2J", "line 1: `\\u{1b}` is no step"),
    ] {
        let error = attempt(&text.replace(';', "\n")).err().unwrap_or_else(|| panic!("{text} was taken"));
        assert!(error.contains(told), "{text}: {error}");
    }
}

#[test]
fn a_script_reads_alike_however_it_was_saved() {
    let typed =
        SAMPLE.to_uppercase().replace(' ', "\t ").replace("FRONT\t DOOR", "FRONT DOOR").replace('\n', " \r\n\r\n");
    let utf16: Vec<u8> = format!("\u{FEFF}{typed}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(attempt(&decode_text("test", &utf16).unwrap()).unwrap().0.state(), &check(&SAMPLE.replace(';', "")));
    check("spawn Your location is: 0xa9b40012 [60.0 44.0 10.0] 0.707107 0 0 -0.707107; expect x 60 and heading 90");
}

#[test]
fn an_anchored_condition_names_its_landblock() {
    let condition: Condition = "NOT near 1 2 and z above 3 and x 4 in 0x0101".parse().unwrap();
    let anchored = condition.anchored(doorstep_sim::LandblockId(0xA9B4));
    assert_eq!(anchored.to_string(), "not near 1 2 within 0.05 in 0xA9B4 and z above 3 and x 4 within 0.05 in 0x0101");
    assert_eq!(anchored.to_string().parse(), Ok(anchored));
}
