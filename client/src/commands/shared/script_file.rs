//! Writing a script that was made from a run, with its world beside it if need be.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use doorstep_io::{files, recordings};
use doorstep_sim::load::WorldOrigin;

/// Where a script goes.
pub struct ScriptFile<'a> {
    pub path: &'a Path,
    /// The file of the run that it was made from.
    pub source: &'a Path,
    pub origin: &'a WorldOrigin,
    pub force: bool,
}

impl ScriptFile<'_> {
    /// Writes what `text` gives for the name of the script's world. That is `excerpt` if there is one, or else the run's
    /// own. Either is written beside the script unless it is in a file already, and its path is then returned.
    pub fn write(
        &self,
        excerpt: Option<String>,
        text: impl FnOnce(Option<String>) -> String,
    ) -> Result<Option<PathBuf>> {
        let mut named = recordings::world_for_script(self.origin, self.path);
        let world = excerpt.or_else(|| match self.origin {
            // The recording has the only copy of its world, as that was.
            WorldOrigin::File { text, .. } if named.is_none() => Some(text.clone()),
            _ => None,
        });
        let world_path = world.as_ref().map(|_| self.path.with_extension("toml"));
        if let Some(path) = &world_path {
            if path == self.path {
                bail!("{}: the script and its world would be one file; choose another name", path.display());
            }
            named = path.file_name().map(|name| name.to_string_lossy().into_owned());
        }
        let paths: Vec<_> = [self.path].into_iter().chain(world_path.as_deref()).collect();
        for path in &paths {
            files::ensure_distinct(self.source, path)?;
            recordings::ensure_not_world(self.origin, path)?;
            files::ensure_free(path, self.force)?;
        }
        for (path, text) in paths.into_iter().zip([text(named)].into_iter().chain(world)) {
            files::write(path, text, self.force)?;
        }
        Ok(world_path)
    }
}
