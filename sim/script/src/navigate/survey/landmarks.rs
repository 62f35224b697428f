//! Which waypoints are in each room, and from which each object can be used.

use std::collections::BTreeMap;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::USE_RANGE;
use doorstep_physics::transition::EYE_HEIGHT;
use doorstep_physics::world::{Behaviour, CellId, EnvCell, Landblock, Object, ObjectId, WALKABLE_NORMAL_Z};

use doorstep_physics::world::{FirstObject, Mechanism, Role};

use super::flood::Flood;
use super::gates;
use super::lattice::COARSE_SPACING;
use crate::navigate::chart::{Foothold, Landmark, LandmarkKind, Patch, Point};
use crate::navigate::standing::Floor;

/// A cell with no name that is narrower or lower than this is a doorway or a window, in metres.
const SMALLEST_ROOM: Fx = Fx::lit("1.1");
/// A patch's waypoints differ in height by less than this, in millimetres.
const PATCH_RISE: u32 = 400;

pub(super) fn find(flood: &mut Flood<'_>) -> Vec<Landmark> {
    let landblock = flood.landblock;
    let mut by_room: BTreeMap<CellId, Vec<u32>> = BTreeMap::new();
    by_room.extend(
        landblock.contents().cells.iter().filter(|cell| is_room(landblock, cell)).map(|cell| (cell.id, Vec::new())),
    );
    let mut by_ground: BTreeMap<(bool, u32), Vec<u32>> = BTreeMap::new();
    for (waypoint, number) in
        flood.waypoints.iter().zip(0..).filter(|(waypoint, _)| CellId(waypoint.cell).landblock() == landblock.id())
    {
        match by_room.get_mut(&CellId(waypoint.cell)) {
            Some(waypoints) => waypoints.push(number),
            None => by_ground.entry((CellId(waypoint.cell).is_indoor(), waypoint.ground)).or_default().push(number),
        }
    }

    let mut landmarks = Vec::new();
    for (cell, bounds) in landblock.cells_with_bounds() {
        // A shaft has no floor to get to.
        let Some(waypoints) = by_room.get(&cell.id).filter(|waypoints| !waypoints.is_empty() || has_floor(cell)) else {
            continue;
        };
        let (middle, name) =
            (Vec3 { z: bounds.min.z, ..bounds.centre() }, landblock.contents().room_names.get(&cell.id).cloned());
        let footholds = footholds(flood, waypoints, middle);
        landmarks.push(Landmark {
            kind: LandmarkKind::Room,
            id: cell.id.0,
            cell: cell.id.0,
            name,
            at: middle.into(),
            footholds,
        });
    }
    for FirstObject { object, mechanism, .. } in &landblock.contents().first_objects {
        landmarks.extend(match mechanism {
            Some(mechanism) => of_mechanism(flood, object, mechanism),
            None => Some(of_object(flood, object.id, object)),
        });
    }
    for waypoints in by_ground.into_values() {
        let footholds =
            footholds(flood, &waypoints, Aabb::around(waypoints.iter().map(|&waypoint| flood.feet(waypoint))).centre());
        let waypoint = flood.waypoints[footholds[0].waypoint as usize];
        landmarks.push(Landmark {
            kind: LandmarkKind::Ground,
            id: waypoint.cell,
            cell: waypoint.cell,
            name: None,
            at: waypoint.at,
            footholds,
        });
    }
    landmarks
}

fn is_room(landblock: &Landblock, cell: &EnvCell) -> bool {
    let faces = cell.shape.tree.iter().flat_map(|tree| tree.polygons()).flat_map(|polygon| polygon.vertices());
    let bounds = Aabb::around(faces.chain(cell.portals.iter().flat_map(|portal| portal.outline.iter())).copied());
    let is_large = (bounds.max - bounds.min).to_array().into_iter().all(|side| side >= SMALLEST_ROOM);
    let contents = landblock.contents();
    contents.room_names.contains_key(&cell.id) || (is_large && !contents.openings.contains(&cell.id))
}

fn has_floor(cell: &EnvCell) -> bool {
    let mut faces = cell.shape.tree.iter().flat_map(|tree| tree.polygons());
    faces.any(|face| cell.frame.rotation.apply(face.plane().normal).z >= WALKABLE_NORMAL_Z)
}

/// Of each ground among `waypoints`, the one nearest to `middle`, and clear of walls if any is.
fn footholds(flood: &Flood<'_>, waypoints: &[u32], middle: Vec3) -> Vec<Foothold> {
    let rank =
        |waypoint: u32| (flood.nodes[waypoint as usize].is_edge, (flood.feet(waypoint) - middle).length_squared());
    let mut grounds = BTreeMap::new();
    for &waypoint in waypoints {
        let best = grounds.entry(flood.waypoints[waypoint as usize].ground).or_insert(Foothold { waypoint, area: 0 });
        best.area += (side(flood, waypoint) as u32).pow(2) / 10_000;
        if rank(waypoint) < rank(best.waypoint) {
            best.waypoint = waypoint;
        }
    }
    grounds.into_values().collect()
}

/// The side of the square that a waypoint stands for, in millimetres.
fn side(flood: &Flood<'_>, waypoint: u32) -> i32 {
    let column = flood.lattice.column(flood.feet(waypoint));
    let is_open =
        !flood.cell(waypoint).is_indoor() && flood.lattice.is_coarse(column) && !flood.lattice.is_fine(column);
    if is_open { COARSE_SPACING * 1000 } else { (flood.lattice.spacing * 1000).floor() }
}

