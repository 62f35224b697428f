//! A simulation's objects: adding them, commanding them, and reading them back.

use std::ffi::c_char;

use doorstep_sim::{
    Angle, Behaviour, Command, Controller, Flags, Gait, Mover, Object, ObjectId, Placement, Rotation, Shape, SimError,
    Simulation, StepError,
};

use crate::body::DoorstepBody;
use crate::error::{DoorstepStatus, Error, Result, guard};
use crate::moves::DoorstepOutcome;
use crate::numbers::{DoorstepPosition, DoorstepQuaternion, DoorstepVec3, to_double, to_fixed};
use crate::pointers::{Output, borrow, deliver, text};
use crate::simulation::{DoorstepSimulation, Run};

/// Player 0 of a simulation, as an object. Player n has this id plus n. Any lower number can be the id of an object.
pub const DOORSTEP_FIRST_PLAYER_ID: u32 = 0xFF000000;
const _: () = assert!(DOORSTEP_FIRST_PLAYER_ID == ObjectId::of_player(0).0);

/// The trees, cylinders or spheres of the Setup `id`.
pub const DOORSTEP_SHAPE_SETUP: u32 = 1;
/// One sphere of radius `size.x` around the object's origin, as a missile is.
pub const DOORSTEP_SHAPE_BALL: u32 = 2;
/// A box of `size`, with the object's origin in the middle of its base.
pub const DOORSTEP_SHAPE_BOX: u32 = 3;
/// An upright cylinder of radius `size.x` and height `size.z`.
pub const DOORSTEP_SHAPE_CYLINDER: u32 = 4;

/// There, or as near as there is room, and on the ground if that is within a step. Spawns and teleports are so.
pub const DOORSTEP_PLACE_SLIDING: u32 = 0;
/// The same, but it fails unless there is room within 5 cm, in the same cell.
pub const DOORSTEP_PLACE_WITHOUT_SLIDING: u32 = 1;
/// Exactly there, whatever is in the way, as for a client's report or a corpse. It touches nothing, and ends no order.
pub const DOORSTEP_PLACE_FORCED: u32 = 2;

/// The object is part of the fixed world, so it stops ethereal bodies too. These flags are the game's `PhysicsState`.
pub const DOORSTEP_FLAG_STATIC: u32 = 0x1;
/// Bodies pass through the object, and the object passes through all that is not static.
pub const DOORSTEP_FLAG_ETHEREAL: u32 = 0x4;
/// The object is told of its touches, and of hitting the environment.
pub const DOORSTEP_FLAG_REPORTS: u32 = 0x8;
/// Others are not told that they touch the object. If it is ethereal too, they do not test it at all.
pub const DOORSTEP_FLAG_IGNORES_COLLISIONS: u32 = 0x10;
/// The object stops at the first thing that it hits, and then loses this flag and `DOORSTEP_FLAG_ALIGN_PATH`.
pub const DOORSTEP_FLAG_MISSILE: u32 = 0x40;
/// The object points along its path.
pub const DOORSTEP_FLAG_ALIGN_PATH: u32 = 0x100;
/// The object falls.
pub const DOORSTEP_FLAG_GRAVITY: u32 = 0x400;
/// The object stops dead when it hits something in the air.
pub const DOORSTEP_FLAG_INELASTIC: u32 = 0x20000;
/// Touching the object is reported as hitting the environment.
pub const DOORSTEP_FLAG_AS_ENVIRONMENT: u32 = 0x200000;
/// The object stops at the edge of a drop.
pub const DOORSTEP_FLAG_EDGE_SLIDE: u32 = 0x400000;
/// The object slides down walkable slopes.
pub const DOORSTEP_FLAG_SLEDDING: u32 = 0x800000;
/// The object has no ticks.
pub const DOORSTEP_FLAG_FROZEN: u32 = 0x1000000;
/// Two objects with `DOORSTEP_FLAG_PLAYER` block each other if both have this too. The game has no such bit.
pub const DOORSTEP_FLAG_PLAYER_KILLER: u32 = 0x20000000;
/// The object stands for a server's player, and passes through other players. The game has no such bit.
pub const DOORSTEP_FLAG_PLAYER: u32 = 0x40000000;
/// Nothing stands on the object, and it keeps doors from turning solid. The game has no such bit.
pub const DOORSTEP_FLAG_CREATURE: u32 = 0x80000000;
const _: () = assert!(
    DOORSTEP_FLAG_STATIC == Flags::STATIC.0
        && DOORSTEP_FLAG_ETHEREAL == Flags::ETHEREAL.0
        && DOORSTEP_FLAG_REPORTS == Flags::REPORTS.0
        && DOORSTEP_FLAG_IGNORES_COLLISIONS == Flags::IGNORES_COLLISIONS.0
        && DOORSTEP_FLAG_MISSILE == Flags::MISSILE.0
        && DOORSTEP_FLAG_ALIGN_PATH == Flags::ALIGN_PATH.0
        && DOORSTEP_FLAG_GRAVITY == Flags::GRAVITY.0
        && DOORSTEP_FLAG_INELASTIC == Flags::INELASTIC.0
        && DOORSTEP_FLAG_AS_ENVIRONMENT == Flags::AS_ENVIRONMENT.0
        && DOORSTEP_FLAG_EDGE_SLIDE == Flags::EDGE_SLIDE.0
        && DOORSTEP_FLAG_SLEDDING == Flags::SLEDDING.0
        && DOORSTEP_FLAG_FROZEN == Flags::FROZEN.0
        && DOORSTEP_FLAG_PLAYER_KILLER == Flags::PLAYER_KILLER.0
        && DOORSTEP_FLAG_PLAYER == Flags::PLAYER.0
        && DOORSTEP_FLAG_CREATURE == Flags::CREATURE.0
);

