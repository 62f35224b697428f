//! Puts a body on every floor that the flood has not come to, so that ground which cannot be reached is charted too.

use std::sync::Arc;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::WorldSource;
use doorstep_physics::transition::Body;
use doorstep_physics::world::{LANDBLOCK_SIZE, Landblock, Shapes, Solid, SolidKind};

use super::flood::Flood;
use super::lattice::{COARSE_SPACING, Column};
use super::open_ground::OpenGround;
use crate::navigate::standing::{Floor, FloorFace};
use crate::navigate::walker::layer;

/// The lattice is fine this far around what stands outdoors, for a body of scale 1, in metres.
const SURROUNDINGS: Fx = Fx::int(2);

pub(super) fn seed(flood: &mut Flood<'_>, world: &Arc<dyn WorldSource>, start: Option<Body>) {
    let (own, id) = (flood.landblock, flood.landblock.id());
    let around = id.around(1).filter(|&near| near != id && own.has_land()).filter_map(|near| world.landblock(near));
    let neighbours: Vec<_> = around.filter(|near| near.has_land()).collect();
    let all = || [own].into_iter().chain(neighbours.iter().map(Arc::as_ref));

    let (mut fine_areas, mut obstacles) = (Vec::new(), Vec::new());
    for landblock in all() {
        let mut features = flood.walker.adopted_outdoors(landblock.id());
        features.extend(outdoor_features(landblock));
        let (offset, reach) = (id.offset_of(landblock.id()), SURROUNDINGS * flood.spec.scale.max(Fx::ONE));
        let limit = limit_for(flood, offset);
        fine_areas.extend(features.iter().filter_map(|area| clipped(&area.moved(offset).grown(reach), &limit)));
        // What is in a building may stick out of it.
        let indoors = landblock.solids().iter().filter(|solid| solid.home.is_indoor() && landblock.has_way_out());
        obstacles.extend(features.into_iter().chain(indoors.map(|solid| solid.bounds)).map(|area| area.moved(offset)));
    }
    let fine_columns =
        |flood: &Flood<'_>| -> Vec<_> { fine_areas.iter().map(|area| flood.lattice.columns(area)).collect() };
    fine_columns(flood).into_iter().flatten().for_each(|column| flood.lattice.make_fine(column));
    if own.has_land() {
        flood.open_ground = OpenGround::new(id, all(), obstacles.into_iter(), &flood.spec, world.rules());
    }
    if let Some(body) = start {
        flood.walker.put(body);
        flood.add_waypoint();
        flood.spread();
    }
    if own.has_land() {
        let squares = || -1..=LANDBLOCK_SIZE / COARSE_SPACING;
        let coarse: Vec<_> =
            squares().flat_map(|y| squares().map(move |x| [x, y])).map(|at| flood.lattice.coarse(at)).collect();
        for column in coarse.into_iter().chain(fine_columns(flood).into_iter().flatten()) {
            seed_terrain(flood, all(), column);
        }
    }
    for landblock in all() {
        let is_wanted =
            |solid: &&Arc<Solid>| solid.kind == SolidKind::Static && (landblock.id() == id || !solid.home.is_indoor());
        landblock.solids().iter().filter(is_wanted).for_each(|solid| seed_solid(flood, solid));
    }
}

/// The boxes around what stands outdoors in a landblock, and around its ways in.
fn outdoor_features(landblock: &Landblock) -> impl Iterator<Item = Aabb> {
    let solids = landblock.solids().iter().filter(|solid| !solid.home.is_indoor()).map(|solid| solid.bounds);
    let objects = landblock.objects().filter(|object| !object.cell().is_indoor());
    let porches =
        landblock.cells_with_bounds().filter(|(cell, _)| cell.portals.iter().any(|portal| portal.to.is_none()));
    solids
        .chain(objects.filter_map(|object| object.placed_pick_sphere().as_ref().map(Aabb::of_sphere)))
        .chain(porches.map(|(_, bounds)| *bounds))
}

/// How far the outdoor solids of the landblock at `offset` are followed. None reaches beyond its own neighbours.
fn limit_for(flood: &Flood<'_>, offset: Vec3) -> Aabb {
    if offset == Vec3::ZERO { flood.extent.grown(Fx::int(LANDBLOCK_SIZE)) } else { flood.extent }
}

fn clipped(area: &Aabb, limit: &Aabb) -> Option<Aabb> {
    area.meets(limit).then(|| Aabb { min: area.min.zip(limit.min, Fx::max), max: area.max.zip(limit.max, Fx::min) })
}

fn seed_terrain<'a>(flood: &mut Flood<'_>, mut landblocks: impl Iterator<Item = &'a Landblock>, column: Column) {
    let (home, middle) = (flood.landblock.id(), flood.lattice.middle(column));
    if let Some(floor) = landblocks.find_map(|landblock| Floor::of_terrain(landblock, home, middle)) {
        seed_point(flood, floor);
    }
}

fn seed_solid(flood: &mut Flood<'_>, solid: &Solid) {
    let offset = flood.landblock.id().offset_of(solid.home.landblock());
    let limit = if solid.home.is_indoor() { solid.bounds } else { limit_for(flood, offset) };
    if !solid.bounds.moved(offset).meets(&limit) {
        return;
    }
    let tops: Vec<_> = match &solid.shapes {
        Shapes::Cylinders(posts) => posts.iter().map(|post| post.base + Vec3::vertical(post.height)).collect(),
        Shapes::Spheres(balls) => balls.iter().map(|ball| ball.centre + Vec3::vertical(ball.radius)).collect(),
        Shapes::Trees(_) => Vec::new(),
    };
    tops.into_iter()
        .for_each(|top| seed_point(flood, Floor { point: top + offset, normal_z: Fx::ONE, home: solid.home }));
    for face in FloorFace::all_of(solid, offset) {
        let Some(area) = clipped(&face.bounds(), &limit) else { continue };
        for column in flood.lattice.columns(&area) {
            if let Some(floor) = face.under(flood.lattice.middle(column)) {
                seed_point(flood, floor);
            }
        }
        // A narrow floor may be under no column's middle.
        seed_point(flood, face.middle());
    }
}

/// Floods from a point of a floor, unless a waypoint is near it already.
fn seed_point(flood: &mut Flood<'_>, floor: Floor) {
    let same_level = layer(&flood.spec).min(flood.spec.scaled_mover().step_up);
    if flood.overflow.is_none()
        && flood.waypoints_near(floor.point, 1, same_level).next().is_none()
        && floor.stand(&mut flood.walker, flood.landblock)
    {
        let feet = flood.walker.feet();
        if flood.waypoints_at(flood.lattice.column(feet), feet.z, layer(&flood.spec)).next().is_none() {
            flood.add_waypoint();
            flood.spread();
        }
    }
}
