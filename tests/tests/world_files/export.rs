//! The raw form states a world exactly, and an export has what a walk touched.

use std::collections::BTreeSet;

use doorstep_formats::{VILLAGE_TOUR, export_world};
use doorstep_physics::probe::{Event, Probe};
use doorstep_replay::{Flow, Observer, RunError, Tick};
use doorstep_script::{Runner, Script};
use doorstep_sim::{CellId, LandblockId, Owner};
use doorstep_tests::town;

use crate::{THE_VILLAGE, World, sample, walk, world};

#[derive(Default)]
struct Touched(BTreeSet<CellId>, BTreeSet<Owner>);

impl Observer for Touched {
    fn wants_probes(&self, _: u32) -> bool {
        true
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.0.insert(tick.before.players[0].body.position.cell);
        for Probe { event, .. } in tick.probes {
            match event {
                Event::CellSet { cells, .. } => self.0.extend(cells),
                Event::Met { hit, .. } => drop(self.1.insert(hit.owner)),
                _ => {}
            }
        }
        Ok(Flow::Continue)
    }
}

/// Checks that the script does the same in its export, and gives that.
fn exported_for(source: &World, script: &str) -> World {
    let (parsed, mut touched) = (Script::parse("test.walk", script).unwrap(), Touched::default());
    parsed.start(source.clone()).unwrap().run(&mut Runner::new(&parsed), &mut [&mut touched]).unwrap();
    let exported = world(&export_world(&**source, &touched.0, &touched.1, None));
    assert!(walk(source, script) == walk(&exported, script), "{script}");
    exported
}

#[test]
fn every_route_of_the_town_goes_the_same_in_its_export() {
    let routes: serde_json::Value = serde_json::from_str(&sample("tests/data/town/routes.json")).unwrap();
    let town = town();
    for route in routes["routes"].as_array().unwrap() {
        let (cell, at) = (route["start"]["cell"].as_str().unwrap(), &route["start"]["pos"]);
        let legs = route["waypoints"].as_array().unwrap().iter().map(|to| format!("goto {} {}\n", to[0], to[1]));
        let script = format!("spawn {cell} [{} {} {}]\nrun 2\n{}", at[0], at[1], at[2], legs.collect::<String>());
        exported_for(&town, &script);
    }
}

#[test]
fn the_tour_goes_the_same_in_an_export_that_lacks_the_other_houses() {
    let exported = exported_for(&THE_VILLAGE, VILLAGE_TOUR);
    assert_eq!(exported.landblock_ids().unwrap(), [LandblockId(0xA9B4)]);
    let [kept, all] = [&exported, &*THE_VILLAGE].map(|world| world.landblock(LandblockId(0xA9B4)).unwrap());
    let (kept, all) = (kept.contents(), all.contents());
    assert!(kept.cells.len() < all.cells.len() && kept.buildings.len() < all.buildings.len());
    assert!(kept.objects.len() < all.objects.len() / 10);
}

#[test]
fn a_whole_landblock_of_the_town_keeps_every_bit() {
    for id in [LandblockId(0xA9B4), LandblockId(0xA9B5), LandblockId(0x0163)] {
        let landblock = town().landblock(id).unwrap();
        let cells = landblock.contents().cells.iter().map(|cell| cell.id).chain((1..=64).map(|index| id.cell(index)));
        let owners = (0..1000).map(|number| Owner::Static(id, number)).collect();
        let exported = world(&export_world(&*town(), &cells.collect(), &owners, None));
        assert_eq!(
            exported.landblock(id).unwrap().digest_under(doorstep_sim::Rules::MENDED),
            landblock.digest_under(doorstep_sim::Rules::MENDED),
            "{id}"
        );
    }
}

#[test]
fn the_raw_form_of_version_1_still_reads() {
    let raw = world(&sample("tests/data/worlds/version-1-raw.toml"));
    walk(&raw, "hold forward until blocked\nexpect cell 0x01010100 and y 1.52 within 0.09 and z 5.005 within 0.001");
}
