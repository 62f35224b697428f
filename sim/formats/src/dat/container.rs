//! One DAT file: its header, its chains of blocks and its directory.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use doorstep_physics::stream::LoadError;

use super::Parsed;
use super::cache::Cache;
use super::reader::Reader;
use crate::ByteSource;

const HEADER_SIZE: usize = 400;
const HEADER_FIELDS: usize = 0x140;
const MAGIC: u32 = 0x5442;
/// Where the magic number is in files from before June 2005, which are laid out differently throughout.
const MAGIC_BEFORE_2005: usize = 0x12C;
const BLOCK_SIZES: RangeInclusive<u32> = 16..=1 << 20;
const NODE_SIZE: u32 = 1716;
const NODE_ENTRIES: u32 = 61;
/// The game's directories are four nodes deep.
const MAX_DEPTH: usize = 32;
/// What one writer leaves in the child slots of a leaf.
const UNINITIALISED: u32 = 0xCDCD_CDCD;
/// The largest image record, stored or unpacked.
const MAX_IMAGE_BYTES: u32 = 64 << 20;
/// The largest of any other kind.
const MAX_RECORD_BYTES: u32 = 4 << 20;

/// One of the game's two DAT files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DatFile {
    /// Terrain, buildings and indoor cells.
    Cell,
    /// Models, room shapes and images.
    Portal,
}

impl DatFile {
    /// The name that the game gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cell => "client_cell_1.dat",
            Self::Portal => "client_portal.dat",
        }
    }

    /// The name that the file had before June 2005.
    pub(crate) fn name_before_2005(self) -> &'static str {
        match self {
            Self::Cell => "cell.dat",
            Self::Portal => "portal.dat",
        }
    }

    fn kind(self) -> u32 {
        match self {
            Self::Cell => 2,
            Self::Portal => 1,
        }
    }
}

/// Where a record is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub id: u32,
    pub size: u32,
    offset: u32,
    compressed: bool,
}

/// A part of the directory that cannot be read, and the ids that it may have held.
pub(super) struct Gap {
    pub ids: RangeInclusive<u32>,
    pub offset: u32,
    pub cause: String,
}

struct Node {
    entries: Vec<Entry>,
    /// None, or one more than there are entries.
    children: Vec<u32>,
}

pub(super) struct Container {
    pub name: String,
    file: DatFile,
    bytes: Box<dyn ByteSource>,
    stated_size: u32,
    block_size: u32,
    root: u32,
    nodes: Cache<Parsed<Arc<Node>>>,
}

impl Container {
    /// Reads the header, and makes sure that the root of the directory can be read.
    pub fn open(file: DatFile, name: String, bytes: Box<dyn ByteSource>) -> Result<Self, LoadError> {
        if bytes.size() < HEADER_SIZE as u64 {
            let cause = format!("it is cut short: it has {} bytes, and a DAT header takes {HEADER_SIZE}", bytes.size());
            return Err(LoadError::new(name, cause));
        }
        let mut header = [0; HEADER_SIZE];
        bytes
            .read_at(0, &mut header)
            .map_err(|error| LoadError::new(&name, format_args!("cannot be read: {error}")))?;
        let (words, _) = header[HEADER_FIELDS..].as_chunks();
        let [magic, block_size, stated_size, kind, .., root]: [u32; 9] =
            std::array::from_fn(|index| u32::from_le_bytes(words[index]));
        let refuse =
            |word: usize, cause: String| Err(LoadError::at(&name, format!("byte {}", HEADER_FIELDS + 4 * word), cause));
        if magic != MAGIC && header[MAGIC_BEFORE_2005..].starts_with(&MAGIC.to_le_bytes()) {
            let cause =
                "it is of the format before June 2005, which Doorstep does not read; use a later client's files";
            return Err(LoadError::new(&name, cause));
        }
        if magic != MAGIC {
            return refuse(0, format!("this is no DAT file: its magic number is 0x{magic:08X}, not 0x{MAGIC:08X}"));
        }
        if !BLOCK_SIZES.contains(&block_size) {
            let (least, most) = BLOCK_SIZES.into_inner();
            return refuse(1, format!("its block size is {block_size}, and must be from {least} to {most}"));
        }
        if kind != file.kind() {
            return refuse(
                3,
                format!("it is a DAT file of kind {kind}, and {} is of kind {}", file.name(), file.kind()),
            );
        }
        let container = Self { name, file, bytes, stated_size, block_size, root, nodes: Cache::new(1 << 20) };
        match container.node(root) {
            Ok(_) => Ok(container),
            Err(cause) => Err(container.gap_error(&Gap { ids: 0..=u32::MAX, offset: root, cause })),
        }
    }

