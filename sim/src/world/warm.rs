//! Reading ahead what a body will need. It changes no result.
//!
//! A move follows a chain of pointers from its landblock to its cell, and in a large crowd each link misses the cache.
//! Following the chains of many bodies in short loops lets the processor wait for them all at once.

use std::hint::black_box;

use arrayvec::ArrayVec;

use super::{Atlas, CellId, CellRef, World};

/// How many bodies are read ahead for at a time.
pub(crate) const WARM_BATCH: usize = 32;

impl World {
    /// Reads the data of up to [`WARM_BATCH`] cells.
    pub(crate) fn warm(&self, ids: impl Iterator<Item = CellId>) {
        let _ = self.ask(|view| {
            let cells: ArrayVec<_, WARM_BATCH> = ids.take(WARM_BATCH).filter_map(|id| view.cell(id)).collect();
            let mut rooms = ArrayVec::<CellRef<'_>, { 4 * WARM_BATCH }>::new();
            for cell in &cells {
                for obstacle in view.obstacles(cell) {
                    black_box(obstacle.reach.min.x);
                }
                if cell.indoor.is_some() {
                    let _ = rooms.try_push(*cell);
                } else if let Some(terrain) = cell.landblock.terrain() {
                    black_box((
                        terrain.planes(cell.id).map(|plane| plane.d),
                        terrain.top_of(cell.id),
                        terrain.is_open_sea(),
                    ));
                }
            }
            for cell in cells.iter().filter(|cell| cell.indoor.is_none()) {
                if let Some((building, shell)) = cell.landblock.building(cell.id) {
                    black_box(shell.map(|shell| {
                        (shell.reach.max.z, shell.trees().first().map(|posed| (posed.scale, posed.frame.origin.x)))
                    }));
                    let doors = building.portals.iter().filter_map(|portal| cell.landblock.cell_ref(portal.cell));
                    doors.for_each(|door| rooms.try_push(door).unwrap_or_default());
                }
            }
            for (cell, room) in rooms.iter().filter_map(|cell| Some((cell, cell.indoor?))) {
                black_box((
                    room.frame.origin.x,
                    room.frame.rotation.is_upright(),
                    room.portals.first().map(|portal| portal.to),
                ));
                cell.landblock.hull(cell).warm();
            }
        });
    }
}
