//! One transition against one move of Rapier's character controller, on the town's reference cases, in one process.
//!
//! Rapier gets a capsule for the two spheres, and a triangle mesh for each landblock's polygons and another for its
//! terrain. It gets no cylinders or spheres, so if anything it has less to do.

use std::fs;
use std::hint::black_box;

use doorstep::timing::{Move, nanoseconds_each, time_transitions};
use doorstep_formats::Query;
use doorstep_physics::math;
use doorstep_physics::world::WALKABLE_NORMAL_Z;
use doorstep_sim::{LandblockId, Mover};
use doorstep_tests::{town, town_folder};
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose, Vector};
use serde_json::Value;

/// The gap that Rapier keeps around its shape, in metres.
const SKIN: f32 = 0.01;
/// The two take turns this many times, so that a change in the machine's load falls on both.
const ROUNDS: usize = 5;

fn vector(point: math::Vec3) -> Vector {
    Vector::from_array(point.to_f64().map(|part| part as f32))
}

/// The town in the coordinates of `home`.
fn rapier_town(home: LandblockId) -> PhysicsWorld {
    let solids: Value = serde_json::from_slice(&fs::read(town_folder().join("solids.json")).unwrap()).unwrap();
    let mut world = PhysicsWorld::new();
    let mut add = |landblock: &str, polygons: Vec<Vec<[f32; 3]>>| {
        let offset = vector(home.offset_of(LandblockId(u16::from_str_radix(&landblock[2..], 16).unwrap())));
        let (mut corners, mut fans) = (Vec::new(), Vec::new());
        for polygon in polygons {
            let hub = corners.len() as u32;
            corners.extend(polygon.into_iter().map(|corner| Vector::from_array(corner) + offset));
            fans.extend((hub + 1..corners.len() as u32 - 1).map(|spoke| [hub, spoke, spoke + 1]));
        }
        if !fans.is_empty() {
            world.insert_collider(ColliderBuilder::trimesh(corners, fans).unwrap(), None);
        }
    };
    for (landblock, polygons) in solids["landblocks"].as_object().unwrap() {
        let outline = |polygon: &Value| serde_json::from_value(polygon["vertices"].clone()).unwrap();
        add(landblock, polygons.as_array().unwrap().iter().map(outline).collect());
    }
    for (landblock, heights) in solids["terrain"].as_object().unwrap() {
        let corner =
            |index: usize| [(index / 9 * 24) as f32, (index % 9 * 24) as f32, heights[index].as_f64().unwrap() as f32];
        add(
            landblock,
            (0..64).map(|square| [0, 9, 10, 1].map(|step| corner(square + square / 8 + step)).into()).collect(),
        );
    }
    world.step();
    world
}

fn main() {
    let cases =
        Query::parse_all("cases.jsonl", &fs::read_to_string(town_folder().join("cases.jsonl")).unwrap()).unwrap();
    let ours: Vec<Move> = cases.iter().map(Move::from).collect();

    let (home, human) = (cases[0].body.position.cell, Mover::HUMAN);
    let (foot, head) = (vector(human.foot.centre), vector(human.head.unwrap().centre));
    let capsule = Capsule::new_z((head - foot).z / 2.0, human.foot.radius.to_f64() as f32 - 2.0 * SKIN);
    let metres = |length: math::Fx| CharacterLength::Absolute(length.to_f64() as f32);
    let slope = WALKABLE_NORMAL_Z.to_f64().acos() as f32;
    let step = CharacterAutostep {
        max_height: metres(human.step_up),
        min_width: CharacterLength::Absolute(0.1),
        include_dynamic_bodies: false,
    };
    let controller = KinematicCharacterController {
        up: Vector::Z,
        offset: CharacterLength::Absolute(SKIN),
        autostep: Some(step),
        snap_to_ground: Some(metres(human.step_down)),
        max_slope_climb_angle: slope,
        min_slope_slide_angle: slope,
        ..Default::default()
    };
    let start = |case: &Query| Pose::from_translation(vector(case.body.position.origin_in(home)) + (foot + head) / 2.0);
    let theirs: Vec<_> =
        cases.iter().map(|case| (start(case), vector(case.target - case.body.position.origin))).collect();
    let world = rapier_town(home.landblock());
    let queries = world.query_pipeline();

    let mut rounds: Vec<_> = (0..ROUNDS)
        .map(|_| {
            let rapier = nanoseconds_each(theirs.len(), || {
                for (pose, offset) in &theirs {
                    black_box(controller.move_shape(1.0 / 30.0, &queries, &capsule, pose, *offset, |_| {}));
                }
            });
            (rapier, time_transitions(town(), &ours).unwrap())
        })
        .collect();
    rounds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    let (rapier, doorstep) = rounds[ROUNDS / 2];
    println!(
        "{} cases: Rapier {rapier:.0} ns, Doorstep {doorstep:.0} ns, {:.1} times as fast",
        cases.len(),
        rapier / doorstep
    );
}
