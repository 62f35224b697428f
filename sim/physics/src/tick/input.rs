//! What a player asks for in one tick.

use crate::math::{Angle, Fx, Vec3};
use crate::world::{ObjectId, Position};

/// One player's input for one tick. Nothing else moves a body, whether it comes from keys, a script or a peer.
///
/// An axis runs from −[`FULL`](Self::FULL) to [`FULL`](Self::FULL). Events apply first, in order, then `look`, then the axes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InputFrame {
    /// Forward, or backward if negative.
    pub forward: i16,
    /// To the right, or to the left if negative.
    pub sidestep: i16,
    /// Turning right at the game's rate, or left if negative.
    pub turn: i16,
    /// An instant turn to the right, as from a mouse, in 1/65,536 of a full turn.
    pub look: i16,
    /// Run, not walk.
    pub run: bool,
    /// Things that happen once. Nearly always empty.
    pub events: Vec<InputEvent>,
}

impl InputFrame {
    /// An axis pushed all the way.
    pub const FULL: i16 = i16::MAX;

    /// No input.
    pub const IDLE: Self = Self { forward: 0, sidestep: 0, turn: 0, look: 0, run: false, events: Vec::new() };

    /// The `look` that comes nearest to turning from one heading to another.
    pub fn look_between(from: Angle, to: Angle) -> i16 {
        ((to - from).0.wrapping_add(1 << 15) >> 16) as i16
    }

    /// `look` as an angle.
    #[inline]
    pub fn look_angle(&self) -> Angle {
        Angle((i32::from(self.look) << 16) as u32)
    }
}

/// Something that a player does once. One that cannot be done just then does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputEvent {
    /// A player who is not in the world enters it here, or as near as there is room.
    Join(Position),
    /// The player leaves the world.
    Leave,
    /// The body stops, and goes here or as near as there is room.
    Teleport(Position),
    /// A grounded body jumps, with a power from 0 to 1.
    Jump(Fx),
    /// The jump key goes down, or with `false` is let go without a jump. An animated body that is on the ground with no
    /// key held keeps its place until the [`Jump`](Self::Jump), and takes off at the full speed of the keys held by
    /// then: the standing long jump.
    Charge(bool),
    /// The body goes here or as near as there is room, and keeps its velocity and its gait.
    Correct(Position),
    /// Says "another client had the body here", of the state before this frame. It changes no state.
    Reported(Position),
    /// From now on running is at this multiple of 4 m/s, from 0 to 12.5.
    RunRate(Fx),
    /// Selects an object, or nothing.
    Select(Option<ObjectId>),
    /// Selects what is seen from the eyes through this point of the body's landblock, which may be nothing.
    Pick(Vec3),
    /// Uses the selected object, if it is within 4 m and in sight.
    Use,
    /// Opens a door, or with `false` closes it, from anywhere, as a server does.
    Door(ObjectId, bool),
    /// Says "it happened here". It changes no state.
    Mark,
}
