//! A landblock's height field and its water.

use super::{CELL_SIZE, CellId, LandblockId};
use crate::geometry::Plane;
use crate::math::{Fx, Vec3, mark_unlikely};

/// How far a body sinks where all four corners of a cell are wet.
pub const DEEP_WATER: Fx = Fx::lit("0.9");
/// How far a body sinks where only some corners are wet, and the nearest is one of them.
const SHALLOW_WATER: Fx = Fx::lit("0.45");
/// How far a body sinks where some corners are wet, but not the nearest.
const SHORE_WATER: Fx = Fx::lit("0.1");

/// 9 × 9 vertices 24 m apart, cut into two triangles a cell. Vertex 9i + j lies at (24i, 24j).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terrain {
    heights: [Fx; 81],
    wet: [bool; 81],
    squares: [Square; 64],
    top: Fx,
    open_sea: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Square {
    planes: [Plane; 2],
    /// The diagonal runs from south-west to north-east.
    rising: bool,
    wet_corners: u8,
    top: Fx,
}

/// The terrain under a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ground<'t> {
    /// The triangle's plane, in its landblock's coordinates.
    pub plane: &'t Plane,
    /// How far a body sinks below that plane. It is zero unless the cell has water.
    pub water_depth: Fx,
}

impl Terrain {
    /// The terrain of landblock `id`, whose place in the world decides how each cell is cut.
    pub fn new(id: LandblockId, heights: [Fx; 81], wet: [bool; 81]) -> Self {
        let squares = std::array::from_fn(|square| {
            let rising = diagonal_hash(id.cell(square as u16 + 1).grid()) >= 1 << 31;
            let plane =
                |corners: [usize; 3]| Plane::of_vertices(&corners.map(|at| vertex(&heights, at))).unwrap_or_default();
            let wet_corners = corners(square).into_iter().filter(|&corner| wet[corner]).count() as u8;
            Square {
                planes: triangles(square, rising).map(plane),
                rising,
                wet_corners,
                top: corners(square).map(|corner| heights[corner]).into_iter().fold(-Fx::MAX, Fx::max),
            }
        });
        Self { heights, wet, squares, top: heights.into_iter().fold(-Fx::MAX, Fx::max), open_sea: wet == [true; 81] }
    }

    /// The height of each vertex.
    pub fn heights(&self) -> &[Fx; 81] {
        &self.heights
    }

    /// Whether each vertex is under water.
    pub fn wet(&self) -> &[bool; 81] {
        &self.wet
    }

    /// The height of the terrain's highest vertex.
    #[inline]
    pub(super) fn top(&self) -> Fx {
        self.top
    }

    /// The height of an outdoor cell's highest corner.
    #[inline]
    pub(super) fn top_of(&self, cell: CellId) -> Fx {
        self.squares[square_of(cell)].top
    }

    /// All that a move in an outdoor cell reads of it.
    #[inline]
    pub(super) fn square(&self, cell: CellId) -> &Square {
        &self.squares[square_of(cell)]
    }

    /// Whether the terrain is all water, and so cannot be walked into.
    #[inline]
    pub fn is_open_sea(&self) -> bool {
        self.open_sea
    }

    /// Where vertex `index` is.
    pub fn vertex(&self, index: usize) -> Vec3 {
        vertex(&self.heights, index)
    }

    /// The vertex indices of an outdoor cell's two triangles, anticlockwise from above.
    pub fn triangles(&self, cell: CellId) -> [[usize; 3]; 2] {
        triangles(square_of(cell), self.squares[square_of(cell)].rising)
    }

    /// The planes of an outdoor cell's two triangles.
    #[inline]
    pub fn planes(&self, cell: CellId) -> &[Plane; 2] {
        &self.squares[square_of(cell)].planes
    }

