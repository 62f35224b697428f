//! Ramps and stairs at any heading.

use doorstep_sim::WorldFile;

use crate::{walk, world};

#[test]
fn a_slope_rises_toward_its_heading_indoors_and_out() {
    for (kind, around) in [("ramp", "room = [{ x = [40, 60], y = [40, 60], height = 6 }]"), ("stairs", "")] {
        for heading in [0, 37, 90, 200, -45] {
            let slope = format!("at = [50, 50], heading = {heading}, width = 2, length = 4, z = [0, 2]");
            let script = format!(
                "spawn 0xA9B40013 [50 50 0.2] heading {heading}\nhold back for 20\nexpect z 0\nalways grounded\n\
                 hold forward until z above 1.9 limit 90\nexpect not near 50 50 within 3 and near 50 50 within 4"
            );
            walk(&world(&format!("{kind} = [{{ {slope} }}]\n{around}")), &script);
        }
    }
}

#[test]
fn a_landing_fills_the_corner_between_flights() {
    for (turn, outer, on) in [(90, 49.2, 53), (-90, 50.8, 47)] {
        let ramp = format!("ramp = [{{ at = [50, 50], width = 4, length = 4, z = [0, 2], count = 2, turn = {turn} }}]");
        let script = format!(
            "spawn 0xA9B40013 [50 48 0]\nalways grounded\ngoto {outer} 54.7\nexpect near {outer} 54.7 2\n\
             goto {on} 54.5\nexpect z above 3.4"
        );
        walk(&world(&ramp), &script);
    }
}

#[test]
fn mistakes_in_a_turned_slope_are_named() {
    for (keys, said) in [
        ("x = [0, 1], y = [0, 1], up = 30", "for any heading, give `at`, `heading`, `width` and `length`"),
        ("at = [9, 9], width = 1", "needs `length`"),
        ("at = [9, 9], width = -1, length = 2", "`width` must be from 0.01"),
        ("at = [9, 9], width = 1, length = 2, count = 0", "`count` must be from 1 to 128"),
        ("at = [9, 9], width = 1, length = 2, count = 2, turn = 120", "`turn` must be from -90 to 90"),
    ] {
        let error =
            WorldFile::parse("a.toml", &format!("stairs = [{{ z = [0, 1], {keys} }}]")).err().unwrap().to_string();
        assert!(error.contains(said), "{keys}: {error}");
    }
    let towers = "{ z = [0, 1], at = [9, 9], width = 1, length = 2, count = 128, steps = 128 },".repeat(4);
    let error = WorldFile::parse("a.toml", &format!("stairs = [{towers}]")).err().unwrap().to_string();
    assert!(error.contains("more than 262144 faces"), "{error}");
}
