//! Generates a landblock's trees, rocks and plants from its own terrain. There is no seed and no state: every choice
//! is a hash of a vertex's place in the world.

use doorstep_physics::geometry::Plane;
use doorstep_physics::math::{Angle, EPSILON, Frame, Fx, Rotation, Vec3};
use doorstep_physics::stream::LoadError;
use doorstep_physics::world::{
    CELL_SIZE, CellId, LANDBLOCK_SIZE, LandblockId, Part, SceneryObject, StaticObject, Terrain, outdoor_home,
};

use super::cell_records::Land;
use super::scene_records::{SceneEntry, SceneTables};
use super::shapes::Shapes;
use super::{Parsed, numbers};
use crate::bounds;

/// How far a road reaches from the line between its marks, in metres.
const ROAD_REACH: Fx = Fx::int(5);

/// What a draw decides. Its value salts the hash.
#[derive(Clone, Copy)]
enum Draw {
    Appears = 23_399,
    East = 45_773,
    North = 72_719,
    Heading = 63_127,
    Scale = 32_593,
}

/// The hashes of one terrain vertex.
#[derive(Clone, Copy)]
struct Hashes {
    /// The part that all the hashes share.
    common: u32,
    /// The product of the vertex's column and row in the world.
    product: u32,
}

impl Hashes {
    fn at(column: u32, row: u32) -> Self {
        let common = row.wrapping_mul(1_813_693_831).wrapping_sub(column.wrapping_mul(1_109_124_029));
        Self { common, product: column * row }
    }

    /// Picks the Scene.
    fn scene(self) -> u32 {
        self.common.wrapping_add(self.product.wrapping_mul(712_977_289)).wrapping_add(2_139_937_281)
    }

    /// A hash whose top two bits are the quarter turns by which the whole Scene is moved round the vertex.
    fn turns(self) -> u32 {
        self.common.wrapping_sub(self.product.wrapping_mul(1_870_387_557)).wrapping_sub(402_451_965)
    }

    /// A fraction from 0 up to 1 for the entry with this number.
    fn draw(self, draw: Draw, entry: u32) -> Fx {
        let step = self.product.wrapping_mul(1_360_117_743).wrapping_add(1_888_038_839);
        Fx::from_bits(self.common.wrapping_sub((draw as u32 + entry).wrapping_mul(step)).into())
    }
}

/// A landblock's scenery, and what went wrong in making it.
#[derive(Default)]
pub(super) struct Generated {
    /// In order of generation, with those in the cells of buildings still among them.
    pub objects: Vec<SceneryObject>,
    /// For each Scene that is damaged, the cells around its vertex.
    pub damaged: Vec<(CellId, LoadError)>,
    /// Why entries were dropped that should have been placed.
    pub dropped: Vec<LoadError>,
}

/// The landblock that scenery is placed in.
pub(super) struct Site<'a> {
    pub id: LandblockId,
    pub land: &'a Land,
    pub terrain: &'a Terrain,
    pub shapes: &'a Shapes,
}

/// A vertex of the site, with the id of its Scene.
struct Vertex {
    at: [u8; 2],
    hashes: Hashes,
    scene: u32,
}

