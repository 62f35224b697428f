//! Single moves, rays, floors and the camera, at and beyond the limits of their arguments.

use std::sync::Arc;

use doorstep_sim::{
    Argument, Body, BodySpec, CellId, Contact, Fx, InputEvent, InputFrame, Mover, NotLoaded, ObjectId, Objects, Owner,
    Plane, Position, Ray, SimError, Simulation, Solid, Sphere, Start, StepError, Stepper, Streamer, VILLAGE, Vec3,
    World, WorldFile, resolve, resolve_among,
};

const HUGE: [Fx; 3] = [Fx::MAX, Fx::from_bits(i64::MIN), Fx::int(20_000)];

fn village() -> Streamer {
    Streamer::new(Arc::new(WorldFile::parse("village", VILLAGE).unwrap()))
}

fn at(text: &str) -> Position {
    text.parse().unwrap()
}

fn standing() -> Body {
    let position = at("0xA9B40025 [101 99 94]");
    let plane = Plane { normal: Vec3::UP, d: Fx::int(-94) };
    Body { contact: Some(Contact { plane, cell: position.cell, walkable: true, water: false }), ..Body::at(position) }
}

/// The arguments of a move.
struct Move {
    mover: Mover,
    body: Body,
    target: Vec3,
    /// The mover of another body, and where that is.
    other: (Mover, Position),
}

impl Move {
    fn valid() -> Self {
        let other = (Mover { head: None, ..Mover::HUMAN }, at("0xA9B40025 [101 101 94]"));
        Self { mover: Mover::HUMAN, body: standing(), target: Vec3::int(101, 100, 94), other }
    }

    fn plane(&mut self) -> &mut Plane {
        &mut self.body.contact.as_mut().unwrap().plane
    }

    fn make(&mut self, streamer: &mut Streamer) -> Result<bool, SimError> {
        let (objects, others) = (Objects::default(), [Solid::of_body(ObjectId(1), &self.other.0, &self.other.1)]);
        let outcome =
            streamer.with(|world| resolve_among(world, &objects, &others, &self.mover, &mut self.body, self.target))?;
        Ok(outcome.ok)
    }
}

type Number = fn(&mut Move) -> &mut Fx;

/// Each number of a move, the argument that it belongs to, and the largest value that it may have.
const NUMBERS: [(Number, Argument, &str); 14] = [
    (|it| &mut it.body.position.origin.z, Argument::Position, "8192"),
    (|it| &mut it.target.x, Argument::Target, "16384"),
    (|it| &mut it.body.velocity.y, Argument::Velocity, "8192"),
    (|it| &mut it.plane().normal.z, Argument::Contact, "1.01"),
    (|it| &mut it.plane().d, Argument::Contact, "16384"),
    (|it| &mut it.body.sliding_normal.get_or_insert_default().x, Argument::SlidingNormal, "8192"),
    (|it| &mut it.mover.foot.radius, Argument::Sphere, "12"),
    (|it| &mut it.mover.foot.centre.x, Argument::Sphere, "2000"),
    (|it| &mut it.mover.head.as_mut().unwrap().radius, Argument::Sphere, "12"),
    (|it| &mut it.mover.step_up, Argument::StepHeight, "2000"),
    (|it| &mut it.mover.step_down, Argument::StepHeight, "2000"),
    (|it| &mut it.mover.elasticity, Argument::Elasticity, "0.1"),
    (|it| &mut it.other.0.foot.radius, Argument::OtherBody, "12"),
    (|it| &mut it.other.1.origin.y, Argument::OtherBody, "16384"),
];

#[test]
fn each_number_of_a_move_works_at_its_limit_and_is_refused_beyond_it() {
    let mut streamer = village();
    for (number, argument, limit) in NUMBERS {
        let mut extreme = Move::valid();
        *number(&mut extreme) = Fx::lit(limit);
        assert!(extreme.make(&mut streamer).is_ok(), "{argument:?}");
        for value in HUGE.into_iter().chain([Fx::lit(limit) + Fx::lit("0.001")]) {
            let mut absurd = Move::valid();
            *number(&mut absurd) = value;
            let before = absurd.body;
            assert_eq!(absurd.make(&mut streamer), Err(SimError::Refused(StepError::Invalid(argument))));
            assert_eq!(absurd.body, before);
        }
    }
}

