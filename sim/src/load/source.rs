//! Where worlds and bytes come from.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use super::{Appearance, LoadError, Texture};
use crate::transition::Mover;
use crate::world::{Landblock, LandblockId, Position};

/// Bytes that can be read at any offset, such as an open file.
pub trait ByteSource: Send + Sync {
    /// How many there are.
    fn size(&self) -> u64;

    /// Fills `buffer` from `offset` on.
    ///
    /// # Errors
    /// If that would read past the end, or the device fails.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

impl ByteSource for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let part = usize::try_from(offset).ok().and_then(|start| self.get(start..)?.get(..buffer.len()));
        part.map(|part| buffer.copy_from_slice(part)).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }
}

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

    /// The spheres and step heights of the Setup with this id.
    ///
    /// # Errors
    /// If the world has no such Setup, or it cannot be read.
    fn mover(&self, setup: u32) -> Result<Mover, LoadError> {
        const HUMAN: u32 = 0x0200_0001;
        let lacking = || {
            LoadError::new(
                format_args!("Setup 0x{setup:08X}"),
                "only DAT files have Setups other than the human, 0x02000001",
            )
        };
        (setup == HUMAN).then_some(Mover::HUMAN).ok_or_else(lacking)
    }

    /// How one of its landblocks looks. What cannot be read is left out.
    #[doc(hidden)]
    fn appearance(&self, landblock: &Landblock) -> Appearance {
        Appearance::of_solids(landblock)
    }

    /// The image of a [`Surface`](super::Surface).
    #[doc(hidden)]
    fn texture(&self, id: u32) -> Result<Texture, LoadError> {
        Err(LoadError::new(format_args!("Surface 0x{id:08X}"), "this world has no textures"))
    }
}

/// A world that is all in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryWorld {
    landblocks: BTreeMap<LandblockId, Arc<Landblock>>,
    /// Where a player begins when nobody says.
    pub start: Option<Position>,
}

impl FromIterator<Landblock> for MemoryWorld {
    fn from_iter<I: IntoIterator<Item = Landblock>>(landblocks: I) -> Self {
        Self {
            landblocks: landblocks.into_iter().map(|landblock| (landblock.id(), Arc::new(landblock))).collect(),
            start: None,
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
}
