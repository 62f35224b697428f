//! Runs SQL as MySQL would, as far as it defines weenies, instances and links. No database is needed.

mod rows;
mod statements;
mod tables;
mod tokens;
mod values;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use self::rows::Counters;
use self::statements::{Layouts, Statements};
use self::tables::Table;
use super::{Content, Problem, Source};
use crate::decode_text;

/// Runs files of SQL, one after another, into one [`Content`].
pub struct ContentReader {
    content: Content,
    tables: Vec<Table>,
    counters: Counters,
    layouts: Layouts,
    /// The name of each table that a file has created, in lower case.
    created: BTreeSet<Vec<u8>>,
}

impl Default for ContentReader {
    fn default() -> Self {
        let (content, counters, layouts, created) = Default::default();
        Self { content, tables: Table::all(), counters, layouts, created }
    }
}

impl ContentReader {
    /// Runs a file. If MySQL would refuse any of it, none of it counts, and that is among the [problems](Content::problems).
    pub fn run(&mut self, name: &str, bytes: &[u8]) {
        let file = self.content.files.len() as u32;
        self.content.files.push(name.into());
        // A release is hundreds of megabytes of plain UTF-8, and is not copied.
        let is_plain = str::from_utf8(bytes).is_ok() && bytes.contains(&b'\n');
        let text = if is_plain {
            Ok(Cow::Borrowed(bytes))
        } else {
            decode_text(name, bytes).map(|text| text.into_bytes().into())
        };
        let (line, text) = match text.map(|text| Statements::new(self, file, &text).run()) {
            Ok(Ok(())) => return self.content.commit(),
            Ok(Err(refusal)) => (refusal.line, refusal.text),
            Err(_) => (1, "this is not text, or is damaged; save it as UTF-8".into()),
        };
        self.content.roll_back();
        self.content.problems.retain(|problem| problem.source.file != file);
        self.content.problems.push(Problem { source: Source { file, line }, is_refused: true, text });
    }

    /// Says that the files so far are the stock world, and that those to come are the author's own.
    pub fn end_stock(&mut self) {
        self.content.stock = Some(Arc::new(self.content.clone()));
    }

    /// The database as it stands.
    pub fn finish(self) -> Content {
        self.content
    }
}
