//! The queue of clips that a body plays, and the motion that a tick of it gives.

use tinyvec::ArrayVec;

use super::{Command, Motion, MotionTable, Stride};
use crate::math::{Angle, EPSILON, Fx, Rotation, Vec3};

/// The most clips in a sequence. When one more is queued, the one that is playing is cut short.
pub const MAX_QUEUED: usize = 8;

/// The parts into which a frame is divided: as many as a second has ticks, so that a tick adds exactly the clip's rate.
const PARTS: i32 = 30;
/// The most clips that end in one tick. The fastest clip of one frame, at the highest speed, comes to about half of it.
const MAX_CLIP_ENDS: usize = 1024;
/// No tick moves a body further along any axis, whatever its table says, in metres.
const MAX_OFFSET: Fx = Fx::int(16);

/// A clip in a sequence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueuedClip {
    /// The clip's index among the table's clips.
    pub clip: u16,
    /// The factor on the clip's rate.
    pub speed: Fx,
}

/// A command whose links have yet to finish.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pending {
    /// The command.
    pub command: Command,
    /// How many clips the command queued before the loop.
    pub clips: u8,
}

/// The clips that a body has yet to play. Each plays once but the last, which is the loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sequence {
    /// The queue, whose first clip is playing.
    pub clips: ArrayVec<[QueuedClip; MAX_QUEUED]>,
    /// How far into the first clip it is, in thirtieths of a frame.
    pub playhead: Fx,
    /// Added to the clips' own motion, a frame's worth at a time, in metres a second.
    pub velocity: Vec3,
    /// A turn to the right that is added to the clips' own, a frame's worth at a time, in radians a second.
    pub spin: Fx,
    /// The commands that queued the clips before the loop, oldest first.
    pub pending: ArrayVec<[Pending; MAX_QUEUED]>,
    /// How many clips of the first pending command have been played.
    pub done: u8,
}

impl Sequence {
    /// Appends a motion's clips, and takes over its velocity and spin. Gives the number of clips.
    pub(super) fn queue(&mut self, table: &MotionTable, motion: Option<&Motion>, speed: Fx) -> usize {
        let Some(motion) = motion else { return 0 };
        (self.velocity, self.spin) = (motion.velocity * speed, motion.spin * speed);
        for clip in motion.clips.clone() {
            if self.clips.len() == MAX_QUEUED {
                self.clips.remove(0);
                self.note_clip_done();
                self.rewind(table);
            }
            self.clips.push(QueuedClip { clip, speed });
            if self.clips.len() == 1 {
                self.rewind(table);
            }
        }
        motion.clips.len()
    }

    /// Adds a motion's velocity and spin, `speed` times over.
    pub(super) fn add(&mut self, motion: &Motion, speed: Fx) {
        self.velocity += motion.velocity * speed;
        self.spin += motion.spin * speed;
    }

    /// Takes back exactly what [`add`](Self::add) added.
    pub(super) fn subtract(&mut self, motion: &Motion, speed: Fx) {
        self.velocity -= motion.velocity * speed;
        self.spin -= motion.spin * speed;
    }

    /// Ends the loop, with its velocity and spin. The links before it stay.
    pub(super) fn remove_loop(&mut self) {
        (self.velocity, self.spin) = (Vec3::ZERO, Fx::ZERO);
        self.clips.pop();
    }

    /// Goes straight to the loop.
    pub(super) fn remove_links(&mut self, table: &MotionTable) {
        self.remove_last_links(table, MAX_QUEUED);
        self.pending.clear();
        self.done = 0;
    }

    /// Notes that `command` has queued so many clips before the loop. If it is still waiting from an earlier time,
    /// whatever was queued since is taken back, so that tapping a key does not pile up links.
    pub(super) fn note_pending(&mut self, table: &MotionTable, command: Command, clips: usize) {
        if clips == 0 {
            return;
        }
        let earlier = self.pending.iter().rposition(|entry| entry.command == command || entry.command.is_side());
        if let Some(earlier) = earlier.filter(|&index| !self.pending[index].command.is_side() && !command.is_side()) {
            let since: usize = self.pending.drain(earlier + 1..).map(|entry| usize::from(entry.clips)).sum();
            self.remove_last_links(table, since + clips);
            return;
        }
        if self.pending.len() == MAX_QUEUED {
            self.pending.remove(0);
        }
        self.pending.push(Pending { command, clips: clips.min(MAX_QUEUED) as u8 });
    }

