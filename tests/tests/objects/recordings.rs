//! Recordings hold objects and commands, for any number of bodies, and are read as a stream.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use doorstep_script::{Runner, Script};
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::replay::{Driver, Entrant, Opening, Recorder, Recording};
use doorstep_sim::{ByteSource, Gait, Goal, Order, Rotation, State, StatePart};

use super::*;

fn origin() -> WorldOrigin {
    WorldOrigin::File { name: "village".into(), text: VILLAGE.into() }
}

/// The commands before a tick of a run that uses every kind.
fn commands_at(tick: u32, simulation: &mut Simulation) -> Vec<Command> {
    let (gate, player) = (ObjectId(7), ObjectId::of_player(0));
    let (wolf, arrow) = (ObjectId(9), ObjectId(8));
    let tilted = Some(Rotation::from_quaternion(["0.98", "0.199", "0", "0"].map(Fx::lit)));
    match tick {
        1 => {
            let mut door = tall_box(simulation, gate, street(101.0, 103.0));
            door.make_door(false);
            door.name = Some("The \"gate\"".into());
            vec![
                Command::Add(tall_box(simulation, CRATE, street(105.0, 99.0)), Placement::Sliding),
                Command::Add(door, Placement::Forced),
            ]
        }
        50 => vec![Command::SetFlags(CRATE, Flags::GRAVITY), Command::SetVelocity(CRATE, Vec3::int(1, 0, 9))],
        60 => vec![
            Command::SetDoor(gate, true),
            Command::SetScale(player, Fx::lit("0.9")),
            Command::Remove(ObjectId(0xA9B4_0000)),
        ],
        280 => vec![Command::Move(CRATE, Vec3::int(104, 97, 95)), Command::SetVelocity(CRATE, Vec3::int(0, 0, 8))],
        285 => {
            let streamer = simulation.streamer_mut();
            let mut creature = streamer.new_object(wolf, Shape::Spheres, Fx::ONE, street(95.0, 95.0), None).unwrap();
            let mut missile = Object::new(arrow, Shape::Spheres, creature.spec, creature.body);
            creature.spec.gait = Gait::HUMAN;
            missile.set_flags(Flags::MISSILE | Flags::REPORTS | Flags::GRAVITY);
            missile.body.velocity = Vec3::int(1, 0, 20);
            let chase = Order { sticky: true, charge: true, ..Order::new(Goal::MoveToObject(player)) };
            vec![
                Command::Add(creature, Placement::Sliding),
                Command::Add(missile, Placement::Forced),
                Command::SetTarget(arrow, Some(player)),
                Command::SetSpin(arrow, Vec3::int(1, 2, 3)),
                Command::SetRunRate(wolf, Fx::lit("0.7")),
                Command::Steer(wolf, Some(chase)),
                Command::Steer(player, Some(Order::new(Goal::MoveToPosition(street(107.0, 103.0))))),
            ]
        }
        390 => vec![Command::Steer(wolf, None), Command::Stick(wolf, player)],
        320 => {
            vec![Command::Place { id: gate, at: street(98.0, 99.0), rotation: tilted, placement: Placement::Forced }]
        }
        620 => vec![Command::Remove(CRATE)],
        _ => Vec::new(),
    }
}

/// The bytes of that run, and each of its states.
fn busy_run() -> (Vec<u8>, Vec<State>) {
    let mut driver =
        Driver::new(village(), &Opening::solo(BodySpec::default(), Start::Spawn(street(101.0, 99.0)))).unwrap();
    let (mut recorder, mut states) =
        (Recorder::new(Vec::new(), &origin(), &driver).unwrap(), vec![driver.state().clone()]);
    for tick in 1..=650 {
        for command in commands_at(tick, driver.simulation_mut()) {
            driver.simulation_mut().apply(&command).unwrap();
        }
        driver.step(&[if tick < 90 { FORWARD } else { InputFrame::IDLE }], &mut [&mut recorder]).unwrap();
        states.push(driver.state().clone());
    }
    (recorder.finish().unwrap(), states)
}

