//! Recordings: how a run began, its inputs, and enough of its states to tell where a replay differs.

mod check;
mod chunks;
mod codec;
mod portable;
mod read;
mod recorder;
mod relabel;
mod stored;
mod stored_gait;
mod ticks;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

pub(super) use check::{Check, Checker};
use doorstep_formats::WorldOrigin;
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::tick::{InputEvent, InputFrame, State, StateHash};
use doorstep_physics::world::LandblockId;
pub use portable::{event_from_bytes, event_to_bytes};
pub use recorder::Recorder;

use super::{Captions, Divergence, Driver, Flow, InputSource, Mark, Observer, Opening, RunError, Verifier};

/// The version of the bytes that are written. Every earlier one is read.
pub const FORMAT_VERSION: u16 = 2;

/// The largest recording, in bytes.
pub const MAX_RECORDING_BYTES: u64 = 512 << 20;

/// A recording that has been read and found sound.
///
/// Tick 0 is the state in which it begins, and tick `n` the state after the `n`th input.
#[derive(Clone, Debug)]
pub struct Recording {
    format_version: u16,
    rules: Rules,
    origin: WorldOrigin,
    opening: Opening,
    landblocks: Vec<(LandblockId, u64)>,
    /// The id and the digest of each MotionTable that a body moves by.
    motion_tables: Vec<(u32, u64)>,
    /// Tick by tick from tick 1, a frame for each player.
    frames: Vec<InputFrame>,
    /// From tick 1.
    checks: Vec<Check>,
    /// In order of tick.
    pub(super) stored: Vec<Stored>,
    /// States are many times larger in memory, so they stay encoded until they are asked for.
    state_bytes: Vec<u8>,
    captions: Captions,
    lost_bytes: Option<u64>,
}

/// A whole state that a recording holds.
#[derive(Clone, Debug)]
pub(super) struct Stored {
    pub tick: u32,
    pub hash: StateHash,
    bytes: Range<usize>,
}

/// A landblock that is not as it was when a recording was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChangedLandblock {
    /// Which.
    pub id: LandblockId,
    /// Its digest then and now. That of a landblock that does not exist is 0.
    pub digests: [u64; 2],
}

impl fmt::Display for ChangedLandblock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let change = match self.digests {
            [_, 0] => "is missing",
            [0, _] => "is new",
            _ => "differs",
        };
        write!(f, "landblock {} {change}", self.id)
    }
}

impl Recording {
    /// The version of its bytes.
    pub fn format_version(&self) -> u16 {
        self.format_version
    }

    /// The rules that it was made under. It replays as it was in a world that is opened under them.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// Its world.
    pub fn origin(&self) -> &WorldOrigin {
        &self.origin
    }

    /// How it begins.
    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    /// Each landblock that the run asked for, with its digest, or 0 if it did not exist.
    pub fn landblocks(&self) -> &[(LandblockId, u64)] {
        &self.landblocks
    }

    /// The number of its last tick.
    #[inline]
    pub fn ticks(&self) -> u32 {
        self.checks.len() as u32
    }

    /// If it was cut short, as by a kill or a full disk: how many bytes at its end were too few to be read.
    pub fn lost_bytes(&self) -> Option<u64> {
        self.lost_bytes
    }

    /// Whether it was cut short.
    pub fn is_truncated(&self) -> bool {
        self.lost_bytes.is_some()
    }

    /// The frames that led to `tick`, one for each player. Tick 0 and those after the last have none.
    #[inline]
    pub fn inputs(&self, tick: u32) -> &[InputFrame] {
        let players = self.opening.players.len();
        if (1..=self.ticks()).contains(&tick) { &self.frames[(tick as usize - 1) * players..][..players] } else { &[] }
    }

    /// The frames of every tick, from tick 1.
    pub fn all_inputs(&self) -> impl ExactSizeIterator<Item = &[InputFrame]> + DoubleEndedIterator + Clone {
        self.frames.chunks_exact(self.opening.players.len())
    }

    /// The ticks at which someone said "it happened here".
    pub fn marks(&self) -> impl Iterator<Item = u32> {
        (1..=self.ticks())
            .filter(|&tick| self.inputs(tick).iter().any(|frame| frame.events.contains(&InputEvent::Mark)))
    }