    /// The ground at `point`, if that is over the closed square of the outdoor `cell`.
    #[inline(always)]
    pub fn ground(&self, cell: CellId, point: Vec3) -> Option<Ground<'_>> {
        let (x, y) = within_square(cell, point)?;
        let square = &self.squares[square_of(cell)];
        let second = if square.rising { y > x } else { x + y > Fx::int(CELL_SIZE) };
        let water_depth = match square.wet_corners {
            0 => Fx::ZERO,
            4 => DEEP_WATER,
            _ => {
                mark_unlikely();
                let far_half = |part: Fx| usize::from(part.floor() % CELL_SIZE >= CELL_SIZE / 2);
                let nearest = corners(square_of(cell))[0] + 9 * far_half(x) + far_half(y);
                if self.wet[nearest] { SHALLOW_WATER } else { SHORE_WATER }
            }
        };
        Some(Ground { plane: &square.planes[usize::from(second)], water_depth })
    }
}

/// `point` measured from the corner of an outdoor cell, if it is over that cell or on its border.
#[inline]
pub(super) fn within_square(cell: CellId, point: Vec3) -> Option<(Fx, Fx)> {
    let (x, y) = from_corner(cell, point);
    let side = Fx::ZERO..=Fx::int(CELL_SIZE);
    (side.contains(&x) && side.contains(&y)).then_some((x, y))
}

/// `point` measured from the south-west corner of an outdoor cell.
#[inline(always)]
pub(super) fn from_corner(cell: CellId, point: Vec3) -> (Fx, Fx) {
    let square = square_of(cell) as i32;
    (point.x - Fx::int(square / 8 * CELL_SIZE), point.y - Fx::int(square % 8 * CELL_SIZE))
}

/// An outdoor cell's number among the 64 of its landblock.
#[inline]
pub(super) fn square_of(cell: CellId) -> usize {
    usize::from(cell.index().wrapping_sub(1) % 64)
}

fn vertex(heights: &[Fx; 81], index: usize) -> Vec3 {
    Vec3::new(Fx::int(index as i32 / 9 * CELL_SIZE), Fx::int(index as i32 % 9 * CELL_SIZE), heights[index])
}

/// The indices of the corners of `square`: south-west, south-east, north-west, north-east.
fn corners(square: usize) -> [usize; 4] {
    [0, 9, 1, 10].map(|step| square / 8 * 9 + square % 8 + step)
}

fn triangles(square: usize, rising: bool) -> [[usize; 3]; 2] {
    let [sw, se, nw, ne] = corners(square);
    if rising { [[sw, se, ne], [sw, ne, nw]] } else { [[sw, se, nw], [ne, nw, se]] }
}

/// The game's pseudo-random number for a cell, whose top bit picks the diagonal.
fn diagonal_hash((column, row): (i32, i32)) -> u32 {
    let (x, y) = (i64::from(column), i64::from(row));
    (214_614_067 * x * y - 1_109_124_029 * x + 1_813_693_831 * y - 1_369_149_221) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn diagonals_match_the_games() {
        let found = [(0, 0), (1, 0), (0, 1), (1352, 1440)].map(diagonal_hash);
        assert_eq!(found, [0xAE64_70DB, 0x6C48_8D1E, 0x1A7F_3662, 0xC15B_D913]);
    }

    #[test]
    fn water_is_deeper_toward_wet_corners() {
        let id = LandblockId(0xA9B4);
        let wet = std::array::from_fn(|vertex| [0, 1, 9, 10].contains(&vertex));
        let terrain = Terrain::new(id, [Fx::ZERO; 81], wet);
        let depth = |index, x, y| terrain.ground(id.cell(index), Vec3::int(x, y, 0)).map(|ground| ground.water_depth);
        assert_eq!(depth(1, 20, 20), Some(DEEP_WATER));
        assert_eq!(depth(9, 35, 5), Some(SHALLOW_WATER));
        assert_eq!(depth(9, 36, 5), Some(SHORE_WATER));
        assert_eq!(depth(17, 50, 5), Some(Fx::ZERO));
        assert_eq!(depth(17, 47, 5), None);
    }
}
