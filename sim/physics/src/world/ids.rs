//! The grid, and the ids of its landblocks and cells.

use std::fmt;

use crate::math::{EPSILON, Fx, Vec3, mark_unlikely};

/// The side of a landblock, in metres.
pub const LANDBLOCK_SIZE: i32 = 192;
/// The side of a land cell, in metres.
pub const CELL_SIZE: i32 = 24;
/// Landblocks along each side of the world.
const LANDBLOCKS: i32 = 255;

/// A 192 m square of the world: its column in the high byte, counted eastward, and its row in the low one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LandblockId(pub u16);

impl LandblockId {
    /// The landblock in a column and row, if the world reaches that far.
    #[inline]
    pub fn at(column: i32, row: i32) -> Option<Self> {
        ((0..LANDBLOCKS).contains(&column) && (0..LANDBLOCKS).contains(&row))
            .then_some(Self((column << 8 | row) as u16))
    }

    /// The landblock's column and row.
    #[inline]
    pub fn grid(self) -> (i32, i32) {
        (i32::from(self.0 >> 8), i32::from(self.0 & 0xFF))
    }

    /// The landblock's cell with the given index.
    #[inline]
    pub fn cell(self, index: u16) -> CellId {
        CellId(u32::from(self.0) << 16 | u32::from(index))
    }

    /// What to add to a point in `other`'s coordinates to have it in this one's.
    #[inline]
    pub fn offset_of(self, other: Self) -> Vec3 {
        if self == other {
            return Vec3::ZERO;
        }
        mark_unlikely();
        let ((column, row), (other_column, other_row)) = (self.grid(), other.grid());
        Vec3::int((other_column - column) * LANDBLOCK_SIZE, (other_row - row) * LANDBLOCK_SIZE, 0)
    }

    /// This landblock and those up to `reach` columns and rows away, in ascending order.
    pub fn around(self, reach: u8) -> impl Iterator<Item = Self> + Clone {
        let ((column, row), reach) = (self.grid(), i32::from(reach));
        (column - reach..=column + reach)
            .flat_map(move |x| (row - reach..=row + reach).filter_map(move |y| Self::at(x, y)))
    }
}

/// A cell: its landblock in the high half, and an index in the low one.
///
/// Indices 1 to 64 are the outdoor cells, and 0x0100 upward the indoor ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(pub u32);

impl CellId {
    /// The index of a landblock's first indoor cell.
    pub const FIRST_INDOOR: u16 = 0x0100;

    /// The outdoor cell in a column and row of the whole world's grid, if the world reaches that far.
    #[inline]
    pub fn at(column: i32, row: i32) -> Option<Self> {
        Some(LandblockId::at(column >> 3, row >> 3)?.cell((1 + 8 * (column & 7) + (row & 7)) as u16))
    }

    /// The column and row of an outdoor cell in the whole world's grid.
    #[inline]
    pub fn grid(self) -> (i32, i32) {
        let ((column, row), within) = (self.landblock().grid(), i32::from(self.index()) - 1);
        (8 * column + (within >> 3), 8 * row + (within & 7))
    }

    /// The landblock that the cell belongs to.
    #[inline]
    pub fn landblock(self) -> LandblockId {
        LandblockId((self.0 >> 16) as u16)
    }

    /// The low half.
    #[inline]
    pub fn index(self) -> u16 {
        self.0 as u16
    }

    /// Whether the id names an indoor cell.
    #[inline]
    pub fn is_indoor(self) -> bool {
        self.index() >= Self::FIRST_INDOOR
    }

    /// Whether a cell can have this id.
    #[inline]
    pub fn is_valid(self) -> bool {
        matches!(self.index(), 1..=64 | Self::FIRST_INDOOR..=0xFFFD)
    }

    /// What to add to a point in the coordinates of `other`'s landblock to have it in those of this one's.
    #[inline]
    pub fn offset_of(self, other: Self) -> Vec3 {
        self.landblock().offset_of(other.landblock())
    }

    /// A point that is given in the coordinates of `other`'s landblock, in those of this one's.
    #[inline(always)]
    pub(crate) fn point_from(self, other: Self, point: Vec3) -> Vec3 {
        if self.landblock() == other.landblock() {
            return point;
        }
        mark_unlikely();
        point + self.offset_of(other)
    }

    /// The outdoor cell over or under a point in this cell's coordinates, and the point in that cell's.
    #[inline]
    pub fn rehome(self, point: Vec3) -> Option<(Self, Vec3)> {
        let snap = |part: Fx| if part.abs() < EPSILON { Fx::ZERO } else { part };
        let point = Vec3::new(snap(point.x), snap(point.y), point.z);
        let (column, row) = self.landblock().grid();
        let home = Self::at(8 * column + cell_number(point.x), 8 * row + cell_number(point.y))?;
        self.is_valid().then(|| (home, point + home.offset_of(self)))
    }
}

/// The column or row of land cells that a coordinate falls in, counted from its landblock's corner.
#[inline]
pub(super) fn cell_number(coordinate: Fx) -> i32 {
    coordinate.floor().div_euclid(CELL_SIZE)
}

macro_rules! print_in_hex {
    ($type:ident, $format:literal) => {
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, $format, self.0)
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}
pub(super) use print_in_hex;

print_in_hex!(LandblockId, "0x{:04X}");
print_in_hex!(CellId, "0x{:08X}");
