//! Writes a recording as the run goes.

use std::collections::BTreeSet;
use std::io::{self, Write};

use doorstep_formats::WorldOrigin;
use doorstep_physics::stream::Simulation;
use doorstep_physics::tick::{InputEvent, State};
use doorstep_physics::world::Objects;

use super::check::Checker;
use super::chunks::{ChunkWriter, kind};
use super::ticks::TickCodec;
use super::{FORMAT_VERSION, MAX_RECORDING_BYTES, codec, stored, stored_objects};
use crate::{
    Captions, Driver, Flow, MAX_COMMANDS, MAX_EVENTS, MAX_PLAYERS, MAX_TICKS, Observer, Opening, RunError, Tick,
};

/// Ticks go out this many at a time, so a kill or a full disk loses less than a second.
const CHUNK_TICKS: u32 = 25;
/// A whole state is stored this often.
const KEYFRAME_TICKS: u32 = 300;
/// Whole states are stored for this many ticks up to a mark, since people press the key after the fact.
const TICKS_BEFORE_MARK: u32 = 90;
/// With more moving objects than this, the states before a mark would take too much memory, and are not kept.
const MAX_MOVING_BEFORE_MARK: usize = 500;
/// Whole states are stored for this many ticks after a mark.
const TICKS_AFTER_MARK: u32 = 30;

/// An observer that writes a recording. Without [`finish`](Self::finish) the recording reads as cut short.
///
/// After an error it writes nothing more, so what it wrote before stays sound.
pub struct Recorder<W: Write> {
    out: W,
    opening: Opening,
    /// The resting objects of the state that was stored last. The next stores only how its own differ.
    resting: Objects,
    chunks: ChunkWriter,
    codec: TickCodec,
    checker: Checker,
    /// The payloads of the next chunks.
    landblocks: Vec<u8>,
    ticks: Vec<u8>,
    states: Vec<u8>,
    /// The latest states, at their tick modulo the length, each with whether it has been stored. Of a large crowd only
    /// the last is kept, at 0.
    recent: Vec<(State, bool)>,
    tick: u32,
    /// Every state up to this tick is stored.
    store_until: u32,
    landblocks_noted: usize,
    bytes_written: u64,
    failed: bool,
}

impl<W: Write> Recorder<W> {
    /// Begins the recording of a run that is at tick 0. `out` needs no buffer.
    ///
    /// # Errors
    /// If `out` cannot be written, the run has had a tick or a command, or it has too many players.
    pub fn new(out: W, origin: &WorldOrigin, driver: &Driver) -> io::Result<Self> {
        let state = driver.state();
        if state.tick != 0 || state.players.len() > MAX_PLAYERS {
            return Err(io::Error::other(format!("a recording begins at tick 0, with at most {MAX_PLAYERS} players")));
        } else if driver.simulation().has_commands() {
            return Err(io::Error::other("a recording must begin before the first command"));
        }
        let (mut chunks, mut header) = (ChunkWriter::of_format(FORMAT_VERSION), Vec::new());
        stored::Header::encode(driver.rules(), origin, driver.opening(), &mut header);
        chunks.take(kind::HEADER, &mut header);
        chunks.take(kind::MOTION_TABLES, &mut motion_table_digests(driver)?);
        let mut recent = vec![(state.clone(), false)];
        recent.resize(TICKS_BEFORE_MARK as usize, (State::default(), true));
        let mut recorder = Self {
            out,
            opening: driver.opening().clone(),
            resting: driver.opening().objects.clone(),
            chunks,
            codec: TickCodec::new(FORMAT_VERSION, driver.opening()),
            checker: Checker::starting_at(state),
            landblocks: Vec::new(),
            ticks: Vec::new(),
            states: Vec::new(),
            recent,
            tick: 0,
            store_until: 0,
            landblocks_noted: 0,
            bytes_written: 0,
            failed: false,
        };
        recorder.note_landblocks(driver.simulation());
        recorder.store(0);
        recorder.flush()?;
        Ok(recorder)
    }

    /// Stores the whole state of every tick from now on.
    pub fn store_every_state(&mut self) {
        self.store_until = u32::MAX;
    }

    /// Stores the whole states of the last three seconds and of the next one, as a mark does. It is for a desync.
    pub fn store_states_around_now(&mut self) {
        ((self.tick + 1).saturating_sub(TICKS_BEFORE_MARK)..=self.tick).for_each(|tick| self.store(tick));
        self.store_until = self.store_until.max(self.tick + TICKS_AFTER_MARK);
    }

    /// Adds these names, and the notes of the ticks so far. They go out with the next ticks, or at a [`flush`](Self::flush).
    pub fn add_captions(&mut self, captions: &Captions) {
        let players = self.recent[0].0.players.len() as u32;
        self.frame_chunks();
        let mut payload = Vec::new();
        captions.names.range(..players).for_each(|name| codec::encode(&name, &mut payload));
        self.chunks.take(kind::NAMES, &mut payload);
        for (&(tick, player), note) in &captions.notes {
            if (1..=self.tick).contains(&tick) && player < players {
                codec::encode(&(tick, player, note), &mut payload);
            }
        }
        self.chunks.take(kind::NOTES, &mut payload);
    }

