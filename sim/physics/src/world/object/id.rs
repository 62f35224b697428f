//! The names of objects.

use std::fmt;

use crate::world::ids::print_in_hex;
use crate::world::{CellId, LandblockId};

/// The name of an object, which it keeps wherever it goes. A server can use its own guids below 0xFF000000.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "guid")]
pub struct ObjectId(pub u32);

print_in_hex!(ObjectId, "0x{:08X}");

impl ObjectId {
    /// Player 0. No landblock has such a high half, so no object of a world file can have a player's id.
    const FIRST_PLAYER: u32 = 0xFF00_0000;

    /// The id of the object that a world file lists at `index` in a landblock.
    pub fn new(landblock: LandblockId, index: u16) -> Self {
        Self(landblock.cell(index).0)
    }

    /// The id of the player with this number.
    #[inline]
    pub const fn of_player(number: u32) -> Self {
        Self(Self::FIRST_PLAYER | number)
    }

    /// The number of the player that has this id, if it is a player's.
    #[inline]
    pub const fn player(self) -> Option<u32> {
        self.0.checked_sub(Self::FIRST_PLAYER)
    }

    /// The landblock that lists the object, if it is one of a world file's. A world's [`Homes`](crate::world::Homes)
    /// know that of a server's guid too.
    pub fn landblock(self) -> LandblockId {
        CellId(self.0).landblock()
    }

    /// The object's place in that landblock's list.
    pub fn index(self) -> usize {
        CellId(self.0).index().into()
    }
}
