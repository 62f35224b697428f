//! The file of exceptions that `--strict` lets pass.

use std::path::Path;

use anyhow::{Result, bail};
use doorstep_io::files;
use doorstep_io::output::note;
use doorstep_physics::stream::printable;

/// What an exception can be for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    Unreached,
    OneWay,
    GaveUp,
}

const TROUBLES: [(&str, Trouble); 3] =
    [("unreached", Trouble::Unreached), ("one-way", Trouble::OneWay), ("gave-up", Trouble::GaveUp)];

#[derive(Default)]
pub struct Accepted {
    file: String,
    exceptions: Vec<Exception>,
}

struct Exception {
    line: usize,
    /// Without one, it is for any.
    trouble: Option<Trouble>,
    /// A name or an id, in lower case.
    subject: String,
    is_used: bool,
}

impl Accepted {
    pub fn read(path: &Path) -> Result<Self> {
        let (file, mut exceptions) = (path.display().to_string(), Vec::new());
        for (text, line) in files::read_text(path)?.lines().zip(1..) {
            match Exception::parse(line, text) {
                Ok(exception) => exceptions.extend(exception),
                Err(cause) => bail!("{file}: line {line}: {cause}"),
            }
        }
        Ok(Self { file, exceptions })
    }

    /// Whether some line accepts this trouble with something that goes by any of `names`.
    pub fn accepts(&mut self, trouble: Trouble, names: &[String]) -> bool {
        let (names, mut accepts): (Vec<_>, _) = (names.iter().map(|name| name.to_lowercase()).collect(), false);
        for exception in &mut self.exceptions {
            if exception.trouble.is_none_or(|own| own == trouble) && names.contains(&exception.subject) {
                (exception.is_used, accepts) = (true, true);
            }
        }
        accepts
    }

    /// An exception that is no longer needed would hide the next mistake there.
    pub fn warn_of_unused(&self) {
        for Exception { line, subject, .. } in self.exceptions.iter().filter(|exception| !exception.is_used) {
            note(printable(&format!("warning: {}: line {line}: `{subject}` needs no exception", self.file)));
        }
    }
}

impl Exception {
    fn parse(line: usize, text: &str) -> Result<Option<Self>, &'static str> {
        let text = text.trim().to_lowercase().replace(['\u{201C}', '\u{201D}'], "\"");
        let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((&text, ""));
        let trouble = TROUBLES.iter().find(|(word, _)| *word == first.replace('_', "-")).map(|&(_, trouble)| trouble);
        let rest = if trouble.is_some() { rest.trim_start() } else { &text };
        let (subject, after) = match rest.strip_prefix('"') {
            Some(inside) => inside.split_once('"').ok_or("a quotation mark is not closed")?,
            None => rest.split_at(rest.find('#').unwrap_or(rest.len())),
        };
        match subject.trim() {
            _ if !(after.is_empty() || after.trim_start().starts_with('#')) => {
                Err("only a comment may follow the name")
            }
            "" if trouble.is_some() => Err("a name, a cell or an entity's id is missing"),
            "" => Ok(None),
            subject => Ok(Some(Self { line, trouble, subject: subject.into(), is_used: false })),
        }
    }
}
