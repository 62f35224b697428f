//! Several files as one stream: for each, a line with its size and its path in the repository, then its bytes.

use std::collections::BTreeMap;

/// The files by path, or `None` if the stream is not a bundle.
pub fn split(mut bundle: &[u8]) -> Option<BTreeMap<&str, &[u8]>> {
    let mut files = BTreeMap::new();
    while !bundle.is_empty() {
        let (line, rest) = bundle.split_at(bundle.iter().position(|&byte| byte == b'\n')? + 1);
        let (size, path) = str::from_utf8(line).ok()?.trim().split_once(' ')?;
        let (bytes, rest) = rest.split_at_checked(size.parse().ok()?)?;
        files.insert(path, bytes);
        bundle = rest;
    }
    Some(files)
}
