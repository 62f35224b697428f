//! Commands: what a server does to objects between two ticks.

use crate::math::{Fx, Rotation, Vec3};
use crate::world::{Flags, Object, ObjectId, Order, Position};

/// Adds, removes, places, moves, steers or changes an object. A command belongs to no player, and acts at once.
///
/// A command that fails changes nothing. Any object can be named: one that the world began with, one that was added, or
/// [a player](ObjectId::of_player).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "a boxed object would cost a server an allocation for each missile")]
pub enum Command {
    /// Puts an object in the world, at the position of its body.
    Add(Object, Placement),
    /// Takes an object out of the world. A player leaves, and keeps its number.
    Remove(ObjectId),
    /// Puts an object somewhere else. It keeps its velocity. Unless the placement is forced this is a teleport, which
    /// ends the object's order and the orders of those who follow it.
    Place {
        /// The object to place.
        id: ObjectId,
        /// Where the object is to be.
        at: Position,
        /// The object's whole rotation, if that is more than the heading of `at`. A player stays upright.
        rotation: Option<Rotation>,
        /// How strictly `at` is meant.
        placement: Placement,
    },
    /// Moves an object toward a point of its landblock, as far as the world allows. No time passes.
    Move(ObjectId, Vec3),
    /// Gives an object a velocity, in metres a second. One that was at rest flies until it comes to rest again.
    SetVelocity(ObjectId, Vec3),
    /// Replaces an object's flags. One that turns solid with a body inside it stays passable until it is clear.
    /// Of a player only the flags [of its mover](Flags::OF_MOVER) change.
    SetFlags(ObjectId, Flags),
    /// Replaces an object's scale.
    SetScale(ObjectId, Fx),
    /// Sets how many times 4 m/s an object runs, from 0 to 12.5.
    SetRunRate(ObjectId, Fx),
    /// Opens a door, or with `false` closes it.
    SetDoor(ObjectId, bool),
    /// Gives an object a [spin](Object::spin).
    SetSpin(ObjectId, Vec3),
    /// Aims a missile at another object, or at none.
    SetTarget(ObjectId, Option<ObjectId>),
    /// Gives an object an order, or with `None` stops it. Either ends its last order and any sticking.
    Steer(ObjectId, Option<Order>),
    /// Makes an object stick to a second one for a second, as a server does with every melee swing.
    Stick(ObjectId, ObjectId),
}

/// How strictly a position is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// There, or as near as there is room, and on the ground if that is within a step. Spawns and teleports are so.
    Sliding,
    /// Like `Sliding`, but the placement fails unless there is room within 5 cm, in the same cell.
    WithoutSliding,
    /// Exactly there, whatever is in the way. An object that is added keeps the contact that its body has.
    Forced,
}

impl Command {
    /// The object that the command is about.
    pub fn id(&self) -> ObjectId {
        match *self {
            Self::Add(Object { id, .. }, _)
            | Self::Remove(id)
            | Self::Place { id, .. }
            | Self::Move(id, _)
            | Self::SetVelocity(id, _)
            | Self::SetFlags(id, _)
            | Self::SetScale(id, _)
            | Self::SetRunRate(id, _)
            | Self::SetDoor(id, _)
            | Self::SetSpin(id, _)
            | Self::SetTarget(id, _)
            | Self::Steer(id, _)
            | Self::Stick(id, _) => id,
        }
    }
}
