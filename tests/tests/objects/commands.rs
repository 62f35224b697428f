//! What each command does, and that one which fails changes nothing.

use doorstep_sim::geometry::Aabb;
use doorstep_sim::{
    Body, CellId, Controller, EventKind, InputEvent, Mover, Objects, Owner, Ray, Rotation, Rules, SimError, Solid,
    StepError, Streamer, resolve_among,
};

use super::*;

fn farmer(simulation: &Simulation) -> Object {
    let landblock = simulation.streamer().source().landblock(street(0.0, 0.0).cell.landblock()).unwrap();
    landblock.objects().find(|object| object.name() == "Farmer").unwrap().clone()
}

#[test]
fn an_added_object_is_met_by_bodies_rays_clicks_and_the_query_until_it_is_removed() {
    let mut simulation = on_the_street();
    let seen = |simulation: &mut Simulation| {
        let (cell, origin) = (street(0.0, 0.0).cell, Vec3::int(101, 99, 95));
        let (ray, area) =
            (Ray { origin, direction: Vec3::int(0, 1, 0) }, Aabb { min: origin, max: Vec3::int(101, 103, 95) });
        let (streamer, state) = simulation.streamer_and_state();
        let picked = streamer.with(|world| world.pick(&state.objects, cell, &ray, Fx::int(5))).unwrap();
        let solids = streamer.with(|world| world.solids_near(&state.objects, cell, &area)).unwrap();
        (
            picked.wall.map(|wall| wall.hit.owner),
            picked.object == Some(CRATE),
            solids.iter().map(|solid| solid.surfaces().count()).sum(),
        )
    };
    add_box(&mut simulation, CRATE, street(101.0, 102.0));
    assert_eq!(seen(&mut simulation), (Some(Owner::Object(CRATE)), true, 6_usize));
    assert!((100.9..101.03).contains(&walk_north(&mut simulation)));

    simulation.apply(&Command::Remove(CRATE)).unwrap();
    assert_eq!(seen(&mut simulation), (None, false, 0));
    assert!(walk_north(&mut simulation) > 106.0);
    assert_eq!(simulation.state().objects, Objects::default());
}

#[test]
fn an_object_of_the_world_can_be_moved_and_removed() {
    let mut simulation = on_the_street();
    let farmer = farmer(&simulation);
    let behind_the_farmer =
        Position { origin: farmer.origin() - Vec3::int(0, 2, 0), heading: Default::default(), ..farmer.body.position };
    let progress = |simulation: &mut Simulation, from: Position| {
        simulation.step(&[InputFrame { events: vec![InputEvent::Teleport(from)], ..InputFrame::IDLE }]).unwrap();
        walk_north(simulation) - from.origin.y.to_f64()
    };
    assert!(progress(&mut simulation, behind_the_farmer) < 2.0);

    let place =
        Command::Place { id: farmer.id, at: street(101.0, 101.0), rotation: None, placement: Placement::Forced };
    simulation.apply(&place).unwrap();
    assert!(progress(&mut simulation, behind_the_farmer) > 4.0);
    assert!(progress(&mut simulation, street(101.0, 99.0)) < 2.0);

    simulation.apply(&Command::Remove(farmer.id)).unwrap();
    assert!(progress(&mut simulation, behind_the_farmer) > 4.0 && progress(&mut simulation, street(101.0, 99.0)) > 4.0);
    assert_eq!(simulation.apply(&place), Err(SimError::Refused(StepError::NoObject(farmer.id))));
}

