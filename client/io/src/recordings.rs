//! Recordings as files: where they go, and how they name their worlds.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail};
use doorstep_sim::Rules;
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::replay::{Driver, Recorder, Recording};

use crate::worlds::{self, OpenWorld};
use crate::{files, whereabouts};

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
        self.named_file(origin)?.map(|file| file.begin(origin, driver, self.full)).transpose()
    }

    /// Whether the recording would replace `input`.
    pub fn is_over(&self, input: &Path) -> bool {
        self.record.as_ref().is_some_and(|path| files::is_same(path, input))
    }

    /// The file that the flags name, or else a [fresh](RecordingFile::fresh) one.
    pub fn file_or_fresh(&self, stem: &str, origin: &WorldOrigin) -> Result<RecordingFile> {
        self.named_file(origin)?.map_or_else(|| RecordingFile::fresh(stem), Ok)
    }

    fn named_file(&self, origin: &WorldOrigin) -> Result<Option<RecordingFile>> {
        let Some(path) = &self.record else { return Ok(None) };
        ensure_not_world(origin, path)?;
        RecordingFile::create(path, self.force).map(Some)
    }
}

/// A file that a recording is written to. Its errors name it.
#[derive(Debug)]
pub struct RecordingFile {
    file: File,
    path: PathBuf,
}

impl RecordingFile {
    /// Creates the file. One that exists is replaced only with `force`.
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        Ok(Self { file: files::create(path, force)?, path: path.into() })
    }

    /// Creates a new file such as `play-1798194707.rec` in the user's data folder, or failing that the temporary one.
    pub fn fresh(stem: &str) -> Result<Self> {
        let seconds = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
        for folder in data_folder().into_iter().chain([std::env::temp_dir()]) {
            if fs::create_dir_all(&folder).is_err() {
                continue;
            }
            for attempt in 1..1000 {
                let suffix = if attempt == 1 { String::new() } else { format!("-{attempt}") };
                let path = folder.join(format!("{stem}-{seconds}{suffix}.rec"));
                match File::create_new(&path) {
                    Ok(file) => return Ok(Self { file, path }),
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                    Err(_) => break,
                }
            }
        }
        bail!("neither the data folder nor the temporary one can be written; name a file with --record")
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Begins in it the recording of a run at tick 0, with every state if `full`.
    pub fn begin(self, origin: &WorldOrigin, driver: &Driver, full: bool) -> Result<Recorder<Self>> {
        let origin = origin_for(origin, &self.path);
        let mut recorder = Recorder::new(self, &origin, driver)?;
        if full {
            recorder.store_every_state();
        }
        Ok(recorder)
    }
}

impl Write for RecordingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| match error.kind() {
            io::ErrorKind::Interrupted => error,
            _ => io::Error::other(format!("{}: cannot be written: {error}", self.path.display())),
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Where recordings go when nobody says.
fn data_folder() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = if cfg!(windows) {
        variable("LOCALAPPDATA")?
    } else if cfg!(target_os = "macos") {
        variable("HOME")?.join("Library/Application Support")
    } else {
        variable("XDG_DATA_HOME").or_else(|| Some(variable("HOME")?.join(".local/share")))?
    };
    Some(base.join("doorstep").join("recordings"))
}

/// `origin` with its path changed, unless it is a world that goes by a name.
fn with_path(origin: &WorldOrigin, change: impl FnOnce(&str) -> Option<String>) -> Option<WorldOrigin> {
    let mut origin = origin.clone();
    let (WorldOrigin::File { name: path, .. } | WorldOrigin::Dumps { path } | WorldOrigin::Dat { path }) = &mut origin;
    if !worlds::is_name(path) {
        *path = change(path)?;
    }
    Some(origin)
}

/// What a recording at `file` should remember of its world.
pub fn origin_for(origin: &WorldOrigin, file: &Path) -> WorldOrigin {
    let remembered = |path: &str| {
        let path = Path::new(path).exists().then(|| whereabouts::remembered(Path::new(path), file))?;
        Some(if worlds::is_name(&path) { format!("./{path}") } else { path })
    };
    with_path(origin, remembered).unwrap_or_else(|| origin.clone())
}

/// Fails if writing `output` would replace the world's own file.
pub fn ensure_not_world(origin: &WorldOrigin, output: &Path) -> Result<()> {
    if worlds::is_name(origin.name()) { Ok(()) } else { files::ensure_distinct(origin.name().as_ref(), output) }
}

/// What the `world` line of a script at `file` should say, unless the world is a file that is not as it was.
pub fn world_for_script(origin: &WorldOrigin, file: &Path) -> Option<String> {
    let name = origin.name();
    if let WorldOrigin::File { text, .. } = origin {
        let now = worlds::open(Some(name), None).ok()?.origin;
        if !matches!(&now, WorldOrigin::File { text: now, .. } if now == text) {
            return None;
        }
    }
    Some(if worlds::is_name(name) { name.into() } else { whereabouts::from_script(Path::new(name), file) })
}

/// Opens the world that the recording at `file` remembers, under its rules.
pub fn reopen(recording: &Recording, file: &Path) -> Result<OpenWorld> {
    let origin = recording.origin();
    let found = with_path(origin, |path| Some(whereabouts::find(path, file)?.display().to_string()));
    // A world file travels in the recording, and its path matters only if it builds on other files.
    if found.is_none() && !matches!(origin, WorldOrigin::File { .. }) {
        bail!("{}: its world, {origin}, is not there any more; say where it is with --world", file.display());
    }
    worlds::reopen(found.as_ref().unwrap_or(origin), recording.rules())
        .with_context(|| format!("{}: its world cannot be opened; name it with --world", file.display()))
}

/// What has become of the world file that a recording carries a copy of.
pub enum WorldFileNow {
    /// It says the same, or the recording's world is no file of the user's.
    Same,
    /// It cannot be found.
    Gone,
    /// It has been edited, and this is its world.
    Edited(OpenWorld),
}

/// Looks at the world file of the recording at `file` as it is now, under `rules`.
pub fn world_file_now(recording: &Recording, file: &Path, rules: Rules) -> Result<WorldFileNow> {
    let WorldOrigin::File { name, text } = recording.origin() else { return Ok(WorldFileNow::Same) };
    if worlds::is_name(name) {
        return Ok(WorldFileNow::Same);
    }
    let Some(path) = whereabouts::find(name, file).filter(|path| path.is_file()) else { return Ok(WorldFileNow::Gone) };
    let now = files::read_text(&path)?;
    if now.lines().eq(text.lines()) {
        return Ok(WorldFileNow::Same);
    }
    worlds::reopen(&WorldOrigin::File { name: path.display().to_string(), text: now }, rules).map(WorldFileNow::Edited)
}
