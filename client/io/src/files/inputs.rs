//! Reading files, and remembering which were read so that none of them is written over.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use doorstep_sim::load::decode_text;

/// The largest text file that is read, in bytes.
pub const MAX_TEXT_BYTES: u64 = 256 << 20;

/// The canonical path of every input of this process. A hard link needs no entry, since no file is written in place.
static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Makes `path` an input, which this process will not replace. The functions here that read a file do that themselves.
pub fn protect(path: &Path) {
    if let Ok(real) = path.canonicalize() {
        INPUTS.lock().unwrap_or_else(PoisonError::into_inner).insert(real);
    }
}

/// Whether `path` leads to a file that has been read or [protected](protect).
pub fn is_input(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| INPUTS.lock().unwrap_or_else(PoisonError::into_inner).contains(&real))
}

/// Opens an input.
pub fn open(path: &Path) -> Result<File> {
    protect(path);
    File::open(path).with_context(|| unreadable(path))
}

/// The largest script, and the largest recording that is read whole: from a pipe, into a report or as a baseline.
pub const MAX_BYTES_IN_MEMORY: u64 = 512 << 20;

/// The bytes of an input that has at most `limit` of them.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(limit + 1).read_to_end(&mut bytes).with_context(|| unreadable(path))?;
    if bytes.len() as u64 > limit {
        bail!("{}: it is larger than the limit of {} MiB", path.display(), limit >> 20);
    }
    Ok(bytes)
}

/// The text of an input, however it was saved.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode_text(&path.display().to_string(), &read_bytes(path, MAX_TEXT_BYTES)?)?)
}

fn unreadable(path: &Path) -> String {
    format!("{}: cannot be read", path.display())
}
