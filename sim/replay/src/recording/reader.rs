//! Reads the ticks of a recording as a stream, so that memory does not grow with its length.

use std::ops::Range;
use std::sync::Arc;

use doorstep_formats::ByteSource;
use doorstep_physics::stream::{LoadError, Simulation};
use doorstep_physics::tick::InputFrame;

use super::Check;
use super::chunks::{Bookmark, ChunkReader, Next, kind};
use super::ticks::TickCodec;
use crate::{Flow, InputSource, RunError, TickInputs};

/// The bytes of a recording that has been found sound, and the places from which its ticks can be decoded.
pub(super) struct TickIndex {
    /// What errors call the recording.
    pub file: String,
    pub bytes: Arc<dyn ByteSource>,
    /// The number of the last tick.
    pub last_tick: u32,
    /// In order of tick. The first is that of tick 0.
    pub entry_points: Vec<EntryPoint>,
}

/// A place between two chunks, with all that is needed to go on decoding there.
#[derive(Clone)]
pub(super) struct EntryPoint {
    /// The last tick before the place.
    pub tick: u32,
    pub bookmark: Bookmark,
    pub codec: TickCodec,
}

/// Gives the inputs of any tick of a recording. Going on to the next tick is quickest.
///
/// As an [`InputSource`] it plays the recording from whatever tick the simulation is at.
pub struct TickReader {
    index: Arc<TickIndex>,
    chunks: ChunkReader,
    codec: TickCodec,
    /// The part of the present chunk's payload that has not been decoded.
    undecoded: Range<usize>,
    /// The tick that the codec has come to.
    tick: u32,
    /// The inputs and the check of that tick, unless the reader has only just gone to an entry point.
    decoded: (TickInputs, Check),
    is_decoded: bool,
}

impl TickReader {
    pub(super) fn new(index: Arc<TickIndex>) -> Self {
        let EntryPoint { tick, bookmark, codec } = index.entry_points[0].clone();
        let chunks = ChunkReader::new(index.bytes.clone(), bookmark);
        Self { index, chunks, codec, undecoded: 0..0, tick, decoded: Default::default(), is_decoded: false }
    }

    /// The commands and frames that led to `tick`. Tick 0 and those after the last have none.
    ///
    /// # Errors
    /// If the file can no longer be read, or has changed since it was opened.
    #[inline]
    pub fn inputs(&mut self, tick: u32) -> Result<Option<&TickInputs>, LoadError> {
        Ok(self.tick(tick)?.map(|(inputs, _)| inputs))
    }

    /// The inputs that led to `tick`, and the check of its state.
    #[inline]
    pub(crate) fn tick(&mut self, tick: u32) -> Result<Option<&(TickInputs, Check)>, LoadError> {
        if !(1..=self.index.last_tick).contains(&tick) {
            return Ok(None);
        }
        if tick != self.tick + 1 && !(tick == self.tick && self.is_decoded) {
            self.go_before(tick);
        }
        while self.tick < tick {
            self.decode_next().map_err(|cause| {
                self.tick = u32::MAX - 1;
                LoadError::new(&self.index.file, cause)
            })?;
        }
        Ok(Some(&self.decoded))
    }

    /// Goes to the last entry point before `tick`, unless the reader is nearer already.
    fn go_before(&mut self, tick: u32) {
        let points = &self.index.entry_points;
        let point = &points[points.partition_point(|point| point.tick < tick) - 1];
        if !(point.tick..tick).contains(&self.tick) {
            self.chunks.go_to(point.bookmark);
            self.codec.clone_from(&point.codec);
            (self.tick, self.undecoded, self.is_decoded) = (point.tick, 0..0, false);
        }
    }

    #[inline]
    fn decode_next(&mut self) -> Result<(), String> {
        while self.undecoded.is_empty() {
            match self.chunks.next().map_err(|error| error.to_string())? {
                Next::Chunk(kind::TICKS) => self.undecoded = 0..self.chunks.payload().len(),
                Next::Chunk(_) => {}
                Next::Short | Next::Damaged => return Err("it has changed since it was opened".into()),
            }
        }
        let mut bytes = &self.chunks.payload()[self.undecoded.clone()];
        self.decoded.1 = self.codec.decode(&mut bytes, &mut self.decoded.0)?;
        self.undecoded.start = self.undecoded.end - bytes.len();
        (self.tick, self.is_decoded) = (self.tick + 1, true);
        Ok(())
    }
}

impl InputSource for TickReader {
    #[inline]
    fn next(&mut self, simulation: &mut Simulation, frames: &mut [InputFrame]) -> Result<Flow, RunError> {
        let Some(recorded) = self.inputs(simulation.state().tick.saturating_add(1))? else { return Ok(Flow::Stop) };
        recorded.apply_commands(simulation)?;
        for (frame, recorded) in frames.iter_mut().zip(&recorded.frames) {
            frame.events.extend_from_slice(&recorded.events);
            *frame = InputFrame { events: std::mem::take(&mut frame.events), ..*recorded };
        }
        Ok(Flow::Continue)
    }
}
