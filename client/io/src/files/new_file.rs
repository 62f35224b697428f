//! Writing a file as a draft beside it, which takes its name once it is whole.
//!
//! The draft of a file always has the same name, and its writer holds a lock on it. That is how a second writer is
//! refused, and how a draft that a killed process left is told from one in use.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::is_input;
use crate::interrupt::{self, Cleanup};

const DRAFT_SUFFIX: &str = ".doorstep-draft";
/// A draft's name has at most this many bytes of its file's, so that it fits wherever that does.
const MAX_STEM_BYTES: usize = 200;

/// Writes a whole file, and makes the folders above it. One that exists is replaced only with `force`.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>, force: bool) -> Result<()> {
    let mut file = NewFile::create(path, force)?;
    file.write_all(bytes.as_ref())?;
    file.finish()
}

/// Brings up to date a file that the command exists to maintain, such as a snapshot, and so may have read.
pub fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let mut file = NewFile::begin(path, Replaces::EvenAnInput)?;
    file.write_all(bytes)?;
    file.finish()
}

/// Fails as [`write`] would, but writes nothing. It is for finding that out before long work.
pub fn check_writable(path: &Path, force: bool) -> Result<()> {
    // Opening a pipe would end its reader's input.
    if is_device(path) { Ok(()) } else { NewFile::create(path, force).map(drop) }
}

/// Makes a folder, and fails unless files can be written in it. It is for finding that out before long work.
pub fn prepare_folder(folder: &Path) -> Result<()> {
    let tried = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)?.write_all(b"\n"));
    tried.with_context(|| format!("{}: it is no folder that can be written", folder.display()))
}

/// Where the bytes so far are of a file that this process is writing: in its draft, or else under its own name.
pub fn path_while_written(path: &Path) -> PathBuf {
    draft_of(&path.canonicalize().unwrap_or_else(|_| path.into()))
        .filter(|draft| draft.is_file())
        .unwrap_or_else(|| path.into())
}

/// A file that is being written. Its errors name it. If it is dropped before [`finish`](Self::finish), nothing changes.
#[derive(Debug)]
pub struct NewFile {
    /// The draft is `None` for a device or a pipe, which has nothing to lose, and once the file has its name. It is
    /// dropped before `file`, whose lock guards it.
    draft: Option<Draft>,
    file: File,
    path: PathBuf,
}

#[derive(Debug)]
struct Draft {
    path: PathBuf,
    /// The file that the draft will become, with links followed so that a link stays a link.
    target: PathBuf,
    replaces: Replaces,
    /// Deletes the draft. It is `None` if the draft is worth keeping even unfinished.
    removal: Option<Cleanup>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Replaces {
    Nothing,
    AllButInputs,
    EvenAnInput,
}

impl NewFile {
    /// Begins a file, and makes the folders above it. One that exists will be replaced only with `force`.
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        Self::begin(path, if force { Replaces::AllButInputs } else { Replaces::Nothing })
    }

    fn begin(path: &Path, replaces: Replaces) -> Result<Self> {
        ensure!(!path.is_dir(), "{}: it is a folder; name a file", path.display());
        if is_device(path) {
            let file = OpenOptions::new().write(true).open(path).map_err(|cause| unwritable(path, &cause))?;
            return Ok(Self { draft: None, file, path: path.into() });
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let draft_path = draft_of(&target).with_context(|| format!("`{}` is no name for a file", path.display()))?;
        ensure!(!is_input(&draft_path), "{}: that is the draft of this file; rename it first", draft_path.display());
        ensure_replaceable(path, replaces)?;
        let file = create_draft(&draft_path).map_err(|cause| unwritable(path, &cause))?;
        let doomed = draft_path.clone();
        let removal = Some(interrupt::cleanup(move || drop(fs::remove_file(doomed))));
        let new = Self { draft: Some(Draft { path: draft_path, target, replaces, removal }), file, path: path.into() };
        // Another writer may have given its draft this name just now, and still be adding to it.
        ensure_replaceable(path, replaces)?;
        if let Ok(old) = fs::metadata(path)
            && !old.permissions().readonly()
        {
            // Some file systems have no permissions to keep.
            let _ = new.file.set_permissions(old.permissions());
        }
        Ok(new)
    }

    /// For a file of which any beginning is useful, such as a recording: what is written from now on outlasts a kill or
    /// an error. It has the file's own name at once, unless an old file has that. Then it stays a draft until it is finished.
    pub fn keep_unfinished(&mut self) -> Result<()> {
        match &mut self.draft {
            Some(draft) if draft.target.exists() => draft.removal.take().into_iter().for_each(Cleanup::cancel),
            _ => self.take_name()?,
        }
        Ok(())
    }

    /// The file, as it was named.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts the file in place of any old one.
    pub fn finish(mut self) -> Result<()> {
        if self.draft.is_some() {
            // Otherwise a power cut could leave neither the old bytes nor the new.
            self.file.sync_all().map_err(|cause| self.failed(&cause))?;
        }
        self.take_name()
    }

    /// Puts the file in place of any old one now, for readers who follow it as it grows.
    pub fn take_name(&mut self) -> Result<()> {
        let Some(draft) = &self.draft else { return Ok(()) };
        // The command may have read the file, or another program made it, since the draft was begun.
        ensure_replaceable(&self.path, draft.replaces)?;
        fs::rename(&draft.path, &draft.target).map_err(|cause| self.failed(&cause))?;
        self.draft.take().and_then(|draft| draft.removal).into_iter().for_each(Cleanup::cancel);
        Ok(())
    }

    fn failed(&self, cause: &io::Error) -> io::Error {
        let error = unwritable(&self.path, cause);
        match &self.draft {
            Some(Draft { path, removal: None, .. }) => {
                io::Error::other(format!("{error}; it is as it was, and what was written is in {}", path.display()))
            }
            _ => error,
        }
    }
}

impl Write for NewFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file
            .write(bytes)
            .map_err(|cause| if cause.kind() == ErrorKind::Interrupted { cause } else { self.failed(&cause) })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn draft_of(target: &Path) -> Option<PathBuf> {
    let name = target.file_name()?.to_string_lossy();
    Some(target.with_file_name(format!("{}{DRAFT_SUFFIX}", &name[..name.floor_char_boundary(MAX_STEM_BYTES)])))
}

fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn ensure_replaceable(path: &Path, replaces: Replaces) -> Result<()> {
    if !path.is_file() {
        Ok(())
    } else if replaces != Replaces::EvenAnInput && is_input(path) {
        bail!("{}: that would replace a file that is needed; choose another name", path.display())
    } else if open_locked(path, false).is_err_and(|error| error.kind() == ErrorKind::ResourceBusy) {
        Err(unwritable(path, &ErrorKind::ResourceBusy.into()).into())
    } else if replaces == Replaces::Nothing {
        bail!("{}: it exists already; choose another name, or pass --force to replace it", path.display())
    } else {
        Ok(())
    }
}

/// Creates and locks an empty draft, in place of one that no process holds.
fn create_draft(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    if path.is_file() {
        let _abandoned = open_locked(path, false)?;
        fs::remove_file(path)?;
    }
    open_locked(path, true).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists if path.is_file() => ErrorKind::ResourceBusy.into(),
        _ => error,
    })
}

