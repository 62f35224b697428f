//! Where worlds come from.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::LoadError;
use crate::motion::{HUMAN_TABLE, MotionTable};
use crate::rules::Rules;
use crate::world::{CellId, Homes, Landblock, LandblockId, Model, Mover, Position};

/// A whole world, from which landblocks are taken as they are needed. The same question always gets the same answer.
pub trait WorldSource: Send + Sync {
    /// The landblock, or `None` if it does not exist. What cannot be read of it is among its faults, and stops only a
    /// body that comes to need that part.
    fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>>;

    /// Every landblock that exists, in ascending order.
    ///
    /// # Errors
    /// If the world's directory cannot be read.
    fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError>;

    /// Where a player begins when nobody says, if the world has such a place.
    fn start(&self) -> Option<Position> {
        None
    }

    /// The landblocks of the first objects that go by a server's guids.
    fn homes(&self) -> Homes {
        Homes::default()
    }

    /// The places in a landblock that portals lead to, from there or from anywhere else.
    fn arrivals(&self, _id: LandblockId) -> Vec<Position> {
        Vec::new()
    }

    /// The spheres and step heights of the Setup with this id.
    ///
    /// # Errors
    /// If the world has no such Setup, or it cannot be read.
    fn mover(&self, setup: u32) -> Result<Mover, LoadError> {
        const HUMAN: u32 = 0x0200_0001;
        if setup != HUMAN {
            let cause = "only DAT files have Setups other than the human, 0x02000001";
            return Err(LoadError::new(format_args!("Setup 0x{setup:08X}"), cause));
        }
        Ok(Mover::HUMAN)
    }

    /// What others run into when they meet an object of the Setup with this id.
    ///
    /// # Errors
    /// If the world has no such Setup, or it cannot be read.
    fn model(&self, setup: u32) -> Result<Arc<Model>, LoadError> {
        let spheres = self.mover(setup).map(|mover| [mover.foot].into_iter().chain(mover.head).collect())?;
        Ok(Arc::new(Model { id: setup, spheres, ..Model::default() }))
    }

    /// What a world file calls the room that is `cell`, if it gave it a name.
    fn room_name(&self, cell: CellId) -> Option<String> {
        self.landblock(cell.landblock())?.contents().room_names.get(&cell).cloned()
    }

    /// The id of the MotionTable that the Setup with this id moves by. It is the human's unless the Setup names one.
    ///
    /// # Errors
    /// As for [`mover`](Self::mover).
    fn motion_table_of(&self, setup: u32) -> Result<u32, LoadError> {
        self.mover(setup).map(|_| HUMAN_TABLE)
    }

    /// The MotionTable with this id. Every world has the human's, 0x09000001: its own, or else a built-in one.
    ///
    /// # Errors
    /// If the world has no such table, or it cannot be read.
    fn motion_table(&self, id: u32) -> Result<Arc<MotionTable>, LoadError> {
        if id != HUMAN_TABLE {
            let cause = "only DAT files have MotionTables other than the human's, 0x09000001";
            return Err(LoadError::new(format_args!("MotionTable 0x{id:08X}"), cause));
        }
        Ok(Arc::new(MotionTable::human(self.rules())))
    }

    /// The rules that the world's landblocks are built under, and that bodies move by in it.
    fn rules(&self) -> Rules {
        Rules::MENDED
    }
}

/// A world that is all in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryWorld {
    landblocks: BTreeMap<LandblockId, Arc<Landblock>>,
    /// Where a player begins when nobody says.
    pub start: Option<Position>,
    /// The rules that bodies move by in it.
    pub rules: Rules,
}

impl FromIterator<Landblock> for MemoryWorld {
    fn from_iter<I: IntoIterator<Item = Landblock>>(landblocks: I) -> Self {
        Self {
            landblocks: landblocks.into_iter().map(|landblock| (landblock.id(), Arc::new(landblock))).collect(),
            ..Self::default()
        }
    }
}

impl WorldSource for MemoryWorld {
    fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        self.landblocks.get(&id).cloned()
    }

    fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError> {
        Ok(self.landblocks.keys().copied().collect())
    }

    fn start(&self) -> Option<Position> {
        self.start
    }

    fn rules(&self) -> Rules {
        self.rules
    }
}
