//! The one way to open a world, of whatever kind a name or a path turns out to be.

#![expect(clippy::disallowed_types, clippy::disallowed_methods, reason = "this module alone opens a world's files")]

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use doorstep_physics::rules::Rules;
use doorstep_physics::stream::LoadError;

use crate::content::ContentWorld;
use crate::{DatFile, DatWorld, DrawnWorld, Dumps, OpenFile, VILLAGE, WorldFile, WorldOrigin, decode_text};

/// The environment variable that names the folder of the game's DAT files.
pub const GAME_VARIABLE: &str = "ACDREAM_DAT_DIR";

/// Why a world cannot be opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpenError {
    /// A file or a folder is missing, or the system cannot read it.
    #[error(transparent)]
    Unreadable(LoadError),
    /// A file has a mistake, or is damaged.
    #[error(transparent)]
    Invalid(#[from] LoadError),
}

/// The folder in [`GAME_VARIABLE`], if that is set.
pub fn game_folder() -> Option<PathBuf> {
    std::env::var_os(GAME_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// Opens worlds from the file system. The default one suits most programs.
#[derive(Clone, Copy, Debug)]
pub struct Opener {
    /// Opens each file of a world for reading.
    pub open_file: fn(&Path) -> io::Result<File>,
    /// Gives the path of a world file's `base`, from the text of that key and the folder of the world file.
    pub resolve_base: fn(&str, &Path) -> PathBuf,
}

impl Default for Opener {
    fn default() -> Self {
        Self { open_file: |path| File::open(path), resolve_base: |base, folder| folder.join(base) }
    }
}

impl Opener {
    /// Finds out which world `name` means: `village`, `game`, a world file, a folder of cell dumps, a folder of DAT
    /// files, or one of those DAT files. It reads the text of a world file.
    ///
    /// # Errors
    /// If nothing is there, or it cannot be read.
    pub fn find(&self, name: impl AsRef<Path>) -> Result<WorldOrigin, OpenError> {
        let path = name.as_ref();
        if path.as_os_str().eq_ignore_ascii_case(WorldOrigin::VILLAGE) {
            return Ok(WorldOrigin::File { name: WorldOrigin::VILLAGE.into(), text: VILLAGE.into() });
        } else if path.as_os_str().eq_ignore_ascii_case(WorldOrigin::GAME) {
            return Ok(WorldOrigin::Dat { path: WorldOrigin::GAME.into() });
        }
        let found = fs::metadata(path).map_err(|cause| {
            unreadable(
                path,
                format_args!("no world is there; give `village`, `game`, a world file or a folder: {cause}"),
            )
        })?;
        if found.is_dir() {
            origin_of_folder(path)
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dat")) {
            origin_of_folder(path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")))
        } else {
            let text = self.read_text(path, WorldFile::MAX_BYTES)?;
            Ok(WorldOrigin::File { name: path.display().to_string(), text })
        }
    }

    /// Opens a world under `rules`.
    ///
    /// # Errors
    /// Names the file, the place in it and the cause.
    pub fn open(&self, origin: &WorldOrigin, rules: Rules) -> Result<Arc<dyn DrawnWorld>, OpenError> {
        Ok(match origin {
            WorldOrigin::File { name, text } => {
                Arc::new(WorldFile::parse_under(name, text, rules, |base| self.open_base(base, name, rules))?)
            }
            WorldOrigin::Dumps { path } => {
                let mut dumps = Dumps::default().under(rules);
                for file in list_files(Path::new(path))? {
                    if file.file_name().is_some_and(|name| Dumps::may_read(&name.to_string_lossy())) {
                        dumps.add(&file.display().to_string(), &self.read_text(&file, Dumps::MAX_FILE_BYTES)?)?;
                    }
                }
                Arc::new(dumps.finish(path)?)
            }
            WorldOrigin::Dat { path } => Arc::new(self.open_dat(path)?.under(rules)),
            WorldOrigin::WithContent { world, content } => {
                Arc::new(ContentWorld::new(self.open(world, rules)?, Arc::new(self.read_content(content)?)))
            }
        })
    }

    /// Opens the DAT files of a folder, or for `game` those of the [`game_folder`]. Their names may be in any letter case.
    ///
    /// # Errors
    /// If either file is missing or unreadable, or has a damaged header.
    pub fn open_dat(&self, folder: &str) -> Result<DatWorld, OpenError> {
        let folder = if folder == WorldOrigin::GAME {
            let cause = format!("it is the folder in {GAME_VARIABLE}, which is not set; set it, or name the folder");
            game_folder().ok_or_else(|| OpenError::Unreadable(LoadError::new("the world `game`", cause)))?
        } else {
            folder.into()
        };
        let files = list_files(&folder)?;
        let open = |file: DatFile| {
            let missing = || unreadable(&folder, format_args!("{} is missing", file.name()));
            let path = find_dat(&files, file).ok_or_else(missing)?;
            let opened = (self.open_file)(path).and_then(OpenFile::new).map_err(|cause| cannot_read(path, &cause))?;
            Ok::<_, OpenError>((path.display().to_string(), opened))
        };
        let ((cell_name, cell), (portal_name, portal)) = (open(DatFile::Cell)?, open(DatFile::Portal)?);
        Ok(DatWorld::open((&cell_name, cell), (&portal_name, portal))?)
    }

    /// A base is never another world file. So there can be no cycle, and a recording holds all the text that it needs.
    fn open_base(&self, base: &str, world_file: &str, rules: Rules) -> Result<Arc<dyn DrawnWorld>, OpenError> {
        if base.eq_ignore_ascii_case(WorldOrigin::GAME) {
            return self.open(&self.find(base)?, rules);
        }
        let folder = (self.resolve_base)(base, &Path::new(world_file).with_file_name(""));
        if !folder.is_dir() {
            return Err(unreadable(&folder, "it is no folder; give `game`, or a folder of DAT files or cell dumps"));
        }
        self.open(&origin_of_folder(&folder)?, rules)
    }

    fn read_text(&self, path: &Path, max_bytes: u64) -> Result<String, OpenError> {
        let mut bytes = Vec::new();
        (self.open_file)(path)
            .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
            .map_err(|cause| cannot_read(path, &cause))?;
        let name = path.display().to_string();
        if bytes.len() as u64 > max_bytes {
            return Err(
                LoadError::new(name, format_args!("it is larger than the limit of {} MiB", max_bytes >> 20)).into()
            );
        }
        Ok(decode_text(&name, &bytes)?)
    }
}

/// The origin has the absolute path, so that the world can be opened again from another working folder.
fn origin_of_folder(folder: &Path) -> Result<WorldOrigin, OpenError> {
    let path = std::path::absolute(folder).map_err(|cause| cannot_read(folder, &cause))?.display().to_string();
    let files = list_files(folder)?;
    let has_dat = [DatFile::Cell, DatFile::Portal].into_iter().any(|file| find_dat(&files, file).is_some());
    Ok(if has_dat { WorldOrigin::Dat { path } } else { WorldOrigin::Dumps { path } })
}

/// The files of a folder, in order of name.
fn list_files(folder: &Path) -> Result<Vec<PathBuf>, OpenError> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        paths.map_err(|cause| unreadable(folder, format_args!("cannot be read as a folder: {cause}")))?;
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}

/// Of several spellings the one in lower case wins, since it sorts last. A file with the name that was used before 2005
/// is taken last, so that opening it says what it is.
fn find_dat(files: &[PathBuf], file: DatFile) -> Option<&PathBuf> {
    [file.name(), file.name_before_2005()].into_iter().find_map(|wanted| {
        files.iter().rfind(|path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(wanted)))
    })
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> OpenError {
    OpenError::Unreadable(LoadError::new(path.display(), cause))
}

fn cannot_read(path: &Path, cause: &io::Error) -> OpenError {
    unreadable(path, format_args!("cannot be read: {cause}"))
}
