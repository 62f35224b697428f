//! Many bodies in one simulation.

use std::sync::Arc;

use doorstep::timing::wandering;
use doorstep_sim::{Angle, BodySpec, CellId, Fx, InputFrame, Position, Simulation, Start, Vec3, WorldFile};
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
        simulation.state().players.iter().map(|player| player.body).collect::<Vec<_>>()
    };
    assert_eq!(after_two_seconds(0..600), [after_two_seconds(0..300), after_two_seconds(300..600)].concat());
}

/// Solid players who spawn 2 m apart, in a square of 16 by 16, and then all head for its middle.
#[test]
fn the_nearest_solid_players_count_whatever_their_numbers() {
    let mut simulation = Simulation::new(Arc::new(WorldFile::parse("level ground", "[terrain]").unwrap()));
    simulation.state_mut().solid_players = true;
    let mut inputs = Vec::new();
    // The last one asks for the place of the one before.
    for number in (0..255).chain([254]) {
        let feet = Vec3::int(80 + 2 * (number % 16), 80 + 2 * (number / 16), 0);
        let heading = Angle::heading_of(Vec3::int(95, 95, 0) - feet);
        let at = Position { heading, ..Position::new(CellId(0xA9B4_0001), feet) };
        simulation.add_player(BodySpec::default(), Start::Spawn(at)).unwrap();
        inputs.push(InputFrame { forward: InputFrame::FULL, run: true, ..InputFrame::IDLE });
    }
    let mut closest = Fx::MAX;
    for tick in 0..40 {
        let feet: Vec<_> = simulation.state().players.iter().map(|player| player.body.position.origin).collect();
        for (number, &one) in feet.iter().enumerate().filter(|_| tick % 13 == 0) {
            closest = feet[..number].iter().map(|&other| (one - other).length()).fold(closest, Ord::min);
        }
        simulation.step(&inputs).unwrap();
    }
    assert!((Fx::lit("0.95")..Fx::lit("0.97")).contains(&closest), "{closest}");
}
