//! Describing a world, and checking all of it.

use std::collections::BTreeSet;

use anyhow::Result;
use doorstep_formats::{Census, DatFile, WorldOrigin};
use doorstep_io::output::progress;
use doorstep_io::worlds::{
    OpenWorld, {self},
};
use doorstep_sim::{DatWorld, LandblockId, WorldSource};
use serde_json::{Map, json};

use super::facts::Facts;
use crate::commands::shared::Status;

/// The most failures that are listed. All are counted.
const MAX_LISTED: usize = 10_000;
/// The most landblocks that are loaded only to count what they hold.
const MAX_COUNTED: usize = 4096;
const FILES: [DatFile; 2] = [DatFile::Cell, DatFile::Portal];

/// What checking a world found.
#[derive(Default)]
struct Failures {
    count: u64,
    listed: Vec<String>,
}

impl Failures {
    fn add(&mut self, message: &str) {
        self.count += 1;
        self.listed.extend((self.listed.len() < MAX_LISTED).then(|| message.to_owned()));
    }

    fn report(self, facts: &mut Facts, checked: u64, unit: &str) -> Status {
        facts.line("checked", format_args!("{checked} {unit}"));
        facts.line("failed", self.count);
        self.listed.iter().for_each(|failure| facts.item(failure));
        if self.count > MAX_LISTED as u64 {
            facts.item(format_args!("only the first {MAX_LISTED} are listed"));
        }
        facts.field("ok", self.count == 0);
        facts.field("checked", checked);
        facts.field("failed", self.count);
        facts.field("failures", self.listed);
        Status::of(self.count == 0)
    }
}

/// Adds what there is to say of a world, and with `check` whether all of it can be read.
pub fn describe(world: &OpenWorld, check: bool, facts: &mut Facts) -> Result<Status> {
    facts.origin(&world.origin);
    let start = world.source.start();
    facts.line("start", start.map_or("none".into(), |start| start.to_string()));
    facts.field("start", start.map(|start| start.to_string()));
    match world.source.landblock_ids() {
        Ok(ids) => {
            extent(&ids, facts);
            // A world file may stand on the game's data, which is too large to count by loading it.
            if !matches!(world.origin, WorldOrigin::Dat { .. }) && ids.len() <= MAX_COUNTED {
                contents(world.source.as_ref(), &ids, facts);
            }
        }
        // The check says the same, among all else that is wrong.
        Err(_) if check && matches!(world.origin, WorldOrigin::Dat { .. }) => {}
        Err(error) => return Err(error.into()),
    }
    if let WorldOrigin::Dat { path } = &world.origin {
        files(&worlds::open_dat(path)?, facts);
    }
    if check { verify(world, facts) } else { Ok(Status::Passed) }
}

/// Reads all of a world.
fn verify(world: &OpenWorld, facts: &mut Facts) -> Result<Status> {
    let mut failures = Failures::default();
    if let WorldOrigin::Dat { path } = &world.origin {
        let world = worlds::open_dat(path)?;
        let total = FILES.into_iter().flat_map(|file| world.census(file).understood.into_values()).sum();
        let bar = progress(total, "records");
        world.check(&mut || bar.inc(1), &mut |failure| failures.add(failure));
        bar.finish_and_clear();
        return Ok(failures.report(facts, total, "records"));
    }
    let (ids, mut told) = (world.source.landblock_ids()?, BTreeSet::new());
    let bar = progress(ids.len() as u64, "landblocks");
    for landblock in bar.wrap_iter(ids.iter()).filter_map(|&id| world.source.landblock(id)) {
        let new = landblock.contents().faults.iter().filter(|fault| told.insert(fault.message.clone()));
        new.for_each(|fault| failures.add(&fault.message));
    }
    bar.finish_and_clear();
    Ok(failures.report(facts, ids.len() as u64, "landblocks"))
}

fn extent(ids: &[LandblockId], facts: &mut Facts) {
    let span = match ids {
        [] => String::new(),
        [only] => format!("({only})"),
        [first, .., last] => format!("({first} to {last})"),
    };
    facts.line("landblocks", format_args!("{} {span}", ids.len()));
    facts.field("landblocks", ids.len());
}

fn contents(source: &dyn WorldSource, ids: &[LandblockId], facts: &mut Facts) {
    let mut totals = [("indoor cells", 0), ("buildings", 0), ("objects", 0), ("entities", 0)];
    for landblock in ids.iter().filter_map(|&id| source.landblock(id)) {
        let held = landblock.contents();
        let objects = held.objects.len() + held.cells.iter().map(|cell| cell.objects.len()).sum::<usize>();
        let counts = [held.cells.len(), held.buildings.len(), objects, held.entities.len()];
        totals.iter_mut().zip(counts).for_each(|((_, total), count)| *total += count as u64);
    }
    totals.into_iter().for_each(|(label, total)| facts.count(label, total));
}

fn files(world: &DatWorld, facts: &mut Facts) {
    let described = FILES.map(|file| {
        let Census { name, bytes, iteration, understood, others } = world.census(file);
        let update = iteration.map_or(String::new(), |iteration| format!(", iteration {iteration}"));
        facts.line(file.name(), format_args!("{bytes} bytes{update}"));
        let kinds = understood.into_iter().map(|(kind, count)| (format!("{kind:?}"), count));
        let records: Vec<_> = kinds.chain((others > 0).then(|| ("other".into(), others))).collect();
        records.iter().for_each(|(kind, count)| facts.line(&format!("  {kind}"), count));
        let records: Map<_, _> = records.into_iter().map(|(kind, count)| (kind, count.into())).collect();
        json!({ "file": name, "bytes": bytes, "iteration": iteration, "records": records })
    });
    facts.field("files", described.to_vec());
}
