//! Gathers one landblock from its records. What cannot be read faults only the cells that it belongs to.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::stream::LoadError;
use doorstep_physics::world::{Building, CellId, Contents, EnvCell, Fault, LandblockId, Object, Portal, outdoor_home};

use super::cell_records::{Land, LandInfo, Placed, StoredCell};
use super::container::{Container, Entry};
use super::shapes::Shapes;

/// The low half of the id of a landblock's LandBlock.
pub(super) const LAND: u16 = 0xFFFF;
/// Likewise of its LandBlockInfo.
pub(super) const INFO: u16 = 0xFFFE;
/// The most parts, cylinders and spheres among all the objects of a landblock.
const MAX_SHAPES: usize = 1 << 17;
/// Of the cells that a landblock should have and has not, this many get a fault. The rest are only absent.
const MAX_MISSING: usize = 4096;

/// What a landblock holds, or `None` if it does not exist.
pub(super) fn contents(file: &Container, shapes: &Shapes, id: LandblockId) -> Option<Contents> {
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
        return Some(lost(&file.find(id.cell(LAND).0).err().unwrap_or_else(|| file.gap_error(&gaps[0]))));
    }
    let mut gathering =
        Gathering { file, shapes, id, contents: Contents::default(), faults: BTreeMap::new(), shape_count: 0 };
    let cell_count = gathering.outdoors();
    entries.retain(|entry| CellId(entry.id).is_valid());
    entries.iter().for_each(|entry| gathering.indoors(entry));
    let unlisted = gaps.iter().flat_map(|gap| *gap.ids.start().max(ids.start())..=*gap.ids.end().min(ids.end()));
    let counted = (0..cell_count).map(|number| CellId::FIRST_INDOOR + number);
    gathering.note_missing(&entries, counted.chain(unlisted.map(|id| id as u16)));

    let Gathering { contents, faults, shape_count, .. } = gathering;
    if shape_count > MAX_SHAPES {
        let cause = format!("the objects of this landblock have more than the limit of {MAX_SHAPES} parts and shapes");
        return Some(lost(&file.error(id.cell(INFO).0, cause)));
    }
    let faults = faults.into_iter().map(|(cell, message)| Fault { cell: Some(cell), message });
    Some(Contents { faults: faults.collect(), ..contents })
}

/// The game's files list some landblocks that are not there.
pub(super) fn is_blank_land(entry: &Entry) -> bool {
    entry.id as u16 == LAND && entry.size == 0
}

fn lost(error: &LoadError) -> Contents {
    Contents { faults: vec![Fault { cell: None, message: error.to_string() }], ..Contents::default() }
}

struct Gathering<'w> {
    file: &'w Container,
    shapes: &'w Shapes,
    id: LandblockId,
    contents: Contents,
    faults: BTreeMap<CellId, String>,
    shape_count: usize,
}

impl Gathering<'_> {
    /// Reads the terrain, the buildings and the outdoor objects, and says how many indoor cells there should be.
    fn outdoors(&mut self) -> u16 {
        let id = self.id;
        let land = self.file.load(id.cell(LAND).0, Land::parse);
        let terrain = land.as_ref().map_err(Clone::clone).and_then(|land| self.shapes.terrain(id, land));
        let info = match land {
            Ok(Land { has_info: false, .. }) => Ok(LandInfo::default()),
            _ => self.file.load(id.cell(INFO).0, LandInfo::parse),
        };
        if let Some(error) = terrain.as_ref().err().or(info.as_ref().err()) {
            (1..=64).for_each(|index| self.fault(id.cell(index), error));
        }
        self.contents.terrain = terrain.ok().map(Box::new);
        let info = info.unwrap_or_default();
        let home = |placed: &Placed| outdoor_home(id, &placed.frame);
        self.contents.objects = info.objects.iter().map(|placed| self.object(placed, home(placed))).collect();
        for (placed, portals) in info.buildings {
            let shell = self.object(&placed, home(&placed));
            self.contents.buildings.push(Building { shell, portals });
        }
        info.cell_count
    }

    fn indoors(&mut self, entry: &Entry) {
        match self.cell(entry) {
            Ok(cell) => self.contents.cells.push(cell),
            Err(error) => self.fault(CellId(entry.id), &error),
        }
    }

    fn cell(&mut self, entry: &Entry) -> Result<EnvCell, LoadError> {
        let (id, stored) = (CellId(entry.id), self.file.parse(entry, StoredCell::parse)?);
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
            objects: stored.objects.iter().map(|placed| self.object(placed, Some(id))).collect(),
        })
    }

    /// An object whose model cannot be read stays in its list, empty, so that the others keep their numbers.
    fn object(&mut self, placed: &Placed, home: Option<CellId>) -> Object {
        let model = self.shapes.model(placed.model).unwrap_or_else(|error| {
            home.into_iter().for_each(|home| self.fault(home, &error));
            Default::default()
        });
        let shapes = model.parts.len() + model.cylinders.len() + model.spheres.len();
        self.shape_count = self.shape_count.saturating_add(shapes.max(1));
        Object { model, frame: placed.frame }
    }

    /// Faults the cells that have no entry, of those that a portal leads to and those `expected`.
    fn note_missing(&mut self, entries: &[Entry], expected: impl Iterator<Item = u16>) {
        let Contents { cells, buildings, .. } = &self.contents;
        let indoors = cells.iter().flat_map(|cell| &cell.portals).filter_map(|portal| portal.to);
        let ways_in = buildings.iter().flat_map(|building| &building.portals).map(|portal| portal.cell);
        let wanted = indoors.chain(ways_in).chain(expected).map(|index| self.id.cell(index));
        let is_missing = |cell: &CellId| {
            cell.is_indoor() && cell.is_valid() && entries.binary_search_by_key(&cell.0, |entry| entry.id).is_err()
        };
        for cell in wanted.filter(is_missing).take(MAX_MISSING).collect::<BTreeSet<_>>() {
            if let Err(error) = self.file.load(cell.0, |_, _| Ok(())) {
                self.fault(cell, &error);
            }
        }
    }

    fn fault(&mut self, cell: CellId, error: &LoadError) {
        self.faults.entry(cell).or_insert_with(|| error.to_string());
    }
}