    /// Says that something is wrong with a record.
    pub fn error(&self, id: u32, cause: impl std::fmt::Display) -> LoadError {
        LoadError::at(&self.name, format_args!("record 0x{id:08X}"), cause)
    }

    pub fn gap_error(&self, gap: &Gap) -> LoadError {
        LoadError::at(&self.name, format_args!("directory node at byte {}", gap.offset), &gap.cause)
    }

    pub fn size(&self) -> u64 {
        self.bytes.size()
    }

    /// Says so, if the file is shorter than its header states.
    pub fn shortfall(&self) -> Option<String> {
        let (size, stated) = (self.bytes.size(), self.stated_size);
        (size < u64::from(stated)).then(|| format!("the file is cut short, to {size} of its {stated} bytes"))
    }

    /// Visits the entries with the given ids in ascending order, and the gaps among them.
    pub fn scan(&self, ids: RangeInclusive<u32>, visit: &mut dyn FnMut(Result<Entry, Gap>)) {
        self.descend(self.root, 0..=u32::MAX, &ids, &mut Vec::new(), visit);
    }

    /// The entry of a record, if there is one.
    pub fn find(&self, id: u32) -> Result<Option<Entry>, LoadError> {
        let mut found = Ok(None);
        self.scan(id..=id, &mut |entry| found = entry.map(Some));
        found.map_err(|Gap { offset, cause, .. }| {
            self.error(id, format_args!("the directory node at byte {offset} cannot be read: {cause}"))
        })
    }

    /// Looks a record up, reads it and parses it.
    pub fn load<T>(&self, id: u32, parse: impl FnOnce(u32, &[u8]) -> Parsed<T>) -> Result<T, LoadError> {
        self.parse(&self.find(id)?.ok_or_else(|| self.error(id, "it is missing from the file"))?, parse)
    }

    /// [`load`](Self::load), in the form that a [`Cache`] takes.
    pub fn load_weighed<T>(&self, id: u32, parse: impl FnOnce(&[u8]) -> Parsed<T>) -> (Result<T, LoadError>, usize) {
        let mut size = 0;
        let parsed = self.load(id, |_, bytes| {
            size = bytes.len();
            parse(bytes)
        });
        (parsed, size)
    }

    /// Reads a record and parses it.
    pub fn parse<T>(&self, entry: &Entry, parse: impl FnOnce(u32, &[u8]) -> Parsed<T>) -> Result<T, LoadError> {
        self.read(entry).and_then(|bytes| parse(entry.id, &bytes)).map_err(|cause| self.error(entry.id, cause))
    }

