//! The file of `--accept`: findings that the user knows of, and that are not to fail a check.
//!
//! Every command reads the same grammar. A line is `[KIND] [SUBJECT] [at most N]`, and `#` starts a comment.

use std::path::Path;

use anyhow::Result;
use doorstep_io::files;
use doorstep_io::output::note;
use doorstep_script::is_same_name;
use doorstep_sim::LoadError;

const QUOTES: [char; 3] = ['"', '\u{201C}', '\u{201D}'];

/// The kinds of finding that a command has. They tell a line's kind from the first word of its subject.
#[derive(Clone, Copy)]
pub enum Kinds<'a> {
    /// Only the listed kinds, and each finding has a subject.
    WithSubjects(&'a [&'a str]),
    /// Any word, and no finding has a subject. So a number needs no `at most` before it.
    WithoutSubjects,
}

/// Something that a check has found.
pub struct Finding<'a> {
    pub kind: &'a str,
    /// Every name and id that its subject goes by.
    pub names: Vec<String>,
    /// How many the finding counts for against an `at most`.
    pub count: u64,
}

/// What the file makes of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    /// A line is about it, but accepts only this many.
    OverLimit(u64),
    NotListed,
}

/// The lines of an accept file.
#[derive(Default)]
pub struct Accepted {
    file: String,
    entries: Vec<Entry>,
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Entry {
    line: usize,
    /// The kind of finding. Without a kind, the entry is about findings of any kind.
    kind: Option<String>,
    /// The subject of the finding. Without a subject, the entry is about all findings of its kind.
    subject: Option<String>,
    limit: Option<u64>,
}

impl Accepted {
    /// Reads the file, if there is one. Without one nothing is accepted.
    pub fn read(path: Option<&Path>, kinds: Kinds<'_>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::default()) };
        let (file, mut entries) = (path.display().to_string(), Vec::new());
        for (text, line) in files::read_text(path)?.lines().zip(1..) {
            let entry = Entry::parse(text, kinds).map_err(|cause| LoadError::on_line(&file, line, cause))?;
            entries.extend(entry.map(|entry| Entry { line, ..entry }));
        }
        Ok(Self { file, entries })
    }