/// What others run into.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DoorstepShape {
    /// In metres, from 0.02 to 100. Only the parts that the kind names are read.
    pub size: DoorstepVec3,
    /// One of the DOORSTEP_SHAPE constants.
    pub kind: u32,
    /// The id of a Setup. Every world has the human, 0x02000001.
    pub id: u32,
}

/// An object that is to be added.
#[repr(C)]
pub struct DoorstepObjectSpec {
    /// Its shape, which also gives the spheres that it moves as.
    pub shape: DoorstepShape,
    /// Where it is to be.
    pub position: DoorstepPosition,
    /// Its whole rotation, in place of the position's heading. All zeros stand for none.
    pub rotation: DoorstepQuaternion,
    /// In metres a second.
    pub velocity: DoorstepVec3,
    /// In radians a second, about this axis of the world.
    pub spin: DoorstepVec3,
    /// Multiplies its size and its speed on the ground. From 0.05 to 20.
    pub scale: f64,
    /// How many times 4 m/s it runs, from 0 to 12.5.
    pub run_rate: f64,
    /// The share of its own velocity that it loses in a second on the ground.
    pub friction: f64,
    /// The share of its speed into a surface with which it bounces back, from 0 to 0.1.
    pub elasticity: f64,
    /// Any number below `DOORSTEP_FIRST_PLAYER_ID`, such as a server's guid.
    pub id: u32,
    /// The DOORSTEP_FLAG constants.
    pub flags: u32,
    /// What a missile is aimed at, if `has_target`.
    pub target: u32,
    /// The id of the MotionTable of an `animated` object, or 0 for that of its Setup.
    pub motion_table: u32,
    /// Whether `target` is set.
    pub has_target: bool,
    /// It starts and stops by its animations. Otherwise it moves at a constant speed.
    pub animated: bool,
    /// It is a closed door, which `doorstep_object_set_door` opens.
    pub door: bool,
}

impl DoorstepObjectSpec {
    fn read(&self, simulation: &mut Simulation) -> Result<Object> {
        let DoorstepShape { size, kind, id: setup } = self.shape;
        let radius = || to_fixed(size.x, "size");
        let shape = match kind {
            DOORSTEP_SHAPE_SETUP => Shape::Setup(setup),
            DOORSTEP_SHAPE_BALL => Shape::Spheres,
            DOORSTEP_SHAPE_BOX => Shape::Box(size.read("size")?),
            DOORSTEP_SHAPE_CYLINDER => Shape::Cylinder { radius: radius()?, height: to_fixed(size.z, "size")? },
            other => return Err(Error::invalid(format_args!("{other} is no kind of shape"))),
        };
        let (at, rotation) = read_pose(&self.position, &self.rotation)?;
        let streamer = simulation.streamer_mut();
        let mut object = streamer.new_object(ObjectId(self.id), shape, to_fixed(self.scale, "scale")?, at, rotation)?;
        if kind == DOORSTEP_SHAPE_BALL {
            (object.spec.mover, object.pick_sphere) = (Mover::ball(radius()?), None);
        }
        if self.animated {
            object.spec.gait = match (self.motion_table, shape) {
                (0, Shape::Setup(id)) => Gait::Animated(streamer.source().motion_table_of(id)?),
                (0, _) => Gait::HUMAN,
                (table, _) => Gait::Animated(table),
            };
        }
        if self.door {
            object.make_door(false);
        }
        object.set_flags(Flags(self.flags));
        (object.body.velocity, object.spin) = (self.velocity.read("velocity")?, self.spin.read("spin")?);
        object.run_rate = to_fixed(self.run_rate, "run_rate")?;
        object.spec.friction = to_fixed(self.friction, "friction")?;
        object.spec.mover.elasticity = to_fixed(self.elasticity, "elasticity")?;
        object.target = self.has_target.then_some(ObjectId(self.target));
        Ok(object)
    }
}

