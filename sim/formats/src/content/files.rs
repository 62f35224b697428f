//! Finds the SQL in files, folders and zip files.

#![expect(clippy::disallowed_types, reason = "the opener reads the files of server content here")]

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use doorstep_physics::stream::LoadError;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::{Content, ContentReader};
use crate::{OpenError, Opener};

/// The largest file of SQL, in bytes. A release of the whole world has about 600 MB.
const MAX_FILE_BYTES: u64 = 1 << 30;
/// The most SQL in one zip file, in bytes.
const MAX_ZIP_BYTES: u64 = 4 << 30;
/// The most files of SQL under one path. The stock world and its patches are 113,000.
const MAX_FILES: usize = 1_000_000;

/// The paths of some server content. Each is a file of SQL, a zip file or a folder.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ContentPaths {
    /// The stock world, which is run first.
    pub stock: Vec<String>,
    /// The author's own work.
    pub own: Vec<String>,
}

impl ContentPaths {
    /// Whether there is no path at all.
    pub fn is_empty(&self) -> bool {
        self.stock.is_empty() && self.own.is_empty()
    }

    /// Every path, in the order in which they are run.
    pub fn iter(&self) -> impl Iterator<Item = &String> {
        self.stock.iter().chain(&self.own)
    }

    /// A copy of the paths, each as `change` gives it.
    #[must_use]
    pub fn map(&self, change: impl Fn(&str) -> String) -> Self {
        let all = |paths: &[String]| paths.iter().map(|path| change(path)).collect();
        Self { stock: all(&self.stock), own: all(&self.own) }
    }
}

impl Opener {
    /// Runs the SQL at `paths`. What MySQL would refuse is no error here, but among the content's problems.
    ///
    /// # Errors
    /// If a path cannot be read, has no SQL, or is beyond the limits.
    pub fn read_content(&self, paths: &ContentPaths) -> Result<Content, OpenError> {
        let mut reader = ContentReader::default();
        paths.stock.iter().try_for_each(|path| self.run_path(&mut reader, Path::new(path)))?;
        if !paths.stock.is_empty() {
            reader.end_stock();
        }
        paths.own.iter().try_for_each(|path| self.run_path(&mut reader, Path::new(path)))?;
        Ok(reader.finish())
    }

    fn run_path(&self, reader: &mut ContentReader, path: &Path) -> Result<(), OpenError> {
        let open = |path: &Path| (self.open_file)(path).map_err(|cause| cannot_read(path.display(), cause));
        let mut run_file = |path: &Path| {
            let (name, file) = (path.display().to_string(), open(path)?);
            let size = file.metadata().map_or(0, |found| found.len());
            read(&name, file, size).map(|bytes| reader.run(&name, &bytes))
        };
        if has_extension(path, "zip") && !path.is_dir() {
            return run_zip(reader, path, open(path)?);
        } else if !path.is_dir() {
            return run_file(path);
        }
        let mut files = Vec::new();
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry = entry.map_err(|cause| cannot_read(path.display(), cause))?;
            if entry.file_type().is_file() && is_sql(entry.path()) && files.len() <= MAX_FILES {
                files.push(entry.into_path());
            }
        }
        check_count(path, files.len())?;
        files.iter().try_for_each(|file| run_file(file))
    }
}

fn run_zip(reader: &mut ContentReader, path: &Path, file: File) -> Result<(), OpenError> {
    let damaged = |cause| LoadError::new(path.display(), format_args!("cannot be read as a zip file: {cause}"));
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        entries.extend((entry.is_file() && is_sql(Path::new(&name))).then_some((name, index)));
    }
    entries.sort_by(|one, other| one.0.split('/').cmp(other.0.split('/')));
    check_count(path, entries.len())?;
    let mut total = 0;
    for (name, index) in entries {
        let (name, entry) = (format!("{}/{name}", path.display()), archive.by_index(index).map_err(damaged)?);
        let size = entry.size();
        let bytes = read(&name, entry, size)?;
        total += bytes.len() as u64;
        if total > MAX_ZIP_BYTES {
            let cause = format!("it holds more than the limit of {} GiB of SQL", MAX_ZIP_BYTES >> 30);
            return Err(LoadError::new(path.display(), cause).into());
        }
        reader.run(&name, &bytes);
    }
    Ok(())
}

/// The bytes of a file that claims to have `size` of them.
fn read(name: &str, file: impl Read, size: u64) -> Result<Vec<u8>, OpenError> {
    let too_large =
        || LoadError::new(name, format_args!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20));
    let mut bytes = Vec::new();
    if size > MAX_FILE_BYTES {
        return Err(too_large().into());
    }
    let reserved = bytes.try_reserve_exact(size as usize).map_err(io::Error::from);
    reserved
        .and_then(|()| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| cannot_read(name, cause))?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large().into()) } else { Ok(bytes) }
}

fn check_count(path: &Path, count: usize) -> Result<(), LoadError> {
    match count {
        0 => Err(LoadError::new(path.display(), "it holds no .sql file")),
        1..=MAX_FILES => Ok(()),
        _ => {
            Err(LoadError::new(path.display(), format_args!("it holds more than the limit of {MAX_FILES} .sql files")))
        }
    }
}

/// macOS keeps a file's attributes in a binary twin, whose name begins with `._`.
fn is_sql(path: &Path) -> bool {
    has_extension(path, "sql") && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"._"))
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn cannot_read(name: impl std::fmt::Display, cause: impl std::fmt::Display) -> OpenError {
    OpenError::Unreadable(LoadError::new(name, format_args!("cannot be read: {cause}")))
}
