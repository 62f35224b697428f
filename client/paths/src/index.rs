//! The user's own list of where worlds are: a file for each key, in the data folder, that holds the path.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The number of hexadecimal digits in a key.
const KEY_DIGITS: usize = 10;

/// Doorstep's folder among the user's data, if the environment names one.
pub fn data_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = if cfg!(windows) {
        variable("LOCALAPPDATA")?
    } else if cfg!(target_os = "macos") {
        variable("HOME")?.join("Library/Application Support")
    } else {
        variable("XDG_DATA_HOME").or_else(|| Some(variable("HOME")?.join(".local/share")))?
    };
    Some(base.join("doorstep"))
}

/// Notes an absolute path, and gives its key. If the note cannot be written, the key is still valid, and finds nothing.
pub(crate) fn remember(path: &Path) -> String {
    let home = env::home_dir().map(|home| crate::resolved(&home));
    let entry =
        home.and_then(|home| path.strip_prefix(home).ok()).map_or(path.into(), |rest| Path::new("~").join(rest));
    let entry = entry.to_string_lossy();
    let Some(folder) = folder().filter(|folder| fs::create_dir_all(folder).is_ok()) else {
        return "0".repeat(KEY_DIGITS);
    };
    let mut hasher = DefaultHasher::new();
    (salt(&folder), &entry).hash(&mut hasher);
    let key = format!("{:016x}", hasher.finish())[..KEY_DIGITS].to_owned();
    if fs::read_to_string(folder.join(&key)).ok().as_deref() != Some(&entry) {
        let _ = fs::write(folder.join(&key), entry.as_bytes());
    }
    key
}

/// The path that was noted under `key` on this machine.
pub(crate) fn recall(key: &str) -> Option<PathBuf> {
    let entry = PathBuf::from(fs::read_to_string(folder()?.join(key)).ok()?);
    match entry.strip_prefix("~") {
        Ok(rest) => Some(env::home_dir()?.join(rest)),
        Err(_) => entry.is_absolute().then_some(entry),
    }
}

/// Splits `town@3fa9c2d1e0` into the name and the key.
pub(crate) fn split_key(name: &str) -> (&str, Option<&str>) {
    let is_key = |key: &str| key.len() == KEY_DIGITS && key.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.rsplit_once('@').filter(|(_, key)| is_key(key)).map_or((name, None), |(name, key)| (name, Some(key)))
}

fn folder() -> Option<PathBuf> {
    Some(data_folder()?.join("paths"))
}

/// A random number that stays on this machine. Without it, a guess at a path could be tested against its key.
fn salt(folder: &Path) -> String {
    let path = folder.join("salt");
    fs::read_to_string(&path).ok().filter(|salt| !salt.is_empty()).unwrap_or_else(|| {
        let salt = format!("{:016x}", RandomState::new().hash_one(()));
        let _ = fs::write(path, &salt);
        salt
    })
}
