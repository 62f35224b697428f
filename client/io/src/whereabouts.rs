//! How one file names another, so that the name still holds from another folder, after a move and in another clone.
//!
//! Guessing is safe here: a recording has the digests of its landblocks, so a wrong world is refused.

use std::path::{Component, Path, PathBuf};

/// The absolute path, with links and `..` resolved as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let real = absolute.ancestors().find_map(|existing| {
        let rest = absolute.strip_prefix(existing).ok()?;
        Some(existing.canonicalize().ok()?.components().chain(rest.components()).collect::<PathBuf>())
    });
    // Windows answers with a prefix that people do not write and other programs do not take.
    match real.as_deref().and_then(Path::to_str).and_then(|real| real.strip_prefix(r"\\?\")) {
        Some(plain) if !plain.starts_with("UNC") => plain.into(),
        _ => real.unwrap_or(absolute),
    }
}

fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The top of the Git repository that holds both, if one does.
fn shared_repository<'a>(target: &Path, file: &'a Path) -> Option<&'a Path> {
    file.ancestors().find(|folder| folder.join(".git").exists()).filter(|top| target.starts_with(top) && target != *top)
}

/// What a recording at `file` should call `target`: its path from the top of their repository, or else its whole path.
pub fn remembered(target: &Path, file: &Path) -> String {
    let (target, file) = (resolved(target), resolved(file));
    let within = shared_repository(&target, &file).and_then(|top| target.strip_prefix(top).ok());
    within.map_or_else(|| target.display().to_string(), with_slashes)
}

/// What a script at `file` should call `target`: the way there if that stays within their repository or the script's
/// folder, or else its whole path.
pub fn from_script(target: &Path, file: &Path) -> String {
    let (target, file) = (resolved(target), resolved(file));
    let reach = if shared_repository(&target, &file).is_some() { usize::MAX } else { 1 };
    let mut ways = file.ancestors().skip(1).take(reach).enumerate();
    let way = ways.find_map(|(ups, folder)| Some((ups, with_slashes(target.strip_prefix(folder).ok()?))));
    match way {
        // Without the dot, a folder called `village` or `game` would mean something else.
        Some((0, down)) => format!("./{down}"),
        Some((ups, down)) => "../".repeat(ups) + &down,
        None => target.display().to_string(),
    }
}

/// Where `name`, which the recording at `file` [remembered], is now: there, or under a folder that holds the recording
/// or the current one, by as much of its path as matches.
pub fn find(name: &str, file: &Path) -> Option<PathBuf> {
    if Path::new(name).is_absolute() && Path::new(name).exists() {
        return Some(name.into());
    }
    let is_plain = |part: &&str| matches!(Path::new(part).components().next(), Some(Component::Normal(_)));
    let parts: Vec<_> = name.split(['/', '\\']).filter(is_plain).collect();
    let (file, here) = (resolved(file), resolved(Path::new(".")));
    // No real path is deeper, and a recording's word must not start a long search.
    (parts.len().saturating_sub(32)..parts.len()).find_map(|dropped| {
        let tail: PathBuf = parts[dropped..].iter().collect();
        file.ancestors().skip(1).chain(here.ancestors()).map(|folder| folder.join(&tail)).find(|path| path.exists())
    })
}
