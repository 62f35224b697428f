//! The columns that a survey walks between, and the waypoints that it has found in each.

use std::collections::BTreeMap;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};

/// How far apart waypoints are in open country, in metres.
pub const COARSE_SPACING: i32 = 8;
/// Where in its square a coarse point is: off the borders and diagonals of the terrain's cells.
const COARSE_OFFSET: Vec3 = Vec3::new(Fx::lit("2.25"), Fx::lit("4.75"), Fx::ZERO);
/// Columns are kept in tiles of this many each way.
const TILE: i32 = 16;

/// A square of the lattice, counted east and north.
pub(super) type Column = [i32; 2];

#[derive(Clone, Copy, Default)]
struct Slot {
    newest: Option<u32>,
    is_fine: bool,
}

pub(super) struct Lattice {
    pub spacing: Fx,
    tiles: BTreeMap<[i32; 2], Box<[Slot]>>,
    /// For each waypoint, the one that was found before it in its column.
    earlier: Vec<Option<u32>>,
}

impl Lattice {
    pub fn new(spacing: Fx) -> Self {
        Self { spacing, tiles: BTreeMap::new(), earlier: Vec::new() }
    }

    pub fn column(&self, point: Vec3) -> Column {
        [point.x, point.y].map(|part| (part / self.spacing).floor())
    }

    pub fn middle(&self, [x, y]: Column) -> Vec3 {
        Vec3::int(2 * x + 1, 2 * y + 1, 0) * self.spacing / 2
    }

    /// The columns that a box is over, row by row.
    pub fn columns(&self, area: &Aabb) -> impl Iterator<Item = Column> + use<> {
        let ([west, south], [east, north]) = (self.column(area.min), self.column(area.max));
        (south..=north).flat_map(move |y| (west..=east).map(move |x| [x, y]))
    }

    /// The column of a point of the coarse lattice.
    pub fn coarse(&self, [x, y]: [i32; 2]) -> Column {
        self.column(Vec3::int(x * COARSE_SPACING, y * COARSE_SPACING, 0) + COARSE_OFFSET)
    }

    pub fn is_coarse(&self, column: Column) -> bool {
        let middle = self.middle(column);
        self.coarse([middle.x, middle.y].map(|part| part.floor().div_euclid(COARSE_SPACING))) == column
    }

    /// The four coarse columns around a point, the nearest first.
    pub fn coarse_around(&self, point: Vec3) -> [Column; 4] {
        let within = point - COARSE_OFFSET;
        let [x, y] = [within.x, within.y].map(|part| part.floor().div_euclid(COARSE_SPACING));
        let mut corners = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|corner| self.coarse(corner));
        corners.sort_by_key(|&corner| (self.middle(corner) - point).horizontal().length_squared());
        corners
    }

    /// Whether the column is near a solid that stands outdoors. Indoors, every column is searched.
    pub fn is_fine(&self, column: Column) -> bool {
        self.slot(column).is_fine
    }

    pub fn make_fine(&mut self, column: Column) {
        self.slot_mut(column).is_fine = true;
    }

    /// The waypoints in a column, at any height.
    pub fn waypoints(&self, column: Column) -> impl Iterator<Item = u32> {
        std::iter::successors(self.slot(column).newest, |&waypoint| self.earlier[waypoint as usize])
    }

    /// Notes that the next waypoint in order of number is in `column`.
    pub fn push(&mut self, column: Column) {
        let waypoint = self.earlier.len() as u32;
        let earlier = self.slot_mut(column).newest.replace(waypoint);
        self.earlier.push(earlier);
    }

    fn slot(&self, column: Column) -> Slot {
        let (tile, index) = split(column);
        self.tiles.get(&tile).map_or(Slot::default(), |slots| slots[index])
    }

    fn slot_mut(&mut self, column: Column) -> &mut Slot {
        let (tile, index) = split(column);
        &mut self.tiles.entry(tile).or_insert_with(|| vec![Slot::default(); (TILE * TILE) as usize].into())[index]
    }
}

fn split(column @ [x, y]: Column) -> ([i32; 2], usize) {
    (column.map(|part| part.div_euclid(TILE)), (x.rem_euclid(TILE) * TILE + y.rem_euclid(TILE)) as usize)
}
