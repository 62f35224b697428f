//! Gathers one landblock from its records. What cannot be read spoils only the cells that it belongs to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_physics::math::{Frame, Vec3};
use doorstep_physics::rules::Switch;
use doorstep_physics::stream::LoadError;
use doorstep_physics::world::{
    Building, CellId, Contents, EnvCell, Fault, LandblockId, Model, Portal, StaticObject, outdoor_home,
};

use super::cell_records::{Land, LandInfo, Placed, StoredBuilding, StoredCell};
use super::container::{Container, Entry};
use super::scenery::Site;
use super::shapes::Shapes;
use crate::leftovers;

/// The low half of the id of a landblock's LandBlock.
pub(super) const LAND: u16 = 0xFFFF;
/// The low half of the id of its LandBlockInfo.
pub(super) const INFO: u16 = 0xFFFE;
/// The most parts, cylinders and spheres among all the objects of a landblock.
const MAX_SHAPES: usize = 1 << 17;
/// Of the cells that a landblock should have and has not, this many get a fault. The rest are only absent.
const MAX_MISSING: usize = 4096;

/// How much something that cannot be read matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A body can meet what is unreadable.
    Failure,
    /// No body can meet what is unreadable: it is placed nowhere, is only drawn, or is something that the game leaves
    /// out too.
    Note,
}

/// A landblock as it was read.
pub(super) struct Gathered {
    pub contents: Contents,
    /// All that could not be read, of which the contents' faults keep the first for each cell.
    pub problems: Vec<(Severity, LoadError)>,
}

/// What a landblock holds, or `None` if it does not exist.
pub(super) fn gather(file: &Container, shapes: &Shapes, id: LandblockId) -> Option<Gathered> {
    let (mut entries, mut gaps) = (Vec::new(), Vec::new());
    let ids = id.cell(CellId::FIRST_INDOOR).0..=id.cell(LAND).0;
    file.scan(ids.clone(), &mut |found| match found {
        Ok(entry) => entries.push(entry),
        Err(gap) => gaps.push(gap),
    });
    if entries.last().map_or(gaps.is_empty(), is_blank_land) {
        return None;
    }
    if entries.is_empty() {
        return Some(lost(file.find(id.cell(LAND).0).err().unwrap_or_else(|| file.gap_error(&gaps[0]))));
    }
    shapes.trim();
    let mut gathering =
        Gathering { file, shapes, id, contents: Contents::default(), errors: Vec::new(), shape_count: 0 };
    let info = gathering.outdoors();
    entries.retain(|entry| CellId(entry.id).is_valid());
    entries.iter().for_each(|entry| gathering.indoors(entry));
    if let Some(info) = &info {
        gathering.find_leftovers(&entries, info);
    }
    let unlisted = gaps.iter().flat_map(|gap| *gap.ids.start().max(ids.start())..=*gap.ids.end().min(ids.end()));
    gathering.note_missing(&entries, info.iter().flat_map(counted).chain(unlisted.map(|id| id as u16)));
    Some(gathering.finish())
}

/// The game's files list some landblocks that are not there.
pub(super) fn is_blank_land(entry: &Entry) -> bool {
    entry.id as u16 == LAND && entry.size == 0
}

fn lost(error: LoadError) -> Gathered {
    let faults = vec![Fault { cell: None, message: error.to_string() }];
    Gathered { contents: Contents { faults, ..Contents::default() }, problems: vec![(Severity::Failure, error)] }
}

/// The indices of the cells that a landblock says it has.
fn counted(info: &LandInfo) -> impl Iterator<Item = u16> {
    (0..info.cell_count).map(|number| CellId::FIRST_INDOOR + number)
}

/// Keeps the place in its list of something that is left out, so that the others keep their numbers. It stands outside
/// the landblock, where objects and buildings are dropped.
fn placeholder() -> StaticObject {
    StaticObject { model: Arc::default(), frame: Frame::at(Vec3::int(-1, -1, 0)) }
}

struct Gathering<'w> {
    file: &'w Container,
    shapes: &'w Shapes,
    id: LandblockId,
    contents: Contents,
    /// What could not be read, each with the cell that it spoils if there is one.
    errors: Vec<(Option<CellId>, LoadError)>,
    shape_count: usize,
}

