//! Triage, accounts of a tick, and the suspects that both name when the physics is wrong.

use doorstep_audit::Inspector;
use doorstep_physics::probe::Event;
use doorstep_physics::world::EnvCell;
use doorstep_replay::Rng;
use doorstep_replay::{Driver, Flow, Observer, Opening};
use doorstep_sim::{Body, BodySpec, CellId, Contact, InputEvent, InputFrame, Owner, Simulation, Start};
use doorstep_tests::town;
use doorstep_tools::diagnose::{Account, Cause, Explainer, Footing, Subject, Suspect, Triage, suspects_of_move};

use crate::fixture::*;

/// Runs on from `simulation`'s state until the inputs end or `observer` has had enough.
fn watch<O: Observer>(simulation: &Simulation, inputs: impl IntoIterator<Item = InputFrame>, mut observer: O) -> O {
    let mut driver =
        Driver::new(simulation.streamer().source().clone(), &Opening::of_state(simulation.state())).unwrap();
    driver.begin(&mut [&mut observer]).unwrap();
    inputs
        .into_iter()
        .find(|input| driver.step(std::slice::from_ref(input), &mut [&mut observer]).unwrap() == Flow::Stop);
    observer
}

fn triage(simulation: Simulation, inputs: impl IntoIterator<Item = InputFrame>) -> Triage {
    watch(&simulation, inputs, Triage::new(simulation.streamer().source().clone()))
}

fn idle(ticks: usize) -> impl Iterator<Item = InputFrame> {
    std::iter::repeat_n(InputFrame::IDLE, ticks)
}

fn standing_in(cell: EnvCell, feet: [f64; 3]) -> Simulation {
    spawned(world_of(vec![cell], Vec::new()), in_room(feet))
}

/// A body that starts in the air, where a spawn would have settled it.
fn dropped_in(cell: EnvCell, feet: [f64; 3]) -> Simulation {
    let mut simulation = Simulation::new(world_of(vec![cell], Vec::new()));
    simulation.add_player(BodySpec::default(), Start::Body(Body::at(in_room(feet)))).unwrap();
    simulation
}

fn summary(triage: &Triage) -> Vec<(Cause, Footing, bool)> {
    triage.groups().iter().map(|place| (place.cause, place.footing, place.harmless)).collect()
}

#[test]
fn misses_on_the_way_up_and_down_a_jump_are_airborne() {
    let inputs = [doing(&[InputEvent::Jump(number(0.5))])].into_iter().chain(idle(60));
    let triage = triage(standing_in(room(vec![floor(5.0, 0.0)]), [0.0; 3]), inputs);
    assert_eq!(summary(&triage), [(Cause::Airborne, Footing::Jumping, true)]);
    assert_eq!(triage.queries(), 61);
    assert!((30..40).contains(&triage.misses(Cause::Airborne)));
}

#[test]
fn standing_on_furniture_is_out_of_reach_and_harmless() {
    let cell = EnvCell { objects: vec![object(vec![floor(1.0, 0.8)])], ..room(vec![floor(5.0, 0.0)]) };
    let triage = triage(standing_in(cell, [0.0, 0.0, 0.9]), idle(5));
    assert_eq!(summary(&triage), [(Cause::OutOfReach, Footing::Standing(Owner::Static(HOME, 0)), true)]);
    assert_eq!(triage.groups()[0].note, "standing on object 0xA9B4/0, 0.800 m above floor polygon 0x0000");
}

#[test]
fn a_fall_past_a_floors_corner_is_rejected_and_then_a_hole() {
    let triangle = vec![[-5.0, -5.0, 0.0], [5.0, -5.0, 0.0], [-5.0, 5.0, 0.0]];
    let triage = triage(dropped_in(room(vec![triangle]), [3.0, 3.0, 2.0]), idle(40));
    assert_eq!(Cause::ALL.map(|cause| triage.misses(cause) > 0), [false, false, true, true, true]);
    let worst = triage.groups()[0];
    assert!(!worst.harmless && worst.note.contains("a hole in the world"), "{worst:?}");
}

#[test]
fn a_cell_that_stands_on_its_neighbours_floor_is_told_so() {
    let floorless = room(vec![wall(9.0, -1.0, 1.0)]);
    let portal = doorstep_physics::world::Portal {
        to: Some(0x101),
        plane: level_plane(0.3),
        faces_inward: true,
        outline: [].into(),
    };
    let below = EnvCell { id: CellId(ROOM.0 + 1), ..room(vec![floor(5.0, 0.0)]) };
    let world = world_of(vec![EnvCell { portals: vec![portal], ..floorless }, below], Vec::new());
    let triage = triage(spawned(world, in_room([0.0; 3])), idle(3));
    assert_eq!(summary(&triage), [(Cause::OtherCell, Footing::Standing(Owner::Cell(CellId(ROOM.0 + 1))), true)]);
}

#[test]
fn sound_physics_has_no_suspect_in_the_town() {
    for (start, seed) in town_starts().into_iter().zip(1..) {
        let mut rng = Rng::new(seed);
        let triage = triage(spawned(town(), start), (0..1000).map(|_| roaming(&mut rng)));
        assert_eq!(triage.suspects(), []);
    }
}

/// The account of one tick of a walk forward.
fn account(simulation: &Simulation, tick: u32) -> Account {
    watch(simulation, std::iter::repeat_with(forward), Explainer::new(tick)).accounts()[0].clone()
}