    /// Writes out the ticks that are still waiting, as before a pause.
    ///
    /// # Errors
    /// If they cannot be written.
    pub fn flush(&mut self) -> io::Result<()> {
        self.frame_chunks();
        self.write()
    }

    /// Writes out what is waiting, and gives the bytes that make a finished recording of a copy of all that is written.
    ///
    /// # Errors
    /// As for [`flush`](Self::flush).
    pub fn ending_of_a_copy(&mut self) -> io::Result<Vec<u8>> {
        self.store(self.tick);
        self.flush()?;
        let mut chunks = self.chunks.clone();
        chunks.take(kind::END, &mut self.end());
        Ok(chunks.bytes)
    }

    /// Ends the recording with the last state, and gives the writer back.
    ///
    /// # Errors
    /// If that cannot be written.
    pub fn finish(mut self) -> io::Result<W> {
        self.store(self.tick);
        self.frame_chunks();
        self.chunks.take(kind::END, &mut self.end());
        self.write()?;
        Ok(self.out)
    }

    /// The payload of the last chunk.
    fn end(&self) -> Vec<u8> {
        let mut payload = Vec::new();
        codec::encode(&self.tick, &mut payload);
        payload
    }

    fn record(&mut self, tick: &Tick<'_>) -> io::Result<()> {
        let state = tick.state();
        let events = || tick.inputs.iter().map(|frame| &frame.events);
        if state.tick != self.tick + 1 {
            return Err(io::Error::other(format!("tick {} cannot be recorded after tick {}", state.tick, self.tick)));
        } else if state.tick > MAX_TICKS {
            return Err(io::Error::other(format!("a recording has at most {MAX_TICKS} ticks")));
        } else if events().any(|events| events.len() > MAX_EVENTS) {
            return Err(io::Error::other(format!("an input frame has at most {MAX_EVENTS} events")));
        } else if tick.commands.len() > MAX_COMMANDS {
            return Err(io::Error::other(format!("at most {MAX_COMMANDS} commands can come before one tick")));
        }
        self.tick = state.tick;
        self.note_landblocks(tick.simulation);
        self.codec.encode(tick.commands, tick.inputs, self.checker.check(tick, &state.hash()), &mut self.ticks);
        let is_crowded = state.objects.moving().len() > MAX_MOVING_BEFORE_MARK;
        let (slot, stored) = &mut self.recent[if is_crowded { 0 } else { (self.tick % TICKS_BEFORE_MARK) as usize }];
        slot.clone_from(state);
        *stored = false;
        if events().any(|events| events.contains(&InputEvent::Mark)) {
            self.store_states_around_now();
        } else if self.tick <= self.store_until || self.tick.is_multiple_of(KEYFRAME_TICKS) {
            self.store(self.tick);
        }
        if self.tick.is_multiple_of(CHUNK_TICKS) { self.flush() } else { Ok(()) }
    }

    fn note_landblocks(&mut self, simulation: &Simulation) {
        for &(id, digest) in simulation.streamer().used().iter().skip(self.landblocks_noted) {
            codec::encode(&(id.0, digest), &mut self.landblocks);
            self.landblocks_noted += 1;
        }
    }

    fn store(&mut self, tick: u32) {
        let usual = (tick % TICKS_BEFORE_MARK) as usize;
        let slot = if self.recent[usual].0.tick == tick { usual } else { 0 };
        let (state, stored) = &mut self.recent[slot];
        if state.tick == tick && !std::mem::replace(stored, true) {
            stored_objects::encode_resting(&self.resting, &state.objects, &mut self.states);
            self.resting.copy_resting_from(&state.objects);
            stored::encode_state(state, self.opening.players.iter().map(|entrant| &entrant.spec), &mut self.states);
        }
    }

    /// Landblocks go first, so that no tick survives a cut without the world that it needs.
    fn frame_chunks(&mut self) {
        self.chunks.take(kind::LANDBLOCKS, &mut self.landblocks);
        self.chunks.take(kind::TICKS, &mut self.ticks);
        self.chunks.take(kind::STATES, &mut self.states);
    }

    fn write(&mut self) -> io::Result<()> {
        self.bytes_written += self.chunks.bytes.len() as u64;
        let written = if self.failed {
            Err(io::Error::other("the recording ended at an earlier error"))
        } else if self.bytes_written > MAX_RECORDING_BYTES {
            Err(io::Error::other(format!("a recording has at most {} GiB", MAX_RECORDING_BYTES >> 30)))
        } else {
            self.out.write_all(&self.chunks.bytes).and_then(|()| self.out.flush())
        };
        self.chunks.bytes.clear();
        self.failed = written.is_err();
        written
    }
}

/// The id and the digest of each MotionTable that a body moves by.
fn motion_table_digests(driver: &Driver) -> io::Result<Vec<u8>> {
    let ids: BTreeSet<_> = driver.state().players.iter().filter_map(|player| player.spec.gait.motion_table()).collect();
    let mut bytes = Vec::new();
    for id in ids {
        let table = driver.simulation().streamer().source().motion_table(id).map_err(io::Error::other)?;
        codec::encode(&(id, table.digest()), &mut bytes);
    }
    Ok(bytes)
}

impl<W: Write> Observer for Recorder<W> {
    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.record(tick)?;
        Ok(Flow::Continue)
    }
}
