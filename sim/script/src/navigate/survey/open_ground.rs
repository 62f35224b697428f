//! Where a walk cannot fail: dry, gentle terrain with nothing solid near. Most of the outdoors is such ground, and trying
//! out every walk on it would take most of a survey's time.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, MAX_COORDINATE, Vec3};
use doorstep_physics::rules::{Rules, Switch};
use doorstep_physics::tick::{BodySpec, TICKS_PER_SECOND, ground_speed};
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{CELL_SIZE, LANDBLOCK_SIZE, Landblock, LandblockId};

/// The least z of the normal of gentle terrain, which is a slope of 39°. Walkable terrain goes up to 48°.
const GENTLE_NORMAL_Z: Fx = Fx::lit("0.775");
/// A walk keeps this far from anything else, in metres. It is a little more than a human's radius.
const CLEARANCE: Fx = Fx::lit("0.6");
/// The land cells along each side of what is indexed: a landblock, and one more cell all round.
const SIDE: i32 = LANDBLOCK_SIZE / CELL_SIZE + 2;

/// The open ground of a landblock and of the land cells around it, in that landblock's coordinates.
#[derive(Default)]
pub(super) struct OpenGround {
    /// Column by column, for each land cell that is dry and gentle, the boxes of the obstacles over or under it.
    cells: Vec<Option<Vec<Aabb>>>,
}

impl OpenGround {
    /// Only for a human at a usual pace is any ground taken to be open. Other bodies try out every walk.
    pub fn new<'a>(
        home: LandblockId,
        landblocks: impl Iterator<Item = &'a Landblock> + Clone,
        obstacles: impl Iterator<Item = Aabb>,
        spec: &BodySpec,
        rules: Rules,
    ) -> Self {
        let stride = ground_speed(true, spec.run_rate()) / TICKS_PER_SECOND as i32;
        let is_usual = spec.scaled_mover() == Mover::HUMAN && stride <= Mover::HUMAN.foot.radius;
        if !is_usual || !rules.has(Switch::OpenGroundIsWalkable) {
            return Self::default();
        }
        let is_gentle = |index: i32| {
            let corner = Vec3::int((index / SIDE - 1) * CELL_SIZE, (index % SIDE - 1) * CELL_SIZE, 0);
            // One point is near each corner, and so both triangles have one, whichever diagonal splits the cell.
            [(3, 1), (23, 3), (21, 23), (1, 21)].into_iter().all(|(x, y)| {
                let Some((cell, point)) = home.cell(1).rehome(corner + Vec3::int(x, y, 0)) else { return false };
                let landblock = landblocks.clone().find(|it| it.id() == cell.landblock() && it.fault(cell).is_none());
                let ground = landblock.and_then(|it| it.terrain()?.ground(cell, point));
                ground.is_some_and(|ground| ground.plane.normal.z >= GENTLE_NORMAL_Z && ground.water_depth == Fx::ZERO)
            })
        };
        let mut cells: Vec<_> = (0..SIDE * SIDE).map(|index| is_gentle(index).then(Vec::new)).collect();
        for obstacle in obstacles {
            for index in cells_under(&obstacle).flatten() {
                cells[index].iter_mut().for_each(|boxes| boxes.push(obstacle));
            }
        }
        Self { cells }
    }

    /// Whether all is open ground within the box around two points, whatever their heights.
    pub fn spans(&self, from: Vec3, to: Vec3) -> bool {
        let ends = [Vec3 { z: -MAX_COORDINATE, ..from }, Vec3 { z: MAX_COORDINATE, ..to }];
        let area = Aabb::around(ends).grown(CLEARANCE);
        cells_under(&area).all(|index| {
            let obstacles = index.and_then(|index| self.cells.get(index)?.as_ref());
            obstacles.is_some_and(|obstacles| !obstacles.iter().any(|obstacle| obstacle.meets(&area)))
        })
    }
}

/// The index of each land cell under a box, and `None` for some if the box reaches beyond what is indexed.
fn cells_under(area: &Aabb) -> impl Iterator<Item = Option<usize>> + use<> {
    let number = |part: Fx| (part.floor().div_euclid(CELL_SIZE) + 1).clamp(-1, SIDE);
    let ([west, south], [east, north]) = ([area.min.x, area.min.y].map(number), [area.max.x, area.max.y].map(number));
    let index = |column: i32, row: i32| {
        ((0..SIDE).contains(&column) && (0..SIDE).contains(&row)).then_some((column * SIDE + row) as usize)
    };
    (west..=east).flat_map(move |column| (south..=north).map(move |row| index(column, row)))
}
