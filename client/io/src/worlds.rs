//! Opening the world that `--world` names, of whatever kind it turns out to be.

use std::fmt;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use doorstep_sim::load::{ContentPaths, DrawnWorld, GAME_VARIABLE, Opener, WorldOrigin, game_folder};
use doorstep_sim::replay::{Driver, Opening};
use doorstep_sim::{BodySpec, Position, Rules, Start};
use serde::Serialize;

use crate::output::printable;
use crate::{files, paths, runs, warnings};

/// The flags that choose a world and its rules, in place of those that a script or a recording has.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct WorldArgs {
    /// `village`, a world file, a folder of cell dumps, a folder of DAT files, or `game` for the one in ACDREAM_DAT_DIR
    #[arg(id = "world", long = "world", global = true, value_name = "WORLD")]
    pub name: Option<String>,
    /// A server's SQL that puts objects in the world: a file, a zip file or a folder. It can be repeated, and later ones win
    #[arg(long, global = true, value_name = "PATH")]
    pub content: Vec<String>,
    /// The same, but run first: the stock world that the content builds on
    #[arg(long, global = true, value_name = "PATH")]
    pub stock: Vec<String>,
    /// `mended`, `original` for the game's own with its faults, or a version such as `1` or `original-2` [default: the run's own; else original for lint, reach, compare and import, and mended for the rest]
    #[arg(long, global = true, value_name = "RULES")]
    pub rules: Option<Rules>,
    /// Some other input of the command names a place, so the village is not taken for granted.
    #[arg(skip)]
    pub has_place: bool,
}

impl WorldArgs {
    /// Opens the world that the flags name: by default the village, under `mended`.
    pub fn open(&self) -> Result<OpenWorld> {
        if self.name.is_none() && (self.has_place || !self.content_paths().is_empty()) && is_place_ambiguous() {
            return Err(ambiguous_place("--world"));
        }
        let origin = find(self.name.as_deref(), None)?.with_content(self.content_paths());
        reopen(&origin, self.rules.unwrap_or_default())
    }

    /// The server content that the flags name.
    pub fn content_paths(&self) -> ContentPaths {
        self.content_or(ContentPaths::default())
    }

    /// The server content of a script or a recording that has its `own`, but for what the flags put in its place.
    pub fn content_or(&self, own: ContentPaths) -> ContentPaths {
        let choose = |given: &[String], own| if given.is_empty() { own } else { given.to_vec() };
        ContentPaths { stock: choose(&self.stock, own.stock), own: choose(&self.content, own.own) }
    }

    /// A copy of the flags, for a command whose rules are `usual` unless they name others.
    #[must_use]
    pub fn or_rules(&self, usual: Rules) -> Self {
        Self { rules: self.rules.or(Some(usual)), ..self.clone() }
    }

    /// A copy of the flags, for a command that reads places from a file.
    #[must_use]
    pub fn with_place(&self) -> Self {
        Self { has_place: true, ..self.clone() }
    }
}

/// A world, and how to find it again.
#[derive(Clone)]
pub struct OpenWorld {
    /// The source of the world's landblocks.
    pub source: Arc<dyn DrawnWorld>,
    /// What a recording should remember of it.
    pub origin: WorldOrigin,
}

impl OpenWorld {
    /// The rules that the world was opened under.
    pub fn rules(&self) -> Rules {
        self.source.rules()
    }

    /// What a result says of this world.
    pub fn label(&self) -> WorldLabel {
        WorldLabel::new(&self.origin, self.rules())
    }

    /// This world under other rules.
    pub fn under(&self, rules: Rules) -> Result<Self> {
        if rules == self.rules() { Ok(self.clone()) } else { reopen(&self.origin, rules) }
    }

    /// Tick 0 of one player at `at`, or at the world's start. It prints the [warnings](warnings::of_start) about that.
    pub fn spawn(&self, spec: BodySpec, at: Option<Position>) -> Result<Driver> {
        let at = at.or_else(|| self.source.start()).with_context(|| {
            format!("{} has no place to start; give one, as in --at \"0xA9B40019 [84 7.1 94]\"", self.origin)
        })?;
        let driver = Driver::new(self.source.clone(), &Opening::solo(spec, Start::Spawn(at)))?;
        let name = printable(self.origin.name());
        runs::check_spawns(&name, &driver)?;
        warnings::of_start(&name, &*self.source, &driver);
        Ok(driver)
    }
}

