//! How a recording, a script or a report names another file, without holding a path of the user's machine.
//!
//! A file that travels with the one that names it, as in one Git repository, goes by a relative path. Any other goes by
//! its own name and a key, such as `town@3fa9c2d1e0`. On the machine that made it, the key leads to the whole path. On
//! any other it says nothing, and the name is sought nearby.
//!
//! It serves the `doorstep` command and the C library, and may change in any release.

#![forbid(unsafe_code)]

mod index;

use std::path::{Component, Path, PathBuf};

use doorstep_formats::{WorldFile, WorldOrigin};
pub use index::data_folder;

/// No real path is deeper, and a name in someone else's file must not start a long search.
const MAX_PARTS_SOUGHT: usize = 32;

/// Whether a world that is given so is the built-in village or the game's files, and not a path.
pub fn is_reserved(world: &str) -> bool {
    [WorldOrigin::VILLAGE, WorldOrigin::GAME].iter().any(|name| world.eq_ignore_ascii_case(name))
}

/// The last part of a path from any system, without a key. It is what a title may show.
pub fn file_name(path: &str) -> &str {
    let name = index::split_key(last_part(path)).0;
    if is_users_name(name) { "world" } else { name }
}

/// A world as a title may show it, such as `town (DAT files)`.
pub fn title(origin: &WorldOrigin) -> String {
    with_name(origin, file_name(origin.name()).into()).to_string()
}

/// What a file that may be put anywhere should call `target`: its name and a key.
pub fn for_anywhere(target: &Path) -> String {
    if target.exists() {
        let target = resolved(target);
        return format!("{}@{}", file_name(&target.to_string_lossy()), index::remember(&target));
    }
    // The path came from another machine, where any key that it has still holds.
    let path = target.to_string_lossy();
    match (file_name(&path), index::split_key(&path).1) {
        (name, Some(key)) => format!("{name}@{key}"),
        (name, None) => unreserved(name.into()),
    }
}

/// What a recording at `file` should call `target`: its path from the top of their repository, if they share one.
pub fn for_recording(target: &Path, file: &Path) -> String {
    let (whole, file) = (resolved(target), resolved(file));
    let top = shared_repository(&whole, &file).filter(|_| target.exists());
    top.and_then(|top| way_down(top, &whole)).map_or_else(|| for_anywhere(target), unreserved)
}

/// What a script at `file` should call `target`: the way there, if that stays within their repository or the script's folder.
pub fn for_script(target: &Path, file: &Path) -> String {
    let (whole, file) = (resolved(target), resolved(file));
    let reach = if shared_repository(&whole, &file).is_some() { usize::MAX } else { 1 };
    let mut folders = file.ancestors().skip(1).take(reach).enumerate();
    match folders.find_map(|(ups, folder)| Some((ups, way_down(folder, &whole)?))) {
        Some((0, down)) => format!("./{down}"),
        Some((ups, down)) => "../".repeat(ups) + &down,
        None => for_anywhere(target),
    }
}

/// What a recording at `file` should hold of its world.
pub fn origin_for_recording(origin: &WorldOrigin, file: &Path) -> WorldOrigin {
    let is_private = |base: &str| Path::new(base).has_root() || base.split(['/', '\\']).any(is_users_name);
    renamed(origin, |path| for_recording(path, file), is_private)
}

/// What a file that may be put anywhere should hold of its world.
pub fn origin_for_anywhere(origin: &WorldOrigin) -> WorldOrigin {
    renamed(origin, for_anywhere, |_| true)
}

/// `origin` with another name or path.
pub fn with_name(origin: &WorldOrigin, new_name: String) -> WorldOrigin {
    match origin.clone() {
        WorldOrigin::File { text, .. } => WorldOrigin::File { name: new_name, text },
        WorldOrigin::Dumps { .. } => WorldOrigin::Dumps { path: new_name },
        WorldOrigin::Dat { .. } => WorldOrigin::Dat { path: new_name },
        WorldOrigin::WithContent { world, content } => with_name(&world, new_name).with_content(content),
    }
}

