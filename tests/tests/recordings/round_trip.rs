//! Any run, from any tick, comes back from a recording's bytes and from a script's text.

use doorstep_replay::{Driver, Entrant, Flow, Opening, Recorder, Tick};
use doorstep_script::{Runner, Script};
use doorstep_sim::{Angle, BodySpec, CellId, Fx, Gait, InputEvent, InputFrame, ObjectId, Position, Start, State, Vec3};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{HUT, read};

fn number(least: i32, most: i32) -> impl Strategy<Value = Fx> {
    (Fx::int(least).to_bits()..=Fx::int(most).to_bits()).prop_map(Fx::from_bits)
}

/// In front of the hut's door, and within reach of it.
fn position() -> impl Strategy<Value = Position> {
    (number(48, 52), number(46, 47), number(10, 11), any::<u32>()).prop_map(|(x, y, z, heading)| Position {
        cell: CellId(0xA9B40012),
        origin: Vec3::new(x, y, z),
        heading: Angle(heading),
    })
}

/// With values that the physics cuts or ignores.
fn event() -> impl Strategy<Value = InputEvent> {
    prop_oneof![
        position().prop_map(InputEvent::Join),
        position().prop_map(InputEvent::Teleport),
        position().prop_map(|at| InputEvent::Teleport(Position { origin: at.origin * Fx::int(900), ..at })),
        position().prop_map(InputEvent::Correct),
        position().prop_map(InputEvent::Reported),
        any::<bool>().prop_map(InputEvent::Charge),
        (0..5u32, any::<bool>()).prop_map(|(index, open)| InputEvent::Door(ObjectId(0xA9B40000 + index), open)),
        number(-1, 2).prop_map(InputEvent::Jump),
        number(-2, 15).prop_map(InputEvent::RunRate),
        proptest::option::of(0..5u32).prop_map(|index| InputEvent::Select(index.map(|it| ObjectId(0xA9B40000 + it)))),
        (number(45, 55), number(45, 55)).prop_map(|(x, y)| InputEvent::Pick(Vec3::new(x, y, Fx::int(11)))),
        proptest::sample::select(&[InputEvent::Use, InputEvent::Use, InputEvent::Mark, InputEvent::Leave]),
    ]
}

fn frame() -> impl Strategy<Value = InputFrame> {
    let axis =
        || prop_oneof![3 => Just(0), 2 => Just(InputFrame::FULL), 1 => Just(-InputFrame::FULL), 1 => any::<i16>()];
    let look = prop_oneof![Just(0), -200..200i16, any::<i16>()];
    (axis(), axis(), axis(), look, any::<bool>(), vec(event(), 0..4)).prop_map(
        |(forward, sidestep, turn, look, run, events)| InputFrame { forward, sidestep, turn, look, run, events },
    )
}

fn entrant() -> impl Strategy<Value = Entrant> {
    (any::<u16>(), number(0, 2), any::<[bool; 2]>(), proptest::option::weighted(0.8, position())).prop_map(
        |(run_skill, burden, [edge_slide, animated], at)| {
            let mut spec = BodySpec { run_skill, burden, ..BodySpec::default() };
            spec.mover.edge_slide = edge_slide;
            spec.mover.head = spec.mover.head.filter(|_| run_skill % 3 != 0);
            spec.gait = if animated { Gait::HUMAN } else { Gait::Steady };
            Entrant::new(spec, at.map_or(Start::Absent, Start::Spawn))
        },
    )
}

/// Two players' frames, each pair held for some ticks after its events.
fn inputs() -> impl Strategy<Value = Vec<[InputFrame; 2]>> {
    vec(([frame(), frame()], 0..6usize), 1..16).prop_map(|stretches| {
        let stretch = |(first, more): ([InputFrame; 2], usize)| {
            let held = first.clone().map(|frame| InputFrame { events: Vec::new(), look: frame.look % 2, ..frame });
            std::iter::once(first).chain(std::iter::repeat_n(held, more))
        };
        stretches.into_iter().flat_map(stretch).collect()
    })
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn runs_come_back(players in vec(entrant(), 2), solid_players: bool, inputs in inputs(), cut: prop::sample::Index) {
        let opening = Opening { players, solid_players, ..Opening::default() };
        let mut driver = Driver::new(HUT.source.clone(), &opening).unwrap();
        let mut recorder = Recorder::new(Vec::new(), &HUT.origin, &driver).unwrap();
        let mut states = vec![driver.state().clone()];
        for frames in &inputs {
            driver.step(frames, &mut [&mut recorder]).unwrap();
            states.push(driver.state().clone());
        }

        let recording = read(&recorder.finish().unwrap());
        prop_assert_eq!((recording.opening(), recording.origin()), (&opening, &HUT.origin));
        let ticks = recording.inputs_between(0, u32::MAX).unwrap();
        prop_assert!(ticks.iter().map(|inputs| &inputs.frames[..]).eq(inputs.iter().map(|frames| &frames[..])));
        prop_assert_eq!(recording.replay(HUT.source.clone(), &mut []).unwrap().1, None);
        for tick in recording.stored_ticks() {
            prop_assert_eq!(recording.stored_state(tick), Some(states[tick as usize].clone()));
        }

        let from = cut.index(inputs.len());
        for (opening, from) in [(opening.clone(), 0), (Opening::of_state(&states[from]), from)] {
            let text = Script::of_inputs(&opening, &ticks[from..]).to_string();
            let script = Script::parse("written", &text).unwrap();
            let mut driver = script.start(HUT.source.clone()).unwrap();
            let renumbered = |state: &State| {
                let mut state = state.clone();
                state.tick += from as u32;
                state
            };
            let mut again = vec![renumbered(driver.state())];
            let mut keep = |tick: &mut Tick<'_>| {
                again.push(renumbered(tick.state()));
                Ok(Flow::Continue)
            };
            driver.run(&mut Runner::new(&script), &mut [&mut keep]).unwrap();
            prop_assert!(again == states[from..], "{text}");
        }
    }
}
