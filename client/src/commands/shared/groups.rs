//! A group of wrong answers, in words.

use doorstep_io::output::printable;
use doorstep_tools::compare::{Field, Group};
use doorstep_tools::diagnose::counted;

/// At most this many of a group's details are printed. `--json` has them all.
const MAX_DETAILS: usize = 6;

/// A paragraph on `group`, after an empty line. `place` says where its typical case is.
pub fn describe(group: &Group, place: &str) -> String {
    let mut heading = format!("{}: {}", group.name, counted(group.ids.len() as u64, "case"));
    if !group.fields.is_empty() {
        let standing = if group.proved { "proved" } else { "not proved" };
        heading += &format!(", in {}; {standing}", field_names(&group.fields).join(", "));
    }
    let mut lines = vec![String::new(), heading, format!("  {}", group.cause)];
    lines.extend(group.details.iter().take(MAX_DETAILS).map(|detail| format!("  {detail}")));
    if group.details.len() > MAX_DETAILS {
        lines.push(format!("  And {} more, which `compare --json` lists.", group.details.len() - MAX_DETAILS));
    }
    lines.push(format!("  A typical case is {}: {place}", group.example.query.name()));
    lines.extend(group.example.evidence.iter().flat_map(|text| text.lines()).map(|line| format!("    {line}")));
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

/// The keys that `fields` have in a result.
pub fn field_names(fields: &[Field]) -> Vec<&'static str> {
    fields.iter().map(|field| field.name()).collect()
}
