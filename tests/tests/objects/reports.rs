//! Touches, their ends, and the environment.

use doorstep_sim::{EventKind, InputEvent};

use super::*;

const PLAYER: ObjectId = ObjectId::of_player(0);

/// The reports of a walk north for so many ticks, each as its tick, the object that is told, and a word.
fn reports(simulation: &mut Simulation, frame: &InputFrame, ticks: u32) -> Vec<(u32, ObjectId, &'static str)> {
    let word = |kind| match kind {
        EventKind::Touched(touch) => Some(if touch.ethereal { "entered" } else { "bumped" }),
        EventKind::TouchEnded(_) => Some("ended"),
        EventKind::HitEnvironment { .. } => Some("environment"),
        _ => None,
    };
    let events = events_over(simulation, frame, ticks).into_iter();
    events.filter_map(|(tick, event)| Some((tick, event.object, word(event.kind)?))).collect()
}

fn before_a_box(flags: Flags) -> Simulation {
    let mut simulation = on_the_street();
    add_box(&mut simulation, CRATE, street(101.0, 101.0));
    simulation.apply(&Command::SetFlags(CRATE, flags)).unwrap();
    simulation
}

#[test]
fn an_ethereal_object_is_touched_once_on_the_way_in_and_ended_on_the_way_out() {
    // The player's sphere meets the box from y = 100.02 to 101.98, and gains 2.6 m a second.
    let mut simulation = before_a_box(Flags::ETHEREAL | Flags::REPORTS);
    let both = [(12, PLAYER, "entered"), (12, CRATE, "entered"), (35, PLAYER, "ended"), (35, CRATE, "ended")];
    assert_eq!(reports(&mut simulation, &FORWARD, 60), both);
}

#[test]
fn a_body_that_stands_on_a_plate_stays_on_it_until_it_teleports_or_leaves() {
    for away in [InputEvent::Teleport(street(90.0, 99.0)), InputEvent::Leave] {
        let mut simulation = before_a_box(Flags::ETHEREAL | Flags::REPORTS);
        assert_eq!(reports(&mut simulation, &FORWARD, 20).len(), 2);
        assert_eq!(reports(&mut simulation, &InputFrame::IDLE, 100), []);
        let frame = InputFrame { events: vec![away], ..InputFrame::IDLE };
        assert_eq!(reports(&mut simulation, &frame, 1)[..2], [(1, PLAYER, "ended"), (1, CRATE, "ended")]);
    }
}

#[test]
fn the_touch_of_a_solid_object_ends_a_second_after_it_was_last_renewed() {
    let mut simulation = before_a_box(Flags::REPORTS);
    assert_eq!(reports(&mut simulation, &FORWARD, 60), [(12, PLAYER, "bumped"), (12, CRATE, "bumped")]);
    let back = InputFrame { forward: -InputFrame::FULL, ..InputFrame::IDLE };
    assert_eq!(reports(&mut simulation, &back, 60), [(31, PLAYER, "ended"), (31, CRATE, "ended")]);
}

#[test]
fn flags_decide_who_is_told() {
    let told = |flags| reports(&mut before_a_box(flags), &FORWARD, 13);
    assert_eq!(told(Flags::NONE), [(12, PLAYER, "bumped")]);
    assert_eq!(told(Flags::REPORTS | Flags::IGNORES_COLLISIONS), [(12, CRATE, "bumped")]);
    assert_eq!(told(Flags::REPORTS | Flags::IGNORES_COLLISIONS | Flags::ETHEREAL), []);
    assert_eq!(told(Flags::REPORTS | Flags::AS_ENVIRONMENT), [(12, PLAYER, "environment")]);
    assert_eq!(told(Flags::REPORTS | Flags::STATIC), []);
}

#[test]
fn a_landing_is_reported_once_with_the_speed_before_the_bounce() {
    let mut simulation = on_the_street();
    simulation.step(&[InputFrame { events: vec![InputEvent::Jump(Fx::ONE)], ..InputFrame::IDLE }]).unwrap();
    let kinds: Vec<_> = events_over(&mut simulation, &InputFrame::IDLE, 90).iter().map(|(_, it)| it.kind).collect();
    let [EventKind::Landed { velocity }, EventKind::HitEnvironment { velocity: reported, was_in_contact: false }, ..] =
        kinds[..]
    else {
        panic!("{kinds:?}");
    };
    assert!(velocity == reported && (-9.5..-8.9).contains(&velocity.z.to_f64()), "{velocity}");
}

#[test]
fn a_servers_player_reports_what_it_touches_on_a_move_and_passes_other_players() {
    let mut simulation = before_a_box(Flags::ETHEREAL);
    let (id, other) = (ObjectId(0x5000_0001), ObjectId(0x5000_0002));
    let mut y_after_a_move = |flags: Flags| {
        for (id, y) in [(id, 97.0), (other, 103.0)] {
            let _ = simulation.apply(&Command::Remove(id));
            add_human(&mut simulation, id, street(101.0, y), flags | Flags::PLAYER | Flags::REPORTS);
        }
        simulation.apply(&Command::Move(id, Vec3::int(101, 105, 94))).unwrap();
        let is_entry = |kind| matches!(kind, EventKind::Touched(touch) if touch.other == CRATE && touch.ethereal);
        assert_eq!(simulation.events().iter().filter(|event| is_entry(event.kind)).count(), 1);
        object(&simulation, id).origin().y.to_f64().round()
    };
    assert_eq!([Flags::NONE, Flags::PLAYER_KILLER].map(&mut y_after_a_move), [105.0, 102.0]);
}

#[test]
fn more_touches_than_a_body_remembers_still_all_end() {
    let mut simulation = on_the_street();
    for index in 0..40 {
        add_box(&mut simulation, ObjectId(index), street(101.0, 101.0 + f64::from(index) * 0.1));
        simulation.apply(&Command::SetFlags(ObjectId(index), Flags::ETHEREAL)).unwrap();
    }
    let words: Vec<_> = reports(&mut simulation, &FORWARD, 120).into_iter().map(|report| report.2).collect();
    assert_eq!(["entered", "ended"].map(|word| words.iter().filter(|&&it| it == word).count()), [40, 40]);
}
