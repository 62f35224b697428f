//! Small worlds made by hand, and a wanderer for the town.

use std::sync::Arc;

use doorstep_physics::bsp::{Tree, Volume};
use doorstep_physics::geometry::Polygon;
use doorstep_physics::math::Frame;
use doorstep_physics::world::{Behaviour, CellShape, Contents, EnvCell, FirstObject, Model, ObjectId, StaticObject};
use doorstep_replay::Rng;
use doorstep_sim::{
    BodySpec, CellId, Fx, InputEvent, InputFrame, Landblock, LandblockId, MemoryWorld, Plane, Position, Rules,
    Simulation, Sphere, Start, Vec3, WorldSource,
};

pub const HOME: LandblockId = LandblockId(0xA9B4);
pub const ROOM: CellId = CellId(0xA9B4_0100);

pub fn number(value: f64) -> Fx {
    Fx::from_f64(value).unwrap()
}

pub fn point(parts: [f64; 3]) -> Vec3 {
    Vec3::from_f64(parts).unwrap()
}

/// A foot sphere with this centre.
pub fn foot(centre: [f64; 3]) -> Sphere {
    Sphere { centre: point(centre), radius: number(0.48) }
}

#[track_caller]
pub fn assert_near(found: Fx, expected: f64) {
    assert!((found.to_f64() - expected).abs() < 1e-6, "{found} is not {expected}");
}

pub type Face = Vec<[f64; 3]>;

/// A level square that faces up, `reach` to each side of the origin.
pub fn floor(reach: f64, z: f64) -> Face {
    vec![[-reach, -reach, z], [reach, -reach, z], [reach, reach, z], [-reach, reach, z]]
}

/// A wall in the plane of `y` that faces south, from x = `west` to `east`.
pub fn wall(y: f64, west: f64, east: f64) -> Face {
    vec![[west, y, 0.0], [east, y, 0.0], [east, y, 3.0], [west, y, 3.0]]
}

/// A tree whose polygons are numbered in order.
pub fn tree(faces: Vec<Face>) -> Arc<Tree> {
    let polygons =
        faces.into_iter().zip(0..).map(|(face, id)| Polygon::new(id, face.into_iter().map(point).collect()).unwrap());
    Arc::new(Tree::compile(polygons.collect()).unwrap())
}

/// A cell that fills all space, with these faces.
pub fn room(faces: Vec<Face>) -> EnvCell {
    let shape = CellShape { tree: Some(tree(faces)), volume: Volume::default() };
    EnvCell {
        id: ROOM,
        frame: Frame::IDENTITY,
        shape: Arc::new(shape),
        portals: Vec::new(),
        visible: Vec::new(),
        seen_outside: false,
        objects: Vec::new(),
    }
}

pub fn object(faces: Vec<Face>) -> StaticObject {
    StaticObject { model: Arc::new(Model::of_tree(0, tree(faces))), frame: Frame::IDENTITY }
}

/// The first object at `index` in the landblock. It can be selected within 0.5 m of `centre`, and only `faces` are solid.
pub fn first_object(index: u16, kind: Behaviour, centre: [f64; 3], faces: Option<StaticObject>) -> FirstObject {
    let placed = faces.unwrap_or_else(|| StaticObject { model: Arc::default(), frame: Frame::at(point(centre)) });
    let pick_sphere = Sphere { centre: point(centre), radius: number(0.5) };
    FirstObject::new(ObjectId::new(ROOM.landblock(), index), "Thing", kind, ROOM, placed, pick_sphere)
}

pub fn level_plane(z: f64) -> Plane {
    Plane { normal: Vec3::UP, d: number(-z) }
}

pub fn world_of(cells: Vec<EnvCell>, objects: Vec<FirstObject>) -> Arc<dyn WorldSource> {
    world_under(Rules::MENDED, cells, objects)
}

pub fn world_under(rules: Rules, cells: Vec<EnvCell>, objects: Vec<FirstObject>) -> Arc<dyn WorldSource> {
    let mut world = MemoryWorld::from_iter([Landblock::new(
        HOME,
        Contents { cells, first_objects: objects, ..Contents::default() },
    )]);
    world.rules = rules;
    Arc::new(world)
}

pub fn in_room(feet: [f64; 3]) -> Position {
    Position::new(ROOM, point(feet))
}

pub fn spawned(world: Arc<dyn WorldSource>, at: Position) -> Simulation {
    let mut simulation = Simulation::new(world);
    simulation.add_player(BodySpec::default(), Start::Spawn(at)).unwrap();
    simulation
}

/// The cottage's front room, the inn's common room, the street at a landblock's border, and the dungeon.
pub fn town_starts() -> [Position; 4] {
    [
        "0xA9B40101 [57.435 182.83 94.025]",
        "0xA9B4010D [110 157 94.025]",
        "0xA9B40020 [85 186 94.005]",
        "0x01630134 [30.889 -9.994 -5.995]",
    ]
    .map(|text| text.parse().unwrap())
}

pub fn forward() -> InputFrame {
    InputFrame { forward: InputFrame::FULL, ..InputFrame::IDLE }
}

pub fn doing(events: &[InputEvent]) -> InputFrame {
    InputFrame { events: events.to_vec(), ..InputFrame::IDLE }
}

/// The next input of someone who runs about and now and then jumps.
pub fn roaming(rng: &mut Rng) -> InputFrame {
    let look = if rng.share().to_f64() < 0.08 { ((rng.share().to_f64() - 0.5) * 40_000.0) as i16 } else { 0 };
    let events =
        Vec::from_iter((rng.share().to_f64() < 0.015).then(|| InputEvent::Jump(number(rng.share().to_f64() / 2.0))));
    InputFrame { look, run: true, events, ..forward() }
}
