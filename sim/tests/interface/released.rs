//! A program written against release 0.1.0. It uses nothing that came later, and passes there too. If it stops compiling,
//! mend the library and not this file.

use std::collections::BTreeSet;
use std::error::Error;
use std::io;
use std::sync::Arc;

use doorstep_sim::audit::{Auditor, Finding, Invariant, Watch};
use doorstep_sim::geometry::Aabb;
use doorstep_sim::load::plan::{Block, Building, Direction, Layout, Opening as Doorway, Place, Plan, Room};
use doorstep_sim::load::{Colour, export_world};
use doorstep_sim::replay::{Driver, Flow, InputSource, Observer, Opening, RunError, Tick};
use doorstep_sim::{
    Angle, Attempt, Body, BodySpec, ByteSource, CellId, Contact, DatWorld, Dumps, Entities, EntityId, Fx, Hit,
    InputEvent, InputFrame, Lack, Landblock, LandblockId, LoadError, MemoryWorld, Mover, Outcome, Owner, ParseFxError,
    ParsePositionError, Plane, Player, Position, RULES_VERSION, Report, SimError, Simulation, SpecError, Sphere, Start,
    State, StateHash, StatePart, StepError, Stepper, Streamer, TICKS_PER_SECOND, VILLAGE, Vec3, World, WorldFile,
    WorldSource, resolve,
};

type TestResult = Result<(), Box<dyn Error>>;

const STREET: &str = "0xA9B40025 [101 99 94]";

fn village() -> Arc<dyn WorldSource> {
    Arc::new(WorldFile::parse("village", VILLAGE).unwrap())
}

fn forward() -> InputFrame {
    InputFrame { forward: InputFrame::FULL, sidestep: 0, turn: 0, look: 0, run: true, events: Vec::new() }
}

fn human() -> Mover {
    let sphere = |z| Sphere { centre: Vec3 { x: Fx::ZERO, y: Fx::ZERO, z: Fx::lit(z) }, radius: Fx::lit("0.48") };
    Mover {
        foot: sphere("0.475"),
        head: Some(sphere("1.35")),
        step_up: Fx::lit("0.6"),
        step_down: Fx::lit("1.5"),
        free_rotation: true,
        gravity: true,
        edge_slide: true,
        inelastic: false,
        ethereal: false,
        elasticity: Fx::lit("0.05"),
    }
}

