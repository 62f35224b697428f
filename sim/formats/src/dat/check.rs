//! Counting and checking every record, so that someone who has the game's files can say what this reader gets wrong.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::rules::Rules;
use doorstep_physics::stream::LoadError;
use doorstep_physics::world::{CellId, Landblock, LandblockId};

use super::cell_records::{Land, LandInfo, StoredCell};
use super::container::{Container, DatFile, Entry};
use super::images::{self, Image, StoredSurface};
use super::landblocks::{self, INFO, LAND, Severity};
use super::looks::Style;
use super::portal_records::{self, Mesh, Setup};
use super::reader::Reader;
use super::retail::{END_OF_LIFE, Totals};
use super::scene_records::{self, REGION, Region};
use super::shapes::{self, Room};
use super::world::DatWorld;
use super::{Parsed, looks, pixels};

/// The id of the iteration record, in both files.
const ITERATION: u32 = 0xFFFF_0001;
/// The most failures that are reported, and the most notes.
const MAX_PROBLEMS: usize = 1 << 16;

/// The kinds of record that are understood, by the names that the game's community gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordKind {
    /// A landblock's terrain.
    LandBlock,
    /// A landblock's buildings and outdoor objects.
    LandBlockInfo,
    /// An indoor cell.
    EnvCell,
    /// A mesh.
    GfxObj,
    /// Meshes assembled into an object.
    Setup,
    /// Colours.
    Palette,
    /// The versions of an image.
    SurfaceTexture,
    /// An image.
    RenderSurface,
    /// What covers a polygon.
    Surface,
    /// Shapes of indoor cells.
    Environment,
    /// The meshes that stand for a GfxObj at each distance.
    DetailLevels,
    /// What may be scattered around a vertex of the terrain.
    Scene,
    /// The tables of land heights and of scenery.
    Region,
    /// The record of the game's updates that the file holds.
    Iteration,
}

/// What the directory of one file lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Census {
    /// The file.
    pub name: String,
    /// The size of the file.
    pub bytes: u64,
    /// The number of updates that the file holds, if it says.
    pub iteration: Option<u32>,
    /// How many records there are of each kind that is understood.
    pub understood: BTreeMap<RecordKind, u64>,
    /// How many others there are, such as animations and sounds.
    pub others: u64,
}

impl RecordKind {
    /// The kind of the record with this id, if it is understood.
    pub fn of(file: DatFile, id: u32) -> Option<Self> {
        Some(match (file, id >> 24, id as u16) {
            _ if id == ITERATION => Self::Iteration,
            (DatFile::Cell, _, LAND) => Self::LandBlock,
            (DatFile::Cell, _, INFO) => Self::LandBlockInfo,
            (DatFile::Cell, _, CellId::FIRST_INDOOR..) => Self::EnvCell,
            (DatFile::Portal, 0x01, _) => Self::GfxObj,
            (DatFile::Portal, 0x02, _) => Self::Setup,
            (DatFile::Portal, 0x04, _) => Self::Palette,
            (DatFile::Portal, 0x05, _) => Self::SurfaceTexture,
            (DatFile::Portal, 0x06 | 0x07, _) => Self::RenderSurface,
            (DatFile::Portal, 0x08, _) => Self::Surface,
            (DatFile::Portal, 0x0D, _) => Self::Environment,
            (DatFile::Portal, 0x11, _) => Self::DetailLevels,
            (DatFile::Portal, 0x12, _) => Self::Scene,
            (DatFile::Portal, ..) if id == REGION => Self::Region,
            _ => return None,
        })
    }

    /// Reads any bytes as the record `id` of this kind, and makes of them all that needs no other record.
    ///
    /// # Errors
    /// If they are no such record.
    pub fn check(self, id: u32, bytes: &[u8]) -> Result<(), LoadError> {
        self.read(id, bytes, Rules::MENDED).map_err(|cause| LoadError::new(format_args!("{self:?} 0x{id:08X}"), cause))
    }

    fn read(self, id: u32, bytes: &[u8], rules: Rules) -> Parsed<()> {
        match self {
            Self::LandBlock if bytes.is_empty() => Ok(()),
            Self::LandBlock => Land::parse(id, bytes).map(drop),
            Self::LandBlockInfo => LandInfo::parse(id, bytes, rules).map(drop),
            Self::EnvCell => StoredCell::parse(id, bytes, rules).map(drop),
            Self::GfxObj => Mesh::parse(id, bytes, rules)
                .and_then(|mesh| shapes::part_of(&mesh).and(looks::of_mesh(&mesh, Style::Textured)))
                .map(drop),
            Self::Setup => shapes::unassembled(id, &Setup::parse(id, bytes)?, rules).map(drop),
            Self::Palette => images::palette(id, bytes).map(drop),
            Self::SurfaceTexture => images::versions(id, bytes).map(drop),
            Self::RenderSurface => match Image::parse(id, bytes)? {
                image if image.data.is_empty() => Ok(()),
                image => pixels::decode(&image, &vec![[0; 4]; image.palette.map_or(0, |_| 1 << 16)]).map(drop),
            },
            Self::Surface => StoredSurface::parse(id, bytes).map(drop),
            Self::Environment => portal_records::environment(id, bytes, rules)?
                .iter()
                .try_for_each(|shape| Room::of(shape).and(looks::of_room(shape, Style::Textured)).map(drop)),
            Self::DetailLevels => portal_records::detail_levels(id, bytes).map(drop),
            Self::Scene => scene_records::scene(id, bytes).map(drop),
            Self::Region => Region::parse(id, bytes, rules)?.scenes.map(drop),
            Self::Iteration => iteration(id, bytes).map(drop),
        }
    }
}

