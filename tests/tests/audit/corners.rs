//! Stops that look alike, of which one is cured and the others have a cause.

use doorstep_audit::{Invariant, WorldFaultKind};
use doorstep_tests::families::FAMILIES;
use doorstep_tests::repository;

use super::*;

fn generated(family: &str, seed: u64) -> Arc<dyn WorldSource> {
    world(&FAMILIES.iter().find(|one| one.name == family).unwrap().seeded_text(seed))
}

#[test]
fn a_wader_goes_round_the_corner_that_holds_its_head() {
    let script = "body foot [0 0 0.31] 0.31 head [0 0 1.0881] 0.31\nspawn 0xA9B4002C [131.813 81.0415 37] heading 45\n\
                  hold forward for 1\nwait 2\nturn -31.866\nhold forward for 60\nexpect y above 82";
    assert_eq!(audit(&generated("ponds", 7), script), None);
}

#[test]
fn a_ball_that_the_head_meets_in_the_search_for_ground_is_a_cause() {
    let script = "body foot [0 0 0.21] 0.21 head [0 0 0.7056] 0.2079\nspawn 0xA9B40100 [6.76 10.89 0.5] heading 195\n\
                  hold forward for 1\nexpect y 10.89 within 0.001";
    assert_eq!(audit(&generated("mixed-props", 7), script), None);
}

#[test]
fn a_slide_off_the_end_of_the_world_is_a_cause() {
    let woods: Arc<dyn WorldSource> =
        doorstep_io::worlds::open(repository("tests/data/woods").to_str(), None).unwrap().source;
    let script = "spawn 0x7EC30006 [0 130.8 136] heading 45\nwith run-rate 2\nhold forward run for 1\nexpect y 130.8 within 0.001";
    assert_eq!(audit(&woods, script), None);
}

#[test]
fn a_step_in_the_bed_of_a_pond_is_a_cause() {
    let under_a_cone = "body edge-slide off foot [0 0 0.17] 0.17 head none\nspawn 0xA9B4001D [92.6 108 38.8] heading 225\n\
                        hold forward for 1\nexpect y 108 within 0.001";
    assert_eq!(audit(&generated("ponds", 41), under_a_cone), None);
    let up_and_down = "body step-up 0.07 step-down 0.3\nspawn 0xA9B40013 [59.8 60.4 37] heading 135\n\
                       with run-rate 4.5\nhold forward run for 1\nexpect y 60.187 within 0.01";
    assert_eq!(audit(&generated("ponds", 45), up_and_down), None);
    let beside_a_corner = "body scale 0.72 head none\nspawn 0xA9B40027 [99.18 156.016 38] heading 40\nhold forward for 1\n\
                           expect x 99.18 within 0.001";
    assert_eq!(audit(&generated("ponds", 131), beside_a_corner), None);
}

#[test]
fn a_ball_that_a_jump_skims_is_a_cause() {
    let script = "body elasticity 0.09 foot [0 0 0.33] 0.33 head none\nspawn 0xA9B40100 [10.75 7.28 0] heading 180\n\
                  with run-rate 3\njump 0.3\nhold forward run for 1\nwait 7\nexpect y 4.584 within 0.01";
    assert_eq!(audit(&generated("spheres", 43), script), None);
}

#[test]
fn steep_terrain_that_the_side_of_the_foot_touches_is_a_cause() {
    let script = "spawn 0xAAB50001 [8.43 4.16 56.2] heading 225\nwith run-rate 2\nhold forward for 1\njump 0.7\n\
                  hold forward run for 1\nwait 6\nexpect z 56.925 within 0.001";
    assert_eq!(audit(&generated("hillside", 53), script), None);
}

#[test]
fn a_walker_goes_round_an_edge_that_it_grazes_or_where_its_ground_changes() {
    let grazing = "spawn 0xA9B4000F [36.26 155.7 40] heading 180\nhold forward for 30\nexpect y below 154";
    assert_eq!(audit(&generated("ponds", 80), grazing), None);
    let at_a_bend = "spawn 0xA9B40014 [59.6 72.2 48] heading 270\nhold forward for 30\nexpect x below 59.3";
    assert_eq!(audit(&generated("ponds", 92), at_a_bend), None);
    let by_a_ramp = "body step-down 2.35 foot [0 0 0.59] 0.59 head none\nspawn 0xA9B40100 [7.26 5.92 0] heading 292\n\
                     hold forward for 30\nexpect x below 7.2";
    assert_eq!(audit(&generated("low-ceiling", 81), by_a_ramp), None);
}

