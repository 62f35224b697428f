//! What a recording stores of objects and commands, from format 3 on.

use doorstep_physics::geometry::Sphere;
use doorstep_physics::math::{Fx, Rotation};
use doorstep_physics::tick;
use doorstep_physics::world::{self, CellId, Flags, ObjectId, Objects, RestingObject};
use serde::{Deserialize, Serialize};

use super::stored::{Body, Number, Position, Spec, Vector, load_vector, store_vector};
use super::stored_activity::{self, Order};
use super::{FORMAT_VERSION, codec, stored_gait};

#[derive(Serialize, Deserialize)]
struct Object {
    id: u32,
    name: Option<String>,
    shape: Shape,
    spec: Spec,
    body: Body,
    rotation: Option<[Vector; 3]>,
    flags: u32,
    pick_sphere: Option<(Vector, Number)>,
    behaviour: Behaviour,
    controller: Controller,
    run_rate: Number,
    spin: Vector,
    target: Option<u32>,
}

#[derive(Serialize, Deserialize)]
enum Shape {
    Spheres,
    Setup(u32),
    Like(u32),
    Box(Vector),
    Cylinder(Number, Number),
}

#[derive(Serialize, Deserialize)]
enum Behaviour {
    None,
    Item,
    Door { starts_open: bool, open_shift: Vector },
}

#[derive(Serialize, Deserialize)]
enum Controller {
    None,
    Flight,
    Steering,
}

fn store_rotation(rotation: Option<Rotation>) -> Option<[Vector; 3]> {
    rotation.map(|rotation| rotation.rows().map(store_vector))
}

fn load_rotation(rows: Option<[Vector; 3]>) -> Option<Rotation> {
    rows.map(|rows| Rotation::from_rows(rows.map(load_vector)))
}

#[deny(clippy::wildcard_enum_match_arm)]
fn encode_object(object: &world::Object, out: &mut Vec<u8>) {
    let stored = Object {
        id: object.id.0,
        name: object.name.as_deref().map(Into::into),
        shape: match object.shape {
            world::Shape::Spheres => Shape::Spheres,
            world::Shape::Setup(id) => Shape::Setup(id),
            world::Shape::Like(id) => Shape::Like(id.0),
            world::Shape::Box(size) => Shape::Box(store_vector(size)),
            world::Shape::Cylinder { radius, height } => Shape::Cylinder(radius.to_bits(), height.to_bits()),
            _ => unreachable!("clippy checks that every shape is listed"),
        },
        spec: Spec::of(&object.spec),
        body: Body::of(&object.body),
        rotation: store_rotation(object.rotation),
        flags: object.flags().0,
        pick_sphere: object.pick_sphere.map(|sphere| (store_vector(sphere.centre), sphere.radius.to_bits())),
        behaviour: match object.behaviour {
            world::Behaviour::None => Behaviour::None,
            world::Behaviour::Item => Behaviour::Item,
            world::Behaviour::Door { starts_open, open_shift } => {
                Behaviour::Door { starts_open, open_shift: store_vector(open_shift) }
            }
        },
        controller: match object.controller {
            // Only players have keys. An object that asks for them when it is added gets none.
            world::Controller::None | world::Controller::Keys => Controller::None,
            world::Controller::Flight => Controller::Flight,
            world::Controller::Steering => Controller::Steering,
            _ => unreachable!("clippy checks that every controller is listed"),
        },
        run_rate: object.run_rate.to_bits(),
        spin: store_vector(object.spin),
        target: object.target.map(|id| id.0),
    };
    codec::encode(&stored, out);
    stored_gait::encode(&object.legs.fitted_to(object.spec.gait), out);
    stored_activity::encode(&object.steering, &object.touches, out);
}

