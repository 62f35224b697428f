//! The names that a world file gives its rooms.

use doorstep_physics::stream::{WorldSource, named_cell};
use doorstep_physics::world::{CellId, LandblockId};

use crate::is_same_name;

/// A room's name is sought in this many landblocks, the nearest first.
const MAX_SEARCHED: usize = 1024;
/// An error lists this many of the names that there are.
const NAMES_SHOWN: usize = 12;

/// A cell as reports write it: its id, and then its room's name if it has one.
pub fn cell_label(world: &dyn WorldSource, cell: CellId) -> String {
    named_cell(cell, world.room_name(cell).as_deref())
}

/// The rooms with this name, of the landblock nearest to `near` that has any. The error says which
/// names there are.
pub(crate) fn rooms_called(world: &dyn WorldSource, name: &str, near: LandblockId) -> Result<Vec<CellId>, String> {
    let others = std::iter::once_with(|| {
        let mut ids = world.landblock_ids().unwrap_or_default();
        ids.retain(|&id| id != near);
        ids.sort_by_key(|&id| near.offset_of(id).max_abs());
        ids
    });
    let mut known = Vec::new();
    for landblock in [near].into_iter().chain(others.flatten()).take(MAX_SEARCHED).filter_map(|id| world.landblock(id))
    {
        let names = &landblock.contents().room_names;
        let cells: Vec<_> =
            names.iter().filter(|(_, known)| is_same_name(known, name)).map(|(&cell, _)| cell).collect();
        if !cells.is_empty() {
            return Ok(cells);
        }
        known.extend(names.values().take(NAMES_SHOWN - known.len()).map(|name| format!("`{name}`")));
    }
    let hint = if known.is_empty() {
        "only a world file names its rooms".into()
    } else {
        format!("there are {}", known.join(", "))
    };
    Err(format!("no room is called `{name}`; {hint}"))
}