/// A position, which takes its heading from the rotation if there is one, and the rotation if a heading cannot say it.
fn read_pose(
    position: &DoorstepPosition,
    rotation: &DoorstepQuaternion,
) -> Result<(doorstep_sim::Position, Option<Rotation>)> {
    let mut at = position.read_in_range()?;
    let Some(parts) = rotation.read()? else { return Ok((at, None)) };
    at.heading = Angle::from_quaternion(parts);
    Ok((at, Some(Rotation::from_quaternion(parts)).filter(|rotation| !rotation.is_upright())))
}

fn read_placement(placement: u32) -> Result<Placement> {
    match placement {
        DOORSTEP_PLACE_SLIDING => Ok(Placement::Sliding),
        DOORSTEP_PLACE_WITHOUT_SLIDING => Ok(Placement::WithoutSliding),
        DOORSTEP_PLACE_FORCED => Ok(Placement::Forced),
        other => Err(Error::invalid(format_args!("{other} is no kind of placement"))),
    }
}

/// An object with the human's shape, the game's usual scale, run rate, friction and elasticity, and all else zero.
#[unsafe(no_mangle)]
pub extern "C" fn doorstep_object_spec_default() -> DoorstepObjectSpec {
    let usual = doorstep_sim::BodySpec::default();
    DoorstepObjectSpec {
        shape: DoorstepShape { size: DoorstepVec3::default(), kind: DOORSTEP_SHAPE_SETUP, id: 0x0200_0001 },
        position: DoorstepPosition::default(),
        rotation: DoorstepQuaternion::default(),
        velocity: DoorstepVec3::default(),
        spin: DoorstepVec3::default(),
        scale: 1.0,
        run_rate: 1.0,
        friction: to_double(usual.friction),
        elasticity: to_double(usual.mover.elasticity),
        id: 0,
        flags: 0,
        target: 0,
        motion_table: 0,
        has_target: false,
        animated: false,
        door: false,
    }
}

/// What `read` makes of the object with this id, which must be in the world or be a player.
fn with_object<T>(
    simulation: &mut Simulation,
    id: u32,
    mut read: impl FnMut(&doorstep_sim::World, &doorstep_sim::Objects, &Object) -> Result<T, doorstep_sim::NotLoaded>,
) -> Result<T> {
    let ((streamer, state), id) = (simulation.streamer_and_state(), ObjectId(id));
    let found = streamer.with(|world| {
        let object = if id.player().is_some() { state.active_object(id) } else { world.object(&state.objects, id)? };
        object.map(|object| read(world, &state.objects, object)).transpose()
    })?;
    Ok(found.ok_or(SimError::Refused(StepError::NoObject(id)))?)
}

fn position_of(run: &mut Run, id: u32) -> Result<DoorstepPosition> {
    with_object(run.simulation(), id, |_, _, object| Ok(object.body.position.into()))
}

/// Runs the command that `make` gives.
pub unsafe fn command(simulation: *mut DoorstepSimulation, make: impl FnOnce() -> Result<Command>) -> DoorstepStatus {
    guard(|| unsafe { Run::lock(simulation) }?.apply(&make()?).map(drop))
}

/// Adds an object, and sets `placed` to where it is. `name` is what recordings and scripts call it, and may be "".
/// `placement` is one of the DOORSTEP_PLACE constants. An id that is in use is an invalid argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_add(
    simulation: *mut DoorstepSimulation,
    spec: *const DoorstepObjectSpec,
    name: *const c_char,
    placement: u32,
    placed: *mut DoorstepPosition,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, spec) = unsafe { (Run::lock(simulation)?, borrow(spec, "spec")?) };
        let (name, placed) = unsafe { (text(name, "name")?, Output::new(placed, "placed")?) };
        let mut object = spec.read(run.simulation())?;
        object.name = (!name.is_empty()).then(|| name.into());
        run.apply(&Command::Add(object, read_placement(placement)?))?;
        placed.set(position_of(&mut run, spec.id)?)
    })
}

