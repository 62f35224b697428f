//! The track that plots, reports, the viewer and snapshots share.

use doorstep_io::worlds;
use doorstep_replay::{Track, Tracker};
use doorstep_script::{Runner, Script};

fn track(mut tracker: Tracker, steps: &str) -> Track {
    let script = Script::parse("test", &format!("spawn 0xA9B40025 [101 99 94]\n{steps}")).unwrap();
    let mut driver = script.start(worlds::open(None, None).unwrap().source).unwrap();
    driver.run(&mut Runner::new(&script), &mut [&mut tracker]).unwrap();
    tracker.finish().remove(0)
}

fn ticks(track: &Track) -> Vec<u32> {
    track.samples.iter().map(|sample| sample.tick).collect()
}

#[test]
fn a_standstill_keeps_only_its_ends_and_is_still_known_at_every_tick() {
    let track = track(Tracker::default(), "hold forward for 2\nwait 100\nhold forward for 1");
    assert_eq!(ticks(&track), [0, 1, 2, 102, 103]);
    assert_eq!(track.position_at(50), track.position_at(2));
}

#[test]
fn thinning_keeps_events_the_ends_of_walks_and_the_ticks_asked_for() {
    let steps =
        "hold forward for 6\nmark\nhold forward for 19\nleave\nwait 5\njoin 0xA9B40025 [101 99 94]\nhold forward for 3";
    let track = track(Tracker::default().thinned(10, [13]), steps);
    assert_eq!(ticks(&track), [0, 7, 10, 13, 20, 25, 31, 33]);
    assert_eq!((track.position_at(28), track.ends_walk(5)), (None, true));
}

#[test]
fn a_correction_continues_a_walk_and_a_teleport_begins_one() {
    let arrivals = |step: &str| {
        let track = track(Tracker::default(), &format!("hold forward for 5\n{step} 0xA9B40025 [101 99 94]\nwait 1"));
        track.samples.iter().filter(|sample| sample.arrived).count()
    };
    assert_eq!([arrivals("correct"), arrivals("teleport")], [1, 2]);
}