    /// Each player's marks with their notes, in order of tick.
    pub fn noted_marks(&self) -> impl Iterator<Item = Mark<'_>> {
        self.marks().flat_map(move |tick| {
            let marked =
                self.inputs(tick).iter().zip(0..).filter(|(frame, _)| frame.events.contains(&InputEvent::Mark));
            marked.map(move |(_, player)| Mark { tick, player, note: self.captions.note(tick, player) })
        })
    }

    /// Its players' names, and the notes on its marks.
    pub fn captions(&self) -> &Captions {
        &self.captions
    }

    /// The ticks whose whole states it holds, in ascending order.
    pub fn stored_ticks(&self) -> impl ExactSizeIterator<Item = u32> + DoubleEndedIterator {
        self.stored.iter().map(|stored| stored.tick)
    }

    /// The state of `tick` as the machine that made the recording computed it, if that was stored.
    pub fn stored_state(&self, tick: u32) -> Option<State> {
        let mut bytes = &self.state_bytes[self.find(tick)?.bytes.clone()];
        stored::decode_state(self.format_version, &mut bytes, &self.opening).ok()
    }

    /// The landblocks that it used and that `world` has otherwise.
    pub fn changed_landblocks(&self, world: &dyn WorldSource) -> Vec<ChangedLandblock> {
        let now = |id| world.landblock(id).map_or(0, |landblock| landblock.digest_under(world.rules()));
        let all = self.landblocks.iter().map(|&(id, then)| ChangedLandblock { id, digests: [then, now(id)] });
        all.filter(|landblock| landblock.digests[0] != landblock.digests[1]).collect()
    }

    /// The id of a MotionTable that it used and that `world` has otherwise, or lacks.
    pub fn changed_motion_table(&self, world: &dyn WorldSource) -> Option<u32> {
        let is_same = |id, digest| world.motion_table(id).is_ok_and(|table| table.digest() == digest);
        self.motion_tables.iter().find(|&&(id, digest)| !is_same(id, digest)).map(|&(id, _)| id)
    }

    /// Its inputs, from whatever tick the simulation is at.
    pub fn source(&self) -> impl InputSource {
        Inputs(self)
    }

    /// Simulates its inputs in `world` for `observers`. Gives the driver at the end, and where the run first differed.
    ///
    /// # Errors
    /// If the world cannot be read or has no room for a body, or an observer fails.
    pub fn replay(
        &self,
        world: Arc<dyn WorldSource>,
        observers: &mut [&mut dyn Observer],
    ) -> Result<(Driver, Option<Divergence>), RunError> {
        let mut driver = Driver::new(world, &self.opening)?;
        let mut verifier = Verifier::new(self);
        let mut all: Vec<&mut dyn Observer> = vec![&mut verifier];
        all.extend(observers.iter_mut().map(|observer| &mut **observer as &mut dyn Observer));
        driver.run(&mut self.source(), &mut all)?;
        Ok((driver, verifier.divergence().cloned()))
    }

    #[inline]
    pub(super) fn check(&self, tick: u32) -> Option<Check> {
        self.checks.get(tick.checked_sub(1)? as usize).copied()
    }

    pub(super) fn stored_hash(&self, tick: u32) -> Option<&StateHash> {
        self.find(tick).map(|stored| &stored.hash)
    }

    fn find(&self, tick: u32) -> Option<&Stored> {
        self.stored.binary_search_by_key(&tick, |stored| stored.tick).ok().map(|index| &self.stored[index])
    }
}

/// `state` as it is after being stored in a recording and read back.
pub fn saved_and_restored(state: &State) -> Option<State> {
    let mut bytes = Vec::new();
    stored::encode_state(state, &mut bytes);
    stored::decode_state(FORMAT_VERSION, &mut &bytes[..], &Opening::of_state(state)).ok()
}

struct Inputs<'r>(&'r Recording);

impl InputSource for Inputs<'_> {
    #[inline]
    fn next(&mut self, simulation: &mut Simulation, frames: &mut [InputFrame]) -> Result<Flow, RunError> {
        let recorded = self.0.inputs(simulation.state().tick.saturating_add(1));
        for (frame, recorded) in frames.iter_mut().zip(recorded) {
            frame.events.extend_from_slice(&recorded.events);
            *frame = InputFrame { events: std::mem::take(&mut frame.events), ..*recorded };
        }
        Ok(if recorded.is_empty() { Flow::Stop } else { Flow::Continue })
    }
}
