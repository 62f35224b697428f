//! Finds the files inside gzip, zip and 7z files, which is how captures are passed around.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};

use anyhow::{Context, Result, bail, ensure};
use doorstep_io::output::printable;
use flate2::read::MultiGzDecoder;
use sevenz_rust2::{ArchiveReader, Password};
use zip::ZipArchive;

/// Archives are unpacked to this depth, one inside the other.
const MAX_DEPTH: u32 = 3;
/// The largest zip or 7z file that comes from a pipe or from another archive, and so has to be copied, in bytes.
const MAX_COPIED_BYTES: u64 = 4 << 30;
/// The most memory that unpacking a 7z file may take, in KiB.
const MAX_7Z_MEMORY_KIB: usize = 2 << 20;
/// This many bytes tell the kind of a file.
const SIGNATURE_BYTES: u64 = 6;

/// The kinds of file that hold others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    Gzip,
    Zip,
    SevenZip,
    Rar,
}

impl Packing {
    /// The packing of a file which begins with `head`, if it is packed.
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [b'7', b'z', 0xBC, 0xAF, ..] => Some(Self::SevenZip),
            [b'R', b'a', b'r', b'!', ..] => Some(Self::Rar),
            _ => None,
        }
    }
}

/// Is given the path of a file inside the archive, and its bytes or why they cannot be had. The path is empty for a
/// file that is in no zip or 7z file.
pub type Visitor<'a> = dyn FnMut(&str, Result<&mut dyn Read>) + 'a;

/// Shows `visit` every plain file in `source`, or `source` itself if it is not packed. `file` is the same bytes, if they
/// are a file that can be read in any order.
pub fn unpack(source: &mut dyn Read, file: Option<File>, visit: &mut Visitor<'_>) -> Result<()> {
    unpack_within("", source, file, 0, visit)
}

fn unpack_within(
    path: &str,
    source: &mut dyn Read,
    file: Option<File>,
    depth: u32,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let mut head = Vec::new();
    source.take(SIGNATURE_BYTES).read_to_end(&mut head).context("it cannot be read")?;
    let mut whole = head.chain(source);
    let Some(packing) = Packing::of(&head) else {
        visit(path, Ok(&mut whole));
        return Ok(());
    };
    ensure!(depth < MAX_DEPTH, "it is packed more than {MAX_DEPTH} times over");
    let mut member = |name: &str, source: Result<&mut dyn Read>| {
        let path = if path.is_empty() { printable(name) } else { format!("{path}/{}", printable(name)) };
        if let Err(error) = source.and_then(|source| unpack_within(&path, source, None, depth + 1, visit)) {
            visit(&path, Err(error));
        }
    };
    match packing {
        Packing::Gzip => unpack_within(path, &mut MultiGzDecoder::new(whole), None, depth + 1, visit),
        Packing::Zip => {
            let mut archive = ZipArchive::new(seekable(&mut whole, file)?).context("it is a damaged zip file")?;
            for index in 0..archive.len() {
                let name =
                    archive.by_index_raw(index).ok().map(|it| String::from_utf8_lossy(it.name_raw()).into_owned());
                let name = name.unwrap_or_else(|| format!("file {index}"));
                match archive.by_index(index) {
                    Ok(entry) if entry.is_dir() => {}
                    Ok(mut entry) => member(&name, Ok(&mut entry)),
                    Err(error) => member(&name, Err(error).context("it cannot be unpacked")),
                }
            }
            Ok(())
        }
        Packing::SevenZip => {
            let source = seekable(&mut whole, file)?;
            let unpacked = ArchiveReader::new_with_memory_limit(source, Password::empty(), MAX_7Z_MEMORY_KIB).and_then(
                |mut archive| {
                    archive.for_each_entries(|entry, source| {
                        if !entry.is_directory() {
                            member(entry.name(), Ok(source));
                        }
                        Ok(true)
                    })
                },
            );
            unpacked.context("it is a 7z file that is damaged, has a password, or is packed in a rare way")
        }
        Packing::Rar => bail!("it is a RAR file; unpack it first"),
    }
}

/// `file` from its start, or else a copy of `source` in a temporary file that has no name.
fn seekable(source: &mut dyn Read, file: Option<File>) -> Result<BufReader<File>> {
    let mut file = match file {
        Some(file) => file,
        None => {
            let mut copy = tempfile::tempfile().context("no temporary file can be made for it")?;
            let length = io::copy(&mut source.take(MAX_COPIED_BYTES + 1), &mut copy).context("it cannot be copied")?;
            ensure!(length <= MAX_COPIED_BYTES, "it is over {} GiB; give it as a file", MAX_COPIED_BYTES >> 30);
            copy
        }
    };
    file.rewind()?;
    Ok(BufReader::new(file))
}