#[test]
fn a_command_that_fails_names_the_cause_and_changes_nothing() {
    let mut simulation = on_the_street();
    add_box(&mut simulation, CRATE, street(101.0, 102.0));
    let (spare, far) = (tall_box(&mut simulation, ObjectId(9), street(105.0, 102.0)), Vec3::int(1_000_000, 0, 0));
    let add = |change: fn(&mut Object)| {
        let mut object = spare.clone();
        change(&mut object);
        Command::Add(object, Placement::WithoutSliding)
    };
    let flattened = Some(Rotation::from_rows([Vec3::UP; 3]));
    let cases = [
        (Command::Remove(ObjectId(9)), "there is no object 0x00000009"),
        (Command::Remove(ObjectId::of_player(1)), "there is no object 0xFF000001"),
        (Command::SetDoor(CRATE, true), "is not a door"),
        (Command::SetScale(CRATE, Fx::ZERO), "scale must be from"),
        (Command::SetVelocity(CRATE, far), "a velocity must be"),
        (Command::Move(CRATE, far), "a target's coordinates"),
        (
            Command::Place { id: CRATE, at: street(1.0, 1.0), rotation: flattened, placement: Placement::Forced },
            "a rotation must be",
        ),
        (add(|object| object.id = CRATE), "there is an object 0x80000001 already"),
        (add(|object| object.id = ObjectId::of_player(3)), "an id must be below"),
        (add(|object| object.shape = Shape::Setup(0x0200_0009)), "only DAT files have Setups"),
        (add(|object| object.shape = Shape::Like(ObjectId(0xA9B4_0999))), "this world has no shape `like 0xA9B40999`"),
        (add(|object| object.shape = Shape::Box(Vec3::ZERO)), "a box or a cylinder must"),
        (add(|object| object.name = Some("a\nb".into())), "all of them printable"),
        (add(|object| object.body.position = street(101.0, 102.0)), "no cell has room"),
        (add(|object| object.body.position = street(101.0, 99.0)), "no cell has room"),
        (add(|object| object.body.position.cell = CellId(0xA9B4_0FFF)), "is not in this world"),
    ];
    let before = simulation.state().clone();
    for (command, cause) in cases {
        let error = simulation.apply(&command).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(*simulation.state(), before);
    }
}

#[test]
fn an_object_that_may_slide_finds_room_beside_another() {
    let mut simulation = on_the_street();
    let guard =
        simulation.streamer_mut().new_object(CRATE, Shape::Spheres, Fx::ONE, street(101.0, 99.0), None).unwrap();
    simulation.apply(&Command::Add(guard, Placement::Sliding)).unwrap();
    let guard = simulation.state().objects.get(CRATE).unwrap();
    let apart = (guard.origin() - simulation.state().players[0].origin()).length().to_f64();
    assert!((0.95..1.5).contains(&apart) && guard.body.is_grounded(), "{apart}");
}

#[test]
fn an_object_turns_solid_only_when_it_is_clear() {
    let mut simulation = on_the_street();
    add_box(&mut simulation, CRATE, street(101.0, 104.0));
    simulation.apply(&Command::SetFlags(CRATE, Flags::ETHEREAL)).unwrap();
    assert!(walk_north(&mut simulation) > 104.0);
    simulation.apply(&Command::SetFlags(CRATE, Flags::NONE)).unwrap();
    assert_eq!(simulation.state().objects.closing, [CRATE]);
    assert!(walk_north(&mut simulation) > 109.0 && simulation.state().objects.closing.is_empty());
}

#[test]
fn a_thrown_object_flies_lands_and_comes_to_rest() {
    let mut simulation = on_the_street();
    let thrown =
        simulation.streamer_mut().new_object(CRATE, Shape::Spheres, Fx::ONE, street(94.0, 99.0), None).unwrap();
    simulation.apply(&Command::Add(thrown, Placement::Sliding)).unwrap();
    assert!(simulation.state().objects.moving().is_empty());
    simulation.apply(&Command::SetVelocity(CRATE, Vec3::int(3, 0, 5))).unwrap();

    let mut kinds = Vec::new();
    for _ in 0..90 {
        simulation.step(&[]).unwrap();
        kinds.extend(simulation.events().iter().filter(|event| event.object == CRATE).map(|event| event.kind));
    }
    let [
        EventKind::LeftGround,
        EventKind::ChangedCell { .. },
        EventKind::Landed { velocity },
        ..,
        EventKind::CameToRest,
    ] = kinds[..]
    else {
        panic!("{kinds:?}");
    };
    assert!((-5.5..-4.5).contains(&velocity.z.to_f64()));
    assert_eq!(simulation.state().objects.get(CRATE).unwrap().controller, Controller::None);
}

