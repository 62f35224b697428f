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

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// The object went from one cell to another.
    ChangedCell {
        /// The cell that it was in.
        from: CellId,
        /// The cell that it is in.
        to: CellId,
    },
    /// The object jumped, or walked or slid off its ground.
    LeftGround,
    /// The object came to stand on walkable ground.
    Landed {
        /// Its velocity before any bounce, in metres a second.
        velocity: Vec3,
    },
    /// An object in flight stopped. It has no more ticks until a command moves it.
    CameToRest,
    /// A player used this other object.
    Used(ObjectId),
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
