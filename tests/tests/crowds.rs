//! Many bodies in one simulation.

use doorstep::timing::wandering;
use doorstep_sim::{BodySpec, Simulation, Start};
use doorstep_tests::town;

/// In a cottage, in its yard near a landblock's border, in a dungeon, and not in the world at all.
fn start(number: usize) -> Start {
    let places = ["0xA9B40101 [57.4 182.8 94.02]", "0xA9B40018 [57.4 191.2 94]", "0x0163010E [11.9 -18.8 0]"];
    places.get(number % 4).map_or(Start::Absent, |place| Start::Spawn(place.parse().unwrap()))
}

#[test]
fn a_body_in_a_large_crowd_moves_as_it_does_in_a_small_one() {
    let after_two_seconds = |numbers: std::ops::Range<usize>| {
        let mut simulation = Simulation::new(town());
        for number in numbers.clone() {
            simulation.add_player(BodySpec::default(), start(number)).unwrap();
        }
        for tick in 0..60 {
            simulation.step(&numbers.clone().map(|number| wandering(number, tick)).collect::<Vec<_>>()).unwrap();
        }
        simulation.state().players.clone()
    };
    assert_eq!(after_two_seconds(0..600), [after_two_seconds(0..300), after_two_seconds(300..600)].concat());
}