#[test]
fn a_moving_object_and_a_player_stop_each_other() {
    let mut simulation = on_the_street();
    let mut drifter =
        simulation.streamer_mut().new_object(CRATE, Shape::Spheres, Fx::ONE, street(101.0, 103.0), None).unwrap();
    (drifter.spec.friction, drifter.body.velocity) = (Fx::ZERO, Vec3::int(0, -1, 0));
    simulation.apply(&Command::Add(drifter, Placement::Sliding)).unwrap();
    let player = walk_north(&mut simulation);
    let drifter = simulation.state().objects.get(CRATE).unwrap().origin().y.to_f64();
    assert!(drifter < 102.5 && (0.95..1.2).contains(&(drifter - player)), "{player} {drifter}");
}

/// Pushes squarely at another body with single moves, takes that body away, and pushes on.
fn y_after_the_obstacle_has_gone(rules: Rules) -> f64 {
    let mut streamer =
        Streamer::new(Arc::new(WorldFile::parse_under("village", VILLAGE, rules, |_| Err("no base")).unwrap()));
    let (mut body, other) =
        (Body::at(street(101.0, 99.0)), [Solid::of_body(CRATE, &Mover::HUMAN, &street(101.0, 101.0))]);
    for (others, offset) in [(&[][..], [0.0, 0.0, -0.5])]
        .into_iter()
        .chain([&other[..], &[]].into_iter().flat_map(|others| [(others, [0.0, 0.1, 0.0]); 20]))
    {
        let target = body.position.origin + Vec3::from_f64(offset).unwrap();
        streamer
            .with(|world| resolve_among(world, &Objects::default(), others, &Mover::HUMAN, &mut body, target))
            .unwrap();
    }
    body.position.origin.y.to_f64()
}

#[test]
fn a_single_move_has_the_cures_of_a_tick() {
    assert!(y_after_the_obstacle_has_gone(Rules::MENDED) > 101.9);
    assert!(y_after_the_obstacle_has_gone(Rules::ORIGINAL) < 100.1);
}

#[test]
fn the_id_of_one_of_the_worlds_objects_is_free_only_once_that_is_removed() {
    let mut simulation = on_the_street();
    let id = farmer(&simulation).id;
    let add = Command::Add(tall_box(&mut simulation, id, street(101.0, 102.0)), Placement::Forced);
    assert!(matches!(simulation.apply(&add), Err(SimError::Refused(StepError::IdTaken(taken))) if taken == id));

    for command in [Command::Remove(id), add, Command::Remove(id)] {
        simulation.apply(&command).unwrap();
    }
    assert!(simulation.state().objects.hides(id), "the farmer is back");
}

#[test]
fn a_walker_that_is_forced_along_the_ground_stays_on_it_and_reports_its_new_cell() {
    let mut simulation = on_the_street();
    let mut force = |at: Position| {
        let command = Command::Place { id: ObjectId::of_player(0), at, rotation: None, placement: Placement::Forced };
        simulation.apply(&command).unwrap();
        assert_eq!(simulation.state().players[0].body.position, at);
        simulation.events().iter().map(|event| event.kind).collect::<Vec<_>>()
    };
    let (here, there): (_, Position) = (street(101.0, 100.0), "0xA9B40024 [101 95 94.005]".parse().unwrap());
    assert_eq!(force(here), []);
    assert_eq!(force(there), [EventKind::ChangedCell { from: here.cell, to: there.cell }]);
    assert_eq!(force(Position { origin: there.origin + Vec3::UP, ..there }), [EventKind::LeftGround]);
}