/// Takes an object out of the world. Its touches end, and so do the orders of those who follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_remove(simulation: *mut DoorstepSimulation, id: u32) -> DoorstepStatus {
    unsafe { command(simulation, || Ok(Command::Remove(ObjectId(id)))) }
}

/// Puts an object somewhere else, and sets `placed` to where it is. It keeps its velocity. `rotation` and `placement` are
/// as for `doorstep_object_add`. Unless it is forced, this ends the object's order and those of its followers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_place(
    simulation: *mut DoorstepSimulation,
    id: u32,
    position: DoorstepPosition,
    rotation: DoorstepQuaternion,
    placement: u32,
    placed: *mut DoorstepPosition,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, placed) = unsafe { (Run::lock(simulation)?, Output::new(placed, "placed")?) };
        let (at, rotation) = read_pose(&position, &rotation)?;
        run.apply(&Command::Place { id: ObjectId(id), at, rotation, placement: read_placement(placement)? })?;
        placed.set(position_of(&mut run, id)?)
    })
}

/// Moves an object toward a point, as far as the world and the other objects allow, and reports what it touches. No time
/// passes. The point is measured from the corner of the object's landblock, and each landblock is 192 m wide.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_move(
    simulation: *mut DoorstepSimulation,
    id: u32,
    target: DoorstepVec3,
    outcome: *mut DoorstepOutcome,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, outcome) = unsafe { (Run::lock(simulation)?, Output::new(outcome, "outcome")?) };
        outcome.set(run.apply(&Command::Move(ObjectId(id), target.read("target")?))?.unwrap_or_default().into())
    })
}

/// Gives an object a velocity, in metres a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_set_velocity(
    simulation: *mut DoorstepSimulation,
    id: u32,
    velocity: DoorstepVec3,
) -> DoorstepStatus {
    unsafe { command(simulation, || Ok(Command::SetVelocity(ObjectId(id), velocity.read("velocity")?))) }
}

/// Gives an object a spin, in radians a second about an axis of the world. It ends when the object lands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_set_spin(
    simulation: *mut DoorstepSimulation,
    id: u32,
    spin: DoorstepVec3,
) -> DoorstepStatus {
    unsafe { command(simulation, || Ok(Command::SetSpin(ObjectId(id), spin.read("spin")?))) }
}

/// Aims a missile at `target`, or without `has_target` at nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_set_target(
    simulation: *mut DoorstepSimulation,
    id: u32,
    has_target: bool,
    target: u32,
) -> DoorstepStatus {
    unsafe { command(simulation, || Ok(Command::SetTarget(ObjectId(id), has_target.then_some(ObjectId(target))))) }
}

/// Replaces an object's flags. One that turns solid with a creature inside it stays passable until it is clear.
/// A word with none of the flags CREATURE, PLAYER and PLAYER_KILLER, such as the game's own, leaves those as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_set_flags(
    simulation: *mut DoorstepSimulation,
    id: u32,
    flags: u32,
) -> DoorstepStatus {
    const KINDS: u32 = Flags::CREATURE.0 | Flags::PLAYER.0 | Flags::PLAYER_KILLER.0;
    guard(|| {
        let mut run = unsafe { Run::lock(simulation) }?;
        let old = with_object(run.simulation(), id, |_, _, object| Ok(object.flags()))?;
        let kept = if flags & KINDS == 0 { old.0 & KINDS } else { 0 };
        run.apply(&Command::SetFlags(ObjectId(id), Flags(flags | kept))).map(drop)
    })
}

/// Replaces an object's scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_set_scale(
    simulation: *mut DoorstepSimulation,
    id: u32,
    scale: f64,
) -> DoorstepStatus {
    unsafe { command(simulation, || Ok(Command::SetScale(ObjectId(id), to_fixed(scale, "scale")?))) }
}

/// Sets how many times 4 m/s an object runs, from 0 to 12.5.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_set_run_rate(
    simulation: *mut DoorstepSimulation,
    id: u32,
    run_rate: f64,
) -> DoorstepStatus {
    unsafe { command(simulation, || Ok(Command::SetRunRate(ObjectId(id), to_fixed(run_rate, "run_rate")?))) }
}

