//! The built-in village, and what its golden walks show that a script cannot say.

use doorstep_formats::VILLAGE_TOUR;
use doorstep_sim::{Angle, Fx, LandblockId};

use crate::{THE_VILLAGE, sample, walk};

#[test]
fn the_tour_keeps_its_promises() {
    assert!(walk(&THE_VILLAGE, VILLAGE_TOUR).len() > 600);
}

#[test]
fn walking_ahead_from_the_start_leads_to_the_innkeeper() {
    walk(&THE_VILLAGE, "hold forward until blocked\nexpect cell 0xA9B4010A and near 101 129.7 within 0.1");
}

#[test]
fn the_cell_never_flickers_on_a_threshold() {
    let states = walk(&THE_VILLAGE, &sample("recordings/village/cottage-in-and-out.walk"));
    let mut cells: Vec<_> = states.iter().map(|state| state.players[0].body.position.cell.index()).collect();
    cells.dedup();
    assert_eq!(cells, [0x25, 0x1D, 0x104, 0x100, 0x105, 0x101, 0x105, 0x100, 0x104, 0x1D, 0x25]);
}

#[test]
fn a_body_at_rest_is_bit_identical_on_both_floors() {
    let states = walk(&THE_VILLAGE, &sample("recordings/village/standing-still.walk"));
    assert!(states.len() > 300 && states.iter().all(|state| state.players == states[0].players));
}

#[test]
fn the_cellar_ramp_is_46_degrees() {
    let landblock = THE_VILLAGE.landblock(LandblockId(0xA9B4)).unwrap();
    let polygons = landblock.cell(0x102).unwrap().shape.tree.as_ref().unwrap().polygons();
    let (_, cos) = Angle::from_degrees(Fx::int(46)).sin_cos();
    assert!(polygons.iter().any(|polygon| (polygon.plane().normal.z - cos).abs() < Fx::lit("0.0001")));
}

#[test]
fn the_pond_is_wet_and_the_bank_has_a_way_up_behind_it() {
    walk(&THE_VILLAGE, "spawn 0xA9B4002D [138 108 94]\nrun 3\ngoto 156 108\nexpect z 92.105 within 0.001 and grounded");
    let round = "goto 60 36\ngoto -20 36\ngoto -20 108\ngoto 20 108";
    walk(
        &THE_VILLAGE,
        &format!("spawn 0xA9B40015 [52 108 94]\nrun 4\ngoto 20 108\nexpect x above 47\n{round}\nexpect z above 124"),
    );
}

#[test]
fn no_approach_along_a_jamb_ends_inside_the_sill() {
    for (x, y) in [107.1, 107.33, 107.5].into_iter().flat_map(|x| [108.6, 108.66, 108.7, 108.72].map(|y| (x, y))) {
        for (heading, pace) in [60, 70, 80, 88].into_iter().flat_map(|heading| [(heading, "walk"), (heading, "run")]) {
            let script =
                format!("spawn 0xA9B40025 [{x} {y} 94] heading {heading}\nalways grounded\n{pace}\nhold forward 12");
            for at in walk(&THE_VILLAGE, &script).iter().map(|state| state.players[0].body.position.origin) {
                assert!(at.x < Fx::lit("107.6") || at.z > Fx::lit("94.024"), "{at} in\n{script}");
            }
        }
    }
}
