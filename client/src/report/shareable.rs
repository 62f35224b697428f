//! Takes the paths of the user's machine out of what goes into a page.

use doorstep_io::worlds;
use doorstep_sim::WorldFile;
use doorstep_sim::load::WorldOrigin;

/// The last part of a path, from whichever system it came.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default()
}

/// `origin` with only the names of its files and folders. A replay looks for those near the recording.
pub fn origin(origin: &WorldOrigin) -> WorldOrigin {
    match origin {
        WorldOrigin::File { name, text } => {
            WorldOrigin::File { name: without_folders(name), text: WorldFile::with_base_renamed(text, without_folders) }
        }
        WorldOrigin::Dumps { path } => WorldOrigin::Dumps { path: without_folders(path) },
        WorldOrigin::Dat { path } => WorldOrigin::Dat { path: without_folders(path) },
    }
}

fn without_folders(path: &str) -> String {
    match file_name(path) {
        // A folder that is called `village` must not come to mean the built-in world.
        name if name != path && worlds::is_name(name) => format!("./{name}"),
        name => name.to_owned(),
    }
}
