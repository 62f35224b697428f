//! The bytes of one tick: each player's frame, then the check. Only what differs from the tick before is written.

use doorstep_physics::tick::{Gait, InputFrame};

use super::check::{Check, PARTS};
use super::stored::{decode_event, encode_event};
use crate::Opening;

// The bits of the byte that a frame begins with. The first three say which of the axes follow.
const AXES: [u8; 3] = [0x01, 0x02, 0x04];
const SHORT_LOOK: u8 = 0x08;
const LONG_LOOK: u8 = 0x10;
const RUN: u8 = 0x20;
const EVENTS: u8 = 0x40;
/// In the first player's byte: the check begins with the set of parts that changed.
const OTHER_PARTS: u8 = 0x80;

/// What the writer and the reader both remember of the tick before.
pub(super) struct TickCodec {
    axes: Vec<[i16; 3]>,
    changed: u16,
    /// The set of parts that changed takes a second byte only if there is an animated gait that can change.
    has_gaits: bool,
}

impl TickCodec {
    pub fn new(opening: &Opening) -> Self {
        let has_gaits = opening.players.iter().any(|player| player.gait != Gait::STEADY);
        Self { axes: vec![[0; 3]; opening.players.len()], changed: 0, has_gaits }
    }

    /// No frame may have more than 255 events. A player without a frame is idle.
    pub fn encode(&mut self, frames: &[InputFrame], check: Check, out: &mut Vec<u8>) {
        let first = out.len();
        let idle = InputFrame::IDLE;
        for (number, axes) in self.axes.iter_mut().enumerate() {
            encode_frame(frames.get(number).unwrap_or(&idle), axes, out);
        }
        if std::mem::replace(&mut self.changed, check.changed) != check.changed {
            out[first] |= OTHER_PARTS;
            let [low, high] = check.changed.to_le_bytes();
            out.push(low);
            if self.has_gaits {
                out.push(high);
            }
        }
        changed_parts(check.changed).for_each(|index| out.extend(check.parts[index].to_le_bytes()));
        if check.changed != 0 {
            out.push(check.shared);
        }
    }

    /// Takes a tick from the front of `bytes`, and appends its frames to `frames`.
    #[inline]
    pub fn decode(&mut self, bytes: &mut &[u8], frames: &mut Vec<InputFrame>) -> Result<Check, String> {
        let other_parts = bytes.first().is_some_and(|flags| flags & OTHER_PARTS != 0);
        for axes in &mut self.axes {
            frames.push(decode_frame(bytes, axes)?);
        }
        if other_parts {
            let [low] = take(bytes)?;
            let [high] = if self.has_gaits { take(bytes)? } else { [0] };
            self.changed = u16::from_le_bytes([low, high]);
        }
        let mut check = Check { changed: self.changed, ..Check::default() };
        for index in changed_parts(self.changed) {
            check.parts[index] = u16::from_le_bytes(take(bytes)?);
        }
        if self.changed != 0 {
            [check.shared] = take(bytes)?;
        }
        Ok(check)
    }
}

#[inline]
fn changed_parts(changed: u16) -> impl Iterator<Item = usize> {
    (0..PARTS).filter(move |index| changed >> index & 1 == 1)
}

fn encode_frame(frame: &InputFrame, axes: &mut [i16; 3], out: &mut Vec<u8>) {
    let start = out.len();
    out.push(if frame.run { RUN } else { 0 });
    let mut put = |flag, bytes: &[u8]| {
        out[start] |= flag;
        out.extend(bytes);
    };
    for ((value, last), flag) in [frame.forward, frame.sidestep, frame.turn].into_iter().zip(axes).zip(AXES) {
        if std::mem::replace(last, value) != value {
            put(flag, &value.to_le_bytes());
        }
    }
    match i8::try_from(frame.look) {
        Ok(0) => {}
        Ok(look) => put(SHORT_LOOK, &look.to_le_bytes()),
        Err(_) => put(LONG_LOOK, &frame.look.to_le_bytes()),
    }
    if !frame.events.is_empty() {
        put(EVENTS, &[frame.events.len() as u8]);
    }
    for event in &frame.events {
        let start = out.len();
        out.extend([0, 0]);
        out[start] = encode_event(event, out);
        out[start + 1] = (out.len() - start - 2) as u8;
    }
}

#[inline]
fn decode_frame(bytes: &mut &[u8], axes: &mut [i16; 3]) -> Result<InputFrame, String> {
    let [flags] = take(bytes)?;
    for (axis, flag) in axes.iter_mut().zip(AXES) {
        if flags & flag != 0 {
            *axis = i16::from_le_bytes(take(bytes)?);
        }
    }
    let look = match flags & (SHORT_LOOK | LONG_LOOK) {
        0 => 0,
        SHORT_LOOK => i8::from_le_bytes(take(bytes)?).into(),
        LONG_LOOK => i16::from_le_bytes(take(bytes)?),
        _ => return Err("a frame has two looks".into()),
    };
    let [count] = if flags & EVENTS == 0 { [0] } else { take(bytes)? };
    let mut events = Vec::with_capacity(count.into());
    for _ in 0..count {
        let [kind, length] = take(bytes)?;
        events.push(decode_event(kind, bytes.split_off(..usize::from(length)).ok_or(SHORT)?)?);
    }
    let [forward, sidestep, turn] = *axes;
    Ok(InputFrame { forward, sidestep, turn, look, run: flags & RUN != 0, events })
}

const SHORT: &str = "a chunk ends within a tick";

#[inline]
fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], &'static str> {
    let (taken, rest) = bytes.split_first_chunk().ok_or(SHORT)?;
    *bytes = rest;
    Ok(*taken)
}
