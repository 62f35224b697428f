//! Verifying, seeking, branching and comparing, and the size of an hour.

use std::sync::Arc;

use doorstep_io::worlds;
use doorstep_replay::{
    Comparison, Driver, Flow, Opening, Playback, Recorder, Recording, Tick, TrackEventKind, Tracker, Verifier,
    state_differences,
};
use doorstep_sim::{
    BodySpec, CellId, Contact, Fx, InputEvent, InputFrame, ObjectId, Plane, Start, State, StatePart, Vec3,
};

use crate::{HUT, SAMPLE, read, record};

/// The recording of a machine that went wrong by `fault` in tick `when`.
pub fn with_fault(recording: &Recording, when: u32, fault: impl Fn(&mut State)) -> Vec<u8> {
    let mut driver = Driver::new(HUT.source.clone(), recording.opening()).unwrap();
    let mut recorder = Recorder::new(Vec::new(), &HUT.origin, &driver).unwrap();
    let mut spoil = |tick: &mut Tick<'_>| {
        if tick.state().tick == when {
            fault(tick.simulation.state_mut());
        }
        Ok(Flow::Continue)
    };
    driver.run(&mut recording.source(), &mut [&mut spoil, &mut recorder]).unwrap();
    recorder.finish().unwrap()
}

fn flip(number: &mut Fx, bit: u32) {
    *number = Fx::from_bits(number.to_bits() ^ 1 << bit);
}

#[test]
fn one_flipped_bit_is_named_by_its_tick_and_part() {
    let sound = read(&record(&HUT, "input forward 9000 look 50 for 6\njump\nhold turn-left for 6"));
    type Fault = fn(&mut State, u32);
    let faults: [(StatePart, Fault); 8] = [
        (StatePart::Cell, |state, _| state.players[0].body.position.cell.0 ^= 1),
        (StatePart::Position, |state, bit| flip(&mut state.players[0].body.position.origin.y, bit)),
        (StatePart::Heading, |state, bit| state.players[0].body.position.heading.0 ^= 1 << bit),
        (StatePart::Velocity, |state, bit| flip(&mut state.players[0].body.velocity.z, bit)),
        (StatePart::Contact, |state, bit| match &mut state.players[0].body.contact {
            Some(contact) => flip(&mut contact.plane.d, bit),
            none => *none = Some(FLOOR),
        }),
        (StatePart::Sliding, |state, _| state.players[0].body.stall ^= 1),
        (StatePart::Player, |state, bit| flip(&mut state.players[0].run_rate, bit)),
        (StatePart::Objects, |state, bit| state.objects.toggled.push(ObjectId(1 << bit))),
    ];
    for (part, fault) in faults {
        for (tick, bit) in (0..32).flat_map(|bit| [(3, bit), (9, bit)]) {
            let faulty = read(&with_fault(&sound, tick, |state| fault(state, bit)));
            let replayed = faulty.replay(HUT.source.clone(), &mut []).unwrap().1.unwrap();
            assert_eq!((replayed.tick, &replayed.parts[..]), (tick, &[part][..]), "bit {bit}");
            assert_eq!(Comparison::of(&sound, &faulty).unwrap().divergence, Some(replayed));
        }
    }
}

const FLOOR: Contact = Contact {
    plane: Plane { normal: Vec3::vertical(Fx::ONE), d: Fx::int(-10) },
    cell: CellId(0xA9B40012),
    walkable: true,
    water: false,
};

#[test]
fn two_looks_differ_though_each_is_what_its_input_says() {
    let [left, right] = ["-", ""].map(|sign| read(&record(&HUT, &format!("wait 4\nturn {sign}20\nwait 4"))));
    let Comparison { divergence, first_other_input, .. } = Comparison::of(&left, &right).unwrap();
    assert_eq!((divergence.unwrap().to_string().as_str(), first_other_input), ("tick 5, in heading", Some(5)));
    let found = state_differences(&left.stored_state(8).unwrap(), &right.stored_state(8).unwrap());
    assert_eq!(found.iter().map(|it| it.field.as_str()).collect::<Vec<_>>(), ["heading"]);
}

#[test]
fn whole_states_are_kept_at_keyframes_around_marks_and_at_the_end() {
    let recording = read(&record(&HUT, "wait 399\nmark\nwait 251"));
    let wanted = [0, 300].into_iter().chain(311..=430).chain([600, 650]);
    assert_eq!(recording.stored_ticks().collect::<Vec<_>>(), wanted.collect::<Vec<_>>());
    assert_eq!(recording.marks().collect::<Vec<_>>(), [400]);
}

