//! What walking needs of a MotionTable and its Animations.

use std::ops::Range;

use crate::math::{Angle, Fx, Hasher, Vec3};

/// The id of the human's MotionTable.
pub const HUMAN_TABLE: u32 = 0x0900_0001;
/// The fastest that a table may play a clip, in frames a second.
pub const MAX_CLIP_RATE: Fx = Fx::int(1000);

const COMMANDS: usize = Command::ALL.len();

/// What a body can be told to do. Going backward or to the left is the same command at a negative speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Command {
    /// Stand.
    #[default]
    Ready,
    /// Walk.
    Walk,
    /// Run.
    Run,
    /// Step to the right.
    Sidestep,
    /// Turn to the right.
    Turn,
    /// Be off walkable ground.
    Falling,
}

impl Command {
    /// Every command. Recordings store a command as its place here.
    pub const ALL: [Self; 6] = [Self::Ready, Self::Walk, Self::Run, Self::Sidestep, Self::Turn, Self::Falling];

    /// The command's name in scripts and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::Walk => "walk",
            Self::Run => "run",
            Self::Sidestep => "sidestep",
            Self::Turn => "turn",
            Self::Falling => "falling",
        }
    }

    /// The game's number for it.
    pub fn id(self) -> u32 {
        match self {
            Self::Ready => 0x4100_0003,
            Self::Walk => 0x4500_0005,
            Self::Run => 0x4400_0007,
            Self::Sidestep => 0x6500_000F,
            Self::Turn => 0x6500_000D,
            Self::Falling => 0x4000_0015,
        }
    }

    /// Whether the command can be laid over another command.
    pub(super) fn is_side(self) -> bool {
        matches!(self, Self::Sidestep | Self::Turn)
    }
}

/// A displacement in the body's own space, with +y forward, and a turn that follows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stride {
    /// The displacement.
    pub offset: Vec3,
    /// The turn, to the right.
    pub turn: Angle,
}

/// A run of an Animation's frames.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clip {
    /// The motion during each frame.
    pub frames: Vec<Stride>,
    /// Frames a second. It plays backward if this is negative.
    pub rate: Fx,
}

/// Clips that play one after another, and motion that is added to theirs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Motion {
    /// The motion's clips, as a range of the table's clips.
    pub clips: Range<u16>,
    /// The velocity that is added, in metres a second.
    pub velocity: Vec3,
    /// The turn to the right that is added, in radians a second.
    pub spin: Fx,
    /// Sidestepping and turning cannot be laid over it.
    pub admits_no_modifiers: bool,
    /// The motion starts only from [`Command::Ready`].
    pub starts_only_from_rest: bool,
}

/// How one kind of body moves out of combat. A `WorldSource` supplies it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MotionTable {
    /// The clips of all the table's motions.
    pub clips: Vec<Clip>,
    /// What repeats while a command lasts. This and the other arrays are in the order of `Command::ALL`.
    pub cycles: [Option<Motion>; COMMANDS],
    /// What a command adds when it is laid over another.
    pub modifiers: [Option<Motion>; COMMANDS],
    /// What plays once on the way from the first command to the second.
    pub links: [[Option<Motion>; COMMANDS]; COMMANDS],
    /// What plays on the way to a command from any that has no link of its own to it.
    pub general_links: [Option<Motion>; COMMANDS],
}

impl MotionTable {
    /// Adds clips, and gives a motion that plays them.
    pub fn add_clips(&mut self, clips: impl IntoIterator<Item = Clip>) -> Motion {
        let first = self.clips.len() as u16;
        self.clips.extend(clips);
        Motion { clips: first..self.clips.len() as u16, ..Motion::default() }
    }

    /// A hash of all that can change a result. Recordings store it.
    pub fn digest(&self) -> u64 {
        let mut hasher = Hasher::default();
        hasher.list(&self.clips, |hasher, clip| {
            hasher.number(clip.rate);
            hasher.list(&clip.frames, |hasher, frame| {
                hasher.vector(frame.offset);
                hasher.word(frame.turn.0);
            });
        });
        for motion in [&self.cycles, &self.modifiers, &self.general_links].into_iter().chain(&self.links).flatten() {
            hasher.list(motion.as_slice(), |hasher, motion| {
                hasher.word(motion.clips.start);
                hasher.word(motion.clips.end);
                hasher.vector(motion.velocity);
                hasher.number(motion.spin);
                hasher.word(motion.admits_no_modifiers);
                hasher.word(motion.starts_only_from_rest);
            });
        }
        hasher.finish()
    }

    pub(super) fn cycle(&self, command: Command) -> Option<&Motion> {
        self.cycles[command as usize].as_ref()
    }

    pub(super) fn modifier(&self, command: Command) -> Option<&Motion> {
        self.modifiers[command as usize].as_ref()
    }

    /// The link between two commands. If either goes at a negative speed, it is one to play backward.
    pub(super) fn link(&self, from: Command, to: Command, backward: bool) -> Option<&Motion> {
        let between = |from: Command, to: Command| self.links[from as usize][to as usize].as_ref();
        if backward {
            between(to, from).or(between(from, Command::Ready))
        } else {
            between(from, to).or(self.general_links[to as usize].as_ref())
        }
    }

    /// A state that was saved with another table may name a clip that this one lacks, which then stands still.
    pub(super) fn clip(&self, index: u16) -> (&[Stride], Fx) {
        const STILL: &[Stride] = &[Stride { offset: Vec3::ZERO, turn: Angle::ZERO }];
        match self.clips.get(usize::from(index)) {
            Some(clip) if !clip.frames.is_empty() => (&clip.frames, clip.rate),
            _ => (STILL, Fx::int(30)),
        }
    }
}