/// Opens or closes a door. One that closes on a creature stays passable until it is clear.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_set_door(
    simulation: *mut DoorstepSimulation,
    id: u32,
    open: bool,
) -> DoorstepStatus {
    unsafe { command(simulation, || Ok(Command::SetDoor(ObjectId(id), open))) }
}

/// An object of a simulation.
#[repr(C)]
pub struct DoorstepObject {
    /// Where it is, and how it is moving.
    pub body: DoorstepBody,
    /// Its whole rotation.
    pub rotation: DoorstepQuaternion,
    /// In radians a second.
    pub spin: DoorstepVec3,
    /// Its scale.
    pub scale: f64,
    /// How many times 4 m/s it runs.
    pub run_rate: f64,
    /// The radius of its Setup or its shape, at its scale.
    pub radius: f64,
    /// The height of the same.
    pub height: f64,
    /// Its id.
    pub id: u32,
    /// The DOORSTEP_FLAG constants.
    pub flags: u32,
    /// For how many ticks in a row it has made too little progress with its order.
    pub failures: u32,
    /// The forward key that its order holds: 1, -1 for backward, or 0.
    pub forward: i8,
    /// The turn key that its order holds: 1 for right, -1 for left, or 0.
    pub turn: i8,
    /// Its order has it run, and not walk.
    pub runs: bool,
    /// It has an order.
    pub has_order: bool,
    /// It sticks to another object.
    pub sticks: bool,
    /// It has a turn in each tick. An object at rest costs nothing.
    pub active: bool,
    /// It is a door that is open.
    pub open: bool,
    /// It was to turn solid with a creature inside it, and is passable until it is clear.
    pub closing: bool,
}

/// The object with this id, as it is now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_get(
    simulation: *mut DoorstepSimulation,
    id: u32,
    object: *mut DoorstepObject,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, output) = unsafe { (Run::lock(simulation)?, Output::new(object, "object")?) };
        output.set(with_object(run.simulation(), id, |world, objects, object| {
            let (size, order) = (world.size_of(object)?, object.steering.order.as_ref());
            Ok(DoorstepObject {
                body: object.body.into(),
                rotation: DoorstepQuaternion::of(object),
                spin: object.spin.into(),
                scale: to_double(object.spec.scale),
                run_rate: to_double(object.run_rate),
                radius: to_double(size.radius),
                height: to_double(size.height),
                id,
                flags: object.flags().0,
                failures: order.map_or(0, |order| order.failures),
                forward: order.map_or(0, |order| order.forward),
                turn: order.map_or(0, |order| order.turn),
                runs: object.steering.runs,
                has_order: order.is_some(),
                sticks: object.steering.stick.is_some(),
                active: object.controller != Controller::None,
                open: objects.is_open(object.id, object.behaviour),
                closing: objects.is_passable(object.id, Behaviour::None),
            })
        })?)
    })
}

/// Lists the cells that an object is in or reaches into, in ascending order. It writes at most `capacity` of them, and
/// sets `count` to how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_cells(
    simulation: *mut DoorstepSimulation,
    id: u32,
    cells: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> DoorstepStatus {
    guard(|| {
        let found = with_object(unsafe { Run::lock(simulation) }?.simulation(), id, |world, _, it| world.cells_of(it))?;
        unsafe { deliver(found.into_iter().map(|cell| cell.0), cells, capacity, count, "cells") }
    })
}

/// Where a moving object is.
#[repr(C)]
pub struct DoorstepMotion {
    /// Its position.
    pub position: DoorstepPosition,
    /// Its own velocity, in metres a second. Walking does not use it.
    pub velocity: DoorstepVec3,
    /// Its id.
    pub id: u32,
    /// It stands on walkable ground.
    pub grounded: bool,
}

/// Lists the objects that are in flight or steered, as `doorstep_object_cells` lists cells. Players are not among them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_moving(
    simulation: *mut DoorstepSimulation,
    motions: *mut DoorstepMotion,
    capacity: usize,
    count: *mut usize,
) -> DoorstepStatus {
    guard(|| {
        let mut run = unsafe { Run::lock(simulation) }?;
        let found = run.simulation().state().objects.moving().iter().map(|Object { id, body, .. }| DoorstepMotion {
            position: body.position.into(),
            velocity: body.velocity.into(),
            id: id.0,
            grounded: body.is_grounded(),
        });
        unsafe { deliver(found, motions, capacity, count, "motions") }
    })
}
