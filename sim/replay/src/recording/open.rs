//! Goes once through a recording: it refuses whatever it cannot vouch for, and notes where everything is.

use std::sync::Arc;

use doorstep_formats::ByteSource;
use doorstep_physics::stream::LoadError;
use doorstep_physics::tick::InputEvent;
use doorstep_physics::world::{LandblockId, Objects};

use super::chunks::{Bookmark, ChunkReader, Next, PREAMBLE_BYTES, SIGNATURE, kind};
use super::reader::{EntryPoint, TickIndex};
use super::ticks::TickCodec;
use super::{FORMAT_VERSION, MAX_RECORDING_BYTES, Recording, Stored, codec, stored, stored_objects};
use crate::{Captions, MAX_TICKS, Opening, TickInputs};

/// Going to a tick decodes about this many before it, at most.
const TICKS_BETWEEN_ENTRY_POINTS: u32 = 1000;
/// The most whole states in a recording. One that is stored on every tick reaches the limit on bytes sooner.
const MAX_STATES: usize = MAX_TICKS as usize + 1;

impl Recording {
    /// Whether these bytes begin like a recording, and not like text.
    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(&SIGNATURE[..4])
    }

    /// [`open`](Self::open), for a recording that is in memory.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn read(file: &str, bytes: &[u8]) -> Result<Self, LoadError> {
        Self::open(file, bytes.to_vec())
    }

    /// Checks a whole recording, and keeps `bytes` to read its ticks from as they are needed. Of a recording that was
    /// cut short it takes every whole chunk.
    ///
    /// # Errors
    /// If it is damaged, beyond a limit, or no recording. `file` names it in the error.
    pub fn open(file: &str, bytes: impl ByteSource + 'static) -> Result<Self, LoadError> {
        let (size, bytes): (u64, Arc<dyn ByteSource>) = (bytes.size(), Arc::new(bytes));
        let at = |offset: u64, cause: &str| LoadError::at(file, format_args!("byte {offset}"), cause);
        let unreadable = |error| LoadError::new(file, error);
        let headless = || at(size, "the recording was cut short before its first tick");
        let (format_version, first_chunk) = read_preamble(file, &*bytes)?.ok_or_else(headless)?;
        let mut chunks = ChunkReader::new(bytes.clone(), first_chunk);
        let (rules, origin, opening) = match chunks.next().map_err(unreadable)? {
            Next::Chunk(kind::HEADER) => stored::Header::decode(format_version, chunks.payload())
                .map_err(|cause| at(first_chunk.offset, &cause))?,
            Next::Chunk(_) | Next::Damaged => return Err(at(first_chunk.offset, "the recording's header is damaged")),
            Next::Short => return Err(headless()),
        };
        let mut survey = Survey::new(format_version, &opening, chunks.bookmark());
        let lost_bytes = loop {
            let start = chunks.bookmark();
            match chunks.next().map_err(unreadable)? {
                Next::Chunk(kind) => {
                    survey.add(kind, start, chunks.payload()).map_err(|cause| at(start.offset, &cause))?;
                    if kind == kind::END && chunks.bookmark().offset < size {
                        return Err(at(chunks.bookmark().offset, "something follows the end of the recording"));
                    } else if kind == kind::END {
                        break None;
                    }
                }
                Next::Short => break Some(size - start.offset),
                Next::Damaged => {
                    let cause = format!(
                        "the recording is damaged: a chunk fails its checksum. The bytes before it hold {} sound ticks",
                        survey.tick
                    );
                    return Err(at(start.offset, &cause));
                }
            }
        };
        let Survey { tick, entry_points, landblocks, motion_tables, mut stored, marks, captions, .. } = survey;
        stored.sort_by_key(|stored| stored.tick);
        stored.dedup_by_key(|stored| stored.tick);
        if stored.first().is_none_or(|first| first.tick != 0) {
            return Err(headless());
        }
        let index = Arc::new(TickIndex { file: file.into(), bytes, last_tick: tick, entry_points });
        Ok(Self {
            format_version,
            rules,
            origin,
            opening,
            landblocks,
            motion_tables,
            first_chunk,
            index,
            stored,
            marks,
            captions,
            lost_bytes,
        })
    }
}

/// The format version and the start of the first chunk, unless the file ends before that.
fn read_preamble(file: &str, bytes: &dyn ByteSource) -> Result<Option<(u16, Bookmark)>, LoadError> {
    let at = |offset: usize, cause: &str| LoadError::at(file, format_args!("byte {offset}"), cause);
    let (mut preamble, length) = ([0; PREAMBLE_BYTES], bytes.size().min(PREAMBLE_BYTES as u64) as usize);
    bytes.read_at(0, &mut preamble[..length]).map_err(|error| LoadError::new(file, error))?;
    let [.., low, high] = preamble;
    let version = u16::from_le_bytes([low, high]);
    match preamble[..length].iter().zip(SIGNATURE).position(|(&found, wanted)| found != wanted) {
        Some(offset @ 0..4) => Err(at(offset, "this is not a recording: it lacks the signature")),
        Some(offset) => Err(at(offset, "the signature is damaged, as happens when a recording is copied as text")),
        None if bytes.size() > MAX_RECORDING_BYTES => {
            Err(LoadError::new(file, format_args!("a recording has at most {} GiB", MAX_RECORDING_BYTES >> 30)))
        }
        None if length < PREAMBLE_BYTES => Ok(None),
        None if (1..=FORMAT_VERSION).contains(&version) => Ok(Some((version, Bookmark::after(&preamble)))),
        None => {
            let cause = format!("it has format version {version}, and this release reads up to {FORMAT_VERSION}");
            Err(at(SIGNATURE.len(), &cause))
        }
    }
}

