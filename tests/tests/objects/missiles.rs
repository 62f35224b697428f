//! What the reference flights do not cover: spent missiles, orientation, sleds, dropped items, sweeps and sight.

use doorstep_sim::audit::{Auditor, Invariant};
use doorstep_sim::{Body, EventKind, Mover, Owner, Sphere, Sweep};

use super::*;

const ARROW: ObjectId = ObjectId(0x8000_0100);
const AHEAD: Vec3 = Vec3::int(0, 1, 0);

fn launch(simulation: &mut Simulation, at: Position, velocity: Vec3, flags: Flags) {
    let mover = Mover { foot: Sphere { centre: Vec3::ZERO, radius: Fx::lit("0.05") }, ..Mover::STAND_IN };
    let body = Body { velocity, ..Body::at(at) };
    let mut arrow = Object::new(ARROW, Shape::Spheres, BodySpec { mover, ..BodySpec::default() }, body);
    arrow.set_flags(flags);
    simulation.apply(&Command::Add(arrow, Placement::WithoutSliding)).unwrap();
}

fn is_near(vector: Vec3, expected: [f64; 3]) -> bool {
    (vector - Vec3::from_f64(expected).unwrap()).length().to_f64() < 0.01
}

#[test]
fn an_arrow_points_along_its_path_until_it_is_spent_and_then_drops_and_rests() {
    let mut simulation = level_ground();
    add_box(&mut simulation, CRATE, field(100.0, 110.0, 0.0));
    let flags = Flags::OF_MISSILE | Flags::GRAVITY | Flags::REPORTS;
    launch(&mut simulation, field(100.0, 100.0, 1.0), Vec3::int(0, 20, 3), flags);
    simulation.step(&[]).unwrap();
    assert!(is_near(object(&simulation, ARROW).frame().rotation.apply(AHEAD), [0.0, 0.990, 0.140]));

    let events = events_over(&mut simulation, &InputFrame::IDLE, 200);
    assert!(
        matches!(events[0], (14, event) if matches!(event.kind, EventKind::Touched(it) if it.missile)),
        "{events:?}"
    );
    assert_eq!(events.last().unwrap().1.kind, EventKind::CameToRest);
    let arrow = object(&simulation, ARROW);
    assert!(arrow.flags() == Flags::GRAVITY | Flags::REPORTS && arrow.body.is_grounded());
    assert!((108.0..109.5).contains(&arrow.origin().y.to_f64()));
}

#[test]
fn a_player_walks_through_a_missile() {
    let mut simulation = on_the_street();
    launch(&mut simulation, "0xA9B40025 [101 101 94.5]".parse().unwrap(), Vec3::ZERO, Flags::MISSILE);
    assert!(walk_north(&mut simulation) > 104.1);
}

#[test]
fn spin_turns_an_object_about_an_axis_of_the_world_until_it_lands() {
    let mut simulation = level_ground();
    launch(&mut simulation, field(100.0, 100.0, 9.0), Vec3::ZERO, Flags::GRAVITY);
    simulation.apply(&Command::SetSpin(ARROW, Vec3::new(Fx::PI, Fx::ZERO, Fx::ZERO))).unwrap();
    events_over(&mut simulation, &InputFrame::IDLE, 15);
    assert!(is_near(object(&simulation, ARROW).frame().rotation.apply(AHEAD), [0.0, 0.0, 1.0]));
    events_over(&mut simulation, &InputFrame::IDLE, 90);
    assert!(object(&simulation, ARROW).spin == Vec3::ZERO && simulation.state().objects.moving().is_empty());
}

#[test]
fn a_sled_faces_its_way_and_stops_dead_when_slow_and_a_frozen_object_waits() {
    let travelled = |flags: Flags| {
        let mut simulation = level_ground();
        add_human(&mut simulation, CRATE, field(100.0, 100.0, 0.0), flags);
        simulation.apply(&Command::SetVelocity(CRATE, Vec3::int(4, 0, 0))).unwrap();
        events_over(&mut simulation, &InputFrame::IDLE, 5);
        let heading = object(&simulation, CRATE).body.position.heading.to_degrees().to_f64().round();
        events_over(&mut simulation, &InputFrame::IDLE, 90);
        (object(&simulation, CRATE).origin().x.to_f64() - 100.0, heading)
    };
    // Friction leaves 0.905 of the speed each tick. That goes on down to 0.25 m/s, but for a sled only to 1.25.
    let [plain, sled, frozen] = [Flags::NONE, Flags::SLEDDING, Flags::FROZEN].map(travelled);
    assert!((plain.0 - 1.19).abs() < 0.02 && (sled.0 - 0.90).abs() < 0.03, "{plain:?} {sled:?}");
    assert_eq!((plain.1, sled.1, frozen), (0.0, 90.0, (0.0, 0.0)));
}

