//! A folder of cell dumps: JSON files of single indoor cells and meshes, as client developers keep for their tests.
//!
//! Such a world has no terrain, may have no cells, and has portals to cells that are absent.

mod cell;
mod objects;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_physics::math::Fx;
use doorstep_physics::rules::{Rules, Switch};
use doorstep_physics::stream::{LoadError, MemoryWorld};
use doorstep_physics::world::{CELL_SIZE, CellId, Contents, EnvCell, LANDBLOCK_SIZE, Landblock, LandblockId, Model};

use super::json::{self, Field, Read};
use super::start::start_in;

const OBJECTS: &str = "objects.json";

/// Gathers the files of a folder of cell dumps, in any order, and makes a world of them.
#[derive(Default)]
pub struct Dumps {
    /// Each with the file that it came from.
    cells: BTreeMap<CellId, (String, EnvCell)>,
    models: BTreeMap<u32, (String, Arc<Model>)>,
    objects: Option<(String, serde_json::Value)>,
    rules: Rules,
}

impl Dumps {
    /// The largest file, in bytes.
    pub const MAX_FILE_BYTES: u64 = 16 << 20;

    /// These dumps, to be made a world under other rules than `mended`.
    #[must_use]
    pub fn under(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Whether a file of this name may be part of the world. Hidden files are not.
    pub fn may_read(name: &str) -> bool {
        !name.starts_with('.') && name.to_ascii_lowercase().ends_with(".json")
    }

    /// Reads one file, whose name is the last part of `path`. A file that is not a dump by its name, and does not look
    /// like one inside, is passed over.
    ///
    /// # Errors
    /// Names the file, the place and the cause.
    pub fn add(&mut self, path: &str, text: &str) -> Result<(), LoadError> {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
        if name == OBJECTS {
            let earlier = self.objects.replace((path.into(), json::parse(path, 1, text)?));
            return earlier
                .map_or(Ok(()), |(first, _)| Err(LoadError::new(path, format_args!("{first} is there too"))));
        }
        let is_model = name.ends_with(".gfxobj.json") || text.contains("\"GfxObjId\"") && !text.contains("\"CellId\"");
        let is_cell = name.trim_end_matches(".json").parse::<CellId>().is_ok() || text.contains("\"WorldTransform\"");
        if !is_model && !is_cell {
            return Ok(());
        }
        let value = json::parse(path, 1, text)?;
        let added = if is_model {
            cell::model(&Field::root(&value)).and_then(|model| keep(&mut self.models, model.id, path, Arc::new(model)))
        } else {
            cell::cell(&Field::root(&value)).and_then(|cell| keep(&mut self.cells, cell.id, path, cell))
        };
        added.map_err(|cause| LoadError::new(path, cause))
    }

    /// The world. Errors about it as a whole name `folder`.
    ///
    /// # Errors
    /// If `objects.json` has a mistake, or the world has nothing in it.
    pub fn finish(self, folder: &str) -> Result<MemoryWorld, LoadError> {
        let mut all = BTreeMap::<LandblockId, Contents>::new();
        for (id, (_, cell)) in self.cells {
            all.entry(id.landblock()).or_default().cells.push(cell);
        }
        if self.rules.has(Switch::DumpsInOwnLandblock) {
            all.values_mut().for_each(|contents| move_into_landblock(&mut contents.cells));
        }
        if let Some((path, value)) = &self.objects {
            let model = |id| self.models.get(&id).map(|(_, model)| model.clone());
            objects::place(&Field::root(value), &model, &mut all).map_err(|cause| LoadError::new(path, cause))?;
        }
        if all.is_empty() {
            let cause = "it holds no world: no DAT files, no cell dumps, and no objects.json that places anything";
            return Err(LoadError::new(folder, cause));
        }
        let known: BTreeSet<_> = all.keys().copied().collect();
        let filled: Vec<_> = all.into_iter().map(|(id, contents)| Landblock::new(id, contents)).collect();
        let reached: BTreeSet<_> = filled.iter().flat_map(neighbours_reached).collect();
        let empty = reached.difference(&known).map(|&id| Landblock::new(id, Contents::default()));
        let start = filled.iter().find_map(start_in);
        let mut world: MemoryWorld = filled.into_iter().chain(empty).collect();
        (world.start, world.rules) = (start, self.rules);
        Ok(world)
    }
}

/// OpenAC measures every cell from one central landblock. A cell that opens to the outdoors has its building's origin,
/// which is within its own landblock, and so tells how far off they all are.
fn move_into_landblock(cells: &mut [EnvCell]) {
    let Some(porch) = cells.iter().find(|cell| cell.portals.iter().any(|portal| portal.to.is_none())) else { return };
    let corner =
        porch.frame.origin.horizontal().map(|part| Fx::int(part.floor().div_euclid(LANDBLOCK_SIZE) * LANDBLOCK_SIZE));
    cells.iter_mut().for_each(|cell| cell.frame.origin -= corner);
}

fn keep<K: Ord, V>(kept: &mut BTreeMap<K, (String, V)>, id: K, path: &str, value: V) -> Read<()> {
    kept.insert(id, (path.into(), value)).map_or(Ok(()), |(first, _)| Err(format!("it has the same id as {first}")))
}

/// The landblocks that something solid comes within a cell of. They must exist, or their borders would be walls.
fn neighbours_reached(landblock: &Landblock) -> impl Iterator<Item = LandblockId> {
    let corners = landblock.solids().iter().flat_map(|solid| solid.bounds.grown(Fx::int(CELL_SIZE)).corners());
    corners.filter_map(|corner| Some(landblock.id().cell(1).rehome(corner)?.0.landblock()))
}
