//! Describing a world.

use std::collections::BTreeMap;

use anyhow::Result;
use doorstep_formats::{Census, DatFile};
use doorstep_io::worlds::{self, OpenWorld};
use doorstep_sim::load::WorldOrigin;
use doorstep_sim::{DatWorld, LandblockId, WorldSource};
use serde::Serialize;

use super::facts::Facts;
use crate::commands::shared::Status;

/// The most landblocks that are loaded only to count what they hold.
const MAX_COUNTED: usize = 4096;
const FILES: [DatFile; 2] = [DatFile::Cell, DatFile::Portal];

/// One DAT file.
#[derive(Serialize)]
struct FileJson {
    file: String,
    bytes: u64,
    iteration: Option<u32>,
    /// How many records of each kind it has.
    records: BTreeMap<String, u64>,
}

/// Adds what there is to say of a world, and with `check` whether all of it can be read.
pub fn describe(world: &OpenWorld, check: bool, facts: &mut Facts) -> Result<Status> {
    facts.world(world);
    let start = world.source.start();
    facts.line("start", start.map_or("none".into(), |start| start.to_string()));
    facts.field("start", start.map(|start| start.to_string()));
    match world.source.landblock_ids() {
        Ok(ids) => {
            extent(&ids, facts);
            // A world file may stand on the game's data, which is too large to count by loading it.
            if !matches!(world.origin.bare(), WorldOrigin::Dat { .. }) && ids.len() <= MAX_COUNTED {
                contents(world.source.as_ref(), &ids, facts);
            }
        }
        // The check says the same, among all else that is wrong.
        Err(_) if check && matches!(world.origin.bare(), WorldOrigin::Dat { .. }) => {}
        Err(error) => return Err(error.into()),
    }
    if let WorldOrigin::Dat { path } = world.origin.bare() {
        files(&worlds::opener().open_dat(path)?, facts);
    }
    if check { super::check::check(world, facts) } else { Ok(Status::Passed) }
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
        let counts = [held.cells.len(), held.buildings.len(), objects, held.first_objects.len()];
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
        FileJson { file: name, bytes, iteration, records: records.into_iter().collect() }
    });
    facts.field("files", described);
}
