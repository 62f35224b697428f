//! A warm tick allocates nothing.

use doorstep::timing::wandering;
use doorstep_sim::{BodySpec, Gait, InputEvent, Simulation, Start};
use doorstep_tests::town;

const STARTS: [&str; 4] = [
    "0xA9B40101 [57.4 182.8 94.02]",
    "0xA9B40018 [57.4 188.8 94]",
    "0xA9B40018 [58.4 189.8 94]",
    "0x0163010E [11.9 -18.8 0]",
];

#[test]
fn warm_steady_ticks_allocate_nothing() {
    check(Gait::Steady);
}

#[test]
fn warm_animated_ticks_allocate_nothing() {
    check(Gait::HUMAN);
}

fn check(gait: Gait) {
    let mut simulation = Simulation::new(town());
    simulation.state_mut().solid_players = true;
    for start in STARTS {
        simulation.add_player(BodySpec::default(), Start::Spawn(start.parse().unwrap())).unwrap();
    }
    simulation.state_mut().players.iter_mut().for_each(|player| player.spec.gait = gait);
    let mut inputs: Vec<Vec<_>> =
        (0..1500).map(|tick| (0..STARTS.len()).map(|number| wandering(number, tick)).collect()).collect();
    inputs[700][0]
        .events
        .extend([InputEvent::Teleport(STARTS[3].parse().unwrap()), InputEvent::Pick(Default::default())]);
    let first = simulation.state().clone();
    let mut play = || {
        *simulation.state_mut() = first.clone();
        let counted = allocation_counter::measure(|| {
            for frames in &inputs {
                simulation.step(frames).unwrap();
                std::hint::black_box(simulation.state().hash());
            }
        });
        counted.count_total
    };
    assert_ne!(play(), 0, "the first pass loads landblocks, which the counter must see");
    assert_eq!(play(), 0);
}
