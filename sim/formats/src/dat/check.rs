//! Counting and checking every record, so that someone who has the game's files can say what this reader gets wrong.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::stream::LoadError;
use doorstep_physics::world::{CellId, LandblockId};

use super::cell_records::{Land, LandInfo, StoredCell};
use super::container::{Container, DatFile, Entry};
use super::images::{
    Image, StoredSurface, {self},
};
use super::landblocks::{
    INFO, LAND, {self},
};
use super::portal_records::{
    Mesh, REGION, Setup, {self},
};
use super::reader::Reader;
use super::shapes::{
    Room, {self},
};
use super::world::DatWorld;
use super::{Parsed, looks, pixels};

/// The id of the iteration record, in both files.
const ITERATION: u32 = 0xFFFF_0001;
/// Past this many failures, one that several landblocks share may be told more than once.
const MAX_REMEMBERED: usize = 1 << 16;

/// The kinds of record that are understood, by the names that the game's community gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordKind {
    /// A landblock's terrain.
    LandBlock,
    /// Its buildings and outdoor objects.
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
    /// The table of land heights.
    Region,
    /// Which of the game's updates the file holds.
    Iteration,
}

/// What the directory of one file lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Census {
    /// The file.
    pub name: String,
    /// Its size.
    pub bytes: u64,
    /// The number of updates that it holds, if it says.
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
            (DatFile::Portal, ..) if id == REGION => Self::Region,
            _ => return None,
        })
    }

    /// Reads any bytes as the record `id` of this kind, and makes of them all that needs no other record.
    ///
    /// # Errors
    /// If they are no such record.
    pub fn check(self, id: u32, bytes: &[u8]) -> Result<(), LoadError> {
        self.read(id, bytes).map_err(|cause| LoadError::new(format_args!("{self:?} 0x{id:08X}"), cause))
    }

    fn read(self, id: u32, bytes: &[u8]) -> Parsed<()> {
        match self {
            Self::LandBlock if bytes.is_empty() => Ok(()),
            Self::LandBlock => Land::parse(id, bytes).map(drop),
            Self::LandBlockInfo => LandInfo::parse(id, bytes).map(drop),
            Self::EnvCell => StoredCell::parse(id, bytes).map(drop),
            Self::GfxObj => {
                Mesh::parse(id, bytes).and_then(|mesh| shapes::part_of(&mesh).and(looks::of_mesh(&mesh))).map(drop)
            }
            Self::Setup => shapes::unassembled(id, &Setup::parse(id, bytes)?).map(drop),
            Self::Palette => images::palette(id, bytes).map(drop),
            Self::SurfaceTexture => images::versions(id, bytes).map(drop),
            Self::RenderSurface => match Image::parse(id, bytes)? {
                image if image.data.is_empty() => Ok(()),
                image => pixels::decode(&image, &vec![[0; 4]; image.palette.map_or(0, |_| 1 << 16)]).map(drop),
            },
            Self::Surface => StoredSurface::parse(id, bytes).map(drop),
            Self::Environment => portal_records::environment(id, bytes)?
                .iter()
                .try_for_each(|shape| Room::of(shape).and(looks::of_room(shape)).map(drop)),
            Self::Region => portal_records::land_heights(id, bytes).map(drop),
            Self::Iteration => iteration(id, bytes).map(drop),
        }
    }
}

/// The total, once the runs of updates that follow it have added up to that.
fn iteration(_id: u32, bytes: &[u8]) -> Parsed<u32> {
    let mut reader = Reader::new(bytes);
    let (total, mut counted) = (reader.u32()?, 0);
    while counted < u64::from(total) {
        counted += u64::from(reader.u32()?.cast_signed().unsigned_abs());
        reader.skip(4)?;
    }
    reader.end().map(|()| total)
}

#[doc(hidden)]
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

    /// Reads every record that is understood, and follows what it refers to. `checked` is called after each record,
    /// and `failed` once for each thing that is wrong.
    pub fn check(&self, checked: &mut dyn FnMut(), failed: &mut dyn FnMut(&str)) {
        let mut told = BTreeSet::new();
        let mut tell = |message: String| {
            if !told.contains(&message) {
                failed(&message);
                told.extend((told.len() < MAX_REMEMBERED).then_some(message));
            }
        };
        let mut gathered = None;
        for file in [DatFile::Portal, DatFile::Cell] {
            let container = self.container(file);
            container
                .shortfall()
                .into_iter()
                .for_each(|cause| tell(LoadError::new(&container.name, cause).to_string()));
            container.scan(0..=u32::MAX, &mut |found| match found {
                Err(gap) => tell(container.gap_error(&gap).to_string()),
                Ok(entry) => {
                    let Some(kind) = RecordKind::of(file, entry.id) else { return };
                    self.check_entry(container, kind, &entry)
                        .err()
                        .into_iter()
                        .for_each(|error| tell(error.to_string()));
                    let id = CellId(entry.id).landblock();
                    if file == DatFile::Cell && kind != RecordKind::Iteration && gathered.replace(id) != Some(id) {
                        self.faults_of(id).for_each(&mut tell);
                    }
                    checked();
                }
            });
        }
    }

    fn check_entry(&self, container: &Container, kind: RecordKind, entry: &Entry) -> Result<(), LoadError> {
        container.parse(entry, |id, bytes| kind.read(id, bytes))?;
        self.shapes.trim();
        match kind {
            RecordKind::Setup => self.shapes.model(entry.id).map(drop),
            RecordKind::Surface => images::texture(container, entry.id).map(drop),
            _ => Ok(()),
        }
    }

    fn faults_of(&self, id: LandblockId) -> impl Iterator<Item = String> {
        let contents = landblocks::contents(&self.cells, &self.shapes, id).unwrap_or_default();
        contents.faults.into_iter().map(|fault| fault.message)
    }

    fn container(&self, file: DatFile) -> &Container {
        match file {
            DatFile::Cell => &self.cells,
            DatFile::Portal => &self.shapes.file,
        }
    }
}