fn decode_object(bytes: &mut &[u8]) -> Result<world::Object, String> {
    let stored: Object = codec::decode(bytes)?;
    let shape = match stored.shape {
        Shape::Spheres => world::Shape::Spheres,
        Shape::Setup(id) => world::Shape::Setup(id),
        Shape::Like(id) => world::Shape::Like(ObjectId(id)),
        Shape::Box(size) => world::Shape::Box(load_vector(size)),
        Shape::Cylinder(radius, height) => {
            world::Shape::Cylinder { radius: Fx::from_bits(radius), height: Fx::from_bits(height) }
        }
    };
    let spec = stored.spec.load()?;
    let mut object = world::Object::new(ObjectId(stored.id), shape, spec, stored.body.load());
    object.name = stored.name.map(Into::into);
    object.rotation = load_rotation(stored.rotation);
    object.set_flags(Flags(stored.flags));
    object.pick_sphere = stored
        .pick_sphere
        .map(|(centre, radius)| Sphere { centre: load_vector(centre), radius: Fx::from_bits(radius) });
    object.behaviour = match stored.behaviour {
        Behaviour::None => world::Behaviour::None,
        Behaviour::Item => world::Behaviour::Item,
        Behaviour::Door { starts_open, open_shift } => {
            world::Behaviour::Door { starts_open, open_shift: load_vector(open_shift) }
        }
    };
    object.controller = match stored.controller {
        Controller::None => world::Controller::None,
        Controller::Flight => world::Controller::Flight,
        Controller::Steering => world::Controller::Steering,
    };
    object.run_rate = Fx::from_bits(stored.run_rate);
    stored_gait::decode(FORMAT_VERSION, bytes, &mut object.legs)?;
    object.spec.gait = object.legs.gait();
    (object.spin, object.target) = (load_vector(stored.spin), stored.target.map(ObjectId));
    stored_activity::decode(FORMAT_VERSION, bytes, &mut object.steering, &mut object.touches)?;
    match object.validate_settings() {
        Ok(()) if object.id.player().is_none() => Ok(object),
        Ok(()) => Err(format!("object {} has the id of a player", object.id)),
        Err(error) => Err(format!("object {}: {error}", object.id)),
    }
}

/// Appends the objects that have a controller.
pub(super) fn encode_moving(objects: &Objects, out: &mut Vec<u8>) {
    codec::encode(&(objects.moving().len() as u32), out);
    objects.moving().iter().for_each(|object| encode_object(object, out));
}

/// Takes the objects that have a controller from the front of `bytes`, and puts them in `objects`.
pub(super) fn decode_moving(bytes: &mut &[u8], objects: &mut Objects) -> Result<(), String> {
    for _ in 0..codec::decode::<u32>(bytes)? {
        objects.insert_moving(decode_object(bytes)?);
    }
    Ok(())
}

/// Appends the states of mechanisms.
pub(super) fn encode_mechanisms(objects: &Objects, out: &mut Vec<u8>) {
    let states = objects.mechanisms().iter().map(|state| (state.id.0, state.ticks_left, state.is_unlocked, state.uses));
    codec::encode_list(states, out);
}

/// Takes the states of mechanisms from the front of `bytes`, and puts them in `objects`.
pub(super) fn decode_mechanisms(bytes: &mut &[u8], objects: &mut Objects) -> Result<(), String> {
    let states: Vec<(u32, u32, bool, u16)> = codec::decode(bytes)?;
    if !states.is_sorted_by_key(|state| state.0) {
        return Err("its mechanisms are out of order".into());
    }
    for (id, ticks_left, is_unlocked, uses) in states {
        objects.set_mechanism(world::MechanismState { id: ObjectId(id), ticks_left, is_unlocked, uses });
    }
    Ok(())
}

/// One entry in a list of how the resting objects have changed.
#[derive(Serialize, Deserialize)]
enum Change {
    /// The list ends here.
    End,
    /// The object with this id is no longer at rest, or is as the world begins with it.
    Gone(u32),
    /// The world's first object with this id has been removed.
    Removed(u32),
    /// An object rests in these cells. The object follows.
    Rests(Vec<u32>),
}

/// Appends how the resting and removed objects of `now` differ from those of `before`.
pub(super) fn encode_resting(before: &Objects, now: &Objects, out: &mut Vec<u8>) {
    if !before.rest_alike(now) {
        let mut old = before.resting_and_removed().peekable();
        for (id, entry) in now.resting_and_removed() {
            while let Some((gone, _)) = old.next_if(|&(old_id, _)| old_id < id) {
                codec::encode(&Change::Gone(gone.0), out);
            }
            match (old.next_if(|&(old_id, _)| old_id == id), entry) {
                (Some((_, was)), _) if was == entry => {}
                (_, None) => codec::encode(&Change::Removed(id.0), out),
                (_, Some(resting)) => {
                    codec::encode(&Change::Rests(resting.cells.iter().map(|cell| cell.0).collect()), out);
                    encode_object(&resting.object, out);
                }
            }
        }
        old.for_each(|(gone, _)| codec::encode(&Change::Gone(gone.0), out));
    }
    codec::encode(&Change::End, out);
}