    /// Plays one tick. Motion comes in whole frames, so a tick that crosses none gives none.
    pub(super) fn advance(&mut self, table: &MotionTable) -> Stride {
        let mut stride = Stride::default();
        let mut current = 0;
        let (mut frames, mut rate) = self.clip(table, current);
        // What is left of the tick: in parts of a frame at this rate, and as a share of the whole tick.
        let (mut ahead, mut share) = (rate, Fx::ONE);
        self.playhead = self.playhead.clamp(Fx::ZERO, length(frames) - Fx::from_bits(1));
        for _ in 0..MAX_CLIP_ENDS {
            if ahead == Fx::ZERO {
                if share / PARTS > EPSILON {
                    self.drift(&mut stride, Fx::int(PARTS) / share);
                }
                break;
            }
            let Some(beyond) = self.play_frames(&mut stride, frames, rate, ahead) else { break };
            if self.clips.len() > 1 {
                self.note_clip_done();
            }
            let last_rate = rate;
            current = (current + 1).min(self.clips.len() - 1);
            (frames, rate) = self.clip(table, current);
            (ahead, share) = if last_rate.abs() > EPSILON {
                (beyond.times(rate) / last_rate, beyond / last_rate)
            } else {
                (Fx::ZERO, Fx::ZERO)
            };
            self.playhead = start(frames, rate);
            if rate > Fx::ZERO {
                self.step(&mut stride, frames[0], rate);
            }
        }
        self.clips.drain(..current);
        Stride { offset: stride.offset.map(|part| part.clamp(-MAX_OFFSET, MAX_OFFSET)), ..stride }
    }

    /// How far the sequence is through its current clip, from 0 to 1.
    pub fn progress(&self, table: &MotionTable) -> Fx {
        (self.playhead / length(self.clip(table, 0).0)).clamp(Fx::ZERO, Fx::ONE)
    }

    /// Moves the playhead, and steps the frames that it leaves. If the clip ends, gives how far it went past that end.
    fn play_frames(&mut self, stride: &mut Stride, frames: &[Stride], rate: Fx, ahead: Fx) -> Option<Fx> {
        let frame_at = |playhead: Fx| playhead.floor().div_euclid(PARTS);
        let from = frame_at(self.playhead);
        self.playhead += ahead;
        let (to, last) = (frame_at(self.playhead), frames.len() as i32 - 1);
        if rate > Fx::ZERO {
            (from..to.min(last)).for_each(|index| self.step(stride, frames[index as usize], rate));
            (to > last).then(|| self.playhead - length(frames))
        } else {
            ((to + 1).max(0)..=from).rev().for_each(|index| self.step(stride, frames[index as usize], rate));
            (to < 0).then_some(self.playhead)
        }
    }

    /// Adds one frame, or takes it back if the rate is negative.
    fn step(&self, stride: &mut Stride, frame: Stride, rate: Fx) {
        if rate > Fx::ZERO {
            stride.offset += turned(frame.offset, stride.turn);
            stride.turn = stride.turn + frame.turn;
        } else {
            stride.turn = stride.turn - frame.turn;
            stride.offset -= turned(frame.offset, stride.turn);
        }
        if rate.abs() > EPSILON {
            self.drift(stride, rate.abs());
        }
    }

    /// Adds the velocity and spin of one `divisor`th of a second.
    fn drift(&self, stride: &mut Stride, divisor: Fx) {
        if self.velocity != Vec3::ZERO {
            stride.offset += self.velocity / divisor;
        }
        if self.spin != Fx::ZERO {
            stride.turn = stride.turn + Angle::from_radians(self.spin / divisor);
        }
    }

    fn note_clip_done(&mut self) {
        self.done = self.done.saturating_add(1);
        while let Some(first) = self.pending.first().filter(|first| first.clips <= self.done) {
            self.done -= first.clips;
            self.pending.remove(0);
        }
        if self.pending.is_empty() {
            self.done = 0;
        }
    }

    /// Removes up to `count` clips from just before the loop.
    fn remove_last_links(&mut self, table: &MotionTable, count: usize) {
        let links = self.clips.len().saturating_sub(1);
        self.clips.drain(links.saturating_sub(count)..links);
        if links > 0 && count >= links {
            self.rewind(table);
        }
    }

    /// Goes to the start of the first clip.
    fn rewind(&mut self, table: &MotionTable) {
        let (frames, rate) = self.clip(table, 0);
        self.playhead = start(frames, rate);
    }

    /// The frames of a queued clip, and their rate. An empty sequence is like a clip that does not advance.
    fn clip<'t>(&self, table: &'t MotionTable, index: usize) -> (&'t [Stride], Fx) {
        let queued = self.clips.get(index).copied().unwrap_or_default();
        let (frames, rate) = table.clip(queued.clip);
        (frames, rate * queued.speed)
    }
}

/// The playhead just past a clip's last frame.
fn length(frames: &[Stride]) -> Fx {
    Fx::int(frames.len() as i32 * PARTS)
}

/// The playhead at which a clip begins to play.
fn start(frames: &[Stride], rate: Fx) -> Fx {
    if rate < Fx::ZERO { length(frames) - EPSILON * PARTS } else { Fx::ZERO }
}

fn turned(offset: Vec3, turn: Angle) -> Vec3 {
    if turn == Angle::ZERO { offset } else { Rotation::from_heading(turn).apply(offset) }
}