#[test]
fn every_command_replays_and_every_stored_state_comes_back_whole() {
    let (bytes, states) = busy_run();
    let recording = Recording::read("busy.rec", &bytes).unwrap();
    let (driver, divergence) = recording.replay(village(), &mut []).unwrap();
    assert_eq!((divergence, driver.state()), (None, &states[650]));
    assert_eq!(recording.stored_ticks().collect::<Vec<_>>(), [0, 300, 600, 650]);
    assert!(!states[300].objects.moving().is_empty());
    for tick in recording.stored_ticks() {
        assert_eq!(recording.stored_state(tick).as_ref(), Some(&states[tick as usize]));
    }
}

#[test]
fn a_script_or_a_recording_from_any_tick_on_gives_the_same_states() {
    let (bytes, states) = busy_run();
    let recording = Recording::read("busy.rec", &bytes).unwrap();
    for from in [0, 55, 300, 400] {
        let (opening, inputs) = (Opening::of_state(&states[from]), recording.inputs_between(from as u32, 650).unwrap());
        let mut script = Script::of_inputs(&opening, &inputs);
        script.shorten_objects(village());
        let script = Script::parse("late.walk", &script.to_string()).unwrap();
        let mut scripted = script.start(village()).unwrap();
        scripted.run(&mut Runner::new(&script), &mut []).unwrap();

        let mut driver = Driver::new(village(), &opening).unwrap();
        let mut recorder = Recorder::new(Vec::new(), &origin(), &driver).unwrap();
        for inputs in &inputs {
            driver.play(inputs, &mut [&mut recorder]).unwrap();
        }
        let (replayed, divergence) =
            Recording::read("late.rec", &recorder.finish().unwrap()).unwrap().replay(village(), &mut []).unwrap();
        assert_eq!(divergence, None);
        for end in [scripted.state(), replayed.state()] {
            assert_eq!((&end.players, &end.objects), (&states[650].players, &states[650].objects), "{script}");
        }
    }
}

#[test]
fn a_resting_object_that_differs_shows_in_the_hash() {
    let (mut one, mut other) = (on_the_street(), on_the_street());
    add_box(&mut one, CRATE, street(110.0, 99.0));
    add_box(&mut other, CRATE, street(110.0, 99.001));
    let (one, other) = (one.state().hash(), other.state().hash());
    let differing = StatePart::ALL.iter().zip(one.parts().iter().zip(other.parts())).filter(|(_, (a, b))| a != b);
    assert_eq!(differing.map(|(part, _)| *part).collect::<Vec<_>>(), [StatePart::Objects]);
}

/// Bytes that note the longest read.
struct Watched(Vec<u8>, Arc<AtomicUsize>);

impl ByteSource for Watched {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.1.fetch_max(buffer.len(), Ordering::Relaxed);
        self.0.read_at(offset, buffer)
    }
}

#[test]
fn three_hundred_players_are_recorded_and_read_a_little_at_a_time_in_any_order() {
    let entrant = Entrant::new(BodySpec::default(), Start::Spawn(street(101.0, 99.0)));
    let mut driver = Driver::new(village(), &Opening { players: vec![entrant; 300], ..Opening::default() }).unwrap();
    let mut recorder = Recorder::new(Vec::new(), &origin(), &driver).unwrap();
    let frame_at = |tick: u32| InputFrame { turn: (tick / 70) as i16, ..InputFrame::IDLE };
    for tick in 1..=2500 {
        driver.step(&[frame_at(tick)], &mut [&mut recorder]).unwrap();
    }
    let (bytes, longest_read) = (recorder.finish().unwrap(), Arc::new(AtomicUsize::new(0)));
    let size = bytes.len();
    let recording = Recording::open("crowd.rec", Watched(bytes, longest_read.clone())).unwrap();
    let mut reader = recording.source();
    for tick in [2500, 1, 1001, 1000, 1000, 999, 2026, 1500] {
        let frames = &reader.inputs(tick).unwrap().unwrap().frames;
        assert_eq!((frames.len(), &frames[0]), (300, &frame_at(tick)));
    }
    assert_eq!((reader.inputs(0).unwrap().is_none(), reader.inputs(2501).unwrap().is_none()), (true, true));
    assert!(longest_read.load(Ordering::Relaxed) < size / 10);
}

#[test]
fn a_recording_cannot_begin_after_a_command() {
    let mut driver = Driver::empty(village());
    add_box(driver.simulation_mut(), CRATE, street(101.0, 102.0));
    let error = Recorder::new(Vec::new(), &origin(), &driver).err().unwrap();
    assert_eq!(error.to_string(), "a recording must begin before the first command");
}
