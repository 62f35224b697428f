//! Probe lines.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_replay::Rng;
use doorstep_sim::{InputFrame, Simulation};
use doorstep_tests::town;
use doorstep_tools::diagnose::{ProbeKind, ProbeLine, ProbeSet, Prober};

use crate::fixture::*;

fn lines_of_tick(simulation: &mut Simulation, prober: &mut Prober, input: InputFrame) -> Vec<ProbeLine> {
    let mut probes = Vec::new();
    simulation.step_probed(&[input], &mut probes).unwrap();
    prober.lines(simulation, &probes)
}

/// The hash of each tick of a run about the inn, and the lines of `set`. With none, the run is not probed at all.
fn wander(set: ProbeSet) -> (Vec<u64>, Vec<ProbeLine>) {
    let mut simulation = spawned(town(), town_starts()[1]);
    let (mut rng, mut prober, mut lines) = (Rng::new(1), Prober::new(set), Vec::new());
    let hashes = (0..400).map(|_| {
        if set.is_empty() {
            simulation.step(&[roaming(&mut rng)]).unwrap();
        } else {
            lines.extend(lines_of_tick(&mut simulation, &mut prober, roaming(&mut rng)));
        }
        simulation.state().hash().whole()
    });
    (hashes.collect(), lines)
}

#[test]
fn each_probe_fires_alone_as_it_does_with_the_rest_and_changes_no_hash() {
    let ((quiet, _), (probed, all)) = (wander(ProbeSet::NONE), wander(ProbeSet::ALL));
    assert_eq!(probed, quiet);
    for &kind in ProbeKind::ALL {
        let (hashes, lines) = wander(ProbeSet::from_iter([kind]));
        assert_eq!(hashes, quiet, "{kind}");
        assert!(!lines.is_empty(), "{kind} never fired");
        assert!(lines.iter().eq(all.iter().filter(|line| line.kind() == kind)), "{kind}");
    }
}

#[test]
fn log_lines_and_json_have_the_promised_keys() {
    let mut shapes = BTreeMap::<_, BTreeSet<_>>::new();
    for line in wander(ProbeSet::ALL).1 {
        let (text, json) = (line.to_string(), line.to_json());
        let (tag, pairs) = text.split_once(' ').unwrap();
        assert_eq!(tag, format!("[{}]", json["tag"].as_str().unwrap()));
        let keys = pairs.split(' ').map(|pair| pair.split_once('=').expect(&text).0);
        let keys: Vec<_> = keys.filter(|key| !key.starts_with("polys.")).collect();
        assert!(keys.iter().all(|key| json.get(key).is_some()), "{text} against {json}");
        shapes.entry(tag.to_owned()).or_default().insert(keys.join(" "));
    }
    let shapes: Vec<_> =
        shapes.iter().flat_map(|(tag, shapes)| shapes.iter().map(move |keys| format!("{tag} {keys}"))).collect();
    let expected = [
        "[building] tick object poly normal how cell body",
        "[cell-cache] tick cell polygons nodes portals origin",
        "[cell-transit] tick old new pos body",
        "[cp-write] tick caller normal D cell body",
        "[floor-polys] tick cellId walkableCount",
        "[indoor-bsp] tick cell wpos lpos lprev r result path poly body",
        "[indoor-bsp] tick cell wpos lpos lprev r result path poly n sides body",
        "[indoor-walkable] tick cell wpos probe result body",
        "[indoor-walkable] tick cell wpos probe result poly wn wD dz body",
        "[other-cells] tick primary iter result body",
        "[resolve] tick from target result cell grounded normal object poly ok body",
        "[walk-miss] tick cellId foot.W foot.L floorPolyCount nearest.polyId nearest.containsFootXY nearest.dz \
         nearest.normalZ landcell.hasTerrain landcell.terrainZ landcell.dz body",
    ];
    assert_eq!(shapes, expected);
}

#[test]
fn lines_keep_world_and_local_frames_apart_and_lead_to_their_polygon() {
    let mut cell = room(vec![floor(2.0, 0.0)]);
    cell.frame.origin = point([10.0, 20.0, 94.0]);
    let mut simulation = spawned(world_of(vec![cell], Vec::new()), in_room([10.0, 21.0, 94.0]));
    let lines = lines_of_tick(&mut simulation, &mut Prober::new(ProbeSet::ALL), forward());
    let texts: Vec<_> = lines.iter().map(ProbeLine::to_string).collect();
    for expected in [
        "[floor-polys] tick=1 cellId=0xA9B40100 walkableCount=1 polys.0.id=0x0000 polys.0.normalZ=1.000 \
         polys.0.box=(-2.000,-2.000,2.000,2.000) polys.0.z=0.000",
        "[indoor-bsp] tick=1 cell=0xA9B40100 wpos=(10.000,21.087,94.480) lpos=(0.000,1.087,0.480) \
         lprev=(0.000,1.000,0.480) r=0.480 result=OK path=in-contact poly=n/a body=0",
        "[cp-write] tick=1 caller=rest-on-polygon normal=(0.000,0.000,1.000) D=-94.000 cell=0xA9B40100 body=0",
        "[indoor-walkable] tick=1 cell=0xA9B40100 wpos=(10.000,21.087,94.480) probe=0.500 result=HIT poly=0x0000 \
         wn=(0.000,0.000,1.000) wD=-94.000 dz=0.000 body=0",
    ] {
        assert!(texts.iter().any(|text| text == expected), "{expected} is not in {texts:#?}");
    }
    assert_eq!(
        lines.last().unwrap().outline(simulation.streamer().world(), &simulation.state().objects).unwrap()[0],
        point([8.0, 18.0, 94.0])
    );
}

#[test]
fn a_probe_of_loaded_cells_that_is_turned_on_late_catches_up_once() {
    let mut simulation = spawned(world_of(vec![room(vec![floor(2.0, 0.0)])], Vec::new()), in_room([0.0; 3]));
    let mut prober = Prober::default();
    let counts = [false, true, true].map(|on| {
        prober.set.set(ProbeKind::CellCache, on);
        lines_of_tick(&mut simulation, &mut prober, InputFrame::IDLE).len()
    });
    assert_eq!(counts, [0, 1, 0]);
}

#[test]
fn a_list_of_probes_may_be_pasted_from_lines_or_variables() {
    let expected = ProbeSet::from_iter([ProbeKind::IndoorBsp, ProbeKind::WalkMiss]);
    assert_eq!("[indoor-bsp], WALK_MISS,".parse(), Ok(expected));
    assert_eq!("All".parse(), Ok(ProbeSet::ALL));
    let error = "resolve,walkmiss".parse::<ProbeSet>().unwrap_err().to_string();
    assert!(error.starts_with("\"walkmiss\" is no probe") && error.contains("walk-miss"), "{error}");
}
