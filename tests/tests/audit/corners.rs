//! Stops that look alike, of which one is cured and the others have a cause.

use doorstep_tests::families::FAMILIES;
use doorstep_tests::repository;

use super::*;

fn generated(family: &str, seed: u64) -> Arc<dyn WorldSource> {
    world(&FAMILIES.iter().find(|one| one.name == family).unwrap().seeded_text(seed))
}

#[test]
fn a_body_that_is_wedged_on_a_slope_goes_round_the_corner_that_holds_its_head() {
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
