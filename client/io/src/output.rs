//! Printing results and progress. Nothing here panics when the reader has gone away.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};

/// Prints a line of the result. A reader that has had enough, such as `head`, is no error and changes no exit status.
pub fn say(line: impl Display) -> io::Result<()> {
    unless_closed(writeln!(io::stdout().lock(), "{line}"))
}

/// The result of a write, unless all that went wrong is that the reader has gone away.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Prints a line that is no part of the result, such as a warning.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{line}");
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
