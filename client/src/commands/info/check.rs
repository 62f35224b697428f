//! Reading all of a world, and saying what is wrong with it.

use std::collections::BTreeSet;

use anyhow::Result;
use doorstep_formats::{Comparison, DatFile, Severity, Totals};
use doorstep_io::output::progress;
use doorstep_io::worlds::{self, OpenWorld};
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::{DatWorld, WorldSource};
use doorstep_tools::diagnose::counted;
use serde::Serialize;

use super::facts::Facts;
use crate::commands::shared::Status;

/// The most failures that are listed, and the most notes. All are counted.
const MAX_LISTED: usize = 10_000;

/// A count in these files, beside that in the game's end-of-life files.
#[derive(Serialize)]
struct CensusRow {
    what: &'static str,
    found: u64,
    census: u64,
}

/// What checking a world found.
#[derive(Default)]
struct Problems {
    failures: Vec<String>,
    notes: Vec<String>,
}

impl Problems {
    fn add(&mut self, severity: Severity, message: &str) {
        match severity {
            Severity::Failure => self.failures.push(message.to_owned()),
            Severity::Note => self.notes.push(message.to_owned()),
        }
    }

    fn report(mut self, facts: &mut Facts, checked: u64, unit: &str) -> Status {
        if checked == 0 && self.failures.is_empty() {
            self.failures.push(format!("the world has no {unit}, so nothing was checked"));
        }
        let ok = self.failures.is_empty();
        facts.line("checked", counted(checked, unit));
        facts.field("checked", checked);
        facts.field("ok", ok);
        for (label, key, mut messages) in [("failed", "failures", self.failures), ("noted", "notes", self.notes)] {
            facts.count(label, messages.len() as u64);
            messages.iter().take(MAX_LISTED).for_each(|message| facts.item(message));
            if messages.len() > MAX_LISTED {
                facts.item(format_args!("only the first {MAX_LISTED} are listed"));
                messages.truncate(MAX_LISTED);
            }
            facts.field(key, messages);
        }
        Status::of(ok)
    }
}

/// Reads all of a world. It fails only for what a body can meet.
pub fn check(world: &OpenWorld, facts: &mut Facts) -> Result<Status> {
    match world.origin.bare() {
        WorldOrigin::Dat { path } => Ok(check_records(&worlds::opener().open_dat(path)?.under(world.rules()), facts)),
        _ => check_landblocks(world.source.as_ref(), facts),
    }
}

fn check_records(world: &DatWorld, facts: &mut Facts) -> Status {
    let mut problems = Problems::default();
    let censuses = [DatFile::Cell, DatFile::Portal].map(|file| world.census(file));
    let records = censuses.iter().flat_map(|census| census.understood.values()).sum();
    let bar = progress(records, "records");
    let totals = world.check(&mut || bar.inc(1), &mut |severity, message| problems.add(severity, message));
    bar.finish_and_clear();
    report_totals(&totals, facts);
    problems.report(facts, records, "record")
}

fn report_totals(totals: &Totals, facts: &mut Facts) {
    facts.count("generated scenery", totals.scenery);
    facts.count("leftover cells", totals.leftover_cells);
    facts.field("end_of_life", totals.is_end_of_life);
    if !totals.is_end_of_life {
        facts.line("census", "not compared: these are not the game's end-of-life files");
        return facts.field("census", ());
    }
    let rows = totals.beside_census();
    let agreed = rows.iter().filter(|row| row.found == row.census).count();
    facts.line("census", format_args!("the game's end-of-life files; {agreed} of {} counts agree", rows.len()));
    facts.item(format_args!("{:<42}{:>9}{:>9}", "", "found", "census"));
    for Comparison { what, found, census } in &rows {
        facts.item(format_args!("{what:<42}{found:>9}{census:>9}{}", if found == census { "" } else { "  differs" }));
    }
    let row = |row: &Comparison| CensusRow { what: row.what, found: row.found, census: row.census };
    facts.field("census", rows.iter().map(row).collect::<Vec<_>>());
}

fn check_landblocks(source: &dyn WorldSource, facts: &mut Facts) -> Result<Status> {
    let (ids, mut found) = (source.landblock_ids()?, BTreeSet::new());
    let (bar, mut problems) = (progress(ids.len() as u64, "landblocks"), Problems::default());
    for landblock in bar.wrap_iter(ids.iter()).filter_map(|&id| source.landblock(id)) {
        for fault in &landblock.contents().faults {
            let is_leftover = fault.cell.is_some_and(|cell| landblock.is_leftover(cell));
            let severity = if is_leftover { Severity::Note } else { Severity::Failure };
            if found.insert((severity, fault.message.clone())) {
                problems.add(severity, &fault.message);
            }
        }
    }
    bar.finish_and_clear();
    Ok(problems.report(facts, ids.len() as u64, "landblock"))
}