#[test]
fn a_dropped_item_stays_on_this_side_of_a_wall_and_falls_to_the_floor() {
    let mut simulation = level_ground();
    add_box(&mut simulation, CRATE, field(100.0, 101.3, 0.0));
    simulation.apply(&Command::SetFlags(CRATE, Flags::STATIC)).unwrap();
    add_human(&mut simulation, ObjectId(1), field(100.0, 100.0, 0.0), Flags::NONE);
    launch(&mut simulation, field(100.0, 100.0, 0.5), Vec3::ZERO, Flags::ETHEREAL | Flags::GRAVITY);
    simulation.apply(&Command::Move(ARROW, field(100.0, 101.1, 0.55).origin)).unwrap();
    events_over(&mut simulation, &InputFrame::IDLE, 60);
    let item = object(&simulation, ARROW);
    assert!((100.6..100.76).contains(&item.origin().y.to_f64()) && item.body.is_grounded(), "{item:?}");
    assert!(simulation.state().objects.moving().is_empty());
}

#[test]
fn a_sweep_of_sixty_metres_meets_what_a_missile_would_and_changes_nothing() {
    let mut simulation = level_ground();
    let (bystander, target) = (ObjectId(1), ObjectId(2));
    add_human(&mut simulation, bystander, field(100.0, 180.0, 0.0), Flags::NONE);
    add_human(&mut simulation, target, field(100.0, 209.0, 0.0), Flags::NONE);
    simulation.apply(&Command::SetVelocity(target, Vec3::int(1, 0, 0))).unwrap();
    let before = simulation.state().clone();
    let mut sweep = |x: f64, target| {
        let sweep = Sweep::missile(Fx::lit("0.05"), field(x, 150.0, 1.35), field(x, 210.0, 1.35));
        let swept = simulation.sweep(&Sweep { target, ..sweep }).unwrap();
        let y = swept.end.origin_in(sweep.from.cell).y.to_f64();
        ((y * 10.0).ceil() / 10.0, swept.is_clear, swept.touched().to_vec(), swept.hit.map(|hit| hit.owner))
    };
    assert_eq!(sweep(100.0, None), (179.5, false, vec![bystander], Some(Owner::Object(bystander))));
    assert_eq!(sweep(100.0, Some(target)), (208.5, false, vec![target], Some(Owner::Object(target))));
    let clear = sweep(101.0, None);
    assert!(clear.0 >= 210.0 && clear.1 && clear.2.is_empty());
    assert_eq!(*simulation.state(), before);

    let endless = Sweep::missile(Fx::ONE, field(0.0, 0.0, 9.0), field(3000.0, 0.0, 9.0));
    assert!(simulation.sweep(&endless).unwrap_err().to_string().contains("at most 2000 m"));
}

#[test]
fn sight_passes_creatures_and_open_doors_but_not_closed_ones() {
    let mut simulation = level_ground();
    let [viewer, between, target] = [1, 2, 3].map(ObjectId);
    for (id, y) in [(viewer, 100.0), (between, 110.0), (target, 130.0)] {
        add_human(&mut simulation, id, field(100.0, y, 0.0), Flags::NONE);
    }
    let mut door = tall_box(&mut simulation, CRATE, field(100.0, 120.0, 0.0));
    door.make_door(false);
    simulation.apply(&Command::Add(door, Placement::Forced)).unwrap();
    assert_eq!([between, target].map(|id| simulation.can_see(viewer, id)), [Ok(true), Ok(false)]);
    simulation.apply(&Command::SetDoor(CRATE, true)).unwrap();
    assert_eq!(simulation.can_see(viewer, target), Ok(true));
    assert!(simulation.can_see(viewer, ObjectId(4)).is_err());
}

#[test]
fn an_arrow_that_goes_through_a_box_is_a_finding() {
    let mut simulation = level_ground();
    let mut auditor = Auditor::new(simulation.streamer().source().clone());
    launch(&mut simulation, field(100.0, 100.0, 1.0), Vec3::int(0, 45, 0), Flags::MISSILE);
    // Only the auditor is told of the box.
    let mut with_box = simulation.clone();
    add_box(&mut with_box, CRATE, field(100.0, 100.75, 0.0));
    assert_eq!(auditor.start(with_box.state()), None);
    simulation.step(&[]).unwrap();
    let reports = simulation.reports().to_vec();
    add_box(&mut simulation, CRATE, field(100.0, 100.75, 0.0));
    let finding = auditor.observe(&[], simulation.state(), &reports).unwrap().unwrap();
    assert_eq!((finding.invariant, finding.object), (Invariant::PassThrough, Some(ARROW)));
}
