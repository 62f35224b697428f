//! Motion from the MotionTables and Animations of DAT files, on records of the tests' own making.

use std::sync::Arc;

use doorstep_script::Script;
use doorstep_sim::Object;
use doorstep_tests::dat::{Files, Motion, Motions, WALKER, animation, at, sample};
use doorstep_tests::sandbox;

use crate::{assert_near, moved, strides};

const HUMAN: u32 = 0x0900_0001;
const PEACE: u32 = 0x003D_0000;
const READY: u32 = 0x4100_0003;
const WALK: u32 = 0x4500_0005;
const RUN: u32 = 0x4400_0007;
const TURN: u32 = 0x6500_000D;
const SIDESTEP: u32 = 0x6500_000F;

/// Three frames without motion.
const STILL: u32 = 0x0300_0010;
/// Four frames of 1, 2, 4 and 8 cm.
const SMALL: u32 = 0x0300_0011;
/// Three frames of 10, 20 and 40 cm.
const LARGE: u32 = 0x0300_0012;
/// Two frames, each 10 cm ahead and then a quarter turn to the left.
const CURVE: u32 = 0x0300_0013;

fn key(command: u32) -> u32 {
    PEACE | command & 0xFFFF
}

fn whole(animation: u32) -> Motion {
    Motion { clips: vec![(animation, 0, -1, 30.0)], ..Motion::default() }
}

/// A table that stands still, and has `walk` as its cycle for walking.
fn walking(walk: Motion) -> Motions {
    Motions { cycles: vec![(key(READY), whole(STILL)), (key(WALK), walk)], ..Motions::default() }
}

fn files(table: &Motions) -> Files {
    let ahead = |distances: &[f32]| distances.iter().map(|&y| at(0.0, y, 0.0)).collect::<Vec<_>>();
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let mut files = sample();
    files.portal.extend([
        (STILL, animation(STILL, &ahead(&[5.0; 3]), false)),
        (SMALL, animation(SMALL, &ahead(&[0.01, 0.02, 0.04, 0.08]), true)),
        (LARGE, animation(LARGE, &ahead(&[0.1, 0.2, 0.4]), true)),
        (CURVE, animation(CURVE, &[[0.0, 0.1, 0.0, half, 0.0, 0.0, half]; 2], true)),
        (HUMAN, table.record(HUMAN)),
    ]);
    files
}

fn script(steps: &str) -> String {
    format!("body gait animated\nspawn 0x10200001 [12 12 20]\n{steps}")
}

fn play(files: &Files, steps: &str) -> Vec<Object> {
    crate::play(Arc::new(files.world()), &script(steps))
}

/// How far north each tick goes, in whole centimetres.
fn centimetres(files: &Files, steps: &str) -> Vec<i32> {
    strides(&play(files, steps)).iter().map(|stride| (stride * 100.0).round() as i32).collect()
}

#[test]
fn a_loop_uses_its_first_frame_twice_and_its_last_never() {
    assert_eq!(centimetres(&files(&walking(whole(SMALL))), "hold forward for 9"), [1, 2, 4, 1, 1, 2, 4, 1, 1]);
}

#[test]
fn backward_every_frame_is_taken_back_and_some_ticks_cross_none() {
    assert_eq!(centimetres(&files(&walking(whole(SMALL))), "hold back for 8"), [0, -8, 0, -4, -2, 0, -1, -8]);
}

#[test]
fn bounds_are_limited_and_a_missing_animation_is_left_out() {
    let cycle = |clips| centimetres(&files(&walking(Motion { clips, ..Motion::default() })), "hold forward for 4");
    assert_eq!(cycle(vec![(SMALL, 1, 99, 30.0)]), [2, 4, 2, 2]);
    assert_eq!(cycle(vec![(0x0300_0099, 0, -1, 30.0), (SMALL, 2, 0, 30.0)]), [4; 4]);
    assert_eq!(cycle(vec![(SMALL, 0, -1, 60.0)]), [3, 5, 3, 5]);
}

#[test]
fn links_play_once_and_a_stop_waits_for_the_start() {
    let mut table = walking(whole(LARGE));
    table.links = vec![(key(READY), vec![(WALK, whole(SMALL))]), (PEACE, vec![(READY, whole(LARGE))])];
    let files = files(&table);
    assert_eq!(centimetres(&files, "hold forward for 6\nstop"), [1, 2, 4, 10, 10, 20, 10, 20, 0]);
    assert_eq!(centimetres(&files, "hold forward for 1\nstop"), [1, 2, 4, 10, 10, 20, 0]);
}

