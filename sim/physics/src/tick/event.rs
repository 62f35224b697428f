//! What comes back from a tick or a command.

use crate::math::Vec3;
use crate::world::{Body, CellId, ObjectId};

/// Something that happened to an object. Events are no part of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// The object that the event is about.
    pub object: ObjectId,
    /// What happened.
    pub kind: EventKind,
}

/// The kinds of [`Event`]. Only an object with [`Flags::REPORTS`](crate::world::Flags::REPORTS) has those of touches and
/// of the environment. Every player has that flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// The object went from one cell to another.
    ChangedCell {
        /// The cell that the object was in.
        from: CellId,
        /// The cell that the object is in.
        to: CellId,
    },
    /// The object jumped, or walked or slid off its ground.
    LeftGround,
    /// The object came to stand on walkable ground.
    Landed {
        /// The object's velocity before any bounce, in metres a second.
        velocity: Vec3,
    },
    /// An object in flight or with an order has stopped. It has no more ticks until a command moves it.
    CameToRest,
    /// A player used this other object.
    Used(ObjectId),
    /// The object began to touch another. The one that moved has its event first, and then the one that it ran into.
    #[doc(alias = "DoCollision")]
    Touched(Touch),
    /// The object no longer touches this other one. That is found out by a move of the one that made the touch: the
    /// first that is clear of an ethereal object, or that comes more than a second after the last touch of a solid one.
    TouchEnded(ObjectId),
    /// The object landed, or met terrain, a building, a room or a static object while in the air.
    HitEnvironment {
        /// The object's velocity before any bounce, in metres a second.
        velocity: Vec3,
        /// The object was on the ground, walkable or steep, before the move.
        was_in_contact: bool,
    },
    /// The object's order ended. One that a command replaces or cancels has no such event.
    OrderEnded(OrderResult),
    /// A player set this object's mechanism going: by a use, a touch, or a chain that began with either.
    Activated(ObjectId),
    /// A player opened this object's lock with a key.
    Unlocked(ObjectId),
    /// A player went through this portal.
    TookPortal(ObjectId),
    /// This object's mechanism would not work for a player.
    Refused(ObjectId, Refusal),
}

/// Why a mechanism would not work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The mechanism is locked, and the player has no key to it.
    Locked,
    /// The mechanism is switched off or has not reset yet, or the player has only just left a portal.
    NotReady,
    /// The mechanism is a portal with no destination, or with no room there.
    LeadsNowhere,
}

/// The beginning of a touch, as one of the two objects is told of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Touch {
    /// The other object.
    pub other: ObjectId,
    /// The other object was the one that moved.
    pub other_moved: bool,
    /// The object that was run into is ethereal.
    pub ethereal: bool,
    /// The object that moved was a missile.
    pub missile: bool,
    /// The velocity of the object that moved, before any bounce, less that of the one that it ran into.
    pub velocity: Vec3,
    /// The object that is told was on the ground, walkable or steep, before the move.
    pub in_contact: bool,
    /// The other object was on the ground, walkable or steep, before the move.
    pub other_in_contact: bool,
}

/// Why an order ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OrderResult {
    /// The whole order was carried out.
    Done,
    /// The creature went further than the give-up distance.
    GaveUp,
    /// The object that the order is about teleported or left the world.
    LostGoal,
    /// The creature itself teleported or left the world, or it is a player who pressed a key.
    Cancelled,
}

impl OrderResult {
    /// What scripts and reports call the result.
    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::GaveUp => "gave up",
            Self::LostGoal => "lost its goal",
            Self::Cancelled => "cancelled",
        }
    }
}

/// Adds the events of a move that took `object` from the body `before` to the body `after`.
#[inline]
pub(super) fn note_move(events: &mut Vec<Event>, object: ObjectId, before: &Body, after: &Body) {
    let (from, to) = (before.position.cell, after.position.cell);
    if from != to {
        events.push(Event { object, kind: EventKind::ChangedCell { from, to } });
    }
    match (before.is_grounded(), after.is_grounded()) {
        (true, false) => events.push(Event { object, kind: EventKind::LeftGround }),
        (false, true) => events.push(Event { object, kind: EventKind::Landed { velocity: before.velocity } }),
        _ => {}
    }
}
