//! Printing results and progress. Nothing here panics when the reader has gone away.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

pub use doorstep_physics::stream::printable;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

/// Prints a line of the result. A reader that has had enough, such as `head`, is no error and changes no exit status.
pub fn say(line: impl Display) -> io::Result<()> {
    unless_closed(writeln!(io::stdout().lock(), "{}", escaped(&line.to_string())))
}

/// Prints a result as one line of JSON.
pub fn say_json(result: &impl Serialize) -> io::Result<()> {
    say(serde_json::to_string(result)?)
}

/// `text` with each character that could steer a terminal, but for line feeds and tabs, written as in `\u202e`. JSON
/// stays JSON and means the same. All that [`say`] and [`note`] print goes through this.
pub fn escaped(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

/// The result of a write, unless all that went wrong is that the reader has gone away.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Prints a line that is no part of the result, such as a warning.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{}", escaped(&line.to_string()));
}

/// A bar on standard error that counts up to `total` of `unit`. It is drawn only on a terminal.
pub fn progress(total: u64, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {human_pos}/{human_len} {prefix}, {eta} left {msg}");
    ProgressBar::new(total).with_prefix(unit).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// The first `most` of `items` apart by commas, and how many more there are.
pub fn shortened(items: &[impl ToString], most: usize) -> String {
    let shown = items.iter().take(most).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(most) {
        _ if items.is_empty() => "none".into(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
