//! Opening the world that `--world` names, of whatever kind it turns out to be.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use doorstep_formats::{DatFile, DrawnWorld};
use doorstep_physics::stream::printable;
use doorstep_sim::load::{WorldOrigin, decode_text};
use doorstep_sim::replay::{Driver, Opening};
use doorstep_sim::{BodySpec, DatWorld, Dumps, Gait, OpenFile, Position, Rules, Start, WorldFile};

use crate::{files, warnings};

/// The name of the built-in world.
pub const VILLAGE: &str = "village";
/// The name of the folder in [`GAME_VARIABLE`].
const GAME: &str = "game";
const GAME_VARIABLE: &str = "ACDREAM_DAT_DIR";

/// The flags that choose a world and its rules, in place of those that a script or a recording has.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct WorldArgs {
    /// `village`, a world file, a folder of cell dumps, a folder of DAT files, or `game` for the one in ACDREAM_DAT_DIR
    #[arg(id = "world", long = "world", global = true, value_name = "WORLD")]
    pub name: Option<String>,
    /// `mended`, `original` for the game's own with its faults, or a version such as `1` or `original-2` [default: the run's own, or else mended]
    #[arg(long, global = true, value_name = "RULES")]
    pub rules: Option<Rules>,
}

impl WorldArgs {
    /// Opens the world that the flags name: by default the village, under `mended`.
    pub fn open(&self) -> Result<OpenWorld> {
        open_under(self.name.as_deref(), None, self.rules.unwrap_or_default())
    }
}

/// A world, and how to find it again.
#[derive(Clone)]
pub struct OpenWorld {
    /// Its landblocks.
    pub source: Arc<dyn DrawnWorld>,
    /// What a recording should remember of it.
    pub origin: WorldOrigin,
}

impl OpenWorld {
    /// The rules that it was opened under.
    pub fn rules(&self) -> Rules {
        self.source.rules()
    }

    /// The same world under other rules.
    pub fn under(&self, rules: Rules) -> Result<Self> {
        if rules == self.rules() { Ok(self.clone()) } else { reopen(&self.origin, rules) }
    }

    /// Tick 0 of one player at `at`, or at the world's start. It prints the [warnings](warnings::of_start) about that.
    pub fn spawn(&self, spec: BodySpec, gait: Gait, at: Option<Position>) -> Result<Driver> {
        let at = at.or_else(|| self.source.start()).with_context(|| {
            format!("{} has no place to start; give one, as in --at \"0xA9B40019 [84 7.1 94]\"", self.origin)
        })?;
        let driver = Driver::new(self.source.clone(), &Opening::solo(spec, Start::Spawn(at)).with_gait(gait))?;
        warnings::of_start(&printable(self.origin.name()), &*self.source, &driver);
        Ok(driver)
    }
}

/// Whether a recording or a script that gives this as its world means a name, and not a path.
pub fn is_name(world: &str) -> bool {
    [VILLAGE, GAME].contains(&world)
}

/// [`open_under`] the rules `mended`.
pub fn open(name: Option<&str>, relative_to: Option<&Path>) -> Result<OpenWorld> {
    open_under(name, relative_to, Rules::MENDED)
}

