//! What other projects have counted in the game's last files, to set beside what this reader finds in them.
//!
//! The figures are Lifestone's (winniegreene/lifestone), but for those of the Region and of generated scenery, which
//! another implementation of the game's rules reports. None has been repeated here.

use std::collections::BTreeMap;

use doorstep_physics::world::{Landblock, LandblockId};

use super::container::DatFile;
use super::scene_records::SceneTables;

/// The town in which the game's new characters arrive.
pub(super) const HOLTBURG: LandblockId = LandblockId(0xA9B4);
/// The iterations of the last cell file and the last portal file.
pub(super) const END_OF_LIFE: [Option<u32>; 2] = [Some(982), Some(2072)];

/// Kinds of record in the portal file: the top bytes of their ids, their name, and how many there are.
const PORTAL_RECORDS: [(&[u8], &str, u64); 9] = [
    (&[0x01], "GfxObj", 15_318),
    (&[0x02], "Setup", 5_935),
    (&[0x03], "Animation", 2_066),
    (&[0x04], "Palette", 4_521),
    (&[0x05], "SurfaceTexture", 7_221),
    (&[0x06, 0x07], "RenderSurface", 20_684),
    (&[0x08], "Surface", 6_152),
    (&[0x09], "MotionTable", 436),
    (&[0x0D], "Environment", 772),
];

/// One count, as this reader has it and as the census does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// What is counted.
    pub what: &'static str,
    /// How many were found.
    pub found: u64,
    /// How many the census has.
    pub census: u64,
}

/// What a check counted in a pair of files.
#[derive(Debug, Default)]
pub struct Totals {
    /// The generated objects of the whole world, solid or not.
    pub scenery: u64,
    /// The cells that nothing in use leads to.
    pub leftover_cells: u64,
    /// Whether the files' iterations are those of the game's last update.
    pub is_end_of_life: bool,
    /// The records of the cell file, by the low half of their id; those of the portal file, by its top byte.
    cell_records: BTreeMap<u16, u64>,
    portal_records: BTreeMap<u8, u64>,
    terrain_types: usize,
    scene_groups: usize,
    world: Held,
    holtburg: Held,
    solids_around_holtburg: usize,
    scenery_in_sample: usize,
}

/// What some landblocks hold.
#[derive(Debug, Default)]
struct Held {
    buildings: usize,
    outdoor_objects: usize,
    indoor_objects: usize,
    cells: usize,
    solid_objects: usize,
}

impl Held {
    fn add(&mut self, landblock: &Landblock) {
        let contents = landblock.contents();
        self.buildings += contents.buildings.len();
        self.outdoor_objects += contents.objects.len();
        self.indoor_objects += contents.cells.iter().map(|cell| cell.objects.len()).sum::<usize>();
        self.cells += contents.cells.len();
        self.solid_objects += solid_objects(landblock);
    }
}

/// The number of solid static objects in `landblock`: listed outdoors or in any cell, or generated as scenery.
fn solid_objects(landblock: &Landblock) -> usize {
    let contents = landblock.contents();
    let listed = contents.objects.iter().chain(contents.cells.iter().flat_map(|cell| &cell.objects));
    let generated = contents.scenery.iter().map(|scenery| &scenery.object);
    listed.chain(generated).filter(|object| object.model.is_solid()).count()
}

impl Totals {
    pub(super) fn add_record(&mut self, file: DatFile, id: u32) {
        match file {
            DatFile::Cell => *self.cell_records.entry(id as u16).or_default() += 1,
            DatFile::Portal => *self.portal_records.entry((id >> 24) as u8).or_default() += 1,
        }
    }

    pub(super) fn add_tables(&mut self, tables: &SceneTables) {
        (self.terrain_types, self.scene_groups) = (tables.terrain_types.len(), tables.groups.len());
    }

    pub(super) fn add_landblock(&mut self, landblock: &Landblock) {
        let (contents, (column, row)) = (landblock.contents(), landblock.id().grid());
        self.scenery += contents.scenery.len() as u64;
        self.leftover_cells += contents.leftover_cells.len() as u64;
        self.world.add(landblock);
        if landblock.id() == HOLTBURG {
            self.holtburg.add(landblock);
        }
        if column.abs_diff(HOLTBURG.grid().0) <= 8 && row.abs_diff(HOLTBURG.grid().1) <= 8 {
            self.solids_around_holtburg += solid_objects(landblock);
        }
        if (0x0D..=0x11).contains(&column) && (0xB5..=0xC0).contains(&row) {
            self.scenery_in_sample += contents.scenery.len();
        }
    }

    /// The totals, beside the counts of the game's last files.
    pub fn beside_census(&self) -> Vec<Comparison> {
        let cell_records = |low_halves| self.cell_records.range(low_halves).map(|(_, count)| count).sum();
        let mut rows = vec![
            ("records in the cell file", cell_records(0..=0xFFFF), 805_348),
            ("LandBlock", cell_records(0xFFFF..=0xFFFF), 65_025),
            ("LandBlockInfo", cell_records(0xFFFE..=0xFFFE), 5_346),
            ("EnvCell", cell_records(0x0100..=0xFFFD), 734_976),
            ("records in the portal file", self.portal_records.values().sum(), 79_694),
        ];
        rows.extend(PORTAL_RECORDS.map(|(top_bytes, what, census)| {
            (what, top_bytes.iter().filter_map(|top| self.portal_records.get(top)).sum(), census)
        }));
        let loaded = [
            ("terrain types", self.terrain_types, 32),
            ("scene groups", self.scene_groups, 89),
            ("buildings", self.world.buildings, 6_979),
            ("listed outdoor objects", self.world.outdoor_objects, 42_942),
            ("objects in cells", self.world.indoor_objects, 597_863),
            ("Holtburg's listed outdoor objects", self.holtburg.outdoor_objects, 114),
            ("Holtburg's buildings", self.holtburg.buildings, 12),
            ("Holtburg's cells", self.holtburg.cells, 138),
            ("Holtburg's solid objects, with scenery", self.holtburg.solid_objects, 466),
            ("solid objects within 8 landblocks of it", self.solids_around_holtburg, 17_820),
            ("scenery from 0x0DB5 to 0x11C0", self.scenery_in_sample, 7_058),
        ];
        rows.extend(loaded.map(|(what, found, census)| (what, found as u64, census)));
        rows.push(("scenery in the whole world", self.scenery, 3_786_622));
        rows.into_iter().map(|(what, found, census)| Comparison { what, found, census }).collect()
    }
}
