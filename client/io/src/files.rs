//! Reading files within a limit, and creating them without losing any.

use std::fs::{
    File, OpenOptions, {self},
};
use std::io::{
    Read, Write, {self},
};
use std::path::Path;

use anyhow::{Context, Result, bail};
use doorstep_formats::decode_text;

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
    let failed = || unwritable(path);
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

/// [Creates](create) a file that holds `bytes`.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>, force: bool) -> Result<()> {
    create(path, force)?.write_all(bytes.as_ref()).with_context(|| unwritable(path))
}

/// Writes a picture. Another in the same format can be drawn again, and so is replaced even without `force`.
pub fn write_picture(path: &Path, bytes: &[u8], force: bool) -> Result<()> {
    let mut magic = Vec::new();
    let is_picture = path.is_file()
        && File::open(path).and_then(|file| file.take(4).read_to_end(&mut magic)).is_ok()
        && bytes.starts_with(&magic);
    write(path, bytes, force || is_picture)
}

/// Writes a file unless it is so already. The old one stays whole until the new one is.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let draft = path.with_added_extension("draft");
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&draft, bytes));
    written.and_then(|()| fs::rename(&draft, path)).with_context(|| {
        let _ = fs::remove_file(&draft);
        unwritable(path)
    })
}

/// Fails if writing `output` would replace `input`, which not even `--force` allows.
pub fn ensure_distinct(input: &Path, output: &Path) -> Result<()> {
    if is_same(input, output) {
        bail!("{}: that would replace a file that is needed; choose another name", output.display());
    }
    Ok(())
}

/// Whether both paths lead to one file that exists.
pub fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|real| other.canonicalize().ok() == Some(real))
}

/// Whether the name ends in this extension, in any letter case.
pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn unwritable(path: &Path) -> String {
    format!("{}: cannot be written", path.display())
}
