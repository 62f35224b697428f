//! Each invariant can fail, and none fails for what the rules allow. The physics is sound, so the failures come from
//! ticks that have been tampered with.

use doorstep_audit::{Auditor, Finding, Invariant, WorldFaultKind};
use doorstep_script::Script;
use doorstep_sim::{CellId, Fx, InputFrame, Object, Vec3};

use crate::{INTO_THE_SHAFT, SHAFT, YARD, audit, world};

const FORWARD: InputFrame =
    InputFrame { forward: InputFrame::FULL, sidestep: 0, turn: 0, look: 0, run: false, events: Vec::new() };

fn vector(x: f64, y: f64, z: f64) -> Vec3 {
    Vec3::from_f64([x, y, z]).unwrap()
}

/// What is found in the first tick of a script in the yard, if the physics had left player 0 as `tamper` says. It is
/// given that player as it was before the tick, too.
fn tampered(start: &str, input: InputFrame, tamper: impl Fn(&mut Object, &Object)) -> Option<Finding> {
    let yard = world(YARD);
    let mut driver = Script::parse("script", start).unwrap().start(yard.clone()).unwrap();
    let (mut auditor, before, inputs) = (Auditor::new(yard), driver.state().clone(), [input]);
    assert_eq!(auditor.start(&before), None);
    driver.step(&inputs, &mut []).unwrap();
    let mut after = driver.state().clone();
    tamper(&mut after.players[0], &before.players[0]);
    auditor.observe(&inputs, &after, driver.simulation().reports()).unwrap()
}

fn moved_to(start: &str, feet: [f64; 3]) -> Option<Finding> {
    tampered(start, FORWARD, |player, _| player.body.position.origin = Vec3::from_f64(feet).unwrap())
}

#[track_caller]
fn assert_breaks(finding: Option<Finding>, invariant: Invariant, words: &str) {
    let finding = finding.expect("an invariant is broken");
    assert!(finding.invariant == invariant && finding.to_string().contains(words), "{finding}");
    assert_eq!(finding.world_fault, None);
}

#[test]
fn a_body_may_be_a_centimetre_inside_a_wall_and_no_more() {
    let start = "spawn 0xA9B40100 [61 62.4 10.02]";
    assert_breaks(moved_to(start, [61.0, 62.531, 10.025]), Invariant::Overlap, "0.011 m inside polygon");
    assert_breaks(moved_to(start, [61.0, 62.529, 10.025]), Invariant::Restore, "position");
}

#[test]
fn overlap_names_cylinders_spheres_shells_doors_bodies_and_terrain() {
    let start = "solid-players\nplayer 0\nspawn 0xA9B40013 [60 52 10]\nplayer 1\nspawn 0xA9B40013 [64 52 10]";
    for (feet, words) in [
        ([70.0, 50.9, 10.005], "0.080 m inside shape 0 of object:0xA9B4/0"),
        // The rim is square: a round one would leave this foot clear.
        ([70.0, 50.95, 10.97], "0.030 m inside shape 0 of object:0xA9B4/0"),
        ([74.0, 50.0, 11.9], "0.105 m inside shape 0 of object:0xA9B4/1"),
        ([63.7, 60.0, 10.005], "of building:0xA9B4/0"),
        ([60.0, 56.5, 10.025], "of entity:0xA9B40000"),
        ([64.0, 52.9, 10.005], "0.060 m inside shape 0 of body:1"),
        ([60.0, 52.1, 9.98], "0.025 m inside triangle"),
    ] {
        assert_breaks(moved_to(start, feet), Invariant::Overlap, words);
    }
}

#[test]
fn water_lets_a_body_sink_by_its_depth_and_no_more() {
    let start = "spawn 0xA9B40033 [156 60 9.2]";
    assert_eq!(audit(&world(YARD), &format!("{start}\ngoto 156 30\ngoto 156 60\nexpect z 9.105 within 0.001")), None);
    assert_breaks(moved_to(start, [156.0, 60.1, 9.08]), Invariant::Overlap, "0.025 m inside triangle");
}

