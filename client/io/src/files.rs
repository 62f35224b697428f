//! Reading files within a limit, and creating them without losing any.

use std::fs::{self, File};
use std::io::{self, Read, Write};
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

/// Fails if `path` is a file that exists, unless `force`. A device or a pipe has nothing to lose.
pub fn ensure_free(path: &Path, force: bool) -> Result<()> {
    if path.is_file() && !force {
        bail!("{}: it exists already; choose another name, or pass --force to replace it", path.display());
    }
    Ok(())
}

/// Creates a file to be written bit by bit, and the folders above it. One that exists is emptied, only with `force`.
pub fn create(path: &Path, force: bool) -> Result<File> {
    ensure_free(path, force)?;
    fs::create_dir_all(folder_of(path)).and_then(|()| File::create(path)).with_context(|| unwritable(path))
}

/// Writes a whole file, and makes the folders above it. One that exists is replaced only with `force`, and stays as it
/// is unless all of the new one can be written.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>, force: bool) -> Result<()> {
    ensure_free(path, force)?;
    let is_device = path.exists() && !path.is_file();
    let written = if is_device { fs::write(path, bytes) } else { write_atomically(path, bytes.as_ref()) };
    written.with_context(|| unwritable(path))
}

/// Writes a draft beside the file, and renames it. A link stays a link, and a file keeps its permissions.
fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    fs::create_dir_all(folder_of(&path))?;
    let mut draft = tempfile::Builder::new().make_in(folder_of(&path), |draft| File::create_new(draft))?;
    draft.as_file_mut().write_all(bytes)?;
    if let Ok(old) = fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Writes a picture. Another in the same format can be drawn again, and so is replaced even without `force`.
pub fn write_picture(path: &Path, bytes: &[u8], force: bool) -> Result<()> {
    write_over_its_kind(path, bytes, 4, force)
}

/// Writes a file. One that starts with the same `signature_length` bytes is replaced even without `force`.
pub fn write_over_its_kind(path: &Path, bytes: &[u8], signature_length: u64, force: bool) -> Result<()> {
    let mut signature = Vec::new();
    let is_same_kind = path.is_file()
        && File::open(path).and_then(|file| file.take(signature_length).read_to_end(&mut signature)).is_ok()
        && bytes.starts_with(&signature);
    write(path, bytes, force || is_same_kind)
}

/// [Writes](write) a file unless it is so already.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { write(path, bytes, true) }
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
