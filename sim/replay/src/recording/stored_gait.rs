//! How a recording stores a gait, from format 2 on.

use doorstep_physics::math::Fx;
use doorstep_physics::motion::{Animation, Command, Move, Pending, QueuedClip, Sequence};
use doorstep_physics::world::Legs;
use serde::{Deserialize, Serialize};

use super::codec;

/// A command's place in [`Command::ALL`], and the bits of its speed.
type StoredMove = (u8, i64);

#[derive(Serialize, Deserialize)]
struct StoredAnimation {
    table: u32,
    keys: [Option<StoredMove>; 3],
    airborne: bool,
    charging: bool,
    current: StoredMove,
    modifiers: Vec<StoredMove>,
    clips: Vec<(u16, i64)>,
    playhead: i64,
    velocity: [i64; 3],
    spin: i64,
    pending: Vec<(u8, u8)>,
    done: u8,
}

/// Appends a gait. A steady one takes a single byte.
pub(super) fn encode(legs: &Legs, out: &mut Vec<u8>) {
    codec::encode(&legs.animation.as_ref().map(StoredAnimation::of), out);
}

/// Replaces `legs` with the gait at the front of `bytes`. In format 1 every gait is steady, and takes no bytes.
pub(super) fn decode(format: u16, bytes: &mut &[u8], legs: &mut Legs) -> Result<(), String> {
    legs.animation = None;
    if format >= 2
        && let Some(stored) = codec::decode::<Option<Box<StoredAnimation>>>(bytes)?
    {
        legs.animation = Some(stored.load().ok_or("a gait is in a state that no run comes to")?);
    }
    Ok(())
}

impl StoredAnimation {
    fn of(animation: &Animation) -> Self {
        let store_move = |it: Move| (it.command as u8, it.speed.to_bits());
        let sequence = &animation.sequence;
        Self {
            table: animation.table,
            keys: animation.keys.map(|key| key.map(store_move)),
            airborne: animation.airborne,
            charging: animation.charging,
            current: store_move(animation.current),
            modifiers: animation.modifiers.into_iter().map(store_move).collect(),
            clips: sequence.clips.iter().map(|queued| (queued.clip, queued.speed.to_bits())).collect(),
            playhead: sequence.playhead.to_bits(),
            velocity: sequence.velocity.to_array().map(Fx::to_bits),
            spin: sequence.spin.to_bits(),
            pending: sequence.pending.iter().map(|entry| (entry.command as u8, entry.clips)).collect(),
            done: sequence.done,
        }
    }

    fn load(&self) -> Option<Animation> {
        let command = |index: u8| Command::ALL.get(usize::from(index)).copied();
        let load_move = |(index, speed)| Some(Move { command: command(index)?, speed: Fx::from_bits(speed) });
        let mut keys = [None; 3];
        for (key, stored) in keys.iter_mut().zip(self.keys) {
            if let Some(stored) = stored {
                *key = Some(load_move(stored)?);
            }
        }
        let modifiers: Vec<_> = self.modifiers.iter().copied().map(load_move).collect::<Option<_>>()?;
        let clips: Vec<_> =
            self.clips.iter().map(|&(clip, speed)| QueuedClip { clip, speed: Fx::from_bits(speed) }).collect();
        let pending = self.pending.iter().map(|&(index, clips)| Some(Pending { command: command(index)?, clips }));
        let pending: Vec<_> = pending.collect::<Option<_>>()?;
        let animation = Animation {
            table: self.table,
            keys,
            airborne: self.airborne,
            charging: self.charging,
            current: load_move(self.current)?,
            modifiers: modifiers.as_slice().try_into().ok()?,
            sequence: Sequence {
                clips: clips.as_slice().try_into().ok()?,
                playhead: Fx::from_bits(self.playhead),
                velocity: self.velocity.map(Fx::from_bits).into(),
                spin: Fx::from_bits(self.spin),
                pending: pending.as_slice().try_into().ok()?,
                done: self.done,
            },
        };
        animation.is_valid().then_some(animation)
    }
}
