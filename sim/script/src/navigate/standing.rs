//! Finds floors in the geometry, and stands a body on them.

use std::sync::Arc;

use doorstep_physics::geometry::{Aabb, Plane};
use doorstep_physics::math::{Fx, Vec3, Wide};
use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::BodySpec;
use doorstep_physics::world::{CellId, Landblock, LandblockId, Owner, Position, Solid, SolidKind, WALKABLE_NORMAL_Z};

use super::walker::Walker;

/// How far up to look for the inside of a solid, in metres.
const LOOK_UP: Fx = Fx::int(64);
/// A room's floors are each tried at this many points along each axis.
const ROOM_GRID: i32 = 9;

/// A point of a surface that is gentle enough to walk on.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub point: Vec3,
    pub normal_z: Fx,
    /// The cell that the surface belongs to.
    pub home: CellId,
}

impl Floor {
    /// The terrain of `landblock` at a point in the coordinates of `frame`.
    pub fn of_terrain(landblock: &Landblock, frame: LandblockId, point: Vec3) -> Option<Self> {
        let (home, local) = frame.cell(1).rehome(point).filter(|(cell, _)| cell.landblock() == landblock.id())?;
        let ground =
            landblock.terrain()?.ground(home, local).filter(|ground| ground.plane.normal.z >= WALKABLE_NORMAL_Z)?;
        let z = ground.plane.height_at(local) - ground.water_depth;
        Some(Self { point: Vec3 { z, ..point }, normal_z: ground.plane.normal.z, home })
    }

    /// Stands the walker on it or right beside it, unless no player could be there. Both are in `landblock`'s coordinates.
    pub fn stand(&self, walker: &mut Walker, landblock: &Landblock) -> bool {
        let foot = walker.spec.scaled_mover().foot;
        let feet = self.point + Vec3::vertical(foot.radius / self.normal_z - foot.radius * 7 / 8);
        let centre = feet + Vec3::vertical(foot.centre.z);
        let own =
            landblock.cell(self.home.index()).filter(|cell| cell.shape.volume.contains(cell.frame.to_local(centre)));
        let at = match own.or_else(|| landblock.cell_around(centre)) {
            Some(cell) => Some(Position::new(cell.id, feet)),
            None if self.home.is_indoor() => None,
            None => Position::new(landblock.id().cell(1), feet).rehomed(),
        };
        let Some(at) = at else { return false };
        if let Some(above) = walker.wall_between(at.cell, centre, centre + Vec3::vertical(LOOK_UP)) {
            // The back of a face that looks up is the inside of a solid, unless it is the floor of the room above.
            let is_upstairs = at.cell.is_indoor() && matches!(above.hit.owner, Owner::Cell(cell) if cell != at.cell);
            if above.hit.normal.z > Fx::ZERO && !is_upstairs {
                return false;
            }
        }
        walker.spawn(at) && (walker.feet() - feet).max_abs() <= foot.radius * 2
    }
}

/// A polygon that is gentle enough to walk on.
pub(super) struct FloorFace {
    corners: Vec<Vec3>,
    normal: Vec3,
    home: CellId,
}

impl FloorFace {
    /// The floor faces of a solid, moved by `offset`.
    pub fn all_of(solid: &Solid, offset: Vec3) -> impl Iterator<Item = Self> {
        let polygons =
            solid.trees().iter().flat_map(|posed| posed.tree.polygons().iter().map(move |polygon| (posed, polygon)));
        polygons.filter_map(move |(posed, polygon)| {
            let normal = posed.frame.rotation.apply(polygon.plane().normal);
            let corners = || posed.outline(polygon).into_iter().map(|corner| corner + offset).collect();
            (normal.z >= WALKABLE_NORMAL_Z).then(|| Self { corners: corners(), normal, home: solid.home })
        })
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.corners.iter().copied())
    }

    pub fn middle(&self) -> Floor {
        let point = self.corners.iter().fold(Vec3::ZERO, |sum, &corner| sum + corner) / self.corners.len() as i32;
        Floor { point, normal_z: self.normal.z, home: self.home }
    }

    /// The point of the face that is straight under or over `point`.
    pub fn under(&self, point: Vec3) -> Option<Floor> {
        let mut sides = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let is_over = sides.all(|(&from, &to)| (to - from).cross_wide(point - from)[2] >= Wide::ZERO);
        let z = Plane::through(self.corners[0], self.normal).height_at(point);
        is_over.then_some(Floor { point: Vec3 { z, ..point }, normal_z: self.normal.z, home: self.home })
    }
}

/// Where a body stands at an x and a y of `frame`: on the floor nearest in height to the terrain, or without terrain to
/// the point's own z.
pub(crate) fn stand_over(
    world: &Arc<dyn WorldSource>,
    spec: BodySpec,
    frame: LandblockId,
    point: Vec3,
) -> Option<Position> {
    // A dungeon's rooms may lie far outside its landblock's square.
    let square = frame.cell(1).rehome(point).map(|(cell, _)| cell.landblock());
    [frame].into_iter().chain(square).filter_map(|id| world.landblock(id)).find_map(|landblock| {
        let point = point + landblock.id().offset_of(frame);
        let terrain = Floor::of_terrain(&landblock, landblock.id(), point).filter(|_| landblock.has_land());
        let solids = landblock.solids().iter().filter(|solid| solid.kind == SolidKind::Static);
        let solids = solids.filter(|solid| solid.bounds.contains(Vec3 { z: solid.bounds.min.z, ..point }));
        let faces = solids.flat_map(|solid| FloorFace::all_of(solid, Vec3::ZERO));
        let mut floors: Vec<_> = faces.filter_map(|face| face.under(point)).chain(terrain).collect();
        floors.sort_by_key(|floor| (floor.point.z - terrain.map_or(point.z, |terrain| terrain.point.z)).abs());
        first_stand(world, spec, &landblock, floors, |_| true)
    })
}

/// Where a body stands in a room: as low and as near to its middle as there is space.
pub(crate) fn stand_in_room(world: &Arc<dyn WorldSource>, spec: BodySpec, room: CellId) -> Option<Position> {
    let landblock = world.landblock(room.landblock())?;
    let solid = landblock.solid(Owner::Cell(room))?;
    let mut floors = Vec::new();
    for face in FloorFace::all_of(solid, Vec3::ZERO) {
        let Aabb { min, max } = face.bounds();
        let shares = (0..ROOM_GRID * ROOM_GRID).map(|at| Vec3::int(at % ROOM_GRID * 2 + 1, at / ROOM_GRID * 2 + 1, 0));
        floors.extend(shares.filter_map(|share| {
            face.under(min + (max - min).zip(share, |side, share| side * share) / (2 * ROOM_GRID))
        }));
    }
    let from_middle = |floor: &Floor| (floor.point - solid.bounds.centre()).horizontal().length_squared();
    floors.sort_by_key(|floor| ((floor.point.z * 10).floor(), from_middle(floor)));
    first_stand(world, spec, &landblock, floors, |at| at.cell == room)
}

fn first_stand(
    world: &Arc<dyn WorldSource>,
    spec: BodySpec,
    landblock: &Landblock,
    floors: Vec<Floor>,
    will_do: impl Fn(&Position) -> bool,
) -> Option<Position> {
    let mut walker = Walker::new(world, spec, landblock.id());
    floors.iter().find_map(|floor| floor.stand(&mut walker, landblock).then(|| walker.body().position).filter(&will_do))
}