#[test]
fn seeking_equals_playing_even_past_a_divergence() {
    let sound = read(&record(&HUT, SAMPLE));
    let faulty = with_fault(&sound, 100, |state| flip(&mut state.players[2].body.position.origin.x, 30));
    let mut states = vec![sound.stored_state(0).unwrap()];
    let mut keep = |tick: &mut Tick<'_>| {
        states.push(tick.state().clone());
        Ok(Flow::Continue)
    };
    let mut playback = Playback::new(Arc::new(read(&faulty)), HUT.source.clone(), &mut [&mut keep]).unwrap();
    assert_eq!(playback.divergence().unwrap().tick, 100);
    let last = sound.ticks();
    for tick in (0..40).map(|turn| turn * 97 % last).chain([129, 128, 128, 127, 0, 1, 300, last]) {
        let mut seen = Vec::new();
        let mut see = |tick: &mut Tick<'_>| {
            seen.push(tick.state().tick);
            Ok(Flow::Continue)
        };
        playback.seek(tick, &mut [&mut see]).unwrap();
        assert_eq!(playback.state(), &states[tick as usize]);
        assert_eq!(seen, (tick > 0).then_some(tick).as_slice());
    }
}

#[test]
fn a_branch_shares_the_past_and_replays_alone() {
    let trunk = Arc::new(read(&record(&HUT, "goto 60 44")));
    let mut playback = Playback::new(trunk.clone(), HUT.source.clone(), &mut []).unwrap();
    playback.seek(40, &mut []).unwrap();
    let (mut driver, mut recorder) = playback.branch(Vec::new(), &HUT.origin).unwrap();
    driver.step(&[InputFrame::IDLE], &mut [&mut recorder]).unwrap();
    let branch = read(&recorder.finish().unwrap());
    assert_eq!(Comparison::of(&trunk, &branch).unwrap().divergence.unwrap().to_string(), "tick 41, in position");
    assert_eq!(branch.replay(HUT.source.clone(), &mut []).unwrap().1, None);
}

#[test]
fn an_hour_of_play_takes_under_a_megabyte() {
    let village = worlds::open(None, None).unwrap();
    let start = village.source.start().unwrap();
    let mut driver = Driver::new(village.source, &Opening::solo(BodySpec::default(), Start::Spawn(start))).unwrap();
    let (mut recorder, mut tracker) =
        (Recorder::new(Vec::new(), &village.origin, &driver).unwrap(), Tracker::of_events());
    let (mut seed, mut frame, mut airborne) = (1u32, InputFrame { run: true, ..InputFrame::IDLE }, 0);
    let mut roll = |sides: u32| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((seed >> 8) % sides) as i16
    };
    for tick in 0..108_000 {
        // The mouse never rests, the keys change every half second, and there is a jump every five.
        frame.look = (1 + roll(500)) * (roll(2) * 2 - 1);
        if tick % 15 == 0 {
            (frame.forward, frame.sidestep) = (InputFrame::FULL, (roll(3) - 1) * InputFrame::FULL);
        }
        frame.events.clear();
        frame.events.extend((tick % 150 == 149).then(|| InputEvent::Jump(Fx::int(roll(100).into()) / 100)));
        frame.events.extend((tick % 1800 == 0).then_some(InputEvent::Teleport(start)));
        frame.events.extend((tick % 36_000 == 999).then_some(InputEvent::Mark));
        driver.step(std::slice::from_ref(&frame), &mut [&mut recorder, &mut tracker]).unwrap();
        airborne += u32::from(!driver.state().players[0].body.is_grounded());
    }
    let bytes = recorder.finish().unwrap();
    let crossings = tracker.events().iter().filter(|it| matches!(it.kind, TrackEventKind::ChangedCell(_))).count();
    println!("{} bytes, {airborne} ticks in the air, {crossings} changes of cell", bytes.len());
    assert!(airborne > 15_000 && crossings > 300, "that was no lively hour");
    assert!(bytes.len() < 1_000_000 && read(&bytes).ticks() == 108_000);
}

#[test]
fn a_verified_tick_allocates_nothing() {
    let recording = read(&record(&HUT, "jump\nrepeat 8\ninput forward 9000 look 200 for 60\njump\nend"));
    let (mut driver, mut verifier) =
        (Driver::new(HUT.source.clone(), recording.opening()).unwrap(), Verifier::new(&recording));
    driver.begin(&mut [&mut verifier]).unwrap();
    let ticks = recording.inputs_between(0, u32::MAX).unwrap();
    driver.play(&ticks[0], &mut [&mut verifier]).unwrap();
    let counted = allocation_counter::measure(|| {
        for frames in ticks[1..].iter().map(|inputs| &inputs.frames) {
            driver.step(frames, &mut [&mut verifier]).unwrap();
        }
    });
    assert_eq!((counted.count_total, verifier.divergence()), (0, None));
}