/// Opens the world called `name`, by default the village. A relative path starts from the folder `relative_to`, or
/// else from the current one.
pub fn open_under(name: Option<&str>, relative_to: Option<&Path>, rules: Rules) -> Result<OpenWorld> {
    let name = name.unwrap_or(VILLAGE);
    if name.eq_ignore_ascii_case(VILLAGE) {
        return reopen(&WorldOrigin::File { name: VILLAGE.into(), text: doorstep_sim::VILLAGE.into() }, rules);
    }
    if name.eq_ignore_ascii_case(GAME) {
        return reopen(&WorldOrigin::Dat { path: GAME.into() }, rules);
    }
    let path = relative_to.unwrap_or(Path::new("")).join(name);
    let found = fs::metadata(&path).with_context(|| {
        format!("{}: no world is there; give `{VILLAGE}`, `{GAME}`, a world file or a folder", path.display())
    })?;
    if found.is_dir() {
        open_folder(&path, rules)
    } else if files::has_extension(&path, "dat") {
        open_folder(path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")), rules)
    } else {
        reopen(&WorldOrigin::File { name: path.display().to_string(), text: files::read_text(&path)? }, rules)
    }
}

/// Opens the world that a recording remembers.
pub fn reopen(origin: &WorldOrigin, rules: Rules) -> Result<OpenWorld> {
    let source: Arc<dyn DrawnWorld> = match origin {
        WorldOrigin::File { name, text } => open_file(name, text, rules)?,
        WorldOrigin::Dumps { path } => open_dumps(Path::new(path), rules)?,
        WorldOrigin::Dat { path } => Arc::new(open_dat(path)?.under(rules)),
    };
    Ok(OpenWorld { source, origin: origin.clone() })
}

fn open_file(name: &str, text: &str, rules: Rules) -> Result<Arc<dyn DrawnWorld>> {
    // A base is never another world file, so there can be no cycle, and a recording holds all the text that it needs.
    let open_base = |base: &str| {
        let folder = Path::new(name).with_file_name("").join(base);
        if base.eq_ignore_ascii_case(GAME) {
            open_under(Some(GAME), None, rules)
        } else if folder.is_dir() {
            open_folder(&folder, rules)
        } else {
            bail!("{} is no folder; give `{GAME}`, or a folder of DAT files or cell dumps", folder.display())
        }
    };
    let source = |base: &str| open_base(base).map(|world| world.source).map_err(|error| format!("{error:#}"));
    Ok(Arc::new(WorldFile::parse_under(name, text, rules, source)?))
}

fn open_folder(folder: &Path, rules: Rules) -> Result<OpenWorld> {
    // Recordings are replayed from other folders.
    let path = std::path::absolute(folder).unwrap_or_else(|_| folder.into()).display().to_string();
    let listed = list(folder)?;
    Ok(if [DatFile::Cell, DatFile::Portal].into_iter().any(|file| find(&listed, file).is_some()) {
        OpenWorld { source: Arc::new(open_dat_in(folder)?.under(rules)), origin: WorldOrigin::Dat { path } }
    } else {
        OpenWorld { source: open_dumps(folder, rules)?, origin: WorldOrigin::Dumps { path } }
    })
}

fn open_dumps(folder: &Path, rules: Rules) -> Result<Arc<dyn DrawnWorld>> {
    let mut dumps = Dumps::default();
    for path in list(folder)? {
        if path.file_name().is_some_and(|name| Dumps::may_read(&name.to_string_lossy())) {
            let name = path.display().to_string();
            dumps.add(&name, &decode_text(&name, &files::read_bytes(&path, Dumps::MAX_FILE_BYTES)?)?)?;
        }
    }
    Ok(Arc::new(dumps.finish_under(&folder.display().to_string(), rules)?))
}

/// Opens the DAT files of a [`WorldOrigin::Dat`].
pub fn open_dat(path: &str) -> Result<DatWorld> {
    if path != GAME {
        return open_dat_in(Path::new(path));
    }
    let Some(folder) = std::env::var_os(GAME_VARIABLE).filter(|folder| !folder.is_empty()) else {
        bail!("the world `{GAME}` is the folder in {GAME_VARIABLE}, which is not set; set it, or pass --world FOLDER");
    };
    open_dat_in(Path::new(&folder)).with_context(|| format!("the world `{GAME}`, in {GAME_VARIABLE}"))
}

fn open_dat_in(folder: &Path) -> Result<DatWorld> {
    let listed = list(folder)?;
    let open = |file: DatFile| {
        let path = find(&listed, file).with_context(|| format!("{}: {} is missing", folder.display(), file.name()))?;
        let opened =
            File::open(path).and_then(OpenFile::new).with_context(|| format!("{}: cannot be read", path.display()))?;
        anyhow::Ok((path.display().to_string(), opened))
    };
    let (cell, portal) = (open(DatFile::Cell)?, open(DatFile::Portal)?);
    Ok(DatWorld::open((&cell.0, cell.1), (&portal.0, portal.1))?)
}

/// The files of a folder, in order of name.
fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.with_context(|| format!("{}: cannot be read as a folder", folder.display()))?;
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}

/// Of several spellings the one in lower case wins, since it sorts last.
fn find(listed: &[PathBuf], file: DatFile) -> Option<&PathBuf> {
    listed.iter().rfind(|path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(file.name())))
}