#[test]
fn a_sphere_of_no_size_and_a_stall_count_of_three_are_refused() {
    let (world, target) = (World::default(), Vec3::ZERO);
    let point = Mover { foot: Sphere { centre: Vec3::ZERO, radius: Fx::ZERO }, ..Mover::HUMAN };
    assert_eq!(resolve(&world, &point, &mut standing(), target), Err(NotLoaded::Invalid(Argument::Sphere)));
    let mut stalled = Body { stall: 3, ..standing() };
    assert_eq!(resolve(&world, &Mover::HUMAN, &mut stalled, target), Err(NotLoaded::Invalid(Argument::Stall)));
}

#[test]
fn a_body_at_the_other_end_of_the_world_is_in_nobodys_way() {
    let mut far = Move::valid();
    far.other.1.cell = CellId(0x0000_0001);
    assert_eq!(far.make(&mut village()), Ok(true));
    assert!((far.body.position.origin - far.target).length() < Fx::lit("0.01"));
}

#[test]
fn the_other_queries_refuse_absurd_arguments() {
    let (world, none, here) = (World::default(), Objects::default(), standing().position);
    let up = Ray { origin: here.origin, direction: Vec3::UP };
    let refused = |ray, range| world.cast_ray(&none, here.cell, &ray, range).unwrap_err();
    assert_eq!(refused(Ray { direction: Vec3::ZERO, ..up }, Fx::ONE), Argument::Direction.into());
    assert_eq!(refused(up, -Fx::ONE), Argument::Range.into());
    for far in HUGE.map(Vec3::vertical) {
        assert_eq!(refused(Ray { origin: far, ..up }, Fx::ONE), Argument::Position.into());
        assert_eq!(refused(Ray { direction: far, ..up }, Fx::ONE), Argument::Direction.into());
        let nowhere = Position { origin: far, ..here };
        assert_eq!(world.find_floor(&none, &nowhere, Fx::ONE), Err(Argument::Position.into()));
        assert_eq!(world.place_camera(&none, &nowhere, here.origin), Err(Argument::Position.into()));
        assert_eq!(world.place_camera(&none, &here, far), Err(Argument::Target.into()));
    }
}

#[test]
fn the_floor_is_terrain_a_room_or_a_roof_and_only_within_range() {
    let mut streamer = village();
    let mut floor =
        |from, range| streamer.with(|world| world.find_floor(&Objects::default(), &at(from), range)).unwrap();

    let street = floor("0xA9B40001 [101 99 94]", Fx::ZERO).unwrap();
    assert_eq!((street.position, street.walkable), (at("0xA9B40025 [101 99 94]"), true));
    assert_eq!(floor("0xA9B40025 [101 99 100]", Fx::int(5)), None);
    assert_eq!(floor("0xA9B40025 [101 99 93]", Fx::MAX), None);

    let room = floor("0xA9B4010A [102.5 132.6 95]", Fx::MAX).unwrap();
    assert_eq!((room.position.cell, room.hit.normal), (CellId(0xA9B4_010A), Vec3::UP));
    let roof = floor("0xA9B40026 [102.5 132.6 150]", Fx::MAX).unwrap();
    assert!(matches!(roof.hit.owner, Owner::Building(..)) && !roof.position.cell.is_indoor());
}

#[test]
fn reports_are_those_of_the_last_step_that_was_taken() {
    let mut simulation = Simulation::new(village().source().clone());
    simulation.add_player(BodySpec::default(), Start::Spawn(standing().position)).unwrap();
    let (world, mut state) = (simulation.streamer().world(), simulation.state().clone());
    let mut stepper = Stepper::default();
    let doing = |event| [InputFrame { events: vec![event], ..InputFrame::IDLE }];
    let not_loaded = doing(InputEvent::Teleport(at("0x10200001 [1 1 0]")));

    assert!(matches!(stepper.step(world, &mut state, &not_loaded), Err(StepError::Missing(_))));
    assert_eq!(stepper.reports(), []);
    stepper.step(world, &mut state, &doing(InputEvent::Jump(Fx::ONE))).unwrap();
    let taken = stepper.reports().to_vec();
    assert!(taken[0].jumped);
    assert!(stepper.step(world, &mut state, &not_loaded).is_err());
    assert_eq!(stepper.reports(), taken);
}
