//! The facts of a run, and the text for an issue about one of its moments.

use doorstep_io::output::printable;
use doorstep_io::paths;
use doorstep_io::runs::{self, OpenRun};
use doorstep_sim::Rules;
use doorstep_tools::diagnose::counted;

use super::download::Download;
use super::geometry::Extent;
use super::moments::{Kind, Moment};
use crate::capture::is_on_stand_in;

/// The text for an issue names at most this many of the run's other problems.
const MAX_OTHER_PROBLEMS: usize = 5;
/// The text for an issue quotes a world file of at most this many bytes.
const MAX_QUOTED_WORLD: usize = 2000;

/// A name and a value.
pub type Fact = (&'static str, String);

/// What the run is, and how much of its world the page shows.
pub fn facts(run: &OpenRun, extent: Extent) -> Vec<Fact> {
    let (recording, rules) = (&run.recording, run.world.rules());
    let kind = match rules {
        Rules::MENDED => "mended, ",
        _ if rules.is_original() => "original, ",
        _ => "",
    };
    let players = counted(recording.opening().players.len() as u32, "player");
    let shown = match extent {
        Extent::Nothing => "none of the world",
        Extent::Touched => "only what the run touched, and a box for each room",
        Extent::Surroundings => "the world near the path",
    };
    let (version, format) = (env!("CARGO_PKG_VERSION"), recording.format_version());
    let mut facts = vec![
        ("World", paths::title(&run.world.origin)),
        ("Shown", shown.to_owned()),
        ("Rules", format!("{kind}version {}", rules.version())),
        ("Run", format!("{}, {players}", counted(recording.ticks(), "tick"))),
        ("Versions", format!("Doorstep {version}, recording format {format}")),
    ];
    facts.extend(is_on_stand_in(&run.world).then(|| ("Ground", "a stand-in, with no walls".to_owned())));
    facts.extend(runs::truncation(recording).map(|text| ("Warning", text)));
    if !run.changed.is_empty() {
        let landblocks = counted(run.changed.len() as u32, "landblock");
        facts.push(("Warning", format!("{landblocks} changed since the recording")));
    }
    facts
}

/// Markdown about `moment`, one of `all`. Everything that users wrote is inside one block of code, and so stays text.
pub fn issue(moment: &Moment, all: &[Moment], facts: &[Fact], download: &Download) -> String {
    let mut lines = vec![printable(&moment.heading)];
    lines.extend(moment.verdict.as_deref().map(printable));
    if !moment.text.is_empty() && !moment.is_from_audit() {
        lines.push(printable(&moment.text));
    }
    lines.push(String::new());
    lines.extend(moment.location.map(|location| format!("Location: {location}")));
    lines.extend(facts.iter().filter(|(name, _)| *name != "Shown").map(|(name, value)| format!("{name}: {value}")));
    let others = all.iter().filter(|other| other.kind != Kind::Mark && !std::ptr::eq(*other, moment));
    lines.extend(others.take(MAX_OTHER_PROBLEMS).map(|other| format!("Also: {}", printable(&other.heading))));
    lines.push(String::new());
    lines.extend(instructions(moment, download));

    let text = lines.join("\n");
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", text.trim_end())
}

/// The lines that say how to see a moment again.
fn instructions(moment: &Moment, download: &Download) -> Vec<String> {
    let reproduction = &moment.reproduction;
    let Some((script, command)) = reproduction.script.as_ref().zip(reproduction.command.as_ref()) else {
        return vec![reproduction.outcome.clone()];
    };
    let mut lines = vec![format!("To see it again, save the script below and run: {command}")];
    lines.push(printable(&reproduction.outcome));
    lines.extend(download.needs().map(printable));
    lines.push(format!("\n{script}"));
    lines.extend(download.world_file().map(|(name, text)| {
        if text.len() <= MAX_QUOTED_WORLD {
            format!("Its world, {name}:\n\n{text}")
        } else {
            format!("Its world, {name}, is in the report's download.")
        }
    }));
    lines
}
