//! The list of groups that do not fail a run.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use doorstep_io::files;
use doorstep_sim::LoadError;
use doorstep_tools::compare::Group;

/// The names of accepted groups, each with the most cases that it may have.
#[derive(Default)]
pub struct Accepted(BTreeMap<String, u64>);

impl Accepted {
    /// Reads a file in which each line is a name, and optionally a number. `#` starts a comment.
    pub fn read(path: &Path) -> Result<Self> {
        let mut names = BTreeMap::new();
        for (text, line) in files::read_text(path)?.lines().zip(1..) {
            let entry = text.split('#').next().unwrap_or_default();
            // A report's own heading, `name: 12`, reads too.
            let words: Vec<_> =
                entry.split(|c: char| c.is_whitespace() || c == ':').filter(|word| !word.is_empty()).collect();
            let entry = match words[..] {
                [] => continue,
                [name] => Some((name, u64::MAX)),
                [name, most] | [name, most, "case" | "cases"] => most.parse().ok().map(|most| (name, most)),
                _ => None,
            };
            let cause = "expected a group's name, and after it at most a number of cases, as in `no-step-up 120`";
            let (name, most) = entry.ok_or_else(|| LoadError::on_line(path.display(), line, cause))?;
            names.insert(name.to_ascii_lowercase(), most);
        }
        Ok(Self(names))
    }

    /// The most cases that `group` may have, if it is listed.
    pub fn limit(&self, group: &Group) -> Option<u64> {
        self.0.get(&group.name).copied()
    }

    /// The names that none of `groups` has.
    pub fn unused(&self, groups: &[Group]) -> Vec<String> {
        self.0.keys().filter(|&name| groups.iter().all(|group| group.name != *name)).cloned().collect()
    }
}
