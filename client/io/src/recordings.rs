//! Recordings as files: where they go, and how they find their worlds again.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail};
use doorstep_sim::Rules;
use doorstep_sim::load::{ContentPaths, WorldOrigin};
use doorstep_sim::replay::{Driver, Recorder, Recording};

use crate::files::{self, NewFile};
use crate::worlds::{self, OpenWorld, WorldArgs};
use crate::{interrupt, paths};

/// The most recordings that get a name of their own in one second.
const MAX_FRESH_NAMES: usize = 100;

/// The flags of a command that can record.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct RecordArgs {
    /// Write a recording to this file
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
    /// Store the whole state of every tick in the recording
    #[arg(long)]
    pub full: bool,
}

impl RecordArgs {
    /// Begins the recording that the flags ask for, if any, of a run at tick 0.
    pub fn begin(&self, origin: &WorldOrigin, driver: &Driver) -> Result<Option<Recorder<RecordingFile>>> {
        self.record
            .as_ref()
            .map(|path| RecordingFile::create(path, self.force)?.begin(origin, driver, self.full))
            .transpose()
    }

    /// The file that the flags name, or else a [fresh](RecordingFile::fresh) one.
    pub fn file_or_fresh(&self, stem: &str) -> Result<RecordingFile> {
        self.record.as_ref().map_or_else(|| RecordingFile::fresh(stem), |path| RecordingFile::create(path, self.force))
    }

    /// If there is a recording to finish, an observer that stops the run on Ctrl-C.
    pub fn stop_on_interrupt(&self) -> Option<interrupt::Deferral> {
        self.record.as_ref().map(|_| interrupt::defer())
    }
}

/// A file that a recording is written to. Once it has a header, it is [kept](NewFile::keep_unfinished) whatever happens.
#[derive(Debug)]
pub struct RecordingFile {
    file: NewFile,
    has_header: bool,
}

impl RecordingFile {
    /// Creates the file. One that exists is replaced only with `force`, and only when the recording is [finished](finish).
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        Ok(Self { file: NewFile::create(path, force)?, has_header: false })
    }

    /// Creates a new file such as `play-1798194707.rec` in the user's data folder, or failing that the temporary one.
    pub fn fresh(stem: &str) -> Result<Self> {
        let seconds = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
        let names = (1..=MAX_FRESH_NAMES).map(|attempt| match attempt {
            1 => format!("{stem}-{seconds}.rec"),
            _ => format!("{stem}-{seconds}-{attempt}.rec"),
        });
        let own_folder = paths::data_folder().map(|folder| folder.join("recordings"));
        let mut folders = own_folder.into_iter().chain([std::env::temp_dir()]);
        folders
            .find_map(|folder| names.clone().find_map(|name| Self::create(&folder.join(name), false).ok()))
            .context("neither the data folder nor the temporary one can be written; name a file with --record")
    }

    /// The file's path once it is finished.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Begins the recording of a run at tick 0, with every state if `full`.
    pub fn begin(self, origin: &WorldOrigin, driver: &Driver, full: bool) -> Result<Recorder<Self>> {
        let origin = paths::origin_for_recording(origin, self.path());
        let mut recorder = Recorder::new(self, &origin, driver)?;
        if full {
            recorder.store_every_state();
        }
        Ok(recorder)
    }
}

impl Write for RecordingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    /// A recorder first flushes when it has written its header.
    fn flush(&mut self) -> io::Result<()> {
        if !self.has_header {
            self.file.keep_unfinished().map_err(io::Error::other)?;
            self.has_header = true;
        }
        self.file.flush()
    }
}

/// Ends a recording, and puts it in place of any old file.
pub fn finish(recorder: Recorder<RecordingFile>) -> Result<()> {
    recorder.finish()?.file.finish()
}

/// Keeps every file that may be the world of the recording at `file` from being replaced, such as a copy beside it.
pub fn protect_world(recording: &Recording, file: &Path) {
    world_paths(recording.origin(), file).iter().for_each(|path| files::protect(path));
}

/// What the `world` line of a script at `file` should say, unless the world is a file that is not as it was.
pub fn world_for_script(origin: &WorldOrigin, file: &Path) -> Option<String> {
    let name = origin.name();
    if let WorldOrigin::File { text, .. } = origin.bare()
        && !says_the_same(&worlds::open(Some(name), None).ok()?.origin, text)
    {
        return None;
    }
    Some(if paths::is_reserved(name) { name.into() } else { paths::for_script(Path::new(name), file) })
}