#[test]
fn a_runner_goes_past_a_jamb_that_its_head_only_grazes() {
    let script = "spawn 0x0163011A [16.029801 -41.948 0] heading 359.999\nwith run-rate 2\nhold forward run for 6\n\
                  expect y above -41.6";
    assert_eq!(audit(&doorstep_tests::town(), script), None);
}

#[test]
fn a_walker_that_has_got_outdoors_in_a_dungeon_is_blocked_by_a_fault_of_the_world() {
    let script = "start 0xA9B40001 [3 3 0.005] heading 0\nwith contact 0xA9B40001 [0 0 1] 0\nhold forward for 1";
    let finding = audit(&world("room = [{ x = [0, 8], y = [0, 8] }]"), script).unwrap();
    assert_eq!((finding.invariant, finding.world_fault.unwrap().kind), (Invariant::Blocked, WorldFaultKind::NoTerrain));
}

#[test]
fn a_walker_that_has_gone_past_a_remembered_obstacle_is_not_steered_by_the_next() {
    let script = "body step-up 0.14 step-down 2.25\nspawn 0xA9B40100 [5 2.23 1] heading 45\nhold forward for 1\n\
                  run-rate 3\nturn 5.97\nhold forward run for 1\nhold forward for 1\nexpect x above 4.84";
    assert_eq!(audit(&generated("attic", 115), script), None);
}

#[test]
fn a_ledge_that_the_foot_overlaps_only_once_it_is_on_its_floor_is_a_cause() {
    let script = "spawn 0xA9B40100 [5 2.6142 0.007] heading 270\nwait 5\nhold forward for 1\nexpect x 5 within 0.001";
    assert_eq!(audit(&generated("ledges", 110), script), None);
}

#[test]
fn the_top_of_a_ramp_is_an_edge_where_a_shallow_step_down_no_longer_reaches_it() {
    let script = "body step-down 0.08 foot [0 0 0.54] 0.54 head [0 0 1.8684] 0.324\n\
                  spawn 0xA9B40100 [8.716 7.7 1.268] heading 90\ninput forward 2048\nexpect x 8.716 within 0.001";
    assert_eq!(audit(&generated("v-of-ramps", 109), script), None);
    let headless = "body step-down 1.2 head none\nspawn 0xA9B40100 [12.63 12.72 1.2] heading 315\ninput forward 1024 run\n\
                    expect x 12.63 within 0.001";
    assert_eq!(audit(&generated("cones", 127), headless), None);
}

#[test]
fn a_walker_that_a_face_slides_to_an_edge_goes_its_own_clear_way() {
    let script = "spawn 0xA9B4010A [13.2826 5.8853 0] heading 180\nwait 6\nturn -157.35\nhold forward for 10\n\
                  expect y above 6.2";
    assert_eq!(audit(&generated("warren", 160), script), None);
}

#[test]
fn a_ceiling_that_a_lift_of_two_millimetres_would_put_the_head_in_is_a_cause() {
    let script = "body foot [0 0 0.56] 0.56 head [0 0 1.512] 0.56\nspawn 0xA9B40100 [7.4 1 1] heading 135\nwait 5\n\
                  turn -144.59\nhold forward for 1\nexpect y 1 within 0.001";
    assert_eq!(audit(&generated("low-ceiling", 155), script), None);
}

#[test]
fn a_walker_does_not_wait_at_a_remembered_obstacle_that_is_some_way_off() {
    let script = "spawn 0xA9B40100 [5.82 5.99 0] heading 37.4\nhold forward for 2\nrun-rate 2\n\
                  input forward 512 look -15113 run\nexpect x below 5.819";
    assert_eq!(audit(&generated("attic", 172), script), None);
}

#[test]
fn a_corner_behind_a_cylinder_is_a_pocket_only_for_a_body_that_cannot_clear_it() {
    let room = world(
        "room = [{ x = [0, 14], y = [0, 14], height = 5 }]\nprop = [{ at = [12.83, 12.77, 0], cylinder = [0.38, 1.86] }]",
    );
    let fault = |skill: u32| {
        let script = format!("body jump-skill {skill} step-up 1.13 head none\nspawn 0xA9B40100 [13.5 13.45 0]\nwait 7");
        audit(&room, &script).map(|finding| finding.world_fault.map(|fault| fault.kind))
    };
    assert_eq!([fault(79), fault(200)], [Some(Some(WorldFaultKind::Pocket)), None]);
}