/// Every method at the crate's root that no other test here calls, with its signature.
#[test]
#[expect(clippy::type_complexity, reason = "the signatures are what is tested")]
fn methods_keep_their_signatures() {
    let _: fn(&World, &Mover, &mut Body, Vec3) -> Result<Outcome, Lack> = resolve;
    let _: [fn(Fx) -> Angle; 2] = [Angle::from_degrees, Angle::from_radians];
    let _: (fn(Angle) -> Fx, fn(Angle) -> Vec3, fn(Vec3) -> Angle) =
        (Angle::to_degrees, Angle::forward, Angle::heading_of);
    let _: (fn([Fx; 4]) -> Angle, fn(Angle) -> [Fx; 4]) = (Angle::from_quaternion, Angle::to_quaternion);
    let _: fn(Angle) -> (Fx, Fx) = Angle::sin_cos;
    let _: [Fx; 4] = [Fx::ZERO, Fx::ONE, Fx::MAX, Fx::PI];
    let _: (fn(i64) -> Fx, fn(Fx) -> i64, fn(f64) -> Option<Fx>) = (Fx::from_bits, Fx::to_bits, Fx::from_f64);
    let _: ([fn(Fx) -> Fx; 2], [fn(Fx) -> i32; 2]) = ([Fx::abs, Fx::sqrt], [Fx::floor, Fx::ceil]);
    let _: (fn(Fx, Fx, Fx) -> Vec3, fn(Fx) -> Vec3) = (Vec3::new, Vec3::vertical);
    let _: (fn([f64; 3]) -> Option<Vec3>, fn(Vec3) -> [f64; 3]) = (Vec3::from_f64, Vec3::to_f64);
    let _: (fn(Vec3, Vec3) -> Fx, fn(Vec3, Vec3) -> Vec3) = (Vec3::dot, Vec3::cross);
    let _: ([fn(Vec3) -> Fx; 2], fn(Vec3) -> [Fx; 3]) = ([Vec3::length, Vec3::max_abs], Vec3::to_array);
    let _: (fn(Vec3) -> bool, fn(Vec3) -> Option<Vec3>) = (Vec3::is_tiny, Vec3::normalized);
    let _: fn(Vec3) -> Vec3 = Vec3::horizontal;
    assert_eq!(Vec3::UP.map(|part| part * 2).zip(Vec3::splat(Fx::ONE), Ord::max), Vec3::int(1, 1, 2));
    let _: (fn(Vec3, Vec3) -> Plane, fn(&[Vec3]) -> Option<Plane>) = (Plane::through, Plane::of_vertices);
    let _: [fn(&Plane, Vec3) -> Fx; 2] = [Plane::distance, Plane::height_at];
    let _: (fn(&Sphere, &Sphere) -> bool, fn(&Sphere, Vec3) -> Sphere) = (Sphere::meets, Sphere::moved);
    assert_eq!(Sphere::around([Vec3::UP, -Vec3::UP].into_iter()).centre, Vec3::ZERO);

    let _: (fn(i32, i32) -> Option<LandblockId>, fn(LandblockId) -> (i32, i32)) = (LandblockId::at, LandblockId::grid);
    let _: (fn(LandblockId, u16) -> CellId, fn(LandblockId, LandblockId) -> Vec3) =
        (LandblockId::cell, LandblockId::offset_of);
    assert_eq!(LandblockId(0xA9B4).around(1).count(), 9);
    let _: (fn(i32, i32) -> Option<CellId>, fn(CellId) -> (i32, i32)) = (CellId::at, CellId::grid);
    let _: (fn(CellId) -> u16, [fn(CellId) -> bool; 2]) = (CellId::index, [CellId::is_indoor, CellId::is_valid]);
    let _: (fn(CellId, CellId) -> Vec3, fn(CellId, Vec3) -> Option<(CellId, Vec3)>, u16) =
        (CellId::offset_of, CellId::rehome, CellId::FIRST_INDOOR);
    let _: (fn(&Position, CellId) -> Vec3, fn(&Position) -> Option<Position>) =
        (Position::origin_in, Position::rehomed);
    let _: (fn(LandblockId, u16) -> EntityId, fn(EntityId) -> LandblockId, fn(EntityId) -> usize) =
        (EntityId::new, EntityId::landblock, EntityId::index);
    let _: (fn(&Entities, EntityId) -> Option<u32>, fn(&mut Entities, EntityId), fn(&mut Entities, EntityId, u32)) =
        (Entities::holder, Entities::toggle, Entities::take);
    let _: (fn(Owner) -> Option<LandblockId>, fn(Owner, u16, Option<u16>, Vec3) -> Hit) = (Owner::landblock, Hit::new);
    let _: (fn(&Landblock) -> LandblockId, fn(&Landblock) -> u64) = (Landblock::id, Landblock::digest);
    let _: (fn(&mut World, LandblockId), fn(&World, LandblockId) -> Option<&Arc<Landblock>>) =
        (World::evict, World::get);

    let _: (fn(&Mover, Fx) -> Mover, fn(&Mover, &Position) -> Sphere) = (Mover::scaled, Mover::foot_at);
    assert_eq!(Mover::HUMAN.spheres_at(&Position::new(CellId(1), Vec3::ZERO)).count(), 2);
    let _: (fn(&BodySpec) -> Mover, fn(&BodySpec) -> Fx, fn(&BodySpec, Fx) -> Fx) =
        (BodySpec::scaled_mover, BodySpec::run_rate, BodySpec::jump_speed);
    let _: (fn(Angle, Angle) -> i16, fn(&InputFrame) -> Angle) = (InputFrame::look_between, InputFrame::look_angle);
    let _: (fn(Vec<Player>, Entities) -> State, fn(BodySpec, Body) -> Player) = (State::new, Player::new);
    let _: (fn(&Start) -> Option<Position>, fn(StatePart) -> &'static str) = (Start::position, StatePart::name);
    let _: (fn(&mut Simulation) -> &mut State, fn(&Simulation) -> &Streamer) =
        (Simulation::state_mut, Simulation::streamer);
    let _: (fn(&mut Simulation) -> &mut Streamer, fn(&mut Simulation) -> (&mut Streamer, &State)) =
        (Simulation::streamer_mut, Simulation::streamer_and_state);
    let _: (fn(&Streamer) -> &Arc<dyn WorldSource>, fn(&Stepper) -> &[Report]) = (Streamer::source, Stepper::reports);
    let _: (fn(&str) -> bool, u64, u32) = (Dumps::may_read, Dumps::MAX_FILE_BYTES, RULES_VERSION);
    let _: fn(Dumps, &str) -> Result<MemoryWorld, LoadError> = Dumps::finish;
}

#[test]
fn full_literals_make_a_move() -> TestResult {
    let position = Position { cell: CellId(0xA9B4_0025), origin: Vec3::int(101, 99, 94), heading: Angle(0) };
    let plane = Plane { normal: Vec3::UP, d: Fx::int(-94) };
    let contact = Contact { plane, cell: position.cell, walkable: true, water: false };
    let mut body = Body { position, velocity: Vec3::ZERO, contact: Some(contact), sliding_normal: None, stall: 0 };
    let mut streamer = Streamer::new(village());
    let Outcome { ok, collision_normal, hit, hit_environment, .. } =
        streamer.with(|world| resolve(world, &human(), &mut body, Vec3::int(101, 100, 94)))?;
    assert_eq!((ok, collision_normal, hit, hit_environment), (true, None, None, false));
    assert!(body.is_grounded() && (body.position.origin.y.to_f64() - 100.0).abs() < 0.001);
    streamer.trim([position.cell.landblock()].into_iter());
    assert!(streamer.world().loaded().len() > 0);
    Ok(())
}

#[test]
fn a_stepper_with_loading_of_ones_own_agrees_with_a_simulation() -> TestResult {
    let (burden, friction) = (Fx::ZERO, Fx::lit("0.95"));
    let spec = BodySpec { mover: human(), scale: Fx::ONE, run_skill: 0, jump_skill: 300, burden, friction };
    assert_eq!(spec, BodySpec::default());
    let source = village();
    let mut simulation = Simulation::new(source.clone());
    simulation.add_player(spec, Start::Spawn(STREET.parse()?))?;

    let (mut world, mut stepper, mut state) = (World::default(), Stepper::default(), simulation.state().clone());
    assert_eq!(world.missing(LandblockId(0xA9B4)).count(), 9);
    let jump = [InputFrame { events: vec![InputEvent::Jump(Fx::ONE), InputEvent::Mark], ..forward() }];
    while let Err(StepError::Missing(ids)) = stepper.step(&world, &mut state, &jump) {
        ids.into_iter().for_each(|id| world.insert(id, source.landblock(id)));
    }
    simulation.step(&jump)?;

    let hash: StateHash = state.hash();
    assert_eq!((hash.whole(), hash.parts().len()), (simulation.state().hash().whole(), StatePart::ALL.len()));
    let Report { attempt: Some(Attempt { from, target, outcome, .. }), jumped: true, placed: None, used: None, .. } =
        simulation.reports()[0]
    else {
        return Err("it did not jump".into());
    };
    assert!(outcome.ok && target.z > from.origin.z);
    let Player { body, present, run_rate, selection, .. } = state.players[0];
    assert_eq!((body.is_grounded(), present, run_rate, selection), (false, true, Fx::ONE, None));
    assert_eq!(stepper.add_player(&world, &mut state, spec, Start::Absent), Ok(1));
    assert_eq!((state.tick, state.solid_players, state.entities.toggled.len()), (1, false, 0));
    Ok(())
}

struct Nothing;

impl ByteSource for Nothing {
    fn size(&self) -> u64 {
        0
    }

    fn read_at(&self, _: u64, _: &mut [u8]) -> io::Result<()> {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

impl WorldSource for Nothing {
    fn landblock(&self, _: LandblockId) -> Option<Arc<Landblock>> {
        None
    }

    fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError> {
        Err(LoadError::at("nothing", "anywhere", LoadError::on_line("file", 1, LoadError::new("file", "cause"))))
    }
}

#[test]
fn sources_of_ones_own_give_the_errors_by_name() -> TestResult {
    assert!(DatWorld::open(("cell", Nothing), ("portal", Vec::new())).is_err());
    assert!(Dumps::default().add("0xA9B40100.json", "{").is_err());
    let over = WorldFile::parse_over("over", "base = \"game\"", |_| Ok::<_, String>(village()))?;
    assert_eq!((over.start(), over.mover(0x0200_0001)?), (village().start(), Mover::HUMAN));

    let added = Simulation::new(Arc::new(Nothing)).add_player(BodySpec::default(), Start::Spawn(STREET.parse()?));
    assert_eq!(added, Err(SimError::Refused(StepError::NoCell(CellId(0xA9B4_0025)))));
    let _: SpecError = BodySpec { scale: Fx::ZERO, ..BodySpec::default() }.validate().unwrap_err();
    let _: (ParseFxError, ParsePositionError) = ("x".parse::<Fx>().unwrap_err(), "x".parse::<Position>().unwrap_err());
    Ok(())
}

/// Runs north for a second.
struct OneSecond;

impl InputSource for OneSecond {
    fn next(&mut self, simulation: &mut Simulation, frames: &mut [InputFrame]) -> Result<Flow, RunError> {
        frames[0] = forward();
        Ok(if simulation.state().tick < TICKS_PER_SECOND { Flow::Continue } else { Flow::Stop })
    }
}

#[test]
fn a_watch_observes_the_driver_loop() -> TestResult {
    let mut driver = Driver::new(village(), &Opening::solo(BodySpec::default(), Start::Spawn(STREET.parse()?)))?;
    let (mut watch, mut seen) = (Watch::new(village()), 0);
    let mut count = |tick: &mut Tick<'_>| {
        seen = tick.state().tick;
        Ok(Flow::Continue)
    };
    driver.run(&mut OneSecond, &mut [&mut watch as &mut dyn Observer, &mut count])?;
    assert_eq!((watch.finish()?, seen), (None, TICKS_PER_SECOND));
    Ok(())
}

#[test]
fn an_auditor_finds_a_body_that_was_moved_behind_its_back() -> TestResult {
    let (mut simulation, mut auditor) = (Simulation::new(village()), Auditor::new(village()));
    simulation.add_player(BodySpec::default(), Start::Spawn(STREET.parse()?))?;
    assert_eq!(auditor.start(simulation.state()), None);
    simulation.step(&[InputFrame::IDLE])?;
    simulation.state_mut().players[0].body.position.origin.x = Fx::int(102);
    let found: Option<Finding> = auditor.observe(&[InputFrame::IDLE], simulation.state(), simulation.reports())?;
    assert_eq!(found.map(|finding| (finding.invariant, finding.tick)), Some((Invariant::Rest, 1)));
    assert_eq!(auditor.finish()?, None);
    Ok(())
}

#[test]
fn a_plan_builds_a_world_that_exports() -> TestResult {
    let red: Colour = [255, 0, 0, 255];
    let layout = Layout {
        rooms: vec![Room::new(Aabb { min: Vec3::int(-3, -3, 0), max: Vec3::int(3, 3, 3) })],
        doorways: vec![Doorway::doorway(Place::at(Fx::ZERO, Fx::int(-3)))],
        blocks: vec![Block { space: Aabb { min: Vec3::int(2, 2, 0), max: Vec3::int(3, 3, 1) }, colour: Some(red) }],
        ..Layout::default()
    };
    let middle = Place::at(Fx::int(84), Fx::int(84));
    let plan = Plan { buildings: vec![Building::new(middle, layout)], ..Plan::default() };
    let world = plan.build()?;
    let start = world.start().ok_or("no start")?;
    let text = export_world(&world, &BTreeSet::from([start.cell]), &BTreeSet::from([Owner::Cell(start.cell)]), None);
    assert_eq!(WorldFile::parse("exported", &text)?.landblock_ids()?, [LandblockId(0xA9B4)]);
    Ok(())
}

#[test]
fn a_slope_rises_in_one_of_four_directions() {
    let degrees = |direction| match direction {
        Direction::North => 0,
        Direction::East => 90,
        Direction::South => 180,
        Direction::West => 270,
    };
    assert_eq!(degrees(Direction::West), 270);
}