/// The path that `name` means in a script or a world file that is in `folder`.
pub fn resolve(name: &str, folder: &Path) -> PathBuf {
    let as_written = folder.join(name);
    if index::split_key(name).1.is_none() || as_written.exists() {
        return as_written;
    }
    search(name, folder).into_iter().next().unwrap_or(as_written)
}

/// The whole path that `name` stood for, if it is one or has a key of this machine. It may be gone.
pub fn original(name: &str) -> Option<PathBuf> {
    match index::split_key(name) {
        (_, Some(key)) => index::recall(key),
        (path, None) => Path::new(path).is_absolute().then(|| path.into()),
    }
}

/// Every place where the file may now be that a recording in `folder` calls `name`, the likeliest first: its
/// [original] path, and then as much of that as matches under each folder from `folder` up, or from the current one up.
pub fn search(name: &str, folder: &Path) -> Vec<PathBuf> {
    let original = original(name);
    let path = original.as_deref().map_or(index::split_key(name).0.into(), Path::to_string_lossy);
    let is_plain = |part: &&str| matches!(Path::new(part).components().next(), Some(Component::Normal(_)));
    let parts: Vec<_> = path.split(['/', '\\']).filter(is_plain).collect();
    let starts = [folder, Path::new("")].map(|start| resolved(&start.join(".")));
    let mut places = Vec::from_iter(original.clone());
    for first in parts.len().saturating_sub(MAX_PARTS_SOUGHT)..parts.len() {
        let tail: PathBuf = parts[first..].iter().collect();
        places.extend(starts.iter().flat_map(|start| start.ancestors()).map(|folder| folder.join(&tail)));
    }
    places.retain(|place| place.exists());
    places
}

/// `origin` with its paths as `rename` gives them. The base of a world file gets a key if `is_private` says so.
fn renamed(
    origin: &WorldOrigin,
    rename: impl Fn(&Path) -> String,
    is_private: impl FnOnce(&str) -> bool,
) -> WorldOrigin {
    let content = origin.content().map(|path| rename(Path::new(path)));
    renamed_world(origin.bare(), rename, is_private).with_content(content)
}

fn renamed_world(
    origin: &WorldOrigin,
    rename: impl FnOnce(&Path) -> String,
    is_private: impl FnOnce(&str) -> bool,
) -> WorldOrigin {
    if is_reserved(origin.name()) {
        return origin.clone();
    }
    let path = Path::new(origin.name());
    let mut origin = with_name(origin, rename(path));
    if let WorldOrigin::File { text, .. } = &mut origin {
        let mut keyed = None;
        WorldFile::with_base_renamed(text, |base| {
            if !is_reserved(base) && is_private(base) {
                keyed = Some(for_anywhere(&resolve(base, path.parent().unwrap_or(path))));
            }
            String::new()
        });
        // A base that stays is left as the user wrote it, so that the text is still that of their file.
        if let Some(base) = keyed {
            *text = WorldFile::with_base_renamed(text, |_| base);
        }
    }
    origin
}

/// The absolute path, with links and `..` resolved as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let real = absolute.ancestors().find_map(|existing| {
        let rest = absolute.strip_prefix(existing).ok()?;
        Some(dunce::canonicalize(existing).ok()?.components().chain(rest.components()).collect())
    });
    real.unwrap_or(absolute)
}

/// The top of the Git repository that holds both, if one does.
fn shared_repository<'a>(target: &Path, file: &'a Path) -> Option<&'a Path> {
    file.ancestors().find(|folder| folder.join(".git").exists()).filter(|top| target.starts_with(top) && target != *top)
}

/// The path of `target` within `folder`, with forward slashes, unless that would give the user's name away.
fn way_down(folder: &Path, target: &Path) -> Option<String> {
    let parts: Vec<_> = target.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    (!parts.iter().any(|part| is_users_name(part))).then(|| parts.join("/"))
}

fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default()
}

/// Whether `part` is the name of the user's home folder.
fn is_users_name(part: &str) -> bool {
    std::env::home_dir().is_some_and(|home| home.file_name().is_some_and(|name| name.eq_ignore_ascii_case(part)))
}

/// A folder that is called `village` must not come to mean the built-in world.
fn unreserved(path: String) -> String {
    if is_reserved(&path) { format!("./{path}") } else { path }
}