impl Gathering<'_> {
    /// Reads the terrain, the buildings, the outdoor objects and the scenery. Gives the LandBlockInfo, if it can be read.
    fn outdoors(&mut self) -> Option<LandInfo> {
        let (id, rules) = (self.id, self.shapes.rules);
        let land = self.file.load(id.cell(LAND).0, Land::parse);
        match land.as_ref().map_err(Clone::clone).and_then(|land| self.shapes.terrain(id, land)) {
            Ok(terrain) => self.contents.terrain = Some(Box::new(terrain)),
            Err(error) => self.spoil_outdoors(&error),
        }
        let info = match land {
            Ok(Land { has_info: false, .. }) => {
                Ok(LandInfo { cell_count: self.unflagged_cell_count(), ..LandInfo::default() })
            }
            _ => self.file.load(id.cell(INFO).0, |id, bytes| LandInfo::parse(id, bytes, rules)),
        };
        match &info {
            Ok(info) => {
                self.contents.objects = info.objects.iter().map(|placed| self.outdoor_object(placed)).collect();
                self.add_buildings(&info.buildings);
            }
            Err(error) => self.spoil_outdoors(error),
        }
        if let Ok(land) = &land
            && rules.has(Switch::GeneratedScenery)
        {
            self.add_scenery(land);
        }
        info.ok()
    }

    /// The number of cells in a LandBlockInfo that the LandBlock denies having. The game never reads that record, so
    /// its objects and buildings are not there, but it enters the cells by their ids.
    fn unflagged_cell_count(&self) -> u16 {
        let rules = self.shapes.rules;
        if !rules.has(Switch::UnflaggedInfoCountsCells) {
            return 0;
        }
        let entry = self.file.find(self.id.cell(INFO).0).ok().flatten();
        let info = entry.and_then(|entry| self.file.parse(&entry, |id, bytes| LandInfo::parse(id, bytes, rules)).ok());
        info.map_or(0, |info| info.cell_count)
    }

    fn add_buildings(&mut self, stored: &[StoredBuilding]) {
        let mut homes = BTreeSet::new();
        for building in stored {
            let is_first = homes.insert(self.home_of(&building.shell));
            let kept = if !is_first && self.shapes.rules.has(Switch::FirstBuildingWins) {
                Building { shell: placeholder(), portals: Vec::new() }
            } else {
                Building { shell: self.outdoor_object(&building.shell), portals: building.portals.clone() }
            };
            self.contents.buildings.push(kept);
        }
    }

    fn add_scenery(&mut self, land: &Land) {
        let Some(terrain) = self.contents.terrain.as_deref() else { return };
        let tables = match self.shapes.scene_tables() {
            Ok(tables) => tables,
            Err(error) => return self.spoil_outdoors(&error),
        };
        let generated = Site { id: self.id, land, terrain, shapes: self.shapes }.generate(tables);
        self.errors.extend(generated.damaged.into_iter().map(|(cell, error)| (Some(cell), error)));
        self.errors.extend(generated.dropped.into_iter().map(|error| (None, error)));
        generated.objects.iter().for_each(|scenery| self.count_shapes(&scenery.object.model));
        self.contents.scenery = generated.objects;
    }

    fn indoors(&mut self, entry: &Entry) {
        match self.cell(entry) {
            Ok(cell) => self.contents.cells.push(cell),
            Err(error) => self.errors.push((Some(CellId(entry.id)), error)),
        }
    }

    fn cell(&mut self, entry: &Entry) -> Result<EnvCell, LoadError> {
        let id = CellId(entry.id);
        let stored = self.file.parse(entry, |id, bytes| StoredCell::parse(id, bytes, self.shapes.rules))?;
        let room = self.shapes.room(stored.environment, stored.structure)?;
        let portals = stored.portals.iter().enumerate().map(|(number, portal)| {
            let (plane, outline) = room.opening(portal.polygon).map_err(|cause| {
                let shape = format!("cell shape {} of Environment 0x{:08X}", stored.structure, stored.environment);
                self.file.error(entry.id, format_args!("portal {number}: {shape}: {cause}"))
            })?;
            Ok(Portal { to: portal.to, plane, faces_inward: portal.faces_inward, outline })
        });
        Ok(EnvCell {
            id,
            frame: stored.frame,
            shape: room.shape.clone(),
            portals: portals.collect::<Result<_, LoadError>>()?,
            visible: stored.visible,
            seen_outside: stored.seen_outside,
            objects: stored.objects.iter().map(|placed| self.object(placed, entry.id, Some(id))).collect(),
        })
    }

    fn home_of(&self, placed: &Placed) -> Option<CellId> {
        outdoor_home(self.id, &Frame::at(placed.place?))
    }

    fn outdoor_object(&mut self, placed: &Placed) -> StaticObject {
        self.object(placed, self.id.cell(INFO).0, self.home_of(placed))
    }

    /// An object that `record` lists. If it cannot be read it spoils its home cell, and stays in its list, empty.
    fn object(&mut self, placed: &Placed, record: u32, home: Option<CellId>) -> StaticObject {
        let frame = match &placed.frame {
            Ok(frame) => *frame,
            Err(cause) => {
                self.errors.push((home, self.file.error(record, cause)));
                return placeholder();
            }
        };
        let model = self.shapes.model(placed.model).unwrap_or_else(|error| {
            self.errors.push((home.filter(|_| !self.shapes.is_unbuildable(placed.model)), error));
            Arc::default()
        });
        self.count_shapes(&model);
        StaticObject { model, frame }
    }

    fn count_shapes(&mut self, model: &Model) {
        let shapes = model.parts.len() + model.cylinders.len() + model.spheres.len();
        self.shape_count = self.shape_count.saturating_add(shapes.max(1));
    }

    /// Marks the cells beyond the stated number that no building or counted cell leads to.
    fn find_leftovers(&mut self, entries: &[Entry], info: &LandInfo) {
        let end = CellId::FIRST_INDOOR + info.cell_count;
        let uncounted: Vec<_> =
            entries.iter().map(|entry| CellId(entry.id)).filter(|cell| cell.index() >= end).collect();
        if uncounted.is_empty() || !self.shapes.rules.has(Switch::LeftoverCells) {
            return;
        }
        let from_outside = info.buildings.iter().flat_map(|building| {
            building.portals.iter().map(|portal| portal.cell).chain(building.visible.iter().copied())
        });
        let roots = counted(info).chain(from_outside).map(|index| self.id.cell(index));
        let in_use = leftovers::in_use(&self.contents.cells, roots);
        self.contents.leftover_cells = uncounted.into_iter().filter(|cell| !in_use.contains(cell)).collect();
    }

    /// Spoils the cells that have no entry, of those `expected` and those that a portal in use leads to.
    fn note_missing(&mut self, entries: &[Entry], expected: impl Iterator<Item = u16>) {
        let Contents { cells, buildings, leftover_cells, .. } = &self.contents;
        let in_use = cells.iter().filter(|cell| !leftover_cells.contains(&cell.id));
        let indoors = in_use.flat_map(|cell| &cell.portals).filter_map(|portal| portal.to);
        let ways_in = buildings.iter().flat_map(|building| &building.portals).map(|portal| portal.cell);
        let wanted = indoors.chain(ways_in).chain(expected).map(|index| self.id.cell(index));
        let is_missing = |cell: &CellId| {
            cell.is_indoor() && cell.is_valid() && entries.binary_search_by_key(&cell.0, |entry| entry.id).is_err()
        };
        for cell in wanted.filter(is_missing).take(MAX_MISSING).collect::<BTreeSet<_>>() {
            if let Err(error) = self.file.load(cell.0, |_, _| Ok(())) {
                self.errors.push((Some(cell), error));
            }
        }
    }

    fn spoil_outdoors(&mut self, error: &LoadError) {
        self.errors.extend((1..=64).map(|index| (Some(self.id.cell(index)), error.clone())));
    }

    fn finish(self) -> Gathered {
        let Self { mut contents, errors, .. } = self;
        if self.shape_count > MAX_SHAPES {
            let cause =
                format!("the objects of this landblock have more than the limit of {MAX_SHAPES} parts and shapes");
            return lost(self.file.error(self.id.cell(INFO).0, cause));
        }
        let (mut first_errors, mut problems) = (BTreeMap::new(), Vec::new());
        for (cell, error) in errors {
            if let Some(cell) = cell {
                first_errors.entry(cell).or_insert_with(|| error.to_string());
            }
            let can_be_met = cell.is_some_and(|cell| !contents.leftover_cells.contains(&cell));
            problems.push((if can_be_met { Severity::Failure } else { Severity::Note }, error));
        }
        contents.faults = first_errors.into_iter().map(|(cell, message)| Fault { cell: Some(cell), message }).collect();
        Gathered { contents, problems }
    }
}
