//! The words that a page opens with, and the same as text for an issue.

use doorstep_io::runs::{self, OpenRun};
use doorstep_physics::stream::printable;
use doorstep_sim::Rules;
use doorstep_sim::load::WorldOrigin;
use doorstep_tools::diagnose::counted;

use super::moments::Moment;

/// What the run is, as names and values.
pub fn facts(run: &OpenRun, origin: &WorldOrigin) -> Vec<(&'static str, String)> {
    let (recording, rules) = (&run.recording, run.world.rules());
    let kind = match rules {
        Rules::MENDED => "mended, ",
        _ if rules.is_original() => "original, ",
        _ => "",
    };
    let mut facts = vec![
        ("World", doorstep_io::paths::title(origin)),
        ("Rules", format!("{kind}version {}", rules.version())),
        (
            "Run",
            format!(
                "{}, {}",
                counted(recording.ticks(), "tick"),
                counted(recording.opening().players.len() as u32, "player")
            ),
        ),
        (
            "Versions",
            format!("Doorstep {}, recording format {}", env!("CARGO_PKG_VERSION"), recording.format_version()),
        ),
    ];
    facts.extend(runs::truncation(recording).map(|text| ("Warning", text)));
    if !run.changed.is_empty() {
        facts.push((
            "Warning",
            format!("{} changed since the recording", counted(run.changed.len() as u32, "landblock")),
        ));
    }
    facts
}

/// Markdown in which all that users wrote is inside one block of code, and so stays text.
pub fn issue(problem: &Moment, facts: &[(&str, String)], script: Option<&str>) -> String {
    let mut lines = vec![problem.heading.clone()];
    if !problem.text.is_empty() {
        lines.push(printable(&problem.text));
    }
    lines.push(String::new());
    lines.extend(problem.location.iter().map(|location| format!("Location: {location}")));
    lines.extend(facts.iter().map(|(name, value)| format!("{name}: {value}")));
    lines.extend(
        script.map(|script| format!("\nTo see it again, give this script to `doorstep run`:\n\n{}", script.trim_end())),
    );
    let text = lines.join("\n");
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}\n")
}