/// What the `content` and `stock` lines of a script at `file` should say.
pub fn content_for_script(origin: &WorldOrigin, file: &Path) -> ContentPaths {
    origin.content().map(|path| paths::for_script(Path::new(path), file))
}

/// The content that the recording at `file` names, with the paths that it has on this machine where it is found.
fn located_content(recording: &Recording, file: &Path) -> ContentPaths {
    let find = |name: &str| Some(paths::search(name, file.parent().unwrap_or(file)).first()?.display().to_string());
    recording.origin().content().map(|name| find(name).unwrap_or_else(|| name.into()))
}

/// The origin that the recording at `file` holds, with the path that the world has on this machine if it is found.
pub fn located(recording: &Recording, file: &Path) -> Option<WorldOrigin> {
    let origin = &recording.origin().with_content(located_content(recording, file));
    if paths::is_reserved(origin.name()) {
        return Some(origin.clone());
    }
    Some(paths::with_name(origin, world_paths(origin, file).first()?.display().to_string()))
}

/// Opens the world that the recording at `file` names, under its rules.
pub fn reopen(recording: &Recording, file: &Path) -> Result<OpenWorld> {
    reopen_with(recording, file, &WorldArgs::default())
}

/// [`reopen`], with the world and the content that `flags` name in place of the recording's own.
pub fn reopen_with(recording: &Recording, file: &Path, flags: &WorldArgs) -> Result<OpenWorld> {
    let content = flags.content_or(located_content(recording, file));
    if let Some(name) = &flags.name {
        return worlds::reopen(&worlds::find(Some(name), None)?.with_content(content), recording.rules());
    }
    let flag = if content.is_empty() { "--world" } else { "--world, --content or --stock" };
    let origin = match (located(recording, file), recording.origin().bare()) {
        (Some(found), _) => found,
        // A world file travels in the recording, and its path matters only for finding its base.
        (None, origin @ WorldOrigin::File { name, .. }) => {
            let path = paths::original(name).unwrap_or_else(|| file.with_file_name(paths::file_name(name)));
            paths::with_name(origin, path.display().to_string())
        }
        (None, origin) => {
            bail!("{}: its world, {origin}, is not found here; say where it is with --world", file.display())
        }
    };
    worlds::reopen(&origin.with_content(content), recording.rules())
        .with_context(|| format!("{}: its world cannot be opened; name it with {flag}", file.display()))
}

/// What has become of the world file that a recording carries a copy of.
pub enum WorldFileNow {
    /// The file has the same text, or the recording's world is no file of the user's.
    Same,
    /// The file cannot be found.
    Gone,
    /// The file has been edited, and this is the world that it gives now.
    Edited(OpenWorld),
}

/// Looks at the world file of the recording at `file` as it is now, under `rules`.
pub fn world_file_now(recording: &Recording, file: &Path, rules: Rules) -> Result<WorldFileNow> {
    let origin @ WorldOrigin::File { name, text } = recording.origin().bare() else { return Ok(WorldFileNow::Same) };
    if paths::is_reserved(name) {
        return Ok(WorldFileNow::Same);
    }
    let Some(path) = world_paths(origin, file).into_iter().find(|path| path.is_file()) else {
        return Ok(WorldFileNow::Gone);
    };
    let now = WorldOrigin::File { name: path.display().to_string(), text: files::read_text(&path)? };
    if says_the_same(&now, text) {
        Ok(WorldFileNow::Same)
    } else {
        worlds::reopen(&now.with_content(located_content(recording, file)), rules).map(WorldFileNow::Edited)
    }
}

/// Where the world of the recording at `file` may be, the likeliest place first.
fn world_paths(origin: &WorldOrigin, file: &Path) -> Vec<PathBuf> {
    if paths::is_reserved(origin.name()) {
        Vec::new()
    } else {
        paths::search(origin.name(), file.parent().unwrap_or(file))
    }
}

/// Whether the world file `now` has the text of a `copy`, in which the path of its base may have become a key.
fn says_the_same(now: &WorldOrigin, copy: &str) -> bool {
    let is_copy =
        |origin: &WorldOrigin| matches!(origin, WorldOrigin::File { text, .. } if text.lines().eq(copy.lines()));
    is_copy(now) || is_copy(&paths::origin_for_anywhere(now))
}