#[test]
fn passing_through_a_crate_or_a_post_is_seen() {
    assert_breaks(moved_to("spawn 0xA9B4001B [78 48.3 10]", [78.0, 51.6, 10.005]), Invariant::PassThrough, "polygon");
    assert_breaks(moved_to("spawn 0xA9B40013 [70 48.8 10]", [70.0, 51.1, 10.005]), Invariant::PassThrough, "shape 0");
}

#[test]
fn a_cell_must_exist_and_hold_the_foot() {
    let in_cell = |start, cell| tampered(start, FORWARD, |player, _| player.body.position.cell = CellId(cell));
    assert_breaks(in_cell("spawn 0xA9B40100 [61 60 10.02]", 0xA9B4_0101), Invariant::Cell, "m outside its cell");
    assert_breaks(in_cell("spawn 0xA9B40100 [61 60 10.02]", 0xA9B4_0177), Invariant::Cell, "does not exist");
    assert_breaks(in_cell("spawn 0xA9B40013 [60 50 10]", 0xA9B4_001B), Invariant::Cell, "12.000 m outside");
}

#[test]
fn a_fall_where_there_is_no_terrain_is_the_worlds_fault() {
    let finding = audit(&world(SHAFT), "start 0xA9B40013 [60 60 0]\nwait 60").unwrap();
    assert_eq!(finding.invariant, Invariant::Fall);
    assert_eq!(finding.world_fault.unwrap().kind, WorldFaultKind::NoTerrain);
}

#[test]
fn a_grounded_body_must_rest_on_a_real_plane() {
    let raised = |plane: f64, body: f64| {
        tampered("spawn 0xA9B40100 [61 60 10.02]", FORWARD, |player, _| {
            player.body.contact.as_mut().unwrap().plane.d -= Fx::from_f64(plane).unwrap();
            player.body.position.origin += vector(0.0, 0.0, body);
        })
    };
    assert_breaks(raised(0.0, 0.02), Invariant::Contact, "0.020 m above its contact plane");
    assert_breaks(raised(-10.02, 0.0), Invariant::Contact, "10.020 m above its contact plane");
    assert_breaks(raised(0.3, 0.0), Invariant::Contact, "0.300 m below its contact plane");
    assert_breaks(raised(0.3, 0.3), Invariant::Contact, "no surface under it");
    // The plane of the crate's top, but away from the crate.
    let beside = moved_to("spawn 0xA9B4001B [78 50.9 12.1]", [78.0, 51.6, 12.005]);
    assert_breaks(beside, Invariant::Contact, "no surface under it");
}

#[test]
fn only_something_in_the_way_may_block() {
    let held = |start| tampered(start, FORWARD, |player, before| player.body = before.body);
    for open in [
        "spawn 0xA9B40013 [60 50 10]",
        "spawn 0xA9B4001B [78 50 12.1]",
        // A wall behind, a wall beside, a wall 3 cm beyond the stride, an edge behind and a bank beside.
        "spawn 0xA9B40100 [61 62.519 10.02] heading 180",
        "spawn 0xA9B40100 [62.519 60 10.02]",
        "spawn 0xA9B40100 [61 62.4 10.02]",
        "spawn 0xA9B4001B [78 49.01 12.1]",
        "spawn 0xA9B40013 [48.05 50 10]",
    ] {
        assert_breaks(held(open), Invariant::Blocked, "with no solid, edge or steep slope in its way");
    }
    // By a wall, an edge and a bank, nothing but the second run of the tick gives the tampering away.
    for hemmed_in in [
        "spawn 0xA9B40100 [61 62.5 10.02]",
        "spawn 0xA9B4001B [78 51.2 12.1]",
        "spawn 0xA9B40013 [48.05 50 10] heading 270",
    ] {
        assert_breaks(held(hemmed_in), Invariant::Restore, "differs");
    }
}