impl Site<'_> {
    /// Works through all 81 vertices, so one on a border is worked by each of its landblocks.
    pub fn generate(&self, tables: &SceneTables) -> Generated {
        let mut generated = Generated::default();
        for vertex in (0..81).filter_map(|index| self.vertex(tables, index)) {
            let entries = match self.shapes.scene(vertex.scene) {
                Ok(entries) => entries,
                Err(error) => {
                    generated.damaged.extend(self.cells_around(vertex.at).map(|cell| (cell, error.clone())));
                    continue;
                }
            };
            for (entry, number) in entries.iter().zip(0..) {
                match self.place(&vertex, entry, number) {
                    Ok(object) => generated.objects.extend(object),
                    Err(error) => generated.dropped.push(error),
                }
            }
        }
        generated
    }

    fn vertex(&self, tables: &SceneTables, index: u8) -> Option<Vertex> {
        let (at, (column, row)) = ([index / 9, index % 9], self.id.grid());
        let hashes = Hashes::at(8 * column as u32 + u32::from(at[0]), 8 * row as u32 + u32::from(at[1]));
        let group =
            tables.group(self.land.terrain_types[usize::from(index)], self.land.scenery_types[usize::from(index)])?;
        let chosen = (u64::from(hashes.scene()) * group.len() as u64) >> 32;
        Some(Vertex { at, hashes, scene: *group.get(chosen as usize)? })
    }

    fn cells_around(&self, vertex: [u8; 2]) -> impl Iterator<Item = CellId> {
        let [columns, rows] = vertex.map(|at| u16::from(at.saturating_sub(1))..=u16::from(at.min(7)));
        columns.flat_map(move |column| rows.clone().map(move |row| self.id.cell(1 + 8 * column + row)))
    }

    /// The object that an entry gives, if it passes every test.
    fn place(&self, vertex: &Vertex, entry: &SceneEntry, number: u32) -> Result<Option<SceneryObject>, LoadError> {
        let draw = |draw| vertex.hashes.draw(draw, number);
        // A draw is exactly a float of 64 bits, so nothing is rounded here.
        let appears = draw(Draw::Appears).to_f64() < f64::from(entry.frequency);
        if !appears || entry.for_server || entry.model == 0 || !entry.scales.iter().all(|&scale| scale > 0.0) {
            return Ok(None);
        }
        let refuse = |cause| self.shapes.file.error(vertex.scene, format_args!("entry {number}: {cause}"));
        let base = numbers::frame(entry.base, self.shapes.rules).map_err(refuse)?;
        let offset = offset(entry, base.origin, [draw(Draw::East), draw(Draw::North)]).map_err(refuse)?;
        let point = vertex.position() + quarter_turned(offset, vertex.hashes.turns() >> 30);
        let Some(ground) = self.ground(point).filter(|ground| suits_slope(entry, ground)) else { return Ok(None) };

        let frame = Frame {
            origin: point + Vec3::vertical(ground.height_at(point)),
            rotation: rotation(entry, &base.rotation, &ground, draw(Draw::Heading)).map_err(refuse)?,
        };
        let footprint = self.shapes.footprint(entry.model)?;
        if !footprint.iter().all(|circle| fits(frame.to_parent(circle.centre), circle.radius)) {
            return Ok(None);
        }
        let (model, scale) = (self.shapes.model(entry.model)?, scale(entry, draw(Draw::Scale)).map_err(refuse)?);
        if !model.allows_scale(scale) {
            return Err(refuse(format!("its scale takes model 0x{:08X} out of bounds", entry.model)));
        }
        let object = StaticObject { model, frame };
        Ok(Some(SceneryObject { object, scale, vertex: vertex.at, scene: vertex.scene, entry: number }))
    }

    /// The plane under `point`, unless that is outside the landblock or on a road.
    fn ground(&self, point: Vec3) -> Option<Plane> {
        if !fits(point, Fx::ZERO) {
            return None;
        }
        let [column, row] = [point.x, point.y].map(|part| part.floor() / CELL_SIZE);
        let south_west = (9 * column + row) as usize;
        let marks = [0, 9, 1, 10].map(|step| self.land.on_road[south_west + step]);
        if is_on_road(marks, point.x - Fx::int(column * CELL_SIZE), point.y - Fx::int(row * CELL_SIZE)) {
            return None;
        }
        Some(*self.terrain.ground(outdoor_home(self.id, &Frame::at(point))?, point)?.plane)
    }
}

impl Vertex {
    fn position(&self) -> Vec3 {
        Vec3::int(i32::from(self.at[0]) * CELL_SIZE, i32::from(self.at[1]) * CELL_SIZE, 0)
    }
}

/// Where an entry lies from its vertex. The spread is one-sided, and counts as none unless it is above 0.
fn offset(entry: &SceneEntry, base: Vec3, [east, north]: [Fx; 2]) -> Parsed<Vec3> {
    let [x, y] = entry.spread.map(|spread| if spread > 0.0 { bounds::length(spread.into()) } else { Ok(Fx::ZERO) });
    Ok(base.horizontal() + Vec3::new(east * x?, north * y?, Fx::ZERO))
}

fn quarter_turned(offset: Vec3, turns: u32) -> Vec3 {
    (0..turns).fold(offset, |turned, _| Vec3::new(-turned.y, turned.x, Fx::ZERO))
}

/// Whether a circle lies within the landblock.
fn fits(centre: Vec3, radius: Fx) -> bool {
    let inner = radius..Fx::int(LANDBLOCK_SIZE) - radius;
    inner.contains(&centre.x) && inner.contains(&centre.y)
}

/// Whether the point (`x`, `y`) of a cell is on a road, given the marks at its south-west, south-east, north-west and
/// north-east corners.
fn is_on_road([sw, se, nw, ne]: [bool; 4], x: Fx, y: Fx) -> bool {
    let side = Fx::int(CELL_SIZE);
    let near = |distance: Fx| distance.abs() < ROAD_REACH;
    match [sw, se, nw, ne] {
        [true, false, false, false] => near(x + y),
        [false, true, false, false] => near(side - x + y),
        [false, false, true, false] => near(x + side - y),
        [false, false, false, true] => near(side - x + side - y),
        [true, false, false, true] => near(x - y),
        [false, true, true, false] => near(x + y - side),
        [true, true, true, true] => true,
        // The road runs along each side that has both ends marked.
        _ => {
            (sw && nw && near(x))
                || (se && ne && near(side - x))
                || (sw && se && near(y))
                || (nw && ne && near(side - y))
        }
    }
}

