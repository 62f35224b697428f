//! Reading files within a limit, and the one way to write them.
//!
//! Every file that a command writes goes through [`NewFile`], which keeps four promises:
//!
//! - A file that exists is replaced only with `--force`, or if it has [Doorstep's mark](write_own).
//! - A file that this process has read is never replaced, even with `--force`.
//! - The old file stays until all of the new one is on disk.
//! - A file has one writer at a time, and a second is refused.

mod inputs;
mod marks;
mod new_file;

use std::path::Path;

pub use inputs::{MAX_BYTES_IN_MEMORY, MAX_TEXT_BYTES, is_input, open, protect, read_bytes, read_text};
pub use marks::{Own, write_own};
pub use new_file::{NewFile, check_writable, path_while_written, prepare_folder, update, write};

/// Whether the name ends in this extension, in any letter case.
pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
