//! Opening each world once, for a command that plays many runs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use doorstep_script::Script;
use doorstep_sim::Rules;
use doorstep_sim::load::{ContentPaths, WorldOrigin};
use doorstep_sim::replay::Recording;

use crate::paths;
use crate::worlds::{OpenWorld, WorldArgs};
use crate::{recordings, runs};

/// The worlds that have been opened. Threads may share it.
#[derive(Default)]
pub struct WorldCache {
    slots: Mutex<Vec<(Key, Slot)>>,
}

/// A thread that opens a world holds its slot, so that others wait for that world and for no other.
type Slot = Arc<Mutex<Option<OpenWorld>>>;

/// All that decides which world a run gets.
#[derive(PartialEq)]
enum Key {
    /// The file or folder that a script names.
    Path(PathBuf, ContentPaths, Rules),
    /// The name of a script's world that has no path.
    Name(String, ContentPaths, Rules),
    /// What a recording remembers, and the folder from which that is sought.
    Recording { origin: WorldOrigin, folder: PathBuf, rules: Rules },
}

impl WorldCache {
    /// The world of the script at `path`, under `rules`.
    pub fn of_script(&self, script: &Script, path: &Path, rules: Rules) -> Result<OpenWorld> {
        let open = || runs::world_of(script, path, &WorldArgs { rules: Some(rules), ..WorldArgs::default() });
        // Whether a script that names no world gets one depends on its steps.
        let Some(name) = &script.world else { return open() };
        let content = runs::content_of(script, path);
        let key = if paths::is_reserved(name) {
            Key::Name(name.clone(), content, rules)
        } else {
            let file = path.with_file_name("").join(name);
            Key::Path(file.canonicalize().unwrap_or(file), content, rules)
        };
        self.get(key, open)
    }

    /// The world of the recording at `path`, under the recording's rules.
    pub fn of_recording(&self, recording: &Recording, path: &Path) -> Result<OpenWorld> {
        let (origin, folder) = (recording.origin().clone(), path.with_file_name(""));
        self.get(Key::Recording { origin, folder, rules: recording.rules() }, || recordings::reopen(recording, path))
    }

    /// A failure is not kept, since its message names the run.
    fn get(&self, key: Key, open: impl FnOnce() -> Result<OpenWorld>) -> Result<OpenWorld> {
        let slot = {
            let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
            let index = slots.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
                slots.push((key, Slot::default()));
                slots.len() - 1
            });
            slots[index].1.clone()
        };
        let mut world = slot.lock().unwrap_or_else(PoisonError::into_inner);
        match &*world {
            Some(world) => Ok(world.clone()),
            None => Ok(world.insert(open()?).clone()),
        }
    }
}