    /// The verdict on each of all the `findings` of a check. It warns of each line that is about none of them, since that
    /// line would hide the next mistake there.
    pub fn judge(&self, findings: &[Finding<'_>]) -> Vec<Verdict> {
        let mut verdicts = vec![Verdict::NotListed; findings.len()];
        for entry in &self.entries {
            let matched: Vec<_> = (0..findings.len()).filter(|&index| entry.is_about(&findings[index])).collect();
            if matched.is_empty() {
                let words: Vec<_> = entry.kind.iter().chain(&entry.subject).map(String::as_str).collect();
                note(format_args!(
                    "warning: {}: line {}: `{}` matches nothing that was found",
                    self.file,
                    entry.line,
                    words.join(" ")
                ));
            }
            let total: u64 = matched.iter().map(|&index| findings[index].count).sum();
            let verdict = entry.limit.filter(|&limit| total > limit).map_or(Verdict::Accepted, Verdict::OverLimit);
            for index in matched {
                if verdicts[index] != Verdict::Accepted {
                    verdicts[index] = verdict;
                }
            }
        }
        verdicts
    }
}

impl Entry {
    fn parse(text: &str, kinds: Kinds<'_>) -> Result<Option<Self>, &'static str> {
        // A name in quotation marks may hold `#`, and other quotation marks. A comment may hold them too.
        let (mut before, mut quoted, mut after) = (without_comment(text), None, "");
        if let Some((start, _)) =
            before.split_once(QUOTES).filter(|(start, _)| words(start).iter().all(|word| kinds.has(word)))
        {
            let inside = text[start.len()..].strip_prefix(QUOTES).unwrap_or_default();
            let mut splits = inside
                .match_indices(QUOTES)
                .map(|(at, quote)| (&inside[..at], without_comment(&inside[at + quote.len()..])));
            let (name, rest) =
                splits.find(|(_, rest)| !rest.contains(QUOTES)).ok_or("a quotation mark is not closed")?;
            (before, quoted, after) = (start, Some(name.to_owned()), rest);
        }
        let (mut before, mut after) = (words(before), words(after));
        let kind = before.first().is_some_and(|word| kinds.has(word)).then(|| normalized_kind(before.remove(0)));
        let limit = take_limit(if quoted.is_some() { &mut after } else { &mut before }, kinds)?;
        if quoted.is_some() && !(before.is_empty() && after.is_empty()) {
            return Err("only `at most N` or a comment may follow the name");
        }
        let subject = quoted.or_else(|| (!before.is_empty()).then(|| before.join(" ")));
        match (&kind, &subject, kinds) {
            (_, Some(_), Kinds::WithoutSubjects) => {
                Err("expected a group's name and perhaps a limit, as in `no-step-up at most 120`")
            }
            (None, None, _) if limit.is_some() => Err("a kind or a name must come before the limit"),
            (None, None, _) => Ok(None),
            _ => Ok(Some(Self { line: 0, kind, subject, limit })),
        }
    }

    fn is_about(&self, finding: &Finding<'_>) -> bool {
        self.kind.as_ref().is_none_or(|kind| *kind == normalized_kind(finding.kind))
            && self.subject.as_ref().is_none_or(|subject| finding.names.iter().any(|name| is_same_name(name, subject)))
    }
}

impl Kinds<'_> {
    fn has(self, word: &str) -> bool {
        match self {
            Self::WithSubjects(kinds) => kinds.iter().any(|kind| normalized_kind(kind) == normalized_kind(word)),
            Self::WithoutSubjects => true,
        }
    }
}

fn without_comment(text: &str) -> &str {
    text.split('#').next().unwrap_or_default()
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

/// A heading of a report, such as `no-step-up: 12 cases`, can be pasted.
fn normalized_kind(word: &str) -> String {
    word.trim_end_matches(':').to_lowercase().replace('_', "-")
}

/// Removes the limit from the end of `words`, if they have one.
fn take_limit(words: &mut Vec<&str>, kinds: Kinds<'_>) -> Result<Option<u64>, &'static str> {
    let start =
        words.windows(2).rposition(|pair| pair[0].eq_ignore_ascii_case("at") && pair[1].eq_ignore_ascii_case("most"));
    let first_of_number = start.map_or(0, |start| start + 2);
    let limit = match words[first_of_number..] {
        [number] | [number, "case" | "cases"] => number.parse().ok(),
        _ => None,
    };
    match (start, limit, kinds) {
        (Some(_), None, _) => return Err("a whole number must follow `at most`"),
        (None, None, _) | (None, _, Kinds::WithSubjects(_)) => return Ok(None),
        _ => words.truncate(start.unwrap_or(0)),
    }
    Ok(limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    const KINDS: Kinds<'_> = Kinds::WithSubjects(&["unreached", "one-way"]);

    fn entry(kind: Option<&str>, subject: Option<&str>, limit: Option<u64>) -> Entry {
        Entry { line: 0, kind: kind.map(Into::into), subject: subject.map(Into::into), limit }
    }

    #[test]
    fn a_line_has_any_of_a_kind_a_subject_and_a_limit() {
        for (text, kind, subject, limit) in [
            ("Great  hall # it is \"locked\"", None, Some("Great hall"), None),
            ("One_Way Room 12", Some("one-way"), Some("Room 12"), None),
            ("unreached 12", Some("unreached"), Some("12"), None),
            ("unreached At Most 3", Some("unreached"), None, Some(3)),
            ("Rat at most 2", None, Some("Rat"), Some(2)),
            ("Tom \"the\" Rat", None, Some("Tom \"the\" Rat"), None),
            ("\"unreached\"", None, Some("unreached"), None),
            ("one-way \u{201C}Cell #4\u{201D} at most 1 # \"for now\"", Some("one-way"), Some("Cell #4"), Some(1)),
            ("\"The \"Pit\"\"", None, Some("The \"Pit\""), None),
        ] {
            assert_eq!(Entry::parse(text, KINDS), Ok(Some(entry(kind, subject, limit))), "{text}");
        }
        for text in ["no-step-up 12", "No-Step-Up: 12 cases", "no-step-up at most 12"] {
            assert_eq!(Entry::parse(text, Kinds::WithoutSubjects), Ok(Some(entry(Some("no-step-up"), None, Some(12)))));
        }
        assert_eq!(Entry::parse(" # only a \"comment", KINDS), Ok(None));
    }

    #[test]
    fn a_line_that_could_mean_something_else_is_refused() {
        for (text, kinds, cause) in [
            ("\"vault", KINDS, "not closed"),
            ("\"vault\" door", KINDS, "may follow the name"),
            ("vault at most some", KINDS, "a whole number"),
            ("at most 3", KINDS, "must come before"),
            ("no-step-up many", Kinds::WithoutSubjects, "expected a group's name"),
        ] {
            assert!(Entry::parse(text, kinds).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn a_limit_counts_all_that_its_line_is_about_and_another_line_may_still_accept_some() {
        let entries = vec![entry(None, Some("key"), None), entry(Some("unreached"), None, Some(2))];
        let findings = [("unreached", "Key"), ("unreached", "Rat"), ("one-way", "Pit"), ("unreached", "Rat")]
            .map(|(kind, name)| Finding { kind, names: vec![name.into()], count: 1 });
        let accepted = Accepted { file: String::new(), entries };
        assert_eq!(accepted.judge(&findings[..3]), [Verdict::Accepted, Verdict::Accepted, Verdict::NotListed]);
        assert_eq!(accepted.judge(&findings)[..2], [Verdict::Accepted, Verdict::OverLimit(2)]);
    }
}
