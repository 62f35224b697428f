//! The result of `reach` as text: what is wrong, and then what was covered.

use doorstep_io::output::shortened;
use doorstep_script::navigate::LandmarkKind;
use doorstep_tools::diagnose::counted;

use super::report::{Coverage, GaveUp, Report, Row};

/// The most entries of one list that the text has.
const ENTRIES_SHOWN: usize = 60;
/// Smaller ledges than this are mostly furniture, and only the JSON has them, in square metres.
const SMALLEST_LEDGE_SHOWN: f64 = 10.0;
/// The most landblocks that are named as not searched.
const LANDBLOCKS_SHOWN: usize = 8;

/// Such as `room "cellar"`.
pub fn title(kind: LandmarkKind, name: Option<&str>) -> String {
    match (kind, name) {
        (LandmarkKind::Ground, Some(room)) => format!("ground in \"{room}\""),
        (kind, Some(name)) => format!("{} \"{name}\"", kind.name()),
        (kind, None) => kind.name().into(),
    }
}

pub fn lines(report: &Report) -> Vec<String> {
    let is_notable = |row: &&Row| {
        row.kind != LandmarkKind::Ground
            || (row.location.position.cell.is_indoor() && row.area >= Some(SMALLEST_LEDGE_SHOWN))
    };
    let by_jumping = report.reached.iter().filter(|row| row.jump_skill.is_some()).filter(is_notable);
    let ledges = report.unreached_ground.iter().filter(is_notable);
    let gave_up = |GaveUp { cell, name, cause, accepted }: &GaveUp| {
        format!("{}: {cause}{}", named(cell, name.as_deref()), if *accepted { " (accepted)" } else { "" })
    };
    [
        list("unreached", report.unreached.iter().map(|row| line(row, "would take"))),
        list("one-way: there is a way in, and none back", report.one_way.iter().map(|row| line(row, "takes"))),
        list("reached only on an assumption", report.assumed.iter().map(|row| line(row, "takes"))),
        list("reached only by jumping", by_jumping.map(|row| line(row, "takes"))),
        list("unreached ground in rooms that are reached", ledges.map(|row| line(row, "would take"))),
        list("the search gave up", report.gave_up.iter().map(gave_up)),
        summary(report),
    ]
    .concat()
}

fn list(heading: &str, rows: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<_> = rows.map(|row| format!("  {row}")).collect();
    if lines.len() > ENTRIES_SHOWN {
        let more = lines.split_off(ENTRIES_SHOWN).len();
        lines.push(format!("  and {more} more (see --json)"));
    }
    if !lines.is_empty() {
        lines.insert(0, format!("{heading}:"));
    }
    lines
}

fn line(row: &Row, takes: &str) -> String {
    let cell = named(&row.location.cell, row.object.as_ref().and(row.location.room.as_deref()));
    let (part, origin) = (if row.partly { "part of " } else { "" }, row.location.position.origin);
    let mut line = format!("{part}{} at {cell} {origin:.2}", title(row.kind, row.name.as_deref()));
    let area = row.area.filter(|_| row.partly || row.kind == LandmarkKind::Ground);
    line.extend(area.map(|area| format!(", {area:.1} square metres")));
    line.extend(row.jump_skill.map(|skill| format!(", {takes} jump skill {skill}")));
    line.extend(row.assumption.as_ref().map(|assumption| format!(", if {assumption}")));
    line.extend(row.cause.as_ref().map(|cause| format!(", since {cause}")));
    line.extend(row.script.as_ref().map(|script| format!(": {script}")));
    line + if row.accepted { " (accepted)" } else { "" }
}

fn summary(report: &Report) -> Vec<String> {
    let Coverage { start, resolution, landblocks, landblocks_not_searched } = &report.coverage;
    use LandmarkKind::*;
    let kinds = [Room, Item, Character, Door, Container, Lever, Plate, Portal, Object];
    let counts = kinds.into_iter().filter_map(|kind| {
        let count = |rows: &[Row]| rows.iter().filter(|row| row.kind == kind && !row.partly).count();
        let all = count(&report.reached) + count(&report.one_way) + count(&report.assumed) + count(&report.unreached);
        (all > 0).then(|| format!("{} of {all} {}s", count(&report.reached), kind.name()))
    });
    let counts: Vec<_> = counts.collect();
    let outdoors = match report.outdoor_area {
        0 => String::new(),
        area => format!(" ({area} square metres outdoors)"),
    };
    let mut lines = vec![
        if counts.is_empty() {
            "there is no room or object to reach".into()
        } else {
            format!("reached and left: {}", counts.join(", "))
        },
        format!(
            "searched {}{outdoors} {} from {} {:.2}, every {} m, and every {} m in open country: {}",
            counted(*landblocks as u64, "landblock"),
            resolution.jump_skill.map_or("on foot".into(), |skill| format!("with jump skill {skill}")),
            named(&start.cell, start.room.as_deref()),
            start.position.origin,
            resolution.spacing,
            resolution.open_country_spacing,
            if report.complete { "complete" } else { "incomplete" },
        ),
    ];
    if !landblocks_not_searched.is_empty() {
        let listed = shortened(landblocks_not_searched, LANDBLOCKS_SHOWN);
        lines.push(format!("not searched, since they are too far or no walk leads there (use --at): {listed}"));
    }
    if let Some(plan) = &report.plan {
        let scripts = report.reached.len() + report.one_way.len();
        lines.push(format!("wrote {plan} and {} beside it", counted(scripts as u64, "script")));
    }
    lines.push(report.world.to_string());
    lines
}

fn named(cell: &str, name: Option<&str>) -> String {
    name.map_or_else(|| cell.into(), |name| format!("{cell} \"{name}\""))
}
