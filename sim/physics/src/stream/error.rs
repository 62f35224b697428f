//! The one error for input that cannot be read.

use std::fmt;

use crate::world::CellId;

/// Bad input: the file, the place in it and the cause. It prints as `file: place: cause`, safe for a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    file: String,
    place: Option<String>,
    cause: String,
}

impl LoadError {
    /// Something is wrong with a file as a whole.
    pub fn new(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { file: file.to_string(), place: None, cause: cause.to_string() }
    }

    /// Something is wrong at `place`, such as `byte 320` or `record 0xA9B40100`.
    pub fn at(file: impl fmt::Display, place: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { place: Some(place.to_string()), ..Self::new(file, cause) }
    }

    /// Something is wrong on a line of a text file, counted from 1.
    pub fn on_line(file: impl fmt::Display, line: usize, cause: impl fmt::Display) -> Self {
        Self::at(file, format_args!("line {line}"), cause)
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in [&self.file].into_iter().chain(&self.place) {
            write!(f, "{}: ", printable(part))?;
        }
        f.write_str(&printable(&self.cause))
    }
}

impl std::error::Error for LoadError {}

/// Users' text with every character that could steer a terminal written as an escape.
pub fn printable(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::new();
    for c in text.chars() {
        if steers(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// A cell's id, followed by its room's `name` in quotes if it has one.
pub fn named_cell(cell: CellId, name: Option<&str>) -> String {
    name.map_or_else(|| cell.to_string(), |name| format!("{cell} \"{}\"", printable(name)))
}