/// The game's normal is a float of 32 bits, and ties with a limit, such as 0.8, only when it is rounded to one.
fn suits_slope(entry: &SceneEntry, ground: &Plane) -> bool {
    let [lower, upper] = entry.slope_limits;
    (lower..=upper).contains(&(ground.normal.z.to_f64() as f32))
}

fn rotation(entry: &SceneEntry, base: &Rotation, ground: &Plane, draw: Fx) -> Parsed<Rotation> {
    let heading = if entry.aligned {
        let uphill = -ground.normal.horizontal();
        if uphill.length() < EPSILON { Angle::ZERO } else { Angle::heading_of(uphill) }
    } else if entry.greatest_heading > 0.0 {
        Angle::from_degrees(draw * bounds::within(entry.greatest_heading.into(), Fx::ZERO, Fx::MAX)?)
    } else {
        return Ok(*base);
    };
    // The heading replaces the base's rotation, of which only the rise of the forward axis survives.
    let forward = Vec3::new(Fx::ZERO, Fx::ONE, base.rows()[2].y);
    let Vec3 { y: cos, z: sin, .. } = forward / forward.length();
    let pitch = [Vec3::int(1, 0, 0), Vec3::new(Fx::ZERO, cos, -sin), Vec3::new(Fx::ZERO, sin, cos)];
    Ok(Rotation::from_heading(heading).after(&Rotation::from_rows(pitch)))
}

fn scale(entry: &SceneEntry, draw: Fx) -> Parsed<Fx> {
    let [first, second] = entry.scales.map(|scale| bounds::within(scale.into(), Part::MIN_SCALE, Part::MAX_SCALE));
    Ok(geometric_mix(first?, second?, draw))
}

/// `from` × (`to` / `from`) to the power of `fraction`. Each bit of the fraction picks one half of what is left of the
/// range, which is halved at its geometric mean.
fn geometric_mix(mut from: Fx, mut to: Fx, fraction: Fx) -> Fx {
    for bit in (0..32).rev() {
        if from == to {
            break;
        }
        let mean = from.times(to).sqrt();
        if fraction.to_bits() >> bit & 1 == 1 {
            from = mean;
        } else {
            to = mean;
        }
    }
    from
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_match_the_games() {
        for ((column, row), expected) in [
            ((0, 0), [0x7F8C_DA01, 0xE803_1203, 0xF4D7_C05F, 0x9DE5_2D07]),
            ((1, 0), [0x3D70_F644, 0xA5E7_2E46, 0xB2BB_DCA2, 0x5BC9_494A]),
            ((0, 1), [0xEBA7_9F88, 0x541D_D78A, 0x60F2_85E6, 0x09FF_F28E]),
            ((1352, 1440), [0x4B26_1039, 0xAA2A_023B, 0x16DC_1C97, 0xBFC6_913F]),
            ((2040, 2040), [0x12EA_7DF1, 0x4396_7A73, 0xD137_F7CF, 0x3144_DE77]),
        ] {
            let hashes = Hashes::at(column, row);
            let draw = |draw, entry| hashes.draw(draw, entry).to_bits() as u32;
            assert_eq!([hashes.scene(), hashes.turns(), draw(Draw::Appears, 0), draw(Draw::East, 2)], expected);
        }
    }

    #[test]
    fn a_scale_is_a_power_between_its_ends_whichever_is_greater() {
        for (from, to, fraction, expected) in [
            ("0.86", "1.4", "0.622991", "1.165043"),
            ("16", "1", "0.25", "8"),
            ("0.01", "100", "0.75", "10"),
            ("2", "3", "0", "2"),
        ] {
            let found = geometric_mix(Fx::lit(from), Fx::lit(to), Fx::lit(fraction));
            assert!((found / Fx::lit(expected) - Fx::ONE).abs() < Fx::lit("0.000001"), "{found} is not {expected}");
        }
    }

    #[test]
    fn a_roads_own_edge_is_off_the_road() {
        let (west, east) = ([true, false, true, false], [false, true, false, true]);
        let found = [(west, "4.999"), (west, "5"), (east, "19"), (east, "19.001")];
        assert_eq!(found.map(|(marks, x)| is_on_road(marks, Fx::lit(x), Fx::ONE)), [true, false, false, true]);
    }
}
