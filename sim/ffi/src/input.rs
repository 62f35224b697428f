//! What players ask for in a tick.

use std::ops::RangeInclusive;

use doorstep_sim::{Fx, InputEvent, InputFrame, ObjectId};

use crate::error::{Error, Result};
use crate::numbers::{DoorstepPosition, to_fixed};

/// An axis pushed all the way.
pub const DOORSTEP_FULL: i16 = 32767;
const _: () = assert!(DOORSTEP_FULL == InputFrame::FULL);
/// The most events of one player in one tick.
pub const DOORSTEP_MAX_EVENTS: usize = 255;

/// A player who is not in the world enters it at `position`, or as near as there is room.
pub const DOORSTEP_EVENT_JOIN: u32 = 1;
/// The player leaves the world.
pub const DOORSTEP_EVENT_LEAVE: u32 = 2;
/// The body stops, and goes to `position` or as near as there is room.
pub const DOORSTEP_EVENT_TELEPORT: u32 = 3;
/// A grounded body jumps, with `value` as its power, from 0 to 1.
pub const DOORSTEP_EVENT_JUMP: u32 = 4;
/// From now on running is at `value` times 4 m/s, from 0 to 12.5.
pub const DOORSTEP_EVENT_RUN_RATE: u32 = 5;
/// Selects `entity`.
pub const DOORSTEP_EVENT_SELECT: u32 = 6;
/// Selects nothing.
pub const DOORSTEP_EVENT_DESELECT: u32 = 7;
/// Selects what is seen from the eyes through `position.origin`, in the coordinates of the body's landblock.
pub const DOORSTEP_EVENT_PICK: u32 = 8;
/// Uses the selected entity, if it is within 4 m and in sight.
pub const DOORSTEP_EVENT_USE: u32 = 9;
/// Says "it happened here" in a recording, which is the tick that `doorstep explain` tells. It changes no state.
pub const DOORSTEP_EVENT_MARK: u32 = 10;
/// The jump key goes down. An animated body that stands still then keeps its place until it jumps.
pub const DOORSTEP_EVENT_CHARGE: u32 = 11;
/// The body goes to `position` or as near as there is room, and keeps its velocity and its gait.
pub const DOORSTEP_EVENT_CORRECT: u32 = 12;
/// The jump key is let go without a jump.
pub const DOORSTEP_EVENT_CANCEL_CHARGE: u32 = 13;
/// Opens the door `entity` from anywhere, as a server does.
pub const DOORSTEP_EVENT_OPEN_DOOR: u32 = 14;
/// Closes the door `entity` from anywhere.
pub const DOORSTEP_EVENT_CLOSE_DOOR: u32 = 15;

/// One player's keys and mouse for one tick. An axis runs from -DOORSTEP_FULL to DOORSTEP_FULL.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DoorstepInput {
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
}

/// Something that a player does once. One that cannot be done just then does nothing. Only the fields that its kind
/// names are read.
#[repr(C)]
pub struct DoorstepEvent {
    /// A place.
    pub position: DoorstepPosition,
    /// A number.
    pub value: f64,
    /// One of the DOORSTEP_EVENT constants.
    pub kind: u32,
    /// The player's number.
    pub player: u32,
    /// An entity's id.
    pub entity: u32,
}

impl DoorstepEvent {
    fn read(&self) -> Result<InputEvent> {
        let position = || self.position.read_in_range();
        Ok(match self.kind {
            DOORSTEP_EVENT_JOIN => InputEvent::Join(position()?),
            DOORSTEP_EVENT_LEAVE => InputEvent::Leave,
            DOORSTEP_EVENT_TELEPORT => InputEvent::Teleport(position()?),
            DOORSTEP_EVENT_JUMP => InputEvent::Jump(self.value_in(0.0..=1.0, "a jump's power")?),
            DOORSTEP_EVENT_RUN_RATE => InputEvent::RunRate(self.value_in(0.0..=12.5, "a run rate")?),
            DOORSTEP_EVENT_SELECT => InputEvent::Select(Some(ObjectId(self.entity))),
            DOORSTEP_EVENT_DESELECT => InputEvent::Select(None),
            DOORSTEP_EVENT_PICK => InputEvent::Pick(position()?.origin),
            DOORSTEP_EVENT_USE => InputEvent::Use,
            DOORSTEP_EVENT_MARK => InputEvent::Mark,
            DOORSTEP_EVENT_CHARGE => InputEvent::Charge(true),
            DOORSTEP_EVENT_CORRECT => InputEvent::Correct(position()?),
            DOORSTEP_EVENT_CANCEL_CHARGE => InputEvent::Charge(false),
            DOORSTEP_EVENT_OPEN_DOOR => InputEvent::Door(ObjectId(self.entity), true),
            DOORSTEP_EVENT_CLOSE_DOOR => InputEvent::Door(ObjectId(self.entity), false),
            other => return Err(Error::invalid(format_args!("{other} is no kind of event"))),
        })
    }

    fn value_in(&self, range: RangeInclusive<f64>, name: &str) -> Result<Fx> {
        if !range.contains(&self.value) {
            let (least, most) = range.into_inner();
            return Err(Error::invalid(format_args!("{name} must be from {least} to {most}, not {:?}", self.value)));
        }
        to_fixed(self.value, name)
    }
}

/// Fills in a frame for each player. The frames keep their memory, so a warm tick allocates nothing.
pub fn fill_frames(frames: &mut [InputFrame], inputs: &[DoorstepInput], events: &[DoorstepEvent]) -> Result<()> {
    if inputs.len() > frames.len() {
        return Err(Error::invalid(format_args!("there are {} inputs for {} players", inputs.len(), frames.len())));
    }
    for (number, frame) in frames.iter_mut().enumerate() {
        let DoorstepInput { forward, sidestep, turn, look, run } = inputs.get(number).copied().unwrap_or_default();
        frame.events.clear();
        *frame = InputFrame { forward, sidestep, turn, look, run, events: std::mem::take(&mut frame.events) };
    }
    for (index, event) in events.iter().enumerate() {
        add_event(frames, event).map_err(|error| error.at(format_args!("event {index}")))?;
    }
    Ok(())
}

fn add_event(frames: &mut [InputFrame], event: &DoorstepEvent) -> Result<()> {
    let frame = frames.get_mut(event.player as usize).ok_or_else(|| no_such_player(event.player))?;
    if frame.events.len() == DOORSTEP_MAX_EVENTS {
        return Err(Error::invalid(format_args!("a player can have at most {DOORSTEP_MAX_EVENTS} events in a tick")));
    }
    frame.events.push(event.read()?);
    Ok(())
}

pub fn no_such_player(number: u32) -> Error {
    Error::invalid(format_args!("there is no player {number}"))
}
