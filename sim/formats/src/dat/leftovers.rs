//! Which of a landblock's cells the game never loads. Its files hold thousands from earlier versions of a place.

use std::collections::BTreeSet;

use doorstep_physics::world::{CellId, EnvCell};

/// The cells that are in use: `roots`, and all that those lead to by any chain of portals and visible lists. `cells`
/// are in ascending order.
pub(super) fn in_use(cells: &[EnvCell], roots: impl Iterator<Item = CellId>) -> BTreeSet<CellId> {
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
