//! Reading files within a limit, and creating them without losing any.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use doorstep_sim::load::decode_text;

/// The largest text file that is read, in bytes.
pub const MAX_TEXT_BYTES: u64 = 256 << 20;

/// The bytes of a file that has at most `limit` of them.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .with_context(|| format!("{}: cannot be read", path.display()))?;
    if bytes.len() as u64 > limit {
        bail!("{}: it is larger than the limit of {} MiB", path.display(), limit >> 20);
    }
    Ok(bytes)
}

/// The text of a file, however it was saved.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode_text(&path.display().to_string(), &read_bytes(path, MAX_TEXT_BYTES)?)?)
}

/// Creates a file and the folders above it. One that exists is replaced only with `force`.
pub fn create(path: &Path, force: bool) -> Result<File> {
    let failed = || format!("{}: cannot be written", path.display());
    path.parent().map_or(Ok(()), fs::create_dir_all).with_context(failed)?;
    // A device or a pipe has nothing to lose.
    let replace = force || fs::metadata(path).is_ok_and(|found| !found.is_file());
    match OpenOptions::new().write(true).create(true).truncate(true).create_new(!replace).open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            bail!("{}: it exists already; choose another name, or pass --force to replace it", path.display())
        }
        opened => opened.with_context(failed),
    }
}
