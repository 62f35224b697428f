//! The height field of a plan, as one grid over all its landblocks, so that their borders agree.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::world::{CELL_SIZE, LandblockId, Terrain};

use super::mistake::{Checked, FARTHEST, Path};
use super::plan::{Grid, Hill, Land, Patch, Rim};
use crate::Colour;

const MAX_RINGS: i32 = 4;
/// The most features of one kind.
const MAX_FEATURES: usize = 256;
/// How far a cliff rises across its land cell. Anything over 27.1 m is too steep to walk.
const CLIFF: Fx = Fx::int(40);
/// Ground that rises this much from one vertex to the next is drawn as rock.
const ROCKY_RISE: Fx = Fx::int(20);

const GRASS: Colour = [104, 142, 70, 255];
const ROCK: Colour = [128, 122, 108, 255];
const WATER: Colour = [70, 118, 150, 255];

/// Vertices, by column and row from the corner of the plan's landblock.
struct Field {
    first: i32,
    last: i32,
    /// The height of each vertex, and whether it is wet.
    vertices: Vec<(Fx, bool)>,
}

/// The terrain of each landblock, with the colours of its vertices.
pub(super) fn landblocks(centre: LandblockId, land: &Land) -> Checked<Vec<(LandblockId, Terrain, [Colour; 81])>> {
    let path = Path::default().key("terrain");
    let rings = path.within("rings", Fx::int(land.rings.into()), Fx::ZERO, Fx::int(MAX_RINGS))?.floor();
    let (first, last) = (-8 * rings, 8 * rings + 8);
    let level = (path.coordinate("height", land.height)?, false);
    let mut field = Field { first, last, vertices: vec![level; (last - first + 1).pow(2) as usize] };

    for (path, hill) in path.each("hill", &land.hills, MAX_FEATURES)? {
        field.add_hill(&path, hill)?;
    }
    for (path, bank) in path.each("bank", &land.banks, MAX_FEATURES)? {
        field.patch(&path, "height", bank, |(height, wet)| (height + bank.amount, wet))?;
    }
    for (path, level) in path.each("level", &land.levels, MAX_FEATURES)? {
        field.patch(&path, "height", level, |(_, wet)| (level.amount, wet))?;
    }
    for (path, pond) in path.each("pond", &land.ponds, MAX_FEATURES)? {
        field.patch(&path, "depth", pond, |(height, _)| (height - pond.amount, true))?;
    }
    for (path, grid) in path.each("heights", &land.grids, MAX_FEATURES)? {
        field.set_grid(&path, grid)?;
    }
    field.vertices.iter().try_for_each(|&(height, _)| path.coordinate("height", height).map(drop))?;

    let reach = rings as u8 + u8::from(land.rim == Rim::Sea);
    let landblock = |id: LandblockId| {
        let corner = [id.grid().0 - centre.grid().0, id.grid().1 - centre.grid().1].map(|blocks| 8 * blocks);
        let places: [_; 81] = std::array::from_fn(|index| [corner[0] + index as i32 / 9, corner[1] + index as i32 % 9]);
        let vertices = places.map(|at| field.rimmed(at, land.rim));
        // The land stays dry right up to the sea, or everything in its outermost cells would stand in water.
        let is_sea = corner.iter().any(|part| !(first..last).contains(part));
        let terrain = Terrain::new(id, vertices.map(|(height, _)| height), vertices.map(|(_, wet)| wet || is_sea));
        (id, terrain, places.map(|at| if is_sea { WATER } else { field.colour(at, land) }))
    };
    Ok(centre.around(reach).map(landblock).collect())
}

impl Field {
    fn index(&self, at: [i32; 2]) -> usize {
        let [column, row] = at.map(|part| part.clamp(self.first, self.last) - self.first);
        (column * (self.last - self.first + 1) + row) as usize
    }

