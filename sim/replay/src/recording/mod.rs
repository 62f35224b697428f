//! Recordings: how a run began, its inputs, and enough of its states to tell where a replay differs.

mod check;
mod chunks;
mod codec;
mod open;
mod portable;
mod reader;
mod recorder;
mod relabel;
mod stored;
mod stored_activity;
mod stored_gait;
mod stored_objects;
mod ticks;

use std::fmt;
use std::sync::Arc;

pub(super) use check::{Check, Checker};
use chunks::{Bookmark, ChunkReader, Next, kind};
use doorstep_formats::WorldOrigin;
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::{LoadError, WorldSource};
use doorstep_physics::tick::{State, StateHash};
use doorstep_physics::world::{LandblockId, Objects};
pub use portable::{event_from_bytes, event_to_bytes};
use reader::TickIndex;
pub use reader::TickReader;
pub use recorder::Recorder;

use super::{Captions, Divergence, Driver, MAX_FRAMES, Mark, Observer, Opening, RunError, TickInputs, Verifier};

/// The version of the bytes that are written. Every earlier one is read.
pub const FORMAT_VERSION: u16 = 3;

/// The largest recording, in bytes.
pub const MAX_RECORDING_BYTES: u64 = 64 << 30;

/// A recording that has been found sound. Its ticks and states stay in the file until they are asked for.
///
/// Tick 0 is the state in which it begins, and tick `n` the state after the `n`th input.
#[derive(Clone)]
pub struct Recording {
    format_version: u16,
    rules: Rules,
    origin: WorldOrigin,
    opening: Opening,
    landblocks: Vec<(LandblockId, u64)>,
    /// The id and the digest of each MotionTable that a body moves by.
    motion_tables: Vec<(u32, u64)>,
    first_chunk: Bookmark,
    index: Arc<TickIndex>,
    /// In order of tick.
    pub(super) stored: Vec<Stored>,
    /// The tick and the player of each mark, in that order.
    marks: Vec<(u32, u32)>,
    captions: Captions,
    lost_bytes: Option<u64>,
}

/// A whole state that a recording holds.
#[derive(Clone)]
pub(super) struct Stored {
    pub tick: u32,
    pub hash: StateHash,
    /// The chunk that holds the state, and where in its payload the state starts.
    chunk: Bookmark,
    start: usize,
    /// The resting objects of the state, which share their memory with those of the other states.
    resting: Objects,
}

/// A landblock that is not as it was when a recording was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChangedLandblock {
    /// The landblock.
    pub id: LandblockId,
    /// The landblock's digest then and now. The digest of a landblock that does not exist is 0.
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

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("file", &self.index.file)
            .field("ticks", &self.ticks())
            .finish_non_exhaustive()
    }
}

impl Recording {
    /// The version of the recording's bytes.
    pub fn format_version(&self) -> u16 {
        self.format_version
    }

    /// The rules that the recording was made under. It replays as it was in a world that is opened under them.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// Where the recording's world came from.
    pub fn origin(&self) -> &WorldOrigin {
        &self.origin
    }

    /// How the recording begins.
    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    /// Each landblock that the run asked for, with its digest, or 0 if it did not exist.
    pub fn landblocks(&self) -> &[(LandblockId, u64)] {
        &self.landblocks
    }

    /// The number of the recording's last tick.
    #[inline]
    pub fn ticks(&self) -> u32 {
        self.index.last_tick
    }

    /// If the recording was cut short, as by a kill or a full disk: how many bytes at its end were too few to be read.
    pub fn lost_bytes(&self) -> Option<u64> {
        self.lost_bytes
    }

    /// Whether the recording was cut short.
    pub fn is_truncated(&self) -> bool {
        self.lost_bytes.is_some()
    }

    /// A reader of its inputs, which is also the [source](crate::InputSource) that plays them.
    pub fn source(&self) -> TickReader {
        TickReader::new(self.index.clone())
    }

    /// The inputs of the ticks after `from`, up to `to` or the last.
    ///
    /// # Errors
    /// If those are more than [`MAX_FRAMES`] frames, or the file can no longer be read.
    pub fn inputs_between(&self, from: u32, to: u32) -> Result<Vec<TickInputs>, LoadError> {
        let (mut reader, ticks) = (self.source(), from.saturating_add(1)..=to.min(self.ticks()));
        if ticks.size_hint().0.saturating_mul(self.opening.players.len()) > MAX_FRAMES {
            let cause = format!("at most {MAX_FRAMES} input frames can be edited at once; take fewer ticks");
            return Err(LoadError::new(&self.index.file, cause));
        }
        ticks.map(|tick| Ok(reader.inputs(tick)?.cloned().unwrap_or_default())).collect()
    }

    /// The ticks at which someone said "it happened here".
    pub fn marks(&self) -> impl Iterator<Item = u32> {
        self.marks.chunk_by(|a, b| a.0 == b.0).map(|marks| marks[0].0)
    }

    /// Each player's marks with their notes, in order of tick.
    pub fn noted_marks(&self) -> impl Iterator<Item = Mark<'_>> {
        self.marks.iter().map(|&(tick, player)| Mark { tick, player, note: self.captions.note(tick, player) })
    }

    /// The recording's players' names, and the notes on its marks.
    pub fn captions(&self) -> &Captions {
        &self.captions
    }

    /// The ticks whose whole states it holds, in ascending order.
    pub fn stored_ticks(&self) -> impl ExactSizeIterator<Item = u32> + DoubleEndedIterator {
        self.stored.iter().map(|stored| stored.tick)
    }

    /// The state of `tick` as the machine that made the recording computed it, if that was stored.
    pub fn stored_state(&self, tick: u32) -> Option<State> {
        let stored = self.find(tick)?;
        let mut chunks = ChunkReader::new(self.index.bytes.clone(), stored.chunk);
        chunks.next().ok().filter(|&next| next == Next::Chunk(kind::STATES))?;
        let mut bytes = chunks.payload().get(stored.start..)?;
        stored::decode_state(self.format_version, &mut bytes, &self.opening, &stored.resting).ok()
    }

    /// The landblocks that the recording used and that `world` has otherwise.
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

    /// Simulates the recording's inputs in `world` for `observers`. Gives the driver at the end, and where the run
    /// first differed.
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

    pub(super) fn stored_hash(&self, tick: u32) -> Option<&StateHash> {
        self.find(tick).map(|stored| &stored.hash)
    }

    fn find(&self, tick: u32) -> Option<&Stored> {
        self.stored.binary_search_by_key(&tick, |stored| stored.tick).ok().map(|index| &self.stored[index])
    }
}

/// Replaces `restored` with `state` as it is after being stored in a recording and read back. `bytes` is working memory.
///
/// # Errors
/// If what was stored cannot be read.
pub fn save_and_restore(state: &State, bytes: &mut Vec<u8>, restored: &mut State) -> Result<(), String> {
    let specs = state.players.iter().map(|player| &player.spec);
    bytes.clear();
    stored::encode_state(state, specs.clone(), bytes);
    restored.solid_players = state.solid_players;
    stored::decode_state_into(FORMAT_VERSION, &mut &bytes[..], specs, &state.objects, restored)
}