/// Opens a file, or creates a `new` one, so that others can read it but not lock it. If another holds it, the error is
/// [`ErrorKind::ResourceBusy`].
#[cfg(unix)]
fn open_locked(path: &Path, new: bool) -> io::Result<File> {
    use std::os::unix::fs::MetadataExt;

    let file = OpenOptions::new().write(true).create_new(new).open(path)?;
    // Some network file systems have no locks, and must be written all the same.
    let is_held = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    // Whoever held it until just now may have renamed or deleted it.
    let opened = file.metadata()?;
    let has_its_name = fs::metadata(path).is_ok_and(|named| (named.dev(), named.ino()) == (opened.dev(), opened.ino()));
    if is_held || !has_its_name { Err(ErrorKind::ResourceBusy.into()) } else { Ok(file) }
}

/// A lock on Windows would keep readers out too, so the file is opened without sharing the right to write it.
#[cfg(windows)]
fn open_locked(path: &Path, new: bool) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_DELETE: u32 = 4;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let opened =
        OpenOptions::new().write(true).create_new(new).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path);
    opened.map_err(|error| match error.raw_os_error() {
        Some(ERROR_SHARING_VIOLATION) => ErrorKind::ResourceBusy.into(),
        _ => error,
    })
}

fn unwritable(path: &Path, cause: &io::Error) -> io::Error {
    io::Error::other(match cause.kind() {
        ErrorKind::ResourceBusy => format!("{}: another program is writing it; choose another name", path.display()),
        _ => format!("{}: cannot be written: {cause}", path.display()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_in(folder: &Path) -> Vec<String> {
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    #[test]
    fn the_old_file_stays_until_the_new_one_is_finished() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        write(&path, "old", false).unwrap();
        NewFile::create(&path, true).unwrap().write_all(b"given up").unwrap();
        assert_eq!((fs::read(&path).unwrap(), names_in(folder.path())), (b"old".into(), vec!["a".into()]));

        let mut file = NewFile::create(&path, true).unwrap();
        file.keep_unfinished().unwrap();
        file.write_all(b"cut short").unwrap();
        let draft = path_while_written(&path);
        drop(file);
        assert_eq!([&path, &draft].map(|path| fs::read_to_string(path).unwrap()), ["old", "cut short"]);
        write(&path, "new", true).unwrap();
        assert_eq!((fs::read(&path).unwrap(), names_in(folder.path())), (b"new".into(), vec!["a".into()]));
    }

    #[test]
    fn a_second_writer_is_refused_whether_the_first_has_a_draft_or_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        let is_refused =
            || write(&path, "second", true).is_err_and(|error| error.to_string().contains("is writing it"));
        let mut first = NewFile::create(&path, false).unwrap();
        assert!(is_refused());
        first.keep_unfinished().unwrap();
        first.write_all(b"first").unwrap();
        assert!(is_refused());
        assert_eq!(fs::read(&path).unwrap(), b"first");
    }

    #[test]
    fn a_file_that_is_read_or_made_meanwhile_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        let unforced = NewFile::create(&path, false).unwrap();
        fs::write(&path, "theirs").unwrap();
        assert!(unforced.finish().unwrap_err().to_string().contains("exists already"));
        let forced = NewFile::create(&path, true).unwrap();
        super::super::read_text(&path).unwrap();
        assert!(forced.finish().unwrap_err().to_string().contains("a file that is needed"));
        assert_eq!(fs::read(&path).unwrap(), b"theirs");
    }
}