    /// Changes each vertex for which `change` has an answer, and refuses if there is none.
    fn change(&mut self, path: &Path, change: impl Fn(Vec3, (Fx, bool)) -> Option<(Fx, bool)>) -> Checked<()> {
        let (all, mut changed) = (self.first..=self.last, false);
        for at in all.clone().flat_map(|column| all.clone().map(move |row| [column, row])) {
            let index = self.index(at);
            if let Some(vertex) = change(Vec3::int(at[0] * CELL_SIZE, at[1] * CELL_SIZE, 0), self.vertices[index]) {
                (self.vertices[index], changed) = (vertex, true);
            }
        }
        if changed { Ok(()) } else { path.refuse(format!("this holds no vertex of the terrain: {}", self.extent())) }
    }

    fn extent(&self) -> String {
        format!("they are at multiples of {CELL_SIZE} m, from {} to {}", self.first * CELL_SIZE, self.last * CELL_SIZE)
    }

    fn add_hill(&mut self, path: &Path, hill: &Hill) -> Checked<()> {
        let top = path.point("at", Vec3::new(hill.at[0], hill.at[1], Fx::ZERO))?;
        let radius = path.within("radius", hill.radius, Fx::ONE, FARTHEST)?;
        let rise = path.coordinate("height", hill.height)?;
        self.change(path, |point, (height, wet)| {
            let nearness = Fx::ONE - (point - top).length_squared().ratio(radius.squared());
            (nearness > Fx::ZERO).then(|| (height + rise * nearness * nearness, wet))
        })
    }

    fn patch(
        &mut self,
        path: &Path,
        key: &'static str,
        patch: &Patch,
        change: impl Fn((Fx, bool)) -> (Fx, bool),
    ) -> Checked<()> {
        path.coordinate(key, patch.amount)?;
        let holds =
            |point: Vec3| (patch.x[0]..=patch.x[1]).contains(&point.x) && (patch.y[0]..=patch.y[1]).contains(&point.y);
        self.change(path, |point, vertex| holds(point).then(|| change(vertex)))
    }

    fn set_grid(&mut self, path: &Path, grid: &Grid) -> Checked<()> {
        let corner = grid.at.map(|part| part.floor().div_euclid(CELL_SIZE));
        let width = grid.rows.first().map_or(0, Vec::len);
        if width == 0 || grid.rows.iter().any(|row| row.len() != width) {
            return path.key("rows").refuse("every row needs the same number of heights, and at least one");
        }
        let fits = |axis: usize, count: usize| {
            (self.first..=self.last).contains(&corner[axis])
                && Fx::int(corner[axis] * CELL_SIZE) == grid.at[axis]
                && count <= (self.last - corner[axis] + 1) as usize
        };
        if !(fits(0, width) && fits(1, grid.rows.len())) {
            return path.key("at").refuse(format!("these heights miss the terrain's vertices: {}", self.extent()));
        }
        for (heights, row) in grid.rows.iter().rev().zip(corner[1]..) {
            for (&height, column) in heights.iter().zip(corner[0]..) {
                let index = self.index([column, row]);
                self.vertices[index].0 = path.coordinate("rows", height)?;
            }
        }
        Ok(())
    }

    /// A vertex once the rim is added. It may be beyond the field.
    fn rimmed(&self, at: [i32; 2], rim: Rim) -> (Fx, bool) {
        let inner = at.map(|part| part.clamp(self.first + 1, self.last - 1));
        let edges = i32::from(inner[0] != at[0]) + i32::from(inner[1] != at[1]);
        match rim {
            // A corner is twice as high, or one of its triangles could be level.
            Rim::Cliff if edges > 0 => (self.vertices[self.index(inner)].0 + CLIFF * edges, false),
            _ => self.vertices[self.index(at)],
        }
    }

    fn colour(&self, [column, row]: [i32; 2], land: &Land) -> Colour {
        let (height, wet) = self.rimmed([column, row], land.rim);
        let drop = |(x, y): (i32, i32)| height - self.rimmed([column + x, row + y], land.rim).0;
        let steep = [(1, 0), (-1, 0), (0, 1), (0, -1)].into_iter().any(|step| drop(step) > ROCKY_RISE);
        let colour = if steep { ROCK } else { land.colour.unwrap_or(GRASS) };
        let mottle = (column * 7 + row * 13 + column * row).rem_euclid(5) as u32;
        if wet { WATER } else { super::paint::shade(colour, 92 + 4 * mottle) }
    }
}