/// The world and the rules that a result holds for. It prints as the line that says so.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct WorldLabel {
    /// `village`, `game`, or a path.
    world: String,
    /// The paths of the world's server content, the stock first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    content: Vec<String>,
    rules: String,
}

/// A result, with the fields of a [`WorldLabel`] beside its own.
#[derive(Serialize)]
struct Labelled<'a, T> {
    #[serde(flatten)]
    label: &'a WorldLabel,
    #[serde(flatten)]
    result: T,
}

impl WorldLabel {
    /// A path within the current folder is given from there.
    pub fn new(origin: &WorldOrigin, rules: Rules) -> Self {
        let (name, here) = (origin.name(), std::env::current_dir().unwrap_or_default());
        let world = match Path::new(name).strip_prefix(here) {
            Ok(within) => Path::new(".").join(within).display().to_string(),
            Err(_) => name.into(),
        };
        Self { world, content: origin.content().iter().cloned().collect(), rules: rules.to_string() }
    }

    /// `result`, which must be a map, with the fields `world` and `rules` added.
    pub fn on(&self, result: impl Serialize) -> serde_json::Result<serde_json::Value> {
        serde_json::to_value(Labelled { label: self, result })
    }
}

impl fmt::Display for WorldLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let remark = match self.world.as_str() {
            WorldOrigin::VILLAGE => " (built in; not a place in the game)",
            _ => "",
        };
        let content =
            if self.content.is_empty() { String::new() } else { format!(" with {}", self.content.join(", ")) };
        write!(f, "world {}{remark}{}, rules {}", printable(&self.world), printable(&content), self.rules)?;
        if self.rules == Rules::MENDED.to_string() { f.write_str(" (mended)") } else { Ok(()) }
    }
}

/// Whether a place that is given with no world could be meant in the game. The village has Holtburg's landblock id.
pub fn is_place_ambiguous() -> bool {
    game_folder().is_some()
}

/// The error for a place that [is ambiguous](is_place_ambiguous). `prefix` is what goes before a world's name to choose it.
pub fn ambiguous_place(prefix: &str) -> anyhow::Error {
    anyhow!(
        "no world is named, so the place is ambiguous: it could be in the built-in village, or in the game, whose files \
         {GAME_VARIABLE} names; give `{prefix} game` or `{prefix} village`"
    )
}

/// [`open_under`] the rules `mended`.
pub fn open(name: Option<&str>, relative_to: Option<&Path>) -> Result<OpenWorld> {
    open_under(name, relative_to, Rules::MENDED)
}

/// Opens the world called `name`, by default the village. A relative path starts from the folder `relative_to`, or
/// else from the current one.
pub fn open_under(name: Option<&str>, relative_to: Option<&Path>, rules: Rules) -> Result<OpenWorld> {
    reopen(&find(name, relative_to)?, rules)
}

/// Finds the world that [`open_under`] would open.
pub fn find(name: Option<&str>, relative_to: Option<&Path>) -> Result<WorldOrigin> {
    let name = name.unwrap_or(WorldOrigin::VILLAGE);
    let path =
        if paths::is_reserved(name) { name.into() } else { paths::resolve(name, relative_to.unwrap_or(Path::new(""))) };
    Ok(opener().find(path)?)
}

/// Opens the world that a recording remembers.
pub fn reopen(origin: &WorldOrigin, rules: Rules) -> Result<OpenWorld> {
    Ok(OpenWorld { source: opener().open(origin, rules)?, origin: origin.clone() })
}

/// What opens the files of every world.
pub fn opener() -> Opener {
    Opener { open_file: open_input, resolve_base: paths::resolve }
}

/// Opens a file of a world, and keeps it from being replaced. The game also needs the DAT files that are not opened here.
fn open_input(path: &Path) -> io::Result<File> {
    files::protect(path);
    if files::has_extension(path, "dat") {
        let beside = fs::read_dir(path.with_file_name(".")).into_iter().flatten().flatten().map(|entry| entry.path());
        beside.filter(|other| files::has_extension(other, "dat")).for_each(|other| files::protect(&other));
    }
    File::open(path)
}