/// The number of updates, once the list that follows it has added up to that. In the list a negative number is the
/// length of a run, whose first update comes next. Any other is a single update.
fn iteration(_id: u32, bytes: &[u8]) -> Parsed<u32> {
    let mut reader = Reader::new(bytes);
    let (total, mut counted) = (reader.u32()?, 0);
    while counted < u64::from(total) {
        counted += match reader.u32()?.cast_signed() {
            run @ ..0 => reader.skip(4).map(|()| u64::from(run.unsigned_abs()))?,
            _ => 1,
        };
    }
    reader.end().map(|()| total)
}

/// What a check has found. The same record may be harmless in one landblock and in the way in another.
#[derive(Default)]
struct Problems {
    failures: BTreeSet<String>,
    notes: BTreeSet<String>,
}

impl Problems {
    fn add(&mut self, severity: Severity, error: &LoadError) {
        let messages = if severity == Severity::Failure { &mut self.failures } else { &mut self.notes };
        if messages.len() < MAX_PROBLEMS {
            messages.insert(error.to_string());
        }
    }

    fn report(&self, report: &mut dyn FnMut(Severity, &str)) {
        self.failures.iter().for_each(|message| report(Severity::Failure, message));
        self.notes.difference(&self.failures).for_each(|message| report(Severity::Note, message));
    }
}

impl DatWorld {
    /// Counts what the directory of a file lists, as far as it can be read.
    pub fn census(&self, file: DatFile) -> Census {
        let container = self.container(file);
        let (mut understood, mut others) = (BTreeMap::new(), 0);
        container.scan(0..=u32::MAX, &mut |found| match found.map(|entry| RecordKind::of(file, entry.id)) {
            Ok(Some(kind)) => *understood.entry(kind).or_default() += 1,
            Ok(None) => others += 1,
            Err(_) => {}
        });
        let iteration = container.load(ITERATION, iteration).ok();
        Census { name: container.name.clone(), bytes: container.size(), iteration, understood, others }
    }

    /// Loads every landblock, and then reads every record that is understood, whether anything uses it or not.
    /// `checked` is called after each record, and `report` once for each thing that is wrong.
    pub fn check(&self, checked: &mut dyn FnMut(), report: &mut dyn FnMut(Severity, &str)) -> Totals {
        let files = [DatFile::Cell, DatFile::Portal];
        let (mut totals, mut problems) = (Totals::default(), Problems::default());
        totals.is_end_of_life = files.map(|file| self.container(file).load(ITERATION, iteration).ok()) == END_OF_LIFE;
        if let Ok(tables) = self.shapes.scene_tables() {
            totals.add_tables(tables);
        }
        let mut last_landblock = None;
        for file in files {
            let container = self.container(file);
            if let Some(cause) = container.shortfall() {
                problems.add(Severity::Failure, &LoadError::new(&container.name, cause));
            }
            container.scan(0..=u32::MAX, &mut |found| {
                let entry = match found {
                    Ok(entry) => entry,
                    Err(gap) => return problems.add(Severity::Failure, &container.gap_error(&gap)),
                };
                totals.add_record(file, entry.id);
                let Some(kind) = RecordKind::of(file, entry.id) else { return };
                let id = CellId(entry.id).landblock();
                if file == DatFile::Cell && kind != RecordKind::Iteration && last_landblock.replace(id) != Some(id) {
                    self.check_landblock(id, &mut totals, &mut problems);
                }
                // If a body can meet it, its landblock has said so.
                if let Err(error) = self.check_entry(container, kind, &entry) {
                    problems.add(Severity::Note, &error);
                }
                checked();
            });
        }
        problems.report(report);
        totals
    }

    fn check_landblock(&self, id: LandblockId, totals: &mut Totals, problems: &mut Problems) {
        let (column, row) = id.grid();
        let Some(gathered) =
            LandblockId::at(column, row).and_then(|id| landblocks::gather(&self.cells, &self.shapes, id))
        else {
            return;
        };
        gathered.problems.iter().for_each(|(severity, error)| problems.add(*severity, error));
        totals.add_landblock(&Landblock::new(id, gathered.contents));
    }

    fn check_entry(&self, container: &Container, kind: RecordKind, entry: &Entry) -> Result<(), LoadError> {
        container.parse(entry, |id, bytes| kind.read(id, bytes, self.shapes.rules))?;
        self.shapes.trim();
        match kind {
            RecordKind::Setup => self.shapes.model(entry.id).map(drop),
            RecordKind::DetailLevels => match container.parse(entry, portal_records::detail_levels)?.first() {
                Some(first) if first.mesh != 0 => container.load(first.mesh, |_, _| Ok(())),
                _ => Ok(()),
            },
            RecordKind::Surface => images::texture(container, entry.id).map(drop),
            _ => Ok(()),
        }
    }

    fn container(&self, file: DatFile) -> &Container {
        match file {
            DatFile::Cell => &self.cells,
            DatFile::Portal => &self.shapes.file,
        }
    }
}