#[test]
fn with_no_link_between_two_paces_the_body_goes_by_way_of_standing() {
    let mut table = walking(whole(STILL));
    table.cycles.push((key(RUN), whole(STILL)));
    table.links = vec![(key(WALK), vec![(READY, whole(SMALL))]), (key(READY), vec![(RUN, whole(LARGE))])];
    let steps = "hold forward for 1\nhold forward run for 8";
    assert_eq!(centimetres(&files(&table), steps), [0, 1, 2, 4, 10, 10, 20, 0, 0]);
}

#[test]
fn root_frames_turn_the_frames_that_follow() {
    let players =
        play(&files(&walking(Motion { clips: vec![(CURVE, 0, -1, 60.0)], ..Motion::default() })), "hold forward for 1");
    let [east, north, _] = moved(&players[0], &players[1]);
    assert_near(east, -0.1, 0.000_01);
    assert_near(north, 0.1, 0.000_01);
    assert_near(players[1].body.position.heading.to_degrees().to_f64(), 180.0, 0.001);
}

#[test]
fn modifiers_add_to_a_cycle_unless_it_admits_none() {
    let after = |rules, keys: &str| {
        let mut table = walking(Motion { velocity: Some([0.0, 3.0, 0.0]), rules, ..whole(STILL) });
        // One is under its stance's key, and the other under its low half alone.
        table.modifiers = vec![
            (key(SIDESTEP), Motion { velocity: Some([1.0, 0.0, 0.0]), ..Motion::default() }),
            (TURN & 0xFFFF, Motion { spin: Some([0.0, 0.0, -1.0]), ..Motion::default() }),
        ];
        let players = play(&files(&table), &format!("hold forward {keys} for 30"));
        (moved(&players[0], &players[30]), players[30].body.position.heading.to_degrees().to_f64())
    };
    let ([east, north, _], _) = after(0, "right");
    assert_near(east, 1.248, 0.000_1);
    assert_near(north, 3.0, 0.000_1);
    assert_near(after(0, "turn-right").1, 57.296, 0.001);
    assert_eq!((after(1, "right").0[0], after(1, "turn-right").1), (0.0, 0.0));
}

#[test]
fn a_body_moves_by_the_table_of_its_setup_and_by_its_scale() {
    let mut files = files(&walking(whole(SMALL)));
    files.portal.insert(0x0900_0002, walking(whole(LARGE)).record(0x0900_0002));
    let setup = files.portal.get_mut(&WALKER).unwrap();
    let place = setup.len() - 12;
    setup[place..place + 4].copy_from_slice(&0x0900_0002_u32.to_le_bytes());
    assert_eq!(centimetres(&files, "body setup 0x02000001\nhold forward for 2"), [10, 20]);
    assert_eq!(centimetres(&files, "body motion-table 0x09000002 scale 0.5\nhold forward for 2"), [5, 10]);
}

#[test]
fn a_damaged_table_is_refused_by_name() {
    let refusal = |files: Files| {
        Script::parse("test", &script("wait 1")).unwrap().start(Arc::new(files.world())).err().unwrap().to_string()
    };
    let sound = files(&walking(whole(SMALL)));
    for id in [HUMAN, SMALL] {
        for length in (4..60).step_by(7) {
            let mut cut = sound.clone();
            cut.portal.get_mut(&id).unwrap().truncate(length);
            assert!(refusal(cut).contains(&format!("0x{id:08X}")));
        }
    }
    let fast = Motion { clips: vec![(SMALL, 0, -1, f32::NAN)], ..Motion::default() };
    assert!(refusal(files(&walking(fast))).contains("a clip's rate"));
    assert!(refusal(files(&Motions::default())).contains("no cycle for standing"));
}

#[test]
fn a_recording_knows_its_table_even_under_a_world_file() {
    let sandbox = sandbox!();
    files(&walking(whole(SMALL))).save(sandbox.folder()).unwrap();
    sandbox.write("over.toml", "base = \".\"\nlandblock = 0x1020");
    sandbox.write("a.walk", script("hold forward for 3\nexpect y 12.07 within 0.001"));
    sandbox.run("run a.walk --world over.toml --record a.rec").with_status(0);
    sandbox.run("replay a.rec").with_status(0);
    files(&walking(whole(LARGE))).save(sandbox.folder()).unwrap();
    sandbox.run("replay a.rec").with_status(2).saying("another MotionTable 0x09000001");
}