#[test]
fn a_blocked_tick_is_told_with_its_polygon_and_rules_and_a_later_one_points_back_to_it() {
    let start = standing_in(room(vec![floor(5.0, 0.0), wall(0.5, -5.0, 5.0)]), [0.0; 3]);
    let told = [1, 2, 3].map(|tick| account(&start, tick));
    let expected = "\
Before: in 0xA9B40100 at (0.000,0.000,0.005), standing on polygon 0x0000 of cell 0xA9B40100 (level).
Input: walk forward.

It tries to move 0.087 m north, to (0.000,0.087,0.005), in 1 sub-step.
Sub-step 1: 0.087 m north.
  The foot runs into polygon 0x0001 of cell 0xA9B40100 (a wall facing south).
  It tries to step up, and cannot:
    Cell 0xA9B40100 is asked, and has nothing there.
  It meets that so squarely that under 14 mm of slide is left, which is refused.
  Given up: it stays in 0xA9B40100 at (0.000,0.000,0.005).

After: in 0xA9B40100 at (0.000,0.000,0.005), standing on polygon 0x0000 of cell 0xA9B40100 (level).
Why: It did not move, because the foot ran into polygon 0x0001 of cell 0xA9B40100 (a wall facing south).";
    assert_eq!(told[0].to_string(), expected);
    assert!(told[2].why.contains("dates from tick 1: the foot ran into polygon 0x0001"), "{}", told[2]);
}

#[test]
fn an_obstacle_is_measured_against_the_body() {
    let board = |low, high| vec![[-5.0, 1.0, low], [5.0, 1.0, low], [5.0, 1.0, high], [-5.0, 1.0, high]];
    for (faces, reason) in [
        (vec![floor(5.0, 0.0), board(1.5, 3.0)], "comes down to 1.495 m above the feet of a body 1.830 m tall"),
        (vec![floor(5.0, 0.0), board(0.0, 1.0)], "whose top is 0.995 m above the feet, with a step height of 0.600 m"),
        (vec![floor(0.5, 0.0)], "there is no ground within 1.500 m below"),
    ] {
        let last = account(&standing_in(room(faces), [0.0; 3]), 15);
        assert!(last.why.contains(reason), "{last}");
    }
}

/// The suspects for `simulation`'s body once `spoil` has done to it, or to its last tick's events, what a fault would.
fn suspects(mut simulation: Simulation, spoil: impl FnOnce(&mut Body, &mut Vec<Event>)) -> Vec<Suspect> {
    let (mut probes, mut inspector) = (Vec::new(), Inspector::new(simulation.streamer().source().clone()));
    simulation.step_probed(&[forward()], &mut probes).unwrap();
    let mut events: Vec<_> = probes.into_iter().map(|probe| probe.event).collect();
    let mut subject = Subject::of_player(simulation.streamer().world(), simulation.state(), 0).unwrap();
    assert_eq!(suspects_of_move(&mut inspector, &subject, &events), []);
    spoil(&mut subject.body, &mut events);
    suspects_of_move(&mut inspector, &subject, &events)
}

#[track_caller]
fn assert_suspect(found: &[Suspect], kind: &str, words: &[&str]) {
    let is_it = |suspect: &Suspect| suspect.kind == kind && words.iter().all(|word| suspect.evidence.contains(word));
    assert!(found.first().is_some_and(is_it), "{found:?}");
}

fn upstairs() -> Simulation {
    let mut cell = room(vec![floor(5.0, 0.0), floor(5.0, 3.0), floor(1.0, 3.2)]);
    cell.frame.origin = point([0.0, 0.0, 94.0]);
    standing_in(cell, [3.0, 0.0, 97.0])
}

fn set_plane(body: &mut Body, z: f64) {
    body.contact = body.contact.map(|contact| Contact { plane: level_plane(z), ..contact });
}

#[test]
fn a_contact_plane_that_is_out_of_place_is_pointed_at() {
    assert_suspect(&suspects(upstairs(), |body, _| set_plane(body, 3.0)), "local-plane", &["polygon 0x0001"]);
    assert_suspect(&suspects(upstairs(), |body, _| set_plane(body, 96.5)), "stray-plane", &["0.500 m above"]);
}

#[test]
fn taking_the_first_floor_instead_of_the_nearest_is_pointed_at() {
    let found = suspects(upstairs(), |body, _| set_plane(body, 94.0));
    assert_suspect(&found, "distant-floor", &["that of polygon 0x0000", "finds polygon 0x0001"]);
    let dropped_a_storey = suspects(upstairs(), |body, _| {
        set_plane(body, 94.0);
        body.position.origin.z -= number(3.0);
    });
    assert_suspect(&dropped_a_storey, "untouched-floor", &["rests on polygon 0x0000", "through polygon 0x0001"]);
    let sunk_in_the_dais = suspects(upstairs(), |body, _| body.position.origin.x = number(0.0));
    assert_suspect(&sunk_in_the_dais, "sunk-in-floor", &["inside polygon 0x0002"]);
}

#[test]
fn skipping_the_other_cells_is_pointed_at() {
    let doorway = || spawned(town(), "0xA9B40101 [58.965 181.0 94.025]".parse().unwrap());
    let found = suspects(doorway(), |body, events| {
        events.retain(|event| !matches!(event, Event::OtherCell { .. }));
        body.position.origin.x += number(1.0);
    });
    assert_suspect(&found, "skipped-cells", &["0xA9B40102"]);
    let found = suspects(doorway(), |body, events| {
        events.retain(|event| matches!(event, Event::SubStepEnd { .. }));
        body.position.origin.x += number(1.0);
    });
    assert_suspect(&found, "untested-surface", &["never tested"]);
}