/// What has been learnt from the chunks so far.
struct Survey<'o> {
    format_version: u16,
    opening: &'o Opening,
    /// The start of the chunk that is being read, and the length of its payload.
    chunk: (Bookmark, usize),
    codec: TickCodec,
    /// The last tick so far, and its inputs.
    tick: u32,
    inputs: TickInputs,
    /// The resting objects of the last state so far.
    resting: Objects,
    entry_points: Vec<EntryPoint>,
    landblocks: Vec<(LandblockId, u64)>,
    motion_tables: Vec<(u32, u64)>,
    stored: Vec<Stored>,
    marks: Vec<(u32, u32)>,
    captions: Captions,
}

impl<'o> Survey<'o> {
    fn new(format_version: u16, opening: &'o Opening, after_header: Bookmark) -> Self {
        let (codec, mut resting) = (TickCodec::new(format_version, opening), Objects::default());
        resting.copy_resting_from(&opening.objects);
        Self {
            format_version,
            opening,
            chunk: (after_header, 0),
            entry_points: vec![EntryPoint { tick: 0, bookmark: after_header, codec: codec.clone() }],
            codec,
            tick: 0,
            inputs: TickInputs::default(),
            resting,
            landblocks: Vec::new(),
            motion_tables: Vec::new(),
            stored: Vec::new(),
            marks: Vec::new(),
            captions: Captions::default(),
        }
    }

    fn add(&mut self, kind: u8, start: Bookmark, mut payload: &[u8]) -> Result<(), String> {
        self.chunk = (start, payload.len());
        if self.entry_points.last().is_some_and(|last| self.tick >= last.tick + TICKS_BETWEEN_ENTRY_POINTS) {
            self.entry_points.push(EntryPoint { tick: self.tick, bookmark: start, codec: self.codec.clone() });
        }
        let take: fn(&mut Self, &mut &[u8]) -> Result<(), String> = match kind {
            kind::LANDBLOCKS => Self::take_landblock,
            kind::MOTION_TABLES => Self::take_motion_table,
            kind::TICKS => Self::take_tick,
            kind::STATES => Self::take_state,
            kind::NAMES => Self::take_name,
            kind::NOTES => Self::take_note,
            kind::END => return self.end(codec::decode_all(payload)?),
            kind::HEADER => return Err("it has a second header".into()),
            _ if kind >= kind::FIRST_OPTIONAL => return Ok(()),
            _ => return Err(format!("it has a chunk of kind {kind}, which needs a later release of Doorstep")),
        };
        while !payload.is_empty() {
            take(self, &mut payload)?;
        }
        Ok(())
    }

    fn take_landblock(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        let (id, digest) = codec::decode(bytes)?;
        self.landblocks.push((LandblockId(id), digest));
        if self.landblocks.len() > 1 << 16 {
            return Err("it names more landblocks than a world has".into());
        }
        Ok(())
    }

    fn take_motion_table(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        self.motion_tables.push(codec::decode(bytes)?);
        if self.motion_tables.len() > self.opening.players.len() {
            return Err("it names more MotionTables than it has players".into());
        }
        Ok(())
    }

    fn take_tick(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        self.tick += 1;
        if self.tick > MAX_TICKS {
            return Err(format!("it has more than {MAX_TICKS} ticks"));
        }
        self.codec.decode(bytes, &mut self.inputs).map_err(|cause| format!("tick {}: {cause}", self.tick))?;
        let marked = self.inputs.frames.iter().zip(0..).filter(|(frame, _)| frame.events.contains(&InputEvent::Mark));
        self.marks.extend(marked.map(|(_, player)| (self.tick, player)));
        Ok(())
    }

    fn take_state(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        if self.format_version >= 3 {
            stored_objects::decode_resting(bytes, &mut self.resting)?;
        }
        let (chunk, start) = (self.chunk.0, self.chunk.1 - bytes.len());
        let state = stored::decode_state(self.format_version, bytes, self.opening, &self.resting)?;
        if state.tick > self.tick || self.stored.len() >= MAX_STATES {
            return Err("a stored state does not belong to this run".into());
        }
        self.stored.push(Stored { tick: state.tick, hash: state.hash(), chunk, start, resting: self.resting.clone() });
        Ok(())
    }

    fn take_name(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        let (player, name): (u32, String) = codec::decode(bytes)?;
        if player as usize >= self.opening.players.len() {
            return Err(format!("it names player {player}, who is not in it"));
        }
        self.captions.set_name(player, &name);
        Ok(())
    }

    fn take_note(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        let (tick, player, note): (u32, u32, String) = codec::decode(bytes)?;
        if player as usize >= self.opening.players.len() || !(1..=self.tick).contains(&tick) {
            return Err(format!("it has a note for player {player} at tick {tick}, but no such input"));
        }
        self.captions.set_note(tick, player, &note);
        Ok(())
    }

    fn end(&self, ticks: u32) -> Result<(), String> {
        match self.tick {
            found if found == ticks => Ok(()),
            found => Err(format!("it should have {ticks} ticks, but has {found}")),
        }
    }
}