fn of_object(flood: &mut Flood<'_>, id: ObjectId, object: &Object) -> Landmark {
    let (centre, reach) = (object.centre(), USE_RANGE + object.pick_sphere.unwrap_or_default().radius);
    let level = centre - Vec3::vertical(EYE_HEIGHT);
    let mut near: Vec<_> = flood.waypoints_near(level, (reach / flood.lattice.spacing).ceil(), reach).collect();
    near.retain(|&waypoint| (flood.feet(waypoint) - level).length_squared() <= reach.squared());
    // A body cannot stand in a shut door, and is best a little way from anything else.
    let arm = flood.spec.scaled_mover().foot.radius * 2 + object.pick_sphere.unwrap_or_default().radius;
    near.sort_by_key(|&waypoint| {
        let way = flood.feet(waypoint) - object.origin();
        ((flood.feet(waypoint) - centre).horizontal().length() < arm, way.length_squared())
    });
    let mut grounds = BTreeMap::new();
    for waypoint in near {
        let ground = flood.waypoints[waypoint as usize].ground;
        flood.stand_on(waypoint);
        if !grounds.contains_key(&ground) && flood.walker.can_use(id, object.behaviour) {
            grounds.insert(ground, Foothold { waypoint, area: 0 });
        }
    }
    let kind = match object.behaviour {
        Behaviour::Item => LandmarkKind::Item,
        Behaviour::None => LandmarkKind::Character,
        Behaviour::Door { .. } => LandmarkKind::Door,
    };
    let (name, at) = (Some(object.name().to_owned()), object.origin().into());
    Landmark { kind, id: id.0, cell: object.cell().0, name, at, footholds: grounds.into_values().collect() }
}

/// Mere scenery is no landmark, nor a key that something holds.
fn of_mechanism(flood: &mut Flood<'_>, object: &Object, mechanism: &Mechanism) -> Option<Landmark> {
    let has_effect = !mechanism.contents.is_empty() || !mechanism.targets.is_empty() || mechanism.destination.is_some();
    let kind = match mechanism.role {
        Role::Door => LandmarkKind::Door,
        Role::Creature if object.pick_sphere.is_some() => LandmarkKind::Character,
        _ if !(mechanism.by_hand || mechanism.by_touch) => has_effect.then_some(LandmarkKind::Object)?,
        Role::Key => LandmarkKind::Item,
        Role::Container => LandmarkKind::Container,
        Role::Lever => LandmarkKind::Lever,
        Role::Plate => LandmarkKind::Plate,
        Role::Portal => LandmarkKind::Portal,
        Role::Scenery | Role::Creature => has_effect.then_some(LandmarkKind::Object)?,
    };
    let (name, at, footholds) =
        (Some(object.name().to_owned()), object.origin().into(), gates::footholds(flood, object, mechanism));
    Some(Landmark { kind, id: object.id.0, cell: object.cell().0, name, at, footholds })
}

/// The landblock's own ground, in strips.
pub(super) fn patches(flood: &Flood<'_>) -> Vec<Patch> {
    let own = (0..flood.waypoints.len().min(flood.first_beyond_skill) as u32)
        .filter(|&waypoint| flood.cell(waypoint).landblock() == flood.landblock.id());
    let square = |waypoint: u32, side: i32| {
        let feet = flood.feet(waypoint);
        let Point([x, y, z]) = Vec3 { z: feet.z, ..flood.lattice.middle(flood.lattice.column(feet)) }.into();
        let corner = Point([x - x.rem_euclid(side), y - y.rem_euclid(side), z]);
        Patch { waypoint, cell: flood.cell(waypoint).0, corner, size: [side; 2] }
    };
    // A coarse point on the terrain stands for its whole square, even if it happens to be near a solid.
    let is_coarse = |&waypoint: &u32| {
        let feet = flood.feet(waypoint);
        let terrain = Floor::of_terrain(flood.landblock, flood.landblock.id(), feet);
        flood.lattice.is_coarse(flood.lattice.column(feet))
            && !flood.cell(waypoint).is_indoor()
            && terrain.is_some_and(|terrain| (terrain.point.z - feet.z).abs() < Fx::ONE / 2)
    };
    let coarse = own.clone().filter(is_coarse).map(|waypoint| square(waypoint, COARSE_SPACING * 1000));
    let squares = own.map(|waypoint| square(waypoint, side(flood, waypoint))).chain(coarse);
    let row = |patch: &Patch| {
        let room = Some(patch.cell).filter(|&cell| CellId(cell).is_indoor());
        (room, flood.waypoints[patch.waypoint as usize].ground, patch.size[1], patch.corner.0[1])
    };
    let mut patches: Vec<_> = squares.collect();
    patches.sort_by_key(|patch| (row(patch), patch.corner.0[0]));
    patches.dedup_by(|next, strip| {
        let ([east, _, z], [west, _, level]) = (next.corner.0, strip.corner.0);
        let goes_on = row(next) == row(strip) && east <= west + strip.size[0] && z.abs_diff(level) < PATCH_RISE;
        if goes_on {
            strip.size[0] = east + next.size[0] - west;
        }
        goes_on
    });
    patches
}
