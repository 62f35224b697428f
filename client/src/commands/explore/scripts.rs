//! The scripts of findings, as files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use doorstep_io::output::printable;
use doorstep_io::worlds::OpenWorld;
use doorstep_io::{files, recordings};
use doorstep_physics::math::Hasher;
use doorstep_script::Script;
use doorstep_sim::load::ContentPaths;
use doorstep_tools::explore::MAX_DISCOVERIES;

use super::summary::Found;

/// The folder that the scripts go to.
pub struct Scripts {
    folder: PathBuf,
    force: bool,
    /// What the scripts call their world.
    world: Option<String>,
    content: ContentPaths,
    /// The sites of the findings that [`write_if_new`](Self::write_if_new) has written.
    sites: BTreeSet<String>,
}

impl Scripts {
    pub fn new(world: &OpenWorld, folder: &Path, force: bool) -> Self {
        let name = recordings::world_for_script(&world.origin, &folder.join("finding.walk"));
        let content = recordings::content_for_script(&world.origin, &folder.join("finding.walk"));
        Self { folder: folder.into(), force, world: name, content, sites: BTreeSet::new() }
    }

    /// Writes the script of a finding that has just been made, if the summary is going to list it.
    pub fn write_if_new(&mut self, found: &Found) -> Result<()> {
        if self.sites.len() < MAX_DISCOVERIES && self.sites.insert(found.item.site.clone()) {
            self.write(found)?;
        }
        Ok(())
    }

    /// Writes the script of a finding unless it is there already. It is named for what it holds, so that explorations
    /// can share a folder.
    pub fn write(&self, found: &Found) -> Result<PathBuf> {
        let mut script = Script::parse("the script of a finding", &found.script)?;
        script.world.clone_from(&self.world);
        script.content.clone_from(&self.content);
        let text = format!("{}\n{script}", printable(&found.comment));
        let mut hasher = Hasher::default();
        text.bytes().for_each(|byte| hasher.word(byte));
        let stem = found.stem.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let path = self.folder.join(format!("{stem}-{:08x}.walk", hasher.finish() >> 32));
        if !fs::read_to_string(&path).is_ok_and(|old| old.lines().eq(text.lines())) {
            files::write(&path, text, self.force)?;
        }
        Ok(path)
    }
}
