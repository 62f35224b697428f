//! A survey takes walks over open ground for granted. Here they are all tried out.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_script::navigate::{Surveyor, Waypoint};
use doorstep_sim::{BodySpec, LandblockId, Position, Rules, WorldFile, WorldSource};

use crate::{walk, with_world};

/// Slopes from level to too steep, a pond, a cliff, a rock and a hut.
const HILLS: &str = r#"prop = [{ at = [50, 44], box = [3, 3, 3] }, { at = [18.3, 160], cylinder = [0.3, 5] }]
building = [{ at = [156, 13.2], room = [{ x = [-2, 2], y = [-2, 2] }], doorway = [{ at = [0, -2] }] }]
[terrain]
height = 20
rim = "none"
hill = [{ at = [48, 120], radius = 70, height = 34 }, { at = [144, 120], radius = 50, height = 48 }]
pond = [{ x = [70, 100], y = [0, 30], depth = 2 }]"#;

/// The straight ways of a chart, by the half-metre squares that their ends are in.
fn straight_ways(rules: Rules, run_skill: u16) -> BTreeMap<[[i32; 2]; 2], [Position; 2]> {
    let world: Arc<dyn WorldSource> = Arc::new(WorldFile::parse_under("hills", HILLS, rules, |_| Err("")).unwrap());
    let spec = BodySpec { run_skill, ..BodySpec::default() };
    let chart = Surveyor { spec, jump_skill: None, start: None, entered: None }.chart(
        &world,
        LandblockId(0xA9B4),
        &Default::default(),
    );
    let ways = chart.ways.iter().filter(|way| way.detour.is_none());
    let ends = ways.map(|way| [way.from, way.to].map(|end| chart.waypoints[end as usize]));
    let square = |end: Waypoint| [0, 1].map(|axis| end.at.0[axis].div_euclid(500));
    ends.map(|ends| (ends.map(square), ends.map(|end| chart.position(end.cell, end.at)))).collect()
}

#[test]
fn every_way_that_it_takes_for_granted_can_be_walked() {
    for run_skill in [0, 400] {
        // Version 2 of the rules tries every walk. The few ways that it did not come to try are walked by a script.
        let tried = straight_ways(Rules::original_numbered(2).unwrap(), run_skill);
        let taken = straight_ways(Rules::ORIGINAL, run_skill);
        let untried: Vec<_> = taken.iter().filter(|(squares, _)| !tried.contains_key(*squares)).collect();
        assert!(tried.len() > 2000 && untried.len() < 10 && taken.len().abs_diff(tried.len()) < 10);
        let walks = untried
            .iter()
            .map(|(_, [from, to])| format!("teleport {from}\nstop\ngoto {to}\nexpect near {to} within 0.1\n"));
        let script =
            format!("rules original\nbody gait steady run-skill {run_skill}\nrun\n{}", walks.collect::<String>());
        walk(&with_world(HILLS), &script).with_status(0);
    }
}
