//! Records as a file: a header, chains of blocks and a directory.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::path::Path;

use doorstep_formats::DatFile;
use doorstep_sim::{DatWorld, LoadError};

use super::{Bytes, RUBBISH};

const FIRST_BLOCK: u32 = 1024;

/// Writes one file, a record at a time and in any order.
pub struct Writer<W> {
    out: W,
    file: DatFile,
    /// The most entries in a node of the directory, from 2 to 61. Few make it deep.
    pub node_entries: usize,
    /// Records are compressed.
    pub compress: bool,
    /// The blocks of a chain lie in descending order.
    pub backwards: bool,
    end: u32,
    /// By id: flags, id, offset and size.
    entries: BTreeMap<u32, [u32; 4]>,
}

impl<W: Write + Seek> Writer<W> {
    /// Begins a file, with the game's block size.
    pub fn new(mut out: W, file: DatFile) -> io::Result<Self> {
        out.write_all(&[0; FIRST_BLOCK as usize])?;
        let entries = BTreeMap::new();
        Ok(Self { out, file, node_entries: 61, compress: false, backwards: false, end: FIRST_BLOCK, entries })
    }

    /// Adds a record, and gives the offset of its first block.
    pub fn add(&mut self, id: u32, record: &[u8]) -> io::Result<u32> {
        let packed = (self.compress && !record.is_empty()).then(|| {
            Bytes::default().count(record.len()).raw(&miniz_oxide::deflate::compress_to_vec_zlib(record, 1)).done()
        });
        let stored = packed.as_deref().unwrap_or(record);
        let offset = self.chain(stored)?;
        self.entries.insert(id, [u32::from(packed.is_some()) | 3 << 16, id, offset, stored.len() as u32]);
        Ok(offset)
    }

    /// Writes the directory and the header.
    pub fn finish(mut self) -> io::Result<W> {
        let entries: Vec<_> = self.entries.values().copied().collect();
        let root = self.node(&entries)?;
        let (kind, subset) = if self.file == DatFile::Cell { (2, 1) } else { (1, 0) };
        let header = Bytes::starting(&[0x5442, self.block_size(), self.end, kind, subset, 0, 0, 0, root]);
        self.out.seek(SeekFrom::Start(0x140))?;
        self.out.write_all(&header.0)?;
        self.out.flush().map(|()| self.out)
    }

    fn block_size(&self) -> u32 {
        if self.file == DatFile::Cell { 256 } else { 1024 }
    }

    fn chain(&mut self, item: &[u8]) -> io::Result<u32> {
        let (size, start, backwards) = (self.block_size(), self.end, self.backwards);
        let payloads: Vec<_> = item.chunks(size as usize - 4).collect();
        let count = payloads.len() as u32;
        let swap = |number: u32| if backwards { count - 1 - number } else { number };
        let offset = |number: u32| if number < count { start + size * swap(number) } else { 0 };
        for number in (0..count).map(swap) {
            let payload = payloads[number as usize];
            let mut block = Bytes::starting(&[offset(number + 1)]);
            self.out.write_all(&block.raw(payload).rubbish(size as usize - 4 - payload.len()).0)?;
        }
        self.end += size * count;
        Ok(offset(0))
    }

    fn node(&mut self, entries: &[[u32; 4]]) -> io::Result<u32> {
        let (mut children, mut own) = (Vec::new(), Vec::new());
        if entries.len() <= self.node_entries {
            own.extend_from_slice(entries);
            children.push(if self.backwards { RUBBISH } else { 0 });
        } else {
            // A child and the entry after it take this many.
            let mut share = self.node_entries + 1;
            while share * (self.node_entries + 1) <= entries.len() {
                share *= self.node_entries + 1;
            }
            let mut rest = entries;
            while let Some((taken, after)) = rest.split_at_checked(share) {
                children.push(self.node(&taken[..share - 1])?);
                own.push(taken[share - 1]);
                rest = after;
            }
            children.push(self.node(rest)?);
        }
        let mut node = Bytes::starting(&children);
        node.rubbish(4 * (62 - children.len())).count(own.len());
        own.iter().fold(&mut node, |node, entry| node.words(entry).words(&[0, 1])).rubbish(24 * (61 - own.len()));
        self.chain(&node.0)
    }
}

/// The records of both files, by id.
#[derive(Clone, Default)]
pub struct Files {
    /// The records of `client_cell_1.dat`.
    pub cell: BTreeMap<u32, Vec<u8>>,
    /// The records of `client_portal.dat`.
    pub portal: BTreeMap<u32, Vec<u8>>,
}

impl Files {
    /// The bytes of one file, from a writer that `adjust` has set up, and the offset of each record.
    pub fn bytes_with(
        &self,
        file: DatFile,
        adjust: impl FnOnce(&mut Writer<Cursor<Vec<u8>>>),
    ) -> (Vec<u8>, BTreeMap<u32, u32>) {
        let records = if file == DatFile::Cell { &self.cell } else { &self.portal };
        let written = Writer::new(Cursor::default(), file).and_then(|mut writer| {
            adjust(&mut writer);
            let offsets = records.iter().map(|(&id, record)| Ok((id, writer.add(id, record)?)));
            let offsets = offsets.collect::<io::Result<_>>()?;
            Ok((writer.finish()?.into_inner(), offsets))
        });
        written.expect("memory can be written")
    }

    /// The bytes of one file.
    pub fn bytes(&self, file: DatFile) -> Vec<u8> {
        self.bytes_with(file, |_| {}).0
    }

    /// Opens the bytes of a cell file and a portal file, which errors call `cell` and `portal`.
    pub fn open(cell: Vec<u8>, portal: Vec<u8>) -> Result<DatWorld, LoadError> {
        DatWorld::open(("cell", cell), ("portal", portal))
    }

    /// The world that the files make.
    pub fn world(&self) -> DatWorld {
        Self::open(self.bytes(DatFile::Cell), self.bytes(DatFile::Portal)).expect("the writer's containers are sound")
    }

    /// Writes both into a folder.
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        [DatFile::Cell, DatFile::Portal]
            .into_iter()
            .try_for_each(|file| fs::write(folder.join(file.name()), self.bytes(file)))
    }
}
