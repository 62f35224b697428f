//! The ways through gates, and the waypoints from which mechanisms are worked.
//!
//! A *gate* is a door that not everyone can open, or a creature that can be killed. A survey is made with every gate in
//! the way. Then each is taken away in turn, to see which grounds it keeps apart.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::USE_RANGE;
use doorstep_physics::world::{Mechanism, Object, ObjectId, Owner};

use super::flood::Flood;
use crate::navigate::chart::{Crossing, Detour, Foothold, Jump, Way};
use crate::navigate::walker::is_gate;

/// This many grounds are tried around a gate, and this many waypoints of each.
const SIDES: (usize, usize) = (6, 4);
/// Gates that are this near each other may have to open together, in metres.
const BESIDE: Fx = Fx::lit("0.6");
/// Nothing is worked from further than this, whatever its use distance, in metres.
const MAX_REACH: Fx = Fx::int(12);
/// A body comes to rest this near to a waypoint, so a use from one needs this much to spare, in metres.
const SPARE: Fx = Fx::lit("0.07");
/// This many waypoints of a ground are tried for running into a plate or a portal.
const TOUCH_TRIES: u32 = 6;

pub(super) fn cross(flood: &mut Flood<'_>) -> Vec<Crossing> {
    let landblock = flood.landblock;
    let gates = landblock.mechanisms().filter(|(object, mechanism)| is_gate(object, mechanism));
    let gates: Vec<_> = gates.filter_map(|(it, _)| Some((it, landblock.solid(Owner::Object(it.id))?.bounds))).collect();
    let mut crossings = Vec::new();
    let grounds = if gates.is_empty() { Vec::new() } else { flood.components(None).1 };
    for &(gate, bounds) in &gates {
        let sides = sides_of(flood, &grounds, &bounds);
        let group: Vec<_> =
            gates.iter().filter(|(_, other)| other.meets(&bounds.grown(BESIDE))).map(|it| it.0).collect();
        let mut joined = BTreeSet::new();
        for open in [&[gate][..], &group].into_iter().take(group.len()) {
            flood.walker.clear_away(open);
            for (near, far) in (0..sides.len()).flat_map(|near| (0..sides.len()).map(move |far| (near, far))) {
                if near != far
                    && !joined.contains(&(near, far))
                    && let Some(way) = walk_through(flood, &sides[near], &sides[far], &bounds)
                {
                    joined.insert((near, far));
                    crossings.push(Crossing { gate: gate.id.0, way });
                }
            }
        }
        let size = bounds.max - bounds.min;
        if size.z < size.x.min(size.y) / 2 {
            flood.walker.clear_away(&[gate]);
            let drops = sides.iter().filter_map(|side| drop_through(flood, &grounds, side, &bounds));
            crossings.extend(drops.map(|way| Crossing { gate: gate.id.0, way }));
        }
    }
    flood.walker.clear_away(&[]);
    crossings
}

/// For each of the largest grounds around a box, the waypoints nearest to its middle.
fn sides_of(flood: &Flood<'_>, grounds: &[u32], bounds: &Aabb) -> Vec<Vec<u32>> {
    let mover = flood.spec.scaled_mover();
    let (area, foot) =
        (bounds.grown(mover.foot.radius + flood.lattice.spacing * 3), Vec3 { z: bounds.min.z, ..bounds.centre() });
    let mut sides: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for waypoint in flood.lattice.columns(&area).flat_map(|column| flood.lattice.waypoints(column)) {
        if let Some(&ground) = grounds.get(waypoint as usize).filter(|_| area.contains(flood.feet(waypoint))) {
            sides.entry(ground).or_default().push(waypoint);
        }
    }
    let mut sides: Vec<_> = sides.into_values().collect();
    sides.sort_by_key(|side| std::cmp::Reverse(side.len()));
    sides.truncate(SIDES.0);
    for side in &mut sides {
        side.sort_by_key(|&waypoint| (flood.feet(waypoint) - foot).length_squared());
        side.truncate(SIDES.1);
    }
    sides
}

