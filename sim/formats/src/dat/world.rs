//! The two files together.

use std::sync::Arc;

use doorstep_physics::motion::MotionTable;
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::{LoadError, WorldSource};
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{CellId, Landblock, LandblockId, Model, Position};

use super::container::{Container, DatFile};
use super::looks::Looks;
use super::retail::HOLTBURG;
use super::shapes::Shapes;
use super::{images, landblocks, motions};
use crate::content::{Coverage, ObjectSetup};
use crate::start::start_in;
use crate::{Appearance, ByteSource, DrawnPart, DrawnWorld, Texture};

/// How many landblocks are searched for a start, in files that lack that town.
const STARTS_TRIED: usize = 64;

/// The world in a pair of the game's DAT files.
pub struct DatWorld {
    pub(super) cells: Container,
    pub(super) shapes: Shapes,
    looks: Looks,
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
            shapes: Shapes::new(Container::open(DatFile::Portal, portal.0.into(), Box::new(portal.1))?, Rules::MENDED),
            looks: Looks::new(),
        })
    }

    /// This world under other rules.
    #[must_use]
    pub fn under(self, rules: Rules) -> Self {
        Self { shapes: Shapes::new(self.shapes.file, rules), ..self }
    }
}

impl WorldSource for DatWorld {
    fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        let (column, row) = id.grid();
        LandblockId::at(column, row)?;
        let gathered = landblocks::gather(&self.cells, &self.shapes, id)?;
        Some(Arc::new(Landblock::new(id, gathered.contents)))
    }

    fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError> {
        let (mut ids, mut first_gap) = (Vec::new(), None);
        self.cells.scan(0..=u32::MAX, &mut |found| match found {
            Ok(entry) => {
                let (column, row) = CellId(entry.id).landblock().grid();
                if let Some(id) = LandblockId::at(column, row)
                    && CellId(entry.id).is_indoor()
                {
                    ids.pop_if(|last| *last == id);
                    if !landblocks::is_blank_land(&entry) {
                        ids.push(id);
                    }
                }
            }
            Err(gap) => first_gap = first_gap.take().or(Some(gap)),
        });
        first_gap.map_or(Ok(ids), |gap| Err(self.cells.gap_error(&gap)))
    }

    fn mover(&self, setup: u32) -> Result<Mover, LoadError> {
        self.shapes.mover(setup)
    }

    fn model(&self, setup: u32) -> Result<Arc<Model>, LoadError> {
        self.shapes.object_model(setup)
    }

    fn motion_table_of(&self, setup: u32) -> Result<u32, LoadError> {
        motions::table_of_setup(&self.shapes.file, setup)
    }

    fn motion_table(&self, id: u32) -> Result<Arc<MotionTable>, LoadError> {
        motions::table(&self.shapes.file, id, self.rules()).map(Arc::new)
    }

    fn rules(&self) -> Rules {
        self.shapes.rules
    }

    fn start(&self) -> Option<Position> {
        let start = |id| start_in(self.landblock(id)?.as_ref());
        start(HOLTBURG).or_else(|| {
            // The edge of a world is sea, or the end of the ground.
            let mut ids = self.landblock_ids().ok()?;
            let middle = ids.len() / 2;
            ids.rotate_left(middle);
            ids.into_iter().take(STARTS_TRIED).find_map(start)
        })
    }
}

impl DrawnWorld for DatWorld {
    fn appearance(&self, landblock: &Landblock) -> Appearance {
        self.looks.of(&self.cells, &self.shapes.file, landblock)
    }

    fn coverage(&self) -> Coverage {
        Coverage::Whole
    }

    fn object_setup(&self, id: u32, motion_table: Option<u32>) -> Option<ObjectSetup> {
        self.shapes.object_setup(id, motion_table)
    }

    fn object_parts(&self, id: u32, motion_table: Option<u32>) -> Vec<DrawnPart> {
        let setup = motions::closed_setup(&self.shapes.file, id, motion_table);
        setup.map(|(setup, _)| self.looks.parts_of(&self.shapes.file, &setup)).unwrap_or_default()
    }

    fn texture(&self, id: u32) -> Result<Texture, LoadError> {
        images::texture(&self.shapes.file, id)
    }
}
