//! The mark by which Doorstep knows a file that it made, and so may make again without being asked.
//!
//! The mark has a checksum of the rest of the file, so a file that someone has edited since is theirs.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{MAX_TEXT_BYTES, write};

/// The length of a PNG file's signature and first chunk.
const PNG_HEADER_BYTES: usize = 33;

/// A kind of file that can be made again from its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Own {
    /// An SVG document. The mark is a comment on its second line.
    Plot,
    /// An HTML page. The mark is a comment on its second line.
    Report,
    /// A walk script. The mark is a comment on its second line.
    Script,
    /// A PNG picture. The mark is a text chunk after its header.
    Shot,
}

/// Writes a file with Doorstep's mark in it, and gives its size in bytes. Even without `force` it replaces an earlier
/// file of the same kind, unless that has been edited.
pub fn write_own(path: &Path, kind: Own, bytes: impl AsRef<[u8]>, force: bool) -> Result<usize> {
    let is_own = || {
        let may_be_own = fs::metadata(path).is_ok_and(|old| old.is_file() && old.len() <= MAX_TEXT_BYTES);
        may_be_own && fs::read(path).is_ok_and(|old| kind.is_marked(old))
    };
    let marked = kind.marked(bytes.as_ref());
    write(path, &marked, force || is_own()).map(|()| marked.len())
}

impl Own {
    fn marked(self, bytes: &[u8]) -> Vec<u8> {
        let (head, rest) = bytes.split_at(self.mark_offset(bytes));
        [head, &self.mark(&self.normalized(bytes.to_vec())), rest].concat()
    }

    fn is_marked(self, bytes: Vec<u8>) -> bool {
        let mut bytes = self.normalized(bytes);
        let start = self.mark_offset(&bytes);
        let end = bytes.len().min(start + self.mark(&[]).len());
        let found: Vec<_> = bytes.drain(start..end).collect();
        found == self.mark(&bytes)
    }

    /// Git may change the line endings of text, and that is no edit.
    fn normalized(self, mut bytes: Vec<u8>) -> Vec<u8> {
        if self != Self::Shot {
            bytes.retain(|&byte| byte != b'\r');
        }
        bytes
    }

    fn mark_offset(self, bytes: &[u8]) -> usize {
        match self {
            Self::Shot => bytes.len().min(PNG_HEADER_BYTES),
            _ => bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1),
        }
    }

    /// The mark for a file of these bytes. Its length depends on the kind alone.
    fn mark(self, bytes: &[u8]) -> Vec<u8> {
        let words = format!("made by Doorstep, checksum {:08x}.", crc32fast::hash(bytes));
        match self {
            Self::Plot => format!("<!-- A plot {words} -->\n").into(),
            Self::Report => format!("<!-- A report {words} -->\n").into(),
            Self::Script => format!("# A script {words}\n").into(),
            Self::Shot => {
                let chunk = format!("tEXtComment\0A picture {words}").into_bytes();
                let data_length = (chunk.len() - "tEXt".len()) as u32;
                [&data_length.to_be_bytes()[..], &chunk, &crc32fast::hash(&chunk).to_be_bytes()].concat()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KINDS: [Own; 4] = [Own::Plot, Own::Report, Own::Script, Own::Shot];
    const TEXT: &[u8] = b"a first line\nand a second, which is longer than the header of a picture\n";

    #[test]
    fn a_mark_holds_for_its_own_kind_until_any_byte_changes() {
        for kind in KINDS {
            let marked = kind.marked(TEXT);
            assert_eq!(KINDS.map(|other| other.is_marked(marked.clone())), KINDS.map(|other| other == kind));
            assert!(!kind.is_marked(TEXT.into()) && !kind.is_marked(Vec::new()));
            for index in 0..marked.len() {
                let mut edited = marked.clone();
                edited[index] ^= 1;
                assert!(!kind.is_marked(edited), "{kind:?}, byte {index}");
            }
        }
    }

    #[test]
    fn other_line_endings_are_no_edit() {
        let marked = String::from_utf8(Own::Plot.marked(TEXT)).unwrap();
        assert!(Own::Plot.is_marked(marked.replace('\n', "\r\n").into()));
    }
}