fn walk_through(flood: &mut Flood<'_>, near: &[u32], far: &[u32], bounds: &Aabb) -> Option<Way> {
    let mut pairs = near.iter().flat_map(|&from| far.iter().map(move |&to| Way { from, to, detour: None }));
    pairs.find(|way| {
        let ends = [way.from, way.to].map(|waypoint| flood.feet(waypoint));
        flood.stand_on(way.from);
        Aabb::around(ends).grown(flood.spec.scaled_mover().foot.radius * 2).meets(bounds)
            && flood.walker.walk_to(ends[1])
    })
}

/// A walker stops at the edge of an open trapdoor, and a hop takes it down.
fn drop_through(flood: &mut Flood<'_>, grounds: &[u32], side: &[u32], bounds: &Aabb) -> Option<Way> {
    let jump = Jump { aim: bounds.centre().into(), skill: 0, is_flat: false };
    side.iter().find_map(|&from| {
        flood.stand_on(from);
        let to = flood.walker.jump(jump).then(|| flood.find_waypoint())??;
        let detour = Some(Box::new(Detour { via: Vec::new(), jump: Some(jump) }));
        (grounds.get(to as usize) != grounds.get(from as usize)).then_some(Way { from, to, detour })
    })
}

/// For each ground, the best waypoint from which an object can be used or run into, or else is at hand. A door that
/// opens from behind has one for either side.
pub(super) fn footholds(flood: &mut Flood<'_>, object: &Object, mechanism: &Mechanism) -> Vec<Foothold> {
    let size = object.pick_sphere.unwrap_or_default().radius;
    let use_reach = mechanism.use_range.map_or(USE_RANGE + size, |range| range.reach(flood.spec.scale));
    let reach = use_reach.max(size + flood.spec.scale * 2).min(MAX_REACH);
    let columns = (reach / flood.lattice.spacing).ceil();
    let mut near: Vec<_> = flood.waypoints_near(object.origin(), columns, reach).collect();
    // A body cannot stand in a shut door, and is best a little way from anything else.
    let arm = flood.spec.scaled_mover().foot.radius * 3 / 2 + size;
    near.sort_by_key(|&waypoint| {
        let way = flood.feet(waypoint) - object.origin();
        (way.horizontal().length() < arm, way.length_squared())
    });
    let (mut found, mut tries) = (BTreeMap::new(), BTreeMap::<u32, u32>::new());
    for waypoint in near {
        let (ground, at) = (flood.waypoints[waypoint as usize].ground, flood.nodes[waypoint as usize].body.position);
        let side = (ground, mechanism.lock.as_ref().is_some_and(|lock| lock.is_free_from(&at, &object.body.position)));
        if found.contains_key(&side) {
            continue;
        }
        flood.stand_on(waypoint);
        let is_at_hand = match mechanism.use_range {
            _ if mechanism.by_touch && !mechanism.by_hand => false,
            Some(range) => range.distance_from(flood.walker.player(), &object.body.position) + SPARE <= range.distance,
            None if mechanism.by_hand => flood.walker.can_use(object.id, object.behaviour),
            None => (flood.feet(waypoint) - object.origin()).length() <= size + flood.spec.scale * 2,
        };
        let tried = tries.entry(ground).or_default();
        *tried += u32::from(mechanism.by_touch);
        if is_at_hand
            || mechanism.by_touch && *tried <= TOUCH_TRIES && runs_into(flood, waypoint, object.id, object.origin())
        {
            found.insert(side, Foothold { waypoint, area: 0 });
        }
    }
    found.into_values().collect()
}

fn runs_into(flood: &mut Flood<'_>, from: u32, id: ObjectId, point: Vec3) -> bool {
    flood.stand_on(from);
    flood.walker.activated.clear();
    flood.walker.walk_toward(point);
    flood.walker.activated.contains(&id)
}