/// Takes such changes from the front of `bytes`, and makes them in `objects`, which holds only resting and removed ones.
pub(super) fn decode_resting(bytes: &mut &[u8], objects: &mut Objects) -> Result<(), String> {
    loop {
        match codec::decode(bytes)? {
            Change::End => return Ok(()),
            Change::Gone(id) => objects.remove(ObjectId(id), false),
            Change::Removed(id) => objects.remove(ObjectId(id), true),
            Change::Rests(cells) => {
                let (cells, object) = (cells.into_iter().map(CellId).collect::<Vec<_>>(), decode_object(bytes)?);
                if !cells.iter().all(|cell| cell.is_valid()) {
                    return Err(format!("object {} rests in something that is no cell", object.id));
                }
                objects.insert_resting(RestingObject::new(object, cells));
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
enum Command {
    /// The object follows.
    Add(Placement),
    Remove(u32),
    Place {
        id: u32,
        at: Position,
        rotation: Option<[Vector; 3]>,
        placement: Placement,
    },
    Move(u32, Vector),
    SetVelocity(u32, Vector),
    SetFlags(u32, u32),
    SetScale(u32, Number),
    SetDoor(u32, bool),
    SetRunRate(u32, Number),
    SetSpin(u32, Vector),
    SetTarget(u32, Option<u32>),
    Steer(u32, Option<Order>),
    Stick(u32, u32),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "tick::Placement")]
enum PlacementKinds {
    Sliding,
    WithoutSliding,
    Forced,
}

#[derive(Serialize, Deserialize)]
struct Placement(#[serde(with = "PlacementKinds")] tick::Placement);

/// Appends a command.
#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn encode_command(command: &tick::Command, out: &mut Vec<u8>) {
    let stored = match *command {
        tick::Command::Add(ref object, placement) => {
            codec::encode(&Command::Add(Placement(placement)), out);
            return encode_object(object, out);
        }
        tick::Command::Remove(id) => Command::Remove(id.0),
        tick::Command::Place { id, at, rotation, placement } => Command::Place {
            id: id.0,
            at: Position::of(at),
            rotation: store_rotation(rotation),
            placement: Placement(placement),
        },
        tick::Command::Move(id, target) => Command::Move(id.0, store_vector(target)),
        tick::Command::SetVelocity(id, velocity) => Command::SetVelocity(id.0, store_vector(velocity)),
        tick::Command::SetFlags(id, flags) => Command::SetFlags(id.0, flags.0),
        tick::Command::SetScale(id, scale) => Command::SetScale(id.0, scale.to_bits()),
        tick::Command::SetDoor(id, open) => Command::SetDoor(id.0, open),
        tick::Command::SetRunRate(id, rate) => Command::SetRunRate(id.0, rate.to_bits()),
        tick::Command::SetSpin(id, spin) => Command::SetSpin(id.0, store_vector(spin)),
        tick::Command::SetTarget(id, target) => Command::SetTarget(id.0, target.map(|target| target.0)),
        tick::Command::Steer(id, ref order) => Command::Steer(id.0, order.as_ref().map(Order::of)),
        tick::Command::Stick(id, other) => Command::Stick(id.0, other.0),
        _ => unreachable!("clippy checks that every command is listed"),
    };
    codec::encode(&stored, out);
}

/// Takes a command from the front of `bytes`. The simulation checks its values.
pub(super) fn decode_command(bytes: &mut &[u8]) -> Result<tick::Command, String> {
    Ok(match codec::decode(bytes)? {
        Command::Add(Placement(placement)) => tick::Command::Add(decode_object(bytes)?, placement),
        Command::Remove(id) => tick::Command::Remove(ObjectId(id)),
        Command::Place { id, at, rotation, placement: Placement(placement) } => {
            tick::Command::Place { id: ObjectId(id), at: at.load(), rotation: load_rotation(rotation), placement }
        }
        Command::Move(id, target) => tick::Command::Move(ObjectId(id), load_vector(target)),
        Command::SetVelocity(id, velocity) => tick::Command::SetVelocity(ObjectId(id), load_vector(velocity)),
        Command::SetFlags(id, flags) => tick::Command::SetFlags(ObjectId(id), Flags(flags)),
        Command::SetScale(id, scale) => tick::Command::SetScale(ObjectId(id), Fx::from_bits(scale)),
        Command::SetDoor(id, open) => tick::Command::SetDoor(ObjectId(id), open),
        Command::SetRunRate(id, rate) => tick::Command::SetRunRate(ObjectId(id), Fx::from_bits(rate)),
        Command::SetSpin(id, spin) => tick::Command::SetSpin(ObjectId(id), load_vector(spin)),
        Command::SetTarget(id, target) => tick::Command::SetTarget(ObjectId(id), target.map(ObjectId)),
        Command::Steer(id, order) => tick::Command::Steer(ObjectId(id), order.as_ref().map(Order::load)),
        Command::Stick(id, other) => tick::Command::Stick(ObjectId(id), ObjectId(other)),
    })
}
