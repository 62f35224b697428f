//! Writing a script that was made from a run, with its world beside it if need be.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use doorstep_io::files::{self, NewFile};
use doorstep_io::{paths, recordings};
use doorstep_sim::load::{ContentPaths, WorldOrigin};

/// Where a script goes.
pub struct ScriptFile<'a> {
    pub path: &'a Path,
    /// The world of the run that it was made from.
    pub origin: &'a WorldOrigin,
    pub force: bool,
}

impl ScriptFile<'_> {
    /// Writes the script, which `text` makes from the name of its world and the paths of its content.
    ///
    /// That world is `excerpt` if there is one, or else the run's own. If no file holds it, it is written beside the
    /// script, and its path is returned.
    pub fn write(
        &self,
        excerpt: Option<String>,
        text: impl FnOnce(Option<String>, ContentPaths) -> String,
    ) -> Result<Option<PathBuf>> {
        let named = recordings::world_for_script(self.origin, self.path);
        // An excerpt holds the content's objects too.
        let content = if excerpt.is_some() {
            ContentPaths::default()
        } else {
            recordings::content_for_script(self.origin, self.path)
        };
        let text = |world| text(world, content);
        let world = match excerpt {
            None if named.is_none() => self.own_copy_of_world(),
            excerpt => excerpt,
        };
        let Some(world) = world else { return files::write(self.path, text(named), self.force).map(|()| None) };

        let world_path = self.path.with_extension("toml");
        ensure!(
            world_path != self.path,
            "{}: the script and its world would be one file; choose another name",
            self.path.display()
        );
        let script = text(world_path.file_name().map(|name| name.to_string_lossy().into_owned()));
        // Neither replaces an old file until both are written.
        let (mut script_file, mut world_file) =
            (NewFile::create(self.path, self.force)?, NewFile::create(&world_path, self.force)?);
        script_file.write_all(script.as_bytes())?;
        world_file.write_all(world.as_bytes())?;
        world_file.finish()?;
        script_file.finish()?;
        Ok(Some(world_path))
    }

    /// The text of the world file as it was when the run was recorded.
    fn own_copy_of_world(&self) -> Option<String> {
        match paths::origin_for_anywhere(self.origin.bare()) {
            WorldOrigin::File { text, .. } => Some(text),
            _ => None,
        }
    }
}
