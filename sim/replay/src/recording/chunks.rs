//! The outer layer of a recording: a signature, then checksummed chunks.
//!
//! A chunk's length has a checksum of its own, so that damage to it is not taken for a file that was cut short. Each
//! chunk's checksum goes on from the last one's, so that none can be dropped, repeated or moved unnoticed.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use doorstep_formats::ByteSource;

/// As in PNG, these bytes do not survive being treated as text.
pub(super) const SIGNATURE: [u8; 8] = *b"\x89REC\r\n\x1a\n";

/// The kinds of chunk.
pub(super) mod kind {
    pub const HEADER: u8 = 1;
    pub const LANDBLOCKS: u8 = 2;
    pub const TICKS: u8 = 3;
    pub const STATES: u8 = 4;
    pub const END: u8 = 5;
    pub const MOTION_TABLES: u8 = 6;
    /// A reader skips the kinds from here on that it does not know.
    pub const FIRST_OPTIONAL: u8 = 128;
    pub const NAMES: u8 = 128;
    pub const NOTES: u8 = 129;
}

/// A file is read this many bytes at a time, or a chunk at a time where chunks are longer.
const WINDOW_BYTES: u64 = 64 << 10;
/// The signature and the format version.
pub(super) const PREAMBLE_BYTES: usize = SIGNATURE.len() + 2;
const HEAD_BYTES: usize = 7;

fn continued(checksum: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(checksum);
    hasher.update(bytes);
    hasher.finalize()
}

fn head(kind: u8, length: u32) -> [u8; HEAD_BYTES] {
    let [a, b, c, d] = length.to_le_bytes();
    let [low, high, ..] = continued(0, &[kind, a, b, c, d]).to_le_bytes();
    [kind, a, b, c, d, low, high]
}

/// Frames chunks.
#[derive(Clone)]
pub(super) struct ChunkWriter {
    /// What has been framed and not yet taken away.
    pub bytes: Vec<u8>,
    checksum: u32,
}

impl ChunkWriter {
    pub fn of_format(version: u16) -> Self {
        let bytes = [&SIGNATURE[..], &version.to_le_bytes()].concat();
        Self { checksum: continued(0, &bytes), bytes }
    }

    /// Adds a chunk unless `payload` is empty, and empties that.
    pub fn take(&mut self, kind: u8, payload: &mut Vec<u8>) {
        if !payload.is_empty() {
            let start = self.bytes.len();
            self.bytes.extend(head(kind, payload.len() as u32));
            self.bytes.append(payload);
            self.checksum = continued(self.checksum, &self.bytes[start..]);
            self.bytes.extend(self.checksum.to_le_bytes());
        }
    }
}

/// What comes next in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    /// A sound chunk of this kind.
    Chunk(u8),
    /// Nothing, or less than a chunk.
    Short,
    /// Something that fails its checksum.
    Damaged,
}

/// The start of a chunk, and the checksum of all that comes before it.
#[derive(Clone, Copy)]
pub(super) struct Bookmark {
    pub offset: u64,
    checksum: u32,
}

impl Bookmark {
    /// The start of the first chunk of a file with this signature and version.
    pub fn after(preamble: &[u8; PREAMBLE_BYTES]) -> Self {
        Self { offset: PREAMBLE_BYTES as u64, checksum: continued(0, preamble) }
    }
}

/// Takes chunks apart, reading only a little ahead.
pub(super) struct ChunkReader {
    bytes: Arc<dyn ByteSource>,
    next: Bookmark,
    /// The bytes that were last read from the file, and the offset of the first.
    window: Vec<u8>,
    window_offset: u64,
    /// Where in the window the payload of the last sound chunk is.
    payload: Range<usize>,
}

impl ChunkReader {
    pub fn new(bytes: Arc<dyn ByteSource>, next: Bookmark) -> Self {
        Self { bytes, next, window: Vec::new(), window_offset: 0, payload: 0..0 }
    }

    /// Where the next chunk starts.
    pub fn bookmark(&self) -> Bookmark {
        self.next
    }

    pub fn go_to(&mut self, bookmark: Bookmark) {
        self.next = bookmark;
    }

    /// The payload of the chunk that [`next`](Self::next) has just found.
    #[inline]
    pub fn payload(&self) -> &[u8] {
        &self.window[self.payload.clone()]
    }

    pub fn next(&mut self) -> io::Result<Next> {
        let Some(start) = self.load(HEAD_BYTES as u64)? else { return Ok(Next::Short) };
        let Some(found @ &[kind, a, b, c, d, ..]) = self.window[start..].first_chunk::<HEAD_BYTES>() else {
            return Ok(Next::Short);
        };
        let length = u32::from_le_bytes([a, b, c, d]);
        if *found != head(kind, length) {
            return self.failed(HEAD_BYTES as u64);
        }
        let whole = HEAD_BYTES as u64 + u64::from(length) + 4;
        let Some(start) = self.load(whole)? else { return Ok(Next::Short) };
        let end = start + HEAD_BYTES + length as usize;
        let checksum = continued(self.next.checksum, &self.window[start..end]);
        if !self.window[end..].starts_with(&checksum.to_le_bytes()) {
            return self.failed(whole);
        }
        (self.next, self.payload) = (Bookmark { offset: self.next.offset + whole, checksum }, start + HEAD_BYTES..end);
        Ok(Next::Chunk(kind))
    }

    /// Brings the next `length` bytes into the window and says where they start, unless the file has fewer.
    fn load(&mut self, length: u64) -> io::Result<Option<usize>> {
        let (offset, left) = (self.next.offset, self.bytes.size().saturating_sub(self.next.offset));
        if left < length {
            return Ok(None);
        }
        if offset < self.window_offset || offset + length > self.window_offset + self.window.len() as u64 {
            self.window.resize(usize::try_from(length.max(WINDOW_BYTES).min(left)).map_err(io::Error::other)?, 0);
            self.window_offset = offset;
            self.bytes.read_at(offset, &mut self.window).inspect_err(|_| self.window.clear())?;
        }
        Ok(Some((offset - self.window_offset) as usize))
    }

    /// After a power cut, a file can have its full length but zeros where its last bytes should be. That is so if they
    /// begin within the `length` bytes that failed, and are too many to be part of a checksum.
    fn failed(&self, length: u64) -> io::Result<Next> {
        let size = self.bytes.size();
        let mut offset = (self.next.offset + length - 1).min(size - 5);
        while offset < size {
            let mut block = vec![0; WINDOW_BYTES.min(size - offset) as usize];
            self.bytes.read_at(offset, &mut block)?;
            if block.iter().any(|&byte| byte != 0) {
                return Ok(Next::Damaged);
            }
            offset += block.len() as u64;
        }
        Ok(Next::Short)
    }
}
