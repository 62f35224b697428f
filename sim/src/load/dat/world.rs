//! The two files together.

use std::sync::Arc;

use super::container::{Container, DatFile};
use super::landblocks;
use super::shapes::Shapes;
use crate::load::{ByteSource, LoadError, WorldSource};
use crate::transition::Mover;
use crate::world::{CellId, Landblock, LandblockId};

/// The world in a pair of the game's DAT files.
pub struct DatWorld {
    pub(super) cells: Container,
    pub(super) shapes: Shapes,
}

impl DatWorld {
    /// Opens `client_cell_1.dat` and `client_portal.dat`, each with the name by which errors should call it. Only their
    /// headers and the roots of their directories are read.
    ///
    /// # Errors
    /// If those are damaged, or a file is of the wrong kind.
    pub fn open(
        cell: (&str, impl ByteSource + 'static),
        portal: (&str, impl ByteSource + 'static),
    ) -> Result<Self, LoadError> {
        Ok(Self {
            cells: Container::open(DatFile::Cell, cell.0.into(), Box::new(cell.1))?,
            shapes: Shapes::new(Container::open(DatFile::Portal, portal.0.into(), Box::new(portal.1))?),
        })
    }
}

impl WorldSource for DatWorld {
    fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        let (column, row) = id.grid();
        LandblockId::at(column, row)?;
        self.shapes.trim();
        landblocks::contents(&self.cells, &self.shapes, id).map(|contents| Arc::new(Landblock::new(id, contents)))
    }

    fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError> {
        let (mut ids, mut first_gap) = (Vec::new(), None);
        self.cells.scan(0..=u32::MAX, &mut |found| match found {
            Ok(entry) => {
                let (column, row) = CellId(entry.id).landblock().grid();
                if let Some(id) = LandblockId::at(column, row).filter(|_| CellId(entry.id).is_indoor()) {
                    ids.pop_if(|last| *last == id);
                    ids.extend((!landblocks::is_blank_land(&entry)).then_some(id));
                }
            }
            Err(gap) => first_gap = first_gap.take().or(Some(gap)),
        });
        first_gap.map_or(Ok(ids), |gap| Err(self.cells.gap_error(&gap)))
    }

    fn mover(&self, setup: u32) -> Result<Mover, LoadError> {
        self.shapes.mover(setup)
    }
}