#[test]
fn a_body_at_rest_may_not_change_by_one_bit() {
    let creep = |player: &mut Object, _: &Object| player.body.position.origin.x += Fx::from_bits(1);
    assert_breaks(tampered("spawn 0xA9B40013 [60 50 10]", InputFrame::IDLE, creep), Invariant::Rest, "at rest");
}

#[test]
fn a_tick_must_come_out_the_same_from_a_restored_state() {
    let hurried = |player: &mut Object, _: &Object| player.run_rate += Fx::ONE;
    assert_breaks(tampered("spawn 0xA9B40013 [60 50 10]", FORWARD, hurried), Invariant::Restore, "in: player");
}

#[test]
fn a_body_that_hangs_in_open_air_is_stuck_through_no_fault_of_the_world() {
    let hangs = "body gravity off\nstart 0xA9B40013 [60 50 15]\nwait 2";
    assert_breaks(audit(&world(YARD), hangs), Invariant::Stuck, "is in the air");
    let rescued = format!("{hangs}\nteleport 0xA9B40013 [60 50 10]\nwait 2");
    assert_breaks(audit(&world(YARD), &rescued), Invariant::Stuck, "tick 2:");
}

#[test]
fn a_body_in_a_narrow_shaft_is_stuck_in_a_pocket() {
    let finding = audit(&world(SHAFT), INTO_THE_SHAFT).unwrap();
    assert_eq!(finding.invariant, Invariant::Stuck);
    assert_eq!(finding.world_fault.unwrap().kind, WorldFaultKind::Pocket);
}

#[test]
fn a_body_shut_in_by_a_door_that_it_can_open_is_not_stuck() {
    let closet = |door| {
        let rooms = "room = [{ x = [0, 1.2], y = [0, 1.1] }, { x = [-2, 3], y = [1.2, 5] }]";
        let way = format!("doorway = [{{ at = [0.6, 1.1], width = 1.1, {door} }}]");
        audit(&world(&format!("{rooms}\n{way}")), "spawn 0xA9B40100 [0.6 0.55 0]\nwait 1")
    };
    assert_eq!(closet("door = \"Door\""), None);
    assert_eq!(closet("height = 1").map(|finding| finding.invariant), Some(Invariant::Stuck));
}

#[test]
fn what_the_rules_allow_breaks_nothing() {
    for script in [
        // An open door, and then the shell and the terrain, which both lie across the cellar's ramp.
        "spawn 0xA9B40013 [60 54 10]\nselect Door\nuse\ngoto 60 57.7\ngoto 57.7 57.7\ngoto 57.7 62.3\nexpect z 7.025",
        "spawn 0xA9B40013 [60 54 10]\nteleport 0xA9B40100 [61 60 10.02]\nwait 1\nexpect indoors",
        "spawn 0xA9B40013 [70.6 50 12]\nwait 40\nexpect z 11.005\ngoto 68 50",
        "spawn 0xA9B4001B [74.3 50 15]\nwait 40\nexpect z above 11.5\nhold forward for 30",
        "spawn 0xA9B40013 [50 50 10]\nrun 3\ngoto 40 50\njump 1\nhold forward for 90",
        "spawn 0xA9B40039 [189 9 10]\ngoto 200 9\nexpect x below 192.1",
        "body ethereal on\nspawn 0xA9B40013 [60 54 10]\ngoto 60 60\nexpect indoors",
        "body scale 0.1\nspawn 0xA9B40013 [70 49 10]\nhold forward for 90",
        "solid-players\nplayer 0\nspawn 0xA9B40013 [60 50 10]\ngoto 66 50\nplayer 1\nspawn 0xA9B40013 [66 50.2 10]\ngoto 60 50",
    ] {
        assert_eq!(audit(&world(YARD), script), None, "{script}");
    }
}
