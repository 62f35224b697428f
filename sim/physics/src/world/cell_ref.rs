//! Cells that exist, and how they are found by id.

use super::terrain::{square_of, within_square};
use super::{CellId, EnvCell, Landblock, LandblockId, Position};
use crate::math::Vec3;

/// A cell that exists.
#[derive(Clone, Copy, Debug)]
pub struct CellRef<'w> {
    /// The cell's full id, which includes its landblock.
    pub id: CellId,
    /// The cell's number in its landblock, where the 64 outdoor cells come before the indoor ones.
    pub(super) list: u32,
    /// The landblock that the cell belongs to.
    pub landblock: &'w Landblock,
    /// The cell itself, if it is indoors.
    pub indoor: Option<&'w EnvCell>,
}

impl<'w> CellRef<'w> {
    /// The indoor cell of the same landblock that has the given index.
    #[inline]
    pub fn sibling(&self, index: u16) -> Option<(Self, &'w EnvCell)> {
        self.landblock.cell_ref(index).and_then(|found| Some((found, found.indoor?)))
    }

    /// Whether the cell holds `point`, given in its landblock's coordinates. An outdoor cell has no top or bottom.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        match self.indoor {
            Some(cell) => cell.shape.volume.contains(cell.frame.to_local(point)),
            None => within_square(self.id, point).is_some(),
        }
    }
}

/// Finds landblocks and cells by id.
pub trait CellLookup<'w> {
    /// The landblock, if it exists.
    fn landblock(&self, id: LandblockId) -> Option<&'w Landblock>;

    /// Says that an answer depends on `cell`, which matters if that could not be read.
    fn needs(&self, _landblock: &Landblock, _cell: CellId) {}

    /// The cell, if it exists.
    #[inline(always)]
    fn cell(&self, id: CellId) -> Option<CellRef<'w>> {
        let landblock = self.landblock(id.landblock())?;
        if !id.is_valid() {
            return None;
        }
        self.needs(landblock, id);
        if id.is_indoor() {
            return landblock.cell_ref(id.index());
        }
        Some(CellRef { id, list: square_of(id) as u32, landblock, indoor: None })
    }

    /// Gives a position whose cell may be stale the cell that holds `point`, the centre of its foot sphere.
    fn locate(&self, position: &Position, point: Vec3) -> Option<Position> {
        if position.cell.is_indoor() {
            let named = self.cell(position.cell)?;
            let cell = named.indoor?;
            let visible = cell.visible.iter().filter_map(|&index| Some(named.sibling(index)?.0));
            if let Some(found) = [named].into_iter().chain(visible).find(|cell| cell.contains(point)) {
                return Some(Position { cell: found.id, ..*position });
            }
            if !cell.seen_outside {
                return None;
            }
        }
        position.rehomed().filter(|outdoors| self.cell(outdoors.cell).is_some())
    }
}
