//! A place to begin, for worlds that name none.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{EnvCell, LANDBLOCK_SIZE, Landblock, Owner, Position, WALKABLE_NORMAL_Z};

/// Outdoor places are tried this many metres apart.
const SPACING: usize = 6;
/// How far from everything solid a body begins outdoors, so that there is something to see.
const CLEARANCE: Fx = Fx::int(5);
/// How far above a floor a body begins. Spawning lowers it to the floor, but never pushes it up out of an object.
const LIFT: Fx = Fx::lit("0.25");

/// On open ground, or where there is none, in the room that leads to the most others.
pub fn start_in(landblock: &Landblock) -> Option<Position> {
    let cells = || landblock.cells_with_bounds().map(|(cell, _)| cell);
    let is_dungeon = cells().next().is_some() && !landblock.has_way_out();
    let ways_on = |cell: &EnvCell| cell.portals.iter().filter_map(|portal| landblock.cell(portal.to?)).count();
    let rooms = cells().filter_map(|cell| Some((ways_on(cell), widest_floor(landblock, cell)?)));
    let indoors = || rooms.max_by_key(|&(ways_on, (width, _))| (ways_on, width)).map(|(_, (_, position))| position);
    let outdoors = if is_dungeon { None } else { open_ground(landblock) };
    outdoors.or_else(indoors).or_else(|| on_an_object(landblock))
}

/// Dry, walkable ground near the first building or else the middle, facing that.
fn open_ground(landblock: &Landblock) -> Option<Position> {
    let terrain = landblock.terrain()?;
    let middle = Vec3::int(LANDBLOCK_SIZE / 2, LANDBLOCK_SIZE / 2, 0);
    let sight = landblock.contents().buildings.first().map_or(middle, |first| first.shell.frame.origin.horizontal());
    // Off the borders and diagonals of the cells.
    let steps = |first| (first..LANDBLOCK_SIZE).step_by(SPACING);
    let mut points: Vec<_> = steps(2).flat_map(|x| steps(3).map(move |y| Vec3::int(x, y, 0))).collect();
    points.sort_by_key(|&point| (point - sight).length_squared());
    points.into_iter().find_map(|point| {
        let (cell, _) = landblock.id().cell(1).rehome(point)?;
        let ground = terrain.ground(cell, point).filter(|_| landblock.fault(cell).is_none())?;
        let origin = point + Vec3::vertical(ground.plane.height_at(point));
        let room = Aabb::around([origin]).grown(CLEARANCE);
        let fit = ground.water_depth == Fx::ZERO
            && ground.plane.normal.z >= WALKABLE_NORMAL_Z
            && !landblock.solids().iter().any(|solid| solid.bounds.meets(&room));
        fit.then(|| Position { cell, origin, heading: Angle::heading_of(sight - point) })
    })
}

fn widest_floor(landblock: &Landblock, cell: &EnvCell) -> Option<(Fx, Position)> {
    let has_headroom = |position: &Position| {
        Mover::HUMAN.spheres_at(position).all(|sphere| cell.shape.volume.contains(cell.frame.to_local(sphere.centre)))
    };
    let floors = floors(landblock, Owner::Cell(cell.id)).map(|(width, origin)| (width, Position::new(cell.id, origin)));
    let sound = floors.filter(|(_, position)| landblock.fault(cell.id).is_none() && has_headroom(position));
    sound.max_by_key(|&(width, _)| width)
}

fn on_an_object(landblock: &Landblock) -> Option<Position> {
    let outdoors = landblock.solids().iter().filter(|solid| !solid.home.is_indoor());
    let (_, origin) = outdoors.flat_map(|solid| floors(landblock, solid.owner)).max_by_key(|&(width, _)| width)?;
    Position::new(landblock.id().cell(1), origin).rehomed()
}

/// For each walkable polygon of `owner`, its width and a place just over its middle.
fn floors(landblock: &Landblock, owner: Owner) -> impl Iterator<Item = (Fx, Vec3)> {
    landblock.solid(owner).into_iter().flat_map(|solid| solid.trees()).flat_map(|posed| {
        let polygons = posed.tree.polygons().iter();
        let level = polygons.filter(|face| posed.frame.rotation.apply(face.plane().normal).z >= WALKABLE_NORMAL_Z);
        level.map(|face| {
            let (corners, size) = (face.vertices(), face.bounds().max - face.bounds().min);
            let middle = corners.iter().fold(Vec3::ZERO, |sum, &corner| sum + corner) / corners.len() as i32;
            (size.x.min(size.y), posed.to_landblock(middle) + Vec3::vertical(LIFT))
        })
    })
}
