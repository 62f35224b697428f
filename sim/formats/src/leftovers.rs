//! Which of a landblock's cells the game never loads. Its files hold thousands from earlier versions of a place.

use std::collections::BTreeSet;
use std::sync::Arc;

use doorstep_physics::world::{CellId, EnvCell, Landblock};

/// The landblock as it is for a body that starts in `cell`. That cell is in use, with all that it leads to, even if
/// nothing else in the landblock leads there.
pub fn with_cell_in_use(landblock: Arc<Landblock>, cell: CellId) -> Arc<Landblock> {
    if !landblock.is_leftover(cell) {
        return landblock;
    }
    let mut contents = landblock.contents().clone();
    let entered = in_use(&contents.cells, [cell].into_iter());
    contents.leftover_cells.retain(|cell| !entered.contains(cell));
    Arc::new(Landblock::new(landblock.id(), contents))
}

/// The cells that are in use: `roots`, and all that those lead to by any chain of portals and visible lists. `cells`
/// are in ascending order.
pub(crate) fn in_use(cells: &[EnvCell], roots: impl Iterator<Item = CellId>) -> BTreeSet<CellId> {
    let mut reached: BTreeSet<_> = roots.collect();
    let mut pending: Vec<_> = reached.iter().copied().collect();
    while let Some(id) = pending.pop() {
        let Ok(found) = cells.binary_search_by_key(&id, |cell| cell.id) else { continue };
        let beyond = cells[found].portals.iter().filter_map(|portal| portal.to);
        for next in beyond.chain(cells[found].visible.iter().copied()).map(|index| id.landblock().cell(index)) {
            if reached.insert(next) {
                pending.push(next);
            }
        }
    }
    reached
}
