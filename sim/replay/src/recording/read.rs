//! Reads a recording, and refuses whatever it cannot vouch for.

use doorstep_physics::stream::LoadError;
use doorstep_physics::world::LandblockId;

use super::chunks::{ChunkReader, Next, SIGNATURE, kind};
use super::ticks::TickCodec;
use super::{FORMAT_VERSION, MAX_RECORDING_BYTES, Recording, Stored, codec, stored};
use crate::{Captions, MAX_FRAMES, MAX_TICKS};

/// The most whole states in a recording. One that is stored on every tick reaches the limit on bytes sooner.
const MAX_STATES: usize = MAX_TICKS as usize + 1;

impl Recording {
    /// Whether these bytes begin like a recording, and not like text.
    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(&SIGNATURE[..4])
    }

    /// Reads a recording. Of one that was cut short it reads every whole chunk.
    ///
    /// # Errors
    /// If it is damaged, beyond a limit, or no recording. `file` names it in the error.
    pub fn read(file: &str, bytes: &[u8]) -> Result<Self, LoadError> {
        let at = |offset: usize, cause: &str| LoadError::at(file, format_args!("byte {offset}"), cause);
        let headless = || at(bytes.len(), "the recording was cut short before its first tick");
        if let Some(offset) = bytes.iter().zip(SIGNATURE).position(|(&found, wanted)| found != wanted) {
            let cause = match offset {
                0..4 => "this is not a recording: it lacks the signature",
                _ => "the signature is damaged, as happens when a recording is copied as text",
            };
            return Err(at(offset, cause));
        } else if bytes.len() as u64 > MAX_RECORDING_BYTES {
            return Err(LoadError::new(
                file,
                format_args!("a recording has at most {} MiB", MAX_RECORDING_BYTES >> 20),
            ));
        }
        let (format_version, mut chunks) = ChunkReader::new(bytes).ok_or_else(headless)?;
        if !(1..=FORMAT_VERSION).contains(&format_version) {
            let cause =
                format!("it has format version {format_version}, and this release reads up to {FORMAT_VERSION}");
            return Err(at(SIGNATURE.len(), &cause));
        }
        let start = chunks.offset;
        let (rules, origin, opening) = match chunks.next() {
            Next::Chunk(kind::HEADER, payload) => {
                stored::Header::decode(format_version, payload).map_err(|cause| at(start, &cause))?
            }
            Next::Chunk(..) | Next::Damaged => return Err(at(start, "the recording's header is damaged")),
            Next::Short => return Err(headless()),
        };
        let mut reader = Reader {
            codec: TickCodec::new(&opening),
            events: 0,
            recording: Self {
                format_version,
                rules,
                origin,
                opening,
                landblocks: Vec::new(),
                motion_tables: Vec::new(),
                frames: Vec::new(),
                checks: Vec::new(),
                stored: Vec::new(),
                state_bytes: Vec::new(),
                captions: Captions::default(),
                lost_bytes: None,
            },
        };
        loop {
            let start = chunks.offset;
            match chunks.next() {
                Next::Chunk(kind, payload) => {
                    reader.add(kind, payload).map_err(|cause| at(start, &cause))?;
                    if kind == kind::END && chunks.offset < bytes.len() {
                        return Err(at(chunks.offset, "something follows the end of the recording"));
                    } else if kind == kind::END {
                        break;
                    }
                }
                Next::Short => {
                    reader.recording.lost_bytes = Some((bytes.len() - start) as u64);
                    break;
                }
                Next::Damaged => {
                    let cause = format!(
                        "the recording is damaged: a chunk fails its checksum. The bytes before it hold {} sound ticks",
                        reader.recording.ticks()
                    );
                    return Err(at(start, &cause));
                }
            }
        }
        let mut recording = reader.recording;
        recording.stored.sort_by_key(|stored| stored.tick);
        recording.stored.dedup_by_key(|stored| stored.tick);
        if recording.stored_ticks().next() != Some(0) {
            return Err(headless());
        }
        Ok(recording)
    }
}

struct Reader {
    recording: Recording,
    codec: TickCodec,
    events: usize,
}

impl Reader {
    fn add(&mut self, kind: u8, mut payload: &[u8]) -> Result<(), String> {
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
        self.recording.landblocks.push((LandblockId(id), digest));
        if self.recording.landblocks.len() > 1 << 16 {
            return Err("it names more landblocks than a world has".into());
        }
        Ok(())
    }

    fn take_motion_table(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        self.recording.motion_tables.push(codec::decode(bytes)?);
        if self.recording.motion_tables.len() > self.recording.opening.players.len() {
            return Err("it names more MotionTables than it has players".into());
        }
        Ok(())
    }

    fn take_tick(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        let Recording { frames, checks, .. } = &mut self.recording;
        let first = frames.len();
        checks.push(self.codec.decode(bytes, frames).map_err(|cause| format!("tick {}: {cause}", checks.len() + 1))?);
        self.events += frames[first..].iter().map(|frame| frame.events.len()).sum::<usize>();
        if checks.len() > MAX_TICKS as usize || frames.len() + self.events > MAX_FRAMES {
            return Err(format!("it has more than {MAX_TICKS} ticks, or {MAX_FRAMES} frames and events"));
        }
        Ok(())
    }

    fn take_state(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        let (recording, whole) = (&mut self.recording, *bytes);
        let state = stored::decode_state(recording.format_version, bytes, &recording.opening)?;
        if state.tick > recording.ticks() || recording.stored.len() >= MAX_STATES {
            return Err("a stored state does not belong to this run".into());
        }
        let start = recording.state_bytes.len();
        recording.state_bytes.extend(&whole[..whole.len() - bytes.len()]);
        recording.stored.push(Stored {
            tick: state.tick,
            hash: state.hash(),
            bytes: start..recording.state_bytes.len(),
        });
        Ok(())
    }

    fn take_name(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        let (player, name): (u32, String) = codec::decode(bytes)?;
        if player as usize >= self.recording.opening.players.len() {
            return Err(format!("it names player {player}, who is not in it"));
        }
        self.recording.captions.set_name(player, &name);
        Ok(())
    }

    fn take_note(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        let (tick, player, note): (u32, u32, String) = codec::decode(bytes)?;
        if player as usize >= self.recording.inputs(tick).len() {
            return Err(format!("it has a note for player {player} at tick {tick}, but no such input"));
        }
        self.recording.captions.set_note(tick, player, &note);
        Ok(())
    }

    fn end(&self, ticks: u32) -> Result<(), String> {
        match self.recording.ticks() {
            found if found == ticks => Ok(()),
            found => Err(format!("it should have {ticks} ticks, but has {found}")),
        }
    }
}
