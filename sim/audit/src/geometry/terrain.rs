//! The terrain's triangles, made afresh from its vertices, and the depth of its water.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::world::{CELL_SIZE, CellId, LandblockId, Owner, Terrain, WALKABLE_NORMAL_Z};

use super::surface::SurfaceName;

/// The terrain over or under a point.
#[derive(Clone, Copy, Debug)]
pub struct TerrainPoint {
    /// The triangle.
    pub name: SurfaceName,
    /// The triangle's normal.
    pub normal: Vec3,
    /// How far the point is in front of the triangle's plane.
    pub height: Fx,
    /// How far a body sinks behind that plane.
    pub water_depth: Fx,
    /// Whether the whole landblock is water, so that no body may enter it.
    pub open_sea: bool,
}

impl TerrainPoint {
    /// How far the point is in front of the plane on which the lowest point of a foot comes to rest.
    #[inline]
    pub fn clearance(&self) -> Fx {
        self.height + self.water_depth
    }

    /// Whether the triangle is too steep to walk on.
    #[inline]
    pub fn is_steep(&self) -> bool {
        self.normal.z < WALKABLE_NORMAL_Z
    }
}

/// The two triangles of one outdoor cell.
pub(super) struct Square {
    /// A corner that the triangles share.
    corner: Vec3,
    normals: [Vec3; 2],
    /// Whether the diagonal runs from south-west to north-east.
    rising: bool,
}

impl Square {
    /// The squares of a landblock, in order of cell.
    pub fn all_of(id: LandblockId, terrain: &Terrain) -> Box<[Self]> {
        (1..=64).map(|index| Self::new(id.cell(index), terrain)).collect()
    }

    fn new(cell: CellId, terrain: &Terrain) -> Self {
        let triangles = terrain.triangles(cell).map(|corners| corners.map(|corner| terrain.vertex(corner)));
        let normals = triangles.map(|[a, b, c]| Vec3::direction_of((b - a).cross_wide(c - a)).unwrap_or(Vec3::UP));
        let mut diagonal = triangles[0].into_iter().filter(|corner| triangles[1].contains(corner));
        let (corner, opposite) = diagonal.next().zip(diagonal.next()).unwrap_or_default();
        Self { corner, normals, rising: corner.x - opposite.x == corner.y - opposite.y }
    }
}

/// The terrain at `point`, which must be within landblock `id`, whose `squares` these are.
#[inline]
pub(super) fn terrain_at(id: LandblockId, terrain: &Terrain, squares: &[Square], point: Vec3) -> TerrainPoint {
    let [column, row] = [point.x, point.y].map(|part| (part.floor() / CELL_SIZE) as usize);
    let (square, cell) = (&squares[8 * column + row], id.cell((8 * column + row) as u16 + 1));
    let (x, y) = (point.x - Fx::int(column as i32 * CELL_SIZE), point.y - Fx::int(row as i32 * CELL_SIZE));
    let part = usize::from(if square.rising { y > x } else { x + y > Fx::int(CELL_SIZE) });

    let is_wet = |east: usize, north: usize| terrain.wet()[9 * (column + east) + row + north];
    let [east, north] = [x, y].map(|part| usize::from(part.floor() >= CELL_SIZE / 2));
    let water_depth = match [is_wet(0, 0), is_wet(0, 1), is_wet(1, 0), is_wet(1, 1)] {
        [false, false, false, false] => Fx::ZERO,
        [true, true, true, true] => const { Fx::lit("0.9") },
        _ if is_wet(east, north) => const { Fx::lit("0.45") },
        _ => const { Fx::lit("0.1") },
    };
    TerrainPoint {
        name: SurfaceName { owner: Owner::Terrain(cell), part: part as u16, polygon: None },
        normal: square.normals[part],
        height: square.normals[part].dot(point - square.corner),
        water_depth,
        open_sea: terrain.is_open_sea(),
    }
}
