//! The bytes of one tick: each player's frame, then the commands that came before the tick, then the check.
//! Only what differs from the tick before is written.

use doorstep_physics::tick::{Command, Gait, InputFrame};

use super::check::{Check, PARTS};
use super::codec;
use super::stored::{decode_event, encode_event};
use super::stored_objects::{decode_command, encode_command};
use crate::{MAX_COMMANDS, Opening, TickInputs};

// The bits of the byte that a frame begins with. The first three say which of the axes follow.
const AXES: [u8; 3] = [0x01, 0x02, 0x04];
const SHORT_LOOK: u8 = 0x08;
const LONG_LOOK: u8 = 0x10;
const RUN: u8 = 0x20;
const EVENTS: u8 = 0x40;
/// In the first player's byte: the check begins with the set of parts that changed.
const OTHER_PARTS: u8 = 0x80;

/// In the set of parts that changed, from format 3 on: commands follow.
const COMMANDS: u16 = 0x8000;

/// What the writer and the reader both remember of the tick before.
#[derive(Clone)]
pub(super) struct TickCodec {
    /// A run with no players has one idle frame here, since the first frame says whether the mask has changed.
    axes: Vec<[i16; 3]>,
    players: usize,
    changed: u16,
    /// The set of parts that changed has a second byte. Before format 3 it has one only if a gait is animated.
    has_long_mask: bool,
}

impl TickCodec {
    pub fn new(format: u16, opening: &Opening) -> Self {
        let has_long_mask = format >= 3 || opening.players.iter().any(|player| player.spec.gait != Gait::Steady);
        let players = opening.players.len();
        Self { axes: vec![[0; 3]; players.max(1)], players, changed: 0, has_long_mask }
    }

    /// No frame may have more than 255 events. A player without a frame is idle.
    pub fn encode(&mut self, commands: &[Command], frames: &[InputFrame], check: Check, out: &mut Vec<u8>) {
        let first = out.len();
        let idle = InputFrame::IDLE;
        for (number, axes) in self.axes.iter_mut().enumerate() {
            encode_frame(frames.get(number).unwrap_or(&idle), axes, out);
        }
        let mask = check.changed | if commands.is_empty() { 0 } else { COMMANDS };
        if std::mem::replace(&mut self.changed, mask) != mask {
            out[first] |= OTHER_PARTS;
            out.extend(mask.to_le_bytes());
        }
        if !commands.is_empty() {
            codec::encode(&(commands.len() as u32), out);
            commands.iter().for_each(|command| encode_command(command, out));
        }
        changed_parts(check.changed).for_each(|index| out.extend(check.parts[index].to_le_bytes()));
        if check.changed != 0 {
            out.push(check.shared);
        }
    }

    /// Takes a tick from the front of `bytes`, and replaces `inputs` with its own.
    #[inline]
    pub fn decode(&mut self, bytes: &mut &[u8], inputs: &mut TickInputs) -> Result<Check, String> {
        let other_parts = bytes.first().is_some_and(|flags| flags & OTHER_PARTS != 0);
        inputs.frames.resize(self.axes.len(), InputFrame::IDLE);
        for (axes, frame) in self.axes.iter_mut().zip(&mut inputs.frames) {
            decode_frame(bytes, axes, frame)?;
        }
        inputs.frames.truncate(self.players);
        if other_parts {
            let [low] = take(bytes)?;
            let [high] = if self.has_long_mask { take(bytes)? } else { [0] };
            self.changed = u16::from_le_bytes([low, high]);
        }
        inputs.commands.clear();
        if self.changed & COMMANDS != 0 {
            let count = codec::decode::<u32>(bytes)?;
            if count as usize > MAX_COMMANDS {
                return Err(format!("a tick has {count} commands, and may have at most {MAX_COMMANDS}"));
            }
            for _ in 0..count {
                inputs.commands.push(decode_command(bytes)?);
            }
        }
        let mut check = Check { changed: self.changed & !COMMANDS, ..Check::default() };
        for index in changed_parts(self.changed) {
            check.parts[index] = u16::from_le_bytes(take(bytes)?);
        }
        if check.changed != 0 {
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
fn decode_frame(bytes: &mut &[u8], axes: &mut [i16; 3], frame: &mut InputFrame) -> Result<(), String> {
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
    frame.events.clear();
    for _ in 0..count {
        let [kind, length] = take(bytes)?;
        frame.events.push(decode_event(kind, bytes.split_off(..usize::from(length)).ok_or(SHORT)?)?);
    }
    [frame.forward, frame.sidestep, frame.turn] = *axes;
    (frame.look, frame.run) = (look, flags & RUN != 0);
    Ok(())
}

const SHORT: &str = "a chunk ends within a tick";

#[inline]
fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], &'static str> {
    let (taken, rest) = bytes.split_first_chunk().ok_or(SHORT)?;
    *bytes = rest;
    Ok(*taken)
}
