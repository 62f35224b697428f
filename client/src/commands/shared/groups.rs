//! A group of wrong answers, in words.

use doorstep_physics::stream::printable;
use doorstep_tools::compare::{Field, Group};
use doorstep_tools::diagnose::counted;

/// A paragraph on `group`, after an empty line. `place` says where its simplest case is.
pub fn describe(group: &Group, place: &str) -> String {
    let mut heading = format!("{}: {}", group.name, counted(group.count, "case"));
    if !group.fields.is_empty() {
        heading += &format!(", in {}", field_names(&group.fields).join(", "));
    }
    if let Some(rule) = group.rule {
        heading += &format!("; rule {rule}");
    }
    let simplest = format!("  The simplest is case {}: {place}", group.example.query.name());
    let details = group.example.details.iter().map(|detail| format!("    {detail}"));
    let lines = [String::new(), heading, format!("  {}", group.cause), simplest].into_iter().chain(details);
    lines.map(|line| printable(&line)).collect::<Vec<_>>().join("\n")
}

/// Their keys in a result.
pub fn field_names(fields: &[Field]) -> Vec<&'static str> {
    fields.iter().map(|field| field.name()).collect()
}
