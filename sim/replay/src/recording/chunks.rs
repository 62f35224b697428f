//! The outer layer of a recording: a signature, then checksummed chunks.
//!
//! A chunk's length has a checksum of its own, so that damage to it is not taken for a file that was cut short. Each
//! chunk's checksum goes on from the last one's, so that none can be dropped, repeated or moved unnoticed.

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

const PREAMBLE_BYTES: usize = SIGNATURE.len() + 2;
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
pub(super) enum Next<'a> {
    /// A sound chunk's kind and payload.
    Chunk(u8, &'a [u8]),
    /// Nothing, or less than a chunk.
    Short,
    /// Something that fails its checksum.
    Damaged,
}

/// Takes chunks apart.
pub(super) struct ChunkReader<'a> {
    bytes: &'a [u8],
    /// Where the next chunk starts.
    pub offset: usize,
    checksum: u32,
}

impl<'a> ChunkReader<'a> {
    /// The format version and the chunks of a file that begins with the signature, if it is long enough to have any.
    pub fn new(bytes: &'a [u8]) -> Option<(u16, Self)> {
        let preamble @ [.., low, high] = bytes.first_chunk::<PREAMBLE_BYTES>()?;
        Some((
            u16::from_le_bytes([*low, *high]),
            Self { bytes, offset: PREAMBLE_BYTES, checksum: continued(0, preamble) },
        ))
    }

    pub fn next(&mut self) -> Next<'a> {
        let rest = &self.bytes[self.offset..];
        let Some(found @ &[kind, a, b, c, d, ..]) = rest.first_chunk::<HEAD_BYTES>() else { return Next::Short };
        let length = u32::from_le_bytes([a, b, c, d]);
        if *found != head(kind, length) {
            return self.failed(HEAD_BYTES);
        }
        if (rest.len() as u64) < u64::from(length) + HEAD_BYTES as u64 + 4 {
            return Next::Short;
        }
        let (chunk, after) = rest.split_at(HEAD_BYTES + length as usize);
        let checksum = continued(self.checksum, chunk);
        if !after.starts_with(&checksum.to_le_bytes()) {
            return self.failed(chunk.len() + 4);
        }
        (self.offset, self.checksum) = (self.offset + chunk.len() + 4, checksum);
        Next::Chunk(kind, &chunk[HEAD_BYTES..])
    }

    /// After a power cut, a file can have its full length but zeros where its last bytes should be. That is so if they
    /// begin within the `length` bytes that failed, and are too many to be part of a checksum.
    fn failed(&self, length: usize) -> Next<'a> {
        let rest = &self.bytes[self.offset..];
        let zeros = rest.iter().rev().take_while(|&&byte| byte == 0).count();
        if zeros > 4 && rest.len() - zeros < length { Next::Short } else { Next::Damaged }
    }
}
