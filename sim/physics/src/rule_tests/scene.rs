//! Small worlds, written out by hand.

use std::sync::Arc;

use crate::bsp::{Tree, Volume};
use crate::geometry::{Aabb, Cylinder, Plane, Polygon, Sphere};
use crate::math::{Frame, Fx, Vec3};
use crate::probe::Event;
use crate::stream::{Manner, MemoryWorld, Simulation, bare_transition};
use crate::tick::{BodySpec, Start};
use crate::transition::{Body, Contact, Mover, Outcome};
use crate::world::{
    CellId, CellShape, Contents, EnvCell, Landblock, LandblockId, Model, Part, Portal, Position, StaticObject, Terrain,
    World,
};

pub const HOME: LandblockId = LandblockId(0xA9B4);
pub const YARD: CellId = CellId(0xA9B4_0001);
pub const ROOM: CellId = CellId(0xA9B4_0100);
pub const NEXT_ROOM: CellId = CellId(0xA9B4_0101);

pub type Point = [f64; 3];

pub fn fx(value: f64) -> Fx {
    Fx::from_f64(value).unwrap()
}

pub fn v(point: Point) -> Vec3 {
    Vec3::from_f64(point).unwrap()
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Point) {
    assert!((found - v(expected)).max_abs() < fx(0.001), "{found:.4} is not {expected:?}");
}

/// The faces of a box, looking outward: west, east, south, north, bottom, top.
pub fn box_faces(min: Point, max: Point) -> Vec<Vec<Vec3>> {
    let corners = Aabb { min: v(min), max: v(max) }.corners();
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    faces.map(|face| face.map(|corner| corners[corner]).to_vec()).into()
}

pub fn tree(faces: Vec<Vec<Vec3>>) -> Arc<Tree> {
    Arc::new(
        Tree::compile(faces.into_iter().zip(0..).map(|(face, id)| Polygon::new(id, face).unwrap()).collect()).unwrap(),
    )
}

/// A box-shaped cell. Each of `openings` turns a face, numbered as in [`box_faces`], into a portal.
pub fn room(id: CellId, min: Point, max: Point, openings: &[(usize, Option<CellId>)]) -> EnvCell {
    let mut faces = box_faces(min, max);
    faces.iter_mut().for_each(|face| face.reverse());
    let planes: Vec<_> = faces.iter().map(|face| Plane::of_vertices(face).unwrap()).collect();
    let portal = |&(side, to): &(usize, Option<CellId>)| Portal {
        to: to.map(CellId::index),
        plane: planes[side],
        faces_inward: true,
        outline: faces[side].clone().into(),
    };
    let portals = openings.iter().map(portal).collect();
    let walls = faces
        .into_iter()
        .enumerate()
        .filter(|(side, _)| openings.iter().all(|(open, _)| open != side))
        .map(|(_, face)| face);
    let shape = Arc::new(CellShape { tree: Some(tree(walls.collect())), volume: Volume { planes: planes.into() } });
    EnvCell {
        id,
        frame: Frame::IDENTITY,
        shape,
        portals,
        visible: Vec::new(),
        seen_outside: false,
        objects: Vec::new(),
    }
}

/// `cell`, with `tree` as its solid faces.
pub fn with_faces(cell: EnvCell, tree: Option<Arc<Tree>>) -> EnvCell {
    EnvCell { shape: Arc::new(CellShape { tree, volume: cell.shape.volume.clone() }), ..cell }
}

pub fn object(model: Model, origin: Point) -> StaticObject {
    StaticObject { model: Arc::new(model), frame: Frame::at(v(origin)) }
}

pub fn block(origin: Point, min: Point, max: Point) -> StaticObject {
    object(Model::of_tree(0, tree(box_faces(min, max))), origin)
}

pub fn post(base: Point, radius: f64, height: f64) -> StaticObject {
    object(
        Model {
            cylinders: vec![Cylinder { base: Vec3::ZERO, radius: fx(radius), height: fx(height) }],
            ..Model::default()
        },
        base,
    )
}

pub fn ball(centre: Point, radius: f64) -> StaticObject {
    let sphere = Sphere { centre: Vec3::ZERO, radius: fx(radius) };
    object(
        Model { parts: vec![Part::hollow(Aabb::of_sphere(&sphere))], spheres: vec![sphere], ..Model::default() },
        centre,
    )
}

/// Dry terrain whose height is given for each column of vertices, west to east.
pub fn terrain(id: LandblockId, column_height: impl Fn(usize) -> i32) -> Option<Box<Terrain>> {
    Some(Box::new(Terrain::new(id, std::array::from_fn(|vertex| Fx::int(column_height(vertex / 9))), [false; 81])))
}

/// Level ground at z = 0, with `objects` on it.
pub fn yard(id: LandblockId, objects: Vec<StaticObject>) -> Contents {
    Contents { terrain: terrain(id, |_| 0), objects, ..Contents::default() }
}

pub fn indoors(cells: Vec<EnvCell>) -> Contents {
    Contents { cells, ..Contents::default() }
}

/// A world in which only these landblocks exist.
pub fn world_of(landblocks: Vec<(LandblockId, Contents)>) -> World {
    let mut world = World::default();
    landblocks.into_iter().for_each(|(id, contents)| world.insert(id, Some(Arc::new(Landblock::new(id, contents)))));
    HOME.around(3).for_each(|id| world.insert(id, None));
    world
}

pub fn world(contents: Contents) -> World {
    world_of(vec![(HOME, contents)])
}

pub fn simulation(contents: Contents) -> Simulation {
    Simulation::new(Arc::new(MemoryWorld::from_iter([Landblock::new(HOME, contents)])))
}

/// A simulation of one human, spawned at `feet`.
pub fn spawned(contents: Contents, cell: CellId, feet: Point) -> Simulation {
    let mut simulation = simulation(contents);
    simulation.add_player(BodySpec::default(), Start::Spawn(Position::new(cell, v(feet)))).unwrap();
    simulation
}

pub fn flying(cell: CellId, feet: Point) -> Body {
    Body::at(Position::new(cell, v(feet)))
}

/// A human at rest on a level floor that is at the z of `floor`.
pub fn standing(cell: CellId, floor: Point) -> Body {
    let contact = Contact { plane: Plane::through(v(floor), Vec3::UP), cell, walkable: true, water: false };
    Body { contact: Some(contact), ..Body::at(Position::new(cell, v(floor) + Vec3::vertical(fx(0.005)))) }
}

/// Moves a human by `offset`.
pub fn shove(world: &World, body: &mut Body, offset: Point) -> (Outcome, Vec<Event>) {
    let (target, mut events) = (body.position.origin + v(offset), Vec::new());
    (
        bare_transition(
            world,
            &crate::world::Objects::UNTOUCHED,
            &Mover::HUMAN,
            body,
            target,
            &mut Manner::Probed(&mut events),
        )
        .unwrap(),
        events,
    )
}