    fn read(&self, entry: &Entry) -> Parsed<Vec<u8>> {
        let is_image = self.file == DatFile::Portal && matches!(entry.id >> 24, 6 | 7);
        let limit = if is_image { MAX_IMAGE_BYTES } else { MAX_RECORD_BYTES };
        let allowed = |size: u32| {
            let cause = || format!("it claims {size} bytes, and the limit is {} MiB", limit >> 20);
            (size <= limit).then_some(size).ok_or_else(cause)
        };
        let stored = self.chain(entry.offset, allowed(entry.size)?)?;
        if !entry.compressed {
            return Ok(stored);
        }
        let size = allowed(Reader::new(&stored).u32()?)? as usize;
        miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&stored[4..], size)
            .ok()
            .filter(|unpacked| unpacked.len() == size)
            .ok_or_else(|| format!("it is compressed, and does not unpack to the {size} bytes that it claims"))
    }

    /// The first `size` bytes along the chain that begins at `offset`.
    fn chain(&self, mut offset: u32, size: u32) -> Parsed<Vec<u8>> {
        let (size, mut seen) = (size as usize, BTreeSet::new());
        let (mut gathered, mut block) = (Vec::with_capacity(size.min(1 << 16)), Vec::new());
        while gathered.len() < size {
            block.resize((self.block_size as usize).min(4 + size - gathered.len()), 0);
            if offset == 0 {
                return Err(format!("its chain of blocks ends after {} of {size} bytes", gathered.len()));
            }
            if (offset as usize) < HEADER_SIZE {
                return Err(format!("its block at byte {offset} lies within the header"));
            }
            if u64::from(offset) + block.len() as u64 > self.bytes.size() {
                let why = self.shortfall().unwrap_or_else(|| format!("the file has {} bytes", self.bytes.size()));
                return Err(format!("its block at byte {offset} lies beyond the end: {why}"));
            }
            if !seen.insert(offset) {
                return Err(format!("its chain of blocks loops back to byte {offset}"));
            }
            self.bytes
                .read_at(offset.into(), &mut block)
                .map_err(|error| format!("its block at byte {offset} cannot be read: {error}"))?;
            offset = Reader::new(&block).u32()?;
            gathered.extend_from_slice(&block[4..]);
        }
        Ok(gathered)
    }

    /// A node may hold only the ids that its parent leaves for it, so none with an entry is accepted twice, and a scan
    /// takes time in proportion to the file however its nodes are linked.
    fn descend(
        &self,
        offset: u32,
        held: RangeInclusive<u32>,
        wanted: &RangeInclusive<u32>,
        above: &mut Vec<u32>,
        visit: &mut dyn FnMut(Result<Entry, Gap>),
    ) {
        if held.start().max(wanted.start()) > held.end().min(wanted.end()) {
            return;
        }
        let checked = self.node(offset).and_then(|node| {
            let ends = [node.entries.first(), node.entries.last()];
            if above.contains(&offset) {
                Err("the directory loops: this node is its own descendant".into())
            } else if above.len() >= MAX_DEPTH {
                Err(format!("the directory is more than {MAX_DEPTH} nodes deep"))
            } else if let Some(stray) = ends.into_iter().flatten().find(|entry| !held.contains(&entry.id)) {
                Err(format!("it lists record 0x{:08X}, which belongs elsewhere in the directory", stray.id))
            } else {
                Ok(node)
            }
        });
        let node = match checked {
            Ok(node) => node,
            Err(cause) => return visit(Err(Gap { ids: held, offset, cause })),
        };
        above.push(offset);
        let first = node.entries.partition_point(|entry| entry.id < *wanted.start());
        for index in first..=node.entries.len() {
            let (before, entry) = (node.entries[..index].last(), node.entries.get(index));
            let least = before.map_or(Some(*held.start()), |before| before.id.checked_add(1));
            let most = entry.map_or(Some(*held.end()), |entry| entry.id.checked_sub(1));
            if let (Some(&child), Some(least), Some(most)) = (node.children.get(index), least, most) {
                self.descend(child, least..=most, wanted, above, visit);
            }
            match entry {
                Some(entry) if wanted.contains(&entry.id) => visit(Ok(*entry)),
                _ => break,
            }
        }
        above.pop();
    }

    fn node(&self, offset: u32) -> Parsed<Arc<Node>> {
        self.nodes.trim(|_| false);
        self.nodes.get(offset, || {
            (self.chain(offset, NODE_SIZE).and_then(|bytes| Node::parse(&bytes)).map(Arc::new), NODE_SIZE as usize)
        })
    }
}

impl Node {
    fn parse(bytes: &[u8]) -> Parsed<Self> {
        let mut reader = Reader::new(bytes);
        let mut children = reader.many("children", NODE_ENTRIES + 1, 4, Reader::u32)?;
        let count = reader.u32()?;
        if count > NODE_ENTRIES {
            return Err(format!("it counts {count} entries, and a node holds at most {NODE_ENTRIES}"));
        }
        let entries = reader.many("entries", count, 24, |reader| {
            let [flags, id, offset, size] = [reader.u32()?, reader.u32()?, reader.u32()?, reader.u32()?];
            reader.skip(8).map(|()| Entry { id, size, offset, compressed: flags & 1 != 0 })
        })?;
        if !entries.is_sorted_by(|a, b| a.id < b.id) {
            return Err("its entries are out of order".into());
        }
        children.truncate(if matches!(children[0], 0 | UNINITIALISED) { 0 } else { entries.len() + 1 });
        Ok(Self { entries, children })
    }
}
