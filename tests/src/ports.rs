//! Ports for `compare` to judge: Doorstep with its world, its body or its answers altered. `.ci/slips` plants faults
//! inside the physics.

use std::sync::Arc;

use doorstep_formats::{Answer, Query};
use doorstep_physics::bsp::Tree;
use doorstep_physics::geometry::Polygon;
use doorstep_physics::world::{Contents, EnvCell, Model, WALKABLE_NORMAL_Z};
use doorstep_sim::{Fx, Landblock, MemoryWorld, Plane, Simulation, Vec3, WorldSource};

/// A fault that can be planted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bug {
    /// Indoors, the contact plane is given in the cell's frame.
    LocalPlane,
    /// Indoors, the body is put on the first floor of its cell that is over or under it.
    FirstFloor,
    /// A building's shell is an obstacle in its rooms.
    ShellIndoors,
    /// The body steps up nothing.
    NoStepUp,
    /// The body walks off edges.
    NoEdgeSlide,
    /// No object has cylinders.
    NoCylinders,
    /// Nothing bounces.
    NoBounce,
    /// Friction does not act.
    NoFriction,
    /// The objects of the dungeon stand 0.2 m further east and 0.1 m further south.
    MovedFurniture,
}

/// An implementation that reads and writes 32-bit floats, and has these bugs.
pub struct Port {
    world: Arc<dyn WorldSource>,
    bugs: Vec<Bug>,
    /// The world with its bugs.
    simulation: Simulation,
}

impl Port {
    /// A port of `world`.
    pub fn new(world: Arc<dyn WorldSource>, bugs: &[Bug]) -> Self {
        let simulation = Simulation::new(Arc::new(rebuilt(&*world, |contents| alter(contents, bugs))));
        Self { world, bugs: bugs.into(), simulation }
    }

    /// The port's answer to `query`.
    pub fn answer(&mut self, query: &Query) -> Answer {
        let mut query = query.in_single_precision();
        if self.has(Bug::NoStepUp) {
            query.mover.step_up = Fx::ZERO;
        }
        if self.has(Bug::NoBounce) {
            query.mover.elasticity = Fx::ZERO;
        }
        query.mover.edge_slide &= !self.has(Bug::NoEdgeSlide);
        if let Some(tick) = query.tick.as_mut().filter(|_| self.has(Bug::NoFriction)) {
            tick.friction = Fx::ZERO;
        }
        let (body, outcome) = query.resolve(&mut self.simulation).unwrap();
        let mut answer = Answer::of(&body, &outcome);
        self.spoil_ground(&query, &mut answer);
        in_single_precision(answer)
    }

    fn has(&self, bug: Bug) -> bool {
        self.bugs.contains(&bug)
    }

    fn spoil_ground(&self, query: &Query, answer: &mut Answer) {
        let cell = answer.position.cell;
        let landblock = self.world.landblock(cell.landblock()).unwrap();
        let (Some(room), Some(Some(contact))) = (landblock.cell(cell.index()), &mut answer.contact) else { return };
        let foot = query.mover.foot_at(&answer.position);
        if let Some(floor) = first_floor(room, foot.centre).filter(|_| self.has(Bug::FirstFloor) && contact.walkable) {
            contact.plane = floor;
            answer.position.origin.z += (foot.radius - floor.distance(foot.centre)) / floor.normal.z;
        }
        if self.has(Bug::LocalPlane) {
            let normal = room.frame.rotation.unapply(contact.plane.normal);
            contact.plane = Plane { normal, d: contact.plane.distance(room.frame.origin) };
        }
    }
}

/// `world` with an underside to each shell, which cuts through the stairs to a cellar as those of the game's cottages do.
pub fn with_undersides(world: &dyn WorldSource) -> Arc<dyn WorldSource> {
    Arc::new(rebuilt(world, |contents| {
        for building in &mut contents.buildings {
            let tree = building.shell.model.parts[0].tree.clone().unwrap();
            let (min, max) = (tree.bounds().min, tree.bounds().max);
            let corners = [(min.x, min.y), (min.x, max.y), (max.x, max.y), (max.x, min.y)];
            let underside = Polygon::new(0x1000, corners.map(|(x, y)| Vec3::new(x, y, Fx::ZERO)).into()).unwrap();
            let polygons = tree.polygons().iter().cloned().chain([underside]).collect();
            building.shell.model = Arc::new(Model::of_tree(0, Arc::new(Tree::compile(polygons).unwrap())));
        }
    }))
}

fn rebuilt(world: &dyn WorldSource, change: impl Fn(&mut Contents)) -> MemoryWorld {
    let landblocks = world.landblock_ids().unwrap().into_iter().map(|id| {
        let mut contents = world.landblock(id).unwrap().contents().clone();
        change(&mut contents);
        Landblock::new(id, contents)
    });
    let mut rebuilt: MemoryWorld = landblocks.collect();
    rebuilt.rules = world.rules();
    rebuilt
}

fn first_floor(room: &EnvCell, centre: Vec3) -> Option<Plane> {
    let mut floors = room.shape.tree.as_ref()?.polygons().iter().filter(|it| it.plane().normal.z >= WALKABLE_NORMAL_Z);
    let first = floors.find(|floor| floor.supports(room.frame.to_local(centre), Fx::ZERO, Vec3::UP))?;
    Some(first.plane().to_parent(&room.frame, Fx::ONE))
}

fn alter(contents: &mut Contents, bugs: &[Bug]) {
    if bugs.contains(&Bug::MovedFurniture) && contents.buildings.is_empty() {
        let furniture = contents.cells.iter_mut().flat_map(|room| &mut room.objects);
        furniture.for_each(|object| object.frame.origin += Vec3::int(2, -1, 0) / 10);
    }
    for building in contents.buildings.iter().filter(|_| bugs.contains(&Bug::ShellIndoors)) {
        let porch = contents.cells.iter_mut().find(|room| room.id.index() == building.portals[0].cell).unwrap();
        porch.objects.push(building.shell.clone());
    }
    if bugs.contains(&Bug::NoCylinders) {
        let lists = contents.cells.iter_mut().map(|room| &mut room.objects).chain([&mut contents.objects]);
        lists.for_each(|objects| objects.retain(|object| object.model.cylinders.is_empty()));
    }
}

fn in_single_precision(mut answer: Answer) -> Answer {
    let single = |number: Fx| Fx::from_f64(f64::from(number.to_f64() as f32)).unwrap();
    answer.position.origin = answer.position.origin.map(single);
    if let Some(Some(contact)) = &mut answer.contact {
        contact.plane = Plane { normal: contact.plane.normal.map(single), d: single(contact.plane.d) };
    }
    answer
}
